import { mapList } from '../../ir/lists.ts'
import type * as Syntax from '../parse/syntax.ts'
import type { Position } from '../source.ts'
import type { Context } from './context.ts'
import { convert, isNumeric } from './conversions.ts'
import { checkValue } from './expressions.ts'
import { constructOf, faulty, isFaulty } from './nodes.ts'
import { sizedArray } from './specifiers.ts'
import type { Expression } from './tree.ts'
import { UNKNOWN, UNSIZED, VOID, type Type } from './types.ts'

const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? '' : 's'}`

/** The type with the array sizes that it leaves open taken from another. */
export function completeSizes(type: Type, model: Type, at: Position): Type {
  if (type.kind !== 'array' || model.kind !== 'array') return type
  return sizedArray(completeSizes(type.element!, model.element!, at), type.length || model.length, at)
}

function constructNumeric(c: Context, type: Type, args: Expression[], at: Position): Expression {
  let given = 0
  for (const arg of args) {
    if (!isNumeric(arg.type))
      return c.error('bad-constructor', `\`${type.name}\` cannot be made from \`${arg.type.name}\``, arg.at)
    if (given >= type.size)
      return c.error(
        'bad-constructor',
        `too many arguments: \`${type.name}\` takes ${count(type.size, 'component')}`,
        arg.at,
      )
    if (type.columns > 1 && arg.type.columns > 1) {
      if (args.length > 1)
        return c.error('bad-constructor', 'a matrix that is made from a matrix takes no other argument', at)
      if (!c.dialect.es) c.require('matrixShapes', 'making a matrix from a matrix', at)
      given = type.size
    }
    given += arg.type.size
  }
  if (given >= type.size || given === 1) return constructOf(type, args, at)
  return c.error(
    'bad-constructor',
    `\`${type.name}\` needs ${count(type.size, 'component')}, but gets ${given}`,
    at,
  )
}

/** A value from exactly its members or elements. */
function constructFromParts(c: Context, type: Type, args: Expression[], at: Position): Expression {
  if (type.kind === 'array' && args.length > 0) {
    type = sizedArray(completeSizes(type.element!, args[0].type, at), type.length || args.length, at)
  }
  const { element, members, name } = type
  const wanted = element ? type.length : members.length
  if (args.length !== wanted || wanted === UNSIZED) {
    return c.error(
      'bad-constructor',
      `\`${name}\` needs ${wanted ? count(wanted, 'value') : 'values'}, but gets ${args.length}`,
      at,
    )
  }
  const parts = mapList(args, (arg, i) =>
    element
      ? convert(c, arg, element, 'an element')
      : convert(c, arg, members[i].type, `the member \`${members[i].name}\``),
  )
  return parts.some(isFaulty) ? faulty(at) : constructOf(type, parts, at)
}

export function construct(c: Context, type: Type, args: Expression[], at: Position): Expression {
  if (type === UNKNOWN || args.some(isFaulty)) return faulty(at)
  if (isNumeric(type)) return constructNumeric(c, type, args, at)
  if (type === VOID || type.opaques > 0)
    return c.error('bad-constructor', `\`${type.name}\` has no constructor`, at)
  if (type.kind === 'array' && !c.require('arrayValues', 'an array constructor', at)) return faulty(at)
  return constructFromParts(c, type, args, at)
}

/** An initialiser before its conversion. The type guides a list in braces. */
export function checkInitializer(c: Context, node: Syntax.Expression, type: Type): Expression {
  if (node.kind !== 'list') return checkValue(c, node)
  const { at, items } = node
  if (type === UNKNOWN) return faulty(at)
  if (!c.has.relaxed)
    return c.error(
      'wrong-version',
      `an initialiser in braces needs desktop GLSL 420; write \`${type.name}(...)\``,
      at,
    )
  if (!type.element && type.kind !== 'struct')
    return c.error('bad-constructor', `\`${type.name}\` cannot be initialised with braces`, at)
  const args = mapList(items, (item, i) =>
    checkInitializer(c, item, type.element ?? type.members[i]?.type ?? type),
  )
  return args.some(isFaulty) ? faulty(at) : constructFromParts(c, type, args, at)
}
