// The ops that count whole texels: sizes, `texelFetch` and all that is done to an image.
import type { Builder } from '../../ir/builder.ts'
import { FETCH, IMAGE_STORE, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import type { KernelBuilder } from '../builder.ts'
import { atomic, orNowhere } from '../shader/atomics.ts'
import {
  field,
  isCube,
  isFlat,
  LEVELS,
  recordOf,
  SAMPLES,
  SIZES,
  texelAddress,
  type Shape,
} from './levels.ts'
import { gather } from './quads.ts'

/** The record of a level, or of the base level if there is none such; and whether there is. */
function findLevel(b: Builder, base: Inst, level: Inst): Inst[] {
  const exists = level === b.int(0) ? b.int(-1) : b.ult(level, field(b, base, LEVELS))
  return [recordOf(b, base, b.and(level, exists)), exists]
}

export function sizeOf(b: Builder, { kind, samples }: Shape, base: Inst, level: Inst): Inst[] {
  const [record, exists] = findLevel(b, base, level)
  const [width, height, slices] = [0, 1, 2].map((axis) => b.and(field(b, record, SIZES + axis), exists))
  const layers = isCube(kind) ? b.udiv(slices, 6) : slices
  return [width, isFlat(kind) ? layers : height, layers, field(b, base, samples > 1 ? SAMPLES : LEVELS)]
}

/** Outside the texture, a read finds zeros and a write does nothing. */
export function accessTexel(
  b: KernelBuilder,
  { format, samples }: Shape,
  base: Inst,
  isImage: boolean,
  mode: number,
  [x, y, z, layer, , lod, ...rest]: Inst[],
  active: () => Inst,
): Inst[] {
  const [record, exists] = findLevel(b, base, samples > 1 ? b.int(0) : lod)
  const indices = [x, y, b.iadd(z, layer)].map((index, axis) => b.iadd(index, rest[axis]))
  if (samples > 1) indices.push(lod)
  const inside = indices.reduce(
    (mask, index, axis) =>
      index === b.int(0)
        ? mask
        : b.and(mask, b.ult(index, field(b, record, axis < 3 ? SIZES + axis : SAMPLES))),
    exists,
  )
  const address = texelAddress(b, format.words, record, indices)
  const extra = rest.slice(3)
  if (mode === FETCH) {
    const safe = b.and(address, inside)
    const words = isImage
      ? Array.from({ length: format.words }, (_, i) => b.emit(Op.Reload, 4 * i, safe))
      : gather(b, format.words, safe)
    return format.unpack(
      b,
      words.map((word) => b.and(word, inside)),
    )
  }
  const writes = b.and(inside, active())
  if (mode !== IMAGE_STORE)
    return [b.and(atomic(b, extra[0].imm, address, writes, extra[1], extra[2]), writes)]
  format.pack(b, extra).forEach((word, i) => b.emit(Op.Store, 4 * i, word, orNowhere(b, address, writes)))
  return []
}
