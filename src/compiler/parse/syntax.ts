// The parser's output: the text's structure, with no name looked up. It nests as the checker's tree does.
import type { BinaryOperator } from '../check/tree.ts'
import type { Token } from '../preprocess/lexer.ts'
import type { Position } from '../source.ts'

export interface Binary {
  kind: 'binary'
  at: Position
  operator: BinaryOperator
  left: Expression
  right: Expression
}

/** Of a function or a constructor. `sizes` are those of `float[2](...)`. */
export interface Call {
  kind: 'call'
  at: Position
  callee: Token
  sizes: Size[] | undefined
  args: Expression[]
}

export type Expression =
  | Binary
  | Call
  | { kind: 'number' | 'name'; at: Position; text: string }
  | { kind: 'boolean'; at: Position; value: boolean }
  | { kind: 'unary'; at: Position; operator: '+' | '-' | '!' | '~'; operand: Expression }
  | { kind: 'step'; at: Position; target: Expression; delta: 1 | -1; postfix: boolean }
  | {
      kind: 'assign'
      at: Position
      operator: BinaryOperator | undefined
      target: Expression
      value: Expression
    }
  | { kind: 'conditional'; at: Position; condition: Expression; whenTrue: Expression; whenFalse: Expression }
  | { kind: 'index'; at: Position; base: Expression; index: Expression }
  /** A 'method' is `.name()`. */
  | { kind: 'field' | 'method'; at: Position; base: Expression; name: string }
  /** A 'list' is an initialiser in braces. */
  | { kind: 'sequence' | 'list'; at: Position; items: Expression[] }

/** One pair of square brackets. */
export interface Size {
  at: Position
  length: Expression | undefined
}

export interface Qualifier {
  word: string
  at: Position
  /** False for a name in capitals, which stands where only a macro could. */
  isKeyword: boolean
  /** What `layout` has in its brackets. */
  items: { name: string; at: Position; value: Expression | undefined }[] | undefined
}

export interface TypeSpecifier {
  /** A type's keyword or a struct's name. For a struct without a name, the word `struct`. */
  name: Token
  /** Set where a struct is defined. */
  members: Variables[] | undefined
  sizes: Size[] | undefined
}

export interface Declarator {
  /** Empty for a parameter without one. */
  name: string
  at: Position
  sizes: Size[] | undefined
  initializer: Expression | undefined
}

export interface Variables {
  kind: 'variables'
  at: Position
  qualifiers: Qualifier[]
  type: TypeSpecifier
  /** A parameter has exactly one. */
  declarators: Declarator[]
}

export interface Func {
  kind: 'function'
  at: Position
  qualifiers: Qualifier[]
  type: TypeSpecifier
  name: string
  parameters: Variables[]
  body: Statement[] | undefined
}

export interface Block {
  kind: 'interface'
  at: Position
  qualifiers: Qualifier[]
  name: string
  members: Variables[]
  instance: Declarator | undefined
}

/** `invariant a, b;`, or without names `layout(std140) uniform;`. */
export interface Requalification {
  kind: 'qualifiers'
  at: Position
  qualifiers: Qualifier[]
  names: Token[]
}

export interface DefaultPrecision {
  kind: 'precision'
  at: Position
  precision: string
  type: TypeSpecifier
}

/** Text that did not parse. Its error is reported, and the names in it should cause no more. */
export interface Broken {
  kind: 'broken'
  at: Position
  names: string[]
}

export type Declaration = Variables | Func | Block | Requalification | DefaultPrecision | Broken

export interface Loop {
  kind: 'loop'
  at: Position
  testFirst: boolean
  start: Statement | undefined
  condition: Expression | Variables | undefined
  step: Expression | undefined
  body: Statement
}

export interface Switch {
  kind: 'switch'
  at: Position
  selector: Expression
  body: Statement[]
}

export type Statement =
  | Declaration
  | Loop
  | Switch
  /** An empty statement is an empty block. */
  | { kind: 'block'; at: Position; body: Statement[] }
  | { kind: 'expression'; at: Position; expression: Expression }
  | {
      kind: 'if'
      at: Position
      arms: { condition: Expression; body: Statement }[]
      otherwise: Statement | undefined
    }
  /** Without a value, it is `default`. */
  | { kind: 'case'; at: Position; value: Expression | undefined }
  | { kind: 'return'; at: Position; value: Expression | undefined }
  | { kind: 'break' | 'continue' | 'discard'; at: Position }
