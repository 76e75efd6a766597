// The types that operators take and give.
import type * as Syntax from '../parse/syntax.ts'
import type { Position } from '../source.ts'
import { requireWritable } from './access.ts'
import type { Context } from './context.ts'
import { adviceFor, balance, convert, isInteger, isNumeric, mismatch } from './conversions.ts'
import { checkExpression, checkValue } from './expressions.ts'
import { constantOf, faulty, isFaulty } from './nodes.ts'
import { leftChain, type Binary, type BinaryOperator, type Expression } from './tree.ts'
import {
  BOOL,
  contains,
  FLOAT,
  innermost,
  INT,
  matrixOf,
  UNSIZED,
  vectorOf,
  VOID,
  type Type,
} from './types.ts'
import { warnWebGL } from './webgl.ts'

type Node<Kind> = Extract<Syntax.Expression, { kind: Kind }>

const isArithmetic = (type: Type): boolean => type.rows > 0 && type.scalar !== 'bool'

/** Component by component, with a scalar spread over the other operand. */
function spread(a: Type, b: Type): Type | undefined {
  if (a.scalar !== b.scalar) return undefined
  return a === b || b.kind === 'scalar' ? a : a.kind === 'scalar' ? b : undefined
}

function product(a: Type, b: Type): Type | undefined {
  if ((a.columns === 1 && b.columns === 1) || a.rows === 1 || b.rows === 1) return spread(a, b)
  if (a.scalar !== b.scalar || (a.columns === 1 ? a.rows : a.columns) !== b.rows) return undefined
  if (a.columns === 1) return vectorOf('float', b.columns)
  return b.columns === 1 ? vectorOf('float', a.rows) : matrixOf(b.columns, a.rows)
}

function resultOf(operator: BinaryOperator, a: Type, b: Type): Type | undefined {
  switch (operator) {
    case '*':
      return isArithmetic(a) && isArithmetic(b) ? product(a, b) : undefined
    case '+':
    case '-':
    case '/':
      return isArithmetic(a) && isArithmetic(b) ? spread(a, b) : undefined
    case '<':
    case '>':
    case '<=':
    case '>=':
      return a === b && a.rows === 1 && a !== BOOL ? BOOL : undefined
    case '==':
    case '!=':
      return a === b && a !== VOID ? BOOL : undefined
    case '&&':
    case '||':
    case '^^':
      return a === BOOL && b === BOOL ? BOOL : undefined
    case '<<':
    case '>>':
      return isInteger(a) && isInteger(b) && (b.rows === 1 || b.rows === a.rows) ? a : undefined
    default:
      return isInteger(a) && isInteger(b) ? spread(a, b) : undefined
  }
}

const isBitwise = (operator: string): boolean =>
  operator === '%' ||
  operator === '&' ||
  operator === '|' ||
  operator === '^' ||
  operator === '<<' ||
  operator === '>>'

/** Whether values of the type can be assigned, compared and chosen between as wholes. */
export function requireWhole(c: Context, type: Type, verb: string, at: Position): boolean {
  if (isNumeric(type)) return true
  if (type.opaques > 0)
    c.error(
      'opaque',
      `a \`${type.name}\` cannot be ${verb}; samplers, images and counters can only be passed to functions`,
      at,
    )
  else if (c.growing.has(type) || (type.kind === 'array' && type.length === UNSIZED))
    c.error('bad-array', `an array without a size cannot be ${verb}`, at)
  else if (innermost(type).members[0]?.qualifiers)
    c.error('bad-block', `a block cannot be ${verb} as a whole`, at)
  else
    return (
      c.has.arrayValues ||
      !contains(type, (part) => part.kind === 'array') ||
      c.require('arrayValues', `for an array to be ${verb}, the shader`, at)
    )
  return false
}

function refuse(
  c: Context,
  operator: BinaryOperator,
  left: Expression,
  right: Expression,
  at: Position,
): Expression {
  const [a, b] = [left.type, right.type]
  let advice = ''
  if (operator === '%' && (a.scalar === 'float' || b.scalar === 'float'))
    advice = '; for floats, use `mod(a, b)`'
  else if (/^[<>]=?$/.test(operator) && (a.kind === 'vector' || b.kind === 'vector'))
    advice = '; compare vectors with `lessThan`, `greaterThan` and the like'
  else if (isArithmetic(a) && isArithmetic(b) && !/^(&&|\|\||\^\^)$/.test(operator)) {
    // A literal is the likelier slip, and after it the integer.
    const isLeft =
      (left.kind === 'constant') !== (right.kind === 'constant')
        ? left.kind === 'constant'
        : b.scalar === 'float'
    advice = isLeft ? adviceFor(left, b.scalar) : adviceFor(right, a.scalar)
    if (advice) advice = advice.replace(' it ', ` the \`${(isLeft ? a : b).name}\` `)
  }
  return c.error('bad-operands', `\`${operator}\` cannot take \`${a.name}\` and \`${b.name}\`${advice}`, at)
}

