// Literals, and the places where the checker needs a constant's value.
import { CompileError } from '../diagnostic.ts'
import { LIMITS } from '../limits.ts'
import { evaluateConstant } from '../lower/index.ts'
import { readNumber } from '../parse/lexicon.ts'
import type * as Syntax from '../parse/syntax.ts'
import type { Position } from '../source.ts'
import type { Context } from './context.ts'
import { isInteger } from './conversions.ts'
import { checkValue } from './expressions.ts'
import { constantOf, faulty, isFaulty } from './nodes.ts'
import type { Constant, Expression } from './tree.ts'
import { FLOAT, INT, UINT } from './types.ts'

export function checkNumber(c: Context, text: string, at: Position): Expression {
  const number = readNumber(text)
  if (!number) {
    const hint = /^0\d+$/.test(text)
      ? '; a leading 0 makes it octal'
      : /^\d+f$/i.test(text)
        ? `; write \`${parseInt(text)}.0\``
        : ''
    return c.error('bad-number', `\`${text}\` is not a number${hint}`, at)
  }
  const { scalar, value } = number
  if (scalar === 'double') return c.error('not-supported', 'doubles are not supported; drop the `lf`', at)
  if (scalar === 'float') {
    if (!c.has.floatSuffix && /f$/i.test(text)) {
      c.error(
        'wrong-version',
        `GLSL ${c.dialect.name} has no \`f\` after numbers; write \`${text.slice(0, -1)}\``,
        at,
      )
    }
    return constantOf(FLOAT, [Math.fround(value)], at)
  }
  if (scalar === 'uint' && !c.require('modern', 'an unsigned number', at)) return faulty(at)
  if (value >= 2 ** 32) {
    const message = `\`${text}\` does not fit in 32 bits`
    if (c.has.modern) return c.error('bad-number', message, at)
    c.reporter.warn('bad-number', message, at)
  }
  return scalar === 'uint' ? constantOf(UINT, [value], at) : constantOf(INT, [value | 0], at)
}

/** Counts a use of a constant array or struct as a whole, since folding it takes time and memory. */
export function chargeConstant(c: Context, { type, at }: Expression): void {
  if ((c.constantScalars += type.size) <= LIMITS.constants) return
  throw new CompileError(
    'limit',
    `the constant arrays and structs hold more than ${LIMITS.constants} numbers`,
    at,
  )
}

/** Evaluates a constant expression. */
export function fold(c: Context, expression: Expression): Constant {
  if (expression.kind === 'constant') return expression
  const { type, at } = expression

  const values = evaluateConstant(expression)
  if (!values) c.error('not-constant', 'this cannot be worked out at compile time', at)
  return values ? constantOf(type, values, at) : faulty(at)
}

/** The value of an expression that must be constant, or a faulty one. `what` starts the message. */
export function requireConstant(c: Context, expression: Expression, what: string): Constant {
  if (expression.constant) return fold(c, expression)
  c.error('not-constant', `${what} must be a constant expression`, expression.at)
  return faulty(expression.at)
}

export function checkInteger(
  c: Context,
  node: Syntax.Expression,
  what: string,
  minimum: number,
): number | undefined {
  const value = requireConstant(c, checkValue(c, node), what)
  if (isFaulty(value)) return undefined
  if (!isInteger(value.type) || value.type.rows > 1)
    c.error('type-mismatch', `${what} must be an integer, not \`${value.type.name}\``, value.at)
  else if (value.values[0] < minimum)
    c.error('out-of-range', `${what} must be at least ${minimum}, not ${value.values[0]}`, value.at)
  else return value.values[0]
  return undefined
}
