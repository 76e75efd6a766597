// Finds the lanes in which an operation made a NaN or an infinity, as opposed to handing one on.
import type { Inst } from '../../ir/ir.ts'
import type { Site, SiteValue } from '../../ir/probe.ts'
import type { KernelBuilder } from '../builder.ts'

/** Without its sign, a NaN's bits are a greater integer than these, and a finite float's a smaller. */
const INFINITY = 0x7f800000

export interface Faults {
  nan: Inst
  infinity: Inst
}

/** `args` are those of the `Observe`. A read has no floats but its value, so it is the source of whatever it brings in. */
export function faultsAt(b: KernelBuilder, { values }: Site, args: Inst[]): Faults {
  const result = largest(b, values.slice(0, 1), args)
  const operand = largest(b, values.slice(1), args.slice(values[0].size))
  return {
    nan: b.andNot(b.ilt(INFINITY, result), b.ilt(INFINITY, operand)),
    infinity: b.and(b.ieq(result, INFINITY), b.ilt(operand, INFINITY)),
  }
}

/** The bits of the float of the greatest size. */
function largest(b: KernelBuilder, values: SiteValue[], scalars: Inst[]): Inst {
  const isFloat = values.flatMap(({ size, isFloat }) => Array<boolean>(size).fill(isFloat))
  const sizes = scalars.filter((_, i) => isFloat[i]).map((scalar) => b.fabs(scalar))
  return sizes.length ? sizes.reduce((most, size) => b.imax(most, size)) : b.int(0)
}
