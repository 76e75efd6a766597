// Which arguments of a function that is really called stay uniform.
import { expect, test } from 'vitest'
import { HINT_BYTES, listInOrder, SCALAR_BYTES, SCALARS } from '../../../src/ir/ir.ts'
import * as Op from '../../../src/ir/opcodes.ts'
import { probe } from '../../../src/runtime/probe/index.ts'
import { range } from '../../runtime/harness.ts'
import { expectRight } from './differential.ts'
import { compileOrThrow, irOf, shaderOf, withBudgets, wordsOf } from './run.ts'

const withRealCalls = (work) =>
  withBudgets({ inlining: 0, inlineSizes: [Infinity, 0], inlineGains: [], flattenDivergent: 8 }, work)

const DECLARATIONS = 'uniform int knob, table[10]; uniform vec3 tint;'

/** `body` leaves its result in `r`. Besides its first argument, `f` gets a varying one and the global `g`. */
const sourceOf = (body, head = '') =>
  shaderOf(`${DECLARATIONS}
int g;
int f(int p, int q) {
  int h = p * 31 + g;
  ${range(12)
    .map((i) => `h = (h ^ (h >> ${1 + (i % 7)})) * ${2 * i + 3} + p;`)
    .join(' ')}
  return h ^ q;
}
${head}
uint word(int x, int y) { int r = 0; ${body} return uint(r); }`)

/** How many values the last function takes for each lane, and how many once. */
function arrivalsIn(source) {
  const all = listInOrder(irOf(source).functions.at(-1))
  const count = (is) => all.filter(is).length
  return {
    byLane: count(({ op }) => op === Op.Take),
    once: count(({ op, imm }) => op === Op.Read && imm === SCALARS),
  }
}

const TWICE = 'int twice(int p, int q) { return f(p + 1, q) * f(p * 3, q + 1) + p; }'

// prettier-ignore
test.each([
  ['two constants', 1, 2, 'r = f(7, x) + f(8, y);'],
  ['uniform values', 1, 2, 'r = f(knob, x) + f(knob * 5, y);'],
  ['a uniform value and a varying one', 2, 1, 'r = f(knob, x) + f(x, y);'],
  ['a varying value and a uniform one', 2, 1, 'r = f(y, x) + f(knob, y);'],
  ['uniform values in branches that lanes disagree on', 1, 2, 'if (x > y) r = f(knob, x); else r = f(knob + 1, y);'],
  ['the counter of a loop that lanes leave', 1, 2, 'for (int i = 0; i < x; i++) r += f(i, x) * f(2, y);'],
  ['that counter after its loop', 2, 1, 'int i = 0; for (; i < x; i++) r += f(i, x); r += f(i, y);'],
  ['what a uniform branch sets', 1, 2, 'int p = 1; if (knob > 1) p = knob * 9 / (knob + 1); r = f(p, x) + f(p, y);'],
  ['what a varying branch sets', 2, 1, 'int p = 1; if (x > 1) p = knob * 9 / (knob + 1); r = f(p, x) + f(p, y);'],
  ['the result of another call', 2, 1, 'r = f(f(knob, x), y);'],
  ['a uniform global variable', 1, 2, 'g = knob * 3; r = f(7, x); g++; r += f(7, y);'],
  ['a varying global variable', 2, 1, 'r = f(7, x); g = y; r += f(7, y);'],
  ['what another function was given as uniform', 1, 2, 'r = twice(knob, x) - twice(4, y);', TWICE],
  ['what another function was given as varying', 2, 1, 'r = twice(knob, x) - twice(y, y);', TWICE],
])('calls that pass %s', (_, byLane, once, body, head) =>
  withRealCalls(() => {
    const source = sourceOf(body, head)
    expect(arrivalsIn(source)).toEqual({ byLane, once })
    expectRight(source)
  }),
)

test('uniform values that find no room go by lane', () =>
  withRealCalls(() => {
    const room = (SCALAR_BYTES - HINT_BYTES) / 4
    const fields = range(room + 8).map((i) => `f${i}`)
    const source = shaderOf(`${DECLARATIONS}
struct Many { int ${fields}; };
int sum(Many m, int x) { ${fields.map((name) => `x = (x ^ (x >> 3)) * 5 + (x & m.${name});`).join(' ')} return x; }
uint word(int x, int y) {
  Many m = Many(${fields.map((_, i) => `knob * ${i + 2}`)});
  return uint(sum(m, x) ^ sum(m, y));
}`)
    expect(arrivalsIn(source)).toEqual({ byLane: 9, once: room })
    expectRight(source)
  }))

test('a module is of format 2 only if it passes a uniform value', () =>
  withRealCalls(() => {
    const formatOf = (sum) => compileOrThrow(sourceOf(`g = y; r = ${sum};`)).format
    expect(['f(x, y) + f(7, x)', 'f(knob, x) + f(7, y)'].map(formatOf)).toEqual([1, 2])
  }))

// Some built-in functions have shorter forms for constants and for masks, so both must see the arguments alike.
test.each([
  ['pow(-x, k)', '2.0'],
  ['mix(x, 1.0 / (x - x), weight)', 'level'],
])('the probe gives the bits of the picture for %s', (expression, argument) =>
  withRealCalls(() => {
    const source = shaderOf(`uniform float level;
float f(float x, float k) {
  float s = x, weight = 0.0;
  if (k > 1.0) { weight = 1.0; s = s * k + k * x; }
  ${'s = s * s * 0.1 + 0.3; '.repeat(12)}
  return s > 99.0 ? s : ${expression};
}
uint word(int x, int y) { return floatBitsToUint(f(float(x) + 0.7, ${argument}) + f(float(y) + 0.2, ${argument})); }`)
    const shader = compileOrThrow(source, { probe: true })
    const uniforms = { level: 0.5 }
    const { steps } = probe(shader, { width: 1, height: 1, pixel: [0, 0], uniforms })
    expect(arrivalsIn(source).once).toBe(1)
    expect([steps.findLast(({ name }) => name === 'w').value]).toEqual(wordsOf(shader, 1, 1, { uniforms }))
  }),
)

test('the functions of a module share one budget for finding what is uniform', () =>
  withRealCalls(() => {
    const phis = range(1500).map((i) => `v${i}`)
    const carrier = (name) => `int ${name}(int x) {
  int ${phis.map((phi, i) => `${phi} = ${i}`)};
  for (int i = 0; i < knob; i++) { ${phis.map((phi, i) => `${phi} += ${phis.at(i - 1)};`).join(' ')} }
  return f(${phis.at(-1)}, x) + f(knob, x);
}`
    const onceWith = (names) => {
      const calls = names.map((name) => `r += ${name}(x) * ${name}(y);`)
      return arrivalsIn(sourceOf(calls.join(' '), names.map(carrier).join('\n'))).once
    }
    expect([onceWith(['a']), onceWith(['a', 'b', 'c'])]).toEqual([2, 0])
  }))
