// Shaders and programs: making them, linking them, and asking about all but their uniforms.
import { GL } from '../constants.ts'
import { samplersClash } from '../draw/textures.ts'
import { checkEnum, checkIndex, invalidEnum, invalidOperation, invalidValue } from '../errors.ts'
import { LIMITS } from '../limits.ts'
import { compileSource } from '../link/compile.ts'
import { Executable } from '../link/executable.ts'
import { infoOf, LinkError, splitSubscript } from '../link/variables.ts'
import {
  ActiveInfo,
  deleteObject,
  exchange,
  PrecisionFormat,
  type GLObject,
  type Handle,
} from '../objects/object.ts'
import { Program, Shader } from '../objects/program.ts'
import type { State } from '../state.ts'

const SHADER_TYPES = [GL.VERTEX_SHADER, GL.FRAGMENT_SHADER]

export const createShader = (gl: State, type: number): Shader =>
  new Shader(gl, checkEnum('type', type, SHADER_TYPES))
export const createProgram = (gl: State): Program => new Program(gl)
export const deleteShaderOrProgram = (gl: State, object: GLObject | null): void => deleteObject(gl, object)
export const isShaderOrProgram = (gl: State, object: GLObject | null): boolean =>
  object?.gl === gl && !object.isGone

export function present<Type extends GLObject>(gl: State, object: Type): Type {
  gl.checkPresent(object)
  return object
}

export function shaderSource(gl: State, shader: Shader, source: string): void {
  present(gl, shader).source = source
}

export function compileShader(gl: State, shader: Shader): void {
  present(gl, shader).compiled = compileSource(gl, shader.type, shader.source)
}

export const getShaderSource = (gl: State, shader: Shader): string => present(gl, shader).source
export const getShaderInfoLog = (gl: State, shader: Shader): string => present(gl, shader).compiled?.log ?? ''
export const getProgramInfoLog = (gl: State, program: Program): string => present(gl, program).log

export function getShaderParameter(gl: State, shader: Shader, name: number): number | boolean {
  const { type, isDeleted, compiled } = present(gl, shader)
  if (name === GL.SHADER_TYPE) return type
  if (name === GL.DELETE_STATUS) return isDeleted
  return name === GL.COMPILE_STATUS ? !!compiled?.shader : invalidEnum('parameter', name)
}

/** Every precision has 32 bits. */
export function getShaderPrecisionFormat(_: State, stage: number, type: number): WebGLShaderPrecisionFormat {
  checkEnum('type of shader', stage, SHADER_TYPES)
  if (type < GL.LOW_FLOAT || type > GL.HIGH_INT) invalidEnum('precision', type)
  return new PrecisionFormat(
    type < GL.LOW_INT
      ? { rangeMin: 127, rangeMax: 127, precision: 23 }
      : { rangeMin: 31, rangeMax: 30, precision: 0 },
  )
}

export function attachShader(gl: State, program: Program, shader: Shader): void {
  const { shaders } = present(gl, program)
  if (shaders.has(present(gl, shader).type)) invalidOperation('the program has a shader of that type already')
  shaders.set(shader.type, exchange(null, shader))
}

export function detachShader(gl: State, program: Program, shader: Shader): void {
  const { shaders } = present(gl, program)
  if (shaders.get(present(gl, shader).type) !== shader) invalidOperation('the shader is not attached')
  shaders.delete(shader.type)
  shader.drop()
}

export const getAttachedShaders = (gl: State, program: Program): Handle[] =>
  Array.from(present(gl, program).shaders.values(), ({ handle }) => handle)

export function linkProgram(gl: State, program: Program): void {
  if (present(gl, program).recordings) invalidOperation('transform feedback is using the program')
  program.executable = undefined
  program.log = ''
  try {
    program.executable = new Executable(program)
  } catch (error) {
    if (!(error instanceof LinkError)) throw error
    program.log = `ERROR: ${error.message}\n`
  }
}

