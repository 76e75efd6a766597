// The setups of a ShaderMaterial. The hosts that are built on three add their own text to these.
import type { Diagnostic } from '../../../compiler/index.ts'
import { diagnosticAt, lex } from '../../text/tokens.ts'
import { memoized, variableOf, type Context, type Setup } from '../host.ts'
import { outlineOf, type Outline } from '../outline.ts'
import { namesIn, prune } from '../prefix.ts'
import type { Material, Three } from './library.ts'
import { scenesFor, type Expanded } from './text.ts'
import { unrollLoops } from './unroll.ts'

/** What a library on top of three puts above and below the shader. */
export interface Wrapping {
  head?: string
  suffix?: string
}

export const stageOf = ({ stage }: Context): 'vertex' | 'fragment' =>
  stage === 'vertex' ? stage : 'fragment'

/** The attributes and uniforms that the prefix only declares for some meshes, each with one type. */
const optionalDeclarations = memoized((prefix): string[] => {
  const conditionals = prefix.match(/^#if[^]*?^#endif/gm)?.join('\n') ?? ''
  return conditionals.match(/(?:attribute|uniform) \w+ \w+(?=;)/g) ?? []
})

const unconditionalNames = memoized((prefix): string[] => {
  const optional = optionalDeclarations(prefix).map(variableOf)
  return namesIn(prefix).filter((name) => !optional.includes(name))
})

/** Every material of a default renderer has these. */
export function constantNames(three: Three, stage: 'vertex' | 'fragment'): string[] {
  return unconditionalNames(three.prefix(stage, {}))
}

/** Tone mapping is off unless someone turns it on, as react-three-fiber does for the renderer that it makes. */
function mayToneMap({ use, scripts }: Context): boolean {
  return !use || !scripts.contain(/WebGLRenderer\s*\(/) || scripts.contain(/toneMapping/)
}

/** three puts its own lines first, so `#version` can only come from the material's `glslVersion`. */
export function versionFaults({ directives, tokens }: Outline): Diagnostic[] {
  const version = directives.find(({ name }) => name === 'version')
  if (!version) return []
  const message =
    'three puts its own lines above the text, where `#version` must be; remove it, and give the material `glslVersion: THREE.GLSL3`'
  return [diagnosticAt(tokens[version.from], 'error', { code: 'host-refuses', message })]
}

const outlineOfText = memoized((text) => outlineOf(lex({ name: '', text })))

export function* materialSetups(
  { tokens, outline, faults }: Expanded,
  three: Three,
  context: Context,
  { head = '', suffix }: Wrapping = {},
): Generator<Setup> {
  const { needed, declared, words } = outline
  const { use, defines } = context
  const stage = stageOf(context)
  const writesOwnOutput = words.has('out') && !needed.has('gl_FragColor') && !needed.has('pc_fragColor')
  const isGlsl3 = use?.isModern ?? (writesOwnOutput && !suffix)
  const also = [
    'pc_fragColor',
    ...(suffix ? outlineOfText(suffix).needed : []),
    ...Object.values(defines).flatMap((value) => String(value).split(/\W+/)),
  ]
  // Where three is not installed, the host may only be a look-alike, whose names a shader can declare for itself.
  const subject = three.revision ? outline : { ...outline, declared: new Set<string>() }
  const prefixFor = (material: Material): string =>
    prune(three.prefix(stage, { isGlsl3, ...material }) + head, subject, also).replace(
      /^#define (\w+).*/gm,
      (line, name) => (name in defines ? '' : line),
    )

  // Until r163, an app could ask for WebGL 1, which takes an `#extension` anywhere.
  const hasExtension = outline.directives.some(({ name }) => name === 'extension')
  const mayBeWebGL1 = hasExtension && context.scripts.contain(/WebGL1Renderer/)
  const plain = prefixFor({})
  const vertexColors: Setup['defines'] = use?.vertexColors ? { USE_COLOR: '' } : {}
  const lackedOptions = optionalDeclarations(three.prefix(stage, {})).filter((declaration) => {
    const name = variableOf(declaration)
    if (name === 'color' && use?.vertexColors !== undefined) return false
    return needed.has(name) && !declared.has(name)
  })
  const scenes = scenesFor(three, (name) => needed.has(name) || plain.includes(name))

  for (const scene of scenes) {
    const counts = Object.fromEntries(Object.keys(scene).map((name) => [name, defines[name] ?? scene[name]]))
    const setup: Setup = {
      tokens: unrollLoops(tokens, counts),
      prefix: plain,
      wholePrefix: three.prefix(stage, { isGlsl3 }) + head,
      suffix,
      version: '300 es',
      defines: { ...counts, ...vertexColors },
      isExact: !mayBeWebGL1,
      faults,
    }
    yield scene === scenes[0] && !head
      ? { ...setup, usedAs: { material: 'ShaderMaterial', isModern: isGlsl3 } }
      : setup
    // The geometry decides whether its colours have an alpha.
    if (use?.vertexColors && needed.has('color'))
      yield { ...setup, defines: { ...counts, USE_COLOR_ALPHA: '' } }
    if (lackedOptions.length) {
      for (const unwanted of ['vec4 color', 'vec3 color']) {
        const options = lackedOptions.filter((declaration) => !declaration.endsWith(unwanted))
        const prefix = plain + options.map((declaration) => `${declaration};\n`).join('')
        yield { ...setup, prefix, adds: (name) => lackedOptions.some((one) => variableOf(one) === name) }
      }
    }
    if (stage === 'fragment') {
      yield {
        ...setup,
        get prefix() {
          return prefixFor({ isToneMapped: true })
        },
        adds: (name) =>
          namesIn(three.prefix(stage, { isToneMapped: true })).includes(name) && mayToneMap(context),
      }
    }
  }
}
