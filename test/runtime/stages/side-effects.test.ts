// Storage buffers, images and atomics in draws, and on several threads.
import { createLayeredTarget, dispatch, geometryStage } from 'unplugin-softshade/compute'
import {
  createBuffer,
  createContext,
  createPipeline,
  createTarget,
  createTexture,
  draw,
  readBuffer,
  readPixels,
} from 'unplugin-softshade/runtime'
import { createPool } from 'unplugin-softshade/threads'
import { describe, expect, it, onTestFinished } from 'vitest'
import { canvas, cover } from '../harness.ts'
import { COVER, ENGINES, range, reds, shaderOf } from './shaders.ts'

const DATA = 'layout(std430) buffer Data { uint data[]; };'
const vertexOf = (main = '') =>
  shaderOf('vertex', `${DATA} in vec4 position; void main() { gl_Position = position; ${main} }`)
const fragmentOf = (main, head = '') =>
  shaderOf('fragment', `${head} ${DATA} out vec4 o; void main() { ${main} }`)
const wordsOf = (buffer) => [...readBuffer(buffer, new Uint32Array(buffer.byteLength / 4))]

describe.each(ENGINES)('writes from a draw on %s', (engine) => {
  const context = createContext({ engine })
  const zeros = (words) => createBuffer(words * 4, { context })

  it('come from covered pixels alone, and from none after it is discarded', () => {
    const [page, Data] = [canvas(context, 5, 3), zeros(17)]
    const fragment = fragmentOf(`
      uint at = uint(gl_FragCoord.y) * 5u + uint(gl_FragCoord.x);
      o = vec4(dFdx(gl_FragCoord.x)); atomicAdd(data[15], 1u);
      if (at == 1u) discard;
      data[at] += 1u; atomicAdd(data[16], 1u);`)
    const corners = [page.at(0, 0), page.at(3.2, 0), page.at(0, 3.2)]
    page.draw(corners, { vertex: vertexOf(), fragment }, { uniforms: { Data } })
    expect(wordsOf(Data)).toEqual([1, 0, 1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 6, 5])
  })

  it.each([
    ['', 9],
    ['layout(early_fragment_tests) in;', 0],
  ])('come from hidden pixels unless the tests are early (%#)', (head, count) => {
    const [page, Data] = [canvas(context, 3, 3), zeros(1)]
    page.draw(cover(0), { depthTest: 'less' })
    const fragment = fragmentOf('atomicAdd(data[0], 1u);', head)
    page.draw(cover(0.5), { vertex: vertexOf(), fragment, depthTest: 'less' }, { uniforms: { Data } })
    expect(wordsOf(Data)).toEqual([count])
  })

  it('come only from the vertices that the indices name', () => {
    const Data = zeros(8)
    const pipeline = createPipeline({
      vertex: shaderOf('vertex', `${DATA} void main() { data[gl_VertexID] = 1u; }`),
    })
    draw(null, pipeline, { indices: Uint8Array.of(1, 2, 4, 4, 2, 5), uniforms: { Data }, context })
    expect(wordsOf(Data)).toEqual([0, 1, 1, 0, 1, 1, 0, 0])
  })

  it('are seen by the draws after it, in any tile, and by none before it', () => {
    const [page, Data] = [canvas(context, 200, 1), zeros(2)]
    const blend = { src: 'one', dst: 'one' }
    const paint = (vertex, fragment) =>
      page.draw(
        cover(),
        { vertex: vertexOf(vertex), fragment: fragmentOf(fragment), blend },
        { uniforms: { Data } },
      )
    paint('', 'o = vec4(data[0] + data[1], 0, 0, 0);')
    paint('', 'atomicAdd(data[0], 1u); o = vec4(0);')
    paint('', 'o = vec4(0, data[0] + data[1], 0, 0);')
    paint('data[1] = data[0] + 1u;', 'o = vec4(0, 0, data[1], 0);')
    expect([...page.floats()]).toEqual(range(200, () => [0, 200, 201, 0]).flat())
  })

  it('are read by a column or a row at a time', () => {
    const Data = createBuffer(Uint32Array.from(range(70)), { context })
    const page = canvas(context, 70, 70)
    const fragment = fragmentOf(
      'o = vec4(data[int(gl_FragCoord.x)] * 2u, data[int(gl_FragCoord.y)] * 3u, 0, 0);',
    )
    page.draw(cover(), { vertex: vertexOf(), fragment }, { uniforms: { Data } })
    expect([...page.floats()]).toEqual(
      range(4900, (i) => [(i % 70) * 2, Math.floor(i / 70) * 3, 0, 0]).flat(),
    )
  })

  it('reach images and atomic counters', () => {
    const image = createTexture({ width: 2, height: 1, format: 'r32ui', context })
    const counters0 = zeros(1)
    const head = 'layout(r32ui) uniform highp uimage2D image; layout(binding = 0) uniform atomic_uint hits;'
    const fragment = fragmentOf(
      'imageAtomicAdd(image, ivec2(gl_FragCoord.x > 2., 0), 3u); atomicCounterIncrement(hits);',
      head,
    )
    canvas(context, 5, 3).draw(cover(), { vertex: vertexOf(), fragment }, { uniforms: { image, counters0 } })
    const { data } = readPixels(image)
    expect([data[0], data[data.length / 2], ...wordsOf(counters0)]).toEqual([18, 27, 15])
  })

  it('draws with the indices that a dispatch has just written', () => {
    const Data = createBuffer(new Uint32Array(3), { context })
    const pipeline = createPipeline({
      vertex: shaderOf('vertex', COVER),
      fragment: shaderOf('fragment', 'out vec4 o; void main() { o = vec4(1); }'),
    })
    const color = createTexture({ width: 1, height: 1, context })
    const target = createTarget({ color })
    draw(target, pipeline, { indices: Data })
    expect(reds(color)).toEqual([0])
    const count = `layout(local_size_x = 3) in; ${DATA} void main() { data[gl_LocalInvocationIndex] = gl_LocalInvocationIndex; }`
    dispatch(shaderOf('compute', count), { groups: 1, uniforms: { Data }, context })
    draw(target, pipeline, { indices: Data })
    expect(reds(color)).toEqual([255])
  })
})

