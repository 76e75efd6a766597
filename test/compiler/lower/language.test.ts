// Rules that the random programs do not reach, with values worked out from the specification.
import { describe, expect, test } from 'vitest'
import {
  BLOCKS,
  GATHER,
  IMAGE_ATOMIC,
  MODES,
  SAMPLE,
  SAMPLE_GRAD,
  SAMPLE_LOD,
  FETCH,
  SHARED,
  walk,
} from '../../../src/ir/ir.ts'
import * as Op from '../../../src/ir/opcodes.ts'
import { createTexture } from '../../../src/runtime/index.ts'
import { bitsOf } from './references.ts'
import { compileOrThrow, DESKTOP, HEAD, irOf, runEveryWay, shaderOf } from './run.ts'

/** The body runs for x from 0 on. */
function expectWords(body, expected, { declarations = '', head = HEAD, uniforms = {} } = {}) {
  const source = shaderOf(`${declarations}\nuint word(int x, int y) { ${body} }`, head)
  for (const { way, words } of runEveryWay(source, expected.length, 1, uniforms)) {
    expect(words, way).toEqual(expected.map((word) => word >>> 0))
  }
}

describe('values', () => {
  test.each([
    ['a division by zero divides by one', 'return uint(7 / x + 100 * (7 % x));', [7, 7, 103]],
    ['an unsigned one sets every bit', 'return 7u / uint(x) & 7u % uint(x);', [-1, 0, 1]],
    ['the one overflowing division wraps', 'return uint((1 << 31) / (x - 1));', [2 ** 31, 2 ** 31, 2 ** 31]],
    ['shifts count modulo 32', 'return 1u << (31 + x);', [2 ** 31, 1, 2]],
    ['a float saturates as an int', 'return uint(int(float(x - 1) * 1e30));', [2 ** 31, 0, 2 ** 31 - 1]],
    [
      'a computed NaN has one pattern',
      'float nan = sqrt(float(-1 - x)); return floatBitsToUint(x > 0 ? nan : -nan);',
      [0x7fc00000, 0x7fc00000],
    ],
    ['negating zero gives minus zero', 'return floatBitsToUint(-float(x));', [2 ** 31]],
    ['pow is 1 for an exponent of 0', 'return uint(pow(float(x), float(y)));', [1, 1, 1]],
    [
      'a variable starts at zero in every round',
      'uint s; for (int i = 0; i <= x; i++) { uint z; s += ++z; } return s;',
      [1, 2, 3],
    ],
    [
      'a later case sees an earlier one’s variable',
      'switch (x) { case 0: uint v = 5u; case 1: v++; return v; } return 9u;',
      [6, 1, 9],
    ],
    [
      'a matrix grows with the identity',
      'return uint(mat3(mat2(2, 3, 4, 5))[x][x] + mat3(float(x))[1][1]);',
      [2, 6, 3],
    ],
    [
      'matrices of any shape multiply',
      'return uint((mat3x2(1, 2, 3, 4, 5, 6) * mat2x3(1, 0, x, 0, 1, 0))[0][1]);',
      [2, 8, 14],
    ],
    [
      'a vector times a matrix is a row',
      'return uint((vec2(1, x) * mat3x2(1, 2, 3, 4, 5, 6)).z);',
      [5, 11, 17],
    ],
    [
      'arrays of arrays clamp each index',
      'int a[2][9]; a[x][8 * x] = 5; return uint(a[1][8] + 2 * a[0][0]);',
      [10, 5, 5],
    ],
    [
      'a store with two changing indices reaches one element',
      'uint a[2][2]; a[x][y] = 5u; return 10u * a[0][0] + a[1][0];',
      [50, 5],
    ],
    [
      'an array that starts constant can be assigned',
      'uint a[9] = uint[](1u, 2u, 3u, 4u, 5u, 6u, 7u, 8u, 9u); a[x] += 10u; return a[1];',
      [2, 12],
    ],
    [
      'a default in the middle is entered from above, or when no label matches',
      'uint r; switch (x) { case 2: r = 7u; default: r += 1u; case 1: r += 10u; break; case 3: r = 100u; } return r;',
      [11, 10, 18, 100],
    ],
    [
      'a float counter rounds as it runs',
      'uint n; for (float t = 0.0; t < 1.0; t += 0.1) n++; return n;',
      [10],
    ],
    ['a counter may wrap round', 'uint n; for (uint i = 2u; i < 5u; i--) n++; return n;', [3]],
    [
      'derivatives span the quad',
      'return uint(dFdx(float(x * x)) + 100.0 * dFdy(float(3 * y)));',
      [301, 301, 305, 305],
    ],
    ['fwidth adds their sizes', 'return uint(fwidth(float(-x * x - 10 * y * (x + 1))));', [11, 21, 35, 45]],
  ])('%s', (_, body, expected) => expectWords(body, expected))

  test('desktop GLSL converts an out argument and swizzles a scalar', () => {
    const declarations = 'void give(out int i) { i = 3; }'
    expectWords('float f; give(f); f.x += x; return uint(f.xx.y * 1.5);', [4, 6], {
      declarations,
      head: DESKTOP,
    })
  })

  test('an array is copied for a call even when it lies in memory', () => {
    const declarations = `int f(int a[12], inout int b[12], int i) { b[i] += 10; return a[i]; }
      int g(int a[12], int i) { a[i] = 100; return a[i]; }
      int h(int a[12], inout int b[12], int i) { return f(a, b, i); }`
    const body = 'int a[12]; a[x] = 1; int r = h(a, a, x) + g(a, x); return uint(1000 * r + a[x]);'
    expectWords(body, [101011, 101011], { declarations })
  })

  test('an argument is a copy, even of an array that the function writes by another name', () => {
    const declarations = `int global[12];
      int byGlobal(int a[12], int i) { global[i] = 9; return a[i]; }
      int byOutput(inout int a[12], inout int b[12], int i) { a[i] = 9; return b[i]; }`
    const body =
      'int a[12]; a[x] = 1; global[x] = 2; return uint(10 * byGlobal(global, x) + byOutput(a, a, x));'
    expectWords(body, [21, 21], { declarations })
  })

  test('a global array starts at zero for every pixel', () => {
    expectWords('return ++counts[x % 4];', Array(80).fill(1), { declarations: 'uint counts[12];' })
  })

  test('so do more globals than a call can pass', () => {
    const names = Array.from({ length: 65 }, (_, i) => `g${i}`)
    const declarations = `uint ${names}; uint count() { return ${names.map((name) => `++${name}`).join(' + ')}; }`
    expectWords('return count();', Array(80).fill(65), { declarations })
  })

  test('a global starts from its initialiser, in order', () => {
    const declarations = 'uniform uint u; uint a = u + 1u; uint twice() { return a *= 2u; } uint b = twice();'
    expectWords('return 100u * a + b;', [808], { declarations, head: DESKTOP, uniforms: { u: 3 } })
  })

  describe.each([4, 5, 8, 9, 1025])('a global table of %i keeps its initialiser', (length) => {
    const table = `uint[${length}](${Array.from({ length }, (_, i) => `${i + 1}u`)})`
    test.each([
      ['when it is only read', `uint t[] = ${table};`, 't[x]'],
      ['when it is also written', `uint t[] = ${table};`, '(t[y + 3] = 0u) + t[x]'],
      ['inside a struct', `struct S { int n; uint t[${length}]; }; S s = S(7, ${table});`, 's.t[x]'],
      ['inside an array', `uint t[2][${length}] = uint[][](${table}, ${table});`, 't[y + 1][x]'],
      ['in a function', `uint t[] = ${table}; uint at(int i) { return t[i]; }`, 'at(x)'],
      [
        'as an argument',
        `uint t[] = ${table}; uint at(uint a[${length}], int i) { return a[i]; }`,
        'at(t, x)',
      ],
    ])('%s', (_, declarations, value) => expectWords(`return ${value};`, [1, 2, 3], { declarations }))
  })

  test('a sampler can be chosen at run time, and passed inside a struct', () => {
    const images = [10, 20, 30].map((red) =>
      createTexture({ width: 1, height: 1, data: Uint8Array.of(red, 0, 0, 0) }),
    )
    const declarations = `struct Layer { float gain; sampler2D image; }; uniform Layer layers[3]; uniform int chosen;
      float red(Layer layer) { return layer.gain * texture(layer.image, vec2(0.5)).r; }`
    const uniforms = { layers: images.map((image, i) => ({ gain: 255 * (i + 1), image })), chosen: 1 }
    expectWords('return uint(round(red(layers[chosen]) + red(layers[chosen + 5])));', [130], {
      declarations,
      head: DESKTOP,
      uniforms,
    })
  })
})

