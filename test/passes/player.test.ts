import { compile, compilePasses } from 'unplugin-softshade/compiler'
import { createPlayer } from 'unplugin-softshade/passes'
import { createContext, createTexture, readPixels, render, updateTexture } from 'unplugin-softshade/runtime'
import { createPool } from 'unplugin-softshade/threads'
import { describe, expect, test } from 'vitest'
import { onEvery, range } from '../runtime/harness.ts'
import {
  buffer,
  common,
  compiled,
  COUNTER,
  exportOf,
  floats,
  from,
  fromCube,
  image,
  input,
  paints,
  play,
  reds,
  redsOf,
  tab,
  texel,
} from './toy.ts'

const SIZE = { width: 1, height: 1 }
const counter = (options) => createPlayer(compiled(COUNTER), { ...SIZE, ...options })
const red = (player, options) => player.render(options).data[0]

describe('buffers', () => {
  test('start as zeros, hold floats and keep their alpha, while the picture is opaque', () => {
    const player = play([
      image(texel(0), from('A')),
      buffer('A', `${texel(0)} + vec4(1e6, -.1, 0, 1)`, from('A')),
    ])
    expect(floats(player, { frame: 1 })).toEqual([2e6, Math.fround(-0.2), 0, 1])
    expect(readPixels(player.buffer('Buffer A'), { type: 'floats' }).data[3]).toBe(2)
  })

  test('show this frame to later passes, and the last one to earlier passes and themselves', () => {
    const stamp = 'float(iFrame) + 1.'
    const player = play([
      image(`vec4(${texel(0)}.yz, ${texel(1)}.y, 0)`, from('A'), from('B')),
      buffer('A', `vec4(${stamp}, ${texel(0)}.x, ${texel(1)}.x, 0)`, from('A'), from('B')),
      buffer('B', `vec4(10. * (${stamp}), ${texel(0)}.x, 0, 0)`, from('A')),
    ])
    expect(range(3).map(() => floats(player).slice(0, 3))).toEqual([
      [0, 0, 1],
      [1, 10, 2],
      [2, 20, 3],
    ])
  })

  test('are read as each channel says, even twice in one pass', () => {
    const at = (channel, x) => `texture(iChannel${channel}, vec2(${x}, .5)).x`
    const tabs = [
      image(
        `vec4(${at(0, 0.375)}, ${at(1, 1.25)}, textureLod(iChannel2, vec2(.25), 1.).x + ${at(3, 0.375)}, 0)`,
        from('A'),
        from('A', { wrap: 'repeat' }),
        from('A', { filter: 'mipmap' }),
        from('A', { filter: 'nearest' }),
      ),
      buffer('A', 'vec4(p.x < 1. ? 4. : 8.) * float(iFrame)'),
    ]
    const data = onEvery((context) => {
      const player = play(tabs, { width: 2, context })
      return range(3).map(() => floats(player).slice(0, 3))
    })
    expect(data).toEqual([
      [0, 0, 0],
      [5, 4, 10],
      [10, 8, 20],
    ])
  })

  test('keep what a pass discards, and read as zeros if their tab is gone', () => {
    const once = tab(
      'buffer',
      'Buffer A',
      '4dXGR8',
      'void mainImage(out vec4 o, vec2 p) { if (iFrame > 0) discard; o = vec4(7); }',
    )
    const player = play([image(`vec4(${texel(0)}.x, ${texel(1)}.a, 0, 0)`, from('A'), from('C')), once])
    expect(floats(player, { frame: 5 })).toEqual([7, 0, 0, 1])
  })

  test('follow a uniform, an input or a texture that changes, though their text reads no clock', () => {
    const player = play([
      image(texel(0), from('B')),
      buffer('A', `iMouse + ${texel(0)}`, input('texture', 'a.png')),
      buffer('B', texel(0), from('A')),
    ])
    const texture = createTexture(reds([[9]]), {})
    const frames = [
      { inputs: { 'a.png': reds([[1]]) } },
      {},
      { uniforms: { iMouse: [1, 0, 0, 0] } },
      { inputs: { iChannel0: reds([[2]]) } },
      { inputs: { iChannel0: texture } },
    ]
    expect(frames.map((options) => red(player, options))).toEqual([1, 1, 255, 2, 9])
    updateTexture(texture, reds([[10]]))
    expect(red(player)).toBe(10)
  })

  test('a cube pass draws each direction where a sampler finds it', () => {
    const cube = tab(
      'cubemap',
      'Cube A',
      '4dX3Rr',
      'void mainCubemap(out vec4 o, vec2 p, vec3 from, vec3 ray) { o = vec4(ray + from, iResolution.x); }',
    )
    const rays = [
      [3, 1, 2],
      [-3, 2, 1],
      [1, 3, -2],
      [2, -3, 1],
      [-1, 2, 3],
      [-2, -1, -3],
    ]
    const reader = image(`vec4(texture(iChannel0, iMouse.xyz).xyz * sqrt(14.), 0)`, fromCube())
    const player = play([reader, cube])
    for (const ray of rays)
      expect(floats(player, { uniforms: { iMouse: [...ray, 0] } }).slice(0, 3)).toEqual(
        ray.map((part) => expect.closeTo(part, 2)),
      )
    expect(
      readPixels(player.buffer('Cube A'), { type: 'floats', region: { x: 0, y: 0, ...SIZE } }).data[3],
    ).toBe(1024)
    player.dispose()
  })
})

