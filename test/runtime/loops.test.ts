import { render } from 'unplugin-softshade/runtime'
import { describe, expect, test } from 'vitest'
import { canvas, contexts, cover, fragmentOf, onEvery, range, rendered, sketch, vertexOf } from './harness.ts'

const ENDLESS = 'float x = 0.; while (x >= 0.) x = abs(sin(x + k));'
const ENDED = /test\.(frag|vert): a loop did not end.*`loopBudget`/

describe('the loop budget', () => {
  test.each(contexts)('ends an endless loop on $engine', (context) => {
    const shader = fragmentOf(
      'uniform float k;',
      'float x = gl_FragCoord.x; while (x > 0.) x += k; o = vec4(x);',
    )
    const loopBudget = context.engine === 'interpreter' ? 20_000 : undefined
    expect(() => render(shader, { width: 64, height: 64, loopBudget, context })).toThrow(ENDED)
    expect(render(shader, { width: 1, height: 1, uniforms: { k: -1 }, context }).data[0]).toBe(0)
  })

  test.each(contexts)('ends a tree of calls without a loop on $engine', (context) => {
    const tree = (depth) => {
      const level = (i) => `float f${i + 1}(float a) { return f${i}(a) + f${i}(a + 1.); }`
      return fragmentOf(
        `float f0(float a) { return step(0., a); }${range(depth).map(level).join('')}`,
        `o = vec4(f${depth}(gl_FragCoord.x) / ${2 ** depth}. * .2);`,
      )
    }
    const options = { width: 1, height: 1, loopBudget: 10_000, context }
    expect(() => render(tree(40), options)).toThrow(ENDED)
    expect([...render(tree(13), options).data]).toEqual([51, 51, 51, 51])
  })

  test('lets an honest loop of 500,000 rounds finish', () => {
    const shader = fragmentOf(
      'uniform int n;',
      'uint sum = 0u; for (int i = 0; i < n; i++) sum += uint(i); o = vec4(uvec4(sum) >> uvec4(0, 8, 16, 24) & 255u) / 255.;',
    )
    const sum = Uint32Array.of((500_000 * 499_999) / 2)
    expect(rendered(shader, { uniforms: { n: 500_000 } })).toEqual([...new Uint8Array(sum.buffer)])
  })

  test.each(contexts)('counts nested loops together on $engine, and anew for each pixel', (context) => {
    const shader = fragmentOf(
      'uniform int n;',
      'for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) o = mod(o + 1., 256.); o /= 255.;',
    )
    const options = { width: 40, height: 40, loopBudget: 1000, context }
    expect(() => render(shader, { ...options, uniforms: { n: 40 } })).toThrow(ENDED)
    expect(render(shader, { ...options, uniforms: { n: 21 } }).data.at(-1)).toBe((21 * 21) % 256)
  })

  test.each(contexts)('ends either stage of a draw on $engine, and the target stays usable', (context) => {
    const view = canvas(context, 2, 1)
    const stages = [
      { vertex: vertexOf('uniform float k;', `${ENDLESS} gl_Position.z = x;`) },
      { fragment: fragmentOf('uniform float k;', `${ENDLESS} o = vec4(x);`) },
    ]
    for (const state of stages) {
      expect(() => {
        view.draw(cover(), state, { loopBudget: 1000 })
        view.floats()
      }).toThrow(ENDED)
      view.draw(cover())
      expect(sketch(view.floats(), 2)).toEqual(['11'])
    }
  })

  test('ignores a loop that is endless only outside the picture, or after discard', () => {
    const spin = 'float x = 0.; while (gl_FragCoord.x > 1. && x >= 0.) x += 1.; o = vec4(x + .2);'
    expect(rendered(fragmentOf('', spin))).toEqual([51, 51, 51, 51])
    expect(rendered(fragmentOf('', `if (gl_FragCoord.x > 1.) discard; ${spin}`), { width: 2 })).toEqual([
      51, 51, 51, 51, 0, 0, 0, 0,
    ])
  })
})

