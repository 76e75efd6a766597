import { dispatch } from 'unplugin-softshade/compute'
import {
  createBuffer,
  createContext,
  createTexture,
  readBuffer,
  readPixels,
  render,
} from 'unplugin-softshade/runtime'
import { describe, expect, it } from 'vitest'
import { ENGINES, range, runCompute, shaderOf } from './shaders.ts'

const OUT = 'layout(std430) buffer Out { uint o[]; };\n'
const local = (x, y = 1, z = 1) =>
  `layout(local_size_x = ${x}, local_size_y = ${y}, local_size_z = ${z}) in;\n`
const sum = (values) => values.reduce((total, value) => total + value, 0)
/** Smaller than a batch, no multiple of one, several of them, and more than the interpreter takes at once. */
const SIZES = [1, 3, 8, 20, 64, 300, 1024]

describe.each(ENGINES)('dispatch on %s', (engine) => {
  const run = (...args) => runCompute(engine, ...args)
  /** Runs `main` on three groups of that size, where `i` is the local index and `g` the global one. */
  const runGroups = (size, globals, main, uniforms) =>
    run(
      `${local(size)}${OUT} const uint N = ${size}u; ${globals}
      void main() { uint i = gl_LocalInvocationIndex, g = gl_GlobalInvocationID.x; ${main} }`,
      3,
      { Out: new Uint32Array(size * 3) },
      uniforms,
    ).Out

  it.each([
    [1, 1, 1],
    [2, 3, 1],
    [4, 1, 2],
    [5, 3, 2],
    [8, 8, 1],
    [16, 2, 3],
    [7, 7, 7],
  ])('numbers the invocations of %ix%ix%i groups', (...size) => {
    const groups = [3, 2, 2]
    const all = size.map((side, axis) => side * groups[axis])
    const count = all[0] * all[1] * all[2]
    const { Out } = run(
      `${local(...size)}${OUT}
      uint pack(uvec3 v) { return v.x + 100u * v.y + 10000u * v.z; }
      void main() {
        uvec3 all = gl_NumWorkGroups * gl_WorkGroupSize, g = gl_GlobalInvocationID;
        uint at = 3u * (g.x + all.x * (g.y + all.y * g.z));
        o[at] += pack(gl_WorkGroupID); o[at + 1u] += pack(gl_LocalInvocationID); o[at + 2u] += gl_LocalInvocationIndex + 1u;
      }`,
      groups,
      { Out: new Uint32Array(count * 3 + 3) },
    )
    const pack = ([x, y, z]) => x + 100 * y + 10000 * z
    const expected = range(count, (i) => {
      const global = [i % all[0], Math.floor(i / all[0]) % all[1], Math.floor(i / all[0] / all[1])]
      const [x, y, z] = global.map((id, axis) => id % size[axis])
      const group = global.map((id, axis) => Math.floor(id / size[axis]))
      return [pack(group), pack([x, y, z]), x + size[0] * (y + size[1] * z) + 1]
    })
    expect(Out).toEqual([...expected.flat(), 0, 0, 0])
  })

  it('runs each group once when they are shared among many calls', () => {
    const text = `${local(3)}${OUT} void main() { o[gl_GlobalInvocationID.x + 3u * gl_NumWorkGroups.x * gl_WorkGroupID.y]++; }`
    for (const groups of [
      [1001, 3],
      [7, 429],
    ])
      expect(run(text, groups, { Out: new Uint32Array(9010) }).Out).toEqual(range(9010, (i) => +(i < 9009)))
  })

  it.each(SIZES)('makes a prefix sum with barriers in a loop, in groups of %i', (size) => {
    const sums = runGroups(
      size,
      'shared uint s[N]; uniform uint n;',
      `s[i] = g; barrier();
      for (uint step = 1u; step < n; step *= 2u) {
        uint other = i >= step ? s[i - step] : 0u;
        barrier(); s[i] += other; barrier();
      }
      o[g] = s[i];`,
      { n: size },
    )
    expect(sums).toEqual(range(size * 3, (g) => sum(range((g % size) + 1, (k) => g - k))))
  })

  it.each(SIZES)(
    'takes branches round barriers that only the data shows to be uniform, in groups of %i',
    (size) => {
      const values = runGroups(
        size,
        'shared uint s[N];',
        `s[i] = gl_WorkGroupID.x; barrier();
      uint rounds = s[N - 1u - i], v = i;
      for (uint r = 0u; r <= rounds; r++) {
        barrier();
        if (rounds == 1u) { s[i] = v + 1u; barrier(); v = s[(i + 1u) % N]; }
        else { s[i] = v * 2u; barrier(); v = s[N - 1u - i]; }
        if (i % 2u == 0u) continue;
        v += 1000u;
      }
      if (i % 3u == 0u) return;
      o[g] = v;`,
      )
      const expected = range(3, (group) => {
        let v = range(size)
        for (let round = 0; round <= group; round++) {
          const old = v
          v = range(
            size,
            (i) => (group === 1 ? old[(i + 1) % size] + 1 : old[size - 1 - i] * 2) + (i % 2) * 1000,
          )
        }
        return v.map((value, i) => (i % 3 ? value : 0))
      })
      expect(values).toEqual(expected.flat())
    },
  )

  it.each([64, 600])('lets invocations return before a barrier, in groups of %i', (size) => {
    const values = runGroups(
      size,
      'shared uint s[N];',
      `if (i >= 5u) return;
      s[i] = i + 3u; barrier();
      uint v = s[4u - i], steps = 0u;
      for (;;) { if (v == 1u) { o[g] = steps * steps + s[0] * s[1] + s[i] / 3u; break; } v = v % 2u == 0u ? v / 2u : 3u * v + 1u; steps++; }`,
    )
    // The Collatz steps of 7, 6, 5, 4 and 3.
    const first = [16, 8, 5, 2, 7].map((steps, i) => steps * steps + 12 + Math.floor((i + 3) / 3))
    expect(values).toEqual(range(size * 3, (g) => first[g % size] ?? 0))
  })

  it('ends a long way out of a loop, though some quads of the last batch are idle', () => {
    const values = runGroups(
      300,
      'shared uint s[N];',
      `s[i] = 1u; barrier(); uint v = 0u;
      for (uint x = 0u; ; x++) if (x > i % 5u) { ${'v = v * 2u + s[(i + v) % N];'.repeat(8)} v += x; break; }
      o[g] = v;`,
    )
    expect(values).toEqual(range(900, (g) => 256 + (g % 5)))
  })

  it.each([4, 512])('keeps private arrays over barriers and real calls, in groups of %i', (size) => {
    const churn = range(150, (k) => `x = (x ^ (x >> 7)) * ${2 * k + 3}u + own[x & 63u] + s[x % N];`).join(
      '\n',
    )
    const values = runGroups(
      size,
      `shared uint s[N]; uint own[64]; uint mash(uint x) { ${churn} return x; }`,
      `for (uint k = 0u; k < 64u; k++) own[(k + i) & 63u] = g + k;
      s[i] = i; uint v = g; ${'barrier(); v = mash(v);'.repeat(12)} o[g] = v;`,
    )
    const expected = range(size * 3, (g) => {
      let x = g
      for (let k = 0; k < 150 * 12; k++)
        x =
          (Math.imul(x ^ (x >>> 7), 2 * (k % 150) + 3) + g + (((x & 63) - (g % size)) & 63) + (x % size)) >>>
          0
      return x
    })
    expect(values).toEqual(expected)
  })

  it('starts shared variables at zero in every group', () => {
    expect(runGroups(32, 'shared uint s[N];', 'o[g] = s[i] + 1u; s[i] = 9u;')).toEqual(range(96, () => 1))
  })

  it('counts a histogram with atomics in shared memory and in a buffer', () => {
    const values = Uint32Array.from(range(1000, (i) => (i * i * 7 + (i >> 3)) % 16))
    const { Out } = run(
      `${local(64)}${OUT} layout(std430) readonly buffer In { uint values[]; }; shared uint bins[16];
      void main() {
        uint g = gl_GlobalInvocationID.x, i = gl_LocalInvocationIndex;
        if (g < uint(values.length())) atomicAdd(bins[values[g]], 1u);
        barrier();
        if (i < 16u) atomicAdd(o[i], bins[i]);
      }`,
      16,
      { In: values, Out: new Uint32Array(16) },
    )
    expect(Out).toEqual(range(16, (bin) => values.filter((value) => value === bin).length))
  })

  it('multiplies matrices in shared tiles', () => {
    const n = 24
    const [a, b] = [range(n * n, (i) => (i % 7) - 3), range(n * n, (i) => (i % 5) / 2)]
    const { C } = run(
      `${local(8, 8)} uniform uint n; shared float ta[8][8], tb[8][8];
      layout(std430) readonly buffer A { float a[]; }; layout(std430) readonly buffer B { float b[]; };
      layout(std430) writeonly buffer C { float c[]; };
      void main() {
        uvec2 g = gl_GlobalInvocationID.xy, l = gl_LocalInvocationID.xy; float total = 0.;
        for (uint t = 0u; t < n; t += 8u) {
          ta[l.y][l.x] = a[g.y * n + t + l.x]; tb[l.y][l.x] = b[(t + l.y) * n + g.x];
          barrier();
          for (int k = 0; k < 8; k++) total += ta[l.y][k] * tb[k][l.x];
          barrier();
        }
        c[g.y * n + g.x] = total;
      }`,
      [3, 3],
      { A: Float32Array.from(a), B: Float32Array.from(b), C: new Float32Array(n * n) },
      { n },
    )
    expect(C).toEqual(range(n * n, (i) => sum(range(n, (k) => a[i - (i % n) + k] * b[k * n + (i % n)]))))
  })

  it('applies every atomic operation once for each active invocation', () => {
    const { Out, Signed, Old } = run(
      `${local(20)}${OUT} layout(std430) buffer Signed { int low, high; }; layout(std430) buffer Old { uint old[]; };
      void main() {
        uint g = gl_GlobalInvocationID.x;
        if (g >= 30u) return;
        old[g] = atomicAdd(o[0], 1u);
        atomicAnd(o[1], ~(1u << g)); atomicOr(o[2], 1u << g); atomicXor(o[3], g);
        atomicMin(o[4], g + 5u); atomicMax(o[5], g == 7u ? 0x80000000u : g);
        atomicAdd(o[7], atomicExchange(o[6], 2u));
        if (atomicCompSwap(o[8], 4u, 6u) == 4u) atomicAdd(o[9], 1u);
        atomicMin(low, int(g) - 9); atomicMax(high, int(g) - 9);
      }`,
      2,
      {
        Out: Uint32Array.of(0, -1, 0, 0, -1, 0, 100, 0, 4, 0),
        Signed: new Int32Array(2),
        Old: new Uint32Array(30),
      },
    )
    expect(Out).toEqual([30, 0xc0000000, 0x3fffffff, 1, 5, 0x80000000, 2, 158, 6, 1])
    expect(Signed).toEqual([-9, 20])
    expect(Old.toSorted((x, y) => x - y)).toEqual(range(30))
  })

  it('hands out places with atomic counters', () => {
    const { Out, counters1 } = run(
      `${local(32)}${OUT} layout(binding = 1) uniform atomic_uint up; layout(binding = 1, offset = 8) uniform atomic_uint down;
      void main() { o[atomicCounterIncrement(up)]++; o[atomicCounterDecrement(down)] += 10u; }`,
      2,
      { Out: new Uint32Array(128), counters1: Uint32Array.of(0, 7, 128) },
    )
    expect(counters1).toEqual([64, 7, 64])
    expect(Out).toEqual(range(128, (i) => (i < 64 ? 1 : 10)))
  })

  it('lays out structs by std430, and sizes the last array by the buffer', () => {
    const { Data } = run(
      `${local(1)} struct P { vec3 at; float mass; vec2 v; };
      layout(std430) buffer Data { float count; P items[]; } data;
      void main() { data.count = float(data.items.length()); data.items[1] = P(vec3(1, 2, 3), 4., vec2(5, 6)); }`,
      1,
      { Data: new Float32Array(23) },
    )
    expect(Data).toEqual([2, ...range(11, () => 0), 1, 2, 3, 4, 5, 6, 0, 0, 0, 0, 0])
  })

  it('keeps every index inside its buffer', () => {
    const blocks = { Before: new Uint32Array(16), Out: new Uint32Array(16), After: new Uint32Array(16) }
    const result = run(
      `${local(64)}${OUT} layout(std430) buffer Before { uint p[]; }; layout(std430) buffer After { uint q[]; };
      void main() { int i = int(gl_LocalInvocationIndex) - 24; o[i] = 1u; atomicOr(o[i * 100000007], p[i] | q[i] | 1u); }`,
      1,
      blocks,
    )
    expect(result).toEqual({ Before: range(16, () => 0), Out: range(16, () => 1), After: range(16, () => 0) })
  })

  it('writes an image that the next picture samples, and a buffer that it reads', () => {
    const context = createContext({ engine })
    const image = createTexture({ width: 4, height: 2, context })
    const Out = createBuffer(4, { context })
    const paint = `${local(2, 2)}${OUT} layout(rgba8) uniform writeonly highp image2D image;
      void main() {
        ivec2 p = ivec2(gl_GlobalInvocationID.xy);
        imageStore(image, p, vec4(vec2(p) / 255., 0, 1)); atomicAdd(o[0], 1u);
      }`
    dispatch(shaderOf('compute', paint), { groups: 2, uniforms: { image, Out }, context })
    expect([...readPixels(image, { rows: 'bottom-first' }).data]).toEqual(
      range(8, (i) => [i % 4, i >> 2, 0, 255]).flat(),
    )
    const show = `${OUT} uniform sampler2D image; out vec4 color;
      void main() { color = texture(image, vec2(.875, .75)) + vec4(0, 0, float(o[o.length() - 1]) / 255., 0); }`
    const { data } = render(shaderOf('fragment', show), {
      width: 1,
      height: 1,
      uniforms: { image, Out },
      context,
    })
    expect([...data]).toEqual([3, 1, 8, 255])
  })

  it('stops a loop round a barrier that never ends', () => {
    const context = createContext({ engine })
    const Out = createBuffer(4, { context })
    const shader = shaderOf('compute', `${local(512)}${OUT} void main() { while (o[0] == 0u) barrier(); }`)
    expect(() => dispatch(shader, { groups: 1, uniforms: { Out }, loopBudget: 100, context })).toThrow(
      'test.comp: a loop did not end',
    )
  })
})