describe('frames', () => {
  test('any can be asked for, and is the same however it is reached', () => {
    const player = counter()
    expect([undefined, undefined, 9, undefined, 3, 3].map((frame) => red(player, { frame }))).toEqual([
      1, 2, 10, 11, 4, 4,
    ])
    expect(player.frame).toBe(4)
  })

  test('without feedback, the earlier ones are not run', () => {
    const asked = []
    const player = play([image(texel(0), from('A')), buffer('A', 'vec4(iFrame)')])
    expect(floats(player, { frame: 1e6, uniforms: (frame) => (asked.push(frame), {}) })[0]).toBe(1e6)
    expect(asked).toEqual([1e6])
  })

  test('have their time, and the sizes of their channels', () => {
    const color =
      'p.x < 1. ? vec4(iTime, iTimeDelta, iFrameRate, 0) : vec4(iChannelResolution[0].x, iChannelResolution[2].y, iCh2.size.y + iDate.w, 0)'
    const tabs = [image(color, from('A'), undefined, input('texture', 'a.png')), buffer('A', 'vec4(0)')]
    const player = play(tabs, { width: 2, fps: 4, time: 10, inputs: { 'a.png': reds([[0], [0], [0]]) } })
    expect(floats(player, { frame: 2 })).toEqual([10.5, 0.25, 4, 1, 2, 3, 13.5, 1])
  })

  test('one that fails leaves no half-drawn buffer behind', () => {
    const stuck =
      'void mainImage(out vec4 o, vec2 p) { o = vec4(0); while (o.x < iMouse.x) o.x += iMouse.y; }'
    const player = play([...COUNTER.renderpass, tab('buffer', 'Buffer B', 'XsXGR8', stuck)], {
      loopBudget: 99,
    })
    expect(red(player)).toBe(1)
    expect(() => player.render({ uniforms: { iMouse: [1, 0, 0, 0] } })).toThrow(
      /toy.json#Buffer B: a loop did not end/,
    )
    expect(red(player)).toBe(2)
  })

  test('on a pool take turns, and can be aborted', async () => {
    const pool = await createPool({ threads: 2 })
    const player = counter({ width: 200, height: 40, pool })
    const pictures = await Promise.all([player.render(), player.render({ frame: 4 }), player.render()])
    expect(pictures.map(({ data }) => [...new Set(redsOf(data))])).toEqual([[1], [5], [6]])
    const stop = new AbortController()
    const onProgress = (done) => done > 0.5 && stop.abort()
    await expect(player.render({ frame: 50, signal: stop.signal, onProgress })).rejects.toThrow(/abort/)
    expect((await player.render({ frame: 20 })).data[0]).toBe(21)
    pool.dispose()
  })

  test('hold no more memory as they go by', () => {
    const context = createContext()
    const player = counter({ width: 64, height: 64, context })
    player.render({ frame: 3 })
    const bytes = context.heap.bytes.length
    for (const frame of [300, 2, 300]) player.render({ frame })
    expect(context.heap.bytes.length).toBe(bytes)
  })

  test('a plain Shadertoy shader plays too', () => {
    const { shader } = compile(paints(`vec4(iTime, ${texel(0)}.x, 0, 0)`), { host: 'shadertoy' })
    const player = createPlayer(shader, { ...SIZE, inputs: { iChannel0: reds([[255]]) } })
    expect(floats(player, { frame: 30 })).toEqual([0.5, 1, 0, 1])
  })
})

