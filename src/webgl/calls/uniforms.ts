// Setting uniforms, and asking about them and their blocks.
import { GL } from '../constants.ts'
import { checkIndex, invalidEnum, invalidOperation, invalidValue } from '../errors.ts'
import { LIMITS } from '../limits.ts'
import type { ActiveBlock, ActiveUniform } from '../link/uniforms.ts'
import { splitSubscript } from '../link/variables.ts'
import { ActiveInfo } from '../objects/object.ts'
import { UniformLocation, type Program } from '../objects/program.ts'
import type { State } from '../state.ts'
import { checkName, entryOf, executableOf, present } from './programs.ts'

export function getUniformLocation(gl: State, program: Program, name: string): UniformLocation | null {
  const [stem, element] = splitSubscript(checkName(gl, name))
  const executable = executableOf(gl, program)
  const uniform = executable.uniforms.byName.get(stem)
  if (!uniform || (element !== undefined && !(uniform.field.array && element < uniform.field.size)))
    return null
  return new UniformLocation(executable, uniform, element ?? 0)
}

type Setter = (
  gl: State,
  location: UniformLocation | null,
  values: ArrayLike<number>,
  offset?: number,
  length?: number,
  transposes?: boolean,
) => void

/** Makes `uniform3fv` or one of its like. `scalar` is `f`, `i` or `u`. */
export const uniformSetter =
  (scalar: string, columns: number, rows: number): Setter =>
  (gl, location, values, offset = 0, length = 0, transposes = false) => {
    if (!location) return
    const { executable, uniform, element } = location
    if (executable !== gl.program?.executable)
      invalidOperation('the location is not one of the program in use')
    if (transposes && !gl.isWebGL2) invalidValue('a matrix cannot be transposed')
    const each = columns * rows
    const given = length || values.length - offset
    if (given <= 0 || given % each || offset + given > values.length)
      invalidValue(`the array must have a multiple of ${each} values`)
    const isSampler = !uniform.rows
    const fits = isSampler
      ? scalar === 'i' && each === 1
      : uniform.rows === rows &&
        uniform.columns === columns &&
        (uniform.base === scalar || uniform.base === 'b')
    if (!fits || (given > each && !uniform.field.array))
      invalidOperation(`\`${uniform.field.name}\` is a ${uniform.field.type}`)

    const count = Math.min(given, (uniform.field.size - element) * each)
    if (isSampler)
      for (let i = 0; i < count; i++) checkIndex('texture unit', values[offset + i], LIMITS.textureUnits)
    const first = element * each
    for (const words of uniform.words) {
      if (transposes) writeTransposed(words, first, values, offset, count, uniform)
      else if (uniform.base === 'b')
        for (let i = 0; i < count; i++) words[first + i] = Number(values[offset + i] !== 0)
      else for (let i = 0; i < count; i++) words[first + i] = values[offset + i]
    }
  }

function writeTransposed(
  words: ActiveUniform['words'][0],
  first: number,
  values: ArrayLike<number>,
  offset: number,
  count: number,
  { columns, rows }: ActiveUniform,
): void {
  for (let matrix = 0; matrix < count; matrix += columns * rows) {
    for (let column = 0; column < columns; column++)
      for (let row = 0; row < rows; row++)
        words[first + matrix + column * rows + row] = values[offset + matrix + row * columns + column]
  }
}

export function getUniform(
  gl: State,
  program: Program,
  { executable, uniform, element }: UniformLocation,
): unknown {
  if (executable !== executableOf(gl, program)) invalidOperation('the location is not one of the program')
  const each = uniform.columns * uniform.rows || 1
  const words = uniform.words[0].slice(element * each, (element + 1) * each)
  const values = uniform.base === 'b' ? Array.from(words, Boolean) : words
  return each > 1 ? values : values[0]
}

const uniformAt = (gl: State, program: Program, index: number): ActiveUniform =>
  entryOf(present(gl, program).executable?.uniforms.active, index)
const blockAt = (gl: State, program: Program, index: number): ActiveBlock =>
  entryOf(executableOf(gl, program).uniforms.blocks, index)

export const getActiveUniform = (gl: State, program: Program, index: number): WebGLActiveInfo =>
  new ActiveInfo(uniformAt(gl, program, index).info)

export function getUniformIndices(gl: State, program: Program, names: string[]): number[] {
  gl.checkPresent(program)
  const active = program.executable?.uniforms.active ?? []
  // Not found is `INVALID_INDEX`, which is -1 without its sign.
  return names.map(
    (name) => active.findIndex(({ info, field }) => name === info.name || name === field.name) >>> 0,
  )
}

const inBlock = (uniform: ActiveUniform, bytes = 0): number => (uniform.block < 0 ? -1 : bytes)

const UNIFORM_PARAMETERS = new Map<number, (uniform: ActiveUniform) => number | boolean>([
  [GL.UNIFORM_TYPE, ({ info }) => info.type],
  [GL.UNIFORM_SIZE, ({ info }) => info.size],
  [GL.UNIFORM_BLOCK_INDEX, ({ block }) => block],
  [GL.UNIFORM_OFFSET, (uniform) => inBlock(uniform, uniform.field.offset)],
  [GL.UNIFORM_ARRAY_STRIDE, (uniform) => inBlock(uniform, uniform.field.arrayStride)],
  [GL.UNIFORM_MATRIX_STRIDE, (uniform) => inBlock(uniform, uniform.field.matrixStride)],
  [GL.UNIFORM_IS_ROW_MAJOR, ({ field }) => !!field.rowMajor],
])

export function getActiveUniforms(
  gl: State,
  program: Program,
  indices: ArrayLike<number>,
  name: number,
): unknown[] {
  gl.checkPresent(program)
  const read = UNIFORM_PARAMETERS.get(name) ?? invalidEnum('parameter', name)
  return Array.from(indices, (index) => read(uniformAt(gl, program, index)))
}

export function getUniformBlockIndex(gl: State, program: Program, name: string): number {
  gl.checkPresent(program)
  checkName(gl, name)
  const blocks = program.executable?.uniforms.blocks ?? []
  return blocks.findIndex(({ block }) => block.name === name || block.name === `${name}[0]`) >>> 0
}

export const getActiveUniformBlockName = (gl: State, program: Program, index: number): string =>
  blockAt(gl, program, index).block.name

export function getActiveUniformBlockParameter(
  gl: State,
  program: Program,
  index: number,
  name: number,
): unknown {
  const { block, binding, indices } = blockAt(gl, program, index)
  const { active, blocks } = program.executable!.uniforms
  const first = blocks.findIndex((other) => other.block.name === block.name.replace(/\[\d+/, '[0'))
  const members = active.flatMap((uniform, i) => (uniform.block === first ? i : []))
  switch (name) {
    case GL.UNIFORM_BLOCK_BINDING:
      return binding
    case GL.UNIFORM_BLOCK_DATA_SIZE:
      return block.byteLength
    case GL.UNIFORM_BLOCK_ACTIVE_UNIFORMS:
      return members.length
    case GL.UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES:
      return Uint32Array.from(members)
    case GL.UNIFORM_BLOCK_REFERENCED_BY_VERTEX_SHADER:
      return indices[0] >= 0
    case GL.UNIFORM_BLOCK_REFERENCED_BY_FRAGMENT_SHADER:
      return indices[1] >= 0
  }
  return invalidEnum('parameter', name)
}

export function uniformBlockBinding(gl: State, program: Program, index: number, binding: number): void {
  blockAt(gl, program, index).binding = checkIndex('binding', binding, LIMITS.blockBindings)
}
