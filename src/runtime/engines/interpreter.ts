// Runs a kernel without generating code: each step applies one op to a register's lanes.
import { PER_QUAD, type Inst } from '../../ir/ir.ts'
import {
  createStep,
  registers as R,
  reserveRegisters,
  type Run as RunStep,
  type Step,
} from '../../ir/lanes.ts'
import * as Op from '../../ir/opcodes.ts'
import { BATCH_SIDE, type KernelCode, type Memory, type Run } from './engine.ts'
import { LANES, useMemory } from './interpreter-ops.ts'
import { levels, list, sift } from './interpreter-quads.ts'
import { placeValues } from './interpreter-values.ts'

/** The kernel whose constants are in the registers. */
let resident: unknown

/** For regions that only some apps ship: makes one step of those in the body. */
export const regionOps: Record<number, (steps: Step[], key: number) => RunStep> = {}

export function execute(steps: Step[]): void {
  for (let at = 0; at < steps.length;) {
    const step = steps[at++]
    at = step.run(step) ?? at
  }
}

const narrow = (count: number): void => (levels.fill(-1).fill(0, 0, count), void list(0))

export function interpret({ functions, quads }: KernelCode, memory: Memory): Run {
  // The first register holds the list of quads, and the next two are the parameters.
  let taken = 3 * LANES
  const take = (count: number): number => (taken += count * LANES) - count * LANES
  const common = new Map<string, [register: number, op: number, imm: number]>()

  function shared(imm: number, op = Op.Const): number {
    const key = `${op} ${imm}`
    if (op === Op.Param) return (imm + 1) * LANES
    if (!common.has(key)) common.set(key, [take(1), op, imm])
    return common.get(key)![0]
  }

  function translate(body: Inst[], index: number): Step[] {
    const steps: Step[] = []
    const [registerOf, addOp] = placeValues(body, { take, shared }, steps)
    const push = (run: RunStep, register = 0): unknown => steps.push(createStep(run, [register]))
    const regionLevels = new Map<Inst, number>()
    /** How many masked regions are open. A function only calls later ones, so theirs count as deeper. */
    let level = index << 16

    function deeper(inner: number, build: () => void): void {
      const outer = level
      push(() => sift(inner))
      level = inner
      build()
      level = outer
      push(() => void list(outer))
    }

    // A region's `mark` becomes the step after its body.
    function addRegion(region: Inst): void {
      const { op, args, body, orElse } = region
      const first = steps.length
      regionLevels.set(region, level)
      if (op === Op.If) push(({ d }) => (R.ints[d] ? undefined : otherwise), registerOf(args[0]))
      body!.forEach(add)
      if (op === Op.Loop) push(() => first)
      if (orElse?.length) push(() => region.mark)
      if (regionOps[op]) push(regionOps[op](steps.splice(first), registerOf(args[0], PER_QUAD)))
      const otherwise = steps.length
      orElse?.forEach(add)
      region.mark = steps.length
    }

    /** After an `Any`, the quads whose mask is empty leave the region. After a `Memo`, those that have a leader do. */
    function addFocus(region: Inst, test: Inst): void {
      const [outer, inner, isAny] = [regionLevels.get(region)!, level, test.op === Op.Any]
      const run: RunStep = ({ d }) => {
        sift(outer - 1, d, isAny)
        if (!list(outer)) return region.mark
        if (inner > outer) list(inner)
      }
      push(run, registerOf(isAny ? test.args[0] : test, PER_QUAD))
    }

    function add(inst: Inst): void {
      const { op, imm, args, shape, body } = inst
      const [first] = args
      if (op === Op.Break) push(() => first.mark)
      else if (op === Op.Focus) addFocus(first, args[1])
      else if (body && shape) deeper(level + 1, () => addRegion(inst))
      else if (body) addRegion(inst)
      else if (op === Op.Call) deeper(imm << 16, () => push(() => execute(programs[imm])))
      else if (op === Op.Narrow) push(({ d }) => narrow(R.ints[d]), registerOf(first))
      else addOp(inst)
    }
    body.forEach(add)
    return steps
  }

  const programs = functions.map(translate)
  return (scratch, call) => {
    if (resident !== programs) {
      resident = programs
      reserveRegisters(taken)
      for (let quad = 0; quad < BATCH_SIDE; quad++) R.ints[quad] = quad * 4
      for (const [register, op, imm] of common.values()) {
        if (op === Op.Const) R.ints.fill(imm, register, register + LANES)
        else
          for (let i = 0; i < LANES; i++)
            R.ints[register + i] =
              op === Op.LaneIndex ? i & 3 : (i >> 2) % (imm < PER_QUAD ? BATCH_SIDE : LANES)
      }
    }
    useMemory(memory)
    narrow(quads)
    R.ints.fill(scratch, LANES, 2 * LANES).fill(call, 2 * LANES, 3 * LANES)
    execute(programs[0])
  }
}
