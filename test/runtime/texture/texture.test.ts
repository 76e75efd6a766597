import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { describe, expect, test } from 'vitest'
import {
  createContext,
  createPipeline,
  createTarget,
  createTexture,
  dispose,
  draw,
  generateMipmaps,
  readPixels,
  render,
  resolve,
  setSampling,
  updateTexture,
} from 'unplugin-softshade/runtime'
import { createPool } from 'unplugin-softshade/threads'
import { fragmentOf, vertexOf } from '../harness.ts'
import { cover, onEvery, probe, reds, shaderOf, times } from './probe.ts'

const show = shaderOf('uniform sampler2D t; in vec2 uv; out vec4 c; void main() { c = texture(t, uv); }')
const counting = (length, Type = Uint8Array) => Type.from(times(length, (i) => i))
const redsOf = (texture, options) => [...readPixels(texture, options).data].filter((_, i) => i % 4 === 0)
const solid = (color) => `out vec4 c; void main() { c = vec4(${color}); }`

describe('rows', () => {
  test('an ImageData comes out upright, with options or without', () => {
    const data = counting(3 * 2 * 4, Uint8ClampedArray)
    const fields = { width: 3, height: 2, data, colorSpace: 'srgb' }
    const getters = Object.entries(fields).map(([key, value]) => [
      key,
      { get: () => value, enumerable: true },
    ])
    const image = Object.create(Object.defineProperties({}, Object.fromEntries(getters)))
    for (const t of [createTexture(image), createTexture(image, { format: 'rgba16f' })]) {
      expect(render(show, { width: 3, height: 2, uniforms: { t } }).data).toEqual(data)
      expect(readPixels(t).data).toEqual(data)
    }
  })

  test('cubes and volumes start at t = 0, and arrays at the top', () => {
    const first = (kind, type) =>
      probe(
        { kind, rows: undefined, width: 1, height: 2, format: 'r8ui', data: counting(2) },
        type,
        'texelFetch(t, ivec3(0), 0)',
      )[0][0]
    expect([first('3d', 'usampler3D'), first('2d-array', 'usampler2DArray')]).toEqual([0, 1])
  })

  test.each(['rgba8', 'r8', 'rg32f', 'rgba16f'])(
    'a box of %s is updated and read in either order',
    (format) => {
      const channels = /^[rgba]+/.exec(format)[0].length
      const data = Uint8Array.from(times(4 * channels, (i) => 1 + Math.floor(i / channels)))
      onEvery((context) => {
        const texture = createTexture({ kind: '2d-array', width: 4, height: 3, depth: 2, format, context })
        updateTexture(texture, { x: 1, y: 0, z: 1, width: 2, height: 2, data })
        expect(redsOf(texture, { layer: 1 })).toEqual([0, 1, 2, 0, 0, 3, 4, 0, 0, 0, 0, 0])
        const region = { x: 2, y: 1, width: 1, height: 2 }
        expect(redsOf(texture, { layer: 1, region, rows: 'bottom-first' })).toEqual([4, 2])
        updateTexture(texture, { x: 2, height: 2, depth: 1, rows: 'bottom-first', data })
        expect(redsOf(texture)).toEqual([0, 0, 0, 0, 0, 0, 3, 4, 0, 0, 1, 2])
      })
    },
  )

  test('a conversion larger than a band keeps every texel', () => {
    const data = counting(301 * 200, Float32Array)
    const back = onEvery((context) =>
      redsOf(
        createTexture({ width: 301, height: 200, format: 'r32ui', data: Int32Array.from(data), context }),
      ).join(),
    )
    expect(back).toBe(data.join())
  })

  test('pixels go into the array that is given, at its own offset', () => {
    const into = new Float32Array(6).subarray(1, 5)
    expect(
      readPixels(createTexture({ width: 1, height: 1, data: Uint8Array.of(255, 0, 0, 255) }), { into }).data,
    ).toBe(into)
    expect([...new Float32Array(into.buffer)]).toEqual([0, 1, 0, 0, 1, 0])
  })
})

