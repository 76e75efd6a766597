// GLSL's types. Each exists once, so `===` compares them, and all have the same fields.
import type { Precision } from '../../ir/module.ts'

export type Scalar = 'float' | 'int' | 'uint' | 'bool'
export type Dimension = '1D' | '2D' | '3D' | 'Cube' | '2DRect' | 'Buffer'

/** What a sampler or an image looks at. `samplerExternalOES` is plain 2D. */
export interface TextureKind {
  dimension: Dimension
  arrayed: boolean
  shadow: boolean
  multisample: boolean
}

export interface Member {
  name: string
  type: Type
  /** How many scalars, and how many samplers and images, the members before this one hold. */
  offset: number
  opaqueOffset: number
  precision: Precision | undefined
  /** Set on the members of a block. */
  qualifiers: MemberQualifiers | undefined
}

/** What a block's member says about itself or inherits from its block. */
export interface MemberQualifiers {
  rowMajor: boolean
  offset: number | undefined
  align: number | undefined
  location: number | undefined
  interpolation: 'flat' | 'noperspective' | undefined
  sampling: 'centroid' | 'sample' | undefined
  invariant: boolean
  /** A sum of `MEMORY` flags. */
  memory: number
}

export interface Type {
  /** 'unknown' is the type of a faulty expression, and never reaches lowering. A block is a 'struct'. */
  kind:
    'void' | 'scalar' | 'vector' | 'matrix' | 'array' | 'struct' | 'sampler' | 'image' | 'counter' | 'unknown'
  /** As GLSL spells it: `vec3`, `mat2x3`, `mat2`, `Lamp[4]`. */
  name: string
  /** Of a scalar, vector or matrix, and of a sampler's or an image's texels. */
  scalar: Scalar | undefined
  /** A scalar is 1 by 1, and a vector has one column. Both are 0 for other kinds. */
  rows: number
  columns: number
  /** What indexing gives: an array's element, a matrix's column or a vector's component. */
  element: Type | undefined
  /** How many of `element` there are. `UNSIZED` for an array that is as long as its buffer. */
  length: number
  members: Member[]
  texture: TextureKind | undefined
  /** How many scalars it flattens to: member by member, element by element, column by column. */
  size: number
  /** How many samplers, images and atomic counters it holds. They do not count toward `size`. */
  opaques: number
  /** How many levels of structs and arrays it has. */
  depth: number
}

export const UNSIZED = 0
export const MEMORY = { readonly: 1, writeonly: 2, coherent: 4, volatile: 8, restrict: 16 } as const

function makeType(
  kind: Type['kind'],
  name: string,
  scalar?: Scalar,
  rows = 0,
  columns = 0,
  element?: Type,
): Type {
  const length = columns > 1 ? columns : rows > 1 ? rows : 0
  const size = rows * columns
  return {
    kind,
    name,
    scalar,
    rows,
    columns,
    element,
    length,
    members: [],
    texture: undefined,
    size,
    opaques: 0,
    depth: 0,
  }
}

function vectorsOf(scalar: Scalar, prefix: string): Type[] {
  const one = makeType('scalar', scalar, scalar, 1, 1)
  return [
    one,
    one,
    ...[2, 3, 4].map((rows) => makeType('vector', `${prefix}vec${rows}`, scalar, rows, 1, one)),
  ]
}

const floats = /* @__PURE__ */ vectorsOf('float', '')
const ints = /* @__PURE__ */ vectorsOf('int', 'i')
const uints = /* @__PURE__ */ vectorsOf('uint', 'u')
const bools = /* @__PURE__ */ vectorsOf('bool', 'b')
const matrices: Type[] = []

/** A vector, or the scalar itself when `size` is 1. */
export function vectorOf(scalar: Scalar, size: number): Type {
  return (scalar === 'float' ? floats : scalar === 'int' ? ints : scalar === 'bool' ? bools : uints)[size]
}

export function matrixOf(columns: number, rows: number): Type {
  const name = columns === rows ? `mat${columns}` : `mat${columns}x${rows}`
  return (matrices[(columns - 2) * 3 + rows - 2] ??= makeType(
    'matrix',
    name,
    'float',
    rows,
    columns,
    floats[rows],
  ))
}

export const VOID = /* @__PURE__ */ makeType('void', 'void')
export const UNKNOWN = /* @__PURE__ */ makeType('unknown', '?')
export const FLOAT = /* @__PURE__ */ vectorOf('float', 1)
export const INT = /* @__PURE__ */ vectorOf('int', 1)
export const UINT = /* @__PURE__ */ vectorOf('uint', 1)
export const BOOL = /* @__PURE__ */ vectorOf('bool', 1)

