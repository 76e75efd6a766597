// The reverse of flattening: where selects choose between values that are costly and needed for nothing else,
// they become a branch. `sink` then moves the work into it.
import { createInst, emptyList, listInOrder, type Inst } from '../../ir/ir.ts'
import { mapList } from '../../ir/lists.ts'
import * as Op from '../../ir/opcodes.ts'
import { OPS } from '../../ir/ops.ts'
import { BUDGETS } from '../lower/budgets.ts'
import { costOf } from './cost.ts'
import { createLike } from './like.ts'
import { countUses } from './positions.ts'
import { isMask } from './ranges.ts'

/** How many values are looked at for one branch. Selects cost nothing, so a long chain would be walked from each of them. */
const MOST_PRICED = 500

export function makeBranches(root: Inst[]): void {
  const useCounts = countUses(listInOrder(root))
  const zero = createInst(Op.Const)

  function visit(body: Inst[]): void {
    const groups = findGroups(body)
    const list = body.splice(0)
    for (let i = 0; i < list.length; i++) {
      const inst = list[i]
      if (inst.body) visit(inst.body)
      if (inst.orElse) visit(inst.orElse)
      const group = groups.get(inst)
      if (group?.selects[0] === inst) group.isBranch = tryBranch(group, zero, useCounts, body)
      if (!group?.isBranch) body.push(inst)
    }
  }
  visit(root)
}

/** The mask of an instruction that selects. `And` and `AndNot` select between a value and 0. */
export function maskOf({ op, args, shape }: Inst): Inst | undefined {
  if (!shape) return undefined
  if (op === Op.Select) return args[0]
  if (op !== Op.And && op !== Op.AndNot) return undefined
  return isMask(args[1]) ? args[1] : op === Op.And && isMask(args[0]) ? args[0] : undefined
}

export function sidesOf({ op, args }: Inst, mask: Inst, zero: Inst): Inst[] {
  if (op === Op.Select) return args.slice(1)
  return op === Op.And ? [args[args[0] === mask ? 1 : 0], zero] : [zero, args[0]]
}

/** Selects with one mask, whose values are all there by the first of them. */
interface Group {
  mask: Inst
  selects: Inst[]
  /** Whether they have become the `Get`s that follow a branch. */
  isBranch: boolean
}

/** Gives the group of each of a body's selects. */
function findGroups(body: Inst[]): Map<Inst, Group> {
  const groups = new Map<Inst, Group>()
  const latest = new Map<Inst, Group>()
  for (const inst of body) {
    const mask = maskOf(inst)
    if (!mask) continue
    let group = latest.get(mask)
    const first = group?.selects[0]
    if (first && inst.args.every((arg) => arg.index < first.index)) group!.selects.push(inst)
    else latest.set(mask, (group = { mask, selects: [inst], isBranch: false }))
    groups.set(inst, group!)
  }
  return groups
}

function tryBranch({ mask, selects }: Group, zero: Inst, useCounts: Int32Array, into: Inst[]): boolean {
  const [{ parent }] = selects
  const sides = mapList(selects, (inst) => sidesOf(inst, mask, zero))
  const enough = mask.shape ? BUDGETS.skipDivergent : BUDGETS.skipUniform
  const isCostly = [0, 1].map((side) =>
    costsAtLeast(
      enough,
      mapList(sides, (pair) => pair[side]),
      parent,
      useCounts,
    ),
  )
  if (!isCostly.includes(true)) return false

  const make = (op: number, operands: Inst[]): Inst => createLike(selects[0], op, operands)
  const region = make(Op.If, [mask])
  const arms: Inst[][] = [(region.body = emptyList()), (region.orElse = emptyList())]
  selects.forEach((inst, i) => {
    const phi = make(Op.Var, [sides[i][isCostly.indexOf(false)] ?? zero])
    into.push(phi)
    for (const side of [0, 1]) if (isCostly[side]) arms[side].push(make(Op.Set, [phi, sides[i][side]]))
    if (!isCostly.includes(false)) arms[0].at(-1)!.imm = 1
    Object.assign(inst, { op: Op.Get, args: [phi] })
  })
  into.push(region)
  for (const inst of selects) into.push(inst)
  return true
}

/** Prices the work in this region that only these values need. To find it, it counts their uses down, and then up again. */
function costsAtLeast(
  enough: number,
  values: Inst[],
  region: Inst | undefined,
  useCounts: Int32Array,
): boolean {
  const released = values.slice()
  let cost = 0
  let count = 0
  while (count < Math.min(released.length, MOST_PRICED) && cost < enough) {
    const value = released[count++]
    if (--useCounts[value.index] > 0 || !value.shape || value.parent !== region || !OPS[value.op].isPure)
      continue
    cost += costOf(value)
    for (const arg of value.args) released.push(arg)
  }
  while (count > 0) useCounts[released[--count].index]++
  return cost >= enough
}
