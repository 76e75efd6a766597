// Describes a shader's interface to the runtime and to the user.
import {
  toJsonNumber,
  type Block,
  type Field,
  type Port,
  type Reflection,
  type Uniform,
  type Variable as Entry,
} from '../../ir/module.ts'
import { isColor } from '../check/builtins/variables.ts'
import type { Program, Variable } from '../check/tree.ts'
import { elementCount, innermost, type Type } from '../check/types.ts'
import { versionName } from '../dialect.ts'
import type { Place, Usage } from './layout.ts'
import { leavesOf, type Leaf } from './leaves.ts'
import { linkageOf } from './linkage.ts'
import type { LocatedLeaf } from './locations.ts'
import { perVertexType, type FullLayout } from './place.ts'

type PlaceOf<Kind> = Extract<Place, { kind: Kind }>

function entryOf({ name, type, precision }: Leaf, used: boolean): Entry {
  const entry: Entry = { name, type: innermost(type).name, size: elementCount(type), used }
  if (type.kind === 'array') entry.array = true
  if (precision) entry.precision = precision
  return entry
}

function fieldOf(leaf: Leaf, offset: number, used: boolean): Field {
  const { type, shape, qualifiers, topLevelStride } = leaf
  const field: Field = Object.assign(entryOf(leaf, used), { offset })
  const element = type.kind === 'array' ? shape.element! : shape
  if (type.kind === 'array' && type.opaques === 0) field.arrayStride = shape.stride
  if (innermost(type).kind === 'matrix') {
    field.matrixStride = qualifiers?.rowMajor ? element.element!.stride : element.stride
    if (qualifiers?.rowMajor) field.rowMajor = true
  }
  if (topLevelStride) field.topLevelStride = topLevelStride
  return field
}

function uniformOf(
  { qualifiers, value, referenced }: Variable,
  leaf: LocatedLeaf,
  place: PlaceOf<'uniform'>,
  usage?: Usage,
): Uniform {
  const { size, opaques } = leaf.type
  const offset = opaques ? place.slot + leaf.opaques : place.offset + leaf.bytes
  const used = !usage
    ? referenced
    : opaques
      ? usage.textureSlots(offset, offset + opaques)
      : usage.uniformBytes(offset, offset + size * 4)
  const uniform: Uniform = Object.assign(fieldOf(leaf, offset, used), { location: leaf.location })
  if (qualifiers!.binding !== undefined) uniform.binding = qualifiers!.binding + leaf.opaques
  if (qualifiers!.imageFormat) uniform.imageFormat = qualifiers!.imageFormat
  if (value) uniform.default = value.slice(leaf.scalars, leaf.scalars + size).map(toJsonNumber)
  return uniform
}

/** `[0][0]`, `[0][1]` and so on, or one empty string for no array. */
function subscriptsOf(type: Type): string[] {
  if (type.kind !== 'array') return ['']
  const inner = subscriptsOf(type.element!)
  return Array.from({ length: type.length }, (_, i) => inner.map((rest) => `[${i}]${rest}`)).flat()
}

function blocksOf(
  { name, type, storage, qualifiers, referenced }: Variable,
  { block: first, shape }: PlaceOf<'block'>,
  usage?: Usage,
): Block[] {
  const struct = innermost(type)
  const leaves = leavesOf('', struct, shape)
  const last = struct.members.at(-1)!.type
  const byteLength = last.kind === 'array' && last.length === 0 ? shape.members.at(-1)!.offset : shape.size
  return subscriptsOf(type).map((subscript, i) => {
    const touches = (start: number, end: number): boolean =>
      usage?.blockBytes(first + i, start, end) ?? referenced
    const members = leaves.map((leaf) =>
      fieldOf(
        leaf,
        leaf.bytes,
        touches(leaf.bytes, leaf.topLevelStride ? Infinity : leaf.bytes + (leaf.shape.size || Infinity)),
      ),
    )
    const kind = storage === 'buffer' ? 'storage' : 'uniform'
    const block: Block = {
      name: struct.name + subscript,
      kind,
      layout: qualifiers!.block!,
      byteLength,
      used: touches(0, Infinity),
      members,
    }
    if (name) block.instance = name
    if (qualifiers!.binding !== undefined) block.binding = qualifiers!.binding + i
    return block
  })
}

