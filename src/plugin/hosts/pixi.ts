// PixiJS 8 adds the precision, and lets a shader mix the spellings of GLSL ES 1.00 and 3.00.
import type { Defines } from '../options.ts'
import { codeOf, textOf, type Token } from '../text/tokens.ts'
import { HIGH_PRECISION, oldSpelling, type Host } from './host.ts'

/** `in` and `out` at the start of a statement, with one of the names that pixi's own shaders use. */
const TELLTALE = /(?:^|[;}])(?:outvec4finalColor|(?:in|out)vec2(?:vTextureCoord|aPosition));/

const AS_100: Record<string, Defines> = {
  vertex: { in: 'attribute', out: 'varying' },
  fragment: { in: 'varying', finalColor: 'gl_FragColor', texture: 'texture2D' },
}

function withoutOutput(tokens: Token[]): Token[] {
  const isOutput = (_: Token, at: number): boolean =>
    textOf(tokens.slice(at, at + 6)) === 'out vec4 finalColor;'
  const at = tokens.findIndex(isOutput)
  return at < 0 ? tokens : tokens.toSpliced(at, 6)
}

export const pixi: Host = {
  name: 'pixi',
  package: 'pixi.js',
  mends: ['missing-precision'],
  recognises: ({ tokens, hasVersion, declared }) =>
    !hasVersion &&
    ['finalColor', 'vTextureCoord', 'aPosition'].some((name) => declared.has(name)) &&
    TELLTALE.test(textOf(codeOf(tokens))),
  *setups(outline, { stage }) {
    const { directives, needed, hasVersion } = outline
    // pixi finds `#version` anywhere.
    const { from = 0, to = 0 } = directives.find(({ name }) => name === 'version') ?? {}
    const version: Token[] = outline.tokens.slice(from, to && to + 1)
    const tokens = version.concat(outline.tokens.toSpliced(from, to - from))
    if (hasVersion) return yield { tokens, prefix: HIGH_PRECISION }

    const lacksOutput =
      needed.has('finalColor') || (needed.has('gl_FragColor') && !outline.declared.has('finalColor'))
    const prefix = HIGH_PRECISION + (lacksOutput ? 'out vec4 finalColor;\n' : '')
    const defines = { ...oldSpelling(stage, outline), gl_FragColor: 'finalColor' }
    yield { tokens, prefix, defines, version: '300 es' }
    // What pixi really compiles is 1.00, which has fewer reserved words and allows more in a global's value.
    yield { tokens: withoutOutput(tokens), prefix: 'precision highp float;\n', defines: AS_100[stage] }
    yield { tokens, prefix: 'precision highp float;\n' }
  },
}
