// What a shader says about its stage as a whole: `layout(...) in;` and the like, and the rules on its outputs.
import type { Reflection } from '../../ir/module.ts'
import type { Feature } from '../dialect.ts'
import type * as Syntax from '../parse/syntax.ts'
import type { Position } from '../source.ts'
import { readPacking } from './blocks.ts'
import {
  GEOMETRY_INVOCATIONS,
  GEOMETRY_VERTICES,
  isColor,
  WORK_GROUP_INVOCATIONS,
  WORK_GROUP_SIZE,
} from './builtins/variables.ts'
import type { Context } from './context.ts'
import {
  allowKinds,
  allowLayout,
  lastOf,
  LAYOUT,
  layoutValue,
  STORAGE,
  type Qualified,
} from './qualifiers.ts'

type Geometry = NonNullable<Reflection['geometry']>

const INPUT_VERTICES: Record<Geometry['input'], number> = {
  points: 1,
  lines: 2,
  triangles: 3,
  lines_adjacency: 4,
  triangles_adjacency: 6,
}
const INPUTS = /* @__PURE__ */ Object.keys(INPUT_VERTICES)
const OUTPUTS = ['points', 'line_strip', 'triangle_strip']
const AXES = ['local_size_x', 'local_size_y', 'local_size_z']

/** Looks ahead for a geometry shader's primitive, since it sizes inputs that may be declared above it. */
export function countInputVertices(items: Syntax.Statement[]): number {
  for (const item of items) {
    if (item.kind !== 'qualifiers' || !item.qualifiers.some(({ word }) => word === 'in')) continue
    const primitive = item.qualifiers
      .flatMap(({ items }) => items ?? [])
      .find(({ name }) => INPUTS.includes(name))
    if (primitive) return INPUT_VERTICES[primitive.name as Geometry['input']]
  }
  return INPUT_VERTICES.triangles_adjacency
}

function remember(c: Context, key: string, value: string | number | undefined, at: Position): void {
  const earlier = c.stageLayout.get(key)
  if (value === undefined) return
  if (earlier !== undefined && earlier !== value)
    c.error('bad-layout', `the ${key} is already set to ${earlier}`, at)
  c.stageLayout.set(key, value)
}

function boundedValue(c: Context, q: Qualified, name: string, low: number, high: number): number | undefined {
  const value = layoutValue(q, name)
  if (value !== undefined && (value < low || value > high))
    c.error('out-of-range', `\`${name}\` must be from ${low} to ${high}`, q.layout.get(name)!.at)
  return value
}

/** A layout with no variable: `layout(std140) uniform;`, `layout(points) in;`. */
export function setStageLayout(c: Context, q: Qualified, at: Position): void {
  const { storage } = q
  allowKinds(c, q, LAYOUT | STORAGE, 'a declaration without a type')
  if (!storage || !(q.kinds & LAYOUT))
    return void c.error('syntax', 'expected a type and a name after these qualifiers', at)
  if (storage === 'uniform' || storage === 'buffer')
    return void (c.blockDefaults[storage] = readPacking(c, q, storage, {}))
  const allowed: Record<string, Feature> = {}
  if (storage === 'in' && c.mayBe('fragment')) allowed.early_fragment_tests = 'images'
  if (storage === 'in' && c.mayBe('compute')) for (const name of AXES) allowed[name] = 'compute'
  if (c.mayBe('geometry')) {
    for (const name of storage === 'in' ? INPUTS : [...OUTPUTS, 'max_vertices']) allowed[name] = 'geometry'
    if (storage === 'in') allowed.invocations = 'invocations'
  }
  allowLayout(c, q, allowed, `a ${c.settings.stage} shader's \`${storage}\``)

  c.program.earlyFragmentTests ||= q.layout.has('early_fragment_tests')
  remember(c, `${storage}put primitive`, lastOf(q, storage === 'in' ? INPUTS : OUTPUTS), at)
  remember(c, 'number of vertices', boundedValue(c, q, 'max_vertices', 0, GEOMETRY_VERTICES), at)
  remember(c, 'number of invocations', boundedValue(c, q, 'invocations', 1, GEOMETRY_INVOCATIONS), at)
  if (!lastOf(q, AXES)) return
  const [x, y, z] = AXES.map((name, i) => boundedValue(c, q, name, 1, WORK_GROUP_SIZE[i]) ?? 1)
  if (x * y * z > WORK_GROUP_INVOCATIONS)
    c.error('out-of-range', `a work group can have at most ${WORK_GROUP_INVOCATIONS} invocations`, at)
  remember(c, 'work group size', `${x} x ${y} x ${z}`, at)
  c.program.workGroupSize = [x, y, z]
}

function finishGeometry(c: Context, at: Position): void {
  const [input, output, maxVertices, invocations = 1] = [
    'input primitive',
    'output primitive',
    'number of vertices',
    'number of invocations',
  ].map((key) => c.stageLayout.get(key))
  if (!input)
    c.error('missing-layout', 'a geometry shader needs an input primitive, as in `layout(triangles) in;`', at)
  if (output && maxVertices !== undefined)
    c.program.geometry = { input, output, maxVertices, invocations } as Geometry
  else
    c.error(
      'missing-layout',
      'a geometry shader needs an output primitive and a count, as in `layout(triangle_strip, max_vertices = 3) out;`',
      at,
    )
}

function checkColorOutputs(c: Context): void {
  const outputs = c.program.globals.filter(({ storage }) => storage === 'out')
  const own = outputs.filter(({ builtin }) => !builtin)
  const unplaced = own.find(({ qualifiers }) => qualifiers!.location === undefined)
  if (c.dialect.es && own.length > 1 && unplaced) {
    c.error('missing-layout', 'with more than one output, each needs `layout(location = ...)`', unplaced.at)
  }
  const [first, second] = outputs.filter(({ name, written }) => written && isColor(name))
  const other = second ?? own.find(({ written }) => written)
  if (first && other)
    c.error(
      'bad-interface',
      `a shader cannot write to both \`${first.name}\` and \`${other.name}\``,
      other.at,
    )
}

/** `at` is where to report what is missing. */
export function finishStage(c: Context, at: Position): void {
  const { stage } = c.settings
  if (stage === 'fragment' && c.program.invariantAll && !c.dialect.legacy) {
    c.error('wrong-stage', 'a fragment shader cannot have `#pragma STDGL invariant(all)`', at)
  }
  if (stage === 'fragment') checkColorOutputs(c)
  else if (stage === 'geometry') finishGeometry(c, at)
  else if (stage === 'compute' && !c.program.workGroupSize) {
    c.error('missing-layout', 'a compute shader needs a size, as in `layout(local_size_x = 64) in;`', at)
  }
}
