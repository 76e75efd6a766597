import { mapList } from '../../ir/lists.ts'
import type * as Syntax from '../parse/syntax.ts'
import type { Position } from '../source.ts'
import { checkField, checkIndex, checkMethod, memberAt, noteRead } from './access.ts'
import { findBuiltinVariable } from './builtins/variables.ts'
import { checkCall } from './calls.ts'
import { checkNumber } from './constants.ts'
import type { Context } from './context.ts'
import { constantOf, faulty, isConstant, isFaulty } from './nodes.ts'
import { checkAssign, checkBinary, checkConditional, checkStep, checkUnary } from './operators.ts'
import type { Expression, Variable } from './tree.ts'
import { BOOL, UNKNOWN, VOID } from './types.ts'
import { undeclared } from './undeclared.ts'
import { holdsArray, warnWebGL } from './webgl.ts'

/** An expression whose value is read. */
export function checkValue(c: Context, node: Syntax.Expression): Expression {
  const value = checkExpression(c, node)
  noteRead(c, value)
  return value
}

export function checkExpression(c: Context, node: Syntax.Expression): Expression {
  c.settings.observer?.expression?.(c, node)
  switch (node.kind) {
    case 'name':
      return checkName(c, node.text, node.at)
    case 'number':
      return checkNumber(c, node.text, node.at)
    case 'binary':
      return checkBinary(c, node)
    case 'call':
      return checkCall(c, node)
    case 'field':
      return checkField(c, checkExpression(c, node.base), node.name, node.at)
    case 'assign':
      return checkAssign(c, node)
    case 'unary':
      return checkUnary(c, node)
    case 'index':
      return checkIndex(c, checkExpression(c, node.base), checkValue(c, node.index), node.at)
    case 'step':
      return checkStep(c, node)
    case 'conditional':
      return checkConditional(c, node)
    case 'boolean':
      return constantOf(BOOL, [Number(node.value)], node.at)
    case 'method':
      return checkMethod(c, checkExpression(c, node.base), node.name, node.at)
    case 'sequence':
    case 'list': {
      const items = mapList(node.items, (item) => checkValue(c, item))
      if (items.some(isFaulty)) return faulty(node.at)
      if (c.has.modern && items.some(({ type }) => type === VOID || holdsArray(type)))
        warnWebGL(c, '`,` between `void` calls or arrays', node.at)
      const constant = !c.has.modern && items.every(isConstant)
      return { kind: 'sequence', type: items.at(-1)!.type, at: node.at, constant, items }
    }
  }
}

export function referTo(variable: Variable, at: Position): Expression {
  const { type, storage, value } = variable
  variable.referenced = true
  variable.uses++
  if (storage === 'const') return value ? constantOf(type, value, at) : faulty(at)
  return { kind: 'variable', type, at, constant: false, variable }
}

function checkName(c: Context, name: string, at: Position): Expression {
  const entry = c.use(name)
  if (!entry) {
    const builtin = findBuiltinVariable(c, name, at)
    return builtin ? referTo(builtin, at) : undeclared(c, 'variable', name, at)
  }
  if (!entry.variable) return c.error('wrong-kind', `\`${name}\` is a ${entry.kind}, not a variable`, at)
  const reference = referTo(entry.variable, at)
  if (entry.type === UNKNOWN) return faulty(at)
  return entry.member < 0 ? reference : memberAt(reference, entry.member, at)
}
