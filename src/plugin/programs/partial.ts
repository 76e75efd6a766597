// A text that is not all there, or whose library is not known, is only told of faults that no other text would mend.
import type { Diagnostic } from '../../compiler/index.ts'
import { asWarning, isError } from '../hosts/attempt.ts'
import { LOCAL_FAULT } from '../hosts/skipped.ts'
import type { Verdict } from '../hosts/verdict.ts'
import { codeOf, diagnosticAt } from '../text/tokens.ts'
import type { Text } from './values.ts'

const SYNTAX_FAULT = /^(?:syntax|missing-semicolon|bad-(?:character|number|directive|version)|unbalanced-if)$/
const FUNCTION_HEAD = /\b(?!else )\w+ \w+ \([^()]*\) {/

/** Text that is meant for `replace` may start or stop anywhere. */
function isScrap({ outline, attempt }: Verdict): boolean {
  const code = codeOf(outline.tokens).map(({ text }) => text)
  const depth = code.reduce((sum, text) => sum + Number(text === '{') - Number(text === '}'), 0)
  return depth !== 0 || (attempt.analysis.chunk && !FUNCTION_HEAD.test(code.join(' ')))
}

function isPlain(diagnostic: Diagnostic, { attempt }: Verdict): boolean {
  const { code, file } = diagnostic
  if (file.startsWith('<')) return false
  if (code === 'unknown-chunk') return isError(diagnostic)
  // Such as `1` for `1.0`, which only desktop GLSL takes.
  if (code === 'not-webgl') return attempt.analysis.chunk
  return LOCAL_FAULT.test(code) || /^unknown-(?:variable|function|type)$/.test(code)
}

export function plainFaults(verdict: Verdict, { parts, isEdited }: Text): Diagnostic[] {
  const holes = parts.flatMap((part) =>
    part.kind === 'hole' && part.text === undefined
      ? diagnosticAt(part, 'warning', { code: '', message: '' })
      : [],
  )
  const isAtHole = ({ file, line }: Diagnostic): boolean =>
    holes.some((hole) => hole.file === file && hole.line === line)
  const { diagnostics } = verdict
  // Whatever else is found may follow from what could not be parsed.
  if (
    diagnostics.some(({ code }) => SYNTAX_FAULT.test(code)) &&
    (holes.length || isEdited || isScrap(verdict))
  )
    return []
  return diagnostics.filter((one) => isPlain(one, verdict) && !isAtHole(one)).map(asWarning)
}
