// Puts files in the place of `#include`. No `#if` is evaluated here, so that defines given at run time still work.
import { createHash } from 'node:crypto'
import type { Diagnostic } from '../../compiler/index.ts'
import { LIMITS } from '../../compiler/limits.ts'
import { describeEncoding } from '../../compiler/preprocess/foreign.ts'
import {
  asInclude,
  asModule,
  open,
  refuseCurlyQuotes,
  type Spelling,
  type Dependencies,
  type Project,
} from './files.ts'
import {
  append,
  diagnosticAt,
  directivesOf,
  faultAt,
  inserted,
  isBlank,
  lex,
  nestingOf,
  textOf,
  type Directive,
  type File,
  type Token,
} from './tokens.ts'

/** What the assembly of one shader keeps track of. */
export interface Assembly {
  project: Project
  dependencies: Dependencies
  diagnostics: Diagnostic[]
  /** How much has been brought in so far, repeats counted. */
  totals: Record<keyof typeof MOST, number>
}

const MOST = { files: 10_000, characters: LIMITS.sourceLength, tokens: LIMITS.tokens }

/** Near enough for a limit, and far quicker than making the tokens. */
function countTokens(text: string): number {
  const token = /[\w.]+|\r\n|[^ \t]/g
  let count = 0
  while (count <= MOST.tokens && token.test(text)) count++
  return count
}

/** Counts a text against the limits. Past them it reports once, and from then on refuses. */
export function admit(
  { totals, diagnostics }: Assembly,
  text: string,
  at: Pick<Token, 'file' | 'start'>,
): boolean {
  const exceeded = (): [string, number] | undefined =>
    Object.entries(MOST).find(([what, most]) => totals[what as keyof typeof MOST] > most)
  if (exceeded()) return false
  totals.files++
  totals.characters += text.length
  totals.tokens += countTokens(text)
  const [what, most] = exceeded() ?? []
  if (!what) return true
  const message = `with its includes, the shader has more than ${most} ${what}`
  diagnostics.push(diagnosticAt(at, 'error', { code: 'include-limit', message }))
  return false
}

/** Lets a file's text in, unless it is UTF-16 or past the limits. `at` is where it was asked for. */
export function admitFile(
  assembly: Assembly,
  file: File,
  at: Pick<Token, 'file' | 'start'>,
  text = file.text,
): boolean {
  const message = describeEncoding(text)
  if (message)
    assembly.diagnostics.push(diagnosticAt({ file, start: 0 }, 'error', { code: 'encoding', message }))
  return !message && admit(assembly, text, at)
}

/** glslify-import's way to say `#include`. */
const GLSLIFY_IMPORT =
  /#[ \t]*pragma[ \t]+glslify[ \t]*:[ \t]*import[ \t]*\([ \t]*["']?([^"'\r\n)]*[^"'\s)])["']?[ \t]*\)(?:[ \t]*;)?/g

