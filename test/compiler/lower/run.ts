// Runs a shader that gives one 32-bit word for each pixel.
import { analyze } from '../../../src/compiler/analyze.ts'
import { compile, formatDiagnostic } from '../../../src/compiler/index.ts'
import { BUDGETS } from '../../../src/compiler/lower/budgets.ts'
import { lower } from '../../../src/compiler/lower/index.ts'
import { layOut } from '../../../src/compiler/reflect/place.ts'
import { validate } from '../../../src/ir/validate.ts'
import { render } from '../../../src/runtime/index.ts'
import { ENGINES } from '../../engines.ts'

export { ENGINES }

export const HEAD = '#version 320 es\nprecision highp float;\nprecision highp int;\n'
export const DESKTOP = '#version 460\n'

/** `text` defines `uint word(int x, int y)`. */
export const shaderOf = (text, head = HEAD) => `${head}${text}
out vec4 color;
void main() {
  uint w = word(int(gl_FragCoord.x), int(gl_FragCoord.y));
  color = vec4(uvec4(w, w >> 8, w >> 16, w >> 24) & 255u) / 255.0;
}`

export function compileOrThrow(source, options = {}) {
  const { shader, diagnostics } = compile(source, { stage: 'fragment', ...options })
  if (!shader) throw new Error(diagnostics.map((one) => formatDiagnostic(one)).join('\n'))
  return shader
}

/** The IR, validated after each pass. */
export function irOf(source, options = {}) {
  const { program, diagnostics } = analyze(source, { stage: 'fragment', ...options })
  if (!program) throw new Error(diagnostics.map((one) => formatDiagnostic(one)).join('\n'))
  return lower(program, layOut(program), { ...options, afterPass: (_, body) => validate(body) }).ir
}

/** Row by row, from y = 0. */
export function wordsOf(shader, width, height, options = {}) {
  const words = new Uint32Array(render(shader, { width, height, ...options }).data.buffer)
  return Array.from(
    { length: width * height },
    (_, i) => words[(height - 1 - Math.floor(i / width)) * width + (i % width)],
  )
}

/** What each engine makes of the optimized and the unoptimized code. */
export function runEveryWay(source, width, height, uniforms = {}) {
  return [true, false].flatMap((optimize) => {
    irOf(source, { optimize })
    const shader = compileOrThrow(source, { optimize })
    return ENGINES.map((engine) => ({
      way: `${engine}, ${optimize ? 'optimized' : 'unoptimized'}`,
      words: wordsOf(shader, width, height, { engine, uniforms }),
    }))
  })
}

/** Gives what `work` does while the compiler has these budgets in place of its own. */
export function withBudgets(budgets, work) {
  const own = { ...BUDGETS }
  Object.assign(BUDGETS, budgets)
  try {
    return work()
  } finally {
    Object.assign(BUDGETS, own)
  }
}

/** Mulberry32. Gives whole numbers below `count`. */
export function seeded(seed) {
  return (count) => {
    seed = (seed + 0x6d2b79f5) | 0
    let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1)
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61)
    return ((mixed ^ (mixed >>> 14)) >>> 0) % count
  }
}
