// Turns control flow that lanes disagree on into masks and selects. What is left branches for all lanes alike.
import { createInst, emptyList, NO_ARGS, PER_QUAD, VARYING, type Inst } from './ir.ts'
import * as Op from './opcodes.ts'
import { OPS } from './ops.ts'
import { findShapes, shapeOfResult } from './shapes.ts'

/** Up to this many instructions run even for quads that have no use for them: asking would cost more. */
const CHEAP = 14

/** An open region that only some lanes are in. */
interface Masked {
  region: Inst
  /** Those lanes: a phi if they may leave from inside another such region, and else a value. */
  mask: Inst
  /** A region that is not cheap drops its idle quads, and is left once all are idle. So no loop runs for nobody. */
  isCheap: boolean
}

export function applyMasks(body: Inst[]): Inst[] {
  findShapes(body)
  return new Masking().convertBody(body)
}

class Masking {
  readonly #open: Masked[] = []
  /** The mask that stands for each `Active`. */
  readonly #masks = new Map<Inst, Inst>()
  /** The regions that something still jumps out of. */
  readonly #targets = new Set<Inst>()
  #out = NO_ARGS

  /** Converts the instructions of `owner`. With an `Any`, a `Focus` on it goes ahead of them. */
  convertBody(list: Inst[], owner?: Inst, any?: Inst): Inst[] {
    const outer = this.#out
    const inner = (this.#out = emptyList())
    if (any) this.#leave(Op.Focus, owner!, any)
    for (let i = 0; i < list.length; i++) this.#convert(list[i], owner)
    this.#out = outer
    return inner
  }

  #convert(inst: Inst, owner: Inst | undefined): void {
    const { op, args, shape, body, orElse } = inst
    for (let i = 0; i < args.length; i++) if (args[i].op === Op.Active) args[i] = this.#masks.get(args[i])!
    if (op === Op.Active) this.#masks.set(inst, this.#active())
    else if (op === Op.Focus) {
      // A memo brings its own, as does code that was masked before it was split at barriers.
      args[0].shape = VARYING
      this.#leave(op, args[0], args[1])
    } else if (op === Op.Set && shape) this.#maskSet(args[0], args[1])
    else if (op === Op.Break) this.#jump(shape ? this.#dropLanes(args[0]) : args[0], owner)
    else if (!body) this.#out.push(inst)
    else if (!shape) {
      inst.body = this.convertBody(body, inst)
      inst.orElse &&= this.convertBody(inst.orElse, inst)
      this.#place(inst)
    } else if (op === Op.If) {
      this.#maskArm(body, Op.And, args[0])
      this.#maskArm(orElse, Op.AndNot, args[0])
    } else this.#maskRegion(inst, this.#active(), false)
  }

  #add(op: number, ...args: Inst[]): Inst {
    const inst = createInst(op, args)
    inst.shape = op === Op.Var ? VARYING : OPS[op].hasResult ? shapeOfResult(inst) : 0
    this.#out.push(inst)
    return inst
  }

  /** The lanes that have come this way. */
  #active(): Inst {
    const mask = this.#open.at(-1)?.mask ?? createInst(Op.Const, NO_ARGS, -1)
    return mask.op === Op.Var ? this.#add(Op.Get, mask) : mask
  }

  /** `isNarrower` says that the mask may leave out quads that were active until here. */
  #maskRegion(region: Inst, mask: Inst, isNarrower: boolean): void {
    const list = region.body!
    const isCheap = costOf(region.op === Op.Loop ? [region] : list) <= CHEAP
    this.#open.push({ region, mask: losesLanes(list) ? this.#add(Op.Var, mask) : mask, isCheap })
    const any = isNarrower && !isCheap ? this.#add(Op.Any, mask) : undefined
    region.shape = VARYING
    region.body = this.convertBody(list, region, any)
    this.#open.pop()
    this.#place(region)
  }

  /** One side of an `If` becomes a block. `op` combines the active lanes with the condition. */
  #maskArm(arm: Inst[] | undefined, op: number, condition: Inst): void {
    if (!arm?.length) return
    const mask = op === Op.And && !this.#open.length ? condition : this.#add(op, this.#active(), condition)
    this.#maskRegion(createInst(Op.Block, NO_ARGS, 0, arm), mask, true)
  }

  #maskSet(phi: Inst, value: Inst): void {
    const mask = this.#active()
    const old = this.#add(Op.Get, phi)
    const isZero = value.op === Op.Const && !value.imm
    this.#add(Op.Set, phi, isZero ? this.#add(Op.AndNot, old, mask) : this.#add(Op.Select, mask, value, old))
  }

  /** Takes the active lanes out of the masks of all regions up to `target`. Gives the innermost, which all of its lanes leave. */
  #dropLanes(target: Inst): Inst {
    const leaving = this.#active()
    const crossed = this.#open.slice(this.#open.findLastIndex(({ region }) => region === target))
    const innermost = crossed.pop()!.region
    const staying = crossed.map(({ mask }) => this.#add(Op.AndNot, this.#add(Op.Get, mask), leaving))
    crossed.forEach(({ mask }, i) => this.#add(Op.Set, mask, staying[i]))
    crossed.forEach(({ region, isCheap }, i) => {
      if (!isCheap) this.#leave(Op.Focus, region, this.#add(Op.Any, staying[i]))
    })
    return innermost
  }

  #leave(op: number, region: Inst, ...rest: Inst[]): void {
    this.#targets.add(region)
    this.#add(op, region, ...rest)
  }

  /** A jump from the end of a block's own body would go nowhere, and is left out. */
  #jump(region: Inst, owner: Inst | undefined): void {
    if (region !== owner || region.op === Op.Loop) this.#leave(Op.Break, region)
  }

  /** A block that nothing leaves is just its instructions. */
  #place(region: Inst): void {
    if (region.op !== Op.Block || this.#targets.has(region)) this.#out.push(region)
    else for (const inst of region.body!) this.#out.push(inst)
  }
}

/** Whether a masked region nested in the list has a `Break`. */
function losesLanes(list: Inst[] = [], isNested = false): boolean {
  return list.some(({ op, shape, body, orElse }) =>
    op === Op.Break
      ? isNested && shape
      : body && [body, orElse].some((arm) => losesLanes(arm, isNested || shape > 0)),
  )
}

/** How many instructions run for each quad. It stops counting past `CHEAP`. */
function costOf(list: Inst[] = []): number {
  let cost = 0
  for (const { op, shape, body, orElse } of list) {
    // An exit has to ask which quads are left in any case.
    if (op === Op.Loop || op === Op.Break || op === Op.Call || op === Op.Trap || cost > CHEAP) return Infinity
    cost += body ? costOf(body) + costOf(orElse) + 1 : (shape & PER_QUAD) === PER_QUAD ? 1 : 0
  }
  return cost
}
