// Says what a shader reads and nothing sets, and how to set it.
import type { Reflection, Variable } from '../compiler/index.ts'
import { unsetUniforms } from '../runtime/shader/unset.ts'

function describeUniform({ name, type, array }: Variable): string {
  if (type === 'sampler2D' || type === 'samplerCube')
    return `\`${name}\` reads as black; give it --texture ${name}${array ? '[0]' : ''}=FILE`
  if (/sampler|image/.test(type)) return `\`${name}\` is empty: --texture cannot set a ${type}`
  return `\`${name}\` reads as zero; give it --uniform ${name}=VALUE`
}

/** A message for each such uniform and input. */
export function describeUnset(reflection: Reflection, given: object): string[] {
  return [
    ...unsetUniforms(reflection, given).map(describeUniform),
    ...reflection.inputs
      .filter(({ used, type }) => used && type !== 'vec2')
      .map(({ name }) => `the input \`${name}\` reads as zero: with no vertex shader, only a vec2 is set`),
  ]
}
