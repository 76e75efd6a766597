import type { Inst } from '../../ir/ir.ts'
import { mapList } from '../../ir/lists.ts'
import { leftChain, type Assign, type Binary, type Expression, type Step } from '../check/tree.ts'
import type { Type } from '../check/types.ts'
import { callBuiltin } from './builtins/index.ts'
import { call } from './calls.ts'
import type { Context } from './context.ts'
import { ConstantReference, type MemoryReference } from './memory.ts'
import { arithmetic, binary, construct, unary } from './operators.ts'
import { hold, SwizzleReference, type Reference } from './references.ts'
import { convert, toBits, widthOf } from './values.ts'
import { referenceTo } from './variables.ts'

/** Builds an expression, its operands from left to right. The list that it gives must not be changed. */
export function evaluate(c: Context, node: Expression): Inst[] {
  const values = build(c, node)
  c.unit.observer?.evaluated(c, node, values)
  return values
}

function build(c: Context, node: Expression): Inst[] {
  const { b } = c
  const { type } = node
  switch (node.kind) {
    case 'constant':
      if (type.scalar) return mapList(node.values, (value) => b.int(toBits(value, type.scalar!)))
      return locate(c, node).load()
    case 'variable':
    case 'member':
    case 'index':
      return locate(c, node).load()
    case 'swizzle': {
      const values = evaluate(c, node.base)
      return mapList(node.components, (component) => values[component])
    }
    case 'length':
      return [(locate(c, node.base) as MemoryReference).length()]
    case 'unary':
      return mapList(evaluate(c, node.operand), (value) => unary(b, node.operator, type.scalar!, value))
    case 'binary': {
      if (node.left.kind !== 'binary') return operate(c, node, evaluate(c, node.left))
      const chain = leftChain(node)
      let values = evaluate(c, chain[0].left)
      for (const link of chain) values = operate(c, link, values)
      return values
    }
    case 'assign':
      return assign(c, node)
    case 'step':
      return step(c, node)
    case 'conditional':
      return c.flow.choose(
        widthOf(type),
        evaluate(c, node.condition)[0],
        () => evaluate(c, node.whenTrue),
        () => evaluate(c, node.whenFalse),
      )
    case 'sequence':
      return mapList(node.items, (item) => evaluate(c, item)).at(-1)!
    case 'construct': {
      const args = mapList(node.args, (arg) => evaluate(c, arg))
      const types = mapList(node.args, (arg) => arg.type)
      return construct(b, type, types, args)
    }
    case 'call':
      return call(c, node)
    case 'builtin':
      return callBuiltin(c, node)
  }
}

/**
 * Evaluates the indices of an expression, and gives what it names. Any other value gets a cell of its own.
 * `root` stands in for the variable.
 */
export function locate(c: Context, node: Expression, root?: Reference): Reference {
  switch (node.kind) {
    case 'constant':
      return new ConstantReference(c, node.type, node.values)
    case 'variable':
      return root ?? referenceTo(c, node.variable)
    case 'member':
      return locate(c, node.base, root).member(node.index)
    case 'index':
      return locate(c, node.base, root).element(evaluate(c, node.index)[0], node.index.type.scalar === 'int')
    case 'swizzle': {
      const swizzle = new SwizzleReference(c.b, locate(c, node.base, root), node.components)
      return node.components.length > 1 ? swizzle : swizzle.element(c.b.int(0), false)
    }
    default:
      return hold(c, node.type, evaluate(c, node))
  }
}

/** Assigns an `out` argument, which may be of a wider scalar type than its parameter. */
export function storeOut(c: Context, arg: Expression, target: Reference, from: Type, given: Inst[]): void {
  const to = target.type
  const values =
    to === from ? given : mapList(given, (value) => convert(c.b, value, from.scalar!, to.scalar!))
  target.store(values)
  c.unit.observer?.stored(c, arg, values)
}

function operate(c: Context, node: Binary, left: Inst[]): Inst[] {
  const { b, flow } = c
  const { operator, right } = node
  if (operator === '&&' || operator === '||') {
    const decided = (): Inst[] => [b.int(operator === '||' ? -1 : 0)]
    const open = (): Inst[] => evaluate(c, right)
    return operator === '&&' ? flow.choose(1, left[0], open, decided) : flow.choose(1, left[0], decided, open)
  }
  const values = evaluate(c, right)
  b.position = node.at
  return combine(c, node, left, values)
}

/** Applies the operator of `a op b` or of `a op= b`. */
function combine(c: Context, node: Binary | Assign, left: Inst[], right: Inst[]): Inst[] {
  const operands = node.kind === 'binary' ? [node.left, node.right] : [node.target, node.value]
  const result = binary(c.b, node.operator!, operands[0].type, left, operands[1].type, right)
  c.unit.observer?.operated(c, node, operands, [left, right], result)
  return result
}

function assign(c: Context, node: Assign): Inst[] {
  const { operator, target, value } = node
  const reference = locate(c, target)
  let values = evaluate(c, value)
  if (operator) values = combine(c, node, reference.load(), values)
  reference.store(values)
  c.unit.observer?.stored(c, target, values)
  return values
}

function step(c: Context, { target, delta, postfix }: Step): Inst[] {
  const { b } = c
  const scalar = target.type.scalar!
  const reference = locate(c, target)
  const before = reference.load()
  const after = mapList(before, (value) =>
    arithmetic(b, '+', scalar, value, b.value(delta, scalar === 'float')),
  )
  reference.store(after)
  c.unit.observer?.stored(c, target, after)
  return postfix ? before : after
}
