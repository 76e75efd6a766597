// Terms of `min` and `max` that are skipped where bounds rule them out, against the same shader with none skipped.
import { describe, expect, test } from 'vitest'
import { encode } from '../../../src/ir/encode.ts'
import { createInst, floatToBits, SCALARS, walk } from '../../../src/ir/ir.ts'
import * as Op from '../../../src/ir/opcodes.ts'
import { countInstructions } from '../../../src/ir/print.ts'
import { render } from '../../../src/runtime/index.ts'
import { seedsOf } from '../lower/differential.ts'
import { compileOrThrow, ENGINES, irOf, withBudgets } from '../lower/run.ts'
import { generateScene, generateViews, shaderOf } from './scenes.ts'

const SIZE = { width: 40, height: 34 }
const CLOSE_UP = {
  origin: [0, 0, 0],
  across: [2 ** -7, 0, 0],
  up: [0, 2 ** -7, 0],
  knob: 0.5,
  odd: 0,
  rounds: 1,
}

const constant = (bits) => createInst(Op.Const, [], bits)
const isPruned = (source) => 'Reduce' in countInstructions(irOf(source))

function bitsOf(shader, uniforms, engine = 'wasm') {
  const { data } = render(shader, { ...SIZE, uniforms, engine, type: 'floats' })
  return [...new Int32Array(data.buffer)]
}

/** The shader, after `change` has seen the block that holds both forms of each pruned stretch. */
function changed(source, change) {
  const ir = irOf(source)
  for (const body of ir.functions)
    walk(body, (inst) => inst.body?.[0]?.op === Op.Read && inst.body[0].imm === SCALARS && change(inst))
  return { ...compileOrThrow(source), code: encode(ir) }
}

const branchesOf = (block) => {
  const tries = block.body.find(({ op }) => op === Op.If)
  return { tries, pays: tries.body.at(-1) }
}

/** Makes it try every time, and take the pruned form whenever the bounds are sound. */
function insist(block) {
  const { tries, pays } = branchesOf(block)
  tries.args = [constant(-1)]
  pays.args = [pays.args[0].args?.find(({ op }) => op === Op.Extract) ?? pays.args[0]]
}

/** Makes the plain form give nonsense. */
function spoil(block) {
  branchesOf(block).tries.args = [constant(-1)]
  for (const inst of block.body) if (inst.op === Op.Set) inst.args[1] = constant(floatToBits(77))
}

function expectSame(source, views) {
  const plain = withBudgets({ pruning: 0 }, () => compileOrThrow(source))
  const forms = [compileOrThrow(source), changed(source, insist)]
  const never = changed(source, (block) => (branchesOf(block).tries.args = [constant(0)]))
  for (const view of views) {
    const expected = bitsOf(never, view)
    expect(expected.join(), source).toBe(bitsOf(plain, view).join())
    for (const shader of forms) {
      for (const engine of ENGINES) {
        const wrong = bitsOf(shader, view, engine).findIndex((word, i) => word !== expected[i])
        expect(wrong, `${engine} with ${JSON.stringify(view)}:\n${source}`).toBe(-1)
      }
    }
  }
}

const ball = (x) => `(length(p - vec3(${x}.0, 0.5, 0.5)) - 0.5)`
const chain = (join, places = [-6, -3, 0, 3, 6]) =>
  `float d = ${ball(9)}; ${places.map((x, i) => join(ball(x), `${i + 1}.0`)).join('\n')}`
const onlyDistance = (join) => `${chain(join)} return vec3(d, 0.0, 0.0);`

