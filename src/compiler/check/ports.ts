// The rules for a stage's inputs and outputs.
import type * as Syntax from '../parse/syntax.ts'
import type { Position } from '../source.ts'
import { findBuiltinVariable } from './builtins/variables.ts'
import type { Context } from './context.ts'
import { isInteger } from './conversions.ts'
import { noQualifiers } from './nodes.ts'
import {
  allowKinds,
  allowLayout,
  INTERPOLATION,
  INVARIANT,
  LAYOUT,
  layoutValue,
  PRECISE,
  PRECISION,
  SAMPLING,
  STORAGE,
  type Qualified,
} from './qualifiers.ts'
import { sizedArray } from './specifiers.ts'
import type { Variable } from './tree.ts'
import { contains, innermost, UNKNOWN, type MemberQualifiers, type Type } from './types.ts'
import { undeclared } from './undeclared.ts'

type Direction = 'in' | 'out'

const nameOf = (c: Context, direction: Direction): string => `a ${c.settings.stage} shader's ${direction}put`

/** Whether it goes from one stage to another, and is neither an attribute nor a colour. */
export function isVarying(c: Context, direction: Direction): boolean {
  return c.settings.isChunk || c.settings.stage !== (direction === 'in' ? 'vertex' : 'fragment')
}

function mayBeInvariant(c: Context, direction: Direction): boolean {
  return direction === 'out' || (c.dialect.legacy && isVarying(c, direction))
}

/** A geometry shader's input has an element for each vertex of its primitive. */
export function sizeForVertices(c: Context, type: Type, at: Position): Type {
  if (type === UNKNOWN) return type
  if (type.kind !== 'array')
    return c.error(
      'bad-interface',
      "a geometry shader's input must be an array, with an element for each vertex",
      at,
    ).type
  if (type.length && type.length !== c.inputVertices && !c.settings.isChunk) {
    c.error('bad-interface', `the input primitive has ${c.inputVertices} vertices, not ${type.length}`, at)
  }
  return sizedArray(type.element!, type.length || c.inputVertices, at)
}

/** What is wrong with the type for an input or an output, as the end of a sentence. */
function typeFault(c: Context, type: Type, direction: Direction, inBlock: boolean): string | undefined {
  const element = innermost(type)
  const { es, version } = c.dialect
  const isNested = type.element?.kind === 'array'
  if (contains(type, (part) => part.scalar === 'bool')) return 'hold a boolean'
  if (!c.has.modern && element.scalar !== 'float') return `be \`${element.name}\` in GLSL ${c.dialect.name}`
  if (!isVarying(c, direction)) {
    if (element.kind === 'struct') return 'be a struct'
    if (direction === 'in') return type !== element && (es || version < 150) ? 'be an array' : undefined
    return element.kind === 'matrix' ? 'be a matrix' : isNested && es ? 'be an array of arrays' : undefined
  }
  if (!es || inBlock) return undefined
  if (isNested || (type !== element && element.kind === 'struct'))
    return `be an array of ${isNested ? 'arrays' : 'structs'}`
  return element.members.some((member) => member.type.depth > 0)
    ? 'be a struct that holds an array or a struct'
    : undefined
}

export function checkPortType(
  c: Context,
  type: Type,
  direction: Direction,
  qualifiers: MemberQualifiers,
  inBlock: boolean,
  at: Position,
): void {
  if (innermost(type) === UNKNOWN) return
  const { stage, isChunk } = c.settings
  const fault = typeFault(c, type, direction, inBlock)
  const needsFlat =
    direction === 'in'
      ? stage === 'fragment'
      : stage === 'vertex' && [130, 140, 300].includes(c.dialect.version)
  if (fault) c.error('bad-interface', `${nameOf(c, direction)} cannot ${fault}`, at)
  else if (needsFlat && !isChunk && qualifiers.interpolation !== 'flat' && contains(type, isInteger)) {
    c.error('bad-interface', `integers cannot be interpolated; add \`flat\` before \`${direction}\``, at)
  }
}

