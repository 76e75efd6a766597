// Small questions about expressions.
import type { Expression, Variable } from '../check/tree.ts'

/** How deep `dependsOnlyOn` looks. */
const REACH = 8

/** Whether the expression is short, has no effect, and reads only variables that pass the test. */
export function dependsOnlyOn(
  node: Expression,
  test: (variable: Variable, reach: number) => boolean,
  reach = REACH,
): boolean {
  if (node.constant) return true
  const all = (...parts: Expression[]): boolean =>
    reach > 0 && parts.every((part) => dependsOnlyOn(part, test, reach - 1))
  switch (node.kind) {
    case 'variable':
      return test(node.variable, reach)
    case 'member':
    case 'swizzle':
      return all(node.base)
    case 'index':
      return all(node.base, node.index)
    case 'unary':
      return all(node.operand)
    case 'binary':
      return all(node.left, node.right)
    case 'construct':
      return node.args.length <= 4 && all(...node.args)
    case 'builtin':
      return ['abs', 'min', 'max', 'clamp', 'floor', 'ceil', 'mod'].includes(node.name) && all(...node.args)
    default:
      return false
  }
}

/** Visits the parts of an expression that are not constant, in no particular order. */
export function eachExpression(root: Expression, visit: (node: Expression) => unknown): void {
  for (let pending = [root], node; (node = pending.pop());) {
    if (node.constant) continue
    visit(node)
    for (const part of partsOf(node)) pending.push(part)
  }
}

function partsOf(node: Expression): Expression[] {
  switch (node.kind) {
    case 'constant':
    case 'variable':
      return []
    case 'member':
    case 'swizzle':
    case 'length':
      return [node.base]
    case 'index':
      return [node.base, node.index]
    case 'unary':
      return [node.operand]
    case 'binary':
      return [node.left, node.right]
    case 'assign':
      return [node.target, node.value]
    case 'step':
      return [node.target]
    case 'conditional':
      return [node.condition, node.whenTrue, node.whenFalse]
    case 'sequence':
      return node.items
    default:
      return node.args
  }
}
