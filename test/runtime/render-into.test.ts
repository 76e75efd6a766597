import { createContext, createTexture, readPixels, render, setSampling } from 'unplugin-softshade/runtime'
import { createPool } from 'unplugin-softshade/threads'
import { describe, expect, test } from 'vitest'
import { canvas, channel, cover, fragmentOf, onEvery, range, shaderOf, sketch } from './harness.ts'

const RAMP = fragmentOf('', 'o = vec4(gl_FragCoord.xy - 2., 1. / gl_FragCoord.x, .25);')
const DOUBLE = fragmentOf('uniform sampler2D image;', 'o = 2. * texelFetch(image, ivec2(gl_FragCoord), 0);')
const floatsOf = (texture, options) => readPixels(texture, { type: 'floats', ...options }).data
const rampAt = (width, height) =>
  range(width * height).flatMap((i) => {
    const [x, y] = [(i % width) + 0.5, height - Math.floor(i / width) - 0.5]
    return [x - 2, y - 2, Math.fround(1 / x), 0.25]
  })

describe('floats', () => {
  test.each([
    [1, 1],
    [5, 3],
    [150, 37],
  ])('are the values that the shader wrote, top row first, at %dx%d', (width, height) => {
    const data = onEvery((context) => render(RAMP, { width, height, type: 'floats', context }).data)
    expect(data).toEqual(Float32Array.from(rampAt(width, height)))
  })

  test('go into a Float32Array, and a region has those of the whole', () => {
    const into = new Float32Array(12)
    render(RAMP, { width: 5, height: 3, region: { x: 3, y: 1, width: 2, height: 1 }, into: into.subarray(4) })
    expect([...into]).toEqual([0, 0, 0, 0, ...rampAt(5, 3).slice(32, 40)])
  })

  test('keep NaN and infinity, and are zeros where a pixel is discarded', () => {
    const shader = fragmentOf(
      'uniform float z;',
      'if (gl_FragCoord.x > 1.) discard; o = vec4(z / z, 1. / z, -1. / z, 7);',
    )
    const data = onEvery((context) => render(shader, { width: 2, height: 1, type: 'floats', context }).data)
    expect([...data]).toEqual([NaN, Infinity, -Infinity, 7, 0, 0, 0, 0])
  })
})

describe('a texture as `into`', () => {
  test.each(['rgba32f', 'rg16f', 'r32f', 'rgba8', 'srgb8-alpha8', 'rgb565'])(
    'gets what a draw gives in %s',
    (format) =>
      void onEvery((context) => {
        const drawn = canvas(context, 19, 18, { format })
        drawn.draw(cover(), { fragment: RAMP })
        const into = createTexture({ width: 19, height: 18, format, rows: 'bottom-first', context })
        expect(render(RAMP, { into })).toBe(into)
        expect(floatsOf(into)).toEqual(drawn.floats())
        return floatsOf(into)
      }),
  )

  test('chains filters, on a pool too', async () => {
    const pool = await createPool({ threads: 2 })
    const [first, second] = [0, 1].map(() =>
      createTexture({ width: 300, height: 70, format: 'rgba32f', context: pool.context }),
    )
    const [, , { data }] = await Promise.all([
      pool.render(RAMP, { into: first }),
      pool.render(DOUBLE, { into: second, uniforms: { image: first } }),
      pool.render(DOUBLE, { width: 300, height: 70, type: 'floats', uniforms: { image: second } }),
    ])
    pool.dispose()
    expect(data).toEqual(Float32Array.from(rampAt(300, 70), (value) => 4 * value))
  })

  test('brings its mipmaps and its wrapped edges up to date', () => {
    const image = createTexture({
      width: 2,
      height: 2,
      format: 'r32f',
      minFilter: 'linear-mipmap-linear',
      wrap: 'repeat',
    })
    const reader = fragmentOf(
      'uniform sampler2D image;',
      'o = vec4(textureLod(image, vec2(.5), 1.).r, textureLod(image, vec2(0, .25), 0.).r, 0, 0);',
    )
    const read = () => [...render(reader, { width: 1, height: 1, type: 'floats', uniforms: { image } }).data]
    expect(read()).toEqual([0, 0, 0, 0])
    render(RAMP, { into: image })
    expect(read()).toEqual([-1, -1, 0, 0])
  })

  test('keeps the texels that are discarded, or outside the region', () => {
    const shader = fragmentOf('', 'if (floor(gl_FragCoord.x) == 18.) discard; o = vec4(2);')
    const data = onEvery((context) => {
      const into = createTexture({
        width: 21,
        height: 4,
        format: 'r32f',
        data: new Float32Array(84).fill(1),
        context,
      })
      render(shader, { into, region: { x: 17, y: 1, width: 3, height: 1 } })
      return floatsOf(into, { rows: 'bottom-first', region: { x: 16, y: 0, width: 5, height: 4 } })
    })
    expect(sketch(data, 5)).toEqual(['11111', '12121', '11111', '11111'])
  })

  test('may be one face, or one level that is made from another', () => {
    const texture = createTexture({ kind: 'cube', width: 2, height: 2, format: 'r32f' })
    render(fragmentOf('', 'o = vec4(3);'), { into: { texture, layer: 4 } })
    expect(range(6).map((layer) => floatsOf(texture, { layer })[0])).toEqual([0, 0, 0, 0, 3, 0])

    const image = createTexture({
      width: 2,
      height: 2,
      format: 'r32f',
      levels: 2,
      data: new Float32Array(4).fill(5),
    })
    setSampling(image, { maxLevel: 0 })
    render(DOUBLE, { into: { texture: image, level: 1 }, uniforms: { image } })
    expect(floatsOf(image, { level: 1 })[0]).toBe(10)
  })

  test('takes integers', () => {
    const shader = shaderOf(
      'fragment',
      'out uvec4 o; void main() { o = uvec4(4000000000u + uint(gl_FragCoord.x)); }',
    )
    const into = render(shader, { into: createTexture({ width: 2, height: 1, format: 'r32ui' }) })
    expect([...channel(readPixels(into).data)]).toEqual([4e9, 4e9 + 1])
  })

  test('is lost if the shader fails, until it is drawn again', () => {
    const into = createTexture({ width: 1, height: 1 })
    const endless = fragmentOf('uniform float z;', 'o = vec4(0); while (o.x < 1.) o.x += z;')
    expect(() => render(endless, { into, loopBudget: 9 })).toThrow(/did not end/)
    expect(() => readPixels(into)).toThrow(/lost its contents/)
    expect([...readPixels(render(RAMP, { into })).data]).toEqual([0, 0, 255, 64])
  })

  const texture = (options) => createTexture({ width: 2, height: 2, ...options })
  const same = texture()
  test.each([
    ['one that it samples', { into: same, uniforms: { image: same } }, /`image`.* drawing into/],
    ['another size', { into: same, width: 3, height: 2 }, /is 2x2/],
    ['a `type`', { into: same, type: 'floats' }, /own format/],
    ['a region outside it', { into: same, region: { x: 1, y: 0, width: 2, height: 1 } }, /`width`.* 1 to 1/],
    ['a level that it lacks', { into: { texture: same, level: 1 } }, /`level`/],
    ['another context', { into: same, context: createContext() }, /another context/],
    ['samples', { into: texture({ samples: 4 }) }, /one sample/],
    ['depth', { into: texture({ format: 'depth24' }) }, /colour texture/],
    ['integers for floats', { into: texture({ format: 'rgba8i' }) }, /cannot hold/],
  ])('refuses %s', (_, options, message) => expect(() => render(DOUBLE, options)).toThrow(message))
})
