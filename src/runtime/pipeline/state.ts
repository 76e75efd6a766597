// Checks a pipeline's fixed-function state, and fills in the defaults.
import {
  BLEND_EQUATIONS,
  BLEND_FACTORS,
  PRIMITIVE_MODES,
  STENCIL_OPERATIONS,
  type Blend,
  type BlendState,
  type Primitive,
  type State,
  type StateOptions,
  type StateValues,
  type Stencil,
  type StencilOperation,
  type StencilState,
} from '../../kernels/draw/state.ts'
import { COMPARES } from '../../kernels/texture/compare.ts'
import { checkChoice, checkInteger, checkNumbers, checkOptions } from '../core/errors.ts'

export const STATE_OPTIONS =
  'primitive cull frontFace depthTest depthWrite polygonOffset stencil stencilBack blend colorMask alphaToCoverage'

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
    polygonOffset: !!polygonOffset,
    stencil: stencilBack && [stencilOf(stencil), stencilOf(stencilBack)],
    blend: blend && blendOf(blend),
    colorMask: [...colorMask],
    alphaToCoverage: !!options.alphaToCoverage,
  }
}

export function valuesOf({
  polygonOffset,
  stencil,
  stencilBack = stencil,
  blend,
}: StateOptions): StateValues {
  return {
    polygonOffset: polygonOffset && [...checkNumbers('polygonOffset', polygonOffset, 2)],
    stencilRefs:
      stencilBack &&
      [stencil, stencilBack].map((side) => checkInteger('stencil.ref', side?.ref ?? 0, 0, 255)),
    blendColor:
      blend?.color === undefined ? blend && [0, 0, 0, 0] : [...checkNumbers('blend.color', blend.color, 4)],
  }
}

function stencilOf(given: Stencil = {}): StencilState {
  checkOptions('stencil', given, 'test ref readMask writeMask fail depthFail pass')
  const operation = (name: 'fail' | 'depthFail' | 'pass'): StencilOperation =>
    checkChoice(`stencil ${name}`, given[name] ?? 'keep', STENCIL_OPERATIONS)
  const mask = (name: 'readMask' | 'writeMask'): number =>
    checkInteger(`stencil.${name}`, given[name] ?? 255, -(2 ** 31), 2 ** 32 - 1) & 255
  return {
    test: checkChoice('stencil test', given.test ?? 'always', COMPARES),
    readMask: mask('readMask'),
    writeMask: mask('writeMask'),
    fail: operation('fail'),
    depthFail: operation('depthFail'),
    pass: operation('pass'),
  }
}

function blendOf(given: Blend): BlendState {
  checkOptions('blend', given, 'src dst srcAlpha dstAlpha equation equationAlpha color')
  const { src, dst, srcAlpha = src, dstAlpha = dst, equation = 'func-add', equationAlpha = equation } = given
  for (const factor of [src, dst, srcAlpha, dstAlpha]) checkChoice('blend factor', factor, BLEND_FACTORS)
  for (const each of [equation, equationAlpha]) checkChoice('blend equation', each, BLEND_EQUATIONS)
  return { src, dst, srcAlpha, dstAlpha, equation, equationAlpha }
}
