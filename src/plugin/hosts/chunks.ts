// `#include <name>`, which the host resolves as the app runs.
import type { Diagnostic } from '../../compiler/index.ts'
import { didYouMean } from '../../compiler/spelling.ts'
import type { Scripts } from '../programs/scripts.ts'
import { diagnosticAt, lex, replaceDirectives, textOf, type Directive, type Token } from '../text/tokens.ts'

export interface Chunks {
  texts: Record<string, string>
  /** For a name that is sure to be wrong: why, and the text to go on with, so that other faults still show. */
  refuse?(name: string): { message: string; standIn: string } | undefined
}

/** The name in `#include <name>`. */
export function chunkName({ name, words }: Directive): string | undefined {
  return name === 'include' ? /^<([^>]+)>/.exec(textOf(words))?.[1] : undefined
}

/** Whether a script adds the chunk to three's, or changes it. */
export function isSetByScript(name: string, scripts: Scripts): boolean {
  const ways = [
    `ShaderChunk(?: as \\w+\\))?(?:\\.${name}|\\[\\s*['"]${name}['"]\\s*\\])\\s*\\+?=[^=]`,
    `assign\\([^,]*ShaderChunk\\s*,[^;]{0,2000}?\\b${name}\\b`,
  ]
  return /^[\w./]+$/.test(name) && scripts.contain(new RegExp(ways.join('|')))
}

/** Whether the diagnostic only says that a chunk is unknown, though a script adds it. */
export function isAboutAddedChunk({ code, excerpt }: Diagnostic, scripts: Scripts): boolean {
  return code === 'unknown-chunk' && isSetByScript(/include\s*<([^>]+)>/.exec(excerpt)?.[1] ?? '', scripts)
}

/**
 * Puts the host's text in the place of `#include <name>`. An app can add chunks as it runs, so an unknown one only warns.
 * A host resolves them whatever `#if` says, so the faults are listed here and not left to the preprocessor.
 */
export function expandChunks(
  tokens: Token[],
  chunks: Chunks,
  faults: Diagnostic[],
  chain: string[] = [],
): Token[] {
  return replaceDirectives(tokens, (directive) => {
    const name = chunkName(directive)
    if (name === undefined) return undefined
    const at = tokens[directive.from]
    const { length } = textOf(tokens.slice(directive.from, directive.to)).trimEnd()
    const expand = (text: string): Token[] => {
      const includedFrom = { file: at.file, offset: at.start }
      const file = { name: `<${name}>`, text, includedFrom, generated: true }
      return expandChunks(lex(file), chunks, faults, [...chain, name])
    }
    if (Object.hasOwn(chunks.texts, name) && !chain.includes(name)) return expand(chunks.texts[name])

    const refusal = chunks.refuse?.(name)
    if (refusal) {
      faults.push(diagnosticAt(at, 'error', { code: 'unknown-chunk', message: refusal.message, length }))
      return expand(refusal.standIn)
    }
    const hint = didYouMean(name, Object.keys(chunks.texts))
    const message = `the chunk <${name}> is not known at build time, so it may declare any name${hint}`
    const fault = { code: 'unknown-chunk', message, severity: 'warning', length } as const
    faults.push(diagnosticAt(at, 'warning', fault))
    return [{ ...at, kind: 'other', fault }]
  })
}
