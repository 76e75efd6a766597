// Makers of the typed tree's most common nodes.
import type { Position } from '../source.ts'
import {
  baseOf,
  type Constant,
  type Construct,
  type Expression,
  type Qualifiers,
  type Storage,
  type Variable,
} from './tree.ts'
import { UNKNOWN, type Type } from './types.ts'

export function constantOf(type: Type, values: number[], at: Position): Constant {
  return { kind: 'constant', type, at, constant: true, values }
}

/** Stands for an expression that is wrong or not known. Every rule lets it pass, so one fault gives one error. */
export function faulty(at: Position): Constant {
  return constantOf(UNKNOWN, [], at)
}

export const isFaulty = (expression: Expression): boolean => expression.type === UNKNOWN
export const isConstant = (expression: Expression): boolean => expression.constant

export function constructOf(type: Type, args: Expression[], at: Position): Construct {
  return { kind: 'construct', type, at, constant: args.every(isConstant), args }
}

export function variableOf(name: string, type: Type, storage: Storage, at: Position): Variable {
  return {
    name,
    type,
    storage,
    at,
    precision: undefined,
    direction: undefined,
    initializer: undefined,
    value: undefined,
    builtin: false,
    written: false,
    referenced: false,
    uses: 0,
    readonly: storage === 'const' || storage === 'uniform' || storage === 'in',
    qualifiers: undefined,
  }
}

export function noQualifiers(): Qualifiers {
  return {
    rowMajor: false,
    offset: undefined,
    align: undefined,
    location: undefined,
    interpolation: undefined,
    sampling: undefined,
    invariant: false,
    memory: 0,
    binding: undefined,
    imageFormat: undefined,
    block: undefined,
  }
}

/** The variable that an expression is, or is a part of. */
export function rootOf(expression: Expression): Variable | undefined {
  const base = baseOf(expression)
  return base.kind === 'variable' ? base.variable : undefined
}

/** The `MEMORY` flags of an image, or of a part of a buffer. */
export function memoryOf(expression: Expression): number {
  let flags = 0
  for (
    ;
    expression.kind === 'member' || expression.kind === 'index' || expression.kind === 'swizzle';
    expression = expression.base
  ) {
    if (expression.kind === 'member')
      flags |= expression.base.type.members[expression.index].qualifiers?.memory ?? 0
  }
  return expression.kind === 'variable' ? flags | (expression.variable.qualifiers?.memory ?? 0) : flags
}
