// The reverse of flattening: where selects choose between values that are costly and needed for nothing else,
// they become a branch. `sink` then moves the work into it.
import { createInst, emptyList, listInOrder, tableFor, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { OPS } from '../../ir/ops.ts'
import { BUDGETS } from '../lower/budgets.ts'
import { costOf } from './cost.ts'
import { isMask } from './ranges.ts'

export function makeBranches(root: Inst[]): void {
  const all = listInOrder(root)
  const useCounts = tableFor(all)
  all.forEach(({ args }) => {
    for (let i = 0; i < args.length; i++) useCounts[args[i].index]++
  })
  const zero = createInst(Op.Const)

  function visit(body: Inst[]): void {
    const groups = findGroups(body)
    const moved = new Set<Inst>()
    for (const inst of body.splice(0)) {
      if (inst.body) visit(inst.body)
      if (inst.orElse) visit(inst.orElse)
      const group = groups.get(inst)
      if (group && tryBranch(group, zero, useCounts, body))
        for (const member of group.selects) moved.add(member)
      if (!moved.has(inst)) body.push(inst)
    }
  }
  visit(root)
}

/** The mask of an instruction that selects. `And` and `AndNot` select between a value and 0. */
function maskOf({ op, args, shape }: Inst): Inst | undefined {
  if (!shape) return undefined
  if (op === Op.Select) return args[0]
  if (op !== Op.And && op !== Op.AndNot) return undefined
  return isMask(args[1]) ? args[1] : op === Op.And && isMask(args[0]) ? args[0] : undefined
}

function sidesOf({ op, args }: Inst, mask: Inst, zero: Inst): Inst[] {
  if (op === Op.Select) return args.slice(1)
  return op === Op.And ? [args[args[0] === mask ? 1 : 0], zero] : [zero, args[0]]
}

/** Selects with one mask, whose values are all there by the first of them. */
interface Group {
  mask: Inst
  selects: Inst[]
}

/** Each group is listed under its first select. */
function findGroups(body: Inst[]): Map<Inst, Group> {
  const groups = new Map<Inst, Group>()
  const latest = new Map<Inst, Inst[]>()
  for (const inst of body) {
    const mask = maskOf(inst)
    if (!mask) continue
    const selects = latest.get(mask)
    if (selects && inst.args.every((arg) => arg.op === Op.Const || arg.id < selects[0].id)) selects.push(inst)
    else {
      latest.set(mask, [inst])
      groups.set(inst, { mask, selects: latest.get(mask)! })
    }
  }
  return groups
}

function tryBranch({ mask, selects }: Group, zero: Inst, useCounts: Int32Array, into: Inst[]): boolean {
  const [{ position, parent, shape }] = selects
  const sides = selects.map((inst) => sidesOf(inst, mask, zero))
  const enough = mask.shape ? BUDGETS.skipDivergent : BUDGETS.skipUniform
  const isCostly = [0, 1].map((side) =>
    costsAtLeast(
      enough,
      sides.map((pair) => pair[side]),
      parent,
      useCounts,
    ),
  )
  if (!isCostly.includes(true)) return false

  const make = (op: number, operands: Inst[]): Inst =>
    Object.assign(createInst(op, operands), { position, shape })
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
  while (count < released.length && cost < enough) {
    const value = released[count++]
    if (--useCounts[value.index] > 0 || !value.shape || value.parent !== region || !OPS[value.op].isPure)
      continue
    cost += costOf(value)
    for (const arg of value.args) released.push(arg)
  }
  while (count > 0) useCounts[released[--count].index]++
  return cost >= enough
}
