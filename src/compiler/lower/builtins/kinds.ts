import type { Inst } from '../../../ir/ir.ts'
import type { BuiltinCall } from '../../check/tree.ts'
import type { Scalar, Type } from '../../check/types.ts'
import type { Context } from '../context.ts'
import type { Emitter } from '../emitter.ts'

/** Works on one component of each argument, and is told their scalar types. */
export type Componentwise = (b: Emitter, args: Inst[], scalars: Scalar[]) => Inst

/** Works on one component, and gives the values of its `out` arguments and then its result. */
export interface Split {
  inputs: number
  /** The type of the `out` arguments, where it is not that of the first input. */
  outputs?: Scalar
  body: (b: Emitter, args: Inst[]) => Inst[]
}

/** Works on whole values, and is told the type of the first. */
export type Whole = (b: Emitter, args: Inst[][], type: Type) => Inst[]

/** Evaluates its own arguments. */
export type Special = (c: Context, node: BuiltinCall) => Inst[]

export const SIGN_BIT = 1 << 31
