// What the compiler hands to the probe: a shader's code once more, with an `Observe` wherever something happens.
// It is plain JSON, made for the runtime of the same version.
import type { ValueType } from './module.ts'

export interface Instrumented {
  code: string
  /** As in `Reflection`. This code may read more of them, since none of its values is dead. */
  builtins: Record<string, number>
  /** By the `imm` of an `Observe`. */
  sites: Site[]
  lines: SourceLine[]
}

export interface SourceLine {
  file: string
  line: number
  text: string
  /** A statement of the user's starts on it. */
  isCode: boolean
}

/**
 * - `statement`: one is about to run.
 * - `set`, `read`: a variable is assigned, or an input or a uniform is read. The value comes first, and then one for each
 *   `[]` in the name.
 * - `operation`: the result comes first, and then the operands.
 * - `condition`: of an `if`, or the selector of a `switch`.
 * - `jump`: `return`, perhaps with a value, `break`, `continue` or `discard`.
 * - `call`, with the arguments, and `returned`, with any result, stand around what a function does.
 * - `loop` and `leftLoop` stand around a loop, and `round` before each run of its body.
 */
export type SiteKind =
  | 'statement'
  | 'set'
  | 'read'
  | 'operation'
  | 'condition'
  | 'jump'
  | 'call'
  | 'returned'
  | 'loop'
  | 'round'
  | 'leftLoop'

export interface Site {
  kind: SiteKind
  /** An index into `lines`. */
  line: number
  column: number
  name: string
  /** The arguments of its `Observe` are the scalars of these, in order. */
  values: SiteValue[]
}

export interface SiteValue {
  /** As GLSL spells it. */
  type: string
  /** Missing, with `size` 0, if the value is not recorded: a sampler, an `out` parameter or a long array. */
  shape?: ValueType
  size: number
  /** Whether it is a float, or a vector or a matrix of them. */
  isFloat: boolean
  /** The parameter that it is passed as. */
  name?: string
}
