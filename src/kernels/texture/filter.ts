// Filters one level of a texture.
import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import { clamp, nearestInt, ROUNDER } from '../../ir/math.ts'
import * as Op from '../../ir/opcodes.ts'
import type { KernelBuilder } from '../builder.ts'
import { filterBytes } from './filter-bytes.ts'
import type { TextureFormat } from './formats.ts'
import { field, FLOAT_SIZES, STEPS, texelAddress } from './levels.ts'
import { mix } from './mix.ts'
import { gather, rowsOfLanes, transpose } from './quads.ts'
import type { Wrap } from './sampling.ts'

/** What to read, whatever the level. */
export interface Lookup {
  format: TextureFormat
  wrap: Wrap[]
  /** Two or three, which run from 0 to 1 across the texture. */
  coordinates: Inst[]
  /** In texels of the level. */
  offsets: Inst[]
  /** The layer or face, where there are two coordinates. */
  slice: Inst
  /** Turns a depth into 1 or 0, before it is filtered. */
  compare?: (depth: Inst) => Inst
  /** The lanes in which a linear filter must give the nearest texel. */
  sharp?: Inst
  /** Whether it reads bytes from a texture's only level, where pixels often fall on the centres of texels. */
  isPlainImage?: boolean
  /** Whether the apron repeats the texture whatever the wrap, so that other wraps must give it no weight. */
  apronRepeats?: boolean
}

const BELOW_ONE = 1 - 2 ** -24

/** The distance from the nearest even number, with its sign. */
const fromEven = (b: Builder, x: Inst): Inst => b.fsub(x, b.fsub(b.fadd(x, 2 * ROUNDER), 2 * ROUNDER))

/**
 * The position in texels, which is from 0 to `end` times the size whatever the coordinates. With a `margin`, what is
 * clamped stays that far inside.
 */
function positionOf(b: Builder, lookup: Lookup, record: Inst, end: number, margin = 0): Inst[] {
  const { coordinates, offsets, wrap } = lookup
  return coordinates.map((coordinate, axis) => {
    const size = field(b, record, FLOAT_SIZES + axis)
    const offset = offsets[axis]
    const x = offset === b.int(0) ? coordinate : b.fadd(coordinate, b.fdiv(b.itof(offset), size))
    if (wrap[axis] === 'clamp-to-edge')
      return margin
        ? clamp(b, b.fmul(x, size), margin, b.fsub(size, margin))
        : b.fmul(clamp(b, x, 0, end), size)
    // These cannot be negative, so one bound also deals with NaN.
    if (wrap[axis] === 'repeat') return b.fmul(b.fmin(end, b.fsub(x, b.ffloor(x))), size)
    const mirrored = b.fmul(b.fmin(end, b.fabs(fromEven(b, x))), size)
    return margin && lookup.apronRepeats ? clamp(b, mirrored, margin, b.fsub(size, margin)) : mirrored
  })
}

function addressAt(b: Builder, { format, slice }: Lookup, record: Inst, floors: Inst[]): Inst {
  const indices = floors.map((floor) => nearestInt(b, floor))
  return texelAddress(b, format.words, record, [...indices, slice].slice(0, 3))
}

function channelsOf(b: KernelBuilder, { format, compare }: Lookup, words: Inst[]): Inst[] {
  return format.unpack(b, compare ? [compare(words[0])] : words)
}

export function filterNearest(b: KernelBuilder, lookup: Lookup, record: Inst): Inst[] {
  const floors = positionOf(b, lookup, record, BELOW_ONE).map((x) => b.ffloor(x))
  return channelsOf(b, lookup, gather(b, lookup.format.words, addressAt(b, lookup, record, floors)))
}

export function filterLinear(b: KernelBuilder, lookup: Lookup, record: Inst): Inst[] {
  const { format, sharp, isPlainImage, apronRepeats } = lookup
  // Past the edge all is the edge's colour, so that may as well count as aligned.
  let position = positionOf(b, lookup, record, sharp ? BELOW_ONE : 1, isPlainImage || apronRepeats ? 0.5 : 0)
  if (sharp) position = position.map((x) => b.select(sharp, b.fadd(b.ffloor(x), 0.5), x))
  if (format.isBytes) return filterBytes(b, lookup, record, position)

  const corner = position.map((x) => b.fsub(x, 0.5))
  const floors = corner.map((x) => b.ffloor(x))
  const [across, up, deep] = corner.map((x, axis) => b.fsub(x, floors[axis]))
  const stride = field(b, record, STEPS + 1)
  const pair = (address: Inst, step?: Inst): Inst[] => {
    const [left, right] = loadPair(b, format.words, address, step).map((words) =>
      channelsOf(b, lookup, words),
    )
    return mix(b, left, right, across)
  }
  const square = (address: Inst): Inst[] =>
    format.words === 4 && format.kind === 'float' && b.kernel.abilities.wideLoads
      ? format.unpack(b, blendWhole(b, address, stride, across, up))
      : mix(b, pair(address), pair(address, stride), up)
  const first = addressAt(b, lookup, record, floors)
  const front = square(first)
  return deep ? mix(b, front, square(b.iadd(first, field(b, record, STEPS + 2))), deep) : front
}

/** The words of a texel, and those of the one to its right. */
function loadPair(b: KernelBuilder, words: number, address: Inst, step?: Inst): Inst[][] {
  const both =
    words < 4
      ? gather(b, 2 * words, address, 0, step)
      : [0, 16].flatMap((x) => gather(b, 4, address, x, step))
  return [both.slice(0, words), both.slice(words)]
}

/** A texel of four floats fills a vector, so each lane blends its own four, and only the results are transposed. */
function blendWhole(b: KernelBuilder, address: Inst, stride: Inst, across: Inst, up: Inst): Inst[] {
  const blended = rowsOfLanes(b, address, stride).flatMap(([low, high], lane) => {
    const load = (row: Inst, offset: number): Inst[] => [b.emit(Op.LoadQuad, offset, row)]
    const pair = (row: Inst): Inst[] => mix(b, load(row, 0), load(row, 16), b.shuffle(lane * 0x1111, across))
    return mix(b, pair(low), pair(high), b.shuffle(lane * 0x1111, up))
  })
  return transpose(b, blended)
}

/** One channel of the four texels that a linear filter would blend, in the order of `textureGather`. */
export function gatherChannel(b: KernelBuilder, lookup: Lookup, record: Inst, channel: number): Inst[] {
  const { format, wrap, coordinates, offsets } = lookup
  // The corner between the four is a safe place to wrap: no rounding moves it to other texels.
  const corner = coordinates.map((x, axis) => {
    const size = field(b, record, FLOAT_SIZES + axis)
    return b.fdiv(b.fadd(b.ffloor(b.fadd(b.fmul(x, size), 0.5)), b.itof(offsets[axis])), size)
  })
  const position = positionOf(b, { ...lookup, coordinates: corner, offsets: [b.int(0), b.int(0)] }, record, 1)
  const floors = position.map((x) => b.ffloor(b.fsub(x, 0.5)))
  return [0b10, 0b11, 0b01, 0b00].map((sides) => {
    const texel = floors.map((floor, axis) => {
      const isMirrored = wrap[axis] === 'mirrored-repeat' ? b.flt(fromEven(b, corner[axis]), 0) : 0
      return b.fadd(floor, b.and(b.xor(isMirrored, -((sides >> axis) & 1)), b.float(1)))
    })
    return channelsOf(b, lookup, gather(b, format.words, addressAt(b, lookup, record, texel)))[channel]
  })
}