export function useProgram(gl: State, program: Program | null): void {
  gl.checkUsable(program)
  if (program) executableOf(gl, program)
  if (gl.feedback.isCapturing) invalidOperation('transform feedback is active')
  gl.program = exchange(gl.program, program)
}

export function validateProgram(gl: State, program: Program): void {
  const { executable } = present(gl, program)
  program.isValidated = !!executable && !samplersClash(executable.uniforms.slots)
}

export const executableOf = (gl: State, program: Program): Executable =>
  present(gl, program).executable ?? invalidOperation('the program is not linked')

export function getProgramParameter(gl: State, program: Program, name: number): number | boolean {
  const { executable } = present(gl, program)
  const answers = new Map<number, number | boolean | undefined>([
    [GL.DELETE_STATUS, program.isDeleted],
    [GL.LINK_STATUS, !!executable],
    [GL.VALIDATE_STATUS, program.isValidated],
    [GL.ATTACHED_SHADERS, program.shaders.size],
    [GL.ACTIVE_ATTRIBUTES, executable?.attributes.length],
    [GL.ACTIVE_UNIFORMS, executable?.uniforms.active.length],
  ])
  if (gl.isWebGL2) {
    answers.set(GL.ACTIVE_UNIFORM_BLOCKS, executable?.uniforms.blocks.length)
    answers.set(GL.TRANSFORM_FEEDBACK_VARYINGS, executable?.captured.length)
    answers.set(GL.TRANSFORM_FEEDBACK_BUFFER_MODE, executable?.captureMode ?? GL.INTERLEAVED_ATTRIBS)
  }
  return answers.has(name) ? (answers.get(name) ?? 0) : invalidEnum('parameter', name)
}

/** Refuses a name that no shader could have. */
export function checkName(gl: State, name: string): string {
  if (name.length > (gl.isWebGL2 ? 1024 : 256)) invalidValue('the name is too long')
  return /[^\t-\r -~]|["$'@\\`]/.test(name) ? invalidValue('the name has a character that GLSL lacks') : name
}

export const entryOf = <Entry>(list: Entry[] | undefined, index: number): Entry =>
  list?.[index] ?? invalidValue(`the program has no entry ${index}`)

export function bindAttribLocation(gl: State, program: Program, location: number, name: string): void {
  const { boundLocations } = present(gl, program)
  if (/^(gl|_?webgl)_/.test(checkName(gl, name))) invalidOperation('the name is reserved')
  boundLocations.set(name, checkIndex('location', location, LIMITS.attributes))
}

export function getAttribLocation(gl: State, program: Program, name: string): number {
  checkName(gl, name)
  const { attributes, locations } = executableOf(gl, program)
  return attributes.some((attribute) => attribute.name === name) ? (locations.get(name) ?? -1) : -1
}

export const getActiveAttrib = (gl: State, program: Program, index: number): WebGLActiveInfo =>
  new ActiveInfo(infoOf(entryOf(present(gl, program).executable?.attributes, index)))

export function getFragDataLocation(gl: State, program: Program, name: string): number {
  const [stem, element = 0] = splitSubscript(checkName(gl, name))
  const output = executableOf(gl, program).outputs.find((each) => each.name === stem)
  return output && element < output.size && !stem.startsWith('gl_') ? output.location + element : -1
}

export function transformFeedbackVaryings(gl: State, program: Program, names: string[], mode: number): void {
  present(gl, program)
  checkEnum('mode', mode, [GL.INTERLEAVED_ATTRIBS, GL.SEPARATE_ATTRIBS])
  if (mode === GL.SEPARATE_ATTRIBS && names.length > LIMITS.separateCaptures)
    invalidValue('there are too many outputs')
  program.capture = { names, mode }
}

export const getTransformFeedbackVarying = (gl: State, program: Program, index: number): WebGLActiveInfo =>
  new ActiveInfo(infoOf({ ...entryOf(executableOf(gl, program).captured, index), array: undefined }))
