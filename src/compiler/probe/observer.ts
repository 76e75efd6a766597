// Decides what the probe gets to see of a shader, and adds an `Observe` for each such thing.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import type { SiteKind, SiteValue } from '../../ir/probe.ts'
import { rootOf } from '../check/nodes.ts'
import type { Assign, Binary, Call, Expression, Statement } from '../check/tree.ts'
import { VOID, type Type } from '../check/types.ts'
import type { Context } from '../lower/context.ts'
import type { Loop } from '../lower/counters.ts'
import type { Observer } from '../lower/observer.ts'
import { floatRange } from '../optimize/ranges.ts'
import { valueTypeOf } from '../reflect/value-type.ts'
import type { Position } from '../source.ts'
import type { Sites } from './sites.ts'

/** The most scalars in a value that is recorded. */
const MAX_SCALARS = 64

interface Shown {
  type: Type
  scalars: Inst[] | undefined
  name?: string
}

/** What a statement does with the value of an expression. */
type Role = [kind: SiteKind, at: Position, name: string]

export class ProbeObserver implements Observer {
  private readonly sites: Sites
  private readonly roles = new Map<Expression, Role>()
  /** What each expression gave last. No function calls itself, so that is what the expression around it gets. */
  private readonly latest = new Map<Expression, Inst[]>()

  constructor(sites: Sites) {
    this.sites = sites
  }

  reached(c: Context, statement: Statement): void {
    const { at, kind } = statement
    if (!this.sites.isOwn(at)) return
    this.observe(c, 'statement', at)
    switch (kind) {
      case 'declare':
        if (statement.initializer) this.roles.set(statement.initializer, ['set', at, statement.variable.name])
        return
      case 'if':
        for (const { condition } of statement.arms)
          this.roles.set(condition, ['condition', condition.at, kind])
        return
      case 'switch':
        return void this.roles.set(statement.selector, ['condition', at, kind])
      case 'loop':
        return this.observe(c, 'loop', at)
      case 'expression':
        return
      default:
        if (kind === 'return' && statement.value) this.roles.set(statement.value, ['jump', at, kind])
        else this.observe(c, 'jump', at, kind)
    }
  }

  evaluated(c: Context, node: Expression, scalars: Inst[]): void {
    const { type, at } = node
    this.latest.set(node, scalars)
    if (node.kind === 'constant') this.operation(c, at, 'constant', { type, scalars }, [])
    else if (node.kind === 'builtin') {
      const operands = node.args.map((arg) => this.valueOf(arg))
      this.operation(c, at, node.name, { type, scalars }, operands)
    } else if (isInput(node)) this.access(c, 'read', node, scalars)
    const role = this.roles.get(node)
    if (role) this.observe(c, ...role, [{ type, scalars }])
  }

  operated(
    c: Context,
    node: Binary | Assign,
    operands: Expression[],
    values: Inst[][],
    result: Inst[],
  ): void {
    const shown = operands.map(({ type }, i) => ({ type, scalars: values[i] }))
    const { type } = node.kind === 'assign' ? node.target : node
    this.operation(c, node.at, node.operator!, { type, scalars: result }, shown)
  }

  stored(c: Context, target: Expression, values: Inst[]): void {
    if (this.sites.isOwn(target.at)) this.access(c, 'set', target, values)
  }

  called(c: Context, node: Call, inputs: (Inst[] | undefined)[]): void {
    const { name, parameters } = node.callee
    const at = this.placeOfCall(node)
    const args = parameters.map(({ name, type }, i) => ({ name, type, scalars: inputs[i] }))
    if (at !== undefined) this.observe(c, 'call', at, name, args)
  }

  returned(c: Context, node: Call, scalars: Inst[]): void {
    const { type } = node
    const at = this.placeOfCall(node)
    if (at !== undefined) this.observe(c, 'returned', at, '', type === VOID ? [] : [{ type, scalars }])
  }

  beganRound(c: Context, { at }: Loop): void {
    if (this.sites.isOwn(at)) this.observe(c, 'round', at)
  }

  leftLoop(c: Context, { at }: Loop): void {
    if (this.sites.isOwn(at)) this.observe(c, 'leftLoop', at)
  }

  /** A host's call of the user's function, such as `mainImage`, is shown at that function. Its other calls are not shown. */
  private placeOfCall({ at, callee }: Call): Position | undefined {
    return [at, callee.at].find((place) => this.sites.isOwn(place))
  }

  private valueOf(node: Expression): Shown {
    return { type: node.type, scalars: this.latest.get(node) }
  }

  private operation(c: Context, at: Position, name: string, result: Shown, operands: Shown[]): void {
    const isSurelyFinite = result.type.scalar !== 'float' || result.scalars!.every((one) => floatRange(one))
    if (!isSurelyFinite) this.observe(c, 'operation', at, name, [result, ...operands])
  }

  private access(c: Context, kind: 'set' | 'read', node: Expression, scalars: Inst[]): void {
    const indices: Expression[] = []
    const name = this.spell(node, indices)
    const values = [{ type: node.type, scalars }, ...indices.map((index) => this.valueOf(index))]
    this.observe(c, kind, node.at, name, values)
  }

  /** Spells a part of a variable with `[]` for each index, which it adds to `indices`. */
  private spell(node: Expression, indices: Expression[]): string {
    if (node.kind === 'variable') return this.sites.spellingOf(node)
    if (node.kind !== 'member' && node.kind !== 'index' && node.kind !== 'swizzle') return '?'
    const base = this.spell(node.base, indices)
    if (node.kind === 'swizzle') return `${base}.${node.components.map((i) => 'xyzw'[i]).join('')}`
    // A block may have no name of its own.
    if (node.kind === 'member') return (base && `${base}.`) + node.base.type.members[node.index].name
    indices.push(node.index)
    return `${base}[]`
  }

  private observe({ b, unit }: Context, kind: SiteKind, at: Position, name = '', shown: Shown[] = []): void {
    const values = shown.map(describe)
    const args = shown.flatMap(({ scalars }, i) => (values[i].size ? scalars! : []))
    // The work so far decides what is unrolled.
    const { work } = unit
    b.add(Op.Observe, args, this.sites.numberOf(kind, at, name, values))
    unit.work = work
  }
}

function describe({ type, scalars, name }: Shown): SiteValue {
  const value = { name, type: type.name, isFloat: type.scalar === 'float', size: 0 }
  if (!scalars || type.opaques || type.size > MAX_SCALARS) return value
  return { ...value, size: type.size, shape: valueTypeOf(type) }
}

/** Whether it reads a value that the shader is given. A swizzle is left out, as the vector under it is read whole. */
function isInput(node: Expression): boolean {
  const storage = node.kind !== 'swizzle' && !node.type.opaques && rootOf(node)?.storage
  return storage === 'uniform' || storage === 'in' || storage === 'buffer'
}
