// Interpolation. Every word of a vertex becomes a plane: its value at the triangle's first vertex, and two slopes.
// Anchored there, a constant comes out exact, and precision does not depend on where in the window the triangle is.
import type { Inst } from '../../ir/ir.ts'
import { clamp } from '../../ir/math.ts'
import * as Op from '../../ir/opcodes.ts'
import { QUAD_BYTES } from '../batch.ts'
import type { KernelBuilder } from '../builder.ts'
import type { Quads } from '../draw/blocks.ts'
import { DRAW, type DrawKernel, type PixelState } from '../draw/record.ts'
import type { Interpolated } from '../draw/varyings.ts'
import { sampleOffsets, SUBPIXELS } from '../draw/window.ts'
import { CHUNK_QUADS, CHUNK_TRIANGLES } from './chunks.ts'
import { cornersOf, type Primitives } from './corners.ts'

// A set-up triangle: where each lane of the quad at the origin is from the anchor, along x and along y; whether it
// faces front; its bounds; its edge functions' steps along x and y, and their first values for each sample.
// Then for each group of four words come their values, x slopes and y slopes.
export const ANCHOR = 0
export const FACING = 32
export const BOUNDS = 36
export const EDGES = 48

export const planeOffsets = (samples: number, word: number): number[] =>
  [0, 16, 32].map((part) => EDGES + (2 + samples) * 16 + (word >> 2) * 48 + (word & 3) * 4 + part)

// The queue is two lists of 16 bytes a quad, so that a register can take several quads at once. The first has each quad's
// x, y, set-up triangle and the sample to shade, and the second each lane's coverage.
export const QUAD_X = 0
export const QUAD_Y = 4
export const QUAD_TRIANGLE = 8
export const QUAD_SAMPLE = 12

/** The word of a vertex that holds depth, and that which holds 1 / w. */
export const DEPTH = 2
export const RECIPROCAL_W = 3

/** What the scan kernel leaves in scratch memory for the fragment kernel, as addresses. */
export interface Handover {
  /** Holds the address after the last queued quad. */
  end: Inst
  triangles: Inst
  triangleBytes: number
  queue: Inst
  /** From the first list to the second. */
  toCoverage: number
}

export function reserveHandover(b: KernelBuilder, { varyings, perSample, samples }: PixelState): Handover {
  const triangleBytes = planeOffsets(samples, varyings.end)[0]
  // The queue has room for a last quad that is not kept, and its lists start in different sets of the cache.
  const toCoverage = (CHUNK_QUADS * (perSample ? samples : 1) + 64) * QUAD_BYTES
  const sizes = [4, triangleBytes * CHUNK_TRIANGLES, 2 * toCoverage]
  const [end, triangles, queue] = sizes.map((bytes) => b.iadd(b.scratch, b.reserve(bytes)))
  return { end, triangles, triangleBytes, queue, toCoverage }
}

/**
 * A triangle in a quad, whose lanes are four words of a vertex, or its edges. The first edge and the third meet in the first
 * vertex. The fourth repeats the third, unless the triangle stands for a parallelogram.
 */
export interface Triangle {
  vertices: Inst[]
  /** By lane: where each edge starts, in subpixels, and how each edge's function grows along x and y. */
  x: Inst
  y: Inst
  alongX: Inst
  alongY: Inst
  /** As in a chunk. */
  scale: Inst
}

export const broadcast = (b: KernelBuilder, value: Inst, lane: number): Inst =>
  b.shuffle(0x1111 * lane, value)

export type SetUpKernel = DrawKernel & Primitives

export function loadTriangle(b: KernelBuilder, draw: SetUpKernel, entry: Inst): Triangle {
  const vertices = [0, 4, 8].map((offset) => b.load(entry, offset))
  return triangleOf(b, draw, vertices, b.load(entry, 16), b.int(-(draw.samples > 1)))
}

