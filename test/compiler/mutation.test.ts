// Damages valid shaders at random. Whatever comes of it, `compile` must answer with a shader or with errors.
// MUTATIONS=200000 runs longer, and SEED picks other mutants.
import { expect, test } from 'vitest'
import { compile, formatDiagnostic, tokenize } from '../../src/compiler/index.ts'

const SHADERS = [
  `#extension GL_OES_standard_derivatives : enable
  precision mediump float;
  #define SCALE(x, y) ((x) * (y))
  #if defined(GL_ES) && __VERSION__ < 300
  const int N = 2 + 1;
  #else
  #error no
  #endif
  struct Lamp { vec3 tint; float gain[N]; };
  uniform Lamp lamps[2]; uniform sampler2D map; invariant varying vec2 uv;
  float shade(in Lamp l, inout vec2 p);
  void main() {
    vec2 p = uv; mat2 m = mat2(1., 0., 0., 1.);
    for (int i = 0; i < 2; i++) { if (shade(lamps[i], p) > .5) continue; else p.yx *= m; }
    gl_FragColor = p.x > 0. ? texture2D(map, p) : vec4(dFdx(p), SCALE(p, 2.));
  }
  float shade(in Lamp l, inout vec2 p) { p++; return l.gain[N - 1] * l.tint.r; }`,
  `#version 300 es
  layout(location = 0) in vec4 p; in uvec2 id; flat out int kind; centroid out mat2x3 frame;
  layout(std140, row_major) uniform View { mat4 turn; float k[3]; } view;
  const float W[] = float[](1., 2., sqrt(9.));
  int[2] pair(out float x) { x = W[id.x]; return int[2](1, int(id.y >> 1u) % 3); }
  void main() {
    float x; int a[2] = pair(x);
    switch (a[0]) { case 0: case W.length(): x = -x; default: do { x /= view.k[a[1]]; } while (x > 1.); break; }
    while (bool more = x < 0. ^^ !isnan(x)) x = modf(x, x), kind |= ~a[1];
    frame = outerProduct(p.xyz, p.st); gl_Position = view.turn * p;
  }`,
  `#version 310 es
  layout(local_size_x = 4) in;
  layout(std430, binding = 0) buffer Data { uint n; writeonly vec2 items[]; };
  layout(rgba8, binding = 1) readonly uniform highp image2D picture;
  layout(binding = 0, offset = 4) uniform atomic_uint count;
  shared float tile[gl_WorkGroupSize.x][2];
  void main() {
    tile[gl_LocalInvocationIndex][1] = imageLoad(picture, ivec2(gl_GlobalInvocationID)).g; barrier();
    items[atomicAdd(n, atomicCounterIncrement(count))] = vec2(tile[0][1], items.length());
  }`,
  `#version 450 core
  #define JOIN(a, b) a ## b
  layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
  in V { vec2 uv; flat int id; } v[]; layout(location = 1) out vec2 uv;
  struct S { vec2 v; int i[2]; }; uniform S s = { { 1, 2 }, { 3, 4 } }; float open[];
  void main() {
    precise const float k = v[0].id.x; open[2] = k;
    for (int i = 0; i < v.length(); ++i) { uv = v[i].uv + s.v * 2; gl_Position = gl_in[i].gl_Position; JOIN(Emit, Vertex)(); }
  }`,
].map((text) => tokenize(text).map((token) => token.text))

const WORDS = [
  ...new Set(SHADERS.flat()),
  'void',
  'discard',
  'gl_PerVertex',
  '0',
  '-1',
  '1e99',
  '4294967295u',
  '[]',
  '/*',
  '\\\n',
  'é',
  '__proto__',
  'constructor',
]
const OPTIONS = [
  {},
  {},
  { chunk: 'auto' },
  { chunk: true },
  { runtimeDefines: true },
  { stage: 'vertex' },
  { stage: 'fragment' },
]

function mutate(random) {
  const any = (list) => list[random(list.length)]
  const words = [...any(SHADERS)]
  for (let edits = 1 + random(3); edits > 0; edits--) {
    const at = random(words.length)
    const source = any(SHADERS)
    const from = random(source.length)
    const alike = WORDS.filter((word) => /^\w/.test(word) === /^\w/.test(words[at]))
    any([
      () => words.splice(at, 1 + random(4)),
      () => words.splice(at, 0, any(WORDS), ' '),
      () => words.splice(at, 1, any(alike)),
      () => words.splice(at, 1, any(alike)),
      () => words.splice(at, 0, ...source.slice(from, from + random(20))),
    ])()
  }
  return [words.join(''), any(OPTIONS)]
}

test('the shaders are valid as they stand', () => {
  for (const words of SHADERS) expect(compile(words.join('')).diagnostics).toEqual([])
})

test('a damaged shader gets diagnostics, never an exception', { timeout: 0 }, () => {
  let state = Number(process.env.SEED ?? 1)
  const random = (bound) =>
    Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * bound)
  const misses = []
  for (let round = Number(process.env.MUTATIONS ?? 2000); round > 0 && misses.length < 5; round--) {
    const [text, options] = mutate(random)
    try {
      const { shader, diagnostics } = compile(text, options)
      const isRefused = diagnostics.some(({ severity }) => severity === 'error')
      const isLocated = diagnostics.every((one) => one.line >= 1 && one.column >= 1 && formatDiagnostic(one))
      if (isRefused === Boolean(shader) || !isLocated) misses.push({ text, options, diagnostics })
    } catch (error) {
      misses.push({ text, options, error: error.stack.split('\n', 4) })
    }
  }
  expect(misses).toEqual([])
})
