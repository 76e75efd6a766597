// Finds the place of each value that users give by name. It needs no context, so precompiled shaders use it too,
// and each of those brings only the functions that its uniforms call for.
import type { Uniform } from '../../ir/module.ts'
import type { Destination } from '../../kernels/shader/layout.ts'
import { quoted } from '../core/errors.ts'
import { unboxed } from './library-values.ts'
import { isRecord } from './values.ts'

/** The part of a `Layout` that has to do with names. A `Place` is a `Destination`, or stands for a whole block. */
export interface Names<Place> {
  shader: { name: string }
  destinations: Map<string, Place>
  groups?: Map<string, string>
}

interface Named<Place = unknown> {
  layout: Names<Place>
}

export interface Writer<Stage, Place> {
  /** `first` is the element of an array to start at. Gives false for a block that is given as its members. */
  write(stage: Stage, place: Place, name: string, value: unknown, first: number): boolean
  /** Needed where there are arrays, structs or blocks. */
  assignPart?: typeof assignPart
}

export type Preset = Pick<Uniform, 'name' | 'automatic' | 'default'>

/** Writes the uniforms that are not zero when unset. `size` feeds the automatic ones. */
export function assignPresets<Place, Stage extends Named<Place>>(
  stage: Stage,
  presets: Preset[],
  size: number[],
  writer: Writer<Stage, Place>,
): void {
  for (const { name, automatic, default: value } of presets) {
    const place = stage.layout.destinations.get(name) as Place & Destination
    const sides = automatic === 'texel' ? size.map((side) => 1 / side) : size
    const implied = automatic === 'aspect' ? size[0] / size[1] : [...sides, 1, 1].slice(0, place.rows)
    writer.write(stage, place, name, automatic ? implied : value!.map(Number), 0)
  }
}

/** Writes each value in every stage that has its name. */
export function assignUniforms<Place, Stage extends Named<Place>>(
  stages: Stage[],
  uniforms: unknown,
  writer: Writer<Stage, Place>,
): void {
  const given = (uniforms ?? {}) as Record<string, unknown>
  if (!isRecord(given)) throw new TypeError('`uniforms` must be an object of values by name.')
  for (const name of Object.keys(given)) {
    const value = unboxed(given[name], () => hasName(stages, `${name}.value`))
    assign(stages, name, value, writer)
  }
}

function hasName(stages: Named[], name: string): boolean {
  return stages.some(({ layout }) => layout.destinations.has(name) || layout.groups?.has(name))
}

function assign<Place, Stage extends Named<Place>>(
  stages: Stage[],
  name: string,
  value: unknown,
  writer: Writer<Stage, Place>,
): void {
  if (value === undefined) return
  let known = false
  for (const stage of stages) {
    const place = stage.layout.destinations.get(name)
    if (place !== undefined && writer.write(stage, place, name, value, 0)) known = true
  }
  if (!known && !writer.assignPart?.(stages, name, value, writer))
    throw new TypeError(
      `No uniform \`${name}\` in ${shadersOf(stages)}: expected one of ${quoted(namesIn(stages))}.`,
    )
}

/** Takes a name that has no place of its own: an array's element, or a struct, a block or an array of those. */
export function assignPart<Place, Stage extends Named<Place>>(
  stages: Stage[],
  name: string,
  value: unknown,
  writer: Writer<Stage, Place>,
): boolean {
  // As in OpenGL, `weights[2]` sets the elements from there on.
  const [, stem, first] = /(.*)\[(\d+)\]$/.exec(name) ?? []
  let isElement = false
  for (const stage of stages) {
    const array = stage.layout.destinations.get(stem) as (Place & Partial<Destination>) | undefined
    if (array?.field?.array) isElement = writer.write(stage, array, name, value, +first)
  }
  const next = stages.map(({ layout }) => layout.groups?.get(name)).find(Boolean)
  if (isElement || !next) return isElement

  const isArray = next === '['
  if (!(isArray ? Array.isArray(value) : isRecord(value))) {
    const parts = namesIn(stages).filter((other) => other.startsWith(name + next))
    throw new TypeError(
      `Uniform \`${name}\` of ${shadersOf(stages)} expects an ${isArray ? 'array' : 'object'} that holds ${quoted(parts)}.`,
    )
  }
  for (const [key, part] of Object.entries(value!))
    assign(stages, isArray ? `${name}[${key}]` : `${name}.${key}`, part, writer)
  return true
}

const shadersOf = (stages: Named[]): string => stages.map(({ layout }) => layout.shader.name).join(' and ')

const namesIn = (stages: Named[]): string[] => [
  ...new Set(stages.flatMap(({ layout }) => [...layout.destinations.keys()])),
]
