// What the optimizer is meant to make of everyday code. The differential tests show that it stays right.
import { describe, expect, test } from 'vitest'
import { walk } from '../../../src/ir/ir.ts'
import * as Op from '../../../src/ir/opcodes.ts'
import { countInstructions, nameOf } from '../../../src/ir/print.ts'
import { HEAD, irOf } from '../lower/run.ts'

const lowered = (body, declarations = '', options = {}) =>
  irOf(
    `${HEAD}in vec4 v; flat in int n; uniform float u; uniform sampler2D s, t; out vec4 o;\n${declarations}\nvoid main() { ${body} }`,
    options,
  )

/** Without inputs and outputs. */
function counts(...args) {
  const { Input: _input, Output: _output, ...rest } = countInstructions(lowered(...args))
  return rest
}

/** The regions around each instruction with that op. */
function placesOf(op, { functions: [body] }) {
  const parents = new Map()
  const places = []
  walk(body, (inst, region) => {
    parents.set(inst, region ? [...parents.get(region), nameOf(region.op)] : [])
    if (inst.op === op) places.push(parents.get(inst).join(' '))
  })
  return places
}

describe('phis', () => {
  const costly = (x) => `sin(${x}) * cos(${x} * 3.0) + exp2(${x}) * log2(${x})`

  test('a sum that branches add to in a loop has one', () => {
    const add = (channel) => `if (v.${channel} > float(i)) sum += ${costly(`sum * v.${channel}`)};`
    const loop = `float sum = v.w; for (int i = 0; i < int(u); i++) { ${add('x')} ${add('y')} } o = vec4(sum);`
    // The other is the counter's.
    expect(counts(loop)).toMatchObject({ Var: 2, Set: 3 })
  })

  test.each([
    [
      'is set ahead of an exit that does not need the old value',
      'o = vec4(float(i))',
      ['FMul', 'Set', 'FLt'],
    ],
    ['is set after one that does', 'o = vec4(old)', ['FMul', 'FLt', 'Set']],
  ])('what a loop carries %s', (_, result, order) => {
    const { functions } = lowered(`float x = v.x; o = vec4(0);
      for (int i = 0; i < int(u); i++) { float old = x; x *= v.y; if (x > v.z) { ${result}; break; } }`)
    const loop = functions[0].find(({ op }) => op === Op.Loop)
    const steps = loop.body.filter(({ op, args }) => op !== Op.Set || args[1].op === Op.FMul)
    expect(steps.map(({ op }) => nameOf(op)).filter((name) => order.includes(name))).toEqual(order)
  })

  test('a result that nested branches hand outward has one', () => {
    const either = (test, x, y) => `if (${test}) { ${x} } else { ${y} }`
    const give = (channel) => `r = ${costly(`v.${channel}`)};`
    const nested = either(
      'v.x > 0.0',
      either('v.y > 0.0', give('x'), give('y')),
      either('v.z > 0.0', give('z'), give('w')),
    )
    expect(counts(`float r; ${nested} o = vec4(r);`)).toMatchObject({ Var: 1, Set: 4, Get: 1 })
  })

  test('a result of an `else if` chain has one, and the arms stand in a row', () => {
    const links = ['x', 'y', 'z'].map(
      (channel) => `if (v.${channel} > 0.0) r = ${costly(`v.${channel}`)}; else`,
    )
    const chain = `float r; ${links.join(' ')} r = ${costly('v.w')}; o = vec4(r);`
    expect(counts(chain)).toMatchObject({ Var: 1, Set: 4, Get: 1, Block: 1, Break: 3 })
  })

  test('a value that a branch changes keeps its own while the old one can still leave the loop', () => {
    const loop = `float x = v.w;
      for (int i = 0; i < int(u); i++) {
        float next = x;
        if (v.x > float(i)) next = ${costly('x')};
        if (next > v.y) break;
        x = next;
      }
      o = vec4(x);`
    expect(counts(loop).Var).toBe(3)
  })
})