describe('each lane has a budget of its own', () => {
  const compiled = contexts.filter(({ engine }) => engine !== 'interpreter')
  const redOf = (shader, options) =>
    compiled.map((context) => render(shader, { ...options, context }).data.at(-4))

  test('so lanes that take turns in a long loop all finish', () => {
    const shader = fragmentOf(
      '',
      `int me = int(gl_FragCoord.x) + 16 * int(gl_FragCoord.y), count = 0;
      for (int j = 0; j < 256; j++) if (j == me) for (int k = 0; k < 5000; k++) count += 1 + me / 256;
      o = vec4(count / 100) / 255.;`,
    )
    for (const loopBudget of [undefined, 5256])
      expect(redOf(shader, { width: 16, height: 16, loopBudget })).toEqual(compiled.map(() => 50))
    expect(() => redOf(shader, { width: 16, height: 16, loopBudget: 5255 })).toThrow(ENDED)
  })

  const nest = (samples, bounces, steps) =>
    fragmentOf(
      '',
      `int count = 0;
      for (int i = 0; i < ${samples}; i++) for (int j = 0; j < ${bounces}; j++) for (int k = 0; k < ${steps}; k++) {
        if (++count < int(gl_FragCoord.x)) break;
      }
      o = vec4(count >> 20) / 255.;`,
    )

  test('which a path tracer of 4096 samples, 8 bounces and 512 steps stays within', () => {
    expect(redOf(nest(4096, 8, 512), { width: 1, height: 1 })).toEqual(compiled.map(() => 16))
  })

  test('and a nest that would run for hours does not', () => {
    const options = { width: 1, height: 1, context: compiled.at(-1) }
    expect(() => render(nest(100_000, 100_000, 100_000), options)).toThrow(ENDED)
  })

  test('and lanes that are discarded, outside the picture or outside the triangle keep no counted loop going', () => {
    const count =
      'int sum = 0; for (int k = 0; k < n; k++) for (int j = 0; j < n; j += 4) sum++; o = vec4(sum) / 255.;'
    const discarding = fragmentOf(
      '',
      `int n = gl_FragCoord.x < 1. ? 4 : 1 << 30; if (n > 4) discard; ${count}`,
    )
    expect(rendered(discarding, { width: 20 }).slice(0, 5)).toEqual([4, 4, 4, 4, 0])
    const outside = fragmentOf('', `int n = gl_FragCoord.x < 3. ? 4 : 1 << 30; ${count}`)
    expect(rendered(outside, { width: 3 })).toEqual(Array(12).fill(4))
    const pixels = onEvery((context) => {
      const view = canvas(context, 4, 1, { format: 'rgba8' })
      view.draw([view.at(3, -9), view.at(3, 9), view.at(-9, 0)], { fragment: outside })
      return view.bytes()
    })
    expect(sketch(pixels, 4)).toEqual(['444.'])
  })

  test("while a helper lane still finishes a loop of a thousand rounds for its neighbour's derivative", () => {
    const shader = fragmentOf(
      '',
      'float sum = 0.; for (int k = 0; k < int(gl_FragCoord.x) * 1000; k++) sum++; o = vec4(dFdx(sum) / 10. / 255.);',
    )
    expect(rendered(shader)).toEqual([100, 100, 100, 100])
  })
})

describe('under divergence', () => {
  const declarations = `uniform int only;
    int collatz(int n, inout int odd) {
      for (int steps = 0; ; steps++) {
        if (n == 1) return steps;
        if (n % 2 == 0) { n /= 2; continue; }
        if (++odd > 20) break;
        n = 3 * n + 1;
      }
      return 255;
    }`
  const body = `ivec2 p = ivec2(gl_FragCoord.xy); int n = 1 + p.x + 24 * p.y, odd = 0, seen[7];
    if (only >= 0 && p.x / 2 + p.y / 2 * 12 != only) { o = vec4(0); return; }
    int steps = collatz(n, odd);
    for (int i = 0; i < n % 11; i++) switch (i * n % 3) { case 0: seen[(n + i) % 7] += i; case 1: seen[i % 7]++; break; default: continue; }
    float slope = 0.;
    for (int i = 0; i < n % 4; i++) slope += abs(dFdx(float(steps * i))) + abs(dFdy(slope));
    if (n % 13 == 0) discard;
    o = vec4(steps, odd, seen[n % 7], mod(slope + fwidth(float(odd)), 256.)) / 255.;`
  const shader = fragmentOf(declarations, body)
  const size = { width: 24, height: 6 }

  function reference(start) {
    if (start % 13 === 0) return [0, 0, 0]
    let [n, odd, steps] = [start, 0, 0]
    for (; n !== 1 && (n % 2 === 0 || ++odd <= 20); steps++) n = n % 2 ? 3 * n + 1 : n / 2
    const seen = Array(7).fill(0)
    for (const i of range(start % 11)) {
      if ((i * start) % 3 === 0) seen[(start + i) % 7] += i
      if ((i * start) % 3 < 2) seen[i % 7]++
    }
    return [n === 1 ? steps : 255, odd, seen[start % 7]]
  }

  test('each pixel gets what it would alone', () => {
    const data = rendered(shader, { ...size, uniforms: { only: -1 } })
    expect(data.filter((_, i) => i % 4 < 3)).toEqual(
      range(144).flatMap((i) => reference(1 + (i % 24) + 24 * (5 - Math.floor(i / 24)))),
    )
  })

  test('no result depends on the other quads of a batch, not even a derivative', () => {
    const quads = range(36).map((only) => rendered(shader, { ...size, uniforms: { only } }))
    expect(quads.reduce((sum, data) => sum.map((value, i) => value + data[i]))).toEqual(
      rendered(shader, { ...size, uniforms: { only: -1 } }),
    )
  })

  test('a pipeline gives the same pixels, however its triangles share out the quads', () => {
    const whole = rendered(shader, { ...size, uniforms: { only: -1 } })
    const data = onEvery((context) => {
      const view = canvas(context, 24, 6, { format: 'rgba8' })
      const strip = range(26).map((i) => view.at(2 * (i >> 1), i & 1 ? 6 : 0))
      view.draw(strip, { fragment: shader, primitive: 'triangle-strip' }, { uniforms: { only: -1 } })
      return view.bytes()
    })
    expect(range(6).flatMap((y) => [...data.subarray((5 - y) * 96, (6 - y) * 96)])).toEqual(whole)
  })
})
