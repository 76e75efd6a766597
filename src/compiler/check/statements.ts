import { mapList } from '../../ir/lists.ts'
import type * as Syntax from '../parse/syntax.ts'
import { requireConstant } from './constants.ts'
import type { Body, Context } from './context.ts'
import { convert, isInteger, mismatch, widens } from './conversions.ts'
import { checkValue, referTo } from './expressions.ts'
import { declareFunction } from './functions.ts'
import { faulty, isFaulty } from './nodes.ts'
import { checkCondition } from './operators.ts'
import { requalify } from './ports.ts'
import { readQualifiers } from './qualifiers.ts'
import { setDefaultPrecision } from './specifiers.ts'
import type { Case, Expression, Statement } from './tree.ts'
import { BOOL, INT, UNKNOWN, VOID } from './types.ts'
import { declareVariables } from './variables.ts'
import { checkCountedLoop, warnWebGL } from './webgl.ts'

export function checkStatements(
  c: Context,
  nodes: Syntax.Statement[],
  out: Statement[],
  isScope: boolean,
): Statement[] {
  if (isScope) c.scopes.enter()
  for (const node of nodes) checkStatement(c, node, out)
  if (isScope) c.scopes.leave()
  return out
}

function checkBody(c: Context, node: Syntax.Statement, isScope: boolean): Statement[] {
  return checkStatements(c, node.kind === 'block' ? node.body : [node], [], isScope)
}

/** Takes note of text that did not parse, so that its loss causes no more errors. */
export function excuse(c: Context, { names }: Syntax.Broken): void {
  c.sawBroken = true
  for (const name of names) c.excused.add(name)
  if (c.body) c.body.hasReturn = true
  if (names.some((name) => /^(precision|lowp|mediump|highp)$/.test(name))) c.excused.add('precision float')
}

function checkStatement(c: Context, node: Syntax.Statement, out: Statement[]): unknown {
  const { at } = node
  const body = c.body!
  switch (node.kind) {
    case 'variables':
      return declareVariables(c, node, out)
    case 'expression':
      // `S;` declares nothing of the type `S`.
      if (node.expression.kind === 'name' && c.scopes.find(node.expression.text)?.kind === 'struct') return
      return out.push({ kind: 'expression', at, expression: checkValue(c, node.expression) })
    case 'return':
      return out.push({ kind: 'return', at, value: checkReturn(c, body, node.value, at) })
    case 'if': {
      const arms = mapList(node.arms, (arm) => ({
        condition: checkCondition(c, arm.condition),
        body: checkBody(c, arm.body, true),
      }))
      return out.push({
        kind: 'if',
        at,
        arms,
        otherwise: node.otherwise ? checkBody(c, node.otherwise, true) : [],
      })
    }
    case 'loop':
      return checkLoop(c, body, node, out)
    case 'block':
      return checkStatements(c, node.body, out, true)
    case 'switch':
      return out.push(checkSwitch(c, body, node))
    case 'break':
    case 'continue':
      if (body.loops + (node.kind === 'break' ? body.switches : 0) === 0)
        c.error('misplaced', `\`${node.kind}\` is outside any loop`, at)
      return out.push({ kind: node.kind, at })
    case 'discard':
      if (!c.mayBe('fragment')) c.error('wrong-stage', '`discard` is only for fragment shaders', at)
      return out.push({ kind: 'discard', at })
    case 'case':
      return c.error('misplaced', 'a label must be directly inside a `switch`', at)
    case 'precision':
      return setDefaultPrecision(c, node)
    case 'broken':
      return excuse(c, node)
    case 'function':
      if (!node.body && c.dialect.version === 110) return declareFunction(c, node)
      c.excused.add(node.name)
      c.sawBroken = true
      return c.error(
        'misplaced',
        `a function cannot be declared inside another${node.body ? '; is a `}` missing above?' : ''}`,
        at,
      )
    case 'qualifiers':
      if (node.names.length > 0) return requalify(c, node, readQualifiers(c, node.qualifiers))
  }
  return c.error('misplaced', 'this must be outside any function', at)
}

function checkReturn(
  c: Context,
  body: Body,
  node: Syntax.Expression | undefined,
  at: number,
): Expression | undefined {
  const { name, returns } = body.func
  const value = node && checkValue(c, node)
  body.hasReturn = true
  if (returns === UNKNOWN || (value && isFaulty(value))) return value
  if (!value)
    return returns === VOID
      ? undefined
      : c.error('bad-return', `\`${name}\` must return a \`${returns.name}\``, at)
  if (returns === VOID)
    return c.error('bad-return', `\`${name}\` is \`void\`, so it cannot return a value`, value.at)
  return value.type === returns ? value : convert(c, value, returns, `what \`${name}\` returns`)
}

