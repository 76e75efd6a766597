// Lays out a shaded vertex in memory: its position, then what the fragment shader reads, in groups of four words.
import { CLIP_DISTANCES, type Port, type Reflection } from '../../ir/module.ts'
import { roundUp } from '../align.ts'
import { shapeOfType } from '../shader/layout.ts'

export interface StoredVertex {
  /** For each word after the position, the output slot that fills it, if any does. */
  sources: (number | undefined)[]
  /** In bytes. */
  stride: number
  /** The words of `gl_ClipDistance`, if the vertex is to be rasterized and has any. */
  clipDistances?: number[]
}

/** How a vertex's words are interpolated. */
export interface Interpolated {
  /** Words from 4 on are interpolated with perspective, from `linear` on without, and from `flat` on not at all. */
  linear: number
  flat: number
  /** Words from here on are not for the fragment shader. */
  end: number
}

export interface Varyings extends StoredVertex, Interpolated {
  /** For each input slot of the fragment shader, its word, counted from the vertex's start. */
  words: (number | undefined)[]
  pointSize: number
  /** The first of two words that points fill in; 0 if nothing reads them. */
  pointCoord: number
  /** The words of each captured output. */
  captured: number[][]
  /** 0 if nothing reads `gl_PrimitiveID`. */
  primitiveId: number
}

/** Leaves out what only later stages depend on, so that the kernel that stores vertices can serve more pipelines. */
export const storedPartOf = ({ sources, stride, clipDistances }: StoredVertex): StoredVertex => ({
  sources,
  stride,
  clipDistances,
})

export function scalarsOf({ type, size }: Port): number {
  const { columns, rows } = shapeOfType(type)
  return columns * rows * size
}

/** `read` holds the fragment shader's live input slots, and `captured` the slots of each captured output. */
export function layOutVaryings(
  producer: Reflection,
  consumer: Reflection | undefined,
  read: Set<number> | undefined,
  captured: number[][],
  hasPoints: boolean,
): Varyings {
  const sources: (number | undefined)[] = []
  const words: Varyings['words'] = []
  const add = (source: number | undefined): number => sources.push(source) + 3

  const addGroups = (interpolation: Port['interpolation']): number => {
    for (const input of consumer?.inputs ?? []) {
      if (input.interpolation !== interpolation) continue
      const output = outputFor(producer, input)
      for (let i = 0; i < scalarsOf(input); i++) {
        if (read?.has(input.slot + i)) words[input.slot + i] = add(output && output.slot + i)
      }
    }
    sources.length = roundUp(sources.length, 4)
    return sources.length + 4
  }

  const pointSlot = consumer?.builtins.gl_PointCoord
  if (pointSlot !== undefined) for (const axis of [0, 1]) words[pointSlot + axis] = add(undefined)
  const linear = addGroups(undefined)
  const flat = addGroups('noperspective')
  for (const name of ['gl_PrimitiveID', 'gl_Layer']) {
    const slot = consumer?.builtins[name]
    if (slot !== undefined) words[slot] = add(producer.builtins[name])
  }
  const end = addGroups('flat')
  const clipSlot = producer.builtins.gl_ClipDistance
  return {
    sources,
    words,
    linear,
    flat,
    end,
    pointSize: hasPoints && 'gl_PointSize' in producer.builtins ? add(producer.builtins.gl_PointSize) : 0,
    pointCoord: pointSlot === undefined ? 0 : 4,
    primitiveId: words[consumer?.builtins.gl_PrimitiveID as number] ?? 0,
    clipDistances:
      clipSlot === undefined
        ? undefined
        : Array.from({ length: CLIP_DISTANCES }, (_, i) => add(clipSlot + i)),
    captured: captured.map((slots) => slots.map(add)),
    stride: roundUp(sources.length + 4, 4) * 4,
  }
}

export function outputFor({ outputs }: Reflection, input: Port): Port | undefined {
  return outputs.find(({ name, explicit, location }) =>
    explicit && input.explicit ? location === input.location : name === input.name,
  )
}
