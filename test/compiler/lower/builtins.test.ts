// Every overload of every built-in function that works on plain values, folded and run.
import { describe, expect, test } from 'vitest'
import { plainFunctions } from '../../../src/compiler/check/builtins/signatures.ts'
import { builtinsNamed } from '../../../src/compiler/check/builtins/functions.ts'
import * as Op from '../../../src/ir/opcodes.ts'
import { bitsOf, COMPONENTWISE, floatOf, GEOMETRIC, PACKING } from './references.ts'
import { compileOrThrow, ENGINES, HEAD, irOf, seeded, shaderOf, wordsOf } from './run.ts'

const CASES = 128
const FOLDED_CASES = 12
const SIZES = [
  0,
  1,
  0.5,
  1.5,
  2,
  2.5,
  3,
  7,
  41,
  1e-3,
  1e-7,
  1e-30,
  6e-5,
  0.999,
  Math.PI,
  Math.PI / 2,
  1.57,
  4.712,
  31.5 * Math.PI,
  80,
  100,
  1e4,
  2049,
  2051,
  65519,
  65520,
  2 ** 23 + 1,
  1e20,
  3e38,
  Infinity,
]
const EDGES = {
  float: SIZES.flatMap((size) => [size, -size]),
  int: [0, 1, -1, 2, 5, 16, 31, 32, -126, 127, 255, 0x7c00, 0x1ffffff, 2 ** 31 - 1, -(2 ** 31)],
  uint: [0, 1, 2, 31, 255, 0x8000, 0x7c00fc00, 0x1ffffff, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1],
}

/** The first argument goes through the edge values in turn. */
function sample(below, scalar, name, turn) {
  if (scalar === 'bool') return below(3) > 0
  const unit = below(2 ** 24) / 2 ** 23 - 1
  if (name in GEOMETRIC) return Math.fround(below(8) ? 2 * unit : below(3) - 1)
  const edges = EDGES[scalar]
  if (turn < edges.length || !below(4))
    return scalar === 'float'
      ? Math.fround(edges[turn] ?? edges[below(edges.length)])
      : (edges[turn] ?? edges[below(edges.length)])
  if (scalar === 'float') return Math.fround(unit * [1, 1, 4, 30, 2 ** (below(40) - 20)][below(5)])
  return below(2) ? below(20) : scalar === 'int' ? below(2 ** 32) | 0 : below(2 ** 32)
}

const encode = (value, scalar) => (scalar === 'float' ? bitsOf(value) : +value >>> 0)
const fromWord = (scalar, word) => (scalar === 'float' ? `uintBitsToFloat(${word})` : `${scalar}(${word})`)
const toWord = (scalar, value) => (scalar === 'float' ? `floatBitsToUint(${value})` : `uint(${value})`)
const range = (count) => Array.from({ length: count }, (_, i) => i)
const scalarOf = (name, { kind, rows }, i) =>
  kind === 'scalar'
    ? name
    : kind === 'vector'
      ? `${name}[${i}]`
      : `${name}[${Math.floor(i / rows)}][${i % rows}]`

function expectedOf({ name, parameters, returns }, args, outputs) {
  const whole = PACKING[name] ?? GEOMETRIC[name]
  if (whole) return whole.apply(parameters[0], args)
  const results = range(outputs[0].size).map((i) =>
    COMPONENTWISE[name].apply(
      parameters[0].scalar,
      args.map((arg) => arg[i % arg.length]),
    ),
  )
  return outputs.length === 1 && returns.size
    ? results
    : outputs.flatMap((_, part) => results.map((result) => result[part]))
}

function isRight(word, expected, scalar) {
  if (expected === undefined) return true
  if (scalar !== 'float') return word === +expected >>> 0
  const { value, error } = typeof expected === 'number' ? { value: expected, error: 0 } : expected
  const actual = floatOf(word)
  // Denormal results may be flushed to zero.
  return (
    actual === Math.fround(value) ||
    Math.abs(actual - value) <= Math.max(error || 0, 2 ** -126) * (Number.isFinite(value) ? 1 : 0)
  )
}

/** Statements that call the overload on the words that `wordAt` names, and expressions for the words of its results. */
function callOf({ name, parameters, directions, returns }, id, wordAt) {
  let next = 0
  const outputs = returns.size ? [[`r${id}`, returns]] : []
  const args = parameters.map((type, i) => {
    if (directions[i] === 'in')
      return `${type.name}(${range(type.size).map(() => fromWord(type.scalar, wordAt(next++)))})`
    return outputs[outputs.push([`o${id}_${i}`, type]) - 1][0]
  })
  const declarations = outputs.map(([variable, type]) => `${type.name} ${variable};`).join(' ')
  return {
    code: `${declarations} ${returns.size ? `r${id} = ` : ''}${name}(${args});`,
    words: outputs.flatMap(([variable, type]) =>
      range(type.size).map((i) => toWord(type.scalar, scalarOf(variable, type, i))),
    ),
  }
}

