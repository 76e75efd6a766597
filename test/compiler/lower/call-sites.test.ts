// Which arguments of a function that is really called stay uniform, or constant.
import { expect, test } from 'vitest'
import { HINT_BYTES, listInOrder, SCALAR_BYTES, SCALARS } from '../../../src/ir/ir.ts'
import * as Op from '../../../src/ir/opcodes.ts'
import { range } from '../../runtime/harness.ts'
import { expectRight } from './differential.ts'
import { compileOrThrow, irOf, shaderOf, withBudgets } from './run.ts'

const withRealCalls = (work) =>
  withBudgets({ inlining: 0, inlineSizes: [Infinity, 0], inlineGains: [], flattenDivergent: 0 }, work)

const DECLARATIONS = 'uniform int knob, table[10]; uniform vec3 tint;'

/** `body` leaves its result in `r`. Only the first argument of `f` is under test. */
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
  ['the same constant', 1, 0, 'r = f(7, x) + f(7, y);'],
  ['two constants', 1, 1, 'r = f(7, x) + f(8, y);'],
  ['uniform values', 1, 1, 'r = f(knob, x) + f(knob * 5, y);'],
  ['a uniform value and a varying one', 2, 0, 'r = f(knob, x) + f(x, y);'],
  ['a varying value and a uniform one', 2, 0, 'r = f(y, x) + f(knob, y);'],
  ['uniform values in branches that lanes disagree on', 1, 1, 'if (x > y) r = f(knob, x); else r = f(knob + 1, y);'],
  ['the counter of a loop that lanes leave', 1, 1, 'for (int i = 0; i < x; i++) r += f(i, x) * f(2, y);'],
  ['that counter after its loop', 2, 0, 'int i = 0; for (; i < x; i++) r += f(i, x); r += f(i, y);'],
  ['what a uniform branch sets', 1, 1, 'int p = 1; if (knob > 1) p = knob * 9 / (knob + 1); r = f(p, x) + f(p, y);'],
  ['what a varying branch sets', 2, 0, 'int p = 1; if (x > 1) p = knob * 9 / (knob + 1); r = f(p, x) + f(p, y);'],
  ['the result of another call', 2, 0, 'r = f(f(knob, x), y);'],
  ['a uniform global variable', 1, 1, 'g = knob * 3; r = f(7, x); g++; r += f(7, y);'],
  ['a varying global variable', 2, 0, 'r = f(7, x); g = y; r += f(7, y);'],
  ['what another function was given as uniform', 1, 1, 'r = twice(knob, x) - twice(4, y);', TWICE],
  ['what another function was given as varying', 2, 0, 'r = twice(knob, x) - twice(y, y);', TWICE],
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
    const formatOf = (body) => compileOrThrow(sourceOf(body)).format
    expect(
      ['f(x, y) + f(y, x)', 'f(7, x) + f(7, y)', 'f(knob, x) + f(7, y)'].map((sum) =>
        formatOf(`r = ${sum};`),
      ),
    ).toEqual([1, 1, 2])
  }))