describe('mipmaps', () => {
  const chain = {
    width: 4,
    height: 4,
    format: 'r32f',
    minFilter: 'linear-mipmap-linear',
    rows: 'bottom-first',
  }
  const level = (texture, index) => redsOf(texture, { level: index, type: 'floats' })

  test('are means of what they cover, in every kind', () => {
    onEvery((context) => {
      const texture = createTexture({ ...chain, data: counting(16, Float32Array), context })
      expect([level(texture, 1), level(texture, 2)]).toEqual([[2.5, 4.5, 10.5, 12.5], [7.5]])
      const layered = { ...chain, width: 2, height: 2, depth: 2, data: counting(8, Float32Array), context }
      expect(level(createTexture({ ...layered, kind: '3d' }), 1)).toEqual([3.5])
      expect(
        redsOf(createTexture({ ...layered, kind: '2d-array' }), { level: 1, layer: 1, type: 'floats' }),
      ).toEqual([5.5])
      const pair = {
        ...chain,
        width: 2,
        height: 1,
        data: Uint8Array.of(0, 0, 0, 0, 255, 255, 255, 254),
        context,
      }
      const mean = (format) => [...readPixels(createTexture({ ...pair, format }), { level: 1 }).data]
      expect([mean('rgba8'), mean('srgb8-alpha8')]).toEqual([
        [128, 128, 128, 127],
        [188, 188, 188, 127],
      ])
    })
  })

  test('follow a draw or an update, unless they were written themselves', () => {
    onEvery((context) => {
      const texture = createTexture({ ...chain, context })
      cover(texture, solid(1))
      expect(render(show, { width: 1, height: 1, uniforms: { t: texture }, context }).data[0]).toBe(255)
      updateTexture(texture, { width: 2, height: 2, data: new Float32Array(4).fill(5) })
      expect(level(texture, 2)).toEqual([2])
      updateTexture(texture, { level: 1, x: 1, y: 1, data: Float32Array.of(9) })
      cover(texture, solid(3))
      expect([level(texture, 1), level(texture, 2)]).toEqual([[5, 1, 1, 9], [4]])
      generateMipmaps(texture)
      expect(level(texture, 2)).toEqual([3])
    })
  })

  test('are made again if the work that held them was dropped', async () => {
    const { context, finish } = await createPool({ threads: 1 })
    const t = createTexture({ ...chain, data: new Float32Array(16).fill(1), context })
    const endless = fragmentOf('uniform float k;', 'float x = 1.; while (x > 0.) x += k; o = vec4(x);')
    draw(
      createTarget({ color: createTexture({ width: 1, height: 1, context }) }),
      createPipeline({
        vertex: vertexOf('', 'gl_Position = vec4(0, 0, 0, 1);'),
        fragment: endless,
        primitive: 'points',
      }),
      { count: 1, loopBudget: 1 },
    )
    generateMipmaps(t)
    await expect(finish()).rejects.toThrow('a loop did not end')
    expect(level(t, 2)).toEqual([1])
  })

  test('a draw can make one level from another', () => {
    onEvery((context) => {
      const texture = createTexture({ ...chain, data: new Float32Array(16).fill(2), context })
      setSampling(texture, { maxLevel: 0 })
      cover({ texture, level: 1 }, `uniform sampler2D t; ${solid('3. * texture(t, vec2(0))')}`, {
        t: texture,
      })
      expect(level(texture, 1)).toEqual([6, 6, 6, 6])
    })
  })
})

