import type { SignatureHelp, SignatureInformation } from 'vscode-languageserver'
import type { Context } from '../../compiler/check/context.ts'
import { checkExpression } from '../../compiler/check/expressions.ts'
import { builtinType, UNKNOWN, vectorOf, type Type } from '../../compiler/check/types.ts'
import { enclosingCall, type Cursor } from '../analysis/cursor.ts'
import { overloadsOf } from '../analysis/meaning.ts'
import { probe } from '../analysis/probe.ts'
import { spellParameters, spellTyped, summaryOf } from '../analysis/spelling.ts'

/** One way to call something. */
interface Form {
  /** What stands before the bracket. */
  head: string
  parameters: string[]
  types: Type[]
  summary?: string
}

type Typed = { type: Type; name: string }

/** A struct's one constructor, or the usual ones of a vector or a matrix. */
function constructorsOf(type: Type): Typed[][] {
  if (type.kind === 'struct') return [type.members]
  if (!type.rows) return []
  const part = (letters: string): Typed => ({ type: vectorOf(type.scalar!, letters.length), name: letters })
  const whole = [{ type: vectorOf(type.scalar!, 1), name: type.kind === 'matrix' ? 'diagonal' : 'value' }]
  if (type.kind === 'scalar') return [whole]
  if (type.kind === 'matrix')
    return [
      Array.from({ length: type.columns }, (_, at) => ({ type: type.element!, name: `column${at}` })),
      whole,
    ]
  const splits = [['x y'], ['x y z', 'xy z', 'x yz'], ['x y z w', 'xyz w', 'xy z w', 'xy zw']][type.rows - 2]
  return [...splits.map((split) => split.split(' ').map(part)), whole]
}

function formsOf(c: Context, typed: string, name: string): Form[] {
  const macro = c.input.macros.get(typed)
  if (macro?.parameters) return [{ head: typed, parameters: [...macro.parameters.keys()], types: [] }]
  const entry = c.scopes.find(name)
  const type = entry?.kind === 'struct' ? entry.type : builtinType(name)
  if (type) {
    return constructorsOf(type).map((parts) => ({
      head: typed,
      parameters: parts.map(spellTyped),
      types: parts.map((part) => part.type),
    }))
  }
  return overloadsOf(c, name).map((overload) => ({
    head: `${overload.returns.name} ${typed}`,
    parameters: spellParameters(overload),
    types: overload.parameters,
    summary: summaryOf(overload),
  }))
}

/** Parameters are given as offsets, as one's text may also be part of another's. */
function toSignature({ head, parameters, summary }: Form): SignatureInformation {
  let start = head.length + '('.length
  return {
    label: `${head}(${parameters.join(', ')})`,
    documentation: summary,
    parameters: parameters.map(({ length }) => {
      const label: [number, number] = [start, start + length]
      start += length + ', '.length
      return { label }
    }),
  }
}

export function helpWithSignature(cursor: Cursor): SignatureHelp | undefined {
  const call = enclosingCall(cursor)
  if (!call) return undefined
  const probed = probe(cursor, [[call.callee], ...call.args.slice(0, -1)])
  if (!probed) return undefined
  const { c } = probed
  const [callee, ...args] = probed.expressions
  // A macro or glslify may have given the function another name.
  const forms = formsOf(c, call.callee.text, callee?.kind === 'name' ? callee.text : call.callee.text)
  if (!forms.length) return undefined

  const given = args.map((node) => (node ? checkExpression(c, node).type : UNKNOWN))
  const hasRoom = ({ parameters }: Form): boolean => parameters.length > given.length
  const fits = (form: Form): boolean =>
    hasRoom(form) && given.every((type, at) => type === UNKNOWN || type === form.types[at])
  const active = forms.find(fits) ?? forms.find(hasRoom) ?? forms[0]
  return {
    signatures: forms.map(toSignature),
    activeSignature: forms.indexOf(active),
    activeParameter: given.length,
  }
}
