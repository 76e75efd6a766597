// glslify's modules: each has a scope of its own, which renaming keeps apart in the one text that GLSL allows.
import { asModule, open } from './files.ts'
import { admit, admitFile, expandIncludes, type Assembly } from './includes.ts'
import { namesWith, rolesOf, type Role } from './names.ts'
import {
  codeOf,
  directivesOf,
  faultAt,
  inserted,
  lex,
  nestingOf,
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

/** A module that has been brought in, for one set of bindings. */
interface Linked extends Module {
  /** Whether a copy stands where no `#if` can skip it. Until one does, each `require` brings another, under a guard. */
  isCertain: boolean
}

/** One `require`: what takes its place, and the name that it gives to what the module exports. */
interface Requirement {
  tokens: Token[]
  alias?: [name: string, exported: string]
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

/** The names that are declared by a prototype, and not defined. */
function prototypesIn(tokens: Token[], roles: Map<Token, Role>): Set<string> {
  const code = codeOf(tokens)
  const prototypes = new Set<string>()
  let name: string | undefined
  code.forEach((token, at) => {
    if (roles.get(token) === 'global') name = code[at + 1]?.text === '(' ? token.text : undefined
    if (name === undefined || !';{'.includes(token.text)) return
    if (token.text === ';') prototypes.add(name)
    else prototypes.delete(name)
    name = undefined
  })
  return prototypes
}

export async function linkModules(root: Token[], assembly: Assembly): Promise<Token[]> {
  /** Global names that are spoken for, and every name in any module so far. */
  const taken = new Set<string>()
  const mentioned = new Set<string>()
  /** By file and bindings: a module is brought in once for each set of them. */
  const linked = new Map<string, Linked>()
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

  /** Gives the module's globals their names, and returns those of their declarations. `renames` starts as the bindings. */
  function nameGlobals(tokens: Token[], roles: Map<Token, Role>, renames: Renames): Renames {
    const declarations: Renames = new Map()
    const prototypes = renames.size ? prototypesIn(tokens, roles) : undefined
    for (const name of namesWith(roles, 'global')) {
      if (name.startsWith('gl_')) continue
      const bound = renames.get(name)
      if (bound === undefined) renames.set(name, taken.has(name) ? freshName(name) : name)
      // A binding wins over the module's own declaration, which is left unused. A prototype declares the bound function,
      // so that its definition may follow the `require`.
      const isUnused = bound !== undefined && !(prototypes?.has(name) && taken.has(bound))
      declarations.set(name, isUnused ? freshName(name) : renames.get(name)!)
      taken.add(declarations.get(name)!)
    }
    return declarations
  }

  /** Carries out the module's pragmas. Returns what takes the place of each, and the name that it exports. */
  async function followPragmas(
    tokens: Token[],
    renames: Renames,
    isConditional: boolean,
  ): Promise<{ replacements: Map<number, Token[]>; exported: string | undefined }> {
    const replacements = new Map<number, Token[]>()
    const aliases = new Map<string, { from: number; exported: string; depth: number }[]>()
    let exported: string | undefined
    let depth = 0
    for (const directive of directivesOf(tokens)) {
      depth += nestingOf(directive)
      if (!isGlslify(directive)) continue
      const { from } = directive
      const command = commandOf(tokens, directive)
      const name = EXPORT.exec(command)?.[1]
      exported ??= name
      const required: Requirement = name
        ? { tokens: [] }
        : await require(command, tokens, directive, renames, isConditional || depth > 0)
      replacements.set(from, required.tokens)
      if (!required.alias) continue

      const [alias, target] = required.alias
      const meanings = [...(aliases.get(alias) ?? []), { from, exported: target, depth }]
      aliases.set(alias, meanings)
      renames.set(alias, target)
    }
    // Where `#if` chooses among modules for one name, so must a macro.
    for (const [alias, meanings] of aliases) {
      if (meanings.length < 2 || !meanings.some((one) => one.depth > 0)) continue
      const macro = freshName(alias)
      renames.set(alias, macro)
      for (const { from, exported } of meanings) {
        const definition = inserted(`\n#undef ${macro}\n#define ${macro} ${exported}\n`, tokens[from])
        replacements.set(from, replacements.get(from)!.concat(definition))
      }
    }
    return { replacements, exported }
  }

  async function link(tokens: Token[], renames: Renames, isConditional: boolean): Promise<Module> {
    const roles = rolesWithMacros(tokens)
    for (const token of roles.keys()) mentioned.add(token.text)
    const declarations = nameGlobals(tokens, roles, renames)
    for (const { name, words } of directivesOf(tokens)) if (name === 'define') taken.add(words[0]?.text)
    const { replacements, exported } = await followPragmas(tokens, renames, isConditional)

    // A local must not capture a name that has been put into its scope.
    const brought = new Set([...renames].flatMap(([from, to]) => (from === to ? [] : (to.match(NAME) ?? []))))
    const captors = [...namesWith(roles, 'local')].filter((name) => brought.has(name))
    const locals: Renames = new Map(captors.map((name) => [name, freshName(name)]))
    const byRole = { global: declarations, free: renames, local: locals, member: undefined }
    const renamed = replaceDirectives(tokens, ({ from }) => replacements.get(from)).flatMap((token) => {
      const role = roles.get(token)
      const text = role && byRole[role]?.get(token.text)
      return text && text !== token.text ? inserted(text, token) : token
    })
    return { tokens: renamed, exported: exported && (renames.get(exported) ?? exported) }
  }

  /** Whether another copy is compiled depends on the defines, so the preprocessor has to keep count. */
  function guarded(tokens: Token[], at: Token): Token[] {
    const guard = freshName('GLSLIFY_ONCE')
    return inserted(`\n#ifndef ${guard}\n#define ${guard}\n`, at).concat(tokens, inserted('\n#endif\n', at))
  }

  async function require(
    command: string,
    tokens: Token[],
    { from, to }: Directive,
    renames: Renames,
    isConditional: boolean,
  ): Promise<Requirement> {
    const at = tokens[from]
    const length = textOf(tokens.slice(from, to)).length
    const fault = (code: string, message: string): Requirement => ({
      tokens: faultAt(at, { code, message, length }),
    })
    const match = REQUIRE.exec(command)
    if (!match)
      return fault('glslify-syntax', 'expected `name = require(path)`, `export(name)` or `import(path)`')
    const [, alias, doubleQuoted, singleQuoted, bare, list = ''] = match

    const request = doubleQuoted ?? singleQuoted ?? bare
    const file = await open(request, at, asModule, assembly.project, assembly.dependencies)
    if ('code' in file) return fault(file.code, file.message)
    if (chain.includes(file.path)) return fault('include-cycle', `${file.name} ends up requiring itself`)

    const bindings = bindingsOf(list).map(([name, value]): [string, string] => [
      name,
      value.replace(NAME, (word) => renames.get(word) ?? word),
    ])
    const key = JSON.stringify([file.path, bindings])
    let module = linked.get(key)
    let body: Token[] = []
    if (!module) {
      if (!admitFile(assembly, file, at)) return { tokens: [] }
      chain.push(file.path)
      const made = await link(await expandIncludes(lex(file), assembly), new Map(bindings), isConditional)
      chain.pop()
      body = isConditional ? guarded(made.tokens, at) : made.tokens
      linked.set(key, (module = { ...made, tokens: body, isCertain: false }))
    } else if (!module.isCertain && admit(assembly, textOf(module.tokens), at)) {
      body = module.tokens
    }
    module.isCertain ||= !isConditional
    if (!alias) return { tokens: body }
    if (module.exported) return { tokens: body, alias: [alias, module.exported] }
    return fault('glslify-export', `${file.name} has no \`#pragma glslify: export(name)\``)
  }

  return (await link(root, new Map(), false)).tokens
}
