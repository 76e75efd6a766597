// Where the interpreter keeps a function's values, and the steps that work them out.
// A value fills only the lanes in which it may differ, and is spread over the others if something reads it there.
import { floatToBits, PER_COLUMN, PER_LANE, PER_QUAD, PER_ROW, walk, type Inst } from '../../ir/ir.ts'
import { createStep, type Run, type Step } from '../../ir/lanes.ts'
import * as Op from '../../ir/opcodes.ts'
import { primitiveOf } from '../../ir/primitives.ts'
import { BATCH_QUADS, BATCH_SIDE, domainOf } from './engine.ts'
import { findLeaders, GATHER, isQuadwise, laneOps, LANES, LINEAR, SPLAT, SPREAD } from './interpreter-ops.ts'
import { matter, stretchOf } from './interpreter-quads.ts'
import { allocateRegisters, findAliases, givesValue, INLINE } from './registers.ts'

/** By domain. */
const QUADS = [stretchOf(1), stretchOf(BATCH_SIDE), stretchOf(BATCH_SIDE), matter, stretchOf(BATCH_QUADS)]

/** The domain of all quads, whether or not they matter. */
const ALL = 4

/** The registers that a kernel's functions share. */
export interface RegisterFile {
  take: (count: number) => number
  /** For a leaf or a transfer register. */
  shared: (imm: number, op?: number) => number
}

/** Which argument of a sum, a difference or a product is the same in all lanes, if one is. */
const uniformOf = ({ op, args, shape }: Inst): number =>
  op <= Op.FMul && shape & PER_QUAD ? args.findIndex((arg) => !arg.shape) : -1

/** Whether an op goes by lane, in which case it also reads every lane. */
const widthOf = ({ op, args, shape }: Inst): number =>
  (op === Op.Pass || op === Op.Memo || op === Op.Focus ? PER_LANE : op === Op.Set ? args[0].shape : shape) &
  PER_LANE

/** A value by row has two registers: one with its rows side by side, and one for wider steps. */
const isByRow = ({ shape }: Inst): number => +((shape & PER_QUAD) === PER_ROW)

/** Gives a way to find a value's register for steps of a domain, and one to add an op's steps. */
export function placeValues(
  body: Inst[],
  { take, shared }: RegisterFile,
  steps: Step[],
): [(value: Inst, domain?: number) => number, (inst: Inst) => void] {
  findAliases(body)
  walk(body, (inst) => {
    // After a `Memo` only wasm needs it to be any wider.
    if (inst.op === Op.Get) inst.shape = inst.args[0].shape
    if (givesValue(inst) && (!inst.home || inst.args[1]?.shape)) inst.home = 1 + isByRow(inst)
  })
  allocateRegisters(body, take)
  const registerOf = (inst: Inst, domain?: number): number =>
    inst.home === INLINE
      ? registerOf(inst.args[0], domain)
      : inst.home
        ? inst.place + (domain === PER_QUAD ? isByRow(inst) * LANES : 0)
        : shared(inst.imm, inst.op)

  /** The shapes in which values are read. */
  const reads = new Map<Inst, number>()
  walk(body, (inst) =>
    inst.args.forEach((arg, i) => {
      const { op } = inst
      // Of an address, an op on a whole quad reads one lane.
      const lanes = !isQuadwise(op) ? widthOf(inst) : op < Op.Load || (op > Op.Store && !i) ? PER_LANE : 0
      if (i !== uniformOf(inst)) reads.set(arg, reads.get(arg)! | domainOf(inst) | lanes)
    }),
  )

  const apply = (runs: Run[], domain: number, operands: number[], wide?: number, imm?: number): unknown =>
    steps.push(createStep(runs[domain && 1], operands, QUADS[domain], wide, imm))

  function add(inst: Inst): void {
    const { op, imm, args, shape } = inst
    const domain = domainOf(inst)
    const operands = args.map((arg) => registerOf(arg, domain))
    const own = op === Op.Pass ? shared(imm, op) : inst.home ? registerOf(inst) : 0
    const wide = isQuadwise(op) ? 0 : widthOf(inst)
    const uniform = uniformOf(inst)
    if (uniform >= 0) {
      // Adding -0 and multiplying by 1 change no bit.
      const [same, varying] = [operands[uniform], operands[1 - uniform]]
      const sign = op === Op.FSub ? -1 : 1
      const terms =
        op === Op.FMul ? [same, shared(floatToBits(-0))] : [shared(floatToBits(uniform ? 1 : sign)), same]
      apply(laneOps[LINEAR], domain, [own, varying, ...terms], wide, uniform ? sign : 1)
    } else if (op === Op.Memo) steps.push(createStep(findLeaders(operands), [own], matter))
    else if (inst.home !== INLINE && (op !== Op.Var || args[0])) {
      const gathers = op === Op.Get && args[1]?.shape && domain === PER_QUAD
      apply(
        primitiveOf[op]?.runs ?? laneOps[gathers ? GATHER : op] ?? laneOps[Op.Get],
        domain,
        op === Op.Set ? operands : op === Op.Take ? [own, shared(imm, Op.Pass)] : [own, ...operands],
        wide,
        imm,
      )
    }
    const read = reads.get(inst)!
    if (read & ~shape & PER_LANE) apply(laneOps[SPLAT], shape & PER_QUAD, [own])
    if (read & ~shape & PER_QUAD) {
      const kept = shape & PER_COLUMN ? BATCH_SIDE * 4 - 1 : 3
      // Steps by column or by row read a uniform value in the first quads, whether or not those matter.
      apply(
        laneOps[SPREAD],
        shape & PER_QUAD ? PER_QUAD : ALL,
        [registerOf(inst, PER_QUAD), own],
        read & PER_LANE,
        kept - LANES,
      )
    }
  }
  return [registerOf, add]
}