/** Takes what a variable, a block or a block's member says about its interpolation and location. */
export function readPortQualifiers(
  c: Context,
  q: Qualified,
  direction: Direction,
  into: MemberQualifiers,
): void {
  const what = nameOf(c, direction)
  const varying = isVarying(c, direction)
  const kinds = STORAGE | PRECISION | PRECISE | LAYOUT | (varying ? INTERPOLATION | SAMPLING : 0)
  allowKinds(c, q, mayBeInvariant(c, direction) ? kinds | INVARIANT : kinds, what)
  allowLayout(
    c,
    q,
    { location: varying && !c.settings.isChunk ? 'varyingLocations' : 'attributeLocations' },
    what,
  )
  into.location = layoutValue(q, 'location')
  if (q.interpolation) into.interpolation = q.interpolation === 'smooth' ? undefined : q.interpolation
  into.sampling = q.sampling ?? into.sampling
  into.invariant ||= (q.kinds & INVARIANT) !== 0
}

export function qualifyPort(c: Context, variable: Variable, q: Qualified): void {
  const direction = variable.storage as Direction
  const { type, at } = variable
  readPortQualifiers(c, q, direction, (variable.qualifiers = noQualifiers()))
  const isPerVertex = direction === 'in' && c.settings.stage === 'geometry'
  checkPortType(c, isPerVertex ? (type.element ?? type) : type, direction, variable.qualifiers, false, at)
  // Either stage could include a chunk, so it may write to a `varying`.
  if (c.settings.isChunk && q.storage === 'varying') variable.readonly = false
}

const DEPTH_LAYOUTS = {
  depth_any: 'conservativeDepth',
  depth_greater: 'conservativeDepth',
  depth_less: 'conservativeDepth',
  depth_unchanged: 'conservativeDepth',
} as const

/** Desktop GLSL declares a few built-ins again, to qualify or size them. Says whether this is such a declaration. */
export function redeclareBuiltin(c: Context, { name, type, storage, at }: Variable, q: Qualified): boolean {
  if (!c.has.modernDesktop || !/^gl_(FragCoord|FragDepth|ClipDistance)$/.test(name)) return false
  const builtin = findBuiltinVariable(c, name, at)
  if (builtin?.storage !== storage || innermost(builtin.type) !== innermost(type)) return false
  allowLayout(c, q, name === 'gl_FragDepth' ? DEPTH_LAYOUTS : {}, `\`${name}\``)
  return true
}

/** `invariant a, b;` and `precise a, b;`. */
export function requalify(c: Context, { names }: Syntax.Requalification, q: Qualified): void {
  if (q.kinds & ~(PRECISE | INVARIANT)) {
    const [{ text, at }] = names
    for (const name of names) c.excused.add(name.text)
    if (c.scopes.find(text)?.kind !== 'struct') c.error('syntax', `expected a type before \`${text}\``, at)
    return
  }
  if (c.body) allowKinds(c, q, PRECISE, 'a variable named inside a function')
  for (const { text: name, at } of names) {
    const variable = c.use(name)?.variable ?? findBuiltinVariable(c, name, at)
    if (!variable) undeclared(c, 'variable', name, at)
    if (!variable || !(q.kinds & INVARIANT)) continue
    const { storage, builtin, referenced } = variable
    const isPort = (storage === 'in' || storage === 'out') && mayBeInvariant(c, storage)
    if (!isPort || (builtin && storage === 'in' && !/^gl_(Frag|Point)Coord$/.test(name)))
      c.error('bad-qualifier', `\`${name}\` cannot be \`invariant\``, at)
    else if (referenced)
      c.error('bad-qualifier', `\`${name}\` must be made \`invariant\` before it is used`, at)
    else variable.qualifiers!.invariant = true
  }
}
