// A triangle's area takes 47 bits, and kernels have 32. So it is carried as a float and what that lacks.
import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import { ROUNDER } from '../../ir/math.ts'
import { SUBPIXELS } from '../draw/window.ts'

/** Twice the area in square subpixels, negative if the triangle is clockwise. `value` has its sign, and is 0 only if it is. */
export interface Area {
  value: Inst
  rest: Inst
}

/** Takes the vertices' places in subpixels. Integers give the lowest 32 bits, and floats the others. */
export function areaOf(b: Builder, xs: Inst[], ys: Inst[]): Area {
  const [[x1, x2], [y1, y2]] = [xs, ys].map(([first, ...others]) => others.map((at) => b.isub(at, first)))
  const low = b.isub(b.imul(x1, y2), b.imul(x2, y1))
  const rough = b.fsub(b.fmul(b.itof(x1), b.itof(y2)), b.fmul(b.itof(x2), b.itof(y1)))
  const rounder = ROUNDER * 2 ** 32
  const high = b.fsub(b.fadd(b.fsub(rough, b.itof(low)), rounder), rounder)
  const value = b.fadd(high, b.itof(low))
  return { value, rest: b.itof(b.isub(low, b.ftoi(b.fsub(value, high)))) }
}

/** 1 over twice the area in pixels, as the nearest float. A first quotient is mended by its exact remainder. */
export function reciprocalOf(b: Builder, { value, rest }: Area): Inst {
  const dividend = b.float(SUBPIXELS * SUBPIXELS)
  const quotient = b.fdiv(dividend, value)
  // Halves of twelve bits have exact products.
  const [first, second] = [quotient, value].map((factor) => {
    const upper = b.and(b.iadd(factor, 0x800), -0x1000)
    return [upper, b.fsub(factor, upper)]
  })
  const products = [...first.flatMap((x) => second.map((y) => b.fmul(x, y))), b.fmul(quotient, rest)]
  const remainder = products.reduce((left, product) => b.fsub(left, product), dividend)
  return b.fadd(quotient, b.fdiv(remainder, value))
}
