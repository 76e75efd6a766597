// PixiJS 8 adds the precisions. Without `#version 300 es` it compiles GLSL ES 1.00, through macros for 3.00's spelling.
import type { Defines } from '../options.ts'
import { codeOf, diagnosticAt, isBlank, textOf, type Token } from '../text/tokens.ts'
import type { Context, Host, Setup } from './host.ts'
import { statesPrecision, type Outline } from './outline.ts'

/** `in` and `out` at the start of a statement, with one of the names that pixi's own shaders use. */
const TELLTALE = /(?:^|[;}])(?:outvec4(finalColor)|(?:in|out)vec2(vTextureCoord|aPosition));/

const AS_100: Record<string, Defines> = {
  vertex: { in: 'attribute', out: 'varying' },
  fragment: { in: 'varying', finalColor: 'gl_FragColor', texture: 'texture2D' },
}

/** pixi deletes this very text, so other spacing keeps it, unless `minify` mends that. */
function withoutOutput(tokens: Token[], { settings }: Context): Token[] {
  const spell = (token: Token): string => (settings.minify && isBlank(token) ? ' ' : token.text)
  const isOutput = ({ text }: Token, at: number): boolean =>
    text === 'out' &&
    tokens
      .slice(at, at + 6)
      .map(spell)
      .join('') === 'out vec4 finalColor;'
  const at = tokens.findIndex(isOutput)
  return at < 0 ? tokens : tokens.toSpliced(at, 6)
}

function precisions({ words }: Outline, { stage }: Context): string {
  const samplers = [...words].filter((word) => /^[iu]?sampler(?!2D$|Cube$)(?:[23]D|Cube)\w*$/.test(word))
  const float = `precision ${stage === 'vertex' ? 'highp' : 'mediump'} float;\n`
  return float + samplers.map((type) => `precision highp ${type};\n`).join('')
}

function* setups(outline: Outline, context: Context): Generator<Setup> {
  const { stage, use } = context
  const version = outline.directives.find(
    ({ name, words }) => name === 'version' && textOf(words) === '300es',
  )
  const prefix = precisions(outline, context)
  // pixi finds the line anywhere, and moves it to the top.
  const tokens = version ? outline.tokens.toSpliced(version.from, version.to - version.from) : outline.tokens
  const defines = { SHADER_NAME: !outline.declared.has('SHADER_NAME') && 'pixi' }
  const modern: Setup = { tokens, prefix, defines, version: '300 es', isExact: true }
  // The fragment shader's `#version` goes for both stages.
  const isModern = stage === 'vertex' ? use?.isModern : !!version
  if (version && isModern === false) {
    const message = 'pixi only keeps this line if the fragment shader has it too'
    const fault = diagnosticAt(outline.tokens[version.from], 'error', { code: 'host-refuses', message })
    return yield { ...modern, faults: [fault] }
  }
  if (outline.hasVersion && !version) return yield { tokens, prefix }
  if (!version && !isModern) {
    const legacy = stage === 'vertex' ? tokens : withoutOutput(tokens, context)
    yield { tokens: legacy, prefix, defines: { ...defines, ...AS_100[stage] }, isExact: true }
  }
  if (version || isModern !== false) yield modern
}

function recognises({ live, findPackage }: Context): string | false {
  if (!['finalColor', 'vTextureCoord', 'aPosition'].some((name) => live.declared.has(name))) return false
  const [, output, input] = TELLTALE.exec(textOf(codeOf(live.tokens))) ?? []
  if (!output && !input) return false
  // Other libraries' shaders may have these names too.
  const isOwn = live.hasVersion
    ? !statesPrecision(live) && findPackage('pixi.js')
    : findPackage('pixi.js') || !findPackage('three')
  return !!isOwn && `it declares \`${output ?? input}\``
}

export const pixi: Host = {
  name: 'pixi',
  package: 'pixi.js',
  mends: ['missing-precision'],
  recognises,
  setups,
  advise({ code, excerpt }, { version, defines }) {
    if (
      version ||
      !defines?.finalColor ||
      !/^\s*(?:layout\b.*)?out\b/.test(excerpt) ||
      code === 'unknown-variable'
    ) {
      return undefined
    }
    return 'pixi also takes an output that is written `out vec4 finalColor;`'
  },
}