function combine(
  c: Context,
  operator: BinaryOperator,
  left: Expression,
  right: Expression,
  at: Position,
): Expression {
  if (isFaulty(left) || isFaulty(right)) return faulty(at)
  if (!c.has.modern && isBitwise(operator) && left.type.scalar !== 'float') {
    c.require('modern', `\`${operator}\``, at)
    return faulty(at)
  }
  if (left.type.scalar !== right.type.scalar && operator !== '<<' && operator !== '>>')
    [left, right] = balance(c, left, right)
  const type = resultOf(operator, left.type, right.type)
  if (!type) return refuse(c, operator, left, right, at)
  if (!requireWhole(c, left.type, 'compared', at)) return faulty(at)
  return { kind: 'binary', type, at, constant: left.constant && right.constant, operator, left, right }
}

export function checkBinary(c: Context, node: Syntax.Binary): Expression {
  if (node.left.kind !== 'binary')
    return combine(c, node.operator, checkValue(c, node.left), checkValue(c, node.right), node.at)
  const chain = leftChain(node)
  let result = checkValue(c, chain[0].left)
  for (const { operator, right, at } of chain) result = combine(c, operator, result, checkValue(c, right), at)
  return result
}

export function checkUnary(c: Context, { operator, at, operand: inner }: Node<'unary'>): Expression {
  const operand = checkValue(c, inner)
  const { type, constant } = operand
  if (isFaulty(operand) || (operator === '~' && !c.require('modern', '`~`', at))) return faulty(at)
  if (!(operator === '!' ? type === BOOL : operator === '~' ? isInteger(type) : isArithmetic(type))) {
    const advice = operator === '!' && type.scalar === 'bool' ? '; use `not(...)`' : ''
    return c.error('bad-operands', `\`${operator}\` cannot take \`${type.name}\`${advice}`, at)
  }
  // A negative number is a literal in all but grammar.
  if (operator === '-' && operand.kind === 'constant' && (type === FLOAT || type === INT)) {
    return constantOf(type, [type === INT ? -operand.values[0] | 0 : -operand.values[0]], at)
  }
  return { kind: 'unary', type, at, constant, operator, operand }
}

export function checkStep(c: Context, node: Node<'step'>): Expression {
  const { at, delta, postfix } = node
  const target = checkValue(c, node.target)
  const { type } = target
  if (isFaulty(target) || !requireWritable(c, target)) return faulty(at)
  if (!isArithmetic(type))
    return c.error('bad-operands', `\`${delta > 0 ? '++' : '--'}\` cannot take \`${type.name}\``, at)
  return { kind: 'step', type, at, constant: false, target, delta, postfix }
}

export function checkAssign(c: Context, node: Node<'assign'>): Expression {
  const { at, operator } = node
  const target = operator ? checkValue(c, node.target) : checkExpression(c, node.target)
  let value = checkValue(c, node.value)
  const { type } = target
  if (isFaulty(target) || !requireWhole(c, type, 'assigned', at) || !requireWritable(c, target))
    return faulty(at)
  if (operator) {
    const result = combine(c, operator, target, value, at)
    if (isFaulty(result)) return result
    if (result.type !== type) return mismatch(c, result, type, `the result of \`${operator}=\``, at)
    value = (result as Binary).right
  } else value = convert(c, value, type, 'the assigned value')
  return isFaulty(value) ? value : { kind: 'assign', type, at, constant: false, operator, target, value }
}

export function checkCondition(c: Context, node: Syntax.Expression): Expression {
  const condition = checkValue(c, node)
  const { type, at } = condition
  if (type === BOOL || isFaulty(condition)) return condition
  const advice =
    condition.kind === 'assign'
      ? '; did you mean `==`?'
      : type.scalar === 'bool'
        ? '; use `any(...)` or `all(...)`'
        : ''
  return c.error('type-mismatch', `a condition must be \`bool\`, not \`${type.name}\`${advice}`, at)
}

export function checkConditional(c: Context, node: Node<'conditional'>): Expression {
  const { at } = node
  const condition = checkCondition(c, node.condition)
  const [whenTrue, whenFalse] = balance(c, checkValue(c, node.whenTrue), checkValue(c, node.whenFalse))
  const { type } = whenTrue
  if (isFaulty(condition) || isFaulty(whenTrue) || isFaulty(whenFalse)) return faulty(at)
  if (whenFalse.type !== type) {
    return whenFalse.type.scalar === 'float' && isInteger(type)
      ? mismatch(c, whenTrue, whenFalse.type, 'like the other side of `:`, this', whenTrue.at)
      : mismatch(c, whenFalse, type, 'like the other side of `:`, this', whenFalse.at)
  }
  if (type === VOID && c.dialect.es)
    return c.error('bad-operands', '`?:` cannot choose between `void` calls; use `if`', at)
  if (!requireWhole(c, type, 'chosen with `?:`', at)) return faulty(at)
  if (type.depth > 0) warnWebGL(c, '`?:` between structs or arrays; use `if`', at)
  const constant = condition.constant && whenTrue.constant && whenFalse.constant
  return { kind: 'conditional', type, at, constant, condition, whenTrue, whenFalse }
}
