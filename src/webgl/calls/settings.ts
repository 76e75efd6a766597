// The calls that only set state.
import { GL } from '../constants.ts'
import type { StencilSide } from '../draw/fixed-function.ts'
import { BLEND_EQUATION, BLEND_FACTOR, checkIn, COMPARE, FACE, STENCIL_OPERATION, WINDING } from '../enums.ts'
import { checkEnum, checkNotNegative, invalidEnum, invalidOperation, invalidValue } from '../errors.ts'
import { LIMITS } from '../limits.ts'
import type { Packing } from '../pixels/packing.ts'
import type { State } from '../state.ts'

const CAPABILITIES = [
  GL.BLEND,
  GL.CULL_FACE,
  GL.DEPTH_TEST,
  GL.DITHER,
  GL.POLYGON_OFFSET_FILL,
  GL.SAMPLE_ALPHA_TO_COVERAGE,
  GL.SAMPLE_COVERAGE,
  GL.SCISSOR_TEST,
  GL.STENCIL_TEST,
]

export const isCapability = (gl: State, name: number): boolean =>
  CAPABILITIES.includes(name) || (gl.isWebGL2 && name === GL.RASTERIZER_DISCARD)

export const isEnabled = (gl: State, name: number): boolean =>
  isCapability(gl, name) ? gl.fixed.isEnabled(name) : invalidEnum('capability', name)

export function enable(gl: State, name: number): void {
  if (!isEnabled(gl, name)) gl.fixed.change().enabled.add(name)
}

export function disable(gl: State, name: number): void {
  if (isEnabled(gl, name)) gl.fixed.change().enabled.delete(name)
}

const saturate = (value: number): number => Math.min(Math.max(value || 0, 0), 1)

export function blendColor(gl: State, ...color: number[]): void {
  const hasFloats =
    gl.hasPromoted('WEBGL_color_buffer_float') || gl.hasExtension('EXT_color_buffer_half_float')
  gl.fixed.change().blendColor = hasFloats ? color : color.map(saturate)
}

export function blendEquationSeparate(gl: State, color: number, alpha = color): void {
  for (const equation of [color, alpha]) {
    checkIn(BLEND_EQUATION, 'equation', equation)
    if ((equation === GL.MIN || equation === GL.MAX) && !gl.hasPromoted('EXT_blend_minmax'))
      invalidEnum('equation', equation)
  }
  gl.fixed.change().blendEquations = [color, alpha]
}

export function blendFuncSeparate(gl: State, src: number, dst: number, srcAlpha = src, dstAlpha = dst): void {
  const factors = [src, dst, srcAlpha, dstAlpha]
  const [source, destination] = factors.map(
    (factor) => BLEND_FACTOR.get(factor) ?? invalidEnum('factor', factor),
  )
  if (!gl.isWebGL2 && (dst === GL.SRC_ALPHA_SATURATE || dstAlpha === GL.SRC_ALPHA_SATURATE))
    invalidEnum('factor for the destination', GL.SRC_ALPHA_SATURATE)
  const uses = (constant: string): boolean => source.endsWith(constant) || destination.endsWith(constant)
  if (uses('constant-color') && uses('constant-alpha'))
    invalidOperation('the constant colour and alpha cannot be used together')
  gl.fixed.change().blendFactors = factors
}

export function clearColor(gl: State, ...color: number[]): void {
  gl.clearColor = color
}

export function clearDepth(gl: State, depth: number): void {
  gl.clearDepth = saturate(depth)
}

export function clearStencil(gl: State, stencil: number): void {
  gl.clearStencil = stencil
}

export function colorMask(gl: State, ...mask: [boolean, boolean, boolean, boolean]): void {
  gl.fixed.change().colorMask = mask
}

export function cullFace(gl: State, face: number): void {
  gl.fixed.change().cullFace = checkIn(FACE, 'face', face)
}

export function frontFace(gl: State, winding: number): void {
  gl.fixed.change().frontFace = checkIn(WINDING, 'winding', winding)
}

export function depthFunc(gl: State, func: number): void {
  gl.fixed.change().depthFunc = checkIn(COMPARE, 'comparison', func)
}

export function depthMask(gl: State, writes: boolean): void {
  gl.fixed.change().depthMask = writes
}

export function depthRange(gl: State, near: number, far: number): void {
  if (near > far) invalidOperation('the near end lies beyond the far one')
  gl.depthRange = [saturate(near), saturate(far)]
}

export function hint(gl: State, target: number, mode: number): void {
  const isKnown =
    target === GL.GENERATE_MIPMAP_HINT || (gl.hints.has(target) && gl.hasPromoted('OES_standard_derivatives'))
  if (!isKnown) invalidEnum('hint', target)
  gl.hints.set(target, checkEnum('mode', mode, [GL.DONT_CARE, GL.FASTEST, GL.NICEST]))
}

