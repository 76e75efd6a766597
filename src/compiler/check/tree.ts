// The checker's output: a program with every name, type and overload resolved, and every conversion spelt out.
//
// - It is valid. A function is called only if it has a body, and calls never form a cycle.
// - `const` variables are gone: each use is a `constant`. Other constant expressions are left to be folded.
// - It nests no deeper than `LIMITS.nesting`, with one exception: the left operands of a `binary` form a chain as
//   long as the source, to be walked with `leftChain`. The call graph can be as deep as there are functions.
import type { Block, Precision, Reflection, Stage } from '../../ir/module.ts'
import type { Position, SourceMap } from '../source.ts'
import type { MemberQualifiers, Type } from './types.ts'

export interface Program {
  stage: Stage
  /** 100, 300, 330... */
  version: number
  es: boolean
  /** Those that the text enables. */
  extensions: string[]
  /** In order of declaration, with the built-in variables that the text names. */
  globals: Variable[]
  /** Those that have a body, in order of definition. */
  functions: Func[]
  /** Missing from a chunk. */
  main: Func | undefined
  earlyFragmentTests: boolean
  /** `#pragma STDGL invariant(all)`. */
  invariantAll: boolean
  workGroupSize: Reflection['workGroupSize']
  geometry: Reflection['geometry']
  /** Turns a node's `at` into a file, a line and a column. */
  sources: SourceMap
}

/** 'local' includes parameters, and 'global' is private to an invocation. Built-ins are 'in' or 'out'. */
export type Storage = 'local' | 'global' | 'const' | 'uniform' | 'buffer' | 'shared' | 'in' | 'out'

/**
 * A block is one variable whose type is a struct or an array of them. When the block has no instance name,
 * the variable's name is empty and a use of a member is a `member` of the variable all the same.
 */
export interface Variable {
  name: string
  type: Type
  storage: Storage
  at: Position
  precision: Precision | undefined
  /** Set on a parameter. */
  direction: 'in' | 'out' | 'inout' | undefined
  /** A 'global' one's runs before `main`, in order, and need not be constant. A local's is in its `declare`. */
  initializer: Expression | undefined
  /** The flat value of a `const`, or a uniform's default. */
  value: number[] | undefined
  builtin: boolean
  /** Whether it, or any part, is ever assigned, stepped or passed as `out`. Its initialiser does not count. */
  written: boolean
  /** Whether the text names it outside its declaration. */
  referenced: boolean
  /** How many nodes of the tree may refer to it: none, if the text only takes its `.length()`. */
  uses: number
  readonly: boolean
  /** Set on all but 'local', 'global' and 'const' variables, and on image parameters. */
  qualifiers: Qualifiers | undefined
}

export interface Qualifiers extends MemberQualifiers {
  binding: number | undefined
  imageFormat: string | undefined
  /** Set when the variable is a block. Its name is that of the struct. */
  block: Block['layout'] | undefined
}

export interface Func {
  name: string
  at: Position
  parameters: Variable[]
  returns: Type
  body: Statement[]
  /** The function that each call in its body names. */
  callSites: Func[]
  /** The functions that its body calls, each once. */
  callees: Func[]
  /** How many calls of it the text has. */
  callCount: number
  /** In a chunk: why it, or something that it uses, needs the includer. It must not be lowered then. */
  incomplete: string | undefined
}

export type BinaryOperator =
  | '+'
  | '-'
  | '*'
  | '/'
  | '%'
  | '<<'
  | '>>'
  | '&'
  | '|'
  | '^'
  | '<'
  | '>'
  | '<='
  | '>='
  | '=='
  | '!='
  | '&&'
  | '||'
  | '^^'

interface Node<Kind> {
  kind: Kind
  type: Type
  at: Position
  /** Whether the language calls it a constant expression. */
  constant: boolean
}

