// An Effect of the `postprocessing` library: `mainImage` and `mainUv`, or `mainSupport`, merged into a ShaderMaterial.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { builtinsNamed } from '../../../compiler/check/builtins/functions.ts'
import { nearest } from '../../../compiler/spelling.ts'
import { isFile } from '../../text/files.ts'
import { diagnosticAt, inserted, textOf, type Token } from '../../text/tokens.ts'
import { markAutomatic, memoized, type Context, type Host } from '../host.ts'
import { entersAt, outlineOf, parametersOf, type Outline } from '../outline.ts'
import { namesIn } from '../prefix.ts'
import { three } from './index.ts'
import { threeOf, type Three } from './library.ts'
import { materialSetups, stageOf } from './material.ts'
import { expand, withChunks } from './text.ts'

const SHARED = `uniform vec2 resolution; uniform vec2 texelSize; uniform float cameraNear; uniform float cameraFar;
uniform float aspect; uniform float time; varying vec2 vUv;
`
/** Where the library is not installed: what its manual promises. Linear depth stands in for `getViewZ`. */
const DOCUMENTED = {
  vertex: SHARED,
  fragment: `#include <common>
#include <packing>
${SHARED}uniform sampler2D inputBuffer; uniform sampler2D depthBuffer;
float readDepth(const in vec2 uv) { return texture2D(depthBuffer, uv).r; }
float getViewZ(const in float depth) { return -mix(cameraNear, cameraFar, depth); }
`,
}
const DEFINES = '#define DEPTH_PACKING 0\n#define PERSPECTIVE_CAMERA 1\n'

/** The installed library's two templates, as far as the place where effects go. Each is one string in its bundle. */
const installedHeads = memoized((folder): Partial<typeof DOCUMENTED> => {
  const path = ['index.js', 'postprocessing.esm.js'].map((name) => join(folder, 'build', name)).find(isFile)
  const bundle = path ? readFileSync(path, 'utf8') : ''
  function headBefore(mark: string): string | undefined {
    const end = bundle.search(new RegExp(`${mark}(?:\\s|\\\\[rn])+void main`))
    if (end < 0) return undefined
    const start = Math.max(bundle.lastIndexOf('`', end), bundle.lastIndexOf('"', end))
    return bundle
      .slice(start + 1, end)
      .replace(/(?:\\r)?\\n/g, '\n')
      .concat('\n')
  }
  return { vertex: headBefore('VERTEX_HEAD'), fragment: headBefore('FRAGMENT_HEAD') }
})

function headOf(library: Three, context: Context): string {
  const folder = context.findPackage('postprocessing')
  const stage = stageOf(context)
  // The installed template leans on three's chunks.
  const head = (folder && library.revision && installedHeads(folder)[stage]) || DOCUMENTED[stage]
  return `${DEFINES}#define THREE_REVISION ${parseInt(library.revision?.slice(1) ?? '0')}\n${withChunks(head, library)}`
}

/** The effect alone, with its colour as it goes on to the next pass. */
function mainFor(live: Outline, { stage }: Context): string | undefined {
  if (live.declared.has('main')) return undefined
  if (stage === 'vertex') {
    const support = parametersOf(live, 'mainSupport')
    const call = support ? `mainSupport(${support.length ? 'vUv' : ''});` : ''
    return `void main() { vUv = position.xy * .5 + .5; ${call} gl_Position = vec4(position.xy, 1., 1.); }`
  }
  const [image, movesUv] = [parametersOf(live, 'mainImage'), live.declared.has('mainUv')]
  if (!image && !movesUv) return undefined
  const depth = image?.length === 4 ? 'readDepth(effectUv), ' : ''
  return `void main() {
  vec2 effectUv = vUv;
  ${movesUv ? 'mainUv(effectUv);' : ''}
  vec4 effectInput = texture2D(inputBuffer, effectUv), effectOutput = ${image ? 'vec4(0.)' : 'effectInput'};
  ${image ? `mainImage(effectInput, effectUv, ${depth}effectOutput);` : ''}
  gl_FragColor = vec4(effectOutput.rgb, clamp(effectOutput.a, 0., 1.));
}`
}

/** The library renames each function whose head it can read, so those clash with nothing. */
function renameFunctions(outline: Outline, taken: string[]): Outline {
  const heads = textOf(outline.tokens).matchAll(/\b\w+\s+(\w+)\([\w\s,]*\)\s*{/g)
  const clashes = (name: string): boolean => taken.includes(name) || builtinsNamed(name).length > 0
  const names = new Set([...heads].map((match) => match[1]).filter(clashes))
  const rename = (token: Token, at: number, all: Token[]): Token =>
    names.has(token.text) && all[at - 1]?.text !== '.' ? inserted(`${token.text}_effect`, token)[0] : token
  return names.size ? outlineOf(outline.tokens.map(rename)) : outline
}

/**
 * It renames the effect's uniforms too, and the varyings of its vertex shader. Here the template's names give way, so
 * that the effect's stay as they are in the reflection.
 */
function giveWay(head: string, { live, use, stage }: Context): (text: string) => string {
  const isGiven = (name: string): boolean => use?.uniforms?.includes(name) ?? true
  const uniforms = [...head.matchAll(/uniform [\w ]+ (\w+);/g)].map((match) => match[1]).filter(isGiven)
  const names = [...uniforms, ...(stage === 'vertex' ? ['vUv'] : [])].filter((name) =>
    live.declared.has(name),
  )
  return (text) =>
    names.length ? text.replace(new RegExp(`\\b(?:${names.join('|')})\\b`, 'g'), '$&_pass') : text
}

export const postprocessing: Host = {
  name: 'postprocessing',
  suppliesMain: true,
  recognises: ({ live }) =>
    entersAt(live, 'mainUv') ||
    entersAt(live, 'mainSupport') ||
    (entersAt(live, 'mainImage') && (parametersOf(live, 'mainImage')?.length ?? 0) > 2),
  *setups(written, context) {
    const library = threeOf(context)
    const template = headOf(library, context)
    const rename = giveWay(template, context)
    const head = rename(template)
    const taken = namesIn(library.prefix(stageOf(context), {}) + head)
    const expanded = expand(renameFunctions(written, taken), library, context)
    const main = mainFor(context.live, context)
    const suffix = main && rename(main)
    if (!suffix && context.use?.shows !== 'part' && context.use && written.tokens.length) {
      const message = 'an Effect needs `mainImage` or `mainUv`, and no `main`'
      expanded.faults.push(diagnosticAt(written.tokens[0], 'error', { code: 'host-refuses', message }))
    }
    // An effect's material is never tone-mapped.
    for (const setup of materialSetups(expanded, library, context, { head, suffix }))
      if (!setup.adds) yield setup
  },
  explain(name, context) {
    const library = threeOf(context)
    if (namesIn(library.prefix('vertex', {})).includes(name) && context.stage === 'vertex') {
      return { remedy: "an effect's mesh has no such attribute" }
    }
    const suggestion = nearest(name, namesIn(headOf(library, context)))
    return suggestion ? { suggestion } : three.explain!(name, context)
  },
  annotate(reflection) {
    markAutomatic(reflection, 'resolution', 'resolution')
    markAutomatic(reflection, 'aspect', 'aspect')
    markAutomatic(reflection, 'texelSize', 'texel')
  },
}
