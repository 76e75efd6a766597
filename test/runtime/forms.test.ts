// A fragment kernel's three forms give the same bits. A draw that counts its samples is always scanned, so it is the reference.
import { compile } from 'unplugin-softshade/compiler'
import { clear, createQuery, createTexture, readPixels } from 'unplugin-softshade/runtime'
import { expect, test } from 'vitest'
import { ADD, canvas, fragmentOf, onEvery, range, seeded, shaderOf, vertexOf } from './harness.ts'

const [WIDTH, HEIGHT] = [203, 141]
const vertex = vertexOf(
  'in vec4 tint; out vec4 shade; centroid out vec2 inner; flat out float tag;',
  'shade = tint; inner = tint.xy; tag = tint.z; gl_PointSize = 30. + tint.w * 120.;',
)
const INPUTS = 'in vec4 shade; centroid in vec2 inner; flat in float tag; uniform sampler2D image;'
const shading = (body) => fragmentOf(INPUTS, body)

// Its loop would never end in a lane that lies well outside the triangle.
const WITH_CALLS = compile(
  `#version 300 es
  precision highp float; out vec4 o; ${INPUTS}
  float steps(float x) { float n = 0.; for (; abs(x) > .1; n++) x *= abs(x) < 1.5 ? .7 : 1.; return n; }
  void main() { o = vec4(steps(shade.x), shade.y > .5 ? steps(shade.z) : tag, dFdx(shade.w), 1) / 8.; }`,
  { stage: 'fragment', optimize: false },
).shader

const OVER = { src: 'src-alpha', dst: 'one-minus-src-alpha' }
const COUNTING = { test: 'greater', ref: 3, pass: 'incr', depthFail: 'invert' }
const CASES = {
  varyings: { fragment: shading('o = vec4(shade.xy, tag, gl_FrontFacing);') },
  'a depth test': { fragment: shading('o = vec4(shade.xy, gl_FragCoord.zw);'), depthTest: 'less' },
  'only depth': { fragment: undefined, depthTest: 'lequal', polygonOffset: [1, 2] },
  stencil: { fragment: shading('o = shade;'), depthTest: 'less', stencil: COUNTING, blend: ADD },
  discard: { fragment: shading('o = shade; if (fract(shade.x * 9.) < .4) discard;'), depthTest: 'less' },
  'its own depth': { fragment: shading('o = shade; gl_FragDepth = shade.y;'), depthTest: 'less' },
  derivatives: {
    fragment: shading('o = vec4(fwidth(shade.x) * 50., fwidth(inner.x) * 50., inner);'),
    blend: OVER,
  },
  'the border of a texture': { fragment: shading('o = texture(image, gl_FragCoord.xy / 90. - .3) * shade;') },
  'noise by cell': {
    fragment: shading('o = fract(sin(floor(shade * 15.) * 12.9) * cos(floor(shade.yzwx * 5.)) * 437.);'),
  },
  'calls and loops': { fragment: WITH_CALLS, depthTest: 'less' },
  points: { fragment: shading('o = vec4(gl_PointCoord, shade.zw);'), primitive: 'points', blend: OVER },
}
const TARGETS = [
  { format: 'rgba8' },
  { format: 'rgba8', samples: 4 },
  { format: 'rg32f' },
  { format: 'rgba32f' },
]
const SCISSORS = [undefined, [13, 7, 171, 111], [20, 66, 100, 30]]

test.each(Object.entries(CASES))('%s', (name, state) => {
  const next = seeded(name.length)
  TARGETS.forEach((settings, i) => {
    // Every third triangle may reach far past the target, and some have perspective.
    const places = range(24).map((corner) => {
      const reach = corner % 9 < 3 ? 400 : 20
      const [x, y] = [WIDTH, HEIGHT].map((side) => next(-reach, side + reach))
      return [x, y, next(-1, 1), corner % 6 < 3 ? 1 : next(1, 3)]
    })
    const tint = Float32Array.from(range(4 * places.length), () => next())
    const data = Uint8Array.from(range(5 * 3 * 4), () => next(0, 256))
    const scissor = SCISSORS[(i + name.length) % SCISSORS.length]

    const [walked, scanned] = [false, true].map((counts) =>
      onEvery((context) => {
        const view = canvas(context, WIDTH, HEIGHT, settings)
        const uniforms = state.fragment && { image: createTexture({ width: 5, height: 3, data, context }) }
        clear(view.target, { color: [0.1, 0.2, 0.3, 0.4], depth: 0.9, stencil: 1 })
        view.draw(
          places.map((place) => view.at(...place)),
          { vertex, ...state },
          { attributes: { tint }, uniforms, scissor, query: counts ? createQuery({ context }) : undefined },
        )
        return [view.color, view.depth].map((texture) => readPixels(texture, { type: 'floats' }).data)
      }),
    )
    expect(new Set([...scanned[0], ...scanned[1]]).size).toBeGreaterThan(30)
    walked.forEach((plane, which) =>
      expect(plane.findIndex((value, at) => !Object.is(value, scanned[which][at]))).toBe(-1),
    )
  })
})

test.each(['triangles', 'lines', 'points'])('a w that is written as 1 changes no bit of %s', (primitive) => {
  const next = seeded(3)
  // Some cross the near plane or the far one.
  const places = range(24).map(() => [next(-1.2, 1.2), next(-1.2, 1.2), next(-1.4, 1.4), 1])
  const tint = Float32Array.from(range(4 * places.length), () => next())
  const fragment = fragmentOf('in vec4 shade;', 'o = vec4(shade.xy, dFdx(shade.z), gl_FragCoord.w);')
  const [written, given] = ['1.', 'position.w'].map((w) => {
    const body = `gl_Position.w = ${w}; shade = tint; gl_PointSize = 9.;`
    return onEvery((context) => {
      const view = canvas(context, WIDTH, HEIGHT)
      const state = { vertex: vertexOf('in vec4 tint; out vec4 shade;', body), fragment, primitive }
      view.draw(places, state, { attributes: { tint } })
      return view.floats()
    })
  })
  expect(new Set(given).size).toBeGreaterThan(20)
  expect(written.findIndex((value, at) => value !== given[at])).toBe(-1)
})

test.each([5, 63])('past the odd side of a target of %i pixels, a lane is a helper', (side) => {
  const fragment = shaderOf(
    'fragment',
    '#version 310 es\nout highp vec4 o; void main() { o = vec4(fwidth(float(gl_HelperInvocation))); }',
  )
  const placing = shaderOf(
    'vertex',
    '#version 310 es\nin vec4 position; void main() { gl_Position = position; }',
  )
  const pixels = onEvery((context) => {
    const view = canvas(context, side, side)
    const corners = [view.at(-1, 0), view.at(side + 3, 0), view.at(side + 3, side)]
    view.draw(corners, { vertex: placing, fragment })
    return view.floats()
  })
  expect([pixels[4 * (side - 2)], pixels[4 * (side - 1)]]).toEqual([0, 1])
})
