// Which hosts a shader may be for.
import { checkChoice, matcher, type HostDescription, type Settings } from '../options.ts'
import { textOf, type Directive } from '../text/tokens.ts'
import { entersAt, expandChunks, type Host, type Outline } from './host.ts'
import { pixi } from './pixi.ts'
import { shadertoy } from './shadertoy.ts'
import { three } from './three.ts'
import { threeGpgpu } from './three-gpgpu.ts'
import { transitions } from './transitions.ts'

/** The text as it stands. */
export const none: Host = { name: 'none', recognises: () => false, setups: ({ tokens }) => [{ tokens }] }

/** In the order of detection: a transition may have been ported from Shadertoy, `mainImage` and all. */
const BUILT_IN = [transitions, shadertoy, threeGpgpu, three, pixi, none]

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
  const names = BUILT_IN.map((host) => host.name)
  checkChoice('host', description.extends ?? 'none', names)
  const base = BUILT_IN.find((host) => host.name === description.extends) ?? none
  return {
    name,
    recognises: (outline) => !!entry && entersAt(outline, entry),
    async *setups(outline, context) {
      const ownPrefix = typeof prefix === 'string' ? prefix : (prefix[context.stage] ?? '')
      const ownSuffix = !entry || entersAt(outline, entry) ? description.suffix : undefined
      for await (const setup of base.setups(outline, { ...context, chunks })) {
        yield {
          tokens: expandChunks(setup.tokens, chunks ?? {}),
          prefix: `${setup.prefix ?? ''}${ownPrefix}\n`,
          suffix: ownSuffix ?? setup.suffix,
          version: description.version ?? setup.version,
          defines: { ...setup.defines, ...description.defines },
        }
      }
    },
    advise: base.advise,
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

/** The host that the text shows, or else none followed by those that are installed. */
export function* detectHosts(
  outline: Outline,
  known: Host[],
  findPackage: (name: string) => string | undefined,
): Generator<Host> {
  const recognised = known.find((host) => host.recognises(outline, findPackage))
  yield recognised ?? none
  if (outline.hasVersion || (recognised && !recognised.package)) return
  for (const host of known) {
    if (host !== recognised && !host.guessedFrom && host.package && findPackage(host.package)) yield host
  }
}
