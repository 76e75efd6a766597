import type { Compiled } from '../link/compile.ts'
import type { Executable } from '../link/executable.ts'
import type { ActiveUniform } from '../link/uniforms.ts'
import { GL } from '../constants.ts'
import type { State } from '../state.ts'
import { GLObject, Wrapped } from './object.ts'

export class Shader extends GLObject {
  readonly type: number
  source = ''
  /** The outcome of the last `compileShader`. */
  compiled: Compiled | undefined

  constructor(gl: State, type: number) {
    super(gl, 'Shader')
    this.type = type
  }
}

export class Program extends GLObject {
  /** By type. */
  readonly shaders = new Map<number, Shader>()
  /** What the next link is to use. */
  readonly boundLocations = new Map<string, number>()
  capture = { names: [] as string[], mode: GL.INTERLEAVED_ATTRIBS }
  /** Missing unless the last link succeeded. */
  executable: Executable | undefined
  log = ''
  isValidated = false
  /** How many transform feedbacks have begun with it and not ended. */
  recordings = 0

  constructor(gl: State) {
    super(gl, 'Program')
  }

  protected override release(): void {
    for (const shader of this.shaders.values()) shader.drop()
    this.shaders.clear()
    this.executable = undefined
  }
}

export class UniformLocation extends Wrapped {
  readonly executable: Executable
  readonly uniform: ActiveUniform
  readonly element: number

  constructor(executable: Executable, uniform: ActiveUniform, element: number) {
    super('UniformLocation')
    this.executable = executable
    this.uniform = uniform
    this.element = element
  }
}