export function triangleOf(
  b: KernelBuilder,
  primitives: Primitives,
  vertices: Inst[],
  scale: Inst,
  isMultisampled: Inst,
): Triangle {
  const [first, second, third] = vertices.map((vertex) => b.emit(Op.LoadQuad, 0, vertex))
  const pairs = b.shuffle(0x0415, first, second)
  let [x, y] = [b.ishr(b.shuffle(0x0144, pairs, third), 1), b.shuffle(0x2355, pairs, third)]
  if (primitives.size < 3) {
    const places = [x, y].map((lanes) => [0, 1].map((lane) => broadcast(b, lanes, lane)))
    ;[x, y] = cornersOf(b, primitives, places, vertices[0], isMultisampled).map((corners) =>
      b.shuffle(0x0145, b.shuffle(0x0415, corners[0], corners[1]), b.shuffle(0x0415, corners[2], corners[3])),
    )
  }
  const next = (values: Inst): Inst => b.shuffle(primitives.size < 3 ? 0x1302 : 0x1200, values)
  return { vertices, x, y, alongX: b.isub(y, next(y)), alongY: b.isub(next(x), x), scale }
}

/** Gives the values and slopes of the four words from `word` on. */
function planesOf(b: KernelBuilder, draw: SetUpKernel, triangle: Triangle, word: number): Inst[] {
  let groups = triangle.vertices.map((vertex) => b.emit(Op.LoadQuad, word * 4, vertex))
  // The position's integers would be denormal floats, which are slow.
  if (!word) groups = groups.map((group) => b.shuffle(0x2323, group))
  // `gl_PointCoord` is the first two lanes, and runs from the top left.
  else if (draw.size === 1 && word === draw.pointCoord)
    groups = [0x0523, 0x4523, 0x0123].map((pattern) => b.shuffle(pattern, groups[0], b.float(1)))
  const [base, ...others] = groups
  if (word >= draw.varyings.flat) return [base]

  // The edge opposite a vertex gives the slope of that vertex's weight.
  const slopes = [triangle.alongX, triangle.alongY].map((along) => {
    const weights = b.fmul(b.itof(along), b.fmul(b.fabs(triangle.scale), 1 / SUBPIXELS))
    const terms = others.map((other, i) => {
      const weight = broadcast(b, weights, i ? 0 : 2)
      const hasPerspective = word && word < draw.varyings.linear
      return b.fmul(
        b.fsub(other, base),
        hasPerspective ? b.fmul(weight, b.load(triangle.vertices[i + 1], RECIPROCAL_W * 4)) : weight,
      )
    })
    return b.fadd(...terms)
  })
  if (word || !draw.state.polygonOffset) return [base, ...slopes]
  const [factor, units] = [0, 4].map((offset) => b.load(draw.record, DRAW.polygonOffset + offset))
  const offset = b.fadd(b.fmul(b.fmax(b.fabs(slopes[0]), b.fabs(slopes[1])), factor), units)
  return [b.shuffle(0x0527, b.fadd(base, offset), base), ...slopes]
}

/** Where each lane of the quad at the origin is from the first vertex, in pixels. All of it is exact. */
function anchorOf(b: KernelBuilder, { x, y }: Triangle): Inst[] {
  const lanes = [b.and(b.laneIndex, 1), b.ushr(b.laneIndex, 1)]
  return [x, y].map((at, axis) =>
    b.fsub(b.fadd(b.itof(lanes[axis]), 0.5), b.fmul(b.itof(broadcast(b, at, 0)), 1 / SUBPIXELS)),
  )
}

/** Each lane's pixel centre from the anchor. */
export const centresOf = (b: KernelBuilder, { x, y }: Quads, anchor: Inst[]): Inst[] =>
  [x, y].map((corner, axis) => b.fadd(b.itof(corner), anchor[axis]))

export const atSample = (
  b: KernelBuilder,
  { samples }: PixelState,
  centre: Inst[],
  sample: number,
): Inst[] =>
  samples > 1
    ? centre.map((distance, axis) => b.fadd(distance, sampleOffsets(samples)[sample][axis] / SUBPIXELS))
    : centre

