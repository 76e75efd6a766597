// What a name stands for.
import { builtinsNamed, isAvailable, isExpressible } from '../../compiler/check/builtins/functions.ts'
import { findBuiltinVariable } from '../../compiler/check/builtins/variables.ts'
import type { Context } from '../../compiler/check/context.ts'
import { checkExpression } from '../../compiler/check/expressions.ts'
import { isFaulty } from '../../compiler/check/nodes.ts'
import { bestConverting, takesExactly, type Overload } from '../../compiler/check/overloads.ts'
import type { Entry } from '../../compiler/check/scope.ts'
import type { Func, Variable } from '../../compiler/check/tree.ts'
import type { Member, Type } from '../../compiler/check/types.ts'
import type * as Syntax from '../../compiler/parse/syntax.ts'
import type { Macro } from '../../compiler/preprocess/macros.ts'
import type { Place, Position } from '../../compiler/source.ts'
import { baseBeforeDot, type Cursor } from './cursor.ts'
import { FrontEnd } from './front-end.ts'
import { takeBranchAt } from './pieces.ts'
import { probe } from './probe.ts'

export type Meaning =
  /** A variable, a struct or a block. */
  | { kind: 'entry'; entry: Entry }
  | { kind: 'builtin'; variable: Variable }
  /** The overloads that could be meant. */
  | { kind: 'function'; name: string; overloads: Overload[] }
  | { kind: 'member'; member: Member }
  | { kind: 'swizzle'; name: string; type: Type }
  | { kind: 'macro'; macro: Macro }

/** The functions of a name that can be called here. */
export function overloadsOf(c: Context, name: string): Overload[] {
  const entry = c.scopes.find(name)
  if (entry && !entry.signatures) return []
  const builtins = builtinsNamed(name).filter(
    (one) => isAvailable(c, one) && isExpressible(c, one.parameters),
  )
  return [...(entry?.signatures ?? []), ...builtins]
}

export function meaningOfName(c: Context, name: string): Meaning | undefined {
  const overloads = overloadsOf(c, name)
  if (overloads.length) return { kind: 'function', name, overloads }
  const entry = c.scopes.find(name)
  if (entry) return { kind: 'entry', entry }
  const variable = findBuiltinVariable(c, name, 0)
  return variable && { kind: 'builtin', variable }
}

function meaningOfNode(c: Context, node: Syntax.Expression): Meaning | undefined {
  if (node.kind === 'name') return meaningOfName(c, node.text)
  if (node.kind === 'call') {
    const meaning = meaningOfName(c, node.callee.text)
    const args = node.args.map((arg) => checkExpression(c, arg))
    if (meaning?.kind !== 'function' || args.some(isFaulty)) return meaning
    const exact = meaning.overloads.find((overload) => takesExactly(overload, args))
    const best = exact ? [exact] : bestConverting(c, meaning.overloads, args)
    return best.length ? { ...meaning, overloads: best } : meaning
  }
  if (node.kind !== 'field') return undefined
  const value = checkExpression(c, node)
  if (value.kind === 'member') return { kind: 'member', member: value.base.type.members[value.index] }
  return value.kind === 'swizzle' ? { kind: 'swizzle', name: node.name, type: value.type } : undefined
}

function meaningOfFunc(func: Func): Meaning {
  const { name, returns } = func
  const parameters = func.parameters.map(({ type }) => type)
  const directions = func.parameters.map(({ direction }) => direction!)
  return { kind: 'function', name, overloads: [{ name, parameters, directions, returns, func }] }
}

function meaningOfMacro({ input }: FrontEnd, name: string): Meaning | undefined {
  const macro = input.macros.get(name)
  return macro && { kind: 'macro', macro }
}

export interface Found {
  meaning: Meaning
  frontEnd: FrontEnd
}

/** The positions of the tokens that the word became: several in a macro's body, or through a macro of the host's. */
function positionsOf({ input, sources }: FrontEnd, { view, word }: Cursor): Set<Position> {
  const isWord = (at: Position): boolean => {
    const { file, offset } = sources.locate(at)
    if (at < 0 && file.generated && sources.expansionOf(at)!.body.length === 1)
      return isWord(sources.expansionOf(at)!.call)
    return file === view.file && offset === word!.start
  }
  return new Set(input.tokens.filter(({ kind, at }) => kind === 'name' && isWord(at)).map(({ at }) => at))
}

/** Checks the whole shader, and notes what the checker makes of the word. */
function findInShader(cursor: Cursor): Found | undefined {
  const frontEnd = FrontEnd.open(cursor.view, takeBranchAt(cursor.view, cursor.offset))
  if (!frontEnd) return undefined
  const positions = positionsOf(frontEnd, cursor)
  let meaning: Meaning | undefined
  const program = frontEnd.check(frontEnd.parse(), {
    expression(c, node) {
      // Taking the position out keeps `meaningOfNode` from coming back here.
      if (positions.delete(node.at)) meaning ??= meaningOfNode(c, node)
    },
    declaration(entry) {
      if (positions.has(entry.at) && entry.kind !== 'function') meaning ??= { kind: 'entry', entry }
    },
  })
  const func = program?.functions.find(({ at }) => positions.has(at))
  const [member] = [...frontEnd.members].find(([, at]) => positions.has(at)) ?? []
  meaning ??= func ? meaningOfFunc(func) : member && { kind: 'member', member }
  if (!meaning && !positions.size) meaning = meaningOfMacro(frontEnd, cursor.word!.text)
  return meaning && { meaning, frontEnd }
}

/** For a type's name, and for a word in a statement that does not parse. */
function findInScope(cursor: Cursor): Found | undefined {
  const base = baseBeforeDot(cursor)
  const probed = probe(cursor, [[...(base ?? []), cursor.word!]])
  if (!probed) return undefined
  const { c, frontEnd, expressions } = probed
  const meaning =
    meaningOfMacro(frontEnd, cursor.word!.text) ?? (expressions[0] && meaningOfNode(c, expressions[0]))
  return meaning && { meaning, frontEnd }
}

export function findMeaning(cursor: Cursor): Found | undefined {
  return cursor.word && (findInShader(cursor) ?? findInScope(cursor))
}

/** Where it is declared. Nowhere if it is built in, and in several places if an overload is in doubt. */
export function placesOf({ meaning, frontEnd }: Found): Place[] {
  const locate = (...positions: (Position | undefined)[]): Place[] =>
    positions.filter((at) => at !== undefined).map((at) => frontEnd.sources.locate(at))
  switch (meaning.kind) {
    case 'entry':
      return locate(meaning.entry.at)
    case 'function':
      return locate(...meaning.overloads.map(({ func }) => func?.at))
    case 'member':
      return locate(frontEnd.members.get(meaning.member))
    case 'macro':
      return meaning.macro.compute ? [] : locate(meaning.macro.at)
    default:
      return []
  }
}
