// What upload and readback share: the order of rows, regions, and the kinds of arrays.
import { roundUp } from '../../kernels/align.ts'
import type { Kind } from '../../kernels/texture/fields.ts'
import { arrayKindOf } from '../core/arrays.ts'
import { checkChoice, checkInteger } from '../core/errors.ts'
import type { Work } from '../core/work.ts'
import type { Area } from './paint.ts'

/** Which row an array starts with. `top-first` is that of images, and `bottom-first` that of OpenGL, at t = 0. */
export type RowOrder = 'top-first' | 'bottom-first'

export type TexelArray =
  | Uint8Array
  | Uint8ClampedArray
  | Int8Array
  | Uint16Array
  | Int16Array
  | Uint32Array
  | Int32Array
  | Float32Array

export const checkRows = (rows: RowOrder): RowOrder =>
  checkChoice('rows', rows, ['top-first', 'bottom-first'])

/** The kind and bits of a typed array's elements. */
export function elementOf(name: string, array: TexelArray): { kind: Kind; bits: number } {
  const [, kind, bits] = /^(Uint|Int|Float)(8|16|32)/.exec(arrayKindOf(array)) ?? []
  if (!kind) throw new TypeError(`\`${name}\` must be a typed array, such as a Uint8Array or a Float32Array.`)
  return { kind: kind.toLowerCase() as Kind, bits: +bits }
}

export interface Box {
  x?: number
  /** Counted from the row that `rows` puts first. */
  y?: number
  z?: number
  width?: number
  height?: number
  depth?: number
}

/** Gives the corner nearest the origin and the size. A box reaches to the far ends unless it says otherwise. */
export function placeBox(box: Box, limits: number[], rows: RowOrder): number[][] {
  const start = limits.map((limit, axis) => {
    const name = 'xyz'[axis] as 'x'
    return checkInteger(name, box[name] ?? 0, 0, limit - 1)
  })
  const size = limits.map((limit, axis) => {
    const name = (['width', 'height', 'depth'] as const)[axis]
    return checkInteger(name, box[name] ?? limit - start[axis], 1, limit - start[axis])
  })
  if (checkRows(rows) === 'top-first') start[1] = limits[1] - start[1] - size[1]
  return [start, size]
}

/** The same rows, in the order that an array has them. */
export const inOrder = (area: Area, rows: RowOrder): Area =>
  rows === 'top-first'
    ? { ...area, address: area.address + (area.height - 1) * area.stride, stride: -area.stride }
    : area

/** Conversions go through a band of this many rows, which stays in the cache. */
export const bandRowsOf = ({ width, height }: Area): number => Math.min(height, Math.ceil(2 ** 14 / width))

/** The band lasts as long as the work. */
export function takeBand(work: Work, area: Area, texelBytes: number): Area {
  const stride = roundUp(area.width, 4) * texelBytes
  const height = bandRowsOf(area)
  return { address: work.arena.take(stride * height), stride, width: area.width, height }
}

/** A rectangle of pixels. */
export interface Region {
  x: number
  y: number
  width: number
  height: number
}
