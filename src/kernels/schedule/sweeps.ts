// Gathers straight-line code into sweeps: short loops that each do a few ops for every quad that runs.
// A processor only overlaps the work that it can see ahead, so a long chain of ops leaves it idle, while the rounds of
// a short loop are independent. A sweep also skips idle quads, and runs once a column or a row where that is enough.
import { createInst, emptyList, NO_ARGS, PER_QUAD, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { domainOf, keepsItsPlace } from '../batch.ts'
import { Cutter, type Processor } from './cuts.ts'

/**
 * Gives the body with `Sweep` regions, each with its domain as `imm`. Uniform ops stay outside them. For a processor that
 * groups quads, an `Ordered` region becomes a sweep of its own, with the key as its argument.
 */
export function formSweeps(body: Inst[], processor: Processor): Inst[] {
  return new SweepFormer(new Cutter(body, processor), processor.groupsQuads).convert(body)
}

class SweepFormer {
  readonly #cutter: Cutter
  readonly #groupsQuads: boolean
  /** By domain, the ops that wait for a sweep. Those by column or row never need one that is by quad. */
  readonly #waiting: Inst[][] = [[], [], [], []]
  #out = NO_ARGS

  constructor(cutter: Cutter, groupsQuads: boolean) {
    this.#cutter = cutter
    this.#groupsQuads = groupsQuads
  }

  convert(list: Inst[]): Inst[] {
    const outer = this.#out
    const inner = (this.#out = emptyList())
    for (let i = 0; i < list.length; i++) this.#add(list[i])
    this.#flush()
    this.#out = outer
    return inner
  }

  #add(inst: Inst): void {
    const { op, args, body } = inst
    // The result of an `Any` or a `Reduce` is there only when its sweep is over.
    if (args.some(gathers)) this.#flush()
    if (op === Op.Ordered) {
      if (this.#groupsQuads) this.#flush()
      for (const inner of body!) this.#add(inner)
      if (this.#groupsQuads) this.#flush(args)
      return
    }
    const domain = body ? 0 : domainOf(inst)
    if (!domain) return this.#addUniform(inst)
    this.#waiting[domain].push(inst)
    // A sweep notes its findings for one test only.
    if (op === Op.Any && !inst.imm) this.#flush()
  }

  #addUniform(inst: Inst): void {
    const { body, orElse } = inst
    // A memo's keys are compared in the sweep that makes them.
    if (body?.[0]?.op === Op.Memo) this.#add(body.shift()!)
    // What is uniform and has no effect cannot depend on the ops that are waiting, so it goes ahead of them.
    if (keepsItsPlace(inst)) this.#flush()
    inst.body = body && this.convert(body)
    inst.orElse = orElse && this.convert(orElse)
    this.#out.push(inst)
  }

  #flush(keys = NO_ARGS): void {
    for (let domain = 1; domain <= PER_QUAD; domain++) {
      if (!this.#waiting[domain].length) continue
      for (const ops of this.#cutter.cut(this.#waiting[domain].splice(0)))
        this.#out.push(createInst(Op.Sweep, domain === PER_QUAD ? keys : NO_ARGS, domain, ops))
    }
  }
}

const gathers = ({ op }: Inst): boolean => op === Op.Any || op === Op.Reduce
