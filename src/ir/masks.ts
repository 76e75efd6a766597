// Turns control flow that lanes disagree on into masks and selects. What is left branches for all lanes alike.
import { createInst, walk, type Inst } from './ir.ts'
import * as Op from './opcodes.ts'
import { findShapes, shapeOfResult, VARYING } from './shapes.ts'

/** An arm of up to this many instructions runs even when no lane takes it: asking would cost more. */
const CHEAP_ARM = 6

/** A region that has a mask. Once that is empty the region is left, so no loop ever runs for nobody. */
interface Masked {
  region: Inst
  mask: Inst
}

export function applyMasks(body: Inst[]): Inst[] {
  findShapes(body)
  const all = createInst(Op.Const, [], -1)
  const masked: Masked[] = []
  const replaced = new Map<Inst, Inst>()
  let out: Inst[] = []

  function add(op: number, ...args: Inst[]): Inst {
    const inst = createInst(op, args)
    inst.shape = op === Op.Var ? VARYING : op === Op.Set || op === Op.Break ? 0 : shapeOfResult(inst)
    out.push(inst)
    return inst
  }

  function collect(build: () => void): Inst[] {
    const outer = out
    const inner: Inst[] = (out = [])
    build()
    out = outer
    return inner
  }

  const active = (): Inst => (masked.length ? add(Op.Get, masked.at(-1)!.mask) : all)

  function ifAny(mask: Inst, then: () => void, otherwise?: () => void): void {
    const branch = add(Op.If, add(Op.Any, mask))
    branch.body = collect(then)
    branch.orElse = otherwise && collect(otherwise)
  }

  function maskRegion(region: Inst, mask: Inst): void {
    masked.push({ region, mask: add(Op.Var, mask) })
    region.body = convert(region.body!)
    masked.pop()
    out.push(region)
  }

  function maskArm(arm: Inst[] | undefined, op: number, condition: Inst): void {
    if (!arm?.length) return
    const mask = op === Op.And && !masked.length ? condition : add(op, active(), condition)
    let cost = 0
    walk(arm, ({ op }) => (cost += op === Op.Loop || op === Op.Call || op === Op.Trap ? Infinity : 1))
    const run = (): void => maskRegion(createInst(Op.Block, [], 0, arm), mask)
    if (cost > CHEAP_ARM) ifAny(mask, run)
    else run()
  }

  function maskBreak(target: Inst): void {
    const leaving = active()
    const crossed = masked.slice(masked.findLastIndex(({ region }) => region === target))
    const innermost = crossed.pop()!
    for (const { region, mask } of crossed) {
      const staying = add(Op.AndNot, add(Op.Get, mask), leaving)
      add(Op.Set, mask, staying)
      ifAny(
        staying,
        () => {},
        () => add(Op.Break, region),
      )
    }
    add(Op.Break, innermost.region)
  }

  function maskSet([phi, value]: Inst[]): void {
    const [mask, old] = [active(), add(Op.Get, phi)]
    const isZero = value.op === Op.Const && !value.imm
    add(Op.Set, phi, isZero ? add(Op.AndNot, old, mask) : add(Op.Select, mask, value, old))
  }

  function convert(list: Inst[]): Inst[] {
    return collect(() => {
      for (const inst of list) {
        if (replaced.size) inst.args = inst.args.map((arg) => replaced.get(arg) ?? arg)
        const { op, args, shape } = inst
        if (op === Op.Active) replaced.set(inst, active())
        else if (shape && op === Op.Set) maskSet(args)
        else if (shape && op === Op.Break) maskBreak(args[0])
        else if (shape && op === Op.If) {
          maskArm(inst.body, Op.And, args[0])
          maskArm(inst.orElse, Op.AndNot, args[0])
        } else if (shape && inst.body) maskRegion(inst, active())
        else {
          inst.body &&= convert(inst.body)
          inst.orElse &&= convert(inst.orElse)
          out.push(inst)
        }
      }
    })
  }

  return convert(body)
}
