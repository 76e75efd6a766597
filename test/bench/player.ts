// Plays benchmark scenes on the built package. It only translates a scene into calls of the public API.
import { compile, formatDiagnostic } from 'unplugin-softshade/compiler'
import { dispatch, geometryStage } from 'unplugin-softshade/compute'
import {
  clear,
  createBuffer,
  createContext,
  createPipeline,
  createTarget,
  createTexture,
  dispose,
  draw,
  readPixels,
} from 'unplugin-softshade/runtime'
import { native, nativeAvx2 } from 'unplugin-softshade/native'
import { createPool } from 'unplugin-softshade/threads'

const STAGES = ['vertex', 'geometry', 'fragment', 'compute']

function compileStage(stage, source) {
  const { shader, diagnostics } = compile(source, { stage })
  if (!shader) throw new Refusal(diagnostics.map((diagnostic) => formatDiagnostic(diagnostic)).join('\n'))
  return shader
}

class Refusal extends Error {}

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object ?? {}).map(([key, value]) => [key, change(value, key)]))

const pipelineOf = (stages, state) =>
  createPipeline({ ...stages, geometry: stages.geometry && geometryStage(stages.geometry), ...state })

function check(sources, link) {
  let stages
  try {
    stages = mapValues(sources, (source, stage) => compileStage(stage, source))
    if (link && !stages.compute) pipelineOf(stages)
    return { ok: true, log: '' }
  } catch (error) {
    if (!stages && !(error instanceof Refusal)) throw error
    return { ok: false, log: error.message }
  }
}

/** Remembers what `make` gave for each key, as an app keeps its shaders and buffers. */
function once(make) {
  const made = new Map()
  return Object.assign((key) => made.get(key) ?? made.set(key, make(key)).get(key), { made })
}

