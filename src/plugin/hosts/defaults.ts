// Uniforms' defaults that a host reads from outside the language: from comments, or from its own directives.
import type { Reflection } from '../../compiler/index.ts'
import { toJsonNumber } from '../../ir/module.ts'

/** The numbers of the value that the text starts with, such as `0.5`, `true` or `vec2(0.5, 1)`. */
export function numbersIn(text: string): number[] | undefined {
  const match = /^\s*(?:\w+\s*\(([^)]*)\)|([^\s;*/]+))/.exec(text)
  const words = (match?.[1] ?? match?.[2])?.split(',').map((word) => word.trim())
  const values = words?.map((word) => (word === 'true' ? 1 : word === 'false' ? 0 : Number(word)))
  return values?.every(Number.isFinite) ? values : undefined
}

/** One number goes for every component. */
export function applyDefaults({ uniforms }: Reflection, defaults: Map<string, number[]>): void {
  for (const uniform of uniforms) {
    const values = defaults.get(uniform.name)
    const shape = /^(?:float|int|bool|[ib]?vec(\d))$/.exec(uniform.type)
    if (!values || !shape || uniform.array) continue
    const length = Number(shape[1] ?? 1)
    if (values.length === 1 || values.length === length) {
      uniform.default = Array.from({ length }, (_, at) => toJsonNumber(values[at % values.length]))
    }
  }
}
