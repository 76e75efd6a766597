import { createBuffer, readBuffer, render, updateBuffer } from 'unplugin-softshade/runtime'
import { describe, expect, test } from 'vitest'
import { canvas, channel, cover, fragmentOf, onEvery, range, rendered, vertexOf } from './harness.ts'

/** The four floats that `expression` has. */
const valueOf = (declarations, expression, uniforms) => [
  ...onEvery((context) => {
    const view = canvas(context, 1, 1)
    view.draw(
      cover(),
      { fragment: fragmentOf(declarations, `o = vec4(${expression});`) },
      { uniforms: uniforms.call?.(null, context) ?? uniforms },
    )
    return view.floats()
  }),
]

describe('values', () => {
  const lamps = 'struct Lamp { vec2 at; float gain[2]; }; uniform Lamp lamps[2];'
  test.each([
    [
      'scalars',
      'uniform float f; uniform int i; uniform uint u; uniform bool b;',
      'f, i, u, b',
      { f: 0.5, i: -3, u: 2 ** 32 - 256, b: true },
      [0.5, -3, 2 ** 32 - 256, 1],
    ],
    ['booleans', 'uniform bvec4 b;', 'b', { b: [true, false, 0.5, 0] }, [1, 0, 1, 0]],
    [
      'typed arrays',
      'uniform vec2 a; uniform ivec2 b;',
      'a, b',
      { a: Float64Array.of(1, 2), b: Uint8Array.of(3, 4) },
      [1, 2, 3, 4],
    ],
    ['a matrix by columns', 'uniform mat2x3 m;', 'm[1], m[0][1]', { m: [1, 2, 3, 4, 5, 6] }, [4, 5, 6, 2]],
    ['a flat array', 'uniform vec2 a[2];', 'a[1], a[0]', { a: [1, 2, 3, 4] }, [3, 4, 1, 2]],
    [
      'a nested array',
      'uniform vec2 a[2];',
      'a[1], a[0]',
      { a: [[1, 2], Float32Array.of(3, 4)] },
      [3, 4, 1, 2],
    ],
    ['the start of an array', 'uniform vec2 a[2];', 'a[1], a[0]', { a: [1, 2] }, [0, 0, 1, 2]],
    ['none of an array', 'uniform vec2 a[2];', 'a[1], a[0]', { a: [] }, [0, 0, 0, 0]],
    [
      'an array from an element on',
      'uniform float a[4];',
      'a[0], a[1], a[2], a[3]',
      { 'a[1]': [5, 6] },
      [0, 5, 6, 0],
    ],
    [
      'structs as objects',
      lamps,
      'lamps[1].at, lamps[0].gain[1], lamps[1].gain[0]',
      { lamps: [{ gain: [1, 2] }, { at: [3, 4] }] },
      [3, 4, 2, 0],
    ],
    [
      'structs by their OpenGL names',
      lamps,
      'lamps[1].at, lamps[0].gain[1], 0',
      { 'lamps[1].at': [3, 4], 'lamps[0].gain[1]': 2 },
      [3, 4, 2, 0],
    ],
    ['an unused one', 'uniform float spare, f;', 'f', { spare: 2, f: 1 }, [1, 1, 1, 1]],
    ['undefined as unset', 'uniform float f;', 'f', { f: undefined }, [0, 0, 0, 0]],
    [
      "the names of an object's own methods",
      'uniform float constructor, toString;',
      'constructor, toString, 0, 0',
      { toString: 2 },
      [0, 2, 0, 0],
    ],
    ['an unset sampler as opaque black', 'uniform sampler2D s;', 'texture(s, vec2(.5))', {}, [0, 0, 0, 1]],
  ])('%s', (_, declarations, expression, uniforms, wanted) => {
    expect(valueOf(declarations, expression, uniforms)).toEqual(wanted)
  })

  test('nothing is kept from the call before', () => {
    const shader = fragmentOf('uniform float f;', 'o = vec4(f);')
    expect(rendered(shader, { uniforms: { f: 1 } })[0]).toBe(255)
    expect(rendered(shader)[0]).toBe(0)
  })

  test('a draw takes them as they are when it is made, for both stages', () => {
    const state = {
      vertex: vertexOf('uniform vec2 k; out float v;', 'v = k.x;'),
      fragment: fragmentOf('uniform vec2 k; in float v;', 'o = vec4(v * k.y);'),
    }
    const data = onEvery((context) => {
      const view = canvas(context, 2, 1)
      const k = [2, 3]
      for (const x of [0, 1]) {
        view.draw(cover(), state, { uniforms: { k }, scissor: [x, 0, 1, 1] })
        k.fill(5)
      }
      return view.floats()
    })
    expect([...channel(data)]).toEqual([6, 25])
  })
})