describe('images and samples', () => {
  const everyPixel = (context, text, uniforms, width = 5) =>
    cover(
      createTexture({ width, height: 3, context }),
      `${text.replace('|', 'void main() { ivec2 at = ivec2(gl_FragCoord.xy);')} }`,
      uniforms,
    )

  test('an image is written and read, inside its bounds only', () => {
    const results = probe(
      (context) => {
        const t = createTexture({ width: 2, height: 2, format: 'rgba16f', wrap: 'repeat', context })
        everyPixel(
          context,
          `layout(rgba16f) uniform image2D t; |
          imageStore(t, at - 1, vec4(at, imageSize(t)));
          imageStore(t, at - 1, imageLoad(t, at - 1) * 2. + imageLoad(t, at + 9));`,
          { t },
        )
        return t
      },
      'sampler2D',
      'texture(t, p.xy)',
      [
        [0.25, 0.75],
        [0, 0],
      ],
    )
    expect(results).toEqual([
      [2, 4, 4, 4],
      [3, 3, 4, 4],
    ])
  })

  test('atomics count each covered pixel once', () => {
    const results = onEvery((context) => {
      const t = createTexture({ width: 7, height: 1, format: 'r32i', context })
      everyPixel(
        context,
        `layout(r32i) uniform iimage2D t; | int n = at.x + 5 * at.y;
        imageAtomicOr(t, ivec2(1, 0), 1 << imageAtomicAdd(t, ivec2(0), 1));
        imageAtomicMin(t, ivec2(2, 0), 3 - n);
        if (n != 14) imageAtomicMax(t, ivec2(3, 0), n);
        if (imageAtomicCompSwap(t, ivec2(4, 0), 0, 7) == 0) imageAtomicAdd(t, ivec2(5, 0), 1);
        imageAtomicXor(t, ivec2(6, at.y), 2);`,
        { t },
      )
      return redsOf(t)
    })
    expect(results).toEqual([15, 2 ** 15 - 1, -11, 13, 7, 1, 2])
  })

  test('a draw sees the image writes of those before it, and none of those after', () => {
    onEvery((context) => {
      const t = createTexture({ kind: 'buffer', width: 200, format: 'r32f', context })
      const color = createTexture({ width: 200, height: 1, format: 'r32f', context })
      const target = createTarget({ color })
      const write = (value) =>
        cover(
          target,
          `layout(r32f) uniform imageBuffer t; void main() { imageStore(t, 199 - int(gl_FragCoord.x), vec4(${value})); discard; }`,
          { t },
        )
      write(1)
      cover(target, `uniform samplerBuffer t; ${solid('texelFetch(t, int(gl_FragCoord.x))')}`, { t })
      write(2)
      expect(new Set(redsOf(color, { type: 'floats' }))).toEqual(new Set([1]))
    })
  })

  const multisampled = (format) => (context) => {
    const t = createTexture({ width: 5, height: 3, samples: 4, format, context })
    everyPixel(
      context,
      `layout(${format}) uniform image2DMS t; | for (int i = 0; i < 5; i++) imageStore(t, at, i, vec4(i * i * 10 + at.x) / 255.);`,
      { t },
    )
    return t
  }

  test('each sample can be fetched', () => {
    const results = probe(
      multisampled('rgba8'),
      'sampler2DMS',
      'round(texelFetch(t, ivec2(1), int(p.x)).r * 255.), textureSize(t), textureSamples(t)',
      [[0], [3], [4]],
    )
    expect(reds(results)).toEqual([1, 91, 0])
    expect(results[0].slice(1)).toEqual([5, 3, 4])
  })

  test.each(['rgba8', 'rgba32f'])('samples of %s are averaged when read or resolved', (format) => {
    onEvery((context) => {
      const [from, to] = [multisampled(format)(context), createTexture({ width: 5, height: 3, context })]
      resolve(from, to)
      for (const texture of [from, to]) expect(redsOf(texture)).toEqual(times(15, (i) => 35 + (i % 5)))
    })
  })
})

describe('lifetimes', () => {
  test('a disposed texture cannot be used', () => {
    const t = createTexture({ width: 1, height: 1 })
    dispose(t, t)
    for (const use of [
      readPixels,
      generateMipmaps,
      () => updateTexture(t, { data: counting(4) }),
      () => resolve(t, t),
    ])
      expect(() => use(t)).toThrow('disposed')
    expect(() => render(show, { width: 1, height: 1, uniforms: { t } })).toThrow('for `t` is disposed')
  })

  test('10,000 rounds leave memory flat, and each starts as zeros', () => {
    const context = createContext()
    const data = new Uint8Array(32 * 32 * 3).fill(9)
    const round = (i) => {
      const texture = createTexture({
        width: 32,
        height: 32,
        format: 'rgb8',
        data: i % 2 ? data : undefined,
        context,
      })
      const [red] = readPixels(texture).data
      dispose(texture)
      return red
    }
    times(2, round)
    const { length } = context.heap.bytes
    expect(times(10_000, round)).toEqual(times(10_000, (i) => (i % 2) * 9))
    expect(context.heap.bytes.length).toBe(length)
  })

  test('a texture that is dropped gives its memory back', async () => {
    setFlagsFromString('--expose-gc')
    const context = createContext()
    for (let i = 0; i < 12; i++) {
      createTexture({ width: 1024, height: 1024, format: 'rg32f', context })
      await new Promise((done) => setTimeout(done))
      runInNewContext('gc')()
      // V8 serves one finalization registry in each turn of the event loop.
      for (let turn = 0; turn < 100; turn++) await new Promise((done) => setImmediate(done))
    }
    expect(context.heap.bytes.length).toBeLessThan(2 ** 26)
  })
})

