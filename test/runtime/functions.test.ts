import { compileFunctions } from 'unplugin-softshade/compiler'
import { bindFunction, call, callEach } from 'unplugin-softshade/functions'
import { createContext, createTexture } from 'unplugin-softshade/runtime'
import { describe, expect, it } from 'vitest'
import { ENGINES, range } from './stages/shaders.ts'

const { functions, diagnostics } = compileFunctions(`
  uniform float scale;
  uniform sampler2D heights;
  struct Ray { vec3 origin; vec3 direction; };
  struct Hit { bool found; float distance; ivec2 cell; };
  float size(float x) { return abs(x); }
  int size(int x) { return -1; }
  float size(vec2 p) { return length(p); }
  float size(vec3 p) { return length(p); }
  float scaled(float x) { return x * scale + 1.; }
  float height(vec2 p) { return texture(heights, p).r; }
  float split(float x, out int whole, inout vec2 total) { whole = int(x); total += x; return fract(x); }
  void halve(uint x, out uint result) { result = x / 2u; }
  bool named(out float result) { result = 2.; return true; }
  Hit trace(Ray ray) {
    float t = -ray.origin.y / ray.direction.y;
    return Hit(t > 0., t, ivec2((ray.origin + t * ray.direction).xz));
  }
  float[3] reversed(float[3] list) { return float[3](list[2], list[1], list[0]); }
  bvec2 flipped(bvec2 flags) { return not(flags); }
  vec2 turn2(vec2 v) { return v.yx; }
  vec3 turn3(vec3 v) { return v.yzx; }
  vec4 turn4(vec4 v) { return v.yzwx; }
  mat3 turn9(mat3 m) { return mat3(m[0].yz, m[1], m[2], m[0].x); }
  vec3 along(vec3 p, vec3 direction, float t) { return p + direction * t; }
  int collatz(int n) { int steps = 0; for (; n != 1; steps++) n = n % 2 == 0 ? n / 2 : 3 * n + 1; return steps; }
  float ratio(float a, float b) { return a / b; }
  float lit(float x) { return x * lightFromTheIncluder; }
`)
const glsl = Object.fromEntries(functions.map((func) => [func.name, func]))

it('compiles the functions', () => {
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([])
})

