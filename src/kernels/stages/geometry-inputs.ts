// Lays out what a vertex shader hands to a geometry shader.
import type { Reflection } from '../../ir/module.ts'
import { roundUp } from '../align.ts'
import { outputFor, scalarsOf, type StoredVertex } from '../draw/varyings.ts'

export interface GeometryInputs extends StoredVertex {
  /** The vertices to a primitive. */
  size: number
  /** Where each input slot of the geometry shader is. */
  words: ({ vertex: number; word: number } | undefined)[]
}

/** `read` holds the geometry shader's live input slots. */
export function layOutInputs(
  producer: Reflection,
  consumer: Reflection,
  read: Set<number>,
  size: number,
): GeometryInputs {
  const sources: (number | undefined)[] = []
  const words: GeometryInputs['words'] = []
  const add = (slot: number | undefined, scalars: number, source: number | undefined): void => {
    if (slot === undefined || source === undefined) return
    for (let i = 0; i < scalars; i++) {
      const slots = Array.from({ length: size }, (_, vertex) => slot + vertex * scalars + i)
      if (!slots.some((each) => read.has(each))) continue
      const word = sources.push(source + i) + 3
      slots.forEach((each, vertex) => (words[each] = { vertex, word }))
    }
  }
  add(consumer.builtins['gl_in.gl_Position'], 4, producer.builtins.gl_Position)
  add(consumer.builtins['gl_in.gl_PointSize'], 1, producer.builtins.gl_PointSize)
  for (const input of consumer.inputs) add(input.slot, scalarsOf(input), outputFor(producer, input)?.slot)
  return { size, words, sources, stride: roundUp(sources.length + 4, 4) * 4 }
}