function load(scene, context) {
  const { width, height, samples } = scene
  const textures = mapValues(scene.textures, (texture) =>
    createTexture({ ...texture, rows: 'bottom-first', context }),
  )
  const bufferOf = once((data) => createBuffer(data, { context }))
  const shaderOf = Object.fromEntries(
    STAGES.map((stage) => [stage, once((source) => compileStage(stage, source))]),
  )

  const onPicture = (pass) => !pass.color && !pass.depth
  const tests = scene.passes
    .filter(onPicture)
    .some((pass) => pass.draws.some((each) => each.depthTest || each.stencil))
  const color = createTexture({ width, height, samples, context })
  const depth = tests
    ? createTexture({ width, height, samples, format: 'depth24-stencil8', context })
    : undefined
  const picture = createTarget({ color, depth })
  clear(picture, { depth: 1 })

  function prepare(given, previous) {
    const {
      attributes,
      indices,
      count,
      instances,
      uniforms,
      uniformBlocks,
      viewport,
      scissor,
      storage,
      groups,
      vertex,
      geometry,
      fragment,
      compute,
      ...state
    } = given
    const stages = Object.fromEntries(
      Object.entries({ vertex, geometry, fragment, compute }).flatMap(([stage, source]) =>
        source ? [[stage, shaderOf[stage](source)]] : [],
      ),
    )
    const stateText = JSON.stringify(state)
    const isAlike =
      previous?.stateText === stateText && STAGES.every((stage) => previous.given[stage] === given[stage])
    const pipeline = stages.compute ?? (isAlike ? previous.pipeline : pipelineOf(stages, state))

    // A scene may name what its shaders lack, which the product would take for a typing error.
    const declared = (given, list) => {
      const names = new Set(
        Object.values(stages).flatMap(({ reflection }) => reflection[list].map(({ name }) => name)),
      )
      return Object.fromEntries(
        Object.entries(given ?? {}).filter(
          ([name]) => names.has(name) || names.has(name.replace(/\[\d+\]$/, '')),
        ),
      )
    }
    const blocks = mapValues(declared(uniformBlocks, 'blocks'), (data) => bufferOf(data))
    const moving = []
    const values = mapValues(declared(uniforms, 'uniforms'), (uniform, name) => {
      if (uniform.texture) return textures[uniform.texture]
      const numbers = fitted(uniform.value ?? uniform, name, stages)
      if (uniform.perFrame)
        moving.push({
          numbers,
          value: Float64Array.from(uniform.value),
          perFrame: Float64Array.from(uniform.perFrame),
        })
      return numbers
    })
    for (const { reflection } of Object.values(stages)) {
      for (const { kind, name, binding } of reflection.blocks)
        if (kind === 'storage') values[name] = bufferOf(storage[binding])
    }
    if (compute)
      return {
        given,
        stateText,
        pipeline,
        options: { groups, uniforms: { ...values, ...blocks }, context },
        moving,
      }
    const inputs = Object.entries(attributes ?? {}).filter(([name]) =>
      stages.vertex.reflection.inputs.some((input) => input.name === name),
    )
    const options = {
      attributes: Object.fromEntries(
        inputs.map(([name, attribute]) => [name, { ...attribute, data: bufferOf(attribute.data) }]),
      ),
      indices: indices && bufferOf(indices),
      uniforms: { ...values, ...blocks },
      count,
      instances,
      viewport,
      scissor,
    }
    return { given, stateText, pipeline, options, moving }
  }

  const passes = scene.passes.map((pass) => {
    let previous
    return {
      target: onPicture(pass)
        ? picture
        : createTarget({ color: pass.color?.map((name) => textures[name]), depth: textures[pass.depth] }),
      clear: pass.clear,
      draws: pass.draws.map((given) => (previous = prepare(given, previous))),
    }
  })

  const into = new Uint8Array(width * height * 4)
  return {
    record(index) {
      for (const pass of passes) {
        if (pass.clear) clear(pass.target, pass.clear)
        for (const { pipeline, options, moving } of pass.draws) {
          for (const { numbers, value, perFrame } of moving) {
            for (let i = 0; i < numbers.length; i++) numbers[i] = value[i] + perFrame[i] * index
          }
          if (options.groups) dispatch(pipeline, options)
          else draw(pass.target, pipeline, options)
        }
      }
    },
    read: (reader) => reader(color, { rows: 'bottom-first', into }),
    dispose: () =>
      dispose(...Object.values(textures), ...bufferOf.made.values(), color, ...(depth ? [depth] : [])),
  }
}

/** OpenGL drops the elements past an array's end, and the fraction of a number given for an integer. */
function fitted(numbers, name, stages) {
  const [, stem, first = 0] = /^(.*?)(?:\[(\d+)\])?$/.exec(name)
  const uniforms = Object.values(stages).flatMap(({ reflection }) => reflection.uniforms)
  const { type, size } = uniforms.find((uniform) => uniform.name === name || uniform.name === stem)
  const [columns = 1, rows = type.startsWith('mat') ? columns : 1] = type.match(/\d/g) ?? []
  const Kind = { i: Int32Array, u: Uint32Array }[type[0]] ?? Float32Array
  return Kind.from(numbers).slice(0, (size - first) * columns * rows)
}

export async function open({ engine: name, threads }) {
  const engine = [native, nativeAvx2].find((one) => one.name === name) ?? name
  if (engine.fallback) throw new Error(`The native engine cannot run here. ${engine.fallback}`)
  const pool = threads > 1 ? await createPool({ threads, engine }) : undefined
  const context = pool?.context ?? createContext({ engine })
  return {
    check,
    load(scene) {
      const loaded = load(scene, context)
      return {
        frame(index) {
          loaded.record(index)
          return pool ? loaded.read(pool.readPixels).then(({ data }) => data) : loaded.read(readPixels).data
        },
        dispose: loaded.dispose,
      }
    },
    close: () => pool?.dispose(),
  }
}