/** Weak, so that a long-lived process does not keep every length that it ever saw. */
const arrays = /* @__PURE__ */ new WeakMap<Type, Map<number, WeakRef<Type>>>()

export function arrayOf(element: Type, length: number): Type {
  if (element === UNKNOWN) return UNKNOWN
  let byLength = arrays.get(element)
  if (!byLength) arrays.set(element, (byLength = new Map()))
  const known = byLength.get(length)?.deref()
  if (known) return known
  const type = makeType(
    'array',
    element.name.replace(/\[|$/, `[${length || ''}]$&`),
    undefined,
    0,
    0,
    element,
  )
  type.length = length
  type.depth = element.depth + 1
  type.size = element.size * length
  type.opaques = element.opaques * Math.max(length, 1)
  byLength.set(length, new WeakRef(type))
  return type
}

/** Makes a new struct, and fills in its members' offsets. */
export function structOf(name: string, members: Member[]): Type {
  const type = makeType('struct', name)
  type.members = members
  for (const member of members) {
    member.offset = type.size
    member.opaqueOffset = type.opaques
    type.size += member.type.size
    type.opaques += member.type.opaques
    type.depth = Math.max(type.depth, member.type.depth + 1)
  }
  return type
}

export function memberOf(
  name: string,
  type: Type,
  precision?: Precision,
  qualifiers?: MemberQualifiers,
): Member {
  return { name, type, offset: 0, opaqueOffset: 0, precision, qualifiers }
}

const named = /* @__PURE__ */ new Map<string, Type>()

/** The type that a keyword names, whichever version has it. */
export function builtinType(name: string): Type | undefined {
  let type = named.get(name)
  if (!type && (type = parseTypeName(name))) named.set(name, type)
  return type
}

function parseTypeName(name: string): Type | undefined {
  if (name === 'void') return VOID
  if (name === 'float' || name === 'int' || name === 'uint' || name === 'bool') return vectorOf(name, 1)
  const scalar =
    name[0] === 'u' ? 'uint' : name[0] === 'b' ? 'bool' : /^i(?!mage)/.test(name) ? 'int' : 'float'
  if (/^[iub]?vec[2-4]$/.test(name)) return vectorOf(scalar, Number(name.at(-1)))
  if (/^mat[2-4](x[2-4])?$/.test(name)) return matrixOf(Number(name[3]), Number(name.at(-1)))
  if (name === 'atomic_uint') return Object.assign(makeType('counter', name), { opaques: 1 })
  const parts = /^[iu]?(sampler|image)(1D|2DRect|2D|3D|Cube|Buffer|ExternalOES)(MS)?(Array)?(Shadow)?$/.exec(
    name,
  )
  if (!parts) return undefined
  const type = makeType(parts[1] as 'sampler' | 'image', name, scalar)
  const dimension = parts[2] === 'ExternalOES' ? '2D' : (parts[2] as Dimension)
  type.texture = { dimension, multisample: !!parts[3], arrayed: !!parts[4], shadow: !!parts[5] }
  type.opaques = 1
  return type
}

/** The type without any of its array dimensions. */
export function innermost(type: Type): Type {
  while (type.kind === 'array') type = type.element!
  return type
}

/** How many of `innermost(type)` there are. */
export function elementCount(type: Type): number {
  return type.kind === 'array' ? type.length * elementCount(type.element!) : 1
}

/** Whether the type, or any element or member of it, passes the test. */
export function contains(type: Type, test: (type: Type) => boolean, seen?: Set<Type>): boolean {
  if (test(type)) return true
  if (type.kind === 'array') return contains(type.element!, test, seen)
  if (type.kind !== 'struct' || seen?.has(type)) return false
  const visited = (seen ?? new Set<Type>()).add(type)
  return type.members.some((member) => contains(member.type, test, visited))
}

const memberIndices = /* @__PURE__ */ new WeakMap<Type, Map<string, number>>()

/** Where the member of that name is, or -1. */
export function memberIndex(type: Type, name: string): number {
  if (type.members.length <= 16) return type.members.findIndex((member) => member.name === name)
  let indices = memberIndices.get(type)
  if (!indices)
    memberIndices.set(type, (indices = new Map(type.members.map((member, i) => [member.name, i]))))
  return indices.get(name) ?? -1
}
