// three's GPUComputationRenderer defines `resolution`, and declares a sampler for each variable that is read.
import { codeOf } from '../../text/tokens.ts'
import { markAutomatic, type Host } from '../host.ts'
import type { Outline } from '../outline.ts'
import { three } from './index.ts'
import { threeOf } from './library.ts'
import { materialSetups } from './material.ts'
import { expand } from './text.ts'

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
  name: 'three-gpgpu',
  recognises: ({ live: { needed, declared, hasVersion }, findPackage }) =>
    !hasVersion &&
    declared.has('main') &&
    needed.has('resolution') &&
    needed.has('gl_FragCoord') &&
    !needed.has('varying') &&
    !!findPackage('three'),
  guessedFrom: 'resolution',
  takesFunctionMacros: true,
  *setups(outline, context) {
    const uniforms = variablesIn(outline).map((name) => `uniform sampler2D ${name};\n`)
    if (!outline.declared.has('resolution')) uniforms.push('uniform vec2 resolution;\n')
    const library = threeOf(context)
    yield* materialSetups(expand(outline, library, context), library, context, { head: uniforms.join('') })
  },
  explain: three.explain,
  annotate: (reflection) => markAutomatic(reflection, 'resolution', 'resolution'),
}
