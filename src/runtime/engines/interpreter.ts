// Runs a kernel without generating code: each step applies one op to a register's lanes.
import { PER_COLUMN, PER_QUAD, PER_ROW, walk, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { primitiveOf, registers as R, reserveRegisters, type Run as RunLanes } from '../../ir/primitives.ts'
import { BATCH_QUADS, BATCH_SIDE, domainOf, type KernelCode, type Memory, type Run } from './engine.ts'
import { laneOps, SPREAD, SPREAD_ROWS, useMemory } from './interpreter-ops.ts'
import { allocateRegisters, givesValue } from './registers.ts'

const LANES = BATCH_QUADS * 4
/** A value that differs only by column, or only by row, is worked out in this many lanes. */
const SIDE_LANES = BATCH_SIDE * 4

interface Step {
  /** Gives the step to go on with, if that is not the next. */
  run: RunLanes | ((...args: Parameters<RunLanes>) => number | undefined)
  /** How many lanes it runs on; 0 for all that matter. */
  lanes: number
  d: number
  a: number
  b: number
  c: number
  imm: number
}

/** The kernel whose constants are in the registers. */
let resident: unknown

/** The lanes that matter. */
export const matter = { start: 0, end: 0 }

/** For regions that only some apps ship: makes one step of those in the body. */
export const regionOps: Record<number, (steps: Step[]) => RunLanes> = {}

export function execute(steps: Step[]): void {
  for (let at = 0; at < steps.length;) {
    const { run, lanes, d, a, b, c, imm } = steps[at++]
    at = run(lanes ? 0 : matter.start, lanes || matter.end, d, a, b, c, imm) ?? at
  }
}

export function interpret({ functions, quads }: KernelCode, memory: Memory): Run {
  // The first register is the constant folder's, and the next two are the parameters.
  let taken = 3 * LANES
  const take = (count: number): number => (taken += count * LANES) - count * LANES
  const transfers: number[] = []
  const leaves = new Map<string, number>()
  const fillers: (() => void)[] = []

  function leaf({ op, imm }: Inst): number {
    if (op === Op.Param) return (imm + 1) * LANES
    let register = leaves.get(`${op} ${imm}`)
    if (!register) {
      leaves.set(`${op} ${imm}`, (register = take(1)))
      fillers.push(() => {
        if (op === Op.Const) R.i.fill(imm, register, register! + LANES)
        else
          for (let i = 0; i < LANES; i++)
            R.i[register! + i] =
              op === Op.LaneIndex ? i & 3 : (i >> 2) % (imm < PER_QUAD ? BATCH_SIDE : LANES)
      })
    }
    return register
  }

  function translate(body: Inst[]): Step[] {
    // A value by row has two registers: one with its rows side by side, and one for wider steps.
    const isByRow = ({ shape }: Inst): number => +((shape & PER_QUAD) === PER_ROW)
    const { numbers, counts } = allocateRegisters(body, isByRow)
    const firsts = [take(counts[0]), take(counts[1] * 2)]
    const registerOf = (inst: Inst): number =>
      Op.isLeaf(inst.op)
        ? leaf(inst)
        : firsts[isByRow(inst)] + ((numbers.get(inst)! * LANES) << isByRow(inst))
    /** Values that a wider step reads, so that they must be copied to the other quads. */
    const spread = new Set<Inst>()
    walk(body, (inst) =>
      inst.args.forEach((arg) => domainOf(inst) > (arg.shape & PER_QUAD) && spread.add(arg)),
    )

    const steps: Step[] = []
    const push = (
      run: Step['run'],
      lanes = 4,
      [d = 0, a = 0, b = 0, c = 0]: number[] = [],
      imm = 0,
    ): unknown => steps.push({ run, lanes, d, a, b, c, imm })

    // A region's `mark` becomes the step after it.
    const add = (inst: Inst): void => {
      const { op, imm, args, body, orElse } = inst
      const first = steps.length
      const domain = domainOf(inst)
      const operands = args.map((arg) => registerOf(arg) + (domain === PER_QUAD ? isByRow(arg) * LANES : 0))
      if (op === Op.Break || op === Op.Focus)
        push(() => (op === Op.Focus && R.i[operands[1]] ? undefined : args[0].mark))
      else if (op === Op.If) {
        push(() => (R.i[operands[0]] ? undefined : otherwise))
        body!.forEach(add)
        if (orElse?.length) push(() => inst.mark)
        const otherwise = steps.length
        orElse?.forEach(add)
      } else if (body) {
        body.forEach(add)
        if (op === Op.Loop) push(() => first)
        if (regionOps[op]) push(regionOps[op](steps.splice(first)), 0, operands)
      } else if (op === Op.Call) push(() => execute(programs[imm]))
      else if (op === Op.Narrow) push(() => void (matter.end = R.i[operands[0]] * 4))
      else {
        const own = op === Op.Pass ? (transfers[imm] ??= take(1)) : givesValue(inst) ? registerOf(inst) : 0
        if (op === Op.Take) operands.push((transfers[imm] ??= take(1)))
        push(
          primitiveOf[op]?.run ?? laneOps[op] ?? laneOps[Op.Get],
          domain === PER_QUAD ? 0 : domain ? SIDE_LANES : 4,
          op === Op.Set ? operands : [own, ...operands],
          imm,
        )
        if (spread.has(inst))
          push(laneOps[isByRow(inst) ? SPREAD_ROWS : SPREAD], inst.shape & PER_COLUMN ? SIDE_LANES : 4, [own])
      }
      inst.mark = steps.length
    }
    body.forEach(add)
    return steps
  }

  const programs = functions.map(translate)
  return (scratch, call) => {
    if (resident !== programs) {
      resident = programs
      reserveRegisters(taken)
      for (const fill of fillers) fill()
    }
    useMemory(memory)
    matter.start = 0
    matter.end = quads * 4
    R.i.fill(scratch, LANES, 2 * LANES).fill(call, 2 * LANES, 3 * LANES)
    execute(programs[0])
  }
}