/** `while (bool b = x)` becomes a declaration before the loop, and an assignment as its condition. */
function checkLoopCondition(
  c: Context,
  node: NonNullable<Syntax.Loop['condition']>,
  out: Statement[],
): Expression {
  if (node.kind !== 'variables') return checkCondition(c, node)
  const declared: Statement[] = []
  const variable = declareVariables(c, node, declared)!
  const target = referTo(variable, node.at)
  const [declaration] = declared
  if (target.type !== BOOL)
    return isFaulty(target) ? target : mismatch(c, target, BOOL, 'a condition', node.at)
  if (declaration?.kind !== 'declare') return target
  variable.written = true
  out.push({ ...declaration, initializer: undefined })
  const value = declaration.initializer ?? faulty(node.at)
  return { kind: 'assign', type: BOOL, at: node.at, constant: false, operator: undefined, target, value }
}

function checkLoop(c: Context, state: Body, node: Syntax.Loop, out: Statement[]): void {
  const { at, testFirst } = node
  c.scopes.enter()
  const before = out.length
  if (node.start) checkStatement(c, node.start, out)
  const condition = node.condition && checkLoopCondition(c, node.condition, out)
  const step = node.step && checkValue(c, node.step)
  const counter =
    c.dialect.version === 100 ? checkCountedLoop(c, out.slice(before), condition, step, at) : undefined
  const isStepped = counter?.written
  if (counter) {
    c.loopCounters.add(counter)
    counter.written = false
  }
  state.loops++
  // The body of a `for` or a `while` shares the scope of its header.
  const body = checkBody(c, node.body, false)
  state.loops--
  if (counter?.written && isStepped)
    warnWebGL(c, `a loop whose body changes its counter \`${counter.name}\` in GLSL 100`, at)
  if (isStepped) counter!.written = true
  c.scopes.leave()
  out.push({ kind: 'loop', at, testFirst, condition, step, body })
}

/** The label as a value of the selector's type, unless it has a fault. */
function checkLabel(c: Context, node: Syntax.Expression, { type }: Expression): number | undefined {
  const label = requireConstant(c, checkValue(c, node), 'a `case` label')
  if (isFaulty(label) || type === UNKNOWN) return undefined
  const isFit =
    label.type === type || (isInteger(label.type) && label.type.rows === 1 && widens(c, 'int', 'uint'))
  if (isFit) return type === INT ? label.values[0] | 0 : label.values[0] >>> 0
  mismatch(c, label, type, 'like its `switch`, a label', label.at)
  return undefined
}

function checkSwitch(c: Context, state: Body, node: Syntax.Switch): Statement {
  let selector = checkValue(c, node.selector)
  if (!isFaulty(selector) && (!isInteger(selector.type) || selector.type.rows > 1)) {
    selector = c.error(
      'type-mismatch',
      `a \`switch\` needs an \`int\` or a \`uint\`, not \`${selector.type.name}\``,
      selector.at,
    )
  }
  const cases: Case[] = []
  const seen = new Set<number | 'default'>()
  let afterLabel = false
  state.switches++
  c.scopes.enter()
  for (const item of node.body) {
    if (item.kind === 'case') {
      if (!afterLabel) cases.push({ labels: [], isDefault: false, body: [] })
      const label = item.value ? checkLabel(c, item.value, selector) : 'default'
      if (label !== undefined && seen.size === seen.add(label).size)
        c.error('bad-switch', `this \`switch\` already has the label \`${label}\``, item.at)
      if (label === 'default') cases.at(-1)!.isDefault = true
      else if (label !== undefined) cases.at(-1)!.labels.push(label)
    } else {
      if (item === node.body[0] && item.kind !== 'broken')
        c.error('bad-switch', 'a `switch` must start with a label', item.at)
      checkStatement(c, item, cases.at(-1)?.body ?? [])
    }
    afterLabel = item.kind === 'case'
  }
  if (afterLabel)
    c.error('bad-switch', 'the last label needs a statement, such as `break;`', node.body.at(-1)!.at)
  c.scopes.leave()
  state.switches--
  return { kind: 'switch', at: node.at, selector, cases }
}