describe('inputs', () => {
  const photo = (sampler, id) => input('texture', '/media/a/photo.jpg', sampler, id)
  const inputs = { 'photo.jpg': reds([[10], [20]]) }
  const SAMPLED = 'texture(iChannel0, p / iResolution.xy)'

  test.each([
    ['true', [10, 20]],
    ['false', [20, 10]],
  ])('an image with vflip %s', (vflip, expected) => {
    expect(redsOf(play([image(SAMPLED, photo({ vflip }))], { height: 2, inputs }).render().data)).toEqual(
      expected,
    )
  })

  test("the site's grey images have only red", () => {
    const grey = { ...SIZE, data: Uint8Array.of(50, 50, 50, 255) }
    expect([
      ...play([image(SAMPLED, photo({}, '4dXGzn'))]).render({ inputs: { iChannel0: grey } }).data,
    ]).toEqual([50, 0, 0, 255])
  })

  test.each([
    ['false', [0, 20, 30]],
    ['true', [1, 31, 21]],
  ])('a cube with vflip %s', (vflip, expected) => {
    const faces = range(6).map((face) =>
      reds([
        [10 * face, 10 * face],
        [10 * face + 1, 10 * face + 1],
      ]),
    )
    const ray = 'p.x < 1. ? vec3(1, .5, 0) : p.x < 2. ? vec3(0, 1, -.5) : vec3(0, -1, .5)'
    const sky = input('cubemap', '/media/a/sky.png', { vflip, filter: 'nearest' })
    const player = play([image(`texture(iChannel0, ${ray})`, sky)], {
      width: 3,
      inputs: { 'sky.png': faces },
    })
    expect(redsOf(player.render().data)).toEqual(expected)
  })

  test('a volume is not taken for a cube', () => {
    const player = play([
      image('texture(iChannel0, vec3(.5, .5, .75))', input('volume', '/media/a/noise.bin')),
    ])
    expect(red(player, { inputs: { 'noise.bin': { ...SIZE, depth: 2, data: Uint8Array.of(5, 6) } } })).toBe(6)
  })

  test('the keyboard shows which keys are down, just pressed and toggled', () => {
    const key = (row) => `texelFetch(iChannel0, ivec2(65, ${row}), 0).x`
    const player = play([image(`vec4(${range(3).map(key)}, 0)`, input('keyboard', '/presets/tex00.jpg'))])
    const states = [undefined, [65], undefined, [], [65]].map((keys) =>
      floats(player, { keys }).slice(0, 3).join(''),
    )
    expect(states).toEqual(['000', '111', '101', '001', '110'])
  })

  test('sound is silence', () => {
    const player = play([image(texel(0), input('music', '/media/a/song.mp3'))], { height: 2 })
    expect(redsOf(player.render().data)).toEqual([128, 0])
  })

  test('a missing one is an error that says what to supply, unless nothing samples it', () => {
    const player = play([
      image(
        `${texel(0)} + ${texel(1)}`,
        photo(),
        input('webcam', '/presets/webcam.png'),
        input('texture', 'idle.png'),
      ),
    ])
    expect(() => player.render()).toThrow(
      /^toy.json#Image, iChannel0: .*save https:\/\/www.shadertoy.com\/media\/a\/photo.jpg beside .*inputs\["photo.jpg"\]`\n.*iChannel1: the video webcam .*$/,
    )
    expect(red(player, { inputs: { 'photo.jpg': reds([[1]]), 'Image.iChannel1': reds([[2]]) } })).toBe(3)
  })
})