describe('on a pool', () => {
  async function open() {
    const pool = await createPool({ threads: 3 })
    onTestFinished(pool.dispose)
    return pool
  }

  it('groups keep their shared variables apart, and no atomic is lost', async () => {
    const { context, finish } = await open()
    const Data = createBuffer(12, { context })
    const shader = shaderOf(
      'compute',
      `layout(local_size_x = 320) in; ${DATA} shared uint count;
      void main() {
        atomicAdd(count, 1u); barrier();
        atomicAdd(data[0], 1u); atomicMax(data[1], gl_GlobalInvocationID.x);
        if (count != 320u) atomicAdd(data[2], 1u);
      }`,
    )
    for (let i = 0; i < 2; i++) dispatch(shader, { groups: 2000, uniforms: { Data }, context })
    await finish()
    expect(wordsOf(Data)).toEqual([1_280_000, 639_999, 0])
  })

  it.each([createTarget, createLayeredTarget])(
    'a geometry shader gives the bytes of one thread (%#)',
    async (targetOf) => {
      const pipeline = createPipeline({
        vertex: shaderOf(
          'vertex',
          'void main() { gl_Position = vec4(sin(vec2(gl_VertexID + 7 * gl_InstanceID) * vec2(1, .37)), 0, 1); }',
        ),
        geometry: geometryStage(
          shaderOf(
            'geometry',
            `layout(points) in; layout(triangle_strip, max_vertices = 256) out; out vec4 tint;
          void main() {
            for (int i = 0; i < 4; i++) {
              gl_Layer = gl_PrimitiveIDIn % 2; tint = vec4(abs(gl_in[0].gl_Position.xy), i & 1, .5);
              gl_Position = gl_in[0].gl_Position + .05 * vec4(i & 1, i >> 1, 0, 0); EmitVertex();
            }
          }`,
          ),
        ),
        fragment: shaderOf('fragment', 'in vec4 tint; out vec4 o; void main() { o = tint; }'),
        blend: { src: 'src-alpha', dst: 'one-minus-src-alpha' },
      })
      const paint = (context) => {
        const color = createTexture({ kind: '2d-array', width: 150, height: 150, depth: 2, context })
        draw(targetOf({ color }), pipeline, { count: 1500, instances: 2 })
        return () => Buffer.concat([0, 1].map((layer) => new Uint8Array(readPixels(color, { layer }).data)))
      }
      const pool = await open()
      const [alone, shared] = [createContext(), pool.context].map(paint)
      await pool.finish()
      expect(new Set(alone()).size).toBeGreaterThan(100)
      expect(shared().equals(alone())).toBe(true)
    },
  )
})
