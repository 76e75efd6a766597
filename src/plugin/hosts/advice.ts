// What the plugin knows about a shader's faults and the compiler does not.
import type { CompileResult, Diagnostic, Stage } from '../../compiler/index.ts'
import { diagnosticAt } from '../text/tokens.ts'
import type { Host, Outline } from './host.ts'

const lettersOf = (name: string): string => [...name.toLowerCase()].sort().join('')

function warningAt({ tokens }: Outline, name: string, code: string, message: string): Diagnostic[] {
  const token = tokens.find(({ text }) => text === name)
  return token ? [diagnosticAt(token, 'warning', { code, message })] : []
}

/** Without its entry point a shader is a chunk, in which almost nothing is a fault. */
function misspeltEntry(outline: Outline): Diagnostic[] {
  return ['main', 'mainImage'].flatMap((entry) => {
    const slip = [...outline.declared].find(
      (name) => name?.length === entry.length && name !== entry && lettersOf(name) === lettersOf(entry),
    )
    const message = `the file has no entry point, so it is only a chunk; did you mean \`${entry}\`?`
    return slip ? warningAt(outline, slip, 'misspelt-entry', message) : []
  })
}

function guessedHost({ name, guessedFrom }: Host, outline: Outline): Diagnostic[] {
  const message =
    `\`${guessedFrom}\` is not declared, so the host is taken to be ${name}; ` +
    `declare it, or add \`#pragma softshade host(${name})\``
  return guessedFrom ? warningAt(outline, guessedFrom, 'guessed-host', message) : []
}

export function withAdvice(
  { diagnostics, chunk, host }: CompileResult & { host: Host },
  outline: Outline,
  stage: Stage,
  isDetected: boolean,
): Diagnostic[] {
  const advised = diagnostics.map((one) => {
    const name = one.code === 'unknown-variable' && /^no variable named `(\w+)`$/.exec(one.message)?.[1]
    return name ? { ...one, message: one.message + (host.advise?.(name, stage) ?? '') } : one
  })
  return [
    ...(chunk ? misspeltEntry(outline) : []),
    ...(isDetected ? guessedHost(host, outline) : []),
    ...advised,
  ]
}
