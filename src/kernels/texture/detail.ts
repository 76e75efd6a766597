// The level of detail: how many texels a pixel covers.
import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import { clamp } from '../../ir/math.ts'
import type { KernelBuilder } from '../builder.ts'
import { ANISOTROPY, field, FLOAT_SIZES } from './levels.ts'

/** How the coordinates change from a pixel to the next along x, and along y. */
export type Gradients = Inst[][]

/** Lanes 0 and 2 get the change along x, and lanes 1 and 3 that along y, so one op works on both. */
const changeInQuad = (b: Builder, x: Inst): Inst => b.fsub(b.shuffle(0x1212, x), b.shuffle(0x0000, x))

/** The same for all of a quad, as are those of a GPU. */
export function gradientsOf(b: Builder, coordinates: Inst[]): Gradients {
  return [0x0000, 0x1111].map((lane) => coordinates.map((x) => b.shuffle(lane, changeInQuad(b, x))))
}

/** In texels of the base level. */
function squaredLength(b: Builder, record: Inst, change: Inst[]): Inst {
  return change
    .map((part, axis) => b.fmul(part, field(b, record, FLOAT_SIZES + axis)))
    .map((part) => b.fmul(part, part))
    .reduce((x, y) => b.fadd(x, y))
}

/** The square of the longer step of a pixel. Without `gradients`, it takes them from the quad in fewer ops. */
export function squaredScale(b: Builder, record: Inst, coordinates: Inst[], gradients?: Gradients): Inst {
  const [alongX, alongY = b.shuffle(0x1032, alongX)] = (
    gradients ?? [coordinates.map((x) => changeInQuad(b, x))]
  ).map((change) => squaredLength(b, record, change))
  return b.fmax(alongX, alongY)
}

/** A float's bits are nearly its logarithm: exact at whole and half levels, and at most 0.044 short between. */
export function levelOfScale(b: KernelBuilder, squared: Inst, isPerQuad: boolean): Inst {
  // NaN is made infinite before its bits show.
  const bits = b.fmin(Infinity, squared)
  return b.fmul(b.itof(b.isub(isPerQuad ? b.extract(0, bits) : bits, b.float(1))), 2 ** -24)
}

export interface Footprint {
  /** How many taps cover it, as a float. */
  taps: Inst
  /** From each tap to the next. */
  step: Inst[]
  /** That of one tap. */
  squaredScale: Inst
}

/** Cuts a long, thin footprint into round ones along its length. */
export function anisotropicFootprint(b: Builder, record: Inst, gradients: Gradients): Footprint {
  const [alongX, alongY] = gradients.map((change) => squaredLength(b, record, change))
  const [long, short] = [b.fmax(alongX, alongY), b.fmin(alongX, alongY)]
  // Taps need not be closer than a texel, and rounding alone must not add one.
  const ratio = b.fsqrt(b.fdiv(long, b.fmax(short, 1)))
  const taps = clamp(b, b.fceil(b.fsub(ratio, 0.01)), 1, field(b, record, ANISOTROPY))
  return {
    taps,
    step: gradients[0].map((x, axis) => b.fdiv(b.select(b.flt(alongX, alongY), gradients[1][axis], x), taps)),
    squaredScale: b.fdiv(long, b.fmul(taps, taps)),
  }
}