function addCounters(
  reflection: Reflection,
  variable: Variable,
  leaves: Leaf[],
  place: PlaceOf<'counter'>,
  usage?: Usage,
): void {
  const { binding } = variable.qualifiers!
  const block = (reflection.blocks[place.block] ??= {
    name: `counters${binding}`,
    kind: 'counters',
    layout: 'std430',
    binding,
    byteLength: 0,
    used: false,
    members: [],
  })
  for (const leaf of leaves) {
    const offset = place.offset + leaf.opaques * 4
    const end = offset + leaf.type.opaques * 4
    const field = fieldOf(leaf, offset, usage?.blockBytes(place.block, offset, end) ?? variable.referenced)
    if (field.array) field.arrayStride = 4
    block.members.push(field)
    block.byteLength = Math.max(block.byteLength, end)
    block.used ||= field.used
    reflection.uniforms.push({ ...field, location: -1, binding })
  }
}

function portOf(leaf: LocatedLeaf, slot: number, used: boolean): Port {
  const port: Port = Object.assign(entryOf(leaf, used), { location: Math.max(leaf.location, 0), slot })
  const { interpolation, sampling } = leaf.qualifiers!
  if (leaf.isExplicit) port.explicit = true
  if (interpolation) port.interpolation = interpolation
  if (sampling) port.sampling = sampling
  return port
}

function addPorts(
  reflection: Reflection,
  program: Program,
  variable: Variable,
  leaves: LocatedLeaf[],
  slots: number[],
  usage?: Usage,
): void {
  const isInput = variable.storage === 'in'
  const vertices = perVertexType(program, variable) === variable.type ? 1 : variable.type.length
  const touches = (slot: number, { size }: Type, count: number): boolean =>
    usage?.[isInput ? 'inputSlots' : 'outputSlots'](slot, slot + size * count) ?? variable.referenced
  if (variable.builtin && variable.name !== 'gl_in') {
    const used = touches(slots[0], variable.type, 1)
    if (used) reflection.builtins[variable.name] = slots[0]
    if (!used || !isColor(variable.name)) return
  }
  for (const leaf of leaves) {
    const slot = slots[leaf.scalars] ?? 0
    const used = touches(slot, leaf.type, vertices)
    if (variable.name !== 'gl_in') reflection[isInput ? 'inputs' : 'outputs'].push(portOf(leaf, slot, used))
    else if (used) reflection.builtins[leaf.name] = slot
  }
}

/** Without `usage`, for a shader that has no code, whatever the text names counts as used. */
export function reflect(program: Program, layout: FullLayout, usage?: Usage): Reflection {
  const { stage, version, es, earlyFragmentTests, workGroupSize, geometry } = program
  const reflection: Reflection = {
    stage,
    version: versionName(version, es),
    uniforms: [],
    uniformBytes: layout.uniformBytes,
    blocks: [],
    inputs: [],
    outputs: [],
    builtins: {},
  }
  for (const [variable, place] of layout.places) {
    const leaves = layout.leaves.get(variable)!
    if (place.kind === 'uniform')
      for (const leaf of leaves) reflection.uniforms.push(uniformOf(variable, leaf, place, usage))
    else if (place.kind === 'block')
      for (const block of blocksOf(variable, place, usage)) reflection.blocks.push(block)
    else if (place.kind === 'counter') addCounters(reflection, variable, leaves, place, usage)
    else if (place.kind !== 'shared') addPorts(reflection, program, variable, leaves, place.slots, usage)
  }
  if (earlyFragmentTests) reflection.earlyFragmentTests = true
  if (workGroupSize) reflection.workGroupSize = workGroupSize
  if (geometry) reflection.geometry = geometry
  if (stage !== 'compute' && program.main) reflection.linkage = linkageOf(program, layout)
  return reflection
}
