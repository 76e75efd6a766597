// Finds the uniforms that a shader reads and nothing sets, which are the usual cause of a black picture.
import type { Reflection, Variable } from '../../ir/module.ts'

/** An array or a struct. A texture, an image, a typed array or a library's vector is one value. */
const isComposite = (value: unknown): value is object =>
  Array.isArray(value) || (value?.constructor === Object && !('internal' in (value as object)))

/** The names that a value sets: `lamps=[{"tint": 1}]` sets `lamps[0].tint`. */
function namesSetBy(name: string, value: unknown): string[] {
  if (value === undefined) return []
  if (!isComposite(value)) return [name]
  // A plain image, and three's `{ value }`, look like structs.
  if ('data' in value && ArrayBuffer.isView(value.data)) return [name]
  const boxed = 'value' in value ? namesSetBy(name, value.value) : []
  const parts = Object.entries(value).flatMap(([key, part]) =>
    namesSetBy(Array.isArray(value) ? `${name}[${key}]` : `${name}.${key}`, part),
  )
  return [...boxed, ...parts]
}

/** A block's member has the name by which it would be set. */
export function unsetUniforms({ uniforms, blocks }: Reflection, given: object): Variable[] {
  const set = Object.entries(given).flatMap(([name, value]) => namesSetBy(name, value))
  // An array counts as set by any of its elements, and a struct or a block by a value for the whole.
  const isPartOf = (part: string, whole: string): boolean =>
    part.startsWith(`${whole}[`) || part.startsWith(`${whole}.`)
  const isSet = (name: string): boolean =>
    set.some((one) => one === name || isPartOf(one, name) || isPartOf(name, one))

  const plain = uniforms.filter((one) => !one.default && !one.automatic && !isSet(one.name))
  const members = blocks
    .filter(({ kind }) => kind === 'uniform')
    .flatMap(({ name: block, instance, members }) => {
      const prefix = instance ? `${block.replace(/^\w+/, instance)}.` : ''
      return members
        .filter(({ name }) => !isSet(prefix + name) && !isSet(`${block}.${name}`))
        .map((member) => ({ ...member, name: prefix + member.name }))
    })
  return [...plain, ...members].filter(({ used }) => used)
}