describe('dispatch', () => {
  const shader = shaderOf('compute', `${local(1)}${OUT} buffer Head { uint count; }; void main() { o[0]++; }`)

  it('does nothing for no groups', () => {
    const Out = createBuffer(4)
    dispatch(shader, { groups: [4, 0], uniforms: { Out } })
    expect(readBuffer(Out, new Uint32Array(1))[0]).toBe(0)
  })

  it.each([
    [{}, '`groups` must be a whole number'],
    [{ groups: 1.5 }, '`groups` must be a whole number'],
    [{ groups: [1, 1, 1, 1] }, '`groups.length`'],
    [{ groups: [65535, 65535] }, 'x * y * z of groups'],
    [{ groups: 1 }, 'Block `Out` of test.comp needs a buffer'],
    [{ groups: 1, uniforms: { Out: new Uint32Array(1) } }, 'needs a buffer'],
    [{ groups: 1, uniforms: { Out: createBuffer(0) } }, 'expects 4 bytes, but its buffer has 0'],
    [{ groups: 1, uniforms: { Head: createBuffer(4), count: 1 } }, 'Block `Head` is given twice'],
    [{ group: 1 }, 'Unknown dispatch option `group`'],
  ])('refuses bad options (%#)', (options, message) => {
    expect(() => dispatch(shader, options)).toThrow(message)
  })
})
