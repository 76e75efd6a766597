// Finds the values that change in steps across the picture, so that neighbouring pixels mostly share them.
import { isConstant } from '../../ir/builder.ts'
import { bitsToFloat, tableFor, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { OPS } from '../../ir/ops.ts'
import { rounds } from '../../ir/traits.ts'
import { floatRange } from './ranges.ts'

// How a value changes across the picture: not at all, in steps, or from pixel to pixel.
export const STEADY = 0
export const STEPPED = 1
const SMOOTH = 2

/** Steps are a few pixels wide at most in a value with this slope, or in any that is scaled by this much. */
const FINE_SLOPE = 0.25
const FINE_SCALE = 200
const REACH = 6
const KEEPS_SLOPE = new Set([Op.FAdd, Op.FSub, Op.FFloor, Op.IToF, Op.UToF, Op.FToI, Op.FToU])
/** Each round takes what is known once more round the loops. */
const MAX_ROUNDS = 4

/** Gives one of the three above for each of a function's instructions. It is a guess, and no result rests on it. */
export function findSteps(all: Inst[]): Int32Array {
  const kinds = tableFor(all)
  for (let changed = true, round = 0; changed && round < MAX_ROUNDS; round++) {
    changed = false
    all.forEach((inst) => {
      const target = inst.op === Op.Set ? inst.args[0] : inst
      const kind = inst.body || !target.shape ? STEADY : kindOf(inst, kinds)
      if (kind <= kinds[target.index]) return
      kinds[target.index] = kind
      // Only a phi can have been read already.
      changed ||= target !== inst
    })
  }
  return kinds
}

function kindOf(inst: Inst, kinds: Int32Array): number {
  const { op, args } = inst
  if (op === Op.Input || op === Op.Interpolate || !(OPS[op].isPure || OPS[op].isPhi)) return SMOOTH
  let kind = STEADY
  for (let i = 0; i < args.length; i++) kind = Math.max(kind, kinds[args[i].index])
  return kind === SMOOTH && makesSteps(inst) ? STEPPED : kind
}

function makesSteps({ op, args }: Inst): boolean {
  if (OPS[op].types.startsWith('m')) return true
  return rounds(op) && !isFine(args[0])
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
  const isKept = KEEPS_SLOPE.has(op)
  if (reach === 0 || !(isScaled || isKept)) return 0
  let slope = 0
  for (let i = 0; i < args.length; i++) slope = Math.max(slope, slopeOf(args[i], reach - 1))
  return isKept ? slope : slope * scaleOf(inst) ** (op === Op.FMul ? 1 : -1) || 0
}
