// Fills the apron round a level. That is little work, so it needs no kernel.
import { acrossEdge } from '../../kernels/texture/cube.ts'
import { isSigned } from '../../kernels/texture/fields.ts'
import { sum, type TextureFormat } from '../../kernels/texture/formats.ts'
import { addressOf, isCube, type Level, type Shape, type TextureKind } from '../../kernels/texture/levels.ts'
import type { Wrap } from '../../kernels/texture/sampling.ts'
import type { Heap } from '../core/heap.ts'

export function fillAprons(heap: Heap, { kind, format }: Shape, level: Level, wrap: Wrap[]): void {
  if (isCube(kind)) fillCubeAprons(heap, format, level)
  else wrapAprons(heap.ints, kind, level, wrap)
}

/** For any kind but a cube. */
export function wrapAprons(ints: Int32Array, kind: TextureKind, level: Level, wrap: Wrap[]): void {
  const [, height, slices] = level.size
  /** Fills both ends of the line of texels, rows or slices that starts at `start`. */
  const extend = (axis: number, start: number): void => {
    const step = level.steps[axis] >> 2
    const first = start >> 2
    const last = first + (level.size[axis] - 1) * step
    const repeats = wrap[axis] === 'repeat'
    copy(ints, first - step, repeats ? last : first, step)
    copy(ints, last + step, repeats ? first : last, step)
  }
  for (let slice = 0; slice < slices; slice++) {
    for (let y = 0; y < height; y++) extend(0, addressOf(level, 0, y, slice))
    extend(1, addressOf(level, -1, 0, slice))
  }
  if (kind === '3d') extend(2, addressOf(level, -1, -1, 0))
}

function copy(ints: Int32Array, to: number, from: number, words: number): void {
  if (words > 4) ints.copyWithin(to, from, from + words)
  else while (words--) ints[to++] = ints[from++]
}

/** An edge takes the texels of the next face, and a corner the mean of the three that meet there. */
function fillCubeAprons(heap: Heap, format: TextureFormat, level: Level): void {
  const [side, , slices] = level.size
  const at = (x: number, y: number, slice: number): number => addressOf(level, x, y, slice) >> 2
  const inside = (index: number): number => (index < 0 ? 0 : side - 1)
  for (let slice = 0; slice < slices; slice++) {
    const face = slice % 6
    for (const edge of [-1, side]) {
      for (const axis of [0, 1]) {
        // An edge is a straight line on both faces, so its two ends tell all.
        const [[to, from], [lastTo, lastFrom]] = [0, side - 1].map((along) => {
          const [x, y] = axis ? [edge, along] : [along, edge]
          const [column, row, next] = acrossEdge(side, [x, y], face)
          return [at(x, y, slice), at(column, row, slice - face + next)]
        })
        const [toStep, fromStep] = [lastTo - to, lastFrom - from].map((span) => span / (side - 1 || 1))
        for (let i = 0; i < side; i++) copy(heap.ints, to + i * toStep, from + i * fromStep, format.words)
      }
    }
    for (const x of [-1, side]) {
      for (const y of [-1, side]) {
        const three = [at(inside(x), y, slice), at(x, inside(y), slice), at(inside(x), inside(y), slice)]
        average(heap, format, at(x, y, slice), three)
      }
    }
  }
}

function average(
  { ints, floats }: Heap,
  { kind, bits, shifts }: TextureFormat,
  to: number,
  from: number[],
): void {
  const mean = (read: (at: number) => number): number => sum(from.map(read)) / from.length
  ints.fill(0, to, to + (shifts ? 1 : bits.length))
  bits.forEach((width, i) => {
    if (kind === 'float' || kind === 'depth') return void (floats[to + i] = mean((at) => floats[at + i]))
    const [word, shift, spare] = [shifts ? 0 : i, shifts?.[i] ?? 0, 32 - width]
    const value = mean((at) => {
      const top = ints[at + word] << (spare - shift)
      return isSigned(kind) ? top >> spare : top >>> spare
    })
    ints[to + word] |= (Math.round(value) << spare) >>> (spare - shift)
  })
}
