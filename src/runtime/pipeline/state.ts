// The fixed-function state of a pipeline, as users give it and with the defaults filled in.
import { checkChoice, checkInteger, checkNumbers, checkOptions } from '../core/errors.ts'
import { BLEND_EQUATIONS, BLEND_FACTORS } from '../../kernels/output/blend.ts'
import { COMPARES, STENCIL_OPERATIONS } from '../../kernels/output/depth-stencil.ts'
import { PRIMITIVE_MODES } from '../raster/assemble.ts'

export type Compare = (typeof COMPARES)[number]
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

export const STATE_OPTIONS =
  'primitive cull frontFace depthTest depthWrite polygonOffset stencil stencilBack blend colorMask alphaToCoverage'

export interface State extends Required<
  Omit<StateOptions, 'depthTest' | 'polygonOffset' | 'stencil' | 'stencilBack' | 'blend'>
> {
  depthTest: Compare | undefined
  polygonOffset: number[] | undefined
  /** Front, then back. */
  stencil: Required<Stencil>[] | undefined
  blend: Required<Blend> | undefined
}

export function stateOf(options: StateOptions): State {
  const {
    depthTest,
    polygonOffset,
    stencil,
    stencilBack = stencil,
    blend,
    colorMask = [true, true, true, true],
  } = options
  if (colorMask.length !== 4) throw new TypeError('`colorMask` must be four booleans.')
  return {
    primitive: checkChoice(
      'primitive',
      options.primitive ?? 'triangles',
      Object.keys(PRIMITIVE_MODES) as Primitive[],
    ),
    cull: checkChoice('cull', options.cull ?? 'none', ['none', 'front', 'back', 'front-and-back']),
    frontFace: checkChoice('frontFace', options.frontFace ?? 'ccw', ['ccw', 'cw']),
    depthTest: depthTest === undefined ? undefined : checkChoice('depthTest', depthTest, COMPARES),
    depthWrite: options.depthWrite ?? true,
    polygonOffset: polygonOffset && [...checkNumbers('polygonOffset', polygonOffset, 2)],
    stencil: stencilBack && [stencilOf(stencil), stencilOf(stencilBack)],
    blend: blend && blendOf(blend),
    colorMask: [...colorMask],
    alphaToCoverage: !!options.alphaToCoverage,
  }
}

/** Leaves out the numbers that kernels read as data. */
export function keyOfState(state: State): string {
  return JSON.stringify(state, (name, value: unknown) =>
    /^(ref|color|polygonOffset)$/.test(name) ? !!value || name === 'ref' : value,
  )
}

function stencilOf(given: Stencil = {}): Required<Stencil> {
  checkOptions('stencil', given, 'test ref readMask writeMask fail depthFail pass')
  const operation = (name: 'fail' | 'depthFail' | 'pass'): StencilOperation =>
    checkChoice(`stencil ${name}`, given[name] ?? 'keep', STENCIL_OPERATIONS)
  const mask = (name: 'readMask' | 'writeMask'): number =>
    checkInteger(`stencil.${name}`, given[name] ?? 255, -(2 ** 31), 2 ** 32 - 1) & 255
  return {
    test: checkChoice('stencil test', given.test ?? 'always', COMPARES),
    ref: checkInteger('stencil.ref', given.ref ?? 0, 0, 255),
    readMask: mask('readMask'),
    writeMask: mask('writeMask'),
    fail: operation('fail'),
    depthFail: operation('depthFail'),
    pass: operation('pass'),
  }
}

function blendOf(given: Blend): Required<Blend> {
  checkOptions('blend', given, 'src dst srcAlpha dstAlpha equation equationAlpha color')
  const {
    src,
    dst,
    srcAlpha = src,
    dstAlpha = dst,
    equation = 'func-add',
    equationAlpha = equation,
    color = [0, 0, 0, 0],
  } = given
  for (const factor of [src, dst, srcAlpha, dstAlpha]) checkChoice('blend factor', factor, BLEND_FACTORS)
  for (const each of [equation, equationAlpha]) checkChoice('blend equation', each, BLEND_EQUATIONS)
  return {
    src,
    dst,
    srcAlpha,
    dstAlpha,
    equation,
    equationAlpha,
    color: [...checkNumbers('blend.color', color, 4)],
  }
}