describe.each(ENGINES)('functions on %s', (engine) => {
  const context = createContext({ engine })
  const bind = (name, options) => bindFunction(glsl[name], { context, ...options })
  const each = (name, args, options) => callEach(glsl[name], args, { context, ...options })

  it('picks an overload by shape, and floats before integers', () => {
    const size = bind('size')
    expect([size(-2), size([3, 4]), size(Float32Array.of(2, 3, 6)), size(-7)]).toEqual([2, 5, 7, 7])
    expect(bind('size', { overload: 'int' })(2)).toBe(-1)
  })

  it('gives out and inout parameters beside the result', () => {
    expect(bind('split')(2.25, [1, 2])).toEqual({ result: 0.25, whole: 2, total: [3.25, 4.25] })
    expect(bind('halve')(0xfffffffe)).toEqual({ result: 0x7fffffff })
    expect(bind('named')()).toEqual({ return: true, result: 2 })
  })

  it('passes structs, arrays and booleans', () => {
    expect(bind('trace')({ origin: [1, 4, 2], direction: [1, -2, -3] })).toEqual({
      found: true,
      distance: 2,
      cell: [3, -4],
    })
    expect(bind('reversed')([1, 2, 3])).toEqual([3, 2, 1])
    expect(bind('flipped')([true, false])).toEqual([false, true])
  })

  it('reads uniforms anew for each call, and keeps them from other callers', () => {
    const uniforms = { scale: 2 }
    const [scaled, plain] = [bind('scaled', { uniforms }), bind('scaled')]
    expect([plain(3), scaled(3), plain(3), plain(3)]).toEqual([1, 7, 1, 1])
    uniforms.scale = 10
    expect(scaled(3)).toBe(31)
    expect([...each('scaled', [Float32Array.of(1, 2)], { uniforms })]).toEqual([11, 21])
  })

  it('samples textures', () => {
    const heights = createTexture({
      width: 2,
      height: 1,
      format: 'r32f',
      data: Float32Array.of(10, 20),
      context,
    })
    expect(bind('height', { uniforms: { heights } })([0.5, 0.5])).toBe(15)
    expect([...each('height', [Float32Array.of(0, 0, 0.5, 0, 1, 0)], { uniforms: { heights } })]).toEqual([
      10, 15, 20,
    ])
  })

  it.each([2, 3, 4, 9])('maps values of %i scalars, at any count', (width) => {
    for (const count of [0, 1, 5, 2048, 4099]) {
      const result = each(`turn${width}`, [Float32Array.from(range(count * width))])
      expect([...result]).toEqual(range(count * width, (i) => i - (i % width) + ((i + 1) % width)))
    }
  })

  it('gives every call the arguments that are no typed arrays', () => {
    const into = new Float32Array(6)
    expect(each('along', [[1, 1, 1], [0, 1, 2], Float64Array.of(1, 2)], { into })).toBe(into)
    expect([...into]).toEqual([1, 2, 3, 1, 3, 5])
  })

  it('maps structs member by member', () => {
    expect(each('trace', [{ origin: Float32Array.of(1, 4, 2, 0, -2, 0), direction: [1, -2, -3] }])).toEqual({
      found: Uint8Array.of(1, 0),
      distance: Float32Array.of(2, -1),
      cell: Int32Array.of(3, -4, -1, 3),
    })
    expect(each('halve', [Uint32Array.of(0xffffffff)])).toEqual({ result: Uint32Array.of(0x7fffffff) })
  })

  it('picks an overload by the kind and length of the arrays, or says that it cannot', () => {
    expect([...each('size', [Int32Array.of(5)])]).toEqual([-1])
    expect(() => each('size', [Float32Array.of(3, 4)])).toThrow('needs the `overload` option')
    expect([...each('size', [Float32Array.of(3, 4)], { overload: 'vec2' })]).toEqual([5])
  })

  it('runs loops only for the calls that were asked for, and stops one that does not end', () => {
    expect([...each('collatz', [Int32Array.of(27, 1, 6)])]).toEqual([111, 0, 8])
    expect(() => bind('collatz', { loopBudget: 500 })(0)).toThrow('collatz: a loop did not end')
    expect(bind('collatz')(27)).toBe(111)
  })

  it('gives the same NaN on both engines', () => {
    expect(new Uint32Array(each('ratio', [Float32Array.of(0), 0]).buffer)[0]).toBe(0x7fc00000)
  })
})

describe('calls', () => {
  it('need no options', () => {
    expect([call(glsl.size, [6, 8]), call(glsl.size, [5, 12])]).toEqual([10, 13])
  })

  it.each([
    [() => call(glsl.lit, 1), /`lit` cannot be called: .*lightFromTheIncluder/],
    [() => call(glsl.size, [1, 2, 3, 4]), 'there are `size(float)`, `size(vec2)`, `size(vec3)`, `size(int)`'],
    [() => call(glsl.size), 'does not take these arguments'],
    [() => call(glsl.collatz, 1.5), 'there is `collatz(int)`'],
    [() => call(glsl.trace, { origin: [0, 0, 0] }), 'trace(Ray)'],
    [() => call(Math.sin, 1), 'Expected a function that a GLSL file exports'],
    [() => bindFunction(glsl.size, { overload: 'vec4' }), 'has no overload `vec4`'],
    [() => callEach(glsl.ratio, [new Float32Array(2), new Float32Array(3)]), 'the same count'],
    [() => callEach(glsl.collatz, [new Float32Array(2)]), 'typed arrays of its types'],
    [() => callEach(glsl.turn2, [new Float32Array(2)], { into: new Float32Array(3) }), 'Float32Array of 2'],
  ])('refuse what does not fit (%#)', (attempt, message) => {
    expect(attempt).toThrow(message)
  })
})
