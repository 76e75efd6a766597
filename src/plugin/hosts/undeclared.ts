// A name that a shader does not declare is a slip, unless the app supplies it. This file weighs the evidence.
import type { Undeclared } from '../../compiler/diagnostic.ts'
import type { Diagnostic } from '../../compiler/index.ts'
import { looksLikeMacro } from '../../compiler/parse/lexicon.ts'
import { distance } from '../../compiler/spelling.ts'
import { setsDefine } from '../programs/scripts.ts'
import { withEnding } from './advice.ts'
import type { Context, Host } from './host.ts'

export interface Leniency {
  /** The text goes to an app, which may define macros before it. */
  macros: boolean
  /** Those may have parameters. */
  functionMacros: boolean
  /** An error should say how to tell of code that the app puts before the text. */
  mentionsHosts: boolean
  mayTakeOtherBranches(): boolean
}

/** Whether one key too many, too few or wrong tells two macros apart, where `COLOR_A` and `COLOR_B` are a series. */
export function isSlipOfMacro(name: string, suggestion: string): boolean {
  const stem = (word: string): string => word.replace(/\d+|(?<=^|_)[A-Z](?=_|$)|S$/g, '')
  return looksLikeMacro(suggestion) && distance(name, suggestion) === 1 && stem(name) !== stem(suggestion)
}

/** Names of their own are often one letter off: `rot` is no slip for `dot`, nor `mod2` for `mod`. */
function isSlipOfName(name: string, suggestion: string): boolean {
  if (name.toLowerCase() === suggestion.toLowerCase()) return true
  const stem = (word: string): string => word.replace(/\d+$/, '')
  return name.length > 3 && distance(name, suggestion) <= 1 && stem(name) !== stem(suggestion)
}

function asMacroWarning({ name, role, diagnostic }: Undeclared, ending: string | undefined): Diagnostic {
  const supplier = role === 'function' ? 'a macro or code that the app adds' : 'a macro'
  const message =
    role === 'macro'
      ? diagnostic.message
      : `\`${name}\` is not declared, so ${supplier} must supply it at run time`
  return withEnding({ ...diagnostic, severity: 'warning', code: 'runtime-define', message }, ending)
}

const PREPENDED =
  'if the app puts code before this text, describe it in `hosts`, or list the file in `unchecked`'

/** The error or the warning that the name is, if any. */
export function judgeName(
  undeclared: Undeclared,
  host: Host,
  context: Context,
  leniency: Leniency,
): Diagnostic | undefined {
  const { name, role, diagnostic, isExplained, isSkipped, followsGap } = undeclared
  const { use, scripts } = context
  if (use?.openDefines.includes(name)) return undefined
  const known = (!isExplained && host.explain?.(name, context)) || {}
  if (known.isSupplied) return known.remedy ? asMacroWarning(undeclared, known.remedy) : undefined
  // The compiler has only seen those of the host's names that the text uses.
  const suggestion = [undeclared.suggestion, known.suggestion]
    .filter((one) => one !== undefined)
    .sort((a, b) => distance(name, a) - distance(name, b))
    .at(0)
  const isHosts = suggestion !== undeclared.suggestion
  const question = suggestion && `did you mean \`${suggestion}\`?`
  const plain =
    known.remedy || isSkipped || isHosts
      ? { ...diagnostic, message: diagnostic.message.replace(/; did you mean.*/, '') }
      : diagnostic
  const error = withEnding(plain, known.remedy ?? (isHosts ? question : undefined))

  if (followsGap || known.mayBeAdded || use?.shows === 'part') {
    // Missing text may declare anything, but hardly a name so near to one that is there.
    const isNear = suggestion && !isSkipped && isSlipOfName(name, suggestion)
    const isSuspect = isNear && (!looksLikeMacro(name) || isSlipOfMacro(name, suggestion))
    return isSuspect && !scripts.name(name) ? { ...error, severity: 'warning' } : undefined
  }
  if (!leniency.macros) return error

  const isFunction = role === 'function' && leniency.functionMacros && !suggestion && !isExplained
  if (isSkipped && !known.remedy) {
    if (leniency.mayTakeOtherBranches()) return asMacroWarning(undeclared, undefined)
    return withEnding(plain, "only a branch that the material's `defines` do not turn on declares it")
  }
  if (!looksLikeMacro(name) && role !== 'macro' && !isFunction) {
    const isBare = !suggestion && !isExplained && !known.remedy && role !== 'qualifier'
    return isBare && leniency.mentionsHosts && !use ? withEnding(error, PREPENDED) : error
  }

  const isSlip = !!suggestion && isSlipOfMacro(name, suggestion)
  const isSure = isSlip || !!known.remedy || use?.shows === 'all'
  if (isSure && !scripts.name(name)) return error
  if (use && (use.shows === 'text' ? scripts.name(name) : setsDefine(name, scripts))) return undefined
  const hint = known.remedy ?? (suggestion && looksLikeMacro(suggestion) ? question : undefined)
  return asMacroWarning(undeclared, hint ?? (isFunction ? 'describe such code in `hosts`' : undefined))
}
