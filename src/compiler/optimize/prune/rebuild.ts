// Builds the two forms of a stretch's core:
//
//     Block {
//       If (it is time to try) {
//         measure, and work out bounds
//         If (they are sound, and save enough) { blocks that may be skipped; Break }
//       }
//       the core as it was
//     }
import { Builder, isConstant } from '../../../ir/builder.ts'
import { PER_LANE, SCALARS, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { createLike } from '../like.ts'
import type { Block, Need } from './blocks.ts'
import { Bounds } from './bounds.ts'
import { isBlend, resultOf, type Gate } from './gates.ts'
import type { Plan } from './plan.ts'
import type { Strand, Task } from './tasks.ts'

/** What a block's own sweep adds to its work. */
const BLOCK_WORK = 8
/**
 * A hint counts the runs since pruning last paid, from `FIRST_WAIT`. It is tried again at each power of two, and
 * from `LONGEST_WAIT` on, once in so many runs.
 */
const FIRST_WAIT = 2
const LONGEST_WAIT = 16

/** What stands for the stretch's values within a block. */
type Values = Map<Inst, Inst>

export class Rebuilder {
  readonly #b = new Builder()
  readonly #bounds = new Bounds(this.#b)
  readonly #plan: Plan
  /** Those of the blocks that always run, which all later ones see. */
  readonly #values: Values = new Map()
  /** The phis of the strands, and of the values that leave their blocks. */
  readonly #phis = new Map<Strand | Inst, Inst>()
  readonly #leaving: Set<Task>
  readonly #conditions = new Map<Need, Inst>()

  constructor(plan: Plan) {
    this.#plan = plan
    this.#leaving = findLeaving(plan)
  }

  /** `hint` is an offset among the `SCALARS`. Also gives what stands for each result after the code. */
  build(hint: number): { code: Inst[]; results: Values } {
    const b = this.#b
    const { core, results } = this.#plan
    b.position = core[0].position
    const phis = results.map((result) => this.#declare(this.#placeOf(result)))
    b.block((end) => {
      const runs = b.and(b.emit(Op.Read, SCALARS, 0, hint), 2 * LONGEST_WAIT - 1)
      b.emit(Op.Write, SCALARS, 0, hint, b.or(b.iadd(runs, 1), b.and(runs, LONGEST_WAIT)))
      b.if(b.ieq(b.and(runs, b.isub(runs, 1)), 0), () =>
        this.#buildPruned(() => {
          b.emit(Op.Write, SCALARS, 0, hint, FIRST_WAIT)
          b.break(end)
        }),
      )
      this.#addCore()
      results.forEach((result, i) => b.set(phis[i], result))
    })
    return { code: b.body, results: new Map(results.map((result, i) => [result, varying(b.get(phis[i]))])) }
  }

  /** A chain of blends ends as `levelled` in tasks.ts says. */
  #addCore(): void {
    const { core, gates } = this.#plan
    const { body } = this.#b.scope
    const blended = new Set(
      gates.filter(({ chain: [link] }) => isBlend(link) && link.levels).map(({ chain }) => resultOf(chain)),
    )
    for (const inst of core) {
      if (blended.has(inst)) {
        const blend = createLike(inst, inst.op, inst.args)
        body.push(blend)
        Object.assign(inst, { op: Op.FAdd, args: [blend, this.#b.int(0)] })
      }
      body.push(inst)
    }
  }

  #buildPruned(finish: () => void): void {
    const b = this.#b
    const { blocks, work, price } = this.#plan
    const [first, ...others] = blocks.list.filter(({ isRepeated }) => !isRepeated)
    this.#buildBlock(first)
    this.#buildBounds()
    const left = others.reduce(
      (sum, block) => b.iadd(sum, b.and(this.#isNeeded(block.need), block.work + BLOCK_WORK)),
      b.int(first.work),
    )
    b.if(b.and(this.#bounds.areSound(), b.ilt(left, work - price)), () => {
      for (const block of others) this.#buildBlock(block)
      finish()
    })
  }

  #buildBounds(): void {
    const { uniforms, measured, derived } = this.#plan.sources
    const valueOf = (value: Inst): Inst => this.#fetch(value, this.#values)
    for (const value of uniforms) this.#bounds.addUniform(value, valueOf(value))
    this.#bounds.measure(measured, measured.map(valueOf))
    for (const inst of derived) {
      this.#b.position = inst.position
      this.#bounds.derive(inst)
    }
  }

  #isNeeded(need: Need): Inst {
    const b = this.#b
    if (!need) return b.int(-1)
    if (!this.#conditions.has(need))
      this.#conditions.set(
        need,
        need.reduce((any, gate) => b.or(any, this.#isOpen(gate)), b.int(0)),
      )
    return this.#conditions.get(need)!
  }

  #isOpen(gate: Gate): Inst {
    const within = this.#isNeeded(this.#plan.blocks.within.get(gate))
    // From the right, so that the gates of a chain share the work.
    return gate.closers.reduceRight(
      (isOpen, closer) => this.#b.and(isOpen, this.#bounds.mayFail(closer)),
      within,
    )
  }

  /** All `Get`s come first and all `Set`s last, so that `memoize` finds the work between them in one piece. */
  #buildBlock(block: Block): void {
    const b = this.#b
    const { tasks, blocks } = this.#plan
    const phis = block.tasks.map((task) =>
      (task.strands ?? (this.#leaving.has(task) ? [task.origin] : [])).map((place) => this.#declare(place)),
    )
    b.if(this.#isNeeded(block.need), () => {
      const values: Values = block.need ? new Map() : this.#values
      for (const value of block.tasks.flatMap(({ reads }) => reads))
        if (blocks.blockOf.get(tasks.of(value)!) !== block) this.#fetch(value, values)
      const kept = block.tasks.map(({ after }, i) => (after ? phis[i].map((phi) => varying(b.get(phi))) : []))
      const made = block.tasks.map((task, i) => this.#buildTask(task, values, kept[i]))
      phis.forEach((own, i) => own.forEach((phi, k) => b.set(phi, made[i][k])))
    })
  }

  #buildTask({ origin, strands, build }: Task, values: Values, kept: Inst[]): Inst[] {
    const b = this.#b
    b.position = origin.position
    const { body } = b.scope
    const start = body.length
    const made = build({ b, bounds: this.#bounds, valueOf: (value) => this.#fetch(value, values) }, kept)
    for (let at = start; at < body.length; at++) varying(body[at])
    if (!strands) values.set(origin, made[0])
    return made
  }

  /** Gives what stands for a value in the block that has `values` so far. */
  #fetch(value: Inst, values: Values): Inst {
    const b = this.#b
    const known = values.get(value) ?? this.#values.get(value)
    if (known) return known
    const task = this.#plan.tasks.of(value)
    if (!task) return isConstant(value) ? b.int(value.imm) : value
    if (this.#plan.blocks.blockOf.get(task)!.isRepeated) {
      for (const read of task.reads) this.#fetch(read, values)
      return this.#buildTask(task, values, [])[0]
    }
    values.set(value, varying(b.get(this.#phis.get(this.#placeOf(value))!)))
    return values.get(value)!
  }

  #placeOf(value: Inst): Strand | Inst {
    return this.#plan.tasks.strandOf.get(value) ?? value
  }

  /** It has no first value, since it is only read where it has been set. */
  #declare(place: Strand | Inst): Inst {
    if (!this.#phis.has(place)) this.#phis.set(place, varying(this.#b.add(Op.Var)))
    return this.#phis.get(place)!
  }
}

/** The tasks whose values have to pass through a phi. */
function findLeaving({ results, tasks, blocks: { blockOf } }: Plan): Set<Task> {
  const leaving = new Set(results.map((value) => tasks.of(value)!))
  for (const [{ reads }, block] of blockOf) {
    for (const value of reads) {
      const task = tasks.of(value)
      const home = task && blockOf.get(task)
      if (home?.need && home !== block) leaving.add(task!)
    }
  }
  return leaving
}

/** `memoize` takes a value without a shape for uniform. */
const varying = (inst: Inst): Inst => Object.assign(inst, { shape: PER_LANE })
