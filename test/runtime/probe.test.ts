import { readFileSync } from 'node:fs'
import { compile } from 'unplugin-softshade/compiler'
import { formatProbe, probe, probePicture } from 'unplugin-softshade/probe'
import { createContext, createTexture, render } from 'unplugin-softshade/runtime'
import { describe, expect, test } from 'vitest'
import { ENGINES } from '../engines.ts'
import { CHECKOUT, HEAD } from '../plugin/project.ts'

/** The text starts on line 4. */
function probed(text, options = {}) {
  const { shader, diagnostics } = compile(options.host ? text : HEAD + text, { probe: true, ...options })
  expect(diagnostics).toEqual([])
  return shader
}

const SIZE = { width: 8, height: 4 }
const at = (shader, pixel = [0, 0], options = {}) => probe(shader, { ...SIZE, pixel, ...options })
const stepsOf = (result) =>
  /^Steps\n([^]*?)\n\n/m
    .exec(formatProbe(result))[1]
    .split('\n')
    .map((line) => line.replace(/^ *shader:(\d+) +/, '$1 '))
const counts = (lines) => lines.map(({ line, pixels }) => [line, pixels])

function expectPictureOf(shader, options, pixels) {
  const { data, width } = render(shader, options)
  for (const [x, y] of pixels) {
    const { bytes } = probe(shader, { ...options, pixel: [x, y] })
    expect(bytes, `at ${x},${y}`).toEqual([...data.subarray((y * width + x) * 4).subarray(0, 4)])
  }
}
const everyPixel = ({ width, height }) =>
  Array.from({ length: width * height }, (_, i) => [i % width, Math.floor(i / width)])

describe.each(ENGINES)('on %s', (engine) => {
  test.each([true, false])('a pixel shows each assignment, call and round, with optimize %s', (optimize) => {
    const shader = probed(
      `struct Hit { float t; uint id; };
      bool find(float x, out Hit hit) {
        for (int i = 0; ; i++)
          if (float(i) > x) { hit = Hit(x, 4000000000u); return true; }
      }
      void main() {
        Hit hit; vec2 list[2];
        if (find(gl_FragCoord.x - 3., hit)) list[int(gl_FragCoord.x) - 2].y += hit.t;
        switch (int(gl_FragCoord.y)) { case 2: o.zx = modf(list[1] + 2., list[0]); break; default: discard; }
      }`,
      { optimize },
    )
    const result = at(shader, [3, 1], { engine })
    expect(stepsOf(result)).toEqual([
      '11 find(x = 0.5, hit = <Hit>) -> true',
      '6 i = 0',
      '6 loop of 2 rounds',
      '6 round 1',
      '7 if (false)',
      '6 i = 1',
      '6 round 2',
      '7 if (true)',
      '7 hit = Hit(t: 0.5, id: 4000000000)',
      '7 return true',
      '11 hit = Hit(t: 0.5, id: 4000000000)',
      '11 if (true)',
      '11 list[1].y = 0.5',
      '12 switch (2)',
      '12 list[0] = vec2(2, 2)',
      '12 o.zx = vec2(0, 0.5)',
      '12 break',
    ])
    expect(result).toMatchObject({ fragCoord: [3.5, 2.5], color: [0.5, 0, 0, 0], bytes: [128, 0, 0, 0] })
    expect(at(shader, [3, 0], { engine })).toMatchObject({ outcome: 'discarded', bytes: [0, 0, 0, 0] })
  })

  test('a picture counts the pixels in which each line made a fault, and not those that it handed one on in', () => {
    const shader = probed(`float root(float x) { return sqrt(x); }
      float unused() { return 1.; }
      void main() {
        vec2 p = floor(gl_FragCoord.xy);
        float a = root(p.x - 3.) + root(p.x - 5.);
        float b = a * 2.;
        float unread = 1. / p.y;
        if (p.x > 99.)
          b = log(-b);
        else if (p.x == 0.) discard;
        o = vec4(b + 0. / (p.x - 20.) / p.x);
      }`)
    const { nans, infinities, ran, neverRan } = probePicture(shader, { width: 37, height: 19, engine })
    expect(counts(nans)).toEqual([
      [4, 5 * 19],
      [14, 19],
    ])
    expect(counts(infinities)).toEqual([[10, 37]])
    expect(infinities[0].example[1]).toBe(18)
    expect(neverRan.map(({ line }) => line)).toEqual([5, 12])
    expect(counts(ran).slice(-2)).toEqual([
      [13, 37 * 19],
      [14, 36 * 19],
    ])
  })

  test('derivatives and mipmaps are those of the picture, even in a branch and past its edge', () => {
    const shader = probed(`uniform sampler2D image;
      void main() {
        vec2 p = gl_FragCoord.xy, q = p * p / 40.;
        if (int(p.x + p.y) % 3 == 0) {
          if (p.y > 1.) q *= 1.5;
          o.a = fwidth(q.x);
        }
        o.rgb = vec3(texture(image, q).r, dFdx(q.x), dFdy(q.y));
      }`)
    const context = createContext({ engine })
    const data = Uint8Array.from({ length: 1024 }, (_, i) => (i * i * 7) % 251)
    const image = createTexture({ width: 16, height: 16, data, minFilter: 'linear-mipmap-linear', context })
    const options = { width: 7, height: 5, uniforms: { image }, context }
    expectPictureOf(shader, options, everyPixel(options))
  })
})

