// Which host a shader is for.
import { checkChoice, matcher, type HostDescription, type Settings } from '../options.ts'
import { textOf, type Directive } from '../text/tokens.ts'
import { expandChunks } from './chunks.ts'
import type { Context, Host } from './host.ts'
import { entersAt } from './outline.ts'
import { pixi } from './pixi.ts'
import { shadertoy } from './shadertoy.ts'
import { customMaterial } from './three/custom-material.ts'
import { threeGpgpu } from './three/gpgpu.ts'
import { three } from './three/index.ts'
import { postprocessing } from './three/postprocessing.ts'
import { transitions } from './transitions.ts'

/** The text as it stands. Where a script hands it to a library, such as OGL or regl, WebGL gets just that. */
export const none: Host = {
  name: 'none',
  recognises: () => false,
  setups: ({ tokens }, { use }) => [{ tokens, isExact: use?.host === 'none' && use.shows !== 'part' }],
}

/** In the order of detection: a transition may have been ported from Shadertoy, `mainImage` and all. */
const BUILT_IN = [transitions, shadertoy, postprocessing, customMaterial, threeGpgpu, three, pixi, none]

export const BUILT_IN_NAMES = BUILT_IN.map((host) => host.name)

const FIELDS: (keyof HostDescription)[] = [
  'extends',
  'prefix',
  'suffix',
  'entry',
  'version',
  'defines',
  'chunks',
]

function described(name: string, description: HostDescription): Host {
  const { entry, prefix = '', chunks } = description
  for (const key of Object.keys(description)) checkChoice(`field in \`hosts.${name}\`:`, key, FIELDS)
  checkChoice('host', description.extends ?? 'none', BUILT_IN_NAMES)
  const base = BUILT_IN.find((host) => host.name === description.extends) ?? none
  return {
    name,
    recognises: ({ live }) => !!entry && entersAt(live, entry),
    *setups(outline, context) {
      const ownPrefix = typeof prefix === 'string' ? prefix : (prefix[context.stage] ?? '')
      const ownSuffix = !entry || entersAt(context.live, entry) ? description.suffix : undefined
      for (const setup of base.setups(outline, { ...context, chunks })) {
        const faults = [...(setup.faults ?? [])]
        yield {
          ...setup,
          tokens: expandChunks(setup.tokens, { texts: chunks ?? {} }, faults),
          faults,
          // Where the app puts its own text is not known.
          isExact: false,
          prefix: `${setup.prefix ?? ''}${ownPrefix}\n`,
          suffix: ownSuffix ?? setup.suffix,
          version: description.version ?? setup.version,
          defines: { ...setup.defines, ...description.defines },
        }
      }
    },
    takesFunctionMacros: base.takesFunctionMacros,
    advise: base.advise,
    explain: base.explain,
    annotate: base.annotate,
  }
}

/** The user's hosts, then the built-in ones. Throws if the `host` option names another. */
export function knownHosts({ host, hosts }: Settings): Host[] {
  const known = [...Object.entries(hosts).map(([name, one]) => described(name, one)), ...BUILT_IN]
  const names = known.map(({ name }) => name)
  for (const name of typeof host === 'string' ? [host] : Object.values(host)) checkChoice('host', name, names)
  return known
}

export function isOwnPragma({ name, words }: Directive): boolean {
  return name === 'pragma' && words[0]?.text === 'softshade'
}

/** The name in `#pragma softshade host(name)`. */
export function hostInPragma({ words }: Directive): string | undefined {
  return /^softshade:?host[(=:]?["']?([\w-]+)["']?\)?$/.exec(textOf(words))?.[1]
}

export function hostInOptions({ host }: Settings, path: string, root: string): string | undefined {
  if (typeof host === 'string') return host
  return Object.entries(host).find(([glob]) => matcher(glob, root)(path))?.[1]
}

export interface Detection {
  host: Host
  /** Why it is taken to be this one, unless that is certain. */
  reason?: string
}

export function recogniseHost(known: Host[], context: Context): Detection | undefined {
  for (const host of known) {
    const answer = host.recognises(context)
    if (answer) return { host, reason: answer === true ? undefined : answer }
  }
  return undefined
}

/** For a text that shows no host: the first that is installed, so that installing a later one changes nothing. */
export function installedHost(known: Host[], { findPackage }: Context): Detection | undefined {
  const host = known.find((one) => one.package && findPackage(one.package))
  return host && { host, reason: `it is not valid alone, and ${host.package} is installed` }
}
