import { expect, test } from 'vitest'
import * as Op from '../../../src/ir/opcodes.ts'
import { countInstructions } from '../../../src/ir/print.ts'
import { createTexture } from '../../../src/runtime/index.ts'
import { irOf, runEveryWay, shaderOf } from '../lower/run.ts'

const HASH = `uniform int rounds; uniform sampler2D image;
float hash(vec2 p) { return fract(sin(dot(p, vec2(12.9898, 78.233))) * 43758.5); }
float noise(vec2 p) {
  vec2 i = floor(p), f = p - i;
  return hash(i) * f.x + hash(i + vec2(1, 0)) * f.y + hash(i + 1.0);
}`

const sourceOf = (body) =>
  shaderOf(
    `${HASH} uint word(int x, int y) { vec2 p = mat2(0.8, 0.6, -0.6, 0.8) * vec2(x, y) * 0.04; float s; ${body} return floatBitsToUint(s); }`,
  )
const memosIn = (source) => countInstructions(irOf(source)).Memo ?? 0

test.each([
  ['a cell’s corners', 's = noise(p);', 1],
  ['noise fed through itself', 's = noise(p + noise(p * 2.0));', 2],
  ['cells that depend on x alone', 's = noise(vec2(float(x) * 0.1, rounds));', 1],
  ['a branch that only some quads take', 'if ((x / 3 + y / 2) % 3 == 0) s = noise(p);', 1],
  ['a loop that lanes leave apart', 'for (int i = 0; i < rounds + x % 3; i++) s += noise(p * float(i));', 1],
  [
    'a place that a loop moves',
    'vec2 q = vec2(0); for (int i = 0; i < rounds; i++) { s += noise(q); q += p; }',
    1,
  ],
  [
    'work on a cell’s hash and on a step that follows from it',
    'float h = hash(floor(p)) * hash(floor(p) + 1.0); float k = floor(h * 3.0 + p.x); s = hash(vec2(k, h)) * hash(vec2(h, k)) + p.y;',
    2,
  ],
  ['a result that more of the work needs', 'float h = hash(floor(p)); s = hash(vec2(h)) * p.x + h * p.y;', 1],
  [
    'results that a later loop reads',
    'float h = hash(floor(p)) * hash(floor(p) + 1.0); for (int i = 0; i < rounds; i++) s += s * h + p.x;',
    1,
  ],
  ['a texture read for each cell', 'if (x % 5 > 0) s = texture(image, floor(p * 3.0) / 8.0).r + p.x;', 1],
  [
    'a cell that is chosen by a hash',
    's = noise(p + floor(hash(floor(p)) * hash(floor(p) + 2.0) * 9.0));',
    2,
  ],
])('%s: reusing work changes no bit', (_, body, memos) => {
  const image = createTexture({ width: 8, height: 8, data: Uint8Array.from({ length: 256 }, (_, i) => i) })
  const [first, ...others] = runEveryWay(sourceOf(body), 53, 37, { rounds: 3, image })
  expect(memosIn(sourceOf(body))).toBe(memos)
  expect(new Set(first.words).size).toBeGreaterThan(40)
  for (const { way, words } of others) expect(words, way).toEqual(first.words)
})

test.each([
  ['cheap work', 's = floor(p.x) * 2.0 + p.y;'],
  [
    'work that changes with every pixel',
    's = hash(floor(gl_FragCoord.xy)) + hash(floor(gl_FragCoord.yx)) + noise(p * 500.0);',
  ],
])('%s gets no memo', (_, body) => expect(memosIn(sourceOf(body))).toBe(0))

test.each([
  ['texture(image, floor(p) / 8.0).r + p.x', 1],
  ['noise(p)', 0],
])('the memo of %s says whether it reads a texture', (value, reads) => {
  const block = irOf(sourceOf(`s = ${value};`)).functions[0].find(({ op }) => op === Op.Block)
  expect(block.body[0]).toMatchObject({ op: Op.Memo, imm: reads })
})
