// Translates a function into steps. Regions become jumps, and a masked one raises the level of the quads that enter it.
import { PER_QUAD, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { moveToLevel, narrow, runLevel, running, select } from './quads.ts'
import { registers } from './registers.ts'
import { createStep, execute, type RunStep, type Step } from './steps.ts'
import { Values, type RegisterFile } from './values.ts'

/** A function only calls later ones, and its regions count as deeper than any of its callers'. */
const firstLevelOf = (functionIndex: number): number => functionIndex << 16

export class Translator {
  readonly steps: Step[] = []
  /** The steps of all the kernel's functions, by the time that they run. */
  readonly #functions: Step[][]
  readonly #values: Values
  /** For each open region: the level of the quads in it, and the step after it, which is known once it is closed. */
  readonly #regions = new Map<Inst, { level: number; end: number }>()
  #level: number

  constructor(body: Inst[], index: number, functions: Step[][], file: RegisterFile) {
    this.#functions = functions
    this.#values = new Values(body, file, this.steps)
    this.#level = firstLevelOf(index)
    this.#addList(body)
  }

  #addList(list: Inst[] = []): void {
    for (const inst of list) this.#add(inst)
  }

  #add(inst: Inst): void {
    const { op, imm, args, shape, body } = inst
    if (op === Op.Break) {
      const target = this.#regions.get(args[0])!
      this.#push(() => target.end)
    } else if (op === Op.Focus) this.#addFocus(args[0], args[1])
    else if (op === Op.Ordered) this.#addOrdered(inst)
    else if (body && shape) this.#atLevel(this.#level + 1, () => this.#addRegion(inst))
    else if (body) this.#addRegion(inst)
    else if (op === Op.Call) this.#atLevel(firstLevelOf(imm), () => this.#addCall(imm))
    else if (op === Op.Narrow) this.#push(({ d }) => narrow(registers.i[d]), this.#values.registerOf(args[0]))
    else if (op !== Op.Barrier) this.#values.add(inst)
  }

  #push(run: RunStep, register = 0): void {
    this.steps.push(createStep(run, [register]))
  }

  #atLevel(inner: number, build: () => void): void {
    const outer = this.#level
    this.#push(() => moveToLevel(inner))
    this.#level = inner
    build()
    this.#level = outer
    this.#push(() => void runLevel(outer))
  }

  #addCall(index: number): void {
    const functions = this.#functions
    this.#push(() => execute(functions[index]))
  }

  #addRegion(region: Inst): void {
    const { op, args, body, orElse } = region
    const first = this.steps.length
    const own = { level: this.#level, end: 0 }
    this.#regions.set(region, own)
    if (op === Op.If)
      this.#push(({ d }) => (registers.i[d] ? undefined : otherwise), this.#values.registerOf(args[0]))
    this.#addList(body)
    if (op === Op.Loop) this.#push(() => first)
    if (orElse?.length) this.#push(() => own.end)
    const otherwise = this.steps.length
    this.#addList(orElse)
    own.end = this.steps.length
  }

  /** After an `Any`, the quads whose mask is empty leave the region. After a `Memo`, those that have a leader do. */
  #addFocus(region: Inst, test: Inst): void {
    const target = this.#regions.get(region)!
    const level = this.#level
    const isAny = test.op === Op.Any
    const run: RunStep = ({ d }) => {
      moveToLevel(target.level - 1, d, isAny)
      if (!runLevel(target.level)) return target.end
      if (level > target.level) runLevel(level)
    }
    this.#push(run, this.#values.registerOf(isAny ? test.args[0] : test, PER_QUAD))
  }

  /** Runs the body for one stretch of quads after another, in each of which no key comes twice. */
  #addOrdered({ args: [key], body }: Inst): void {
    const first = this.steps.length
    this.#addList(body)
    const steps = this.steps.splice(first)
    const run: RunStep = ({ d }) => {
      const { start, end } = running
      const seen = new Set<number>()
      const keyAt = (listed: number): number => registers.i[d + registers.i[listed]]
      for (let at = start; at < end; execute(steps)) {
        const from = at
        for (seen.clear(); at < end && !seen.has(keyAt(at)); at++) seen.add(keyAt(at))
        select(from, at)
      }
      select(start, end)
    }
    this.#push(run, this.#values.registerOf(key, PER_QUAD))
  }
}
