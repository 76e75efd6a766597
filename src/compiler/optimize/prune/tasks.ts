// The form of a stretch in which terms can be skipped. What a chain passes from link to link lies in a phi, so a link
// that is left out costs nothing.
import { createInst, floatToBits, NO_ARGS, type Inst } from '../../../ir/ir.ts'
import type { Builder } from '../../../ir/builder.ts'
import { mapList } from '../../../ir/lists.ts'
import * as Op from '../../../ir/opcodes.ts'
import { costOf } from '../cost.ts'
import type { Blend } from './blends.ts'
import type { Bounds } from './bounds.ts'
import { holdsForKept, type Step } from './contests.ts'
import { isBlend, resultOf, type Gate } from './gates.ts'
import { identityOf, isExtreme, isIdentity, isNaNTerm } from './values.ts'

/** Names a value that a chain's links update in turn. */
export type Strand = symbol

/** What a task is built with. */
interface Workshop {
  b: Builder
  bounds: Bounds
  valueOf: (value: Inst) => Inst
}

/** One instruction, one link of a chain, or the start of a strand. */
export interface Task {
  /** The instruction that it stands for, or one near it. */
  origin: Inst
  reads: Inst[]
  work: number
  gate?: Gate
  /** The strands that it sets, and the tasks that last did if it reads them too. */
  strands?: Strand[]
  after?: Task[]
  /** Gives its value, or the new one of each strand. */
  build: (workshop: Workshop, kept: Inst[]) => Inst[]
}

/** The task that last set a strand, and that strand. */
type Holder = [Task, Strand]

export class Tasks {
  /** The strands that hold the results of each chain's last gated link. */
  readonly strandOf = new Map<Inst, Strand>()
  readonly #tasks = new Map<Inst, Task>()
  readonly #inside: Set<Inst>
  readonly #bounded: Set<Inst>

  /** Only what is `inside` has a task. What is `bounded` is known not to be NaN, nor are its terms. */
  constructor(gates: Gate[], inside: Set<Inst>, bounded: Set<Inst>) {
    this.#inside = inside
    this.#bounded = bounded
    let holders = new Map<Inst, Holder>()
    gates.forEach((gate, i) => {
      const { link, chain } = gate
      if (!link) holders = this.#addFirst(gate)
      else holders = isBlend(link) ? this.#addBlend(gate, link, holders) : this.#addStep(gate, link, holders)
      if (gates.at(i + 1)?.chain === chain) return
      for (const [result, [task, strand]] of holders) {
        this.#tasks.set(result, task)
        this.strandOf.set(result, strand)
      }
      holders = new Map()
    })
  }

  /** The task that gives a value. */
  of(value: Inst): Task | undefined {
    if (!this.#inside.has(value)) return undefined
    if (!this.#tasks.has(value)) this.#tasks.set(value, this.#plain(value))
    return this.#tasks.get(value)
  }

  /** What passes NaN on is just its constant. */
  readonly #simplify = (value: Inst): Inst =>
    isNaNTerm(value) && this.#bounded.has(value) ? value.args[1] : value

  #copy(b: Builder, inst: Inst, valueOf: (value: Inst) => Inst): Inst {
    const { op, imm } = inst
    const args = mapList(inst.args, (arg) => valueOf(this.#simplify(arg)))
    const isIdle = isExtreme(inst) && this.#bounded.has(inst) && isIdentity(args[0], op)
    return isIdle ? args[1] : b.add(op, args, imm)
  }

  #plain(inst: Inst): Task {
    return {
      origin: inst,
      reads: mapList(inst.args, this.#simplify),
      work: costOf(inst),
      build: ({ b, valueOf }) => [this.#copy(b, inst, valueOf)],
    }
  }

  #start(value: Inst, origin: Inst, blend?: Blend): Holder {
    const strand = Symbol()
    const build: Task['build'] = ({ b, valueOf }) => [levelled(b, valueOf(value), blend)]
    return [{ origin, reads: [value], work: 0, strands: [strand], build }, strand]
  }

  /** These three take the holders of what the link before gave, and give their own. */
  #addFirst(gate: Gate): Map<Inst, Holder> {
    const [link] = gate.chain
    if (isBlend(link)) {
      const [task, strand] = this.#start(link.kept, link.kept, link)
      return new Map([[link.kept, [{ ...task, gate }, strand]]])
    }
    // Unlike a blend, a step cannot tell whether the terms before it were left out.
    const identity = createInst(Op.Const, NO_ARGS, floatToBits(identityOf(resultOf(gate.chain).op)))
    const [start, strand] = this.#start(identity, link.kept)
    const [task] = this.#start(link.kept, link.kept)
    return new Map([[link.kept, [{ ...task, gate, strands: [strand], after: [start] }, strand]]])
  }

  #addStep(gate: Gate, step: Step, earlier: Map<Inst, Holder>): Map<Inst, Holder> {
    const { result, test, riders } = step
    const term = this.#simplify(step.term)
    const all = [step, ...riders]
    const holders = all.map(({ kept }) => {
      const holder = earlier.get(kept) ?? this.#start(this.#simplify(kept), result)
      earlier.delete(kept)
      return holder
    })
    const task: Task = {
      origin: result,
      reads: [term, ...riders.map(({ taken }) => taken)],
      work: 1 + 2 * riders.length,
      gate,
      strands: holders.map(([, strand]) => strand),
      after: holders.map(([last]) => last),
      build({ b, valueOf }, [kept, ...ridersKept]) {
        const copy = ({ op, args }: Inst): Inst =>
          b.add(
            op,
            mapList(args, (arg) => (arg === step.kept ? kept : valueOf(term))),
          )
        const selects = riders.map(({ taken }, i) => {
          const sides = [ridersKept[i], valueOf(taken)]
          return b.select(copy(test!), ...(holdsForKept(step) ? sides : sides.reverse()))
        })
        return [copy(result), ...selects]
      },
    }
    return new Map(all.map((one, i) => [one.result, [task, holders[i][1]]]))
  }

  #addBlend(gate: Gate, blend: Blend, earlier: Map<Inst, Holder>): Map<Inst, Holder> {
    const { result, kept, members } = blend
    const [last, strand] = earlier.get(kept) ?? this.#start(kept, result, blend)
    const task: Task = {
      origin: result,
      reads: members.flatMap(({ args }) =>
        args.filter((arg) => arg !== kept && !members.includes(arg)).map(this.#simplify),
      ),
      work: members.reduce((sum, member) => sum + costOf(member), 3),
      gate,
      strands: [strand],
      after: [last],
      build: ({ b, bounds, valueOf }, [old]) => {
        // If the terms before it were left out, any value within their bounds is replaced alike.
        const copies = new Map([[kept, bounds.confine(old, kept)]])
        for (const member of members)
          copies.set(
            member,
            this.#copy(b, member, (arg) => copies.get(arg) ?? valueOf(arg)),
          )
        return [levelled(b, copies.get(result)!, blend)]
      },
    }
    return new Map([[result, [task, strand]]])
  }
}

/**
 * A blend that is left out cannot make 0 of -0, so that is done ahead of it. The plain form does it at the end of the chain,
 * where it changes nothing for a true smooth minimum, and keeps the two forms alike for whatever else passes for one.
 */
const levelled = (b: Builder, value: Inst, blend: Blend | undefined): Inst =>
  blend?.levels ? b.fadd(value, 0) : value
