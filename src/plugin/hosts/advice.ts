// What the plugin knows about a shader's faults and the compiler does not.
import type { Diagnostic } from '../../compiler/index.ts'
import { diagnosticAt, isBlank } from '../text/tokens.ts'
import type { Host } from './host.ts'
import type { Outline } from './outline.ts'

const lettersOf = (name: string): string => [...name.toLowerCase()].sort().join('')

function warningAt({ tokens }: Outline, name: string, code: string, message: string): Diagnostic[] {
  const token = tokens.find(({ text }) => text === name)
  return token ? [diagnosticAt(token, 'warning', { code, message })] : []
}

/** Without its entry point a shader is a chunk, in which almost nothing is a fault. */
export function misspeltEntry(outline: Outline): Diagnostic[] {
  return ['main', 'mainImage'].flatMap((entry) => {
    const slip = [...outline.declared].find(
      (name) => name?.length === entry.length && name !== entry && lettersOf(name) === lettersOf(entry),
    )
    const message = `the file has no entry point, so it is only a chunk; did you mean \`${entry}\`?`
    return slip ? warningAt(outline, slip, 'misspelt-entry', message) : []
  })
}

export function guessedHost({ name, guessedFrom }: Host, outline: Outline): Diagnostic[] {
  const message =
    `\`${guessedFrom}\` is not declared, so the host is taken to be ${name}; ` +
    `declare it, or add \`#pragma softshade host(${name})\``
  return guessedFrom ? warningAt(outline, guessedFrom, 'guessed-host', message) : []
}

/** An error in a host's own text, such as its call of the entry point, is shown where the user can mend it. */
export function inOwnText(error: Diagnostic, { name }: Host, { tokens }: Outline): Diagnostic {
  if (error.file !== `<${name}>`) return error
  const subject = /`(\w+)`/.exec(error.message)?.[1]
  const token = tokens.find(({ text }) => text === subject) ?? tokens.find((one) => !isBlank(one))
  if (!token) return error
  const notes = subject ? [{ message: `${name} has \`${error.excerpt.trim()}\`` }] : []
  const { code, message } = error
  return { ...diagnosticAt(token, 'error', { code, message }), notes: [...notes, ...error.notes] }
}

/** WebGL's extensions that the compiler lacks, and the names for which three enables one by itself. */
const GPU_EXTENSION =
  /^GL_(?:ANGLE_(?:multi_draw|base_vertex_base_instance\w*|shader_pixel_local_storage)|(?:ANGLE|EXT)_clip_cull_distance|OVR_multiview2?|EXT_(?:blend_func_extended|conservative_depth))$/
const THREE_EXTENSION = /^gl_(?:ClipDistance|CullDistance|DrawID)$/

/** The warning for a shader that failed here, but may well work on a GPU. */
export function beyondCompiler({
  diagnostics,
  host,
}: {
  diagnostics: Diagnostic[]
  host: Host
}): Diagnostic | undefined {
  for (const diagnostic of diagnostics) {
    const { excerpt, column, length } = diagnostic
    const word = excerpt.slice(column - 1, column - 1 + length)
    if (!GPU_EXTENSION.test(word) && !(host.name.startsWith('three') && THREE_EXTENSION.test(word))) continue
    const message = `only a GPU has \`${word}\`, so the file stays text and is not checked; list it in \`unchecked\` to say so`
    return { ...diagnostic, severity: 'warning', code: 'gpu-only', message, notes: [] }
  }
  return undefined
}

export function withEnding(diagnostic: Diagnostic, ending: string | undefined): Diagnostic {
  if (!ending) return diagnostic
  // A question ends its sentence by itself.
  const joint = diagnostic.message.endsWith('?') ? ` (${ending})` : `; ${ending}`
  return { ...diagnostic, message: diagnostic.message + joint }
}