function casesOf(overload, below) {
  const { name, parameters, directions, returns } = overload
  const inputs = parameters.filter((_, i) => directions[i] === 'in')
  const outputs = [returns, ...parameters.filter((_, i) => directions[i] !== 'in')].filter(({ size }) => size)
  const scalars = outputs.flatMap(({ size, scalar }) => range(size).map(() => scalar))
  return range(CASES).map((turn) => {
    const args = inputs.map(({ size, scalar }, i) =>
      range(size).map((j) => sample(below, scalar, name, i ? Infinity : turn + j)),
    )
    const expected = expectedOf(overload, args, outputs)
    const faultsOf = (words) =>
      scalars.flatMap((scalar, i) => {
        if (isRight(words[i], expected[i], scalar)) return []
        const actual = scalar === 'float' ? floatOf(words[i]) : words[i]
        return `${name}(${args.map((arg) => `[${arg}]`)})[${i}] is ${actual}, not ${JSON.stringify(expected[i])}`
      })
    return {
      words: args.flatMap((arg, i) => arg.map((value) => encode(value, inputs[i].scalar))),
      faultsOf,
      size: scalars.length,
    }
  })
}

const TESTED = Object.keys({ ...COMPONENTWISE, ...PACKING, ...GEOMETRIC })

describe.each(TESTED)('%s', (name) => {
  const below = seeded(name.length)
  const overloads = builtinsNamed(name).map((overload) => ({ overload, cases: casesOf(overload, below) }))

  test('is accurate, with the same bits on both engines', () => {
    // A row for each case, which holds the results of one overload after another.
    const stride = Math.max(...overloads.map(({ cases }) => cases[0].words.length))
    const data = overloads.flatMap(({ cases }) =>
      cases.flatMap(({ words }) => range(stride).map((i) => words[i] ?? 0)),
    )
    const calls = overloads.map(({ overload }, id) =>
      callOf(overload, id, (i) => `data[(${id * CASES} + y) * ${stride} + ${i}]`),
    )
    const words = calls.flatMap((call) => call.words)
    const shader = compileOrThrow(
      shaderOf(`uniform uint data[${data.length}];
      uint word(int x, int y) { ${calls.map(({ code }) => code).join('\n')} return uint[](${words})[x]; }`),
    )
    const [first, ...others] = ENGINES.map((engine) =>
      wordsOf(shader, words.length, CASES, { engine, uniforms: { data } }),
    )
    const faults = range(CASES).flatMap((y) => {
      const row = first.slice(y * words.length)
      return overloads.flatMap(({ cases }) => cases[y].faultsOf(row.splice(0, cases[y].size)))
    })
    expect(faults.slice(0, 5)).toEqual([])
    for (const other of others) expect(other).toEqual(first)
  })

  test('is accurate when it is folded', () => {
    const chosen = overloads.flatMap(({ overload, cases }, id) =>
      range(FOLDED_CASES).map((i) => ({ overload, ...cases[(i * 5 + id) % CASES] })),
    )
    const calls = chosen.map(({ overload, words }, id) => callOf(overload, id, (i) => `${words[i]}u`))
    const words = calls.flatMap((call) => call.words)
    const main = `void main() { ${calls.map(({ code }) => code).join('\n')} ${words.map((word, i) => `results[${i}] = ${word};`).join('')} }`
    const [body] = irOf(`${HEAD}flat out uint results[${words.length}];\n${main}`, {
      stage: 'vertex',
    }).functions
    expect(body.every(({ op, args }) => op === Op.Output && args[0].op === Op.Const)).toBe(true)
    const results = body.map(({ args }) => args[0].imm >>> 0)
    expect(chosen.flatMap(({ faultsOf, size }) => faultsOf(results.splice(0, size))).slice(0, 5)).toEqual([])
  })
})

test('no function of plain values is left out', () => {
  const needsStage = /^(dFd|fwidth|interpolateAt|E|atomic|noise)|[bB]arrier/
  const names = [...plainFunctions()].map(([name]) => name).filter((name) => !needsStage.test(name))
  expect(new Set(TESTED)).toEqual(new Set(names))
})