describe('errors', () => {
  const shader = fragmentOf(
    `struct S { float a; }; uniform S s, many[2]; uniform vec3 tint; uniform int n; uniform uint u;
    uniform float w[2]; uniform sampler2D map; uniform Block { vec4 member; };`,
    'o = vec4(tint, 1);',
  )
  test.each([
    [{ tnit: [1, 1, 1] }, /No uniform `tnit` in test\.frag.*`tint`/],
    [{ tint: [1, 1] }, /`tint`.* vec3: expected 3 numbers/],
    [{ tint: [1, 1, 1, 1] }, /`tint`.* 3 numbers/],
    [{ tint: [1, 1, 1, 1, 1, 1] }, /`tint`.* 3 numbers/],
    [{ tint: [] }, /`tint`.* 3 numbers/],
    [{ tint: 1 }, /`tint`.* 3 numbers/],
    [{ tint: null }, /`tint`.* 3 numbers/],
    [{ tint: [1, '1', 1] }, /`tint`.* 3 numbers/],
    [{ tint: [1, undefined, 1] }, /`tint`.* 3 numbers/],
    [{ tint: { values: [1, 1, 1] } }, /`tint`.* 3 numbers/],
    [{ n: 1.5 }, /`n`.* whole number/],
    [{ n: NaN }, /`n`.* whole number/],
    [{ n: 2 ** 31 }, /`n`.* whole number/],
    [{ u: -1 }, /`u`.* whole number/],
    [{ w: [1, 2, 3] }, /`w`.* float\[2\]/],
    [{ 'w[2]': 1 }, /`w\[2\]`.* float\[2\]/],
    [{ s: 1 }, /`s`.* object that holds `s\.a`/],
    [{ s: { b: 1 } }, /No uniform `s\.b`/],
    [{ s: Float32Array.of(1) }, /`s`.* object that holds `s\.a`/],
    [{ many: { a: 1 } }, /`many`.* array/],
    [{ many: [{}, {}, {}] }, /No uniform `many\[2\]`/],
    [{ map: 0 }, /`map`.*createTexture/],
    [{ map: { width: 1, height: 1, data: new Uint8Array(3) } }, /`map`.*createTexture/],
    [{ Block: new Float32Array(3) }, /`Block` expects 16 bytes, not 12/],
    [new Map([['tint', [1, 1, 1]]]), /`uniforms` must be an object/],
  ])('%j', (uniforms, message) => {
    expect(() => render(shader, { width: 1, height: 1, uniforms })).toThrow(message)
    expect(rendered(shader, { uniforms: { tint: [1, 0, 0] } })).toEqual([255, 0, 0, 255])
  })
})

describe('blocks', () => {
  // By the rules of std140, in words: a 0, b 4, c 7, d 8 and 12, m 16 and 20, r 24 and 28, s.x 32, s.on 34.
  const members = 'float a; vec3 b; float c; float d[2]; mat2 m; layout(row_major) mat2 r; S s;'
  const block = (instance = '') =>
    `struct S { vec2 x; bool on; }; layout(std140) uniform Data { ${members} } ${instance};`
  const words = Float32Array.from(range(36))
  const object = {
    a: 0,
    b: [4, 5, 6],
    c: 7,
    d: [8, 12],
    m: [16, 17, 20, 21],
    r: [24, 28, 25, 29],
    s: { x: [32, 33], on: true },
  }
  const probes = [
    ['$b.z, $c, $d[1], $m[1][0]', [6, 7, 12, 20]],
    ['$r[1][0], $r[0][1], $s.x.y, $s.on', [25, 28, 33, 1]],
  ]

  test.each([
    ['a typed array', '', { Data: words }],
    ['an ArrayBuffer', '', { Data: words.buffer }],
    ['a buffer', '', (context) => ({ Data: createBuffer(words, { context }) })],
    ['an object', '', { Data: object }],
    ['bare members', '', object],
    ['an object under the instance name', 'data', { data: object }],
    ['bytes under the block name', 'data', { Data: words }],
  ])('from %s', (_, instance, uniforms) => {
    for (const [expression, wanted] of probes)
      expect(
        valueOf(block(instance), expression.replaceAll('$', instance && `${instance}.`), uniforms),
      ).toEqual(wanted)
  })

  test('an array of blocks takes bytes and objects', () => {
    const uniforms = { pair: [Float32Array.of(1, 2, 0, 0), { v: [3, 4] }] }
    expect(valueOf('uniform Pair { vec2 v; } pair[2];', 'pair[0].v, pair[1].v', uniforms)).toEqual([
      1, 2, 3, 4,
    ])
  })

  test('an unset block is zeros', () => {
    expect(valueOf(block(), 'b, c', {})).toEqual([0, 0, 0, 0])
  })

  test('a draw does not see a later update of its buffer', () => {
    const data = onEvery((context) => {
      const view = canvas(context, 2, 1)
      const B = createBuffer(16, { context })
      for (const x of [0, 1]) {
        updateBuffer(B, Float32Array.of(x + 1), 4)
        view.draw(
          cover(),
          { fragment: fragmentOf('uniform B { vec4 v; };', 'o = v.yyyy;') },
          { uniforms: { B }, scissor: [x, 0, 1, 1] },
        )
      }
      return view.floats()
    })
    expect([...channel(data)]).toEqual([1, 2])
  })

  test('a block given both whole and by member is refused, and its buffer is left alone', () => {
    const shader = fragmentOf('uniform B { vec4 v; };', 'o = v;')
    const [B, v] = [createBuffer(16), [1, 1, 1, 1]]
    for (const uniforms of [
      { B, v },
      { v, B },
      { v, B: new Float32Array(4) },
    ])
      expect(() => render(shader, { width: 1, height: 1, uniforms })).toThrow(/Block `B`.* twice/)
    expect([...readBuffer(B, new Float32Array(4))]).toEqual([0, 0, 0, 0])
  })
})