test.each(['julia.frag', 'mercury.frag'])('pixels of %s are those that render draws', (name) => {
  const { shader } = compile(readFileSync(`${CHECKOUT}/playground/shaders/${name}`, 'utf8'), {
    probe: true,
  })
  const values = shader.reflection.uniforms.map(({ name, type }) => [
    name,
    { vec2: [6, 4], vec3: [1, 0.5, 0.2], int: 5, bool: true }[type] ?? 0.7,
  ])
  const options = { width: 6, height: 4, uniforms: Object.fromEntries(values) }
  expectPictureOf(shader, options, everyPixel(options))
})

test('a power is worked out as in the picture, where inlining has made its exponent a constant', () => {
  const shader = probed(`float power(float x, float y) { return pow(x, y); }
    void main() { o = vec4(power(-gl_FragCoord.x, 2.), power(gl_FragCoord.y, 3.), 0, 1); }`)
  expect(at(shader)).toMatchObject({ color: [0.25, 42.875, 0, 1] })
  expect(at(shader).firstNaN).toBeUndefined()
})

test.each([
  ['x / x', { made: 'NaN', operation: '/', operands: [{ value: 0 }, { value: 0 }] }],
  ['1. / x', { made: 'infinity', operation: '/', result: { type: 'float', value: Infinity } }],
  ['normalize(vec2(x)).x', { made: 'NaN', operation: 'normalize', operands: [{ value: [0, 0] }] }],
  ['inverse(turn)[0].x', { made: 'NaN', operation: 'inverse' }],
  ['max(0., sqrt(x - 1.))', { made: 'NaN', operation: 'sqrt' }],
  ['(x += 3e38, x *= 2.)', { made: 'infinity', operation: '*' }],
  ['0. / 0.', { made: 'NaN', operation: '/' }],
  ['BAD', { made: 'NaN', operation: 'constant' }],
  ['given[1]', { made: 'NaN', operation: 'given[1]' }],
  ['ROOT(x - 1.)', { made: 'NaN', operation: 'sqrt' }],
])('the source of the fault in %s is found', (expression, fault) => {
  const shader = probed(`uniform mat2 turn; uniform float given[2]; const float BAD = sqrt(-1.);
    #define ROOT(v) sqrt(v)
    void main() { float x = floor(gl_FragCoord.x); o = vec4(${expression}); }`)
  const uniforms = { given: [0, NaN] }
  const { firstNaN, firstInfinity } = at(shader, [0, 0], { uniforms })
  expect(firstNaN ?? firstInfinity).toMatchObject({ line: 6, ...fault })
  const { nans, infinities } = probePicture(shader, { ...SIZE, uniforms })
  expect((fault.made === 'NaN' ? nans : infinities).map(({ line }) => line)).toEqual([6])
})

test('a long loop keeps its ends and the round of the first NaN, even past the first size of the log', () => {
  const shader = probed(`void main() {
    for (int i = 0; i < 90000; i++) o.x += sqrt(float(80000 - i)); }`)
  const { steps, firstNaN, isCut } = at(shader)
  expect(steps[1].count).toBe(90_000)
  expect(steps[1].rounds.map(({ round }) => round)).toEqual([1, 2, 80_002, 89_999, 90_000])
  expect([firstNaN.within, isCut]).toMatchObject([[{ line: 5, round: 80_002 }], undefined])
  const short = probed('void main() { for (int i = 0; i < 20; i++) o.x += 1.; }')
  expect(at(short, [0, 0], { rounds: Infinity }).steps[1].rounds).toHaveLength(20)
})

