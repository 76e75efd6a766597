// Seeded slips of the kinds that people make.
import { DECLARATIONS, STATEMENTS } from './programs.ts'

function randomFrom(seed) {
  let state = seed
  return (count) => (((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * count) | 0
}

/** Changes one match of the pattern. */
const editOne = (pattern, edit) => (text, random) => {
  const matches = [...text.matchAll(pattern)]
  if (!matches.length) return text
  const { 0: match, index } = matches[random(matches.length)]
  return text.slice(0, index) + edit(match, random) + text.slice(index + match.length)
}

const swapLetters = (word, random) => {
  const at = 1 + random(word.length - 2)
  return word.slice(0, at) + word[at + 1] + word[at] + word.slice(at + 2)
}

const EDITS = [
  editOne(/\b[A-Za-z]\w{3,}/g, swapLetters),
  editOne(/\b[A-Za-z]\w{3,}/g, (word) => word.slice(0, -1)),
  editOne(/\bvec[234]\b/g, (type) => (type === 'vec3' ? 'vec2' : 'vec3')),
  editOne(/\b\d\.0\b/g, (number) => number[0]),
  editOne(/;/g, () => ''),
  editOne(/^.+\n/gm, () => ''),
  editOne(/^.+\n/gm, (line) => line + line),
  editOne(/highp /g, () => 'mediump '),
]

const addDeclaration = (text, line) => text.replace(/^(?=(?:void|float) \w+\()/m, `${line}\n`)
const addStatement = (text, line) => text.replace(/}$/, `${line}\n}`)

/** Every line that only some hosts take, in each stage, and as many random edits. */
export function slipsOf(program, edits) {
  const random = randomFrom(program.fragment.length)
  const slips = ['vertex', 'fragment'].flatMap((stage) => {
    const text = program[stage]
    return [
      ...DECLARATIONS.map((line) => addDeclaration(text, line)),
      ...STATEMENTS.map((line) => addStatement(text, line)),
      ...Array.from({ length: edits }, () => EDITS[random(EDITS.length)](text, random)),
    ].map((changed) => ({ ...program, [stage]: changed }))
  })
  // Shuffled, so that any share of them is a fair sample.
  return slips
    .map((slip) => [random(2 ** 30), slip])
    .sort(([a], [b]) => a - b)
    .map(([, slip]) => slip)
}