describe('values', () => {
  test.each([
    ['constants fold through variables and calls', 'float a = 2.0; o = vec4(sin(a) * twice(a));', {}],
    ['unused channels go', 'o = vec4((v * v + 1.0).y);', { FMul: 1, FAdd: 1 }],
    ['equal values are shared', 'o = vec4(v.x * v.y + v.y * v.x);', { FMul: 1, FAdd: 1 }],
    [
      'a power of two divides by multiplying, and nothing else does',
      'o = vec4(v.x / 8.0, v.x / 3.0, 0, 0);',
      { FMul: 1, FDiv: 1 },
    ],
    ['a small power multiplies', 'o = vec4(pow(v.x, 5.0));', { FMul: 3 }],
    ['normalize divides once', 'o.xyz = normalize(v.xyz);', { FMul: 6, FAdd: 2, FSqrt: 1, FDiv: 1 }],
    ['zeros of a matrix cost nothing', 'o.xyz = mat3(1, 0, 0, 0, 0, 1, 0, -1, 0) * v.xyz;', { FNeg: 1 }],
    ['a choice of the smaller is a minimum', 'o = vec4(v.x < v.y ? v.x : v.y);', { FMin: 1 }],
    [
      'a bound that is a number takes one instruction',
      'o = vec4(min(max(v.x, 0.0), v.y));',
      { FMin: 1, FMax: 1 },
    ],
    ['so do two sides of one value', 'o = vec4(max(v.x - 1.0, 3.0 - v.x));', { FSub: 2, FMax: 1 }],
    ['two that may be NaN take four', 'o = vec4(min(v.x, v.y));', { And: 1, FMax: 1, FMin: 2 }],
    [
      'a chain of them takes two for each',
      'o = vec4(min(min(min(v.x, v.y), v.z), v.w));',
      { And: 3, FMax: 1, FMin: 5 },
    ],
    [
      'one that is NaN only where the other is takes one',
      'o = vec4(min(v.x * v.y, length(v.xy) - 1.0), max(v.z * v.w, v.z + 2.0), 0, 0);',
      { FMul: 4, FAdd: 2, FSqrt: 1, FSub: 1, FMin: 1, FMax: 1 },
    ],
    [
      'the distance to a box is known to be a number',
      'vec2 d = abs(v.xy) - 1.0; o = vec4(min(v.z, min(max(d.x, d.y), 0.0) + length(max(d, 0.0))));',
      { FAbs: 2, FSub: 2, And: 1, FMin: 3, FMax: 4, FMul: 2, FAdd: 2, FSqrt: 1 },
    ],
    ['a small unsigned value converts as signed', 'o = vec4(uint(n) >> 8);', { UShr: 1, IToF: 1 }],
    ['an unsigned remainder by a power of two is a mask', 'o = vec4(uint(n) % 8u);', { And: 1, IToF: 1 }],
    ['an index in range is not clamped', 'o = vec4(table[n & 7]);', { And: 1, Shl: 1, Lookup: 1 }],
  ])('%s', (_, body, expected) => {
    expect(counts(body, 'uniform float table[8]; float twice(float x) { return x + x; }')).toEqual(expected)
  })
})

