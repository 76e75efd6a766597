import type { Shader } from '../../ir/module.ts'
import { checkChoice, checkOptions } from '../errors.ts'
import { checkLink } from '../link/index.ts'
import { layoutOf, type Layout } from '../shader/layout.ts'
import { surveyOf, type Survey } from '../shader/survey.ts'
import { keyOfState, STATE_OPTIONS, stateOf, type State, type StateOptions } from './state.ts'
import { layOutVaryings, scalarsOf, type Varyings } from './varyings.ts'

export interface PipelineOptions<Vertex, Fragment> extends StateOptions {
  vertex: Shader<Vertex>
  /** Left out, only depth and stencil are drawn. */
  fragment?: Shader<Fragment>
  /** The outputs that a draw can capture, in order. They may include `gl_Position`. */
  capture?: string[]
}

/** Linked shaders and fixed-function state. It belongs to no context and holds no memory there. */
export interface Pipeline<Uniforms = Record<string, unknown>> {
  readonly internal: PipelineInternal
  readonly uniformTypes?: Uniforms
}

export interface PipelineInternal {
  vertex: Layout
  fragment: Layout | undefined
  layouts: Layout[]
  state: State
  /** Worked out at the first draw. */
  plan: () => Plan
}

export interface Plan extends Survey {
  varyings: Varyings
  /** Tell apart what the vertex kernel, and what the others, depend on. */
  vertexKey: string
  pixelKey: string
}

/** Throws if the stages do not fit together. */
export function createPipeline<Vertex, Fragment = unknown>(
  options: PipelineOptions<Vertex, Fragment>,
): Pipeline<Vertex & Fragment> {
  checkOptions('createPipeline', options, `vertex fragment capture ${STATE_OPTIONS}`)
  const vertex = layoutOf(options.vertex, 'vertex')
  const fragment = options.fragment && layoutOf(options.fragment, 'fragment')
  const layouts = fragment ? [vertex, fragment] : [vertex]
  checkLink(layouts.map(({ shader }) => shader as Shader))
  const state = stateOf(options)
  const producer = vertex.shader.reflection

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
    const survey = surveyOf(fragment?.shader)
    const varyings = layOutVaryings(
      producer,
      fragment?.shader.reflection,
      survey.read,
      captured,
      state.primitive === 'points',
    )
    const { sources, linear, flat, end, stride } = varyings
    return {
      ...survey,
      varyings,
      vertexKey: `${sources} ${stride}`,
      pixelKey: `${linear} ${flat} ${end} ${keyOfState(state)}`,
    }
  }
  return { internal: { vertex, fragment, layouts, state, plan: () => (plan ??= makePlan()) } }
}
