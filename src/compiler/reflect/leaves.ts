// Spells a variable out into the entries that OpenGL would list for it.
import type { Precision } from '../../ir/module.ts'
import type { MemberQualifiers, Type } from '../check/types.ts'
import type { Shape } from './layout.ts'

/** A value that is neither a struct nor an array of structs or arrays. */
export interface Leaf {
  name: string
  type: Type
  precision: Precision | undefined
  /** Those of the variable, or of the block's member that the leaf is in. */
  qualifiers: MemberQualifiers | undefined
  shape: Shape
  /** What comes before it in the variable, in bytes, in flat scalars, and in samplers and images. */
  bytes: number
  scalars: number
  opaques: number
  /** The stride of the buffer's last array, if the leaf is inside one of its elements. */
  topLevelStride: number | undefined
}

const isLeaf = (type: Type): boolean => type.depth === 0 || (type.kind === 'array' && type.depth === 1)

export function countLeaves(type: Type, counts = new Map<Type, number>()): number {
  if (isLeaf(type)) return 1
  if (type.kind === 'array') return Math.max(type.length, 1) * countLeaves(type.element!, counts)
  if (!counts.has(type))
    counts.set(
      type,
      type.members.reduce((sum, member) => sum + countLeaves(member.type, counts), 0),
    )
  return counts.get(type)!
}

function collect(part: Leaf, out: Leaf[]): Leaf[] {
  const { name, type, shape, bytes, scalars, opaques } = part
  if (type.kind === 'unknown') return out
  if (isLeaf(type)) out.push(part)
  else if (type.kind === 'array') {
    const element = type.element!
    const topLevelStride = type.length ? part.topLevelStride : shape.stride
    for (let i = 0; i < Math.max(type.length, 1); i++) {
      const offsets = {
        bytes: bytes + i * shape.stride,
        scalars: scalars + i * element.size,
        opaques: opaques + i * element.opaques,
      }
      collect(
        { ...part, ...offsets, name: `${name}[${i}]`, type: element, shape: shape.element!, topLevelStride },
        out,
      )
    }
  } else {
    type.members.forEach((member, i) => {
      const inner: Leaf = {
        name: name ? `${name}.${member.name}` : member.name,
        type: member.type,
        precision: member.precision,
        qualifiers: member.qualifiers ?? part.qualifiers,
        shape: shape.members[i].shape,
        bytes: bytes + shape.members[i].offset,
        scalars: scalars + member.offset,
        opaques: opaques + member.opaqueOffset,
        topLevelStride: part.topLevelStride,
      }
      collect(inner, out)
    })
  }
  return out
}

export function leavesOf(
  name: string,
  type: Type,
  shape: Shape,
  precision?: Precision,
  qualifiers?: MemberQualifiers,
): Leaf[] {
  return collect(
    { name, type, precision, qualifiers, shape, bytes: 0, scalars: 0, opaques: 0, topLevelStride: undefined },
    [],
  )
}