describe('bad input', () => {
  const small = { width: 2, height: 2 }
  const plain = () => createTexture(small)
  const draws = (type, t) => () =>
    render(shaderOf(`uniform ${type} t; ${solid('textureQueryLevels(t)')}`), { ...small, uniforms: { t } })

  test.each([
    [undefined, 'must be an object'],
    [{}, '`width` must be a whole number'],
    [{ width: 2 }, '`height` must be a whole number'],
    [{ width: 16385, height: 1 }, 'from 1 to 16384'],
    [{ ...small, depth: 2 }, '`depth`'],
    [{ width: 16384, height: 16384, format: 'rgba32f' }, 'Out of memory'],
    [{ ...small, data: counting(15) }, '`data` has 15 values, but 2x2 texels of `rgba8` take 16'],
    [{ ...small, data: [1, 2] }, 'must be a typed array'],
    [{ ...small, format: 'r8ui', data: new Float32Array(4) }, 'an array of integers'],
    [{ ...small, mipmaps: [counting(3)] }, '1x1 texels'],
    [{ ...small, mipmaps: [counting(4), counting(4)] }, 'of which there are 1'],
    [{ ...small, format: 'toString' }, 'Unknown format `toString`'],
    [{ ...small, filter: 'linear' }, 'option `filter`'],
    [{ ...small, wrap: ['repeat', 'clamp'] }, 'Unknown wrap `clamp`'],
    [{ ...small, format: 'r8i', minFilter: 'linear' }, 'cannot be blended'],
    [{ ...small, compare: 'less' }, 'needs a depth format'],
    [{ ...small, minLod: NaN }, '`minLod`'],
    [{ ...small, samples: 2 }, 'samples'],
    [{ ...small, samples: 4, data: counting(16) }, 'takes no `data`'],
    [{ kind: 'cube', width: 2, height: 3 }, 'must be square'],
  ])('createTexture refuses case %#', (options, message) => {
    expect(() => createTexture(options)).toThrow(message)
    expect(redsOf(plain())).toEqual([0, 0, 0, 0])
  })

  test.each([
    [
      () => updateTexture(plain(), { x: 1, width: 2, data: counting(16) }),
      '`width` must be a whole number from 1 to 1',
    ],
    [() => updateTexture(plain(), { level: 1, data: counting(4) }), '`level`'],
    [() => readPixels(plain(), { layer: 1 }), '`layer`'],
    [() => readPixels(plain(), { into: new Uint8Array(15) }), 'an array of 16 bytes'],
    [() => readPixels(plain(), { type: 'integers' }), '`bytes`, `floats`'],
    [() => createTexture(small, {}), 'has no `data`'],
    [() => readPixels({ width: 1 }), 'Expected a texture'],
    [() => generateMipmaps(plain()), 'has one level'],
    [() => resolve(plain(), createTexture({ width: 2, height: 3 })), 'the same size'],
    [draws('samplerCube', plain()), 'cannot read a `2d` texture'],
    [draws('usampler2D', plain()), 'of `rgba8`'],
    [draws('sampler2D', createTexture({ ...small, samples: 4 })), 'multisampled'],
    [draws('sampler2DShadow', plain()), '`compare`'],
    [draws('sampler2D', createTexture({ ...small, context: createContext() })), 'another context'],
  ])('case %# is refused', (call, message) => expect(call).toThrow(message))
})
