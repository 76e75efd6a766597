// Chains of selects between constants that become tables, against what their sources say.
import { describe, expect, test } from 'vitest'
import { countInstructions } from '../../../src/ir/print.ts'
import { expectRight } from '../lower/differential.ts'
import { UNIFORM_DECLARATIONS } from '../lower/generate.ts'
import { irOf, runEveryWay, shaderOf } from '../lower/run.ts'

const range = (count, first = 0, step = 1) => Array.from({ length: count }, (_, i) => first + i * step)
const each = (labels, write, separator = '\n') => labels.map(write).join(separator)
const valueAt = (label, salt = 0) => `${(Math.imul(label + salt + 1000, 2654435761) >>> 9) | 1}u`

/** `n` runs from 0 to 64 over the picture that `expectRight` draws. */
const sourceOf = (body, declarations = '') =>
  shaderOf(
    `${UNIFORM_DECLARATIONS}\n${declarations}\nuint word(int x, int y) { int n = x + 13 * y; uint c = 7u; ${body} return c; }`,
  )

const lookupsIn = (source) => countInstructions(irOf(source)).Lookup ?? 0

const chain = (labels, test = (label) => `n == ${label}`, value = valueAt) =>
  each(labels, (label) => `if (${test(label)}) c = ${value(label)};`)

const halves = (label) => `x < 6 ? ${valueAt(label)} : ${valueAt(label, 500)}`

describe('becomes a table:', () => {
  test.each([
    ['a run of ifs', chain(range(40, 5))],
    [
      'labels with gaps, out of order and twice',
      chain([...range(20, 60, -3), 9, 0]) + chain([12], undefined, () => '5u'),
    ],
    ['negative labels', chain(range(30, -20), (label) => `n - 30 == ${label}`)],
    ['an unsigned key that wraps round', chain(range(30), (label) => `uint(n - 9) == ${label}u`)],
    [
      'conditional operators',
      `c = ${each(range(24, 3), (label) => `n == ${label} ? ${valueAt(label)} :`)} 9u;`,
    ],
    ['a switch', `switch (n) { ${each(range(16, 2, 2), (k) => `case ${k}: c = ${valueAt(k)}; break;`)} }`],
    ['tests for inequality', each(range(24), (k) => `c = float(n) != ${k}.0 ? c : ${valueAt(k)};`)],
    ['a float key with fractions', chain(range(20, -4), (label) => `float(n - 20) / 4.0 == float(${label})`)],
    ['rows in two halves', chain(range(20, 20), undefined, halves)],
    [
      'rows in halves whose condition later picks something costly',
      `${chain(range(20), undefined, halves)} uint other = ${each(range(4, 2), (k) => `c / uint(x + ${k})`, ' + ')};
        c = x < 6 ? other : c;`,
    ],
    [
      'rows in four parts, named in either order',
      chain(range(50, 3), undefined, (k) =>
        k & 1
          ? `y > 1 ? (${halves(k)}) : ${valueAt(k, 900)}`
          : `x < 6 ? (y > 1 ? ${valueAt(k)} : ${valueAt(k, 300)}) : ${valueAt(k, 700)}`,
      ),
    ],
  ])('%s', (_, body) => {
    expect(lookupsIn(sourceOf(body))).toBe(1)
    expectRight(sourceOf(body))
  })

  test('early returns, once for all the calls of their function', () => {
    const glyph = `uint glyph(int k) { ${each(range(20), (k) => `if (k == ${k}) return ${valueAt(k)};`)} return 0u; }`
    const source = sourceOf('c = glyph(n) + 3u * glyph(x);', glyph)
    expect(lookupsIn(source)).toBe(2)
    expect(irOf(source).constants).toHaveLength(21)
    expectRight(source)
  })

  test('each component of a vector, which share their index', () => {
    const rows = each(
      range(20),
      (k) => `if (n == ${k}) v = uvec3(${each([0, 100, 200], (salt) => valueAt(k, salt), ', ')});`,
    )
    const source = sourceOf(`uvec3 v = uvec3(1); ${rows} c = v.x + 3u * v.y + 5u * v.z;`)
    expect(countInstructions(irOf(source))).toMatchObject({ Lookup: 3, UMin: 1 })
    expectRight(source)
  })

  test('chains on one key in both sides of a branch, and a chain whose result is the key of the next', () => {
    const side = (salt) =>
      `${chain(range(20, salt), undefined, (k) => `${(k * 7) % 20}u`)} for (int i = 0; i < x; i++) c ^= 1u;`
    const next = `int m = int(c); c = 2u; ${chain(range(20), (label) => `m == ${label}`)}`
    const source = sourceOf(`if (y > 1) { ${side(30)} } else { ${side(0)} } ${next}`)
    expect(lookupsIn(source)).toBe(3)
    expectRight(source)
  })

  test.each([
    [
      'its bits',
      `${chain(range(20))} uint row = c; ${each(range(16), (bit) => `c = c * uint(x) + (row & ${1 << bit}u);`)}`,
    ],
    [
      'what it picks',
      `bool on = ${each(range(30, 0, 2), (k) => `n == ${k}`, ' || ')};
        ${each(range(16), (k) => `c = c * uint(x) + (on ? ${valueAt(k)} : ${k}u);`)}`,
    ],
  ])('a chain with many uses, and not each of %s', (_, body) => {
    expect(lookupsIn(sourceOf(body))).toBe(1)
    expectRight(sourceOf(body))
  })

  test('a chain beside an array of constants', () => {
    const array = `const uint[] list = uint[](${each(range(13), valueAt, ', ')});`
    const source = sourceOf(`${chain(range(20))} c += list[x];`, array)
    expect(lookupsIn(source)).toBe(2)
    expectRight(source)
  })
})

