import type { ValueType } from '../../ir/module.ts'
import type { Type } from '../check/types.ts'

export function valueTypeOf({ kind, name, element, length, members }: Type): ValueType {
  if (kind === 'array') return { element: valueTypeOf(element!), length }
  if (kind !== 'struct') return name
  return {
    struct: name,
    members: members.map((member) => ({ name: member.name, type: valueTypeOf(member.type) })),
  }
}