describe('skips the far terms of', () => {
  test.each([
    ['min', onlyDistance((term) => `d = min(d, ${term});`)],
    ['max', onlyDistance((term) => `d = max(-${term}, d - 0.0);`).replace('float d = ', 'float d = -')],
    [
      'ifs that note a material',
      `float id = 0.0; ${chain((term, id) => `if (${term} < d) { d = ${term}; id = ${id}; }`)} return vec3(d, id, 0.0);`,
    ],
    [
      'a union of vectors',
      `vec3 r = vec3(p.y + 9.0, 7.0, 0.0); ${chain((term, id) => `r = nearer(r, vec3(${term}, ${id}, p.x * ${id}));`)} return r;`,
    ],
    ['a smooth minimum made of a mix', onlyDistance((term) => `d = melt(d, ${term}, 0.25);`)],
    ['one with its arguments the other way round', onlyDistance((term) => `d = melt(${term}, d, knob);`)],
    ['one made of a square', onlyDistance((term) => `d = weld(d, ${term}, 0.25);`)],
    ['a smooth difference', onlyDistance((term) => `d = carve(d, ${term}, 0.25);`)],
  ])('%s', (_, scene) => {
    for (const round of [undefined, 'if (r.x < 0.01) break; sum = r; t += r.x;']) {
      const source = shaderOf(scene, round)
      expect(isPruned(source)).toBe(true)
      for (const engine of ENGINES)
        expect(bitsOf(changed(source, spoil), CLOSE_UP, engine)).toEqual(
          bitsOf(compileOrThrow(source), CLOSE_UP),
        )
      expectSame(source, [CLOSE_UP, ...generateViews(1, 4)])
    }
  })

  const union = onlyDistance((term) => `d = min(d, ${term});`)

  test('a scene that shares work with the normal at which its loop ends', () => {
    const round =
      'if (r.x < 0.3) { sum = scene(p + vec3(0.0, 0.0, 0.01)) - scene(p + vec3(0.01, 0.0, 0.0)); break; } t += r.x;'
    const source = shaderOf(union, round)
    expect(countInstructions(irOf(source)).Reduce).toBe(7)
    expectSame(source, generateViews(2, 8))
  })

  test.each([
    [
      'a tie',
      `float id = 0.0; ${chain((term, id) => `if (${term} < d) { d = ${term}; id = ${id}; }`, [-6, 3, 6, -9])}
      float flat1 = max(${ball(0)}, 1.0); if (flat1 < d) { d = flat1; id = 8.0; }
      float flat2 = max(${ball(1)}, 1.0); if (flat2 < d) { d = flat2; id = 9.0; } return vec3(d, id, 0.0);`,
    ],
    [
      'a material that is read half-way',
      `float id = 0.0, early;
      ${chain((term, id) => `if (${term} < d) { d = ${term}; id = ${id}; } ${id === '2.0' ? 'early = id;' : ''}`, [-9, 6, -12, 12, 0, 3, -3, -6, 15])}
      return vec3(d, id, early);`,
    ],
    [
      '-0 among its blends',
      onlyDistance((term) => `d = melt(d, 2.0 + ${term}, 0.25);`).replace(ball(9), 'floor(p.x) * -1.5'),
    ],
    [
      '-0 among blends that keep it',
      onlyDistance((term) => `d = weld(d, 2.0 + ${term}, knob);`).replace(ball(9), 'floor(p.x) * -1.5'),
    ],
    [
      'a select on two terms outside the branch that has the rest',
      `float a = ${ball(0)}, b = ${ball(1)}, d = 0.0;
      if (knob > 1.0) { d = min(a, b); ${[3, 6, 9, 12].map((x) => `d = min(d, ${ball(x)});`).join(' ')} }
      return vec3(d, a < b ? 1.0 : 2.0, 0.0);`,
    ],
  ])('a scene with %s', (_, scene) => {
    const source = shaderOf(scene, 'sum = r; t += 0.125;')
    expect(isPruned(source)).toBe(true)
    expectSame(source, [CLOSE_UP])
  })

  test.each(['p.x + p.y', 'p.y + p.z', 'p.x + p.z'])(
    'a scene in which a memo needs %s, as measuring does',
    (sum) => {
      const scene = `float c = floor(p.x * 0.5), d = ${ball(0)} + 0.1 * sin(sin(c * 3.0 + 1.0) + sin(c) + (${sum}));
      ${[6, 9, 3].map((x) => `d = min(d, ${ball(x)});`).join(' ')} return vec3(d, 0.0, 0.0);`
      const source = shaderOf(scene, 'sum += r; start += 0.125;').replace(' + vec3(0.25, -0.5, 1.0) * t', '')
      expect(isPruned(source)).toBe(true)
      expectSame(source, [{ ...CLOSE_UP, across: [2 ** -7, 0, 2 ** -7] }])
    },
  )

  test('a function that is too large to inline', () => {
    const source = shaderOf(union).replace('color = ', 'sum += scene(sum); color = ')
    withBudgets({ inlining: 0, inliningForGain: 0, inlineSizes: [30] }, () => {
      const [, ...others] = irOf(source).functions
      expect(countInstructions({ functions: others }).Reduce).toBe(7)
      expectSame(source, generateViews(3, 4))
    })
  })

  test.each([NaN, Infinity, 1e30])('nothing in a batch with a point at %d', (odd) => {
    const source = shaderOf(union)
    const right = bitsOf(compileOrThrow(source), { ...CLOSE_UP, odd })
    const wrong = bitsOf(changed(source, spoil), { ...CLOSE_UP, odd }).filter((word, i) => word !== right[i])
    expect(wrong).toHaveLength(16 * 16)
  })
})

test('sixty nested contests that share a value compile', () => {
  const nested = 'd = min(sin(sin(sin(d))), cos(cos(cos(d))));'.repeat(60)
  expect(
    isPruned(
      shaderOf(`float s = sin(p.x), d = s; ${nested} return vec3(min(d + s, cos(cos(cos(p.x)))), 0.0, 0.0);`),
    ),
  ).toBe(true)
})

describe('leaves alone', () => {
  test.each([
    [
      'a scene that is sampled once',
      shaderOf(onlyDistance((term) => `d = min(d, ${term});`)).replace('i < rounds', 'i < 1'),
    ],
    ['a few cheap terms', shaderOf(`return vec3(min(p.y, ${ball(1)}), 0.0, 0.0);`)],
    [
      'terms that are also summed',
      shaderOf(
        `float glow = 0.0; ${chain((term) => `d = min(d, ${term}); glow += ${term};`)} return vec3(d, glow, 0.0);`,
      ),
    ],
  ])('%s, in a module that older runtimes can read', (_, source) => {
    expect(isPruned(source)).toBe(false)
    expect(compileOrThrow(source).format).toBe(1)
  })
})

test('a module with bounds is of format 2', () => {
  expect(compileOrThrow(shaderOf(onlyDistance((term) => `d = min(d, ${term});`))).format).toBe(2)
})

describe('random scenes', () => {
  const seeds = seedsOf(24)
  const pruned = seeds
    .map((seed) => ({
      seed,
      source: generateScene(seed),
      budgets: seed % 2 ? {} : { pruneTerm: 3, pruneChain: 10 },
    }))
    .filter(({ source, budgets }) => withBudgets(budgets, () => isPruned(source)))

  test('are mostly pruned', () => expect(pruned.length).toBeGreaterThan(seeds.length / 2))

  test.each(pruned)('keep every bit: $seed', ({ seed, source, budgets }) =>
    withBudgets(budgets, () => expectSame(source, generateViews(seed, 8))),
  )
})