export function lineWidth(gl: State, width: number): void {
  gl.lineWidth = width > 0 ? width : invalidValue('the width must be above 0')
}

export function polygonOffset(gl: State, factor: number, units: number): void {
  gl.fixed.change().polygonOffset = [factor, units]
}

export function sampleCoverage(gl: State, coverage: number, inverts: boolean): void {
  gl.fixed.change().coverage = saturate(coverage)
  gl.fixed.invertsCoverage = inverts
}

export function scissor(gl: State, x: number, y: number, width: number, height: number): void {
  checkNotNegative('the width and the height', width, height)
  gl.scissor = [x, y, width, height]
}

export function viewport(gl: State, x: number, y: number, width: number, height: number): void {
  checkNotNegative('the width and the height', width, height)
  gl.viewport = [x, y, Math.min(width, LIMITS.viewport), Math.min(height, LIMITS.viewport)]
}

function setStencil(gl: State, face: number, fields: Partial<StencilSide>): void {
  checkIn(FACE, 'face', face)
  const [front, back] = gl.fixed.change().stencil
  if (face !== GL.BACK) Object.assign(front, fields)
  if (face !== GL.FRONT) Object.assign(back, fields)
}

export function stencilFuncSeparate(
  gl: State,
  face: number,
  func: number,
  ref: number,
  valueMask: number,
): void {
  setStencil(gl, face, { func: checkIn(COMPARE, 'comparison', func), ref, valueMask })
}

export function stencilMaskSeparate(gl: State, face: number, writeMask: number): void {
  setStencil(gl, face, { writeMask })
}

export function stencilOpSeparate(
  gl: State,
  face: number,
  fail: number,
  depthFail: number,
  pass: number,
): void {
  for (const operation of [fail, depthFail, pass]) checkIn(STENCIL_OPERATION, 'operation', operation)
  setStencil(gl, face, { fail, depthFail, pass })
}

export const stencilFunc = (gl: State, func: number, ref: number, mask: number): void =>
  stencilFuncSeparate(gl, GL.FRONT_AND_BACK, func, ref, mask)

export const stencilMask = (gl: State, mask: number): void => stencilMaskSeparate(gl, GL.FRONT_AND_BACK, mask)

export const stencilOp = (gl: State, fail: number, depthFail: number, pass: number): void =>
  stencilOpSeparate(gl, GL.FRONT_AND_BACK, fail, depthFail, pass)

type PackingField = [side: 'pack' | 'unpack', field: Exclude<keyof Packing, 'rowsOf'>]

const PACKING_FIELDS = new Map<number, PackingField>([
  [GL.PACK_ALIGNMENT, ['pack', 'alignment']],
  [GL.PACK_ROW_LENGTH, ['pack', 'rowLength']],
  [GL.PACK_SKIP_PIXELS, ['pack', 'skipPixels']],
  [GL.PACK_SKIP_ROWS, ['pack', 'skipRows']],
  [GL.UNPACK_ALIGNMENT, ['unpack', 'alignment']],
  [GL.UNPACK_ROW_LENGTH, ['unpack', 'rowLength']],
  [GL.UNPACK_IMAGE_HEIGHT, ['unpack', 'imageHeight']],
  [GL.UNPACK_SKIP_PIXELS, ['unpack', 'skipPixels']],
  [GL.UNPACK_SKIP_ROWS, ['unpack', 'skipRows']],
  [GL.UNPACK_SKIP_IMAGES, ['unpack', 'skipImages']],
])

/** WebGL 1 has only the alignments. */
export function packingFieldOf(gl: State, name: number): PackingField | undefined {
  const place = PACKING_FIELDS.get(name)
  return gl.isWebGL2 || place?.[1] === 'alignment' ? place : undefined
}

export function pixelStorei(gl: State, name: number, value: number): void {
  if (name === GL.UNPACK_FLIP_Y_WEBGL) gl.flipsY = !!value
  else if (name === GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL) gl.premultiplies = !!value
  else if (name === GL.UNPACK_COLORSPACE_CONVERSION_WEBGL)
    gl.colorConversion = checkEnum('conversion', value, [GL.NONE, GL.BROWSER_DEFAULT_WEBGL])
  else {
    const [side, field] = packingFieldOf(gl, name) ?? invalidEnum('parameter', name)
    checkNotNegative('the value', value)
    if (field === 'alignment' && ![1, 2, 4, 8].includes(value))
      invalidValue('the alignment must be 1, 2, 4 or 8')
    gl[side][field] = value
  }
}
