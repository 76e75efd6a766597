import { geometryStage } from 'unplugin-softshade/compute'
import { clear } from 'unplugin-softshade/runtime'
import { describe, expect, test } from 'vitest'
import {
  ADD,
  canvas,
  channel,
  cover,
  expectClose,
  fragmentOf,
  onEvery,
  range,
  shaderOf,
  sketch,
} from './harness.ts'

describe('gl_ClipDistance', () => {
  const desktop = (stage, text) => shaderOf(stage, `#version 330\n${text}`)
  const clipping = (body) =>
    desktop(
      'vertex',
      `in vec4 position; out float x; void main() { gl_Position = position; x = position.x; ${body} }`,
    )
  const white = desktop('fragment', 'out vec4 o; void main() { o = vec4(1); }')
  const drawn = (positionsOf, state, height = 4) =>
    onEvery((context) => {
      const view = canvas(context, 8, height)
      view.draw(positionsOf(view), { fragment: white, blend: ADD, ...state })
      return view.floats()
    })
  const picture = (positionsOf, state, height?) => sketch(drawn(positionsOf, state, height), 8)

  test('each plane cuts triangles, and halves that share an edge still cover each pixel once', () => {
    const vertex = clipping('gl_ClipDistance[0] = x + .5; gl_ClipDistance[7] = -x - position.y / 2. + .1;')
    const quad = ({ at }) => [at(0, 0), at(8, 0), at(0, 4), at(8, 4)]
    expect(picture(quad, { vertex, primitive: 'triangle-strip' })).toEqual([
      '..1.....',
      '..11....',
      '..111...',
      '..1111..',
    ])
  })

  test('distances and varyings are interpolated with perspective', () => {
    const fragment = desktop('fragment', 'in float x; out vec4 o; void main() { o = vec4(x + 2.); }')
    const slanted = ({ at }) => [at(0, 0, 0, 1), at(16, 0, 0, 3), at(0, 16, 0, 1)]
    const [whole, cut] = ['', 'gl_ClipDistance[1] = x;'].map((body) =>
      channel(drawn(slanted, { vertex: clipping(body), fragment }, 1)),
    )
    expectClose(
      cut,
      whole.map((value) => (value > 2 ? value : 0)),
      1e-3,
    )
    expect(cut.filter(Boolean).length).toBe(4)
  })

  test('lines are cut, and points are dropped', () => {
    const vertex = clipping('gl_ClipDistance[2] = x; gl_PointSize = 1.;')
    const line = ({ at }) => [at(0, 0.5), at(8, 0.5)]
    expect(picture(line, { vertex, primitive: 'lines' }, 1)).toEqual(['....1111'])
    expect(picture((view) => line(view).reverse(), { vertex, primitive: 'lines' }, 1)).toEqual(['....1111'])
    const points = ({ at }) => range(8).map((x) => at(x + 0.5, 0.5))
    expect(picture(points, { vertex, primitive: 'points' }, 1)).toEqual(['....1111'])
  })

  test.each([
    ['0.', '11111111'],
    ['-1e-30', '........'],
    ['x > 0. ? intBitsToFloat(0x7f800000) : 1.', '11111111'],
    ['x > 0. ? intBitsToFloat(0x7fc00000) : 1.', '........'],
  ])('a distance of %s', (distance, row) => {
    expect(picture(() => cover(), { vertex: clipping(`gl_ClipDistance[0] = ${distance};`) }, 1)).toEqual([
      row,
    ])
  })

  test("with a geometry shader, that shader's distances count", () => {
    const geometry = geometryStage(
      desktop(
        'geometry',
        `layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        void main() {
          for (int i = 0; i < 3; i++) {
            gl_Position = gl_in[i].gl_Position;
            gl_ClipDistance[0] = -gl_Position.x;
            EmitVertex();
          }
        }`,
      ),
    )
    expect(picture(() => cover(), { vertex: clipping('gl_ClipDistance[0] = x;'), geometry }, 1)).toEqual([
      '1111....',
    ])
  })
})

describe('depth16', () => {
  const stepsOf = (depths) => [...depths].map((depth) => Math.round(depth * 65535 * 50) / 50)

  test('clears, draws and gl_FragDepth store whole steps, and 1 stays 1', () => {
    const depths = onEvery((context) => {
      const view = canvas(context, 4, 1, { depthFormat: 'depth16' })
      clear(view.target, { depth: 0.123456, scissor: [0, 0, 1, 1] })
      view.draw(cover(2 * 0.234567 - 1), { depthTest: 'less' }, { scissor: [1, 0, 1, 1] })
      const fragment = fragmentOf('', 'gl_FragDepth = .345678;')
      view.draw(cover(), { depthTest: 'less', fragment }, { scissor: [2, 0, 1, 1] })
      return view.depths()
    })
    expect(stepsOf(depths)).toEqual([8091, 15372, 22654, 65535])
    expect(depths[3]).toBe(1)
  })

  test.each([
    ['depth16', '1'],
    ['depth24', '.'],
  ])('on %s, depths a millionth apart test as equal: %s', (depthFormat, row) => {
    const floats = onEvery((context) => {
      const view = canvas(context, 1, 1, { depthFormat })
      clear(view.target, { depth: 0.25 })
      view.draw(cover(-0.5 + 2e-6), { depthTest: 'equal' })
      return view.floats()
    })
    expect(sketch(floats, 1)).toEqual([row])
  })
})