export function storeTriangle(b: KernelBuilder, draw: SetUpKernel, triangle: Triangle, address: Inst): void {
  anchorOf(b, triangle).forEach((lanes, axis) => b.emit(Op.StoreQuad, ANCHOR + axis * 16, lanes, address))
  b.emit(Op.Store, FACING, b.ilt(0, triangle.scale), address)
  for (let word = 0; word < (draw.shades ? draw.varyings.end : 4); word += 4) {
    planesOf(b, draw, triangle, word).forEach((part, i) =>
      b.emit(Op.StoreQuad, planeOffsets(draw.samples, word)[i], part, address),
    )
  }
}

/** The same sum wherever depth is needed, so that a later pass can test for equality. */
function evaluate(b: KernelBuilder, [base, slopeX, slopeY]: Inst[], [dx, dy]: (Inst | undefined)[]): Inst {
  const inRow = dy ? b.fadd(base, b.fmul(dy, slopeY)) : base
  return dx ? b.fadd(inRow, b.fmul(dx, slopeX)) : inRow
}

export function depthAt(b: KernelBuilder, { state }: PixelState, plane: Inst[], distances: Inst[]): Inst {
  const depth = evaluate(b, plane, distances)
  return state.polygonOffset ? clamp(b, depth, 0, 1) : depth
}

/** Reads a set-up triangle in a fragment kernel. */
export interface Interpolator {
  /** Each lane's pixel centre from the anchor. */
  centre: Inst[]
  plane: (word: number) => Inst[]
  /** A word's value at the given distances from the anchor. */
  at: (word: number, distances: Inst[]) => Inst
}

/** `axes` is what `axesOf` would give for every triangle that the kernel sees, as far as that is known. */
export function interpolator(
  b: KernelBuilder,
  { varyings, samples }: PixelState,
  triangle: Inst,
  quads: Quads,
  axes = '',
): Interpolator {
  const plane = (word: number): Inst[] =>
    planeOffsets(samples, word).map((offset) => b.load(triangle, offset))
  const along = (word: number, distances: Inst[]): (Inst | undefined)[] =>
    distances.map((distance, axis) => (+(axes[word] ?? 3) & (1 << axis) ? distance : undefined))
  const at = (word: number, distances: Inst[]): Inst => {
    if (word >= varyings.flat) return plane(word)[0]
    if (word < 4 || word >= varyings.linear) return evaluate(b, plane(word), along(word, distances))
    const w = b.fdiv(1, at(RECIPROCAL_W, distances))
    return evaluate(
      b,
      plane(word),
      along(
        word,
        distances.map((distance) => b.fmul(distance, w)),
      ),
    )
  }
  const centre = centresOf(
    b,
    quads,
    [0, 16].map((axis) => b.emit(Op.LoadQuad, ANCHOR + axis, triangle)),
  )
  return { centre, plane, at }
}

/**
 * A digit for each word of a triangle's vertices: 1 if it changes along x, plus 2 if along y. A slope that this
 * leaves out is exactly 0, so a kernel without it gives the same pixels, and can hoist what depends on one axis.
 */
export function axesOf(ints: Int32Array, { flat }: Interpolated, vertices: number[]): string {
  const same = (word: number, i: number): boolean =>
    ints[(vertices[i] >> 2) + word] === ints[(vertices[(i + 1) % 3] >> 2) + word]
  const isAffine = same(RECIPROCAL_W, 0) && same(RECIPROCAL_W, 1)
  let axes = ''
  for (let word = 0; isAffine && word < flat; word++) {
    // It is constant along an axis if it is the same at both ends of an edge that runs that way.
    const changes = (across: number): number => +![0, 1, 2].some((i) => same(across, i) && same(word, i))
    axes += word < DEPTH || (same(word, 0) && same(word, 1)) ? 0 : changes(1) + 2 * changes(0)
  }
  return axes
}
