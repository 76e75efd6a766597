// Implicit conversions, which GLSL ES does not have, and the advice that stands in for them.
import type { Position } from '../source.ts'
import type { Context } from './context.ts'
import { constantOf, constructOf, faulty, isFaulty } from './nodes.ts'
import type { Expression } from './tree.ts'
import { UNKNOWN, vectorOf, type Scalar, type Type } from './types.ts'

export const isNumeric = (type: Type): boolean => type.rows > 0
export const isInteger = (type: Type): boolean =>
  type.rows > 0 && (type.scalar === 'int' || type.scalar === 'uint')
const haveSameShape = (a: Type, b: Type): boolean =>
  a.rows > 0 && a.rows === b.rows && a.columns === b.columns

export function widens({ has }: Context, from: Scalar | undefined, to: Scalar | undefined): boolean {
  if (to === 'float') return has.intToFloat && (from === 'int' || from === 'uint')
  return has.intToUint && to === 'uint' && from === 'int'
}

export function converts(c: Context, from: Type, to: Type): boolean {
  return from === to || (haveSameShape(from, to) && widens(c, from.scalar, to.scalar))
}

/** Changes the scalar type, which `widens` has allowed. */
export function widen(value: Expression, scalar: Scalar): Expression {
  if (value.type.scalar === scalar) return value
  const type = vectorOf(scalar, value.type.rows)
  if (value.kind !== 'constant') return constructOf(type, [value], value.at)
  return constantOf(
    type,
    value.values.map((x) => (scalar === 'float' ? Math.fround(x) : x >>> 0)),
    value.at,
  )
}

/** Brings two operands to one scalar type, where the language does. */
export function balance(c: Context, a: Expression, b: Expression): [Expression, Expression] {
  if (!isNumeric(a.type) || !isNumeric(b.type)) return [a, b]
  if (widens(c, a.type.scalar, b.type.scalar)) return [widen(a, b.type.scalar!), b]
  return [a, widens(c, b.type.scalar, a.type.scalar) ? widen(b, a.type.scalar!) : b]
}

/** How to give a value another scalar type, as the end of a message. */
export function adviceFor(value: Expression, scalar: Scalar | undefined): string {
  const { type } = value
  if (type.columns !== 1 || !scalar || type.scalar === scalar) return ''
  if (value.kind === 'constant' && type.rows === 1 && type.scalar !== 'bool' && scalar !== 'bool') {
    const [number] = value.values
    const suffix = scalar === 'float' ? '.0' : scalar === 'uint' ? 'u' : ''
    if (Number.isSafeInteger(number) && (scalar !== 'uint' || number >= 0))
      return `; write \`${number}${suffix}\``
  }
  return `; convert it with \`${vectorOf(scalar, type.rows).name}(...)\``
}

/** The value as the type that `place` needs, or an error. */
export function convert(
  c: Context,
  value: Expression,
  type: Type,
  place: string,
  at: Position = value.at,
): Expression {
  if (value.type === type) return value
  if (isFaulty(value) || type === UNKNOWN) return faulty(at)
  if (converts(c, value.type, type)) return widen(value, type.scalar!)
  return mismatch(c, value, type, place, at)
}

export function mismatch(c: Context, value: Expression, type: Type, place: string, at: Position): Expression {
  const advice = haveSameShape(value.type, type)
    ? adviceFor(value, type.scalar)
    : isNumeric(type) && value.type.kind === 'scalar'
      ? `; write \`${type.name}(...)\``
      : type.columns === 1 && value.type.columns === 1 && type.rows < value.type.rows
        ? `; pick components, as with \`.${'xyz'.slice(0, type.rows)}\``
        : ''
  return c.error(
    'type-mismatch',
    `${place} must be \`${type.name}\`, not \`${value.type.name}\`${advice}`,
    at,
  )
}