function instructions(source, op, stage = 'fragment') {
  const found = []
  walk(irOf(DESKTOP + source, { stage }).functions[0], (inst) => inst.op === op && found.push(inst))
  return found
}

describe('texture functions sort their arguments', () => {
  const floats = (...values) => values.map((value) => bitsOf(value) | 0)
  // The arguments are s, t, r, layer, reference, lod, then three offsets and any extra.
  test.each([
    [
      'sampler2D',
      'textureProjOffset(s, vec4(2, 4, 9, 2), ivec2(5, 6), 7.0)',
      SAMPLE,
      [...floats(1, 2, 0, 0, 0, 7), 5, 6, 0],
    ],
    [
      'sampler2DShadow',
      'textureProjLod(s, vec4(2, 4, 6, 2), 7.0)',
      SAMPLE_LOD,
      floats(1, 2, 0, 0, 3, 7, 0, 0, 0),
    ],
    ['sampler1DShadow', 'texture(s, vec3(1, 2, 3))', SAMPLE, floats(1, 0, 0, 0, 3, 0, 0, 0, 0)],
    ['sampler2DArrayShadow', 'texture(s, vec4(1, 2, 3, 4))', SAMPLE, floats(1, 2, 0, 3, 4, 0, 0, 0, 0)],
    [
      'samplerCubeArrayShadow',
      'texture(s, vec4(1, 2, 3, 4), 5.0)',
      SAMPLE,
      floats(1, 2, 3, 4, 5, 0, 0, 0, 0),
    ],
    [
      'sampler2D',
      'textureGradOffset(s, vec2(1, 2), vec2(3, 4), vec2(5, 6), ivec2(7, -1))',
      SAMPLE_GRAD,
      [...floats(1, 2, 0, 0, 0, 0), 7, -1, 0, ...floats(3, 4, 0, 5, 6, 0)],
    ],
    [
      'sampler2DArray',
      'texelFetchOffset(s, ivec3(1, 2, 3), 4, ivec2(5, 6))',
      FETCH,
      [1, 2, 0, 3, 0, 4, 5, 6, 0],
    ],
    [
      'sampler2D',
      'textureGatherOffset(s, vec2(1, 2), ivec2(5, 6), 3)',
      GATHER,
      [...floats(1, 2, 0, 0, 0), 3, 5, 6, 0],
    ],
    ['sampler2DShadow', 'textureGather(s, vec2(1, 2), 3.0)', GATHER, floats(1, 2, 0, 0, 3, 0, 0, 0, 0)],
  ])('%s: %s', (type, call, mode, args) => {
    const [texture] = instructions(
      `uniform ${type} s; out vec4 o; void main() { o = vec4(${call}); }`,
      Op.Texture,
    )
    expect([texture.imm % MODES, texture.args.map(({ imm }) => imm)]).toEqual([mode, args])
  })

  test('outside a fragment shader, the level is 0', () => {
    const [texture] = instructions(
      'uniform sampler2D s; void main() { gl_Position = texture(s, vec2(1)); }',
      Op.Texture,
      'vertex',
    )
    expect(texture.imm % MODES).toBe(SAMPLE_LOD)
  })

  test('an image atomic takes its value before what it compares with', () => {
    const [image] = instructions(
      'layout(r32i) uniform iimageCube s; void main() { imageAtomicCompSwap(s, ivec3(1, 2, 3), 4, 5); }',
      Op.Image,
    )
    expect([image.imm % MODES, image.args.map(({ imm }) => imm)]).toEqual([
      IMAGE_ATOMIC,
      [1, 2, 0, 3, 0, 0, 0, 0, 0, 5, 5, 4],
    ])
  })
})

