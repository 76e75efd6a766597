// Code that takes a random program past the budgets that a short one never reaches.
// Each piece is given `random`, which writes an integer expression for `word`, and adds to that function's `a`.
import { BUDGETS } from '../../../src/compiler/lower/budgets.ts'

const repeat = (count, make, separator = '\n') =>
  Array.from({ length: count }, (_, i) => make(i)).join(separator)

/** A function of about that estimated size. */
const functionOf = (name, size) =>
  `int ${name}(int n) { ${repeat(Math.ceil(size / 7), (i) => `n += n / ${2 * i + 3};`, ' ')} return n; }`

/** Calls of a function just over `size`, too many to inline, and of one under it. No argument is uniform. */
const callsAround = (size) => (random) => ({
  declarations: functionOf('larger', 1.3 * size) + functionOf('smaller', 0.7 * size),
  statements: `a += smaller(a) ^ smaller(a - (${random()}));
    ${repeat(Math.ceil(BUDGETS.inlining / size) + 2, (i) => `if (x + 13 * y == ${i}) a += larger(a + 99);`)}`,
})

const loopOf = (rounds, body) => `for (int i = 0; i < ${rounds}; i++) { ${body} }`

/** By the budgets that each crosses. */
export const BULK = {
  ...Object.fromEntries(
    BUDGETS.inlineSizes.slice(1).map((size) => [`inlining inlineSizes.${size}`, callsAround(size)]),
  ),

  // Both gain from constant arguments, but there is room only for the one that gains more.
  inliningForGain: (random) => ({
    declarations: `${functionOf('mixed', 1300)} ${functionOf('folded', 1300)}`,
    statements: `${repeat(7, (i) => `a += folded(${i + 900});`)}
      ${repeat(16, (i) => `if (x + 13 * y == ${i}) a += mixed(${i & 1 ? i + 99 : `a + ${random()}`});`)}`,
  }),

  registerVariable: (random) => {
    const length = BUDGETS.registerVariable + 1
    const values = `int[](${repeat(length, (i) => 7 * i + 1, ', ')})`
    return {
      declarations: `struct Heap { int top; int cells[${length - 1}]; }; int kept[] = ${values}, changed[] = ${values}; Heap heap;`,
      statements: `changed[3] += ${random()}; heap.cells[5] = x; heap.top += y;
        a += kept[${length - 1}] + kept[x] + changed[3] + changed[${length - 1}] + heap.top * heap.cells[5] + heap.cells[6];`,
    }
  },

  passedGlobals: (random) => {
    const count = BUDGETS.passedGlobals + 1
    return {
      declarations: `${repeat(count, (i) => `int many${i} = ${i + 1};`, ' ')}
        void stir(int n) { ${repeat(count, (i) => `many${i} += n + many${(i + 1) % count};`, ' ')} }`,
      statements: `many2 = ${random()}; stir(x); if (y > 1) stir(a); a += many0 ^ many${count - 1};`,
    }
  },

  inlineDepth: (random) => {
    const levels = BUDGETS.inlineDepth / 3
    return {
      declarations: `int level0(int n) { return n; }
        ${repeat(levels, (i) => `int level${i + 1}(int n) { return level${i}(n + ${i}) * 3; }`)}`,
      statements: `a += level${levels}(x + ${random()});`,
    }
  },

  'nestedRegions nestedArms': (random) => {
    const depth = BUDGETS.nestedRegions + 2
    return {
      declarations: `int ladder(int n) { ${repeat(depth, (i) => `if (n == ${i}) return n * ${i} + x;`)} return -n; }`,
      statements: `a += ladder(x + 13 * y);
        ${repeat(BUDGETS.nestedArms + 1, (i) => `if (x + y <= ${i}) a += ${random()};`, ' else ')} else a--;
        ${repeat(depth, (i) => `if (x + 13 * y != ${i})`, ' ')} { if (x > 11) a++; else if (x > 9) a *= 3; else a = -a; }`,
    }
  },

  'unrollAny unrollWithGain workPerCarried unrollIndexed': (random) => ({
    statements: `{ int ring[12]; ring[1] = ${random()};
      ${[10, 40, 200].map((rounds) => loopOf(rounds, 'a = (a * 3 + x ^ y) * 5;')).join('\n')}
      ${[2, 8].map((rounds) => loopOf(rounds, `{ ${repeat(10, (i) => `a = (a * 3 + x ^ y) * ${i + 5};`)} }`)).join('\n')}
      ${[40, 200].map((rounds) => loopOf(rounds, 'a = (a * 5 ^ i) + (a >> 3) - y;')).join('\n')}
      ${loopOf(200, 'ring[i % 12] += a / 3 + (a ^ i) / 5;')}
      a += ring[1] + ring[11]; }`,
  }),

  rounds: () => ({
    statements: `{ ivec2 pair = ivec2(1, 2);
      ${[0, 1].map((more) => loopOf(BUDGETS.rounds + more, 'pair[i & 1] += i;')).join('\n')}
      a += pair.x * pair.y; }`,
  }),

  unrolling: (random) => ({
    statements: `{ ivec2 pair; ${repeat(14, () => loopOf(BUDGETS.rounds, 'pair[i & 1] += i * 3 + 1;'))}
      ${loopOf(3, `a = a * pair.x + ${random()};`)} }`,
  }),

  tabulate: (random) => ({
    statements: [9, 30]
      .map(
        (length) => `{ int key = (x + 13 * y + (${random()})) & 31, entry = 3;
          ${repeat(length, (i) => `if (key == ${i}) entry = ${i % 5 ? 7 * i + 11 : `x < 6 ? ${i + 90} : ${i - 90}`};`)}
          a += entry; }`,
      )
      .join('\n'),
  }),

  // Loops over the nearest of some points: in short chains, enough, ones that cost too little, and more than there is room for.
  'pruneTerm pruneChain pruning': (random) => {
    const nearest = (count, distance, chainLength = count) => `for (int i = 0; i < knob; i++) {
      float u = float(x + i) / 8.0, v = float(y - i) / 8.0, d = v + 2.0;
      ${repeat(count, (k) => `${k % chainLength ? '' : 'a += int(d); d = v + 9.0;'} d = min(d, ${distance(`(u - ${3 * k}.0)`, `(v + ${k + 1}.0)`)});`)}
      a += int(d * 64.0); }`
    const straight = (u, v) => `sqrt(${u} * ${u} + ${v} * ${v})`
    const byStreets = (u, v) => `abs(${u}) + abs(${v})`
    return {
      statements: `a += ${random()}; ${nearest(6, straight, 2)} ${nearest(6, straight)} ${nearest(20, byStreets)}
        ${nearest(Math.ceil(BUDGETS.pruning / 7), straight)}`,
    }
  },

  'flattenDivergent flattenUniform skipDivergent skipUniform': (random) => ({
    statements: repeat(2, (i) => {
      const [condition, costly] = i
        ? ['knob > 2', 'a / (x + 2)']
        : ['x > y', 'a / (x + 2) + a / (y + 2) + a / (x + y + 3)']
      return `a += ${random()}; if (${condition}) a += x; if (${condition}) a = a * 3 + y; if (${condition}) a += ${costly};
        { int other = ${costly}; a = ${condition} ? other : y; } { int other = a * 3; a += ${condition} ? other : 1; }`
    }),
  }),
}
