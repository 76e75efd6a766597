// three's GPUComputationRenderer defines `resolution`, and declares a sampler for each variable that is read.
import { codeOf } from '../text/tokens.ts'
import { markAutomatic, type Host, type Outline } from './host.ts'
import { three } from './three.ts'

/** The undeclared names that stand where a sampler must. */
function variablesIn({ tokens, needed }: Outline): string[] {
  const code = codeOf(tokens).map(({ text }) => text)
  const isSampled = (name: string, at: number): boolean =>
    needed.has(name) &&
    /^(?:texture(?:2D|Lod|Size)?|texelFetch)$/.test(code[at - 2]) &&
    code[at - 1] === '(' &&
    code[at + 1] === ','
  return [...new Set(code.filter(isSampled))]
}

export const threeGpgpu: Host = {
  ...three,
  name: 'three-gpgpu',
  recognises: ({ needed, declared, hasVersion }, findPackage) =>
    !hasVersion &&
    declared.has('main') &&
    needed.has('resolution') &&
    needed.has('gl_FragCoord') &&
    !needed.has('varying') &&
    !!findPackage('three'),
  guessedFrom: 'resolution',
  async *setups(outline, context) {
    const uniforms = variablesIn(outline).map((name) => `uniform sampler2D ${name};\n`)
    if (!outline.declared.has('resolution')) uniforms.push('uniform vec2 resolution;\n')
    for await (const setup of three.setups(outline, context)) {
      if (setup.prefix) yield { ...setup, prefix: setup.prefix + uniforms.join('') }
      else yield setup
    }
  },
  annotate: (reflection) => markAutomatic(reflection, 'resolution', 'resolution'),
}
