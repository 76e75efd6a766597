// Decides where each variable of the interface lives.
import { DRAW_BUFFERS } from '../check/builtins/variables.ts'
import type { Program, Variable } from '../check/tree.ts'
import { elementCount, innermost, type Type } from '../check/types.ts'
import { CompileError } from '../diagnostic.ts'
import { LIMITS } from '../limits.ts'
import type { Layout, Place } from './layout.ts'
import { countLeaves, leavesOf, type Leaf } from './leaves.ts'
import { assignLocations, type Located, type LocatedLeaf } from './locations.ts'
import { Shaper } from './shapes.ts'

/** The layout, with what reflection needs on top: the leaves of each variable outside a memory block. */
export interface FullLayout extends Layout {
  leaves: Map<Variable, LocatedLeaf[]>
}

/** The type that one vertex has of an input, which for a geometry shader is an element. */
export function perVertexType({ stage }: Program, { type, storage, builtin, name }: Variable): Type {
  const isArrayed = stage === 'geometry' && storage === 'in' && (!builtin || name === 'gl_in')
  return isArrayed && type.kind === 'array' ? type.element! : type
}

/** The name by which other stages know a variable: a block goes by its own name, not its instance's. */
export function publicName({ name, type, qualifiers }: Variable): string {
  return qualifiers?.block ? innermost(type).name : name
}

const MAX_LOCATION = 1 << 21

function locatedLeaves(variable: Variable, type: Type, tight: Shaper): LocatedLeaf[] {
  const leaves = leavesOf(
    publicName(variable),
    type,
    tight.shapeOf(type, variable.at),
    variable.precision,
    variable.qualifiers,
  )
  return leaves.map((leaf) => Object.assign(leaf, { location: -1, isExplicit: false }))
}

/** Each leaf takes consecutive slots, for all the vertices that a geometry shader sees. */
function placePort(program: Program, layout: FullLayout, variable: Variable, tight: Shaper): Place {
  const isInput = variable.storage === 'in'
  const first = isInput ? layout.inputSlots : layout.outputSlots
  const { size } = variable.type
  if (first + size > LIMITS.portSize)
    throw new CompileError(
      'limit',
      `the ${variable.storage}puts hold more than ${LIMITS.portSize} numbers`,
      variable.at,
    )
  const type = perVertexType(program, variable)
  const vertices = type === variable.type ? 1 : variable.type.length
  const leaves = locatedLeaves(variable, type, tight)
  const slots = []
  for (let vertex = 0; vertex < vertices; vertex++) {
    for (const { scalars, type } of leaves) {
      for (let i = 0; i < type.size; i++) slots.push(first + scalars * vertices + vertex * type.size + i)
    }
  }
  layout.leaves.set(variable, leaves)
  layout[isInput ? 'inputSlots' : 'outputSlots'] += size
  return { kind: isInput ? 'input' : 'output', slots }
}

function placeCounter(
  layout: FullLayout,
  variable: Variable,
  bindings: Map<number, { block: number; taken: Set<number> }>,
): Place {
  const { binding = 0, offset = 0 } = variable.qualifiers!
  let buffer = bindings.get(binding)
  if (!buffer) bindings.set(binding, (buffer = { block: layout.blockCount++, taken: new Set() }))
  for (let i = 0; i < variable.type.opaques; i++) {
    if (buffer.taken.has(offset + 4 * i))
      throw new CompileError(
        'bad-layout',
        `\`${variable.name}\` overlaps another counter of its binding`,
        variable.at,
      )
    buffer.taken.add(offset + 4 * i)
  }
  return { kind: 'counter', block: buffer.block, offset }
}

function locate(program: Program, layout: FullLayout): void {
  const groups: Record<string, Located[]> = { uniform: [], in: [], out: [] }
  for (const [variable, leaves] of layout.leaves) {
    if (!variable.builtin && layout.places.get(variable)!.kind !== 'counter')
      groups[variable.storage].push({ variable, leaves })
  }
  const columns = ({ type }: Leaf): number => elementCount(type) * innermost(type).columns
  assignLocations(groups.uniform, ({ type }) => Math.max(elementCount(type), 1), MAX_LOCATION)
  assignLocations(groups.in, columns, MAX_LOCATION)
  assignLocations(
    groups.out,
    columns,
    program.stage === 'fragment' && program.main ? DRAW_BUFFERS : MAX_LOCATION,
  )
}

export function layOut(program: Program): FullLayout {
  const layout: FullLayout = {
    places: new Map(),
    leaves: new Map(),
    uniformBytes: 0,
    sharedBytes: 0,
    textureSlots: 0,
    inputSlots: 0,
    outputSlots: 0,
    blockCount: 0,
  }
  const tight = new Shaper('tight')
  const counters = new Map()
  let entries = 0
  for (const variable of program.globals) {
    const { type, storage, qualifiers, at } = variable
    if (storage === 'global') continue
    if (storage !== 'shared' && (entries += countLeaves(type) + type.opaques) > LIMITS.interfaceEntries) {
      throw new CompileError('limit', `the interface has more than ${LIMITS.interfaceEntries} entries`, at)
    }
    let place: Place
    if (storage === 'in' || storage === 'out') place = placePort(program, layout, variable, tight)
    else if (storage === 'shared') {
      place = { kind: 'shared', offset: layout.sharedBytes, shape: tight.shapeOf(type, at) }
      layout.sharedBytes += type.size * 4
    } else if (qualifiers!.block) {
      // A block that leaves its packing to the implementation gets the tightest standard one that its kind can have.
      const packing = storage === 'buffer' && qualifiers!.block !== 'std140' ? 'std430' : 'std140'
      place = {
        kind: 'block',
        block: layout.blockCount,
        shape: new Shaper(packing).shapeOf(innermost(type), at),
      }
      layout.blockCount += elementCount(type)
    } else {
      layout.leaves.set(variable, locatedLeaves(variable, type, tight))
      if (innermost(type).kind === 'counter') place = placeCounter(layout, variable, counters)
      else {
        place = {
          kind: 'uniform',
          offset: layout.uniformBytes,
          shape: tight.shapeOf(type, at),
          slot: layout.textureSlots,
        }
        layout.uniformBytes += type.size * 4
        layout.textureSlots += type.opaques
      }
    }
    if (layout.uniformBytes + layout.sharedBytes > LIMITS.storage * 4) {
      throw new CompileError(
        'limit',
        `uniforms and shared variables hold more than ${LIMITS.storage} numbers`,
        at,
      )
    }
    layout.places.set(variable, place)
  }
  locate(program, layout)
  return layout
}
