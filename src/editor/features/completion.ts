import { CompletionItemKind as Kind, type CompletionItem, type CompletionList } from 'vscode-languageserver'
import { checkField, checkMethod } from '../../compiler/check/access.ts'
import { builtinFunctionNames } from '../../compiler/check/builtins/functions.ts'
import { builtinVariableNames } from '../../compiler/check/builtins/variables.ts'
import type { Context } from '../../compiler/check/context.ts'
import { checkExpression } from '../../compiler/check/expressions.ts'
import { isFaulty } from '../../compiler/check/nodes.ts'
import type { Expression } from '../../compiler/check/tree.ts'
import { keywordsOf } from '../../compiler/parse/lexicon.ts'
import { isGlslify } from '../../plugin/text/glslify.ts'
import { baseBeforeDot, type Cursor } from '../analysis/cursor.ts'
import { meaningOfName, type Meaning } from '../analysis/meaning.ts'
import { probe } from '../analysis/probe.ts'
import { spellMeaning, spellTyped, summaryOf } from '../analysis/spelling.ts'
import type { View } from '../analysis/view.ts'

const NOTHING: CompletionList = { isIncomplete: false, items: [] }
const LETTER_SETS = ['xyzw', 'rgba', 'stpq']
/** The groups of names, in the order in which they are offered. */
const RANK = { local: 0, global: 1, builtin: 2, keyword: 3, predefined: 4 }

/** Single letters and runs such as `xyz`, and every way to go on from what is typed. */
function swizzlesAfter(typed: string): Set<string> {
  return new Set(
    LETTER_SETS.flatMap((letters) => [
      ...letters,
      ...[2, 3, 4].map((length) => letters.slice(0, length)),
      ...(typed ? [typed, ...[...letters].map((letter) => typed + letter)] : []),
    ]),
  )
}

/** The checker decides which of the candidates the value has. */
function completeField(c: Context, base: Expression, typed: string): CompletionList | undefined {
  if (isFaulty(base)) return undefined
  const isStruct = base.type.kind === 'struct'
  const items: CompletionItem[] = []
  for (const name of isStruct ? base.type.members.map((member) => member.name) : swizzlesAfter(typed)) {
    const field = checkField(c, base, name, base.at)
    if (isStruct || !isFaulty(field))
      items.push({ label: name, kind: Kind.Field, detail: spellTyped({ type: field.type, name }) })
  }
  if (!isFaulty(checkMethod(c, base, 'length', base.at)) || c.growing.has(base.type))
    items.push({ label: 'length', kind: Kind.Method, detail: 'int length()', insertText: 'length()' })
  items.forEach((item, index) => (item.sortText = String(index).padStart(4, '0')))
  // Each letter that is typed brings other swizzles.
  return { isIncomplete: base.type.rows > 0, items }
}

function kindOf(meaning: Meaning): Kind {
  if (meaning.kind === 'function') return Kind.Function
  if (meaning.kind === 'macro') return meaning.macro.parameters ? Kind.Function : Kind.Constant
  const variable =
    meaning.kind === 'entry' ? meaning.entry.variable : meaning.kind === 'builtin' && meaning.variable
  if (!variable) return Kind.Struct
  return variable.storage === 'const' ? Kind.Constant : Kind.Variable
}

function itemFor(label: string, meaning: Meaning, rank: number): CompletionItem {
  const item = { label, kind: kindOf(meaning), sortText: rank + label }
  if (meaning.kind !== 'function') return { ...item, detail: spellMeaning(meaning)[0] }
  const [first, ...others] = meaning.overloads
  const [declaration] = spellMeaning({ ...meaning, overloads: [first] })
  const detail = others.length ? `${declaration} (+${others.length} more)` : declaration
  return { ...item, detail, documentation: summaryOf(first) }
}

/** Names that the compiler does not see: the host's that are not used yet, and those that glslify's `require` gives. */
function namesOutOfSight({ compiled, written }: View): string[] {
  const required = written.directives
    .filter(isGlslify)
    .flatMap(({ words }) =>
      words.filter((_, at) => words[at + 1]?.text === '=' && words[at + 2]?.text === 'require'),
    )
  return [...(compiled.host.declaresOnUse ?? []), ...required.map(({ text }) => text)]
}

function completeName(c: Context, view: View): CompletionList {
  const items = new Map<string, CompletionItem>()
  function add(name: string, meaning: Meaning | undefined, rank: number): void {
    if (meaning && name && !items.has(name)) items.set(name, itemFor(name, meaning, rank))
  }
  for (const [name, macro] of c.input.macros)
    add(name, { kind: 'macro', macro }, macro.compute ? RANK.predefined : RANK.global)
  for (const name of (['variable', 'function', 'struct'] as const).flatMap((kind) => c.scopes.namesOf(kind)))
    add(name, meaningOfName(c, name), c.scopes.find(name)!.level ? RANK.local : RANK.global)
  for (const name of [...builtinFunctionNames(c), ...builtinVariableNames(c)])
    add(name, meaningOfName(c, name), RANK.builtin)
  for (const label of namesOutOfSight(view)) {
    if (!items.has(label)) items.set(label, { label, kind: Kind.Variable, sortText: RANK.global + label })
  }
  for (const [label, kind] of keywordsOf(c.dialect)) {
    if (kind !== 'reserved') items.set(label, { label, kind: Kind.Keyword, sortText: RANK.keyword + label })
  }
  return { isIncomplete: false, items: [...items.values()] }
}

export function complete(cursor: Cursor): CompletionList | undefined {
  const { directive, word, offset } = cursor
  if (cursor.isInert || (directive && !/^(?:define|undef|if|ifdef|ifndef|elif)$/.test(directive.name)))
    return NOTHING
  const base = baseBeforeDot(cursor)
  const probed = base ? probe(cursor, [base]) : probe({ ...cursor, view: cursor.view.withWholePrefix() })
  if (!probed) return undefined
  const { c, expressions } = probed
  if (!base) return completeName(c, cursor.view)
  const typed = word?.text.slice(0, offset - word.start) ?? ''
  return expressions[0] ? completeField(c, checkExpression(c, expressions[0]), typed) : NOTHING
}
