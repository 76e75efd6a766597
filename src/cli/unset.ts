// Finds what a shader reads and nothing sets, which is the usual cause of a black picture.
import type { Reflection, Variable } from '../compiler/index.ts'

/** An array or a struct, and not a texture. */
const isComposite = (value: unknown): boolean =>
  typeof value === 'object' && !!value && !('internal' in value)

/** The names that a value sets: `lamps=[{"tint": 1}]` sets `lamps[0].tint`. */
function namesSetBy(name: string, value: unknown): string[] {
  if (!isComposite(value)) return [name]
  return Object.entries(value as object).flatMap(([key, part]) =>
    namesSetBy(Array.isArray(value) ? `${name}[${key}]` : `${name}.${key}`, part),
  )
}

function describeUniform({ name, type, array }: Variable): string {
  if (type === 'sampler2D')
    return `\`${name}\` reads as black; give it --texture ${name}${array ? '[0]' : ''}=FILE`
  if (/sampler|image/.test(type)) return `\`${name}\` is empty: --texture cannot set a ${type}`
  return `\`${name}\` reads as zero; give it --uniform ${name}=VALUE`
}

/** A message for each such uniform and input. */
export function describeUnset({ uniforms, blocks, inputs }: Reflection, given: object): string[] {
  const set = Object.entries(given).flatMap(([name, value]) => namesSetBy(name, value))
  // An array counts as set by any of its elements.
  const isSet = (name: string): boolean => set.some((one) => one === name || one.startsWith(`${name}[`))

  const plain = uniforms.filter((one) => !one.default && !one.automatic && !isSet(one.name))
  const members = blocks
    .filter(({ kind }) => kind === 'uniform')
    .flatMap(({ name: block, instance, members }) => {
      const prefix = instance ? `${block.replace(/^\w+/, instance)}.` : ''
      return members
        .filter(({ name }) => !isSet(prefix + name) && !isSet(`${block}.${name}`))
        .map((member) => ({ ...member, name: prefix + member.name }))
    })
  return [
    ...[...plain, ...members].filter(({ used }) => used).map(describeUniform),
    ...inputs
      .filter(({ used, type }) => used && type !== 'vec2')
      .map(({ name }) => `the input \`${name}\` reads as zero: with no vertex shader, only a vec2 is set`),
  ]
}
