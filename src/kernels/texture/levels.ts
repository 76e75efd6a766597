// How a texture lies in memory, and the records that tell kernels so.
//
// A level is a stack of slices: the layers, the faces or the depth. Each has linear rows, bottom first, and round
// them an apron one texel wide, which holds what the wrap mode finds there. So a filter never wraps a single texel:
// the other three of its four always lie to the right of the first and above it.
import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import { roundUp } from '../align.ts'
import type { TextureFormat } from './formats.ts'

export const KINDS = ['2d', 'cube', '3d', '2d-array', 'cube-array', '1d', '1d-array', 'buffer'] as const
export type TextureKind = (typeof KINDS)[number]

export const isCube = (kind: TextureKind): boolean => kind.startsWith('cube')
export const isFlat = (kind: TextureKind): boolean => kind.startsWith('1d') || kind === 'buffer'

export interface Shape {
  kind: TextureKind
  format: TextureFormat
  samples: number
}

export interface Level {
  /** The width, the height and the count of slices. */
  size: number[]
  /** The bytes from one texel, row, slice and sample to the next. */
  steps: number[]
  /** The address of the first texel. */
  origin: number
}

const CACHE_LINE = 64

export const sizeAt = (kind: TextureKind, size: number[], level: number): number[] =>
  size.map((side, axis) => (axis < 2 || kind === '3d' ? side >> level || 1 : side))

/** Places each level, counting from address 0. Also gives the bytes that they take together. */
export function layOut({ kind, format, samples }: Shape, size: number[], count: number): [Level[], number] {
  const texel = format.words * 4
  const planes = format.name.endsWith('stencil8') ? 2 * samples : samples
  const [apron, sliceApron] = [+(kind !== 'buffer'), +(kind === '3d')]
  let end = 0
  const levels = Array.from({ length: count }, (_, level): Level => {
    const [width, height, slices] = sizeAt(kind, size, level)
    // The spare line has room for both aprons, and keeps the rows of a column out of each other's cache sets.
    const row = roundUp(width, SURFACE_ALIGNMENT) * texel + CACHE_LINE
    const slice = row * ((isFlat(kind) ? 1 : roundUp(height, SURFACE_ALIGNMENT)) + 2 * apron)
    const plane = slice * (slices + 2 * sliceApron)
    const origin = end + CACHE_LINE + apron * row + sliceApron * slice
    end += CACHE_LINE + plane * planes
    return { size: [width, height, slices], steps: [texel, row, slice, plane], origin }
  })
  return [levels, end]
}

export const addressOf = ({ origin, steps }: Level, x: number, y: number, slice: number): number =>
  origin + x * steps[0] + y * steps[1] + slice * steps[2]

// Each level has a record of these words. A texture's descriptor is the record of its base level.
const ORIGIN = 0
/** `Level.steps` from the row's on, so that an axis may be added to `STEPS`. */
export const STEPS = 0
export const SIZES = 4
export const FLOAT_SIZES = 7
/** The origin, less what `FIXED_BIAS` in both coordinates adds to an address. */
export const BIASED_ORIGIN = 10
export const SAMPLES = 11
/** How many levels may be sampled, from the base level on. */
export const LEVELS = 12
export const MIN_LOD = 13
export const MAX_LOD = 14
export const ANISOTROPY = 15
export const RECORD_BYTES = 64

/** Added to a position in texels, it leaves eight bits of weight, and above them `FIXED_BIAS` plus a texel's index. */
export const FIXED_POINT = 32768.5
export const FIXED_BIAS = 0x470001

/** `shared` is the words from `SAMPLES` on. */
export function writeRecord(
  { ints, floats }: { ints: Int32Array; floats: Float32Array },
  record: number,
  level: Level,
  shared: number[],
): void {
  const { origin, size, steps } = level
  const at = record >> 2
  ints.set([origin, ...steps.slice(1), ...size], at)
  floats.set(size, at + FLOAT_SIZES)
  ints.set([addressOf(level, -FIXED_BIAS, -FIXED_BIAS, 0), shared[0], shared[1]], at + BIASED_ORIGIN)
  floats.set(shared.slice(2), at + MIN_LOD)
}

export const field = (b: Builder, record: Inst, word: number): Inst => b.load(record, word * 4)

/** The address of the texel at an integer column, row, slice and sample. */
export function texelAddress(
  b: Builder,
  words: number,
  record: Inst,
  indices: Inst[],
  origin = ORIGIN,
): Inst {
  // The column comes last, so that the rest can be hoisted out of a row.
  return indices.reduceRight(
    (address, index, axis) =>
      b.iadd(
        address,
        axis ? b.imul(field(b, record, STEPS + axis), index) : b.shl(index, Math.log2(words * 4)),
      ),
    field(b, record, origin),
  )
}

/** The record of a level, counted from that of `base`. */
export const recordOf = (b: Builder, base: Inst, level: Inst): Inst =>
  b.iadd(base, b.shl(level, Math.log2(RECORD_BYTES)))

/** Up to here, a float has eight bits to spare for a position between texels. */
export const MAX_SIDE = 16384

/** Kernels write whole blocks of pixels, so a surface has room for a multiple of this many rows and columns. */
export const SURFACE_ALIGNMENT = 16
