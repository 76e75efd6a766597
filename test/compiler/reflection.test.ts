import { expect, test } from 'vitest'
import { compiled } from './front-end.ts'

const reflect = (...args) => compiled(...args).reflection
const pick = (list, ...keys) => list.map((item) => keys.map((key) => item[key] ?? '-').join(' '))

test('uniforms are spelt out, and only what the code reads is used', () => {
  const { uniforms, uniformBytes } = reflect(
    300,
    `struct Lamp { vec3 tint; mediump float gain[2]; sampler2D map; };
     uniform Lamp lamps[2]; uniform mat3 turn; uniform samplerCube sky; out vec4 o;
     | vec3 dead = turn[0]; o = vec4(lamps[1].tint, 1) * texture(lamps[1].map, vec2(0));`,
  )
  expect(pick(uniforms, 'name', 'type', 'size', 'offset', 'location', 'precision', 'used')).toEqual([
    'lamps[0].tint vec3 1 0 0 highp false',
    'lamps[0].gain float 2 12 1 mediump false',
    'lamps[0].map sampler2D 1 0 3 lowp false',
    'lamps[1].tint vec3 1 20 4 highp true',
    'lamps[1].gain float 2 32 5 mediump false',
    'lamps[1].map sampler2D 1 1 7 lowp true',
    'turn mat3 1 40 8 highp false',
    'sky samplerCube 1 2 9 lowp false',
  ])
  expect(uniformBytes).toBe(76)
})

const MEMBERS =
  'float a; vec2 b; vec3 c; float d; S e; float f[2]; mat2x3 g; layout(row_major) mat2x3 h; S i[2];'

test.each([
  ['std140', [0, 8, 16, 28, 32, 40, 48, 80, 112, 160, 168, 176, 184], [16, 16, 16], 192],
  ['std430', [0, 8, 16, 28, 32, 40, 48, 64, 96, 120, 128, 136, 144], [4, 16, 8], 160],
])('%s', (packing, offsets, strides, byteLength) => {
  const [block] = reflect(
    310,
    `struct S { int x; bvec2 y; }; layout(${packing}) buffer B { ${MEMBERS} }; |`,
  ).blocks
  const [f, g, h] = block.members.slice(6)
  expect(block.members.map(({ offset }) => offset)).toEqual(offsets)
  expect([f.arrayStride, g.matrixStride, h.matrixStride]).toEqual(strides)
  expect(block.byteLength).toBe(byteLength)
})

test('arrays of blocks, open arrays and counters', () => {
  const { blocks, workGroupSize } = reflect(
    310,
    `layout(local_size_x = 8, local_size_y = 2) in;
     struct P { vec3 at; float mass; vec2 v; };
     layout(binding = 2) uniform U { float k; } u[2];
     layout(std430) buffer B { uint n; P items[]; };
     layout(binding = 1, offset = 8) uniform atomic_uint a;
     layout(binding = 1) uniform atomic_uint b[2];
     | items[n].mass = u[1].k;`,
    'compute',
  )
  expect(workGroupSize).toEqual([8, 2, 1])
  expect(pick(blocks, 'name', 'kind', 'binding', 'byteLength', 'used')).toEqual([
    'U[0] uniform 2 16 false',
    'U[1] uniform 3 16 true',
    'B storage - 16 true',
    'counters1 counters 1 20 false',
  ])
  expect(pick(blocks[2].members, 'name', 'offset', 'topLevelStride')).toEqual([
    'n 0 -',
    'items[0].at 16 32',
    'items[0].mass 28 32',
    'items[0].v 32 32',
  ])
  expect(pick(blocks[3].members, 'name', 'offset')).toEqual(['a 8', 'b 12'])
})

test('inputs without a location go around those that have one', () => {
  const { inputs } = reflect(
    300,
    'in vec2 a; in mat3 m; layout(location = 2) in vec4 p; | gl_Position = p;',
    'vertex',
  )
  expect(pick(inputs, 'name', 'location', 'slot', 'used')).toEqual([
    'a 0 0 false',
    'm 3 2 false',
    'p 2 11 true',
  ])
})

test("a geometry shader's inputs repeat member by member", () => {
  const { inputs, builtins, geometry } = reflect(
    320,
    `layout(triangles, invocations = 2) in; layout(line_strip, max_vertices = 4) out;
     in V { vec2 uv; flat int id; } v[];
     | gl_Position = gl_in[2].gl_Position; EmitVertex();`,
    'geometry',
  )
  expect(geometry).toEqual({ input: 'triangles', output: 'line_strip', maxVertices: 4, invocations: 2 })
  expect(pick(inputs, 'name', 'slot', 'interpolation')).toEqual(['V.uv 0 -', 'V.id 6 flat'])
  expect(builtins).toEqual({ 'gl_in.gl_Position': 9, gl_Position: 0 })
})

test("a uniform's initialiser is its default", () => {
  const { uniforms } = reflect(330, 'struct S { vec2 v; bool b; }; uniform S s = S(vec2(1, 2) / 4, true); |')
  expect(uniforms.map((uniform) => uniform.default)).toEqual([[0.25, 0.5], [1]])
})
