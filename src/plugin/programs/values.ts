// What is known of a script's values without running it.
import type { File } from '../text/tokens.ts'

export interface Place {
  file: File
  start: number
}

/** A stretch of a shader's text. */
export type Part =
  /** A shader file that the plugin builds, or one of its inline shaders. */
  | { kind: 'built'; path: string; inline?: Place & { end: number } }
  /** Reaches the host as it is typed: the inside of a string literal, or a file imported with `?raw`. */
  | (Place & { kind: 'typed'; end: number; hasEscapes: boolean })
  /** A value put into the text. Without `text`, it is only known at run time. */
  | (Place & { kind: 'hole'; text?: string })

export interface Entry {
  key: Place
  value(): Promise<Value>
}

export type Value =
  /**
   * An edited text has been through a function, which may have done anything to its parts. A doubt says why the app
   * may use another text in the place of this one.
   */
  | { kind: 'text'; parts: Part[]; isEdited?: boolean; doubt?: string }
  | { kind: 'primitive'; value: number | boolean | null | undefined }
  /** An open object may have more entries. */
  | { kind: 'object'; entries: Map<string, Entry>; isOpen: boolean }
  /** An export of a package, or a global, with the properties taken from it: `THREE.GLSL3`. */
  | { kind: 'foreign'; from: string | undefined; names: string[] }
  | { kind: 'module'; member(name: string): Promise<Value> }
  | { kind: 'unknown' }

export type Text = Value & { kind: 'text' }

export const UNKNOWN: Value = { kind: 'unknown' }
export const ABSENT: Value = { kind: 'primitive', value: undefined }

export const isAbsent = (value: Value): boolean => value.kind === 'primitive' && value.value === undefined

/** Whether its parts are all that there is to the text. */
export function isWhole({ parts, isEdited }: Text): boolean {
  return !isEdited && parts.every((part) => part.kind !== 'hole' || part.text !== undefined)
}

/** What is left to know of a value that may not be the one that the app uses. A text is still worth warnings. */
export function doubted(value: Value, doubt: string): Value {
  if (value.kind === 'text') return { ...value, doubt }
  return value.kind === 'object'
    ? { kind: 'object', entries: doubtedEntries(value.entries, doubt), isOpen: true }
    : UNKNOWN
}

export const MAY_BE_REPLACED = 'other options may replace this shader'

export function doubtedEntries(entries: Map<string, Entry>, doubt = MAY_BE_REPLACED): Map<string, Entry> {
  return new Map(
    [...entries].map(([name, { key, value }]) => [
      name,
      { key, value: async () => doubted(await value(), doubt) },
    ]),
  )
}

function spellPart(part: Part): string | undefined {
  if (part.kind === 'typed') return part.file.text.slice(part.start, part.end)
  return part.kind === 'hole' ? part.text : undefined
}

/** The text that a value is, if it is all literal and has no escapes. */
export function spell(value: Value): string | undefined {
  if (value.kind === 'primitive') return String(value.value)
  if (value.kind !== 'text' || value.isEdited || value.doubt) return undefined
  const texts = value.parts.map(spellPart)
  return texts.some((text) => text === undefined || text.includes('\\')) ? undefined : texts.join('')
}

export async function memberOf(value: Value, name: string): Promise<Value> {
  switch (value.kind) {
    case 'module':
      return value.member(name)
    case 'foreign':
      return { ...value, names: [...value.names, name] }
    case 'object':
      return value.entries.get(name)?.value() ?? (value.isOpen ? UNKNOWN : ABSENT)
  }
  return UNKNOWN
}