describe('memory', () => {
  const addresses = (source, op) =>
    instructions(`layout(local_size_x = 1) in; ${source}`, op, 'compute').map(({ imm, args }) => [
      imm,
      args[1].imm,
    ])

  test('an atomic reaches a component of a shared vector', () => {
    expect(addresses('shared ivec4 v; void main() { atomicMin(v.zy.x, 1); }', Op.Atomic)).toEqual([
      [SHARED, 8],
    ])
  })

  test('a column of a row-major matrix is spread over its rows', () => {
    const source = 'layout(std140, row_major) buffer B { mat3x2 m; }; void main() { m[2] = vec2(1); }'
    expect(addresses(source, Op.Write)).toEqual([
      [BLOCKS, 8],
      [BLOCKS, 24],
    ])
  })

  test('a changing index into blocks or counters branches over them', () => {
    const blocks = 'uniform int i; buffer B { int x; } b[2]; void main() { b[i].x = 1; }'
    expect(addresses(blocks, Op.Write)).toEqual([
      [BLOCKS, 0],
      [BLOCKS + 1, 0],
    ])
    const counters =
      'uniform int i; layout(binding = 0, offset = 8) uniform atomic_uint c[2]; void main() { atomicCounterIncrement(c[i]); }'
    expect(addresses(counters, Op.Atomic)).toEqual([
      [BLOCKS, 8],
      [BLOCKS, 12],
    ])
  })
})

test('reflection counts as used only what the finished code touches', () => {
  const { reflection } =
    compileOrThrow(`${HEAD}uniform float live, dead, unreached, list[4], after; uniform int i;
    uniform sampler2D seen, unseen; in vec2 read, unread; out vec4 o;
    void main() { vec2 pair = vec2(live, dead) + vec2(read.x, unread.x); if (false) o.y = unreached;
      texture(unseen, read); o += pair.x + list[i] + texture(seen, read); }`)
  const used = [...reflection.uniforms, ...reflection.inputs]
    .filter((one) => one.used)
    .map(({ name }) => name)
  expect(used).toEqual(['live', 'list', 'i', 'seen', 'read'])
})
