import type { Reflection, Shader } from '../../ir/module.ts'
import type { Primitive, State, StateOptions, StateValues } from '../../kernels/draw/state.ts'
import { layOutVaryings, scalarsOf, type StoredVertex, type Varyings } from '../../kernels/draw/varyings.ts'
import { layoutOf, type Layout } from '../../kernels/shader/layout.ts'
import { surveyOf, type Survey } from '../../kernels/shader/survey.ts'
import { checkChoice, checkOptions } from '../core/errors.ts'
import { asHandle, type Handle } from '../core/handle.ts'
import { checkLink } from '../shader/link.ts'
import type { Bindings } from '../shader/uniforms.ts'
import { inputsOf, type Input } from './attributes.ts'
import type { RecordedDraw } from './batches.ts'
import { STATE_OPTIONS, stateOf, valuesOf } from './state.ts'

export interface PipelineOptions<Vertex, Fragment, Geometry = unknown> extends StateOptions {
  vertex: Shader<Vertex>
  geometry?: GeometryStage<Geometry>
  /** Left out, only depth and stencil are drawn. */
  fragment?: Shader<Fragment>
  /** The outputs that a draw can capture, in order. They may include `gl_Position`. */
  capture?: string[]
}

/** Linked shaders and fixed-function state. It belongs to no context and holds no memory there. */
export interface Pipeline<Uniforms = Record<string, unknown>> extends Handle<'pipeline'> {
  /** For the type checker alone. */
  readonly uniformTypes?: Uniforms
}

export interface PipelineState<Uniforms = unknown> extends Pipeline<Uniforms> {
  readonly internal: PipelineInternal
}

/** What `geometryStage` gives. */
export interface GeometryStage<Uniforms = Record<string, unknown>> extends Handle<'geometry stage'> {
  /** For the type checker alone. */
  readonly uniformTypes?: Uniforms
}

/** Pipelines know the geometry stage only through this. */
export interface GeometryStageState<Uniforms = unknown> extends GeometryStage<Uniforms> {
  readonly internal: {
    layout: Layout
    output: Primitive
    /** Gives the primitive to assemble, or throws if the shader takes another. */
    checkMode: (mode: Primitive | undefined) => Primitive
    link: (producer: Reflection) => LinkedGeometry
  }
}

interface LinkedGeometry {
  inputs: StoredVertex
  queue: (draw: RecordedDraw, bindings: Bindings) => void
}

export interface PipelineInternal {
  vertex: Layout
  inputs: Input[]
  fragment: Layout | undefined
  /** In the order of the stages. */
  layouts: Layout[]
  /** The primitive that is assembled. The state's is the one that is rasterized. */
  mode: Primitive
  state: State
  values: StateValues
  /** Worked out at the first draw. */
  plan: () => Plan
}

export interface Plan extends Pick<Survey, 'discards' | 'writesMemory'> {
  varyings: Varyings
  geometry: LinkedGeometry | undefined
  /** Whether a stage before the rasterizer writes to a buffer or an image. */
  writesEarly: boolean
}

/** Throws if the stages do not fit together. */
export function createPipeline<Vertex, Fragment = unknown, Geometry = unknown>(
  options: PipelineOptions<Vertex, Fragment, Geometry>,
): Pipeline<Vertex & Fragment & Geometry> {
  checkOptions('createPipeline', options, `vertex geometry fragment capture ${STATE_OPTIONS}`)
  const vertex = layoutOf(options.vertex, 'vertex')
  const fragment = options.fragment && layoutOf(options.fragment, 'fragment')
  const stage = (options.geometry as GeometryStageState | undefined)?.internal
  if (options.geometry && !stage?.link) throw new TypeError('`geometry` must be `geometryStage(shader)`.')
  const early = stage ? [vertex, stage.layout] : [vertex]
  const layouts = fragment ? [...early, fragment] : early
  checkLink(layouts.map(({ shader }) => shader as Shader))
  const state = stateOf(options)
  const mode = stage?.checkMode(options.primitive) ?? state.primitive
  if (stage) state.primitive = stage.output
  else if (mode.endsWith('adjacency'))
    throw new TypeError(`The primitive \`${mode}\` needs a geometry shader.`)
  const producer = early.at(-1)!.shader.reflection

  const captured = (options.capture ?? []).map((name) => {
    const ports = [...producer.outputs]
    for (const [builtin, type] of [
      ['gl_Position', 'vec4'],
      ['gl_PointSize', 'float'],
    ]) {
      ports.push({ name: builtin, type, size: 1, used: true, location: 0, slot: producer.builtins[builtin] })
    }
    checkChoice(
      'output to capture',
      name,
      ports.map((port) => port.name),
    )
    const port = ports.find((other) => other.name === name)!
    return Array.from({ length: scalarsOf(port) }, (_, i) => port.slot + i)
  })

  let plan: Plan | undefined
  const makePlan = (): Plan => {
    const survey = fragment && surveyOf(fragment)
    const varyings = layOutVaryings(
      producer,
      fragment?.shader.reflection,
      survey?.read,
      captured,
      state.primitive === 'points',
    )
    const geometry = stage?.link(vertex.shader.reflection)
    return {
      discards: !!survey?.discards,
      writesMemory: !!survey?.writesMemory,
      varyings,
      geometry,
      writesEarly: early.some((layout) => surveyOf(layout).writesMemory),
    }
  }
  return asHandle<PipelineState<Vertex & Fragment & Geometry>>({
    internal: {
      vertex,
      inputs: inputsOf(vertex),
      fragment,
      layouts,
      mode,
      state,
      values: valuesOf(options),
      plan: () => (plan ??= makePlan()),
    },
  })
}