describe('branches', () => {
  test('cheap early returns become selects', () => {
    const pick = 'float pick(float x) { if (x < 0.0) return v.y; if (x > 1.0) return v.z; return x; }'
    expect(counts('o = vec4(pick(v.x));', pick)).toEqual({ FLt: 2, Select: 2 })
  })

  test.each([
    ['stays in its branch', 'if (v.x > 0.0) o = texture(s, v.xy);', ['If']],
    [
      'sinks into the only branch that uses it',
      'vec4 c = texture(s, v.xy); if (v.x > 0.0) o = sin(c);',
      ['If'],
    ],
    [
      'gets a branch on each side of a step',
      'o = mix(texture(s, v.xy), texture(t, v.xy), step(u, v.x));',
      ['If', 'If'],
    ],
    ['gets none if something else needs it', 'vec4 c = texture(s, v.xy); o = (v.x > 0.0 ? c : v) + c;', ['']],
    ['leaves a loop that does not change it', 'for (int i = 0; i < n; i++) o += texture(s, v.xy);', ['']],
  ])('costly work %s', (_, body, expected) => {
    expect(placesOf(Op.Texture, lowered(body))).toEqual(expected)
  })

  test('uniform work needs no branch, since a kernel does it once', () => {
    expect(counts('if (v.x > 0.0) o.x = sin(u) * cos(u) * exp2(u);').If).toBeUndefined()
  })

  test('work sinks past an exit that does not need it', () => {
    const body = 'for (int i = 0; i < n; i++) { float c = sin(o.x); if (o.x > u) break; o.x += c; }'
    const loop = lowered(body).functions[0].find(({ op }) => op === Op.Loop)
    const ops = loop.body.map(({ op }) => op)
    expect(ops.indexOf(Op.Sin)).toBeGreaterThan(ops.lastIndexOf(Op.If))
  })

  test('a loop that is sure to end goes when nothing needs it, and any other stays', () => {
    expect(counts('float x; for (int i = 0; i < n; i++) x += v.x;')).toEqual({})
    expect(counts('float x; while (x < u) x += v.x;').Loop).toBe(1)
    expect(counts('int end = n; for (int i = 0; i < end; i++) end += n;').Loop).toBe(1)
    expect(counts('for (int i = 0; i < n; i += 2) {}').Loop).toBe(1)
  })
})

describe('loops, calls and arrays', () => {
  test.each([
    [
      'that indexes an array with its counter',
      'float a[20]; for (int i = 0; i < 20; i++) a[i] = v.x * float(i); o = vec4(a[7]);',
      0,
    ],
    [
      'whose rounds are mostly uniform',
      'for (int i = 0; i < 24; i++) o.xyz += v.xyz * cos(u * float(i) + vec3(0, 2, 4));',
      0,
    ],
    ['that is long', 'for (int i = 0; i < 200; i++) o = sin(o + v * float(i));', 1],
    ['that ignores its counter', 'for (int i = 0; i < 14; i++) o = sin(o + v);', 1],
    ['that ignores its counter, and does much in a round', 'for (int i = 0; i < 6; i++) o = sin(o + v);', 1],
    ['that does little for what it carries', 'for (int i = 0; i < 20; i++) o = abs(o) * v - o.yzwx;', 0],
    ['whose body moves the counter', 'for (int i = 0; i < 4; i++) { o += v; i += n; }', 1],
  ])('unrolling a loop %s', (_, body, loops) => {
    expect(counts(body).Loop ?? 0).toBe(loops)
  })

  test('a large function with many callers stays a function, and a small one does not', () => {
    const large = `vec4 large(vec4 x) { ${'x = sin(x * u);'.repeat(20)} return x; }`
    const calls = (name) => `o = ${name}(o + v);`.repeat(10)
    expect(lowered(calls('large'), large).functions).toHaveLength(2)
    expect(lowered(calls('small'), 'vec4 small(vec4 x) { return sin(x); }').functions).toHaveLength(1)
  })

  test('a changing index selects from a short array, and addresses a long or a constant one', () => {
    const variable = (length) => lowered(`float a[${length}]; a[n] = v.x; o = vec4(a[n + 1]);`)
    expect(variable(4).privateBytes).toBe(0)
    expect(variable(40).privateBytes).toBe(160)
    const table = lowered('int a[6] = int[](1, 2, 3, 5, 8, 13); o = vec4(a[n]);')
    expect(table).toMatchObject({ privateBytes: 0, constants: [1, 2, 3, 5, 8, 13] })
  })

  test('without optimization, calls, loops and branches all stay', () => {
    const body = 'for (int i = 0; i < 2; i++) if (v.x > 0.0) o += f();'
    expect(counts(body, 'float f() { return u; }', { optimize: false })).toMatchObject({
      Call: 1,
      Loop: 1,
      If: 2,
    })
  })
})
