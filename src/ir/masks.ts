// Turns control flow that lanes disagree on into masks and selects. What is left branches for all lanes alike.
import { createInst, NO_ARGS, PER_QUAD, type Inst } from './ir.ts'
import * as Op from './opcodes.ts'
import { findShapes, shapeOfResult, VARYING } from './shapes.ts'

/** Up to this many instructions run even for quads that have no use for them: asking would cost more. */
const CHEAP = 14

/** A region that has a mask. Unless it is cheap, it is left once that is empty, so no loop runs for nobody. */
interface Masked {
  region: Inst
  /** A phi if lanes may leave from inside another such region, and else a value. */
  mask: Inst
  isCheap: boolean
}

let masked: Masked[]
let replaced: Map<Inst, Inst>
let targets: Set<Inst>
let out: Inst[]

export function applyMasks(body: Inst[]): Inst[] {
  masked = []
  replaced = new Map()
  targets = new Set()
  findShapes(body)
  return collect(body)
}

function add(op: number, ...args: Inst[]): Inst {
  const inst = createInst(op, args)
  inst.shape =
    op === Op.Var ? VARYING : op === Op.Set || op === Op.Break || op === Op.Focus ? 0 : shapeOfResult(inst)
  out.push(inst)
  return inst
}

/** Converts a region's instructions. `any` is for a `Focus` ahead of them. */
function collect(list: Inst[], owner?: Inst, any?: Inst | false): Inst[] {
  const outer = out
  const inner: Inst[] = (out = [])
  if (any) leave(Op.Focus, owner!, any)
  list.forEach(convert, owner)
  out = outer
  return inner
}

const active = (): Inst => {
  const mask = masked.at(-1)?.mask ?? createInst(Op.Const, NO_ARGS, -1)
  return mask.op === Op.Var ? add(Op.Get, mask) : mask
}

function maskRegion(region: Inst, mask: Inst, isNew: boolean): void {
  const isCheap = costOf(region.op === Op.Loop ? [region] : region.body!) <= CHEAP
  const list = region.body!
  masked.push({ region, mask: losesLanes(list) ? add(Op.Var, mask) : mask, isCheap })
  const any = isNew && !isCheap && add(Op.Any, mask)
  region.shape = VARYING
  region.body = collect(list, region, any)
  masked.pop()
  place(region)
}

function maskArm(arm: Inst[] | undefined, op: number, condition: Inst): void {
  if (!arm?.length) return
  maskRegion(
    createInst(Op.Block, NO_ARGS, 0, arm),
    op === Op.And && !masked.length ? condition : add(op, active(), condition),
    true,
  )
}

function maskBreak(target: Inst, owner: Inst | undefined): void {
  const leaving = active()
  const crossed = masked.slice(masked.findLastIndex(({ region }) => region === target))
  const innermost = crossed.pop()!.region
  const staying = crossed.map(({ mask }) => add(Op.AndNot, add(Op.Get, mask), leaving))
  crossed.forEach(({ mask }, i) => add(Op.Set, mask, staying[i]))
  crossed.forEach(({ region, isCheap }, i) => isCheap || leave(Op.Focus, region, add(Op.Any, staying[i])))
  jump(innermost, owner)
}

function leave(op: number, region: Inst, ...rest: Inst[]): void {
  targets.add(region)
  add(op, region, ...rest)
}

/** A jump from the end of a block's own body goes nowhere. */
function jump(region: Inst, owner: Inst | undefined): void {
  if (region !== owner || region.op === Op.Loop) leave(Op.Break, region)
}

/** A block that nothing leaves is just its instructions. */
function place(inst: Inst): void {
  for (const each of inst.op === Op.Block && !targets.has(inst) ? inst.body! : [inst]) out.push(each)
}

function maskSet([phi, value]: Inst[]): void {
  const [mask, old] = [active(), add(Op.Get, phi)]
  const isZero = value.op === Op.Const && !value.imm
  add(Op.Set, phi, isZero ? add(Op.AndNot, old, mask) : add(Op.Select, mask, value, old))
}

/** `this` is the region that holds it. */
function convert(this: Inst | undefined, inst: Inst): void {
  const { op, args, shape, body, orElse } = inst
  for (let i = 0; i < args.length; i++) if (args[i].op === Op.Active) args[i] = replaced.get(args[i])!
  if (op === Op.Active) replaced.set(inst, active())
  // Code that was split at barriers comes by a second time.
  else if (op === Op.Focus) {
    args[0].shape = VARYING
    leave(op, args[0], args[1])
  } else if (shape && op === Op.Set) maskSet(args)
  else if (op === Op.Break) (shape ? maskBreak : jump)(args[0], this)
  else if (!body) out.push(inst)
  else if (!shape) convertRegion(inst)
  else if (op !== Op.If) maskRegion(inst, active(), false)
  else {
    maskArm(body, Op.And, args[0])
    maskArm(orElse, Op.AndNot, args[0])
  }
}

function convertRegion(region: Inst): void {
  region.body = collect(region.body!, region)
  region.orElse &&= collect(region.orElse, region)
  place(region)
}

/** Whether a masked region nested in the list has a `Break`. */
function losesLanes(list: Inst[] = [], isNested = false): boolean {
  return list.some(({ op, shape, body, orElse }) =>
    op === Op.Break
      ? isNested && shape
      : body && [body, orElse].some((arm) => losesLanes(arm, isNested || shape > 0)),
  )
}

/** Stops counting past `CHEAP`. */
function costOf(list: Inst[] = []): number {
  let cost = 0
  for (const { op, shape, body, orElse } of list) {
    // An exit has to ask which quads are left in any case.
    if (op === Op.Loop || op === Op.Break || op === Op.Call || op === Op.Trap || cost > CHEAP) return Infinity
    cost += body ? costOf(body) + costOf(orElse) + 1 : (shape & PER_QUAD) === PER_QUAD ? 1 : 0
  }
  return cost
}