describe('stays selects:', () => {
  test.each([
    ['a short chain', chain(range(10))],
    [
      'a short chain with many uses',
      `${chain(range(14))} uint row = c; ${each(range(16), (k) => `c = c * uint(x) + ((row ^ ${k + 1}u) + 9u & 255u);`)}`,
    ],
    ['labels that lie far apart', chain(range(20, 0, 30))],
    [
      'a table that would be mostly gaps',
      chain(range(16, 0, 16), undefined, (k) => (k ? valueAt(k) : `y > 1 ? (${halves(k)}) : 3u`)),
    ],
    ['labels that are not whole', chain(range(20), (label) => `float(n) / 2.0 == ${label}.5`)],
    [
      'a chain whose every step is used',
      `uint sum = 0u; ${each(range(30), (k) => `${chain([k])} sum += c * uint(x);`)} c = sum;`,
    ],
    ['values that are not constants', chain(range(30), undefined, (label) => `uint(x * ${label + 3})`)],
    ['tests of two keys in turn', chain(range(24), (label) => `${label & 1 ? 'n' : 'x'} == ${label}`)],
  ])('%s', (_, body) => {
    expect(lookupsIn(sourceOf(body))).toBe(0)
    expectRight(sourceOf(body))
  })

  test('a chain that would take too long to work out, though the one before it does not', () => {
    const long = (key) =>
      each(range(9), (round) =>
        chain(
          range(250),
          (label) => `${key} == ${label}`,
          (k) => `y > 1 ? (${halves(k + round)}) : ${k}u`,
        ),
      )
    const source = sourceOf(
      `${chain(range(20), (label) => `x == ${label}`)} uint kept = c; c = 0u; ${long('n')} c += kept * uint(y);`,
    )
    expect(lookupsIn(source)).toBe(1)
  })
})

test('a float key finds an entry only if it equals a label', () => {
  const floats = [
    0,
    -0,
    1,
    -1,
    -5,
    -6,
    14,
    15,
    0.5,
    1.5,
    1 + 2 ** -23,
    2 ** -149,
    -(2 ** -149),
    NaN,
    Infinity,
    -Infinity,
  ]
  floats.push(2 ** 22, 2 ** 23 + 3, -(2 ** 24) - 2 ** 23, -(2 ** 23) - 2 ** 22, 2 ** 32, 3e38, -3e38)
  const bits = [...new Uint32Array(Float32Array.from(floats).buffer)]
  const source = sourceOf(
    `float k = uintBitsToFloat(keys[x]); ${chain(range(20, -5), (label) => `k == float(${label})`)}`,
    `uniform uint keys[${bits.length}];`,
  )
  expect(countInstructions(irOf(source)).FEq).toBeUndefined()
  const expected = floats.map((k) => (Number.isInteger(k) && k >= -5 && k < 15 ? parseInt(valueAt(k)) : 7))
  for (const { way, words } of runEveryWay(source, bits.length, 1, { keys: bits }))
    expect(words, way).toEqual(expected)
})

test('a value that is tested both as a float and by its bits keeps the two apart', () => {
  const asFloat = chain(range(20), (label) => `k == ${label}.0`)
  const source = sourceOf(
    `float k = keys[x]; ${asFloat} if (floatBitsToInt(k) == 0) c = 1u; if (floatBitsToInt(k) == 3) c = 2u;`,
    'uniform float keys[4];',
  )
  const expected = [1, parseInt(valueAt(0)), parseInt(valueAt(3)), 2]
  for (const { way, words } of runEveryWay(source, 4, 1, { keys: [0, -0, 3, 3 * 2 ** -149] }))
    expect(words, way).toEqual(expected)
})
