// What a successful link makes of a program.
import type { Block, Port, Reflection, Shader } from '../../ir/module.ts'
import type { State as PipelineState } from '../../kernels/draw/state.ts'
import { layoutOf, shapeOfType, type Layout } from '../../kernels/shader/layout.ts'
import {
  createPipeline,
  type PipelineInternal,
  type PipelineState as Pipeline,
} from '../../runtime/pipeline/pipeline.ts'
import { checkLink } from '../../runtime/shader/link.ts'
import { GL } from '../constants.ts'
import { LIMITS } from '../limits.ts'
import type { Program } from '../objects/program.ts'
import { columnsOf, locateAttributes } from './attributes.ts'
import { captureStrides, findCaptured } from './captures.ts'
import type { Compiled } from './compile.ts'
import { Uniforms } from './uniforms.ts'
import { fitsRegisters, LinkError } from './variables.ts'

export class Executable {
  readonly attributes: Port[]
  readonly locations: Map<string, number>
  /** For each input that the runtime sees, where its values come from and their sort: `f`, `i` or `u`. */
  readonly inputs: { location: number; scalar: string; used: boolean }[]
  readonly uniforms: Uniforms
  /** Those of the fragment shader, and the sort of value that it writes for each draw buffer. */
  readonly outputs: Port[]
  readonly outputScalars: (string | undefined)[] = []
  readonly captured: Port[]
  readonly captureMode: number
  readonly captureStrides: number[]
  /** Those of the vertex and the fragment shader. */
  readonly layouts: Layout[]
  /** What depends on the shaders alone, for points and not, while capturing and not. */
  readonly #bases: PipelineInternal[] = []
  readonly #pipelines = [
    new WeakMap<PipelineState, PipelineInternal>(),
    new WeakMap<PipelineState, PipelineInternal>(),
  ]

  /** Throws a `LinkError` if the program's shaders do not make one. */
  constructor(program: Program) {
    const [vertex, fragment] = [
      compiledIn(program, GL.VERTEX_SHADER),
      compiledIn(program, GL.FRAGMENT_SHADER),
    ]
    checkStages(vertex, fragment)
    const { reflection } = vertex.shader
    const { names, mode } = program.capture
    this.captured = findCaptured(reflection, names, mode)
    this.captureMode = mode
    this.captureStrides = captureStrides(this.captured, mode)

    this.attributes = vertex.mentioned.reflection.inputs.filter(({ used }) => used)
    const claiming = reflection.version === '100' ? this.attributes : vertex.mentioned.reflection.inputs
    this.locations = locateAttributes(claiming, program.boundLocations)
    for (const name of ['gl_VertexID', 'gl_InstanceID'].filter(
      (each) => each in vertex.mentioned.reflection.builtins,
    ))
      this.attributes.push({ name, type: 'int', size: 1, used: true, location: -1, slot: -1 })
    this.inputs = reflection.inputs.flatMap(({ name, type, used }) => {
      const { columns, base } = shapeOfType(type)
      return Array.from({ length: columns }, (_, i) => ({
        location: this.locations.get(name)! + i,
        scalar: base,
        used,
      }))
    })
    this.layouts = [
      layoutOf(adapt(vertex.shader, this.captured), 'vertex'),
      layoutOf(fragment.shader, 'fragment'),
    ]
    this.uniforms = new Uniforms(this.layouts)

    this.outputs = fragment.mentioned.reflection.outputs
    const broadcasts = fragment.mentioned.extensions.includes('GL_EXT_draw_buffers')
    for (const { name, type, location, size } of this.outputs) {
      const count = name === 'gl_FragColor' && broadcasts ? LIMITS.drawBuffers : size
      for (let i = 0; i < count; i++) this.outputScalars[location + i] = shapeOfType(type).base
    }
  }

  pipelineFor(state: PipelineState, captures: boolean): PipelineInternal {
    const pipelines = this.#pipelines[Number(captures)]
    let pipeline = pipelines.get(state)
    if (!pipeline) {
      const { primitive } = state
      const [vertex, fragment] = this.layouts.map(({ shader }) => shader)
      const capture = captures ? this.captured.map(({ name }) => name) : []
      const base = (this.#bases[2 * Number(primitive === 'points') + Number(captures)] ??= (
        createPipeline({ vertex, fragment, primitive, capture }) as Pipeline
      ).internal)
      pipelines.set(state, (pipeline = { ...base, mode: primitive, state }))
    }
    return pipeline
  }
}

type Stage = { [Key in 'shader' | 'mentioned']: NonNullable<Compiled[Key]> }

function compiledIn(program: Program, type: number): Stage {
  const compiled = program.shaders.get(type)?.compiled
  if (!compiled?.shader)
    throw new LinkError(
      `the program has no ${type === GL.VERTEX_SHADER ? 'vertex' : 'fragment'} shader that compiled`,
    )
  return compiled as Stage
}

function checkStages(vertex: Stage, fragment: Stage): void {
  try {
    checkLink([vertex.shader, fragment.shader])
  } catch (error) {
    throw new LinkError((error as Error).message.replace('cannot link: ', ''))
  }
  const stages = [vertex, fragment].map(({ mentioned }) => mentioned.reflection)
  stages.forEach(checkLimits)
  const precisions = ({ members }: Block): string => `${members.map(({ precision }) => precision)}`
  for (const block of stages[0].blocks) {
    if (
      stages[1].blocks.some((other) => other.name === block.name && precisions(other) !== precisions(block))
    )
      throw new LinkError(`the members of \`${block.name}\` differ in precision between the shaders`)
  }
}

function checkLimits({ stage, uniforms, blocks, inputs, outputs }: Reflection): void {
  const refuse = (what: string): never => {
    throw new LinkError(`the ${stage} shader has ${what}`)
  }
  const used = uniforms.filter((uniform) => uniform.used)
  const varyings = (stage === 'vertex' ? outputs : inputs).filter((port) => port.used)
  const samplers = used.reduce((sum, { type, size }) => sum + (shapeOfType(type).rows ? 0 : size), 0)
  if (!fitsRegisters(used, LIMITS.uniformVectors))
    refuse(`more than ${LIMITS.uniformVectors} vectors of uniforms`)
  if (!fitsRegisters(varyings, LIMITS.varyingVectors))
    refuse(`more than ${LIMITS.varyingVectors} vectors of varyings`)
  if (samplers > LIMITS.samplersInStage) refuse(`more than ${LIMITS.samplersInStage} samplers`)
  if (blocks.length > LIMITS.blocksInStage) refuse(`more than ${LIMITS.blocksInStage} uniform blocks`)
  if (blocks.some(({ byteLength }) => byteLength > LIMITS.blockBytes))
    refuse(`a block of more than ${LIMITS.blockBytes} bytes`)
}

/** Kernels are cached by the shader's identity, so programs that share a shader should share what is made of it. */
const adapted = new WeakMap<Shader, Shader>()

/** The vertex shader with an input for each column, and an output for each element that is captured by itself. */
function adapt(shader: Shader, captured: Port[]): Shader {
  const { reflection } = shader
  const elements = captured.filter(({ name }) => name.endsWith(']'))
  const make = (): Shader => ({
    ...shader,
    reflection: {
      ...reflection,
      inputs: reflection.inputs.flatMap(columnsOf),
      outputs: [...reflection.outputs, ...elements],
    },
  })
  if (elements.length) return make()
  if (!adapted.has(shader)) adapted.set(shader, make())
  return adapted.get(shader)!
}