/** Flat, as `Type.size` counts. Floats are rounded to 32 bits, ints signed, uints unsigned, booleans 0 or 1. */
export interface Constant extends Node<'constant'> {
  /** Every use of one `const` variable shares this array. */
  values: number[]
}
export interface Reference extends Node<'variable'> {
  variable: Variable
}
/** Of a struct or a block. */
export interface MemberAccess extends Node<'member'> {
  base: Expression
  index: number
}
/** Of a vector or, on desktop, a scalar. */
export interface Swizzle extends Node<'swizzle'> {
  base: Expression
  components: number[]
}
/** Of an array, a matrix or a vector. The index is an int or a uint; a constant one is a `constant`, in range. */
export interface Index extends Node<'index'> {
  base: Expression
  index: Expression
}
/** `.length()` of an array that is as long as its buffer. Any other length is a `constant`. */
export interface Length extends Node<'length'> {
  base: Expression
}
export interface Unary extends Node<'unary'> {
  operator: '+' | '-' | '!' | '~'
  operand: Expression
}
/**
 * The operands have the same scalar type, except in shifts. One may be a scalar beside a vector or a matrix.
 * `*` is the linear algebraic product where GLSL says so. `==` and `!=` take whole values of any type.
 */
export interface Binary extends Node<'binary'> {
  operator: BinaryOperator
  left: Expression
  right: Expression
}
export interface Assign extends Node<'assign'> {
  /** Set in `a op= b`, where `a op b` has the type of `a`. */
  operator: BinaryOperator | undefined
  target: Expression
  value: Expression
}
/** `++` and `--`. */
export interface Step extends Node<'step'> {
  target: Expression
  delta: 1 | -1
  postfix: boolean
}
export interface Conditional extends Node<'conditional'> {
  condition: Expression
  whenTrue: Expression
  whenFalse: Expression
}
export interface Sequence extends Node<'sequence'> {
  items: Expression[]
}
/**
 * A constructor, an initialiser list or an implicit conversion. A struct's or an array's arguments have exactly
 * the members' types. Those of a scalar, a vector or a matrix are any numeric values, to convert as GLSL says.
 */
export interface Construct extends Node<'construct'> {
  args: Expression[]
}
/** `in` arguments have their parameter's type. An `out` one may have a wider scalar type: convert on return. */
export interface Call extends Node<'call'> {
  callee: Func
  args: Expression[]
}
/**
 * The arguments have exactly the overload's types. Old names are made modern: `texture2DProjLodEXT` is
 * `textureProjLod`, and `shadow2D` a `construct` around `texture`. An `out` argument can be assigned to.
 */
export interface BuiltinCall extends Node<'builtin'> {
  name: string
  args: Expression[]
}

export type Expression =
  | Constant
  | Reference
  | MemberAccess
  | Swizzle
  | Index
  | Length
  | Unary
  | Binary
  | Assign
  | Step
  | Conditional
  | Sequence
  | Construct
  | Call
  | BuiltinCall

export interface Arm {
  condition: Expression
  body: Statement[]
}

/** Falls through into the next. A variable declared in one case can be used in later ones. */
export interface Case {
  /** Values of the selector's type. */
  labels: number[]
  isDefault: boolean
  body: Statement[]
}

/** Braces leave no trace, and a `for` loop's first clause stands before its `loop`. */
export type Statement =
  | { kind: 'expression'; at: Position; expression: Expression }
  | { kind: 'declare'; at: Position; variable: Variable; initializer: Expression | undefined }
  /** A whole `if`, `else if`, `else` chain. */
  | { kind: 'if'; at: Position; arms: Arm[]; otherwise: Statement[] }
  | {
      kind: 'loop'
      at: Position
      /** False for `do`. */
      testFirst: boolean
      condition: Expression | undefined
      step: Expression | undefined
      body: Statement[]
    }
  | { kind: 'switch'; at: Position; selector: Expression; cases: Case[] }
  | { kind: 'return'; at: Position; value: Expression | undefined }
  | { kind: 'break' | 'continue' | 'discard'; at: Position }

/** The operations of `a + b - c ...`, innermost first. Start from `chain[0].left`, then apply each in turn. */
export function leftChain<T extends { kind: 'binary'; left: { kind: string } }>(last: T): T[] {
  const chain = [last]
  for (let node = last.left; node.kind === 'binary'; node = (node as unknown as T).left)
    chain.push(node as unknown as T)
  return chain.reverse()
}

/** What members, indices and swizzles are taken from. */
export function baseOf(node: Expression): Expression {
  while (node.kind === 'member' || node.kind === 'index' || node.kind === 'swizzle') node = node.base
  return node
}
