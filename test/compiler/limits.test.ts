import { describe, expect, test } from 'vitest'
import { compile, formatDiagnostic } from '../../src/compiler/index.ts'
import { codesOf, shaderOf } from './front-end.ts'

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i)).join('')
const around = (count, open, core, close) => open.repeat(count) + core + close.repeat(count)
const IO = 'uniform float u; out vec4 o;'

describe('below the limits', () => {
  test.each([
    ['a sum of 10,000 terms', `${IO} | o = vec4(u${times(10_000, (i) => ` + u * ${i}.`)});`],
    ['a constant sum of 10,000 terms', `${IO} const int n = 0${' + 1'.repeat(10_000)}; | o = vec4(n);`],
    [
      '1,000 arms of else if',
      `${IO} | ${times(1000, (i) => `if (u < ${i}.) o = vec4(${i}); else `)} discard;`,
    ],
    ['20,000 lines', `${IO} | float x = u;\n${times(20_000, (i) => `x = x * u + ${i}.;\n`)} o = vec4(x);`],
    [
      '30 levels that each call the next twice',
      `${IO} float f0(float x) { return x * u; } ${times(30, (i) => `float f${i + 1}(float x) { return f${i}(f${i}(x) + 1.); }`)} | o = vec4(f30(u));`,
    ],
    [
      '5,000 constants in a chain',
      `${IO} const int k0 = 1; ${times(5000, (i) => `const int k${i + 1} = k${i} + k${i};`)} | o = vec4(k5000);`,
    ],
    [
      '5,000 macros in a chain',
      `${IO}\n#define M0 u\n${times(5000, (i) => `#define M${i + 1} M${i}\n`)} | o = vec4(M5000);`,
    ],
    ['the length of an array too large to hold', `${IO} | int z[1000000]; o = vec4(z.length());`],
    ['390 brackets', `${IO} | o = vec4(${around(390, 'abs(', 'u', ')')});`],
    ['390 levels of if', `${IO} | ${times(390, (i) => `if (u > ${i}.) { o.x += u;`)}${'}'.repeat(390)}`],
  ])('%s', (_, text) => {
    expect(compile(shaderOf(300, text)).diagnostics).toEqual([])
  })
})

describe('past a limit', () => {
  test.each([
    ['source', `/*${' '.repeat(8_000_000)}*/`],
    ['macros that double', `\n#define M0 1 +\n${times(40, (i) => `#define M${i + 1} M${i} M${i}\n`)} M40 1;`],
    [
      'macros that double to nothing',
      `\n#define M0\n${times(40, (i) => `#define M${i + 1} M${i} M${i}\n`)} M40`,
    ],
    ['arguments that double', `\n#define D(x) x x\n${around(40, 'D(', ';', ')')}`],
    ['macro arguments', `\n#define F(x) x\n${around(1000, 'F(', '1', ')')};`],
    ['brackets in #if', `\n#if ${around(50_000, '(', '1', ')')}\n#endif\n`],
    ['brackets', `${around(50_000, '(', '1', ')')};`],
    ['indices', `int a[1]; ${around(50_000, 'a[', '0', ']')};`],
    ['signs', `${'- '.repeat(50_000)}1;`],
    ['swizzles', `vec2(1)${'.xy'.repeat(50_000)};`],
    ['assignments', `int a; ${'a = '.repeat(50_000)}1;`],
    ['choices', `${'true ? 1 : '.repeat(50_000)}1;`],
    ['braces', around(50_000, '{', '', '}')],
    ['ifs', `${'if (true) '.repeat(50_000)};`],
    ['an array', 'float a[2000000000];'],
    [
      'structs that double',
      `struct S0 { float x; }; ${times(40, (i) => `struct S${i + 1} { S${i} a, b; };`)}`,
    ],
    ['structs in structs', `struct S0 { float x; }; ${times(100, (i) => `struct S${i + 1} { S${i} a; };`)}`],
    ['uniforms', 'struct S { float x; }; uniform S s[1000000]; |'],
    ['inputs', 'in vec4 v[100000]; |'],
    ['overloads', `${times(2000, (i) => `void f(int a[${i + 1}]) {}`)} |`],
    [
      'comparing large constants',
      `struct S0 { int x; }; const S0 c0 = S0(1); ${times(16, (i) => `struct S${i + 1} { S${i} a, b; }; const S${i + 1} c${i + 1} = S${i + 1}(c${i}, c${i});`)} ${'c16 == c16;'.repeat(1000)}`,
    ],
    ['a name', `float ${'x'.repeat(1025)};`],
  ])('%s', (_, text) => {
    const { shader, diagnostics } = compile(shaderOf(300, text))
    expect(shader).toBeUndefined()
    expect(codesOf(diagnostics)).toBe('limit')
    expect(formatDiagnostic(diagnostics[0]).length).toBeLessThan(1000)
  })

  test('errors', () => {
    const { diagnostics } = compile(
      shaderOf(
        300,
        times(1000, (i) => `x${i};`),
      ),
    )
    expect(diagnostics).toHaveLength(101)
    expect(diagnostics.at(-1).code).toBe('too-many-errors')
  })
})
