// Times each part of the API at several sizes. Time should grow in line with the work, and memory with the buffers.
import { compile, compileFunctions } from 'unplugin-softshade/compiler'
import { bindFunction, callEach } from 'unplugin-softshade/functions'
import { native } from 'unplugin-softshade/native'
import * as gl from 'unplugin-softshade/runtime'
import { NOISES } from './noise.mjs'
import { ES3, plane } from './kit.mjs'
import { lowerQuartile, millisecondsOf, printRow, warmUp } from './measure.mjs'

const shaderOf = (stage, text) => compile(ES3 + text, { stage }).shader
const ripple = shaderOf(
  'fragment',
  'in vec2 uv; out vec4 color; void main() { color = vec4(uv, sin(40. * length(uv)), 1); }',
)
const vertex = shaderOf(
  'vertex',
  `in vec3 position; uniform vec3 place; out vec2 uv;
void main() { uv = position.xz; gl_Position = vec4(position.xz * place.z + place.xy, position.y, 1); }`,
)

/** Draws a grid of `cells` squared quads once for each of `places`, at 1280x720. */
function meshes(context, cells, places) {
  const mesh = plane(cells)
  const color = gl.createTexture({ width: 1280, height: 720, context })
  const target = gl.createTarget({ color })
  const pipeline = gl.createPipeline({ vertex, fragment: ripple })
  const attributes = { position: gl.createBuffer(mesh.attributes.position.data, { context }) }
  const indices = gl.createBuffer(mesh.indices, { context })
  const into = new Uint8Array(1280 * 720 * 4)
  return () => {
    for (const place of places) gl.draw(target, pipeline, { attributes, indices, uniforms: { place } })
    gl.readPixels(color, { into })
  }
}

/** `act(texture, bytes)` is timed on a square texture. */
const onTexture = (act, sampling) => (context, pixels) => {
  const side = Math.sqrt(pixels)
  const data = new Uint8Array(pixels * 4).map((_, i) => i * 7)
  const texture = gl.createTexture({ width: side, height: side, data, ...sampling, context })
  return () => act(texture, data)
}

const noiseOf = (hash) => compileFunctions(NOISES[hash].glsl).functions[1]
const integerNoise = noiseOf('integer')

/** `fill(points, heights, context)` is timed on that many points. */
const onPoints = (fill) => (context, count) => {
  const points = new Float32Array(count * 2).map((_, i) => (i * 0.618) % 100)
  const heights = new Float32Array(count)
  return () => fill(points, heights, context)
}

const SQUARES = [256, 1024, 4096].map((side) => side * side)

/** `prepare(context, amount)` gives the function to time. */
const JOBS = [
  {
    name: 'render',
    unit: 'pixels',
    amounts: [16 * 16, ...SQUARES],
    prepare(context, pixels) {
      const into = new Uint8Array(pixels * 4)
      return () => gl.render(ripple, { width: Math.sqrt(pixels), height: Math.sqrt(pixels), into, context })
    },
  },
  {
    name: 'readback',
    unit: 'pixels',
    amounts: SQUARES,
    prepare: onTexture((texture, into) => gl.readPixels(texture, { into })),
  },
  {
    name: 'upload',
    unit: 'pixels',
    amounts: SQUARES,
    prepare: onTexture((texture, data) => gl.updateTexture(texture, { data })),
  },
  {
    name: 'mipmaps',
    unit: 'pixels',
    amounts: SQUARES,
    prepare: onTexture((texture) => gl.generateMipmaps(texture), { minFilter: 'linear-mipmap-linear' }),
  },
  {
    name: 'mesh',
    unit: 'triangles',
    amounts: [250_000, 1_000_000],
    prepare: (context, triangles) => meshes(context, Math.round(Math.sqrt(triangles / 2)), [[0, 0, 1]]),
  },
  {
    name: 'quads',
    unit: 'draws',
    amounts: [1000, 10_000],
    prepare: (context, draws) =>
      meshes(
        context,
        1,
        Array.from({ length: draws }, (_, i) => [Math.sin(i), Math.cos(i * 0.37), 0.01]),
      ),
  },
  ...Object.entries(NOISES).flatMap(([hash, { fill }]) => {
    const noise = noiseOf(hash)
    const each = (points, into, context) => callEach(noise, [points], { into, context })
    return Object.entries({ callEach: each, JavaScript: fill }).map(([way, work]) => ({
      name: `${hash} noise, ${way}`,
      unit: 'calls',
      amounts: [1_000_000],
      prepare: onPoints(work),
    }))
  }),
  ...[undefined, { seed: 1 }].map((uniforms) => ({
    name: `noise singly${uniforms ? ', uniforms' : ''}`,
    unit: 'calls',
    amounts: [10_000],
    prepare: onPoints((points, heights, context) => {
      const bound = bindFunction(integerNoise, { uniforms, context })
      for (let i = 0; i < heights.length; i++) heights[i] = bound([points[2 * i], points[2 * i + 1]])
    }),
  })),
]

export async function wide({ subject: engine, only, rounds }) {
  const jobs = JOBS.filter((job) => only.test(job.name))
  if (!jobs.length) throw new Error(`No job matches ${only}.`)
  printRow(`${engine} on Node ${process.versions.node}`, ['ms', 'ns each', 'context MB'])
  for (const { name, unit, amounts, prepare } of jobs) {
    for (const amount of amounts) {
      const context = gl.createContext({ engine: engine === 'native' ? native : engine })
      const work = prepare(context, amount)
      await warmUp(() => millisecondsOf(work))
      // Short work is repeated, so that the clock does not count.
      const repeats = Math.ceil(5 / (await millisecondsOf(work)))
      const times = []
      for (let round = 0; round < rounds; round++) {
        times.push(
          await millisecondsOf(() => {
            for (let i = 0; i < repeats; i++) work()
          }),
        )
      }
      const time = lowerQuartile(times) / repeats
      const megabytes = context.heap.bytes.length / 2 ** 20
      printRow(`${name}, ${amount.toLocaleString('en')} ${unit}`, [
        time.toFixed(3),
        ((time * 1e6) / amount).toFixed(2),
        megabytes.toFixed(0),
      ])
    }
  }
}