/** A keyword in any case, then a path that is quoted or bare. `<name>` is left for the host. */
function includePattern(keywords: readonly string[]): RegExp {
  const spellings = keywords.map((keyword) =>
    keyword
      .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
      .replace(/\s+/g, '[ \\t]+')
      .replace(/^#/, '#[ \\t]*'),
  )
  const path = String.raw`[ \t]*"([^"\r\n]+)"|[ \t]*'([^'\r\n]+)'|[ \t]+((?:(?!/[/*])[^\s<>;"'])+)`
  return new RegExp(`(?:${spellings.join('|')})(?:${path})(?:[ \\t]*;)?`, 'gi')
}

interface Request {
  path: string
  spelling: Spelling
  length: number
}

/** A file's tokens, with its requests and directives by the token that starts each. */
interface Scan {
  tokens: Token[]
  requests: Map<number, Request>
  directives: Map<number, Directive>
}

function scan(tokens: Token[], pattern: RegExp): Scan {
  const requests = new Map<number, Request>()
  const text = tokens[0]?.file.text ?? ''
  for (const [form, spelling] of [
    [pattern, asInclude],
    [GLSLIFY_IMPORT, asModule],
  ] as const) {
    for (const match of text.matchAll(form))
      requests.set(match.index, { path: match[1] ?? match[2] ?? match[3], spelling, length: match[0].length })
  }
  const directives = new Map(directivesOf(tokens).map((one) => [tokens[one.from].start, one]))
  return { tokens, requests, directives }
}

const isOnce = ({ name, words }: Directive): boolean => name === 'pragma' && words[0]?.text === 'once'

/** Other compilers want this line before `#include`. Once the includes are in place, a GPU would only refuse it. */
const enablesIncludes = ({ name, words }: Directive): boolean =>
  name === 'extension' &&
  /^GL_(?:GOOGLE_include_directive|ARB_shading_language_include)$/.test(words[0]?.text)

/** For a directive that made no request. */
function isMalformed({ name, words }: Directive, keywords: readonly string[]): boolean {
  return name === 'include' && keywords.includes('#include') && !/^<.+>/.test(textOf(words))
}

function hasUnconditionalCode({ tokens, directives }: Scan): boolean {
  for (let at = 0, depth = 0; at < tokens.length; at++) {
    const directive = directives.get(tokens[at].start)
    if (directive) [depth, at] = [depth + nestingOf(directive), directive.to]
    else if (depth === 0 && !isBlank(tokens[at])) return true
  }
  return false
}

/** The macros that make a second copy of the file empty: all of it but its includes is under `#ifndef X`, `#define X`. */
function guardsOf(scanned: Scan): string[] | undefined {
  const guards: string[] = []
  const directives = [...scanned.directives]
    .filter(([start]) => !scanned.requests.has(start))
    .map(([, one]) => one)
    .filter((one) => !enablesIncludes(one))
  let depth = 0
  for (const [at, directive] of directives.entries()) {
    if (depth === 0) {
      const [guard, next] = [directive.words[0]?.text, directives[at + 1]]
      if (directive.name !== 'ifndef' || next?.name !== 'define' || next.words[0]?.text !== guard)
        return undefined
      guards.push(guard)
    }
    if (depth === 1 && directive.name.startsWith('el')) return undefined
    depth += nestingOf(directive)
  }
  return hasUnconditionalCode(scanned) ? undefined : guards
}

/** One arm of a conditional, or the whole shader, with the files that have been included directly in it. */
type Branch = Set<string>

export async function expandIncludes(root: Token[], assembly: Assembly): Promise<Token[]> {
  const { project, dependencies } = assembly
  const { settings } = project
  const pattern = includePattern(settings.importKeywords)
  const result: Token[] = []
  const branches: Branch[] = [new Set()]
  /** The files being included, each with the depth of conditionals at which it started. */
  const chain: { file: File; depth: number }[] = []
  const undefinedMacros = new Set<string>()
  const conditionallyIncluded = new Set<string>()

  async function copy({ tokens, requests, directives }: Scan): Promise<void> {
    if (!tokens.length) return
    chain.push({ file: tokens[0].file, depth: branches.length })
    for (let at = 0; at < tokens.length; at++) {
      const token = tokens[at]
      const request = requests.get(token.start)
      const directive = directives.get(token.start)
      if (request) {
        await include(request, token)
        while (tokens[at + 1]?.start < token.start + request.length) at++
      } else if (directive && (isOnce(directive) || enablesIncludes(directive))) {
        at = directive.to - 1
      } else if (directive && isMalformed(directive, settings.importKeywords)) {
        const message = 'expected a path after `#include`, such as "./noise.glsl"'
        const line = textOf(tokens.slice(directive.from, directive.to)).trimEnd()
        const refusal = refuseCurlyQuotes(textOf(directive.words)) ?? { code: 'include-syntax', message }
        append(result, faultAt(token, { ...refusal, length: line.length }))
        at = directive.to - 1
      } else {
        if (directive) follow(directive)
        result.push(token)
      }
    }
    chain.pop()
  }

  function follow(directive: Directive): void {
    const otherArm = directive.name.startsWith('el')
    if ((otherArm || nestingOf(directive) < 0) && branches.length > 1) branches.pop()
    if (otherArm || nestingOf(directive) > 0) branches.push(new Set())
    if (directive.name === 'undef') undefinedMacros.add(directive.words[0]?.text)
  }

  async function include({ path, spelling, length }: Request, at: Token): Promise<void> {
    const file = await open(path, at, spelling, project, dependencies)
    if ('code' in file) return append(result, faultAt(at, { ...file, length }))
    if (!admitFile(assembly, file, at)) return
    const scanned = scan(lex(file), pattern)
    const once = settings.removeDuplicatedImports || [...scanned.directives.values()].some(isOnce)
    const guarded = guardsOf(scanned)?.every((guard) => !undefinedMacros.has(guard))

    const entries = chain.filter((entry) => entry.file.path === file.path)
    if (entries.length) {
      const conditional = branches.length > entries[0].depth
      if (once || (guarded && conditional)) return
      // Some other condition may end the cycle: go round once more and let the preprocessor decide.
      if (!conditional || entries.length > 1) {
        const names = [
          ...chain.slice(chain.indexOf(entries.at(-1)!)).map((entry) => entry.file.name),
          file.name,
        ]
        const message = `files include each other without end: ${names.join(' -> ')}; add \`#pragma once\``
        return append(result, faultAt(at, { code: 'include-cycle', message, length }))
      }
    } else if (branches.some((branch) => branch.has(file.path))) {
      if (once || guarded) return
      if (settings.warnDuplicatedImports && hasUnconditionalCode(scanned)) {
        const message = `${file.name} is included again; add \`#pragma once\` to it unless that is meant`
        assembly.diagnostics.push(diagnosticAt(at, 'warning', { code: 'include-repeated', message, length }))
      }
    }

    branches.at(-1)!.add(file.path)
    // Whether another copy is compiled depends on the defines, so the preprocessor has to keep count.
    const guard = `ONCE_${createHash('sha256').update(file.name).digest('hex').slice(0, 8)}`
    const needsGuard = once && (branches.length > 1 || conditionallyIncluded.has(file.path))
    if (needsGuard) conditionallyIncluded.add(file.path)
    append(result, inserted(needsGuard ? `\n#ifndef ${guard}\n#define ${guard}\n` : '\n', at))
    await copy(scanned)
    append(result, inserted(needsGuard ? '\n#endif\n' : '\n', at))
  }

  await copy(scan(root, pattern))
  return result
}
