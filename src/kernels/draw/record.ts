// What a draw's kernels share: the state that shapes their code, and the layout of the data that does not.
import type { Inst } from '../../ir/ir.ts'
import type { KernelBuilder } from '../builder.ts'
import type { Format } from '../texture/format.ts'
import type { Quads } from './blocks.ts'
import type { State } from './state.ts'
import type { Interpolated } from './varyings.ts'

/** Byte offsets in a draw's record. */
export const DRAW = {
  /** The records of the vertex, geometry and fragment shaders. */
  vertex: 0,
  geometry: 4,
  fragment: 8,
  /** The table of the target's planes. */
  planes: 12,
  /** Three floats each, from clip space to the window, in subpixels and depth. */
  scale: 16,
  offset: 28,
  /** Near, far and their difference. */
  depthRange: 40,
  polygonOffset: 52,
  blendColor: 60,
  stencilRefs: 76,
  /** The address of a query's count. */
  counter: 84,
  /** For each attribute: its address, its stride and its divisor. */
  attributes: 88,
} as const

export const ATTRIBUTE_BYTES = 12
/** A table entry for each colour, then depth and stencil: the address, and the distances between rows and samples. */
export const PLANE_BYTES = 12

/** What the kernels that touch pixels are specialised for. */
export interface PixelState {
  /** Without the tests that the target has no plane for. */
  state: State
  varyings: Interpolated
  formats: (Format | undefined)[]
  depthFormat: Format | undefined
  samples: number
  /** Whether the draw's bounds cut through quads, so that triangles end there and not just at their edges. */
  ragged: boolean
  counts: boolean
  /** Whether depth and stencil are settled before the shader runs. */
  early: boolean
  /** Whether the shader must also run on fragments that the triangle's own depth would hide. */
  seesHidden: boolean
  /** Whether the fragment shader needs to run at all, and whether once for each sample. */
  shades: boolean
  perSample: boolean
}

export interface DrawKernel extends PixelState {
  record: Inst
}

/** The members of `gl_DepthRange`. */
export const depthRangeOf = (b: KernelBuilder, record: Inst): Inst[] =>
  [0, 4, 8].map((offset) => b.load(record, DRAW.depthRange + offset))

/** Where a plane has the quads. */
export function rowsOf(
  b: KernelBuilder,
  { record, formats }: DrawKernel,
  plane: number,
  { x, y }: Quads,
  sample: number,
): Rows {
  const table = b.load(record, DRAW.planes)
  const [address, stride, sampleStride] = [0, 4, 8].map((offset) =>
    b.load(table, plane * PLANE_BYTES + offset),
  )
  return rowsAt(b, b.iadd(address, b.imul(sampleStride, sample)), stride, formats[plane]?.words ?? 1, {
    x,
    y,
  })
}

export function rowsAt(b: KernelBuilder, address: Inst, stride: Inst, words: number, { x, y }: Quads): Rows {
  const low = b.iadd(b.iadd(address, b.imul(y, stride)), b.shl(x, Math.log2(words * 4)))
  return [low, b.iadd(low, stride)]
}

/** The addresses of a quad's two rows. */
export type Rows = [low: Inst, high: Inst]

export const MAX_COLORS = 8
