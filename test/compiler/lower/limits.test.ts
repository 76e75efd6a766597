import { describe, expect, test } from 'vitest'
import { compile } from '../../../src/compiler/index.ts'
import { compileOrThrow, ENGINES, HEAD, shaderOf, wordsOf } from './run.ts'

const repeat = (count, make, separator = '\n') =>
  Array.from({ length: count }, (_, i) => make(i)).join(separator)
const word = (body, declarations = '') =>
  shaderOf(`${declarations}\nuint word(int x, int y) { uint n = uint(x);\n${body}\n}`)
const sumTo = (n) => (n * (n + 1)) / 2

describe('large shaders render', () => {
  test.each([
    [
      'a sum of 10,000 terms',
      word(`return ${repeat(10_000, (i) => `(n ^ ${2 * i}u)`, ' + ')};`),
      (x) => 2 * sumTo(9999) + 10_000 * x,
    ],
    [
      '1,000 arms of else if',
      word(`uint r; ${repeat(1000, (i) => `if (x + 998 == ${i}) r = ${3 * i}u;`, ' else ')} return r;`),
      (x) => 3 * (x + 998),
    ],
    [
      '20,000 lines',
      word(`uint r; ${repeat(20_000, (i) => `r += n + ${i}u;`)} return r;`),
      (x) => sumTo(19_999) + 20_000 * x,
    ],
    [
      '1,000 early returns',
      word(`${repeat(1000, (i) => `if (x + 700 == ${i}) return ${i}u;`)} return 0u;`),
      (x) => x + 700,
    ],
    [
      'a chain of 2,000 calls, each with a global of its own',
      word(
        'return f2000(n);',
        `uint f0(uint a) { return a; }${repeat(2000, (i) => `uint g${i} = 1u; uint f${i + 1}(uint a) { g${i}++; return f${i}(a) + g${i}; }`)}`,
      ),
      (x) => x + 4000,
    ],
    ['an array of 10,000', word('uint a[10000]; a[9000 + x] = 7u; return a[9001] + a[x];'), (x) => 7 * x],
  ])('%s', (_, source, expected) => {
    const shader = compileOrThrow(source)
    for (const engine of ENGINES)
      expect(wordsOf(shader, 2, 1, { engine })).toEqual([expected(0), expected(1)])
  })
})

describe('code stays small', () => {
  const doubling = (parameters, args, first) =>
    `float f0(${parameters}) { ${first} }${repeat(30, (i) => `float f${i + 1}(${parameters}) { return f${i}(${args}) + f${i}(${args} + 1.0); }`)}`
  test.each([
    [
      '30 levels of functions that each call the next twice',
      word('return uint(f30(float(x)));', doubling('float a', 'a', 'return sin(a);')),
    ],
    [
      'the same with a sampler',
      word(
        'return uint(f30(image, float(x)));',
        `uniform sampler2D image; ${doubling('sampler2D s, float a', 's, a', 'return texture(s, vec2(a)).r;')}`,
      ),
    ],
    [
      '100 short loops inside one another',
      word(`${repeat(100, (i) => `for (int i${i} = 0; i${i} < 2; i${i}++)`)} n *= n + uint(i99); return n;`),
    ],
  ])('%s', (_, source) => {
    expect(compileOrThrow(source).code.length).toBeLessThan(50_000)
  })

  test('calls and statements may nest deeply at once', () => {
    const levels = repeat(
      10,
      (i) => `uint f${i + 1}(uint a) { ${repeat(350, (j) => `if (a > ${j}u)`)} a = f${i}(a); return a; }`,
    )
    expect(
      compileOrThrow(word('return f10(n);', `uint f0(uint a) { return a * a; }${levels}`)).code,
    ).not.toBe('')
  })
})

describe('past a limit, a located diagnostic', () => {
  const diagnosticsOf = (source, stage) => compile(source, { stage }).diagnostics

  test('arrays', () => {
    expect(
      diagnosticsOf(
        `${HEAD}out float o; flat in int n;\nvoid main() {\nfloat big[100000]; big[n] = 1.0; o = big[n + 1]; }`,
        'fragment',
      ),
    ).toMatchObject([
      { code: 'limit', line: 6, message: "with `big`, the shader's arrays hold more than 65,536 scalars" },
    ])
  })

  test('functions with a barrier, which have to be inlined', () => {
    const source = (levels, calls) =>
      `${HEAD}layout(local_size_x = 1) in; void f0() { barrier(); }${repeat(levels, (i) => `void f${i + 1}() { ${`f${i}();`.repeat(calls)} }`, '')} void main() { f${levels}(); }`
    expect(diagnosticsOf(source(30, 2), 'compute')).toMatchObject([
      { code: 'limit', line: 4, message: expect.stringMatching(/1,000,000 instructions/) },
    ])
    expect(diagnosticsOf(source(5000, 1), 'compute')).toMatchObject([
      { code: 'limit', line: 4, message: expect.stringMatching(/nest too deeply/) },
    ])
  })
})
