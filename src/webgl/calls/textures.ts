// Textures and samplers as objects: binding them, and their parameters.
import { GL } from '../constants.ts'
import { COMPARE, FILTER, WRAP } from '../enums.ts'
import { checkIndex, checkNotNegative, invalidEnum, invalidOperation, invalidValue } from '../errors.ts'
import { LIMITS } from '../limits.ts'
import { deleteObject } from '../objects/object.ts'
import { Sampler, type SamplerParameters } from '../objects/sampler.ts'
import { Texture, TEXTURE_KINDS } from '../objects/texture.ts'
import type { State } from '../state.ts'

function checkTarget(gl: State, target: number): number {
  const isKnown = gl.isWebGL2
    ? TEXTURE_KINDS.has(target)
    : target === GL.TEXTURE_2D || target === GL.TEXTURE_CUBE_MAP
  return isKnown ? target : invalidEnum('target', target)
}

export const boundTexture = (gl: State, target: number): Texture =>
  gl.units[gl.activeUnit].textures.get(checkTarget(gl, target)) ??
  invalidOperation('no texture is bound to the target')

export function activeTexture(gl: State, unit: number): void {
  if (unit < GL.TEXTURE0 || unit >= GL.TEXTURE0 + LIMITS.textureUnits) invalidEnum('texture unit', unit)
  gl.activeUnit = unit - GL.TEXTURE0
}

export const createTexture = (gl: State): Texture => new Texture(gl)

export function deleteTexture(gl: State, given: Texture | null): void {
  deleteObject(gl, given, (texture) => {
    for (const { textures } of gl.units)
      if (textures.get(texture.target) === texture) textures.delete(texture.target)
    gl.drawFramebuffer?.detach(texture)
    gl.readFramebuffer?.detach(texture)
  })
}

export function bindTexture(gl: State, target: number, texture: Texture | null): void {
  gl.checkUsable(texture)
  checkTarget(gl, target)
  const { textures } = gl.units[gl.activeUnit]
  if (!texture) return void textures.delete(target)
  if (texture.wasBound && texture.target !== target)
    invalidOperation('the texture was first bound to another target')
  texture.target = target
  texture.wasBound = true
  textures.set(target, texture)
}

export const createSampler = (gl: State): Sampler => new Sampler(gl)

export function deleteSampler(gl: State, sampler: Sampler | null): void {
  deleteObject(gl, sampler, () => {
    for (const unit of gl.units) if (unit.sampler === sampler) unit.sampler = null
  })
}

export function bindSampler(gl: State, unit: number, sampler: Sampler | null): void {
  gl.checkUsable(sampler)
  gl.units[checkIndex('texture unit', unit, LIMITS.textureUnits)].sampler = sampler
}

interface Parameter {
  field: keyof SamplerParameters
  /** Left out for a number. */
  choices?: { has: (value: number) => boolean }
  isOffered?: (gl: State) => boolean
}

const inWebGL2 = (gl: State): boolean => gl.isWebGL2

const PARAMETERS = new Map<number, Parameter>([
  [GL.TEXTURE_MIN_FILTER, { field: 'minFilter', choices: FILTER }],
  [GL.TEXTURE_MAG_FILTER, { field: 'magFilter', choices: new Set([GL.NEAREST, GL.LINEAR]) }],
  [GL.TEXTURE_WRAP_S, { field: 'wrapS', choices: WRAP }],
  [GL.TEXTURE_WRAP_T, { field: 'wrapT', choices: WRAP }],
  [GL.TEXTURE_WRAP_R, { field: 'wrapR', choices: WRAP, isOffered: inWebGL2 }],
  [GL.TEXTURE_MIN_LOD, { field: 'minLod', isOffered: inWebGL2 }],
  [GL.TEXTURE_MAX_LOD, { field: 'maxLod', isOffered: inWebGL2 }],
  [
    GL.TEXTURE_COMPARE_MODE,
    { field: 'compareMode', choices: new Set([GL.NONE, GL.COMPARE_REF_TO_TEXTURE]), isOffered: inWebGL2 },
  ],
  [GL.TEXTURE_COMPARE_FUNC, { field: 'compareFunc', choices: COMPARE, isOffered: inWebGL2 }],
  [
    GL.TEXTURE_MAX_ANISOTROPY,
    { field: 'anisotropy', isOffered: (gl) => gl.hasExtension('EXT_texture_filter_anisotropic') },
  ],
])

function parameterOf(gl: State, name: number): Parameter {
  const parameter = PARAMETERS.get(name)
  return parameter && parameter.isOffered?.(gl) !== false ? parameter : invalidEnum('parameter', name)
}

function setSampling(owner: Texture | Sampler, name: number, given: number): void {
  const { field, choices } = parameterOf(owner.gl, name)
  const value = choices ? Math.round(given) : given
  if (choices && !choices.has(value)) invalidEnum('value', value)
  if (field === 'anisotropy' && !(value >= 1)) invalidValue('the anisotropy must be at least 1')
  if (owner.parameters[field] !== value) owner.parameters = { ...owner.parameters, [field]: value }
}

const levelFieldOf = (gl: State, name: number): 'baseLevel' | 'maxLevel' | false =>
  gl.isWebGL2 && (name === GL.TEXTURE_BASE_LEVEL ? 'baseLevel' : name === GL.TEXTURE_MAX_LEVEL && 'maxLevel')

export function texParameter(gl: State, target: number, name: number, value: number): void {
  const texture = boundTexture(gl, target)
  const field = levelFieldOf(gl, name)
  if (!field) return setSampling(texture, name, value)
  const level = Math.round(value) || 0
  checkNotNegative('a level', level)
  if (texture[field] !== level) gl.revision++
  texture[field] = level
}

export function getTexParameter(gl: State, target: number, name: number): number | boolean {
  const texture = boundTexture(gl, target)
  if (gl.isWebGL2 && name === GL.TEXTURE_IMMUTABLE_FORMAT) return texture.immutableLevels > 0
  if (gl.isWebGL2 && name === GL.TEXTURE_IMMUTABLE_LEVELS) return texture.immutableLevels
  const field = levelFieldOf(gl, name)
  return field ? texture[field] : texture.parameters[parameterOf(gl, name).field]
}

export function samplerParameter(gl: State, sampler: Sampler, name: number, value: number): void {
  gl.checkUsable(sampler)
  setSampling(sampler, name, value)
}

export function getSamplerParameter(gl: State, sampler: Sampler, name: number): number {
  gl.checkUsable(sampler)
  return sampler.parameters[parameterOf(gl, name).field]
}
