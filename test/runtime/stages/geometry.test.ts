import { createLayeredTarget, geometryStage } from 'unplugin-softshade/compute'
import {
  clear,
  createBuffer,
  createContext,
  createPipeline,
  createQuery,
  createTarget,
  createTexture,
  draw,
  readBuffer,
  readPixels,
  readQuery,
} from 'unplugin-softshade/runtime'
import { describe, expect, it } from 'vitest'
import { COVER, ENGINES, range, reds, shaderOf } from './shaders.ts'

const NUMBERED = shaderOf(
  'vertex',
  'flat out int id; void main() { id = gl_VertexID + 1000000 * gl_InstanceID; }',
)
const SHOW = shaderOf(
  'fragment',
  'flat in int value; out vec4 color; void main() { color = vec4(value) / 255.; }',
)
const stageOf = (text) => geometryStage(shaderOf('geometry', text))

describe.each(ENGINES)('geometry shaders on %s', (engine) => {
  const context = createContext({ engine })

  /** Gives `value` of each corner of what the shader emits. */
  function emit(layouts, main, { primitive, ...options }, room = 4000) {
    const geometry = stageOf(`${layouts} flat in int id[]; flat out int value;
      void put(int v) { value = v; EmitVertex(); } void main() { ${main} }`)
    const [capture, emitted] = [createBuffer(room * 4, { context }), createQuery({ context })]
    const pipeline = createPipeline({ vertex: NUMBERED, geometry, primitive, capture: ['value'] })
    draw(null, pipeline, { ...options, capture, emitted, context })
    const size = /triangle_strip/.test(layouts) ? 3 : /line_strip/.test(layouts) ? 2 : 1
    return [...readBuffer(capture, new Int32Array(readQuery(emitted) * size))]
  }

  const seen = (input, options) =>
    emit(
      `layout(${input}) in; layout(points, max_vertices = 6) out;`,
      'for (int i = 0; i < gl_in.length(); i++) put(id[i]);',
      options,
    ).join(' ')

  // The orders are those of the tables in section 10.1 of OpenGL ES 3.2, counted from 0.
  it.each([
    ['points', undefined, 3, '0 1 2'],
    ['lines', 'lines', 5, '0 1 2 3'],
    ['lines', 'line-strip', 3, '0 1 1 2'],
    ['lines', 'line-loop', 3, '0 1 1 2 2 0'],
    ['lines_adjacency', undefined, 9, '0 1 2 3 4 5 6 7'],
    ['lines_adjacency', 'line-strip-adjacency', 5, '0 1 2 3 1 2 3 4'],
    ['triangles', undefined, 4, '0 1 2'],
    ['triangles', 'triangle-strip', 4, '0 1 2 2 1 3'],
    ['triangles', 'triangle-fan', 4, '0 1 2 0 2 3'],
    ['triangles_adjacency', undefined, 11, '0 1 2 3 4 5'],
    ['triangles_adjacency', 'triangle-strip-adjacency', 7, '0 1 2 5 4 3'],
    ['triangles_adjacency', 'triangle-strip-adjacency', 8, '0 1 2 6 4 3 4 0 2 5 6 7'],
    ['triangles_adjacency', 'triangle-strip-adjacency', 10, '0 1 2 6 4 3 4 0 2 5 6 8 4 2 6 9 8 7'],
  ])('gives a shader for %s the vertices of %s (%i)', (input, primitive, count, expected) => {
    expect(seen(input, { primitive, count })).toBe(expected)
  })

  it('restarts strips with adjacency', () => {
    const indices = Uint8Array.of(9, 8, 7, 6, 255, 1, 2, 3, 255, 1, 2, 3, 4)
    expect(seen('lines_adjacency', { primitive: 'line-strip-adjacency', indices })).toBe('9 8 7 6 1 2 3 4')
  })

  it.each([
    ['points', [0, 1, 2, 3, 4, 5, 6, 7]],
    ['line_strip', [0, 1, 1, 2, 2, 3, 5, 6, 6, 7]],
    ['triangle_strip', [0, 1, 2, 2, 1, 3, 5, 6, 7]],
  ])('cuts %s at EndPrimitive, and drops what is short or past max_vertices', (output, expected) => {
    const main = 'for (int i = id[0]; i < 300; i++) { put(i); if (i == 3 || i == 4) EndPrimitive(); }'
    expect(emit(`layout(points) in; layout(${output}, max_vertices = 8) out;`, main, { count: 1 })).toEqual(
      expected,
    )
  })

  it('keeps instances, primitives and invocations in order, however many vertices each emits', () => {
    const values = emit(
      'layout(points, invocations = 3) in; layout(points, max_vertices = 256) out;',
      'for (int i = 0; i < (gl_PrimitiveIDIn + gl_InvocationID) % 3; i++) put(id[0] + 1000 * gl_PrimitiveIDIn + 200 * gl_InvocationID);',
      { count: 101, first: 5, instances: 3 },
    )
    const expected = range(3, (instance) =>
      range(101, (p) =>
        range(3, (call) => range((p + call) % 3, () => 1e6 * instance + 5 + 1001 * p + 200 * call)),
      ),
    )
    expect(values).toEqual(expected.flat(3))
  })

  it('says when what it emits does not fit the capture', () => {
    const layouts = 'layout(points) in; layout(points, max_vertices = 2) out;'
    expect(() => emit(layouts, 'put(1); put(2);', { count: 2 }, 3)).toThrow('Capturing needs 16 bytes')
  })

  it('expands points into quads', () => {
    const pipeline = createPipeline({
      vertex: shaderOf(
        'vertex',
        'in vec3 p; out V { float size; } v; void main() { gl_Position = vec4(p.xy, 0, 1); v.size = p.z; }',
      ),
      geometry: stageOf(`layout(points) in; layout(triangle_strip, max_vertices = 4) out;
        in V { float size; } v[]; out vec2 uv; uniform float scale;
        void main() {
          for (int i = 0; i < 4; i++) {
            uv = vec2(i & 1, i >> 1); gl_PrimitiveID = gl_PrimitiveIDIn + 1;
            gl_Position = gl_in[0].gl_Position + vec4((uv - .5) * v[0].size * scale, 0, 0); EmitVertex();
          }
        }`),
      fragment: shaderOf(
        'fragment',
        'in vec2 uv; out vec4 color; void main() { color = vec4(float(100 * gl_PrimitiveID) + uv.x * 4. + uv.y * 40.) / 255.; }',
      ),
      cull: 'back',
    })
    const color = createTexture({ width: 4, height: 4, context })
    const p = { data: Float32Array.of(-0.5, -0.5, 2, 0.75, 0.75, 1), size: 3 }
    draw(createTarget({ color }), pipeline, { attributes: { p }, count: 2, uniforms: { scale: 0.5 } })
    expect(reds(color)).toEqual([111, 113, 0, 0, 131, 133, 0, 0, 0, 0, 0, 0, 0, 0, 0, 222])
  })

  it('numbers primitives without a geometry shader, anew in each instance', () => {
    const pipeline = createPipeline({
      vertex: shaderOf(
        'vertex',
        'void main() { gl_Position = vec4(gl_VertexID / 2 - 1, gl_VertexID % 2 * 2 - 1, 0, 1); }',
      ),
      fragment: shaderOf(
        'fragment',
        'out vec4 color; void main() { color = vec4(gl_PrimitiveID + 1) / 255.; }',
      ),
      primitive: 'triangle-strip',
    })
    const color = createTexture({ width: 4, height: 1, context })
    draw(createTarget({ color }), pipeline, { count: 6, instances: 2 })
    expect(reds(color)).toEqual([1, 2, 3, 4])
  })

  it.each([
    ['cube', 1, 6],
    ['2d-array', 4, 4],
    ['3d', 3, 3],
  ])('draws into the layers of a %s texture, each with its own depth', (kind, slices, layers) => {
    const pipeline = createPipeline({
      vertex: shaderOf('vertex', COVER),
      geometry: stageOf(`layout(triangles, invocations = 9) in; layout(triangle_strip, max_vertices = 3) out;
        flat out int value; uniform int base; uniform float slope;
        void main() {
          if (gl_InvocationID == 2) return;
          for (int i = 0; i < 3; i++) {
            gl_Layer = gl_InvocationID - 1; value = base;
            gl_Position = gl_in[i].gl_Position + vec4(0, 0, slope * (float(gl_Layer) - .5), 0); EmitVertex();
          }
        }`),
      fragment: shaderOf(
        'fragment',
        'flat in int value; out vec4 color; void main() { color = vec4(value + gl_Layer) / 255.; }',
      ),
      depthTest: 'less',
    })
    const color = createTexture({ kind, width: 2, height: 2, depth: slices, context })
    const depth = createTexture({
      kind: '2d-array',
      format: 'depth32f',
      width: 2,
      height: 2,
      depth: layers,
      context,
    })
    const target = createLayeredTarget({ color, depth })
    clear(target, { color: [1, 1, 1, 1], depth: 1 })
    draw(target, pipeline, { count: 3, uniforms: { base: 10, slope: 0 } })
    draw(target, pipeline, { count: 3, uniforms: { base: 20, slope: 0.1 } })
    const shown = range(layers, (layer) => readPixels(color, { layer }).data[12])
    expect(shown).toEqual([20, 255, 12, 13, 14, 15].slice(0, layers))
  })
})

describe('pipelines with a geometry shader', () => {
  const text = 'layout(lines) in; layout(points, max_vertices = 1) out; flat out int value; void main() {}'
  const array = (depth) => createTexture({ kind: '2d-array', width: 1, height: 1, depth })

  it.each([
    [
      () => createPipeline({ vertex: NUMBERED, geometry: shaderOf('geometry', text) }),
      'geometryStage(shader)',
    ],
    [
      () => createPipeline({ vertex: NUMBERED, geometry: stageOf(text), primitive: 'points' }),
      '`lines`, `line-strip`, `line-loop`',
    ],
    [() => createPipeline({ vertex: NUMBERED, primitive: 'lines-adjacency' }), 'needs a geometry shader'],
    [
      () =>
        createPipeline({
          vertex: NUMBERED,
          geometry: stageOf(text.replace('out int', 'out uint')),
          fragment: SHOW,
        }),
      'cannot link',
    ],
    [() => geometryStage(SHOW), 'a geometry shader is needed'],
    [() => createLayeredTarget({ color: [array(2), array(3)] }), 'not 2 and 3'],
  ])('refuse what does not fit (%#)', (attempt, message) => {
    expect(attempt).toThrow(message)
  })
})
