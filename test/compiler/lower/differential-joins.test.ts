// Tiny random programs in which no branch becomes selects. Variables mostly start at 0 and are overwritten without
// being read, and conditions change from lane to lane and from round to round. That is where phis are wrongly merged.
import { expect, test } from 'vitest'
import { expectedWords, seedsOf } from './differential.ts'
import { UNIFORM_DECLARATIONS, UNIFORMS } from './generate.ts'
import { compileOrThrow, seeded, shaderOf, withBudgets, wordsOf } from './run.ts'

const [WIDTH, HEIGHT] = [8, 4]

function generateJoins(seed) {
  const below = seeded(seed)
  const pick = (list) => list[below(list.length)]
  const rarely = (make) => (below(4) ? '' : make())
  let serial = 0

  /** A scope has the `variables`, the newest last, and the `counters` of the loops around it. */
  function statement(depth, scope) {
    const { variables, counters } = scope
    const hash = () => `(hash${counters.map((i, nth) => ` * uint(${i} * ${6 + 8 * nth} + 1)`).join('')})`
    const condition = () =>
      below(8) ? `(${hash()} >> ${3 + below(20)} & 1u) == 0u` : `knob > ${2 + below(2)}`
    const start = () => (below(4) ? '0u' : pick(variables))
    const exit = () => (counters.length && below(5) ? pick(['break;', 'continue;']) : `return ${start()};`)
    const mayExit = () => rarely(() => `if (${condition()}) ${exit()}`)
    const body = (inner = scope) =>
      `${statement(depth - 1, inner)} ${rarely(() => statement(depth - 2, inner))}`
    const arm = () => `{ ${body()} ${mayExit()} }`

    const target = below(6) ? variables.at(-1) : pick(variables)
    if (depth <= 0) return `${target} = ${below(5) ? `${hash()} + ${++serial}u` : start()};`
    const name = `v${++serial}`
    const branch = () => `if (${condition()}) ${arm()} ${below(2) ? `else ${arm()}` : ''}`
    const loop = () => `for (int ${name} = 0; ${name} < ${pick(['knob', '(x & 3)'])}; ${name}++) {
${below(2) ? `${target} = ${start()};` : ''} ${body({ variables, counters: [...counters, name] })} }`
    const local = () => `{ uint ${name} = ${start()};
${statement(depth - 1, { variables: [...variables, name], counters })} ${mayExit()} ${target} = ${name}; }`
    return pick([branch, branch, branch, loop, loop, local])()
  }

  return shaderOf(`${UNIFORM_DECLARATIONS}
uint word(int x, int y) {
uint hash = uint(x * 77 + y * 1001 + 5) * 2654435761u, other = 0u, result = 0u;
${statement(2 + below(2), { variables: ['other', 'result'], counters: [] })}
return ${pick(['result', 'result', 'result + other * 3u'])};
}`)
}

test.each(seedsOf(200))('random joins %i give what their source says', (seed) => {
  const source = generateJoins(seed)
  const shader = withBudgets({ flattenDivergent: 0, flattenUniform: 0 }, () => compileOrThrow(source))
  const expected = expectedWords(source, WIDTH, HEIGHT)
  expect(wordsOf(shader, WIDTH, HEIGHT, { uniforms: UNIFORMS }), source).toEqual(expected)
})
