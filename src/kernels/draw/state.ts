// The fixed-function state of a pipeline, as users give it and with the defaults filled in.
import type { Compare } from '../texture/compare.ts'

export const BLEND_FACTORS = [
  'zero',
  'one',
  'src-color',
  'one-minus-src-color',
  'dst-color',
  'one-minus-dst-color',
  'src-alpha',
  'one-minus-src-alpha',
  'dst-alpha',
  'one-minus-dst-alpha',
  'constant-color',
  'one-minus-constant-color',
  'constant-alpha',
  'one-minus-constant-alpha',
  'src-alpha-saturate',
] as const

export const BLEND_EQUATIONS = ['func-add', 'func-subtract', 'func-reverse-subtract', 'min', 'max'] as const

export const STENCIL_OPERATIONS = [
  'keep',
  'zero',
  'replace',
  'incr',
  'incr-wrap',
  'decr',
  'decr-wrap',
  'invert',
] as const

/** The vertices to a primitive, and how far on the next one starts. */
export const PRIMITIVE_MODES = {
  points: [1, 1],
  lines: [2, 2],
  'line-strip': [2, 1],
  'line-loop': [2, 1],
  triangles: [3, 3],
  'triangle-strip': [3, 1],
  'triangle-fan': [3, 1],
  'lines-adjacency': [4, 4],
  'line-strip-adjacency': [4, 1],
  'triangles-adjacency': [6, 6],
  'triangle-strip-adjacency': [6, 2],
}

export type BlendFactor = (typeof BLEND_FACTORS)[number]
export type BlendEquation = (typeof BLEND_EQUATIONS)[number]
export type StencilOperation = (typeof STENCIL_OPERATIONS)[number]
export type Primitive = keyof typeof PRIMITIVE_MODES

export interface Blend {
  src: BlendFactor
  dst: BlendFactor
  /** Like the next two, the same as for colour by default. */
  srcAlpha?: BlendFactor
  dstAlpha?: BlendFactor
  equationAlpha?: BlendEquation
  /** Default 'func-add'. */
  equation?: BlendEquation
  /** For the `constant-` factors. */
  color?: number[]
}

export interface Stencil {
  /** Default 'always'. */
  test?: Compare
  ref?: number
  readMask?: number
  writeMask?: number
  /** Like the next two, 'keep' by default. */
  fail?: StencilOperation
  depthFail?: StencilOperation
  pass?: StencilOperation
}

export interface StateOptions {
  /** Default 'triangles'. */
  primitive?: Primitive
  cull?: 'none' | 'front' | 'back' | 'front-and-back'
  /** Default 'ccw'. */
  frontFace?: 'ccw' | 'cw'
  /** Left out, there is no depth test and no depth write. */
  depthTest?: Compare
  /** Default true. */
  depthWrite?: boolean
  polygonOffset?: [factor: number, units: number]
  stencil?: Stencil
  /** For back faces, where it differs from `stencil`. */
  stencilBack?: Stencil
  blend?: Blend
  colorMask?: [boolean, boolean, boolean, boolean]
  alphaToCoverage?: boolean
}

export type BlendState = Required<Omit<Blend, 'color'>>
export type StencilState = Required<Omit<Stencil, 'ref'>>

/** The options that shape kernels' code. */
export interface State extends Required<
  Omit<StateOptions, 'depthTest' | 'polygonOffset' | 'stencil' | 'stencilBack' | 'blend'>
> {
  depthTest: Compare | undefined
  polygonOffset: boolean
  /** Front, then back. */
  stencil: StencilState[] | undefined
  blend: BlendState | undefined
  /** A bit for each sample that may be covered, unless all may. */
  sampleMask?: number
}

/** The options that kernels read from a draw's record, so that changing them makes no new kernel. */
export interface StateValues {
  polygonOffset: number[] | undefined
  /** Front, then back. */
  stencilRefs: number[] | undefined
  blendColor: number[] | undefined
}