describe('an export', () => {
  const API = {
    Shader: exportOf(
      ...COUNTER.renderpass.map((pass) => ({
        ...pass,
        name: pass.type === 'image' ? '' : 'Buf A',
        outputs: [{ id: pass.type === 'image' ? 37 : 257, channel: 0 }],
        inputs: pass.inputs.map(({ type, filepath, ...rest }) => ({
          ...rest,
          id: 257,
          ctype: type,
          src: filepath,
        })),
      })),
    ),
  }
  test.each([
    ["the API's", API],
    ['a list of one', [COUNTER]],
    ['a backup of one', { userName: 'x', shaders: [COUNTER] }],
    [
      'text with a byte order mark',
      `\uFEFF${JSON.stringify(COUNTER, undefined, 1).replaceAll('\n', '\r\n')}`,
    ],
    [
      'one with a sound tab',
      exportOf(
        ...COUNTER.renderpass,
        tab('sound', 'Sound', 'XsfGRr', 'vec2 mainSound(int s, float t) { return vec2(0); }'),
      ),
    ],
  ])('may be %s', (_, json) => expect(red(createPlayer(compiled(json), SIZE), { frame: 2 })).toBe(3))

  test('gives Common to every pass, with the macros that people write there', () => {
    const macros =
      '#define Main void mainImage(out vec4 Q, vec2 U)\n#define iTime (iTime + 2.)\n#define color 3. // no line ending'
    const pass = (type, name, id, inputs) =>
      tab(type, name, id, 'Main { Q = iTime * color + texelFetch(iChannel0, ivec2(U), 0); }', inputs)
    const player = play([
      pass('image', 'Image', '', [from('A')]),
      common(macros),
      pass('buffer', 'Buffer A', '4dXGR8'),
    ])
    expect(floats(player)[0]).toBe(12)
  })

  test('enters at a `mainImage` that wraps a renamed one', () => {
    const wrapper =
      'void inner(out vec4 o, vec2 p);\nvoid mainImage(out vec4 o, vec2 p) { inner(o, p); o *= 2.; }\n#define mainImage inner'
    expect(floats(play([common(wrapper), image('vec4(4)')]))[0]).toBe(8)
  })

  test('has its faults named by tab and line, and those of Common once', () => {
    const { shader, diagnostics } = compilePasses(
      exportOf(image('oops'), common('\nfloat f() { return g; }'), buffer('A', 'vec4(0)')),
      { filename: 'toy.json' },
    )
    expect(shader).toBeUndefined()
    expect(diagnostics.map(({ file, line }) => `${file}:${line}`)).toEqual([
      'toy.json#Common:2',
      'toy.json#Image:2',
    ])
  })

  test.each([
    ['{', /JSON/],
    ['null', /`renderpass` is not a list/],
    [{ Error: 'Shader not found' }, /Shader not found/],
    [[COUNTER, COUNTER], /holds 2 shaders/],
    [exportOf(buffer('A', 'vec4(0)')), /one pass of type `image`/],
    [exportOf({ type: 'image' }), /Image has no `code`/],
    [exportOf(image('vec4(0)', input('hologram', ''))), /type of iChannel0 of Image is "hologram"/],
    [exportOf(image('vec4(0)', from('A', { wrap: 'twice' }))), /wrap of iChannel0/],
  ])('that is none gets a diagnostic: %j', (json, message) => {
    expect(compilePasses(json).diagnostics).toMatchObject([
      { code: 'bad-export', message: expect.stringMatching(message) },
    ])
  })
})

test.each([
  ['`render` of it', () => render(compiled(COUNTER), SIZE), /createPlayer/],
  ['plain JSON', () => createPlayer(COUNTER, SIZE), /\?shadertoy/],
  ['no shader', () => createPlayer(undefined, SIZE), /Expected a compiled shader/],
  ['no size', () => counter({ width: undefined }), /`width`/],
  ['a rate of 0', () => counter({ fps: 0 }), /`fps`/],
  ['a misspelt option', () => counter().render({ mouse: [] }), /Unknown render option `mouse`/],
  ['a misspelt uniform', () => counter().render({ uniforms: { iMuose: [] } }), /`iMuose`.*`iMouse`/],
  ['an input that it lacks', () => counter({ inputs: { iChannel0: reds([[0]]) } }), /`Buffer A.iChannel0`/],
  [
    'an input that is no image',
    () => counter({ inputs: { 'Image.iChannel0': 'a.png' } }),
    /must be a texture, or have/,
  ],
  ['a frame before the first', () => counter().render({ frame: -1 }), /`frame`/],
  ['a buffer that it lacks', () => counter().buffer('Buffer B'), /`Buffer A`/],
  ['a disposed player', () => [counter()].map((player) => (player.dispose(), player.render())), /disposed/],
])('refuses %s', (_, action, message) => expect(action).toThrow(message))
