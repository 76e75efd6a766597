// Draws a demo's steps with the package's runtime.
import { dispatch } from 'unplugin-softshade/compute'
import { probe, type PixelProbe } from 'unplugin-softshade/probe'
import {
  clear,
  createBuffer,
  createPipeline,
  createTarget,
  createTexture,
  draw,
  type Shader,
} from 'unplugin-softshade/runtime'
import { createPool, type PoolOptions } from 'unplugin-softshade/threads'
import {
  declares,
  type Draw,
  type Image,
  type ShaderFiles,
  type Size,
  type Step,
  type Storage,
  type Uniforms,
} from '../gallery/demo.ts'
import { once, type Device } from './device.ts'

interface SoftwareDevice extends Device {
  /** The shaders must be compiled for the probe. */
  probe: (steps: Step[], pixel: [number, number]) => PixelProbe
}

export async function openSoftware(
  files: ShaderFiles,
  size: Size,
  options: PoolOptions,
): Promise<SoftwareDevice> {
  const pool = await createPool(options)
  const { context, threads } = pool
  const into = new Uint8ClampedArray(size.width * size.height * 4)

  const textureOf = once(({ texture }: Image) => createTexture({ ...texture, context }))
  const storageOf = once(({ bytes }: Storage) => createBuffer(bytes, { context }))
  const bufferOf = once((data: ArrayBufferView) => createBuffer(data, { context }))
  const pipelineOf = once(({ vertex, fragment, cull }: Draw['pipeline']) =>
    createPipeline({
      vertex: files[vertex].shader,
      fragment: fragment ? files[fragment].shader : undefined,
      depthTest: 'less',
      cull,
    }),
  )
  const color: Image = { texture: { ...size, samples: 4 } }
  const pictureDepth: Image = { texture: { ...size, samples: 4, format: 'depth24' } }
  const targetOf = once((depth: Image) =>
    createTarget({ color: depth === pictureDepth ? textureOf(color) : undefined, depth: textureOf(depth) }),
  )

  /** Leaves out what the shaders do not declare, which the runtime would take for a typing error. */
  function bind(uniforms: Uniforms, ...names: (string | undefined)[]): Record<string, unknown> {
    const bound: Record<string, unknown> = {}
    for (const [name, value] of Object.entries(uniforms)) {
      if (!names.some((file) => file && declares(files[file].shader, name))) continue
      if (typeof value !== 'object' || Array.isArray(value)) bound[name] = value
      else bound[name] = 'texture' in value ? textureOf(value) : storageOf(value)
    }
    return bound
  }

  function record({ draws, depth = pictureDepth, background }: Extract<Step, { draws: unknown }>): void {
    const target = targetOf(depth)
    clear(target, { color: background, depth: 1 })
    for (const { pipeline, mesh, uniforms } of draws) {
      const { inputs } = files[pipeline.vertex].shader.reflection
      const attributes = Object.entries(mesh.attributes)
        .filter(([name]) => inputs.some((input) => input.name === name))
        .map(([name, { data, size }]) => [name, { data: bufferOf(data), size }])
      draw(target, pipelineOf(pipeline), {
        attributes: Object.fromEntries(attributes),
        indices: bufferOf(mesh.indices),
        uniforms: bind(uniforms, pipeline.vertex, pipeline.fragment),
      })
    }
  }

  /** Records the steps up to one that renders, and gives that one's shader and options. */
  function prepare(steps: Step[]): [Shader, Size & { uniforms: Record<string, unknown> }] | undefined {
    for (const step of steps) {
      if ('draws' in step) record(step)
      else if ('dispatch' in step) {
        const uniforms = bind(step.uniforms, step.dispatch)
        dispatch(files[step.dispatch].shader, { groups: step.groups, uniforms, context })
      } else return [files[step.render].shader, { ...size, uniforms: bind(step.uniforms, step.render) }]
    }
  }

  return {
    label: pool.fallback ?? (threads > 1 ? `${threads} threads` : '1 thread'),
    async frame(steps) {
      const last = prepare(steps)
      const drawing = last
        ? pool.render(last[0], { ...last[1], into })
        : pool.readPixels(textureOf(color), { into })
      return (await drawing).data
    },
    probe(steps, pixel) {
      const last = prepare(steps)
      if (!last)
        throw new Error('The probe follows a shader that covers the picture, and this demo draws meshes.')
      return probe(last[0], { ...last[1], pixel, context })
    },
    dispose: pool.dispose,
  }
}
