// How types lie in memory: std140, std430, and without any padding.
import type { Type } from '../check/types.ts'
import { CompileError } from '../diagnostic.ts'
import type { Position } from '../source.ts'
import type { Shape } from './layout.ts'

export type Packing = 'std140' | 'std430' | 'tight'

const roundUp = (value: number, unit: number): number => Math.ceil(value / unit) * unit

function row(element: Shape | undefined, stride: number, size: number, align: number): Shape {
  return { size, align, stride, element, members: [] }
}

/** Makes the shapes of one packing. It remembers structs, since one can be used many times inside another. */
export class Shaper {
  private readonly packing: Packing
  private readonly known = [new Map<Type, Shape>(), new Map<Type, Shape>()]

  constructor(packing: Packing) {
    this.packing = packing
  }

  /** `at` is where to report a bad `offset`. */
  shapeOf(type: Type, at: Position, rowMajor = false): Shape {
    const known = this.known[Number(rowMajor)]
    let shape = known.get(type)
    if (!shape) known.set(type, (shape = this.measure(type, at, rowMajor)))
    return shape
  }

  private vector(length: number, stride = 4): Shape {
    const align = this.packing === 'tight' ? 4 : length === 3 ? 16 : length * 4
    return row(length > 1 ? this.vector(1) : undefined, stride, (length - 1) * stride + 4, align)
  }

  /** The alignment of an array, a matrix or a struct whose parts need `align`. */
  private outer(align: number): number {
    return this.packing === 'std140' ? Math.max(align, 16) : align
  }

  private array(element: Shape, length: number): Shape {
    const align = this.outer(element.align)
    const stride = roundUp(element.size, align)
    return row(element, stride, stride * length, align)
  }

  private measure(type: Type, at: Position, rowMajor: boolean): Shape {
    if (type.kind === 'array') return this.array(this.shapeOf(type.element!, at, rowMajor), type.length)
    if (type.kind === 'struct') return this.struct(type, at, rowMajor)
    if (type.kind !== 'matrix') return type.rows > 0 ? this.vector(type.rows) : row(undefined, 0, 0, 4)
    if (!rowMajor) return this.array(this.vector(type.rows), type.columns)
    const { stride, size, align } = this.array(this.vector(type.columns), type.rows)
    return row(this.vector(type.rows, stride), 4, size, align)
  }

  private struct(type: Type, at: Position, rowMajor: boolean): Shape {
    const shape = row(undefined, 0, 0, this.outer(4))
    for (const { name, type: memberType, qualifiers } of type.members) {
      const inner = this.shapeOf(memberType, at, qualifiers?.rowMajor ?? rowMajor)
      const wanted = qualifiers?.offset
      if (wanted !== undefined && (wanted < shape.size || wanted % inner.align)) {
        throw new CompileError(
          'bad-layout',
          `the offset of \`${name}\` must be a multiple of ${inner.align}, and at least ${shape.size}`,
          at,
        )
      }
      const offset = roundUp(wanted ?? shape.size, Math.max(inner.align, qualifiers?.align ?? 0))
      shape.members.push({ offset, shape: inner })
      shape.size = offset + inner.size
      shape.align = Math.max(shape.align, inner.align)
    }
    shape.size = roundUp(shape.size, shape.align)
    return shape
  }
}
