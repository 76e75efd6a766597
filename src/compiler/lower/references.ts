// A reference names a variable, or a part of one. These are the kinds that need no memory of their own.
import { isConstant } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import { mapList, times } from '../../ir/lists.ts'
import { vectorOf, type Type } from '../check/types.ts'
import type { Context } from './context.ts'
import type { Emitter } from './emitter.ts'
import type { Cell } from './flow.ts'
import { offsetOf, pick, widthOf } from './values.ts'

export interface Reference {
  readonly type: Type
  member(index: number): Reference
  /** An index out of range is clamped. */
  element(index: Inst, signed: boolean): Reference
  load(): Inst[]
  store(values: Inst[]): void
}

export function clampIndex(b: Emitter, index: Inst, signed: boolean, last: Inst | number): Inst {
  return signed ? b.imin(b.imax(index, 0), last) : b.umin(index, last)
}

/** An index that is only known at run time. */
interface Choice {
  index: Inst
  length: number
  stride: number
}

/** Scalars in registers. A changing index selects among them. */
export class CellReference implements Reference {
  readonly type: Type
  readonly cell: Cell
  private readonly c: Context
  private readonly offset: number
  private readonly choices: Choice[]

  constructor(c: Context, type: Type, cell: Cell, offset = 0, choices: Choice[] = []) {
    this.type = type
    this.cell = cell
    this.c = c
    this.offset = offset
    this.choices = choices
  }

  member(index: number): Reference {
    const member = this.type.members[index]
    return new CellReference(this.c, member.type, this.cell, this.offset + offsetOf(member), this.choices)
  }

  element(unclamped: Inst, signed: boolean): Reference {
    const { c, cell, offset, choices } = this
    const { element, length } = this.type
    const stride = widthOf(element!)
    const index = clampIndex(c.b, unclamped, signed, length - 1)
    return isConstant(index)
      ? new CellReference(c, element!, cell, offset + index.imm * stride, choices)
      : new CellReference(c, element!, cell, offset, [...choices, { index, length, stride }])
  }

  load(): Inst[] {
    const { offset, choices } = this
    const { values } = this.cell
    const width = widthOf(this.type)
    if (choices.length) return times(width, (i) => this.gather(0, offset + i))
    return width === values.length ? values : values.slice(offset, offset + width)
  }

  store(values: Inst[]): void {
    const { c, cell } = this
    if (!this.choices.length && values.length === cell.values.length) return c.flow.assign(cell, values)
    c.b.charge(cell.values.length >> 6)
    const next = cell.values.slice()
    this.scatter(0, this.offset, undefined, values, next)
    c.flow.assign(cell, next)
  }

  private gather(level: number, offset: number): Inst {
    if (level === this.choices.length) return this.cell.values[offset]
    const { index, length, stride } = this.choices[level]
    const candidates = times(length, (i) => this.gather(level + 1, offset + i * stride))
    return pick(this.c.b, index, candidates)
  }

  private scatter(level: number, offset: number, mask: Inst | undefined, values: Inst[], into: Inst[]): void {
    const { b } = this.c
    if (level === this.choices.length) {
      values.forEach(
        (value, i) => (into[offset + i] = mask ? b.select(mask, value, into[offset + i]) : value),
      )
      return
    }
    const { index, length, stride } = this.choices[level]
    for (let i = 0; i < length; i++) {
      const chosen = b.ieq(index, i)
      this.scatter(level + 1, offset + i * stride, mask ? b.and(mask, chosen) : chosen, values, into)
    }
  }
}

/** A new variable in registers. */
export const hold = (c: Context, type: Type, values: Inst[]): CellReference =>
  new CellReference(c, type, c.flow.cell(values))

export class SwizzleReference implements Reference {
  readonly type: Type
  private readonly base: Reference
  private readonly components: number[]
  private readonly b: Emitter

  constructor(b: Emitter, base: Reference, components: number[]) {
    this.type = vectorOf(base.type.scalar!, components.length)
    this.base = base
    this.components = components
    this.b = b
  }

  member(): never {
    throw new Error('A vector has no members.')
  }

  element(unclamped: Inst, signed: boolean): Reference {
    const { b, components } = this
    const index = clampIndex(b, unclamped, signed, components.length - 1)
    const numbers = mapList(components, (component) => b.int(component))
    return this.component(pick(b, index, numbers))
  }

  load(): Inst[] {
    const values = this.base.load()
    return mapList(this.components, (component) => values[component])
  }

  store(values: Inst[]): void {
    this.components.forEach((component, i) => this.component(this.b.int(component)).store([values[i]]))
  }

  private component(index: Inst): Reference {
    return this.base.type.kind === 'scalar' ? this.base : this.base.element(index, false)
  }
}
