// glslify's modules: each has a scope of its own, which renaming keeps apart in the one text that GLSL allows.
import { asModule, open } from './files.ts'
import { admit, expandIncludes, type Assembly } from './includes.ts'
import { namesWith, rolesOf, type Role } from './names.ts'
import {
  directivesOf,
  faultAt,
  inserted,
  lex,
  replaceDirectives,
  textOf,
  type Directive,
  type Token,
} from './tokens.ts'

/** For names that are free or global in a module, the text that takes their place. */
type Renames = Map<string, string>

interface Module {
  tokens: Token[]
  exported: string | undefined
}

const REQUIRE = /^(?:(\w+)\s*=\s*)?require\s*\(\s*(?:"([^"]+)"|'([^']+)'|([^\s,)]+))\s*(?:,(.*))?\)\s*;?$/s
const EXPORT = /^export\s*\(\s*(\w+)\s*\)\s*;?$/
const NAME = /(?<![.\w])[A-Za-z_]\w*/g

export function isGlslify({ name, words }: Directive): boolean {
  return name === 'pragma' && words[0]?.text === 'glslify'
}

/** What follows `#pragma glslify:`. */
function commandOf(tokens: Token[], { from, to }: Directive): string {
  const line = textOf(tokens.slice(from, to).filter((token) => token.kind !== 'comment'))
  return line.replace(/^.*?glslify\s*:?/s, '').trim()
}

/** Splits `map = scene, up = vec3(0, 1, 0)` into its pairs. */
function bindingsOf(list: string): [string, string][] {
  const parts = list.split(/(?:^|,)\s*(\w+)\s*=(?!=)/)
  return parts.flatMap((name, at) => (at % 2 ? [[name, parts[at + 1].trim()]] : []))
}

/** The roles of names in code, and in directives too: there, all but a macro's own name and parameters are free. */
function rolesWithMacros(tokens: Token[]): Map<Token, Role> {
  const roles = rolesOf(tokens)
  for (const { name, words } of directivesOf(tokens)) {
    if (!/^(?:define|if|elif)$/.test(name)) continue
    const takesArguments = words[1]?.text === '(' && words[1].start === words[0].start + words[0].text.length
    const head = name !== 'define' ? 0 : takesArguments ? words.findIndex(({ text }) => text === ')') : 1
    const own = new Set(words.slice(0, head).map(({ text }) => text))
    words.forEach((word, at) => {
      if (word.kind === 'name' && !own.has(word.text) && words[at - 1]?.text !== '.') roles.set(word, 'free')
    })
  }
  return roles
}

export async function linkModules(root: Token[], assembly: Assembly): Promise<Token[]> {
  /** Global names that are spoken for, and every name in any module so far. */
  const taken = new Set<string>()
  const mentioned = new Set<string>()
  /** By file and bindings: a module is brought in once for each set of them. */
  const linked = new Map<string, string | undefined>()
  const chain = [root[0].file.path]

  function freshName(name: string): string {
    for (let count = 0; ; count++) {
      // Two underscores in a row are reserved.
      const fresh = `${name.replace(/_$/, '')}_${count}`
      if (mentioned.has(fresh)) continue
      mentioned.add(fresh)
      return fresh
    }
  }

  async function link(tokens: Token[], renames: Renames): Promise<Module> {
    const roles = rolesWithMacros(tokens)
    for (const token of roles.keys()) mentioned.add(token.text)
    for (const name of namesWith(roles, 'global')) {
      if (name.startsWith('gl_')) continue
      renames.set(name, taken.has(name) ? freshName(name) : name)
      taken.add(renames.get(name)!)
    }
    for (const { name, words } of directivesOf(tokens)) if (name === 'define') taken.add(words[0]?.text)

    let exported: string | undefined
    const replacements = new Map<number, Token[]>()
    for (const directive of directivesOf(tokens).filter(isGlslify)) {
      const command = commandOf(tokens, directive)
      const name = EXPORT.exec(command)?.[1]
      exported ??= name
      replacements.set(directive.from, name ? [] : await require(command, tokens, directive, renames))
    }

    // A local must not capture a name that has been put into its scope.
    const brought = new Set([...renames].flatMap(([from, to]) => (from === to ? [] : (to.match(NAME) ?? []))))
    const captors = [...namesWith(roles, 'local')].filter((name) => brought.has(name))
    const localRenames: Renames = new Map(captors.map((name) => [name, freshName(name)]))
    const renamed = replaceDirectives(tokens, ({ from }) => replacements.get(from)).flatMap((token) => {
      const role = roles.get(token)
      const text = role && role !== 'member' && (role === 'local' ? localRenames : renames).get(token.text)
      return text && text !== token.text ? inserted(text, token) : token
    })
    return { tokens: renamed, exported: exported && (renames.get(exported) ?? exported) }
  }

  async function require(
    command: string,
    tokens: Token[],
    { from, to }: Directive,
    renames: Renames,
  ): Promise<Token[]> {
    const at = tokens[from]
    const length = textOf(tokens.slice(from, to)).length
    const fault = (code: string, message: string): Token[] => faultAt(at, { code, message, length })
    const match = REQUIRE.exec(command)
    if (!match) return fault('glslify-syntax', 'expected `name = require(path)` or `export(name)`')
    const [, alias, doubleQuoted, singleQuoted, bare, list = ''] = match

    const request = doubleQuoted ?? singleQuoted ?? bare
    const file = await open(request, at, asModule, assembly.project, assembly.dependencies)
    if (typeof file === 'string') return fault('include-not-found', file)
    if (chain.includes(file.path)) return fault('include-cycle', `${file.name} ends up requiring itself`)

    const bindings = bindingsOf(list).map(([name, value]): [string, string] => [
      name,
      value.replace(NAME, (word) => renames.get(word) ?? word),
    ])
    const key = JSON.stringify([file.path, bindings])
    let body: Token[] = []
    if (!linked.has(key) && admit(assembly, file.text, at)) {
      chain.push(file.path)
      const module = await link(await expandIncludes(lex(file), assembly), new Map(bindings))
      chain.pop()
      linked.set(key, module.exported)
      body = module.tokens
    }
    const exported = linked.get(key)
    if (alias && !exported)
      return fault('glslify-export', `${file.name} has no \`#pragma glslify: export(name)\``)
    if (alias) renames.set(alias, exported!)
    return body
  }

  return (await link(root, new Map())).tokens
}