test('an endless loop is shown, and the context goes on working', () => {
  const shader = probed('void main() { float x = gl_FragCoord.x; while (x > 4.) o.x += 1.; }')
  const { outcome, steps, endsWithin } = at(shader, [6, 0], { loopBudget: 500 })
  expect([outcome, steps[1].kind]).toEqual(['endless', 'loop'])
  expect(steps[1].count).toBeGreaterThanOrEqual(500)
  expect(endsWithin).toMatchObject([{ line: 4, round: steps[1].count }])
  expect(at(shader).outcome).toBe('drawn')
  expect(() => probePicture(shader, SIZE)).toThrow('a loop did not end')
})

test('uniforms are listed as they are read, and those that were not given are named', () => {
  const shader = probed(`struct Lamp { vec2 at; float power; }; uniform Lamp lamp; uniform mat2 turn;
    uniform sampler2D image, dead; uniform float boxed;
    void main() { vec4 unread = texture(dead, vec2(0)); o = texture(image, turn * lamp.at) * lamp.power * boxed; }`)
  const image = { width: 1, height: 1, data: Uint8Array.of(255, 0, 0, 255) }
  const uniforms = { lamp: { at: [1, 2] }, image, dead: image, boxed: { value: 3 } }
  const { reads, unset, steps } = at(shader, [0, 0], { uniforms })
  expect(unset).toEqual(['lamp.power', 'turn'])
  expect(reads.map(({ name, value }) => `${name} ${value}`)).toEqual([
    'turn 0,0,0,0',
    'lamp.at 1,2',
    'lamp.power 0',
    'boxed 3',
  ])
  expect(steps[0].value).toEqual([1, 0, 0, 1])
})

test("a host's lines are left out, and its conventions hold", () => {
  const text = 'void mainImage(out vec4 c, vec2 p) {\r\n  c = vec4(p / iResolution.xy, 0, 0);\r\n}'
  const shader = probed(`\ufeff${text}`, { host: 'shadertoy' })
  expect(stepsOf(at(shader, [3, 1]))).toEqual([
    '1 mainImage(c = <vec4>, p = vec2(3.5, 2.5))',
    '2 c = vec4(0.4375, 0.625, 0, 0)',
  ])
  expect(at(shader, [3, 1])).toMatchObject({ color: [0.4375, 0.625, 0, 1], unset: [] })
  expect(probePicture(shader, SIZE)).toMatchObject({ ran: [{ line: 2, pixels: 32 }], neverRan: [] })
})

test('the ordinary code is the same with the probe as without, and the result survives JSON', () => {
  const text = 'void main() { if (gl_FragCoord.x > 2.) o.x = sqrt(gl_FragCoord.y); }'
  const { probe: second, ...first } = probed(text)
  expect(first).toStrictEqual(compile(HEAD + text).shader)
  expect(at(JSON.parse(JSON.stringify({ ...first, probe: second })), [5, 0])).toEqual(
    at(probed(text), [5, 0]),
  )
})

test('a shader that does nothing has no steps', () => {
  expect(at(probed('void main() {}'))).toMatchObject({ steps: [], bytes: [0, 0, 0, 0] })
  expect(probePicture(probed('void main() {}'), SIZE)).toMatchObject({ ran: [], neverRan: [] })
})

test('wrong use gets a message', () => {
  const shader = probed('void main() { o = vec4(1); }')
  expect(() => at({ ...shader, probe: undefined })).toThrow('add `?probe` to its import')
  expect(() => at(shader, [8, 0])).toThrow('`pixel[0]` must be a whole number from 0 to 7, not 8.')
  expect(() => at(shader, { x: 0, y: 0 })).toThrow('`pixel` must be [x, y]')
  expect(() => at(shader, [0, 0], { uniforms: { nope: 1 } })).toThrow('No uniform `nope`')
  expect(() => probePicture(shader, { ...SIZE, pixel: [0, 0] })).toThrow(
    'Unknown probePicture option `pixel`',
  )
  const vertex = compile('void main() { gl_Position = vec4(0); }', { probe: true }).shader
  expect(() => at(vertex)).toThrow('is a vertex shader')
})
