// GLSL's operators and constructors, on values that have been evaluated.
import { isConstant } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import { mapList, times } from '../../ir/lists.ts'
import * as Op from '../../ir/opcodes.ts'
import type { BinaryOperator, Unary } from '../check/tree.ts'
import type { Scalar, Type } from '../check/types.ts'
import type { Emitter } from './emitter.ts'
import { convert, scalarsOf } from './values.ts'

export function unary(b: Emitter, operator: Unary['operator'], scalar: Scalar, x: Inst): Inst {
  if (operator === '-') return scalar === 'float' ? b.fneg(x) : b.isub(0, x)
  return operator === '+' ? x : b.not(x)
}

/** Any operator but `&&` and `||`. */
export function binary(
  b: Emitter,
  operator: BinaryOperator,
  leftType: Type,
  left: Inst[],
  rightType: Type,
  right: Inst[],
): Inst[] {
  if (operator === '==' || operator === '!=') {
    const each = mapList(scalarsOf(leftType), (scalar, i) =>
      arithmetic(b, operator, scalar, left[i], right[i]),
    )
    return [each.reduce((all, one) => (operator === '==' ? b.and(all, one) : b.or(all, one)))]
  }
  const hasMatrix = leftType.kind === 'matrix' || rightType.kind === 'matrix'
  if (operator === '*' && hasMatrix && left.length > 1 && right.length > 1) {
    return product(b, left, right, rightType.rows)
  }
  const result: Inst[] = []
  for (let i = 0; i < left.length || i < right.length; i++) {
    result.push(arithmetic(b, operator, leftType.scalar!, left[i % left.length], right[i % right.length]))
  }
  return result
}

export function arithmetic(b: Emitter, operator: BinaryOperator, scalar: Scalar, x: Inst, y: Inst): Inst {
  const isFloat = scalar === 'float'
  switch (operator) {
    case '+':
      return b.add(isFloat ? Op.FAdd : Op.IAdd, [x, y])
    case '-':
      return b.add(isFloat ? Op.FSub : Op.ISub, [x, y])
    case '*':
      return b.add(isFloat ? Op.FMul : Op.IMul, [x, y])
    case '/':
    case '%':
      return isFloat ? b.fdiv(x, y) : divideIntegers(b, operator, scalar, x, y)
    case '<<':
      return b.shl(x, y)
    case '>>':
      return scalar === 'int' ? b.ishr(x, y) : b.ushr(x, y)
    case '&':
    case '&&':
      return b.and(x, y)
    case '|':
    case '||':
      return b.or(x, y)
    case '^':
    case '^^':
      return b.xor(x, y)
    case '<':
      return isFloat ? b.flt(x, y) : scalar === 'int' ? b.ilt(x, y) : b.ult(x, y)
    case '<=':
      return isFloat ? b.fle(x, y) : b.not(arithmetic(b, '<', scalar, y, x))
    case '>':
      return arithmetic(b, '<', scalar, y, x)
    case '>=':
      return arithmetic(b, '<=', scalar, y, x)
    case '==':
      return isFloat ? b.feq(x, y) : b.ieq(x, y)
    case '!=':
      return isFloat ? b.fne(x, y) : scalar === 'bool' ? b.xor(x, y) : b.not(b.ieq(x, y))
  }
}

function divideIntegers(b: Emitter, operator: '/' | '%', scalar: Scalar, x: Inst, y: Inst): Inst {
  const divisor = safeDivisor(b, scalar, x, y)
  const quotient = scalar === 'int' ? b.idiv(x, divisor) : b.udiv(x, divisor)
  const result = operator === '/' ? quotient : b.isub(x, b.imul(quotient, divisor))
  // As in Direct3D, an unsigned division by 0 sets every bit.
  return scalar === 'int' ? result : b.or(result, b.ieq(y, 0))
}

/** A division that has no answer, by 0 or of -2^31 by -1, divides by 1. */
function safeDivisor(b: Emitter, scalar: Scalar, x: Inst, y: Inst): Inst {
  const nonzero = b.isub(y, b.ieq(y, 0))
  return scalar === 'int' ? b.select(b.and(b.ieq(x, 1 << 31), b.ieq(y, -1)), 1, nonzero) : nonzero
}

export const isZero = (value: Inst): boolean => isConstant(value) && value.imm << 1 === 0

/** Terms with a constant factor of zero are left out, as in a rotation about an axis. */
export function dot(b: Emitter, x: Inst[], y: Inst[]): Inst {
  let sum: Inst | undefined
  for (let i = 0; i < x.length; i++) {
    if (isZero(x[i]) || isZero(y[i])) continue
    const term = b.add(Op.FMul, [x[i], y[i]])
    sum = sum ? b.add(Op.FAdd, [sum, term]) : term
  }
  return sum ?? b.float(0)
}

/** The product of two column-major matrices that meet along `inner`. A vector is one row or one column. */
function product(b: Emitter, left: Inst[], right: Inst[], inner: number): Inst[] {
  const height = left.length / inner
  const rows = times(height, (row) => times(inner, (k) => left[k * height + row]))
  const result: Inst[] = []
  for (let start = 0; start < right.length; start += inner) {
    const column = right.slice(start, start + inner)
    for (const row of rows) result.push(dot(b, row, column))
  }
  return result
}

export function construct(b: Emitter, type: Type, argumentTypes: Type[], args: Inst[][]): Inst[] {
  const isAggregate = type.kind === 'struct' || type.kind === 'array'
  const values: Inst[] = []
  args.forEach((arg, i) => {
    const from = argumentTypes[i].scalar!
    for (const value of arg) values.push(isAggregate ? value : convert(b, value, from, type.scalar!))
  })
  if (isAggregate) return values
  const { rows, size } = type
  const source = argumentTypes[0]
  if (type.kind !== 'matrix' || args.length > 1 || source.kind === 'vector') {
    return values.length === size ? values : times(size, (i) => values[i % values.length])
  }
  return times(size, (i) => {
    const [column, row] = [Math.floor(i / rows), i % rows]
    if (source.kind === 'scalar') return column === row ? values[0] : b.float(0)
    const isGiven = column < source.columns && row < source.rows
    return isGiven ? values[column * source.rows + row] : b.float(column === row ? 1 : 0)
  })
}
