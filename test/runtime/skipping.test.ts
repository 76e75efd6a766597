// Both engines skip idle quads, and do work once where it is the same for a row, a column or a quad.
import { createTexture, render } from 'unplugin-softshade/runtime'
import { expect, test } from 'vitest'
import { canvas, channel, fragmentOf, onEvery, range, rendered, vertexOf } from './harness.ts'

const SIDE = 16
const size = { width: SIDE, height: SIDE }
const picture = (red) => range(SIDE * SIDE).map((i) => red(i % SIDE, SIDE - 1 - Math.floor(i / SIDE)))
/** Leaves `n` as it is, in too many steps to run for quads that have no use for them. */
const LONG = range(12)
  .map((i) => `n = (n + p.x * p.y + ${i}) ^ zero; n -= p.x * p.y + ${i};`)
  .join(' ')

test('work by column sees a uniform that was worked out where the first quads are idle', () => {
  const shader = fragmentOf(
    'uniform int k;',
    `ivec2 p = ivec2(gl_FragCoord.xy); int n = 0;
    if (p.x + p.y > 20) { for (int i = 0; i < k; i++) n += (p.x ^ i * 3) + (p.y | i); }
    o = vec4(n) / 255.;`,
  )
  expect(channel(rendered(shader, { ...size, uniforms: { k: 5 } }))).toEqual(
    picture((x, y) => (x + y > 20 ? range(5).reduce((n, i) => n + (x ^ (i * 3)) + (y | i), 0) : 0)),
  )
})

test('a branch on a texel that is the same for all pixels is taken after one that left quads idle', () => {
  const shader = fragmentOf(
    'uniform int zero; uniform sampler2D t;',
    `ivec2 p = ivec2(gl_FragCoord.xy); int n = 0;
    if (p.x + p.y > 20) { n += 1; ${LONG} }
    if (texelFetch(t, ivec2(0), 0).g > 0.5) { n += 2; ${LONG} }
    o = vec4(n) / 255.;`,
  )
  const data = onEvery((context) => {
    const t = createTexture({
      width: 1,
      height: 1,
      format: 'rgba32f',
      data: Float32Array.of(0, 1, 0, 0),
      context,
    })
    return render(shader, { ...size, uniforms: { t }, context }).data
  })
  expect([...channel(data)]).toEqual(picture((x, y) => (x + y > 20 ? 3 : 2)))
})

test('both engines mask a branch on a texel alike, which a derivative after a return can see', () => {
  const shader = fragmentOf(
    'uniform float k; uniform sampler2D t;',
    `float x = k;
    if (texture(t, vec2(k)).x > .5) { if (gl_FragCoord.x < 1.) { o = vec4(0); return; } x *= .5; }
    o = vec4(abs(dFdx(x)));`,
  )
  for (const [format, data] of [
    ['rgba8', new Uint8Array(4).fill(255)],
    ['rgba32f', new Float32Array(4).fill(1)],
  ]) {
    const picture = onEvery((context) => {
      const t = createTexture({ width: 1, height: 1, format, data, context })
      return render(shader, { width: 4, height: 1, uniforms: { k: 0.5, t }, context }).data
    })
    expect([...channel(picture)].slice(2)).toEqual([0, 0])
  }
})

test('shared work on a varying that is the same across a triangle reaches every pixel of a quad', () => {
  const rounds = range(24)
    .map((i) => `h = (h ^ h >> 7) * 747796405u + ${i}u;`)
    .join(' ')
  const data = onEvery((context) => {
    const view = canvas(context, 4, 4)
    view.draw([view.at(0, 0), view.at(4, 0), view.at(0, 4), view.at(4, 4)], {
      primitive: 'triangle-strip',
      vertex: vertexOf('out float id;', 'id = float(gl_InstanceID) + 3.5;'),
      fragment: fragmentOf(
        'in float id;',
        `uint h = uint(floor(id)); ${rounds} o = vec4(uint(gl_FragCoord.x) + (h >> 20));`,
      ),
    })
    return channel(view.floats())
  })
  const hash = range(24).reduce((h, i) => (Math.imul(h ^ (h >>> 7), 747796405) + i) >>> 0, 3) >>> 20
  expect([...data]).toEqual(range(16).map((i) => hash + (i % 4)))
})
