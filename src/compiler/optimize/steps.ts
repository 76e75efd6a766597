// Finds the values that change in steps across the picture, so that neighbouring pixels mostly share them.
import { isConstant } from '../../ir/builder.ts'
import { bitsToFloat, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { primitiveOf } from '../../ir/primitives.ts'
import { floatRange } from './ranges.ts'

export const STEADY = 0
export const STEPPED = 1
const SMOOTH = 2

/** Steps are a few pixels wide at most in a value with this slope, or in any that is scaled by this much. */
const FINE_SLOPE = 0.25
const FINE_SCALE = 200
const REACH = 6
/** Each round takes what is known once more round the loops. */
const MAX_ROUNDS = 4

/** Puts one of the three above in the `mark` of each of a function's instructions. It is a guess, and no result rests on it. */
export function findSteps(all: Inst[]): void {
  for (const inst of all) inst.mark = STEADY
  for (let changed = true, round = 0; changed && round < MAX_ROUNDS; round++) {
    changed = false
    all.forEach((inst) => {
      const target = inst.op === Op.Set ? inst.args[0] : inst
      const kind = inst.body || !target.shape ? STEADY : kindOf(inst)
      if (kind <= target.mark) return
      target.mark = kind
      // Only a phi can have been read already.
      changed ||= target !== inst
    })
  }
}

export const kindIn = (inst: Inst): number => (isConstant(inst) ? STEADY : inst.mark)

function kindOf(inst: Inst): number {
  const { op, args } = inst
  if (op === Op.Input || op === Op.Interpolate || !(Op.isPure(op) || (op >= Op.Var && op <= Op.Get)))
    return SMOOTH
  let kind = STEADY
  for (let i = 0; i < args.length; i++) kind = Math.max(kind, kindIn(args[i]))
  return kind === SMOOTH && makesSteps(inst) ? STEPPED : kind
}

function makesSteps({ op, args }: Inst): boolean {
  if (primitiveOf[op]?.types[0] === 'm') return true
  const rounds = op === Op.FFloor || (op >= Op.FCeil && op <= Op.FRound) || op === Op.FToI || op === Op.FToU
  return rounds && !isFine(args[0])
}

function isFine(value: Inst): boolean {
  return slopeOf(value, REACH) >= FINE_SLOPE || (value.op === Op.FMul && scaleOf(value) >= FINE_SCALE)
}

const scaleOf = ({ args }: Inst): number => (isConstant(args[1]) ? Math.abs(bitsToFloat(args[1].imm)) : NaN)

/** How much a value changes from one pixel to the next, where it plainly follows `gl_FragCoord`. Otherwise 0. */
function slopeOf(inst: Inst, reach: number): number {
  const { op, args } = inst
  if (op === Op.Input) return floatRange(inst) ? 1 : 0
  const isScaled = op === Op.FMul || op === Op.FDiv
  const isKept = op === Op.FAdd || op === Op.FSub || op === Op.FFloor || (op >= Op.IToF && op <= Op.FToU)
  if (reach === 0 || !(isScaled || isKept)) return 0
  const slope = Math.max(...args.map((arg) => slopeOf(arg, reach - 1)))
  return isKept ? slope : slope * scaleOf(inst) ** (op === Op.FMul ? 1 : -1) || 0
}
