// gl-transitions: a function that blends two pictures, with its uniforms' defaults in comments.
import type { Token } from '../text/tokens.ts'
import { applyDefaults, numbersIn } from './defaults.ts'
import { declare, markAutomatic, type Host } from './host.ts'
import { entersAt } from './outline.ts'

const UNIFORMS = ['float progress', 'float ratio', 'sampler2D from', 'sampler2D to'].map(
  (declaration) => `uniform ${declaration}`,
)
const SAMPLING = `vec4 getFromColor(vec2 p) { return texture2D(from, p); }
vec4 getToColor(vec2 p) { return texture2D(to, p); }
`
const MAIN = `varying vec2 _uv;
void main() { gl_FragColor = transition(_uv); }`

/** The numbers in a comment such as `// = vec2(0.5, 1)`. */
function valuesIn(comment: string): number[] | undefined {
  const [, value] = /^\/[/*]\s*=(.*)/s.exec(comment) ?? []
  return value ? numbersIn(value) : undefined
}

/** A comment inside a declaration is for the name before it. One after it is for every name that has none. */
function defaultsIn(tokens: Token[]): Map<string, number[]> {
  const defaults = new Map<string, number[]>()
  let names: string[] | undefined
  let ended = false
  for (const { kind, text } of tokens) {
    const values = kind === 'comment' && names ? valuesIn(text) : undefined
    if (text === 'uniform') [names, ended] = [[], false]
    else if (text === ';') ended = true
    else if (ended && (kind === 'newline' || kind === 'name')) names = undefined
    else if (kind === 'name') names?.push(text)
    else if (values) {
      for (const name of ended ? names! : names!.slice(-1)) defaults.set(name, defaults.get(name) ?? values)
    }
  }
  return defaults
}

export const transitions: Host = {
  name: 'gl-transitions',
  recognises: ({ live }) =>
    entersAt(live, 'transition') && (live.needed.has('getFromColor') || live.needed.has('getToColor')),
  setups({ tokens }, { live }) {
    const uniforms = declare(UNIFORMS, (name) => !live.declared.has(name))
    const suffix = entersAt(live, 'transition') ? MAIN : undefined
    return [{ tokens, prefix: `precision highp float;\n${uniforms}${SAMPLING}`, suffix }]
  },
  annotate(reflection, { tokens }) {
    applyDefaults(reflection, defaultsIn(tokens))
    markAutomatic(reflection, 'ratio', 'aspect')
  },
}
