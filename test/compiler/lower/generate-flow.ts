// Writes random programs that are little but loops, branches and early exits over a few variables.
// The passes on phis go wrong only where such things meet, which is rare in the programs of `generate.ts`.
import { UNIFORM_DECLARATIONS } from './generate.ts'
import { seeded, shaderOf } from './run.ts'

/** The body has the variables `a`, `b` and `c`, and `costly`, which keeps a branch from becoming selects. */
export const flowShaderOf = (body) =>
  shaderOf(`${UNIFORM_DECLARATIONS}
uint costly(uint n) { return n / (n >> 9 | 3u) + n / (n >> 13 | 5u) * 77u + n % (n >> 5 | 7u) + n; }
uint word(int x, int y) {
uint a = uint(x * 77 + y * 1001), b = a * a >> 3, c = uint(y);
${body}
}`)

export function generateFlow(seed) {
  const below = seeded(seed)
  const pick = (list) => list[below(list.length)]
  const oneOf = (...choices) => pick(choices)()
  const some = (count, make) => Array.from({ length: count }, make).join('\n')
  let variables = ['a', 'b', 'c']
  let names = 0

  const variable = () => pick(variables)
  const changed = (from) => `${from} * ${3 + 2 * below(9)}u + ${oneOf(variable, () => `${below(9)}u`)}`
  const value = (from = variable()) =>
    oneOf(
      variable,
      () => `${below(2)}u`,
      () => changed(from),
      () => changed(from),
      () => `costly(${from})`,
      () => `costly(${from})`,
    )
  const condition = (from = variable()) =>
    below(6) ? `(${from} >> ${below(4)} & ${pick([1, 3])}u) == 0u` : `knob > ${2 + below(2)}`

  function block(depth, exits, extra = () => '') {
    const outer = [...variables]
    const text = `{\n${some(1 + below(2), () => statement(depth, exits))}\n${extra()}\n${some(below(2), () => statement(depth, exits))}\n}`
    variables = outer
    return text
  }

  function declare(initial) {
    variables.push(`t${names++}`)
    return [variables.at(-1), `uint ${variables.at(-1)} = ${initial};`]
  }

  /** Works out a variable's next value, and may leave before it is assigned. */
  function update(exits) {
    const target = variable()
    const [next, declaration] = declare(below(2) ? target : changed(target))
    const adjustment = below(3) ? `if (${condition()}) ${next} = costly(${next});` : ''
    return `${declaration} ${adjustment} if (${condition(next)}) ${pick(exits)()} ${target} = ${next};`
  }

  function loop(depth, [leave]) {
    const i = `i${names++}`
    const exits = [leave, () => 'break;', () => 'break;', () => 'break;', () => 'continue;']
    const bound = pick(['knob', 'knob', '(x & 3)', '3'])
    const body = block(depth - 1, exits, () => (below(3) ? update(exits) : ''))
    return `for (int ${i} = 0; ${i} < ${bound}; ${i}++) ${body}`
  }

  /** Nested branches that each give one variable a value. */
  function choice(target, depth, exits) {
    if (depth <= 0 || !below(4)) return `${target} = ${value()};`
    const arm = () =>
      `{ ${choice(target, depth - 1, exits)} ${below(5) ? '' : `if (${condition()}) ${pick(exits)()}`} }`
    return `if (${condition()}) ${arm()} ${below(3) ? `else ${arm()}` : ''}`
  }

  /** An `else if` chain, which may leave the variable as it was. */
  function chain(target, exits) {
    const arm = () => (below(2) ? `${target} = costly(${changed(variable())});` : choice(target, 1, exits))
    const link = () => `if (${condition()}) { ${arm()} } else`
    return `${some(2 + below(3), link)} { ${below(3) ? arm() : ''} }`
  }

  /** A loop that overwrites a variable in each round, and never reads it. Both often start with the same value. */
  function overwrite(target, exits) {
    const [last, next, i] = ['last', 'next', 'i'].map((stem) => stem + names++)
    const start = () => pick(['0u', '0u', '0u', 'a'])
    return `{ uint ${last} = ${start()};
for (int ${i} = 0; ${i} < ${pick(['knob', '(x & 3)'])}; ${i}++) {
uint ${next} = ${start()}; b += 5u; ${choice(next, 2, exits)} ${last} = ${next};
}
${target} ^= ${last}; }`
  }

  function statement(depth, exits) {
    const target = variable()
    const simple = [
      () => `${target} = ${value(target)};`,
      () => declare(value())[1],
      () => `if (${condition()}) ${target} = ${value(target)};`,
      () => `if (${condition()}) ${pick(exits)()}`,
      () =>
        `{ uint p = costly(${variable()}), q = ${value()}; ${target} = ${condition()} ? ${pick(['p : q', 'q : p'])}; }`,
    ]
    if (depth <= 0) return oneOf(...simple)
    return oneOf(
      () => oneOf(...simple),
      () => choice(target, 2, exits),
      () => pick([chain, overwrite])(target, exits),
      () =>
        `if (${condition()}) ${block(depth - 1, exits)} ${below(2) ? `else ${block(depth - 1, exits)}` : ''}`,
      () => loop(depth, exits),
      () => loop(depth, exits),
    )
  }

  const result = () => `return ${pick(['a ^ b * 7u ^ c * 31u', 'a ^ b * 7u ^ c * 31u', 'a + b * 5u', 'c'])};`
  return flowShaderOf(`c *= ${below(2)}u;\n${some(2, () => statement(2, [result]))}\n${result()}`)
}
