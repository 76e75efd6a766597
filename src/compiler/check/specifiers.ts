// From a type as written to a `Type`: structs, array sizes and precision.
import type { Precision } from '../../ir/module.ts'
import { CompileError } from '../diagnostic.ts'
import { LIMITS } from '../limits.ts'
import type * as Syntax from '../parse/syntax.ts'
import type { Position } from '../source.ts'
import { checkInteger } from './constants.ts'
import type { Context } from './context.ts'
import { allowKinds, PRECISION, readQualifiers, type Qualified } from './qualifiers.ts'
import {
  arrayOf,
  builtinType,
  innermost,
  memberOf,
  structOf,
  UNKNOWN,
  UNSIZED,
  VOID,
  type Member,
  type Type,
} from './types.ts'
import { checkStructLevels } from './webgl.ts'
import { undeclared } from './undeclared.ts'

export function withinLimits(type: Type, at: Position): Type {
  if (type.size + type.opaques > LIMITS.typeSize)
    throw new CompileError('limit', `\`${type.name}\` holds more than ${LIMITS.typeSize} numbers`, at)
  if (type.depth > LIMITS.typeDepth)
    throw new CompileError('limit', `structs and arrays nest more than ${LIMITS.typeDepth} deep`, at)
  return type
}

export function sizedArray(element: Type, length: number, at: Position): Type {
  return withinLimits(arrayOf(element, length), at)
}

export function applySizes(c: Context, type: Type, sizes: Syntax.Size[] | undefined): Type {
  if (!sizes) return type
  for (const { at, length: node } of sizes.toReversed()) {
    const length = node ? checkInteger(c, node, "an array's size", 1) : UNSIZED
    if (type === VOID) c.error('bad-type', 'an array cannot hold `void`', at)
    const isFit =
      type !== VOID && (type.kind !== 'array' || c.require('arraysOfArrays', 'an array of arrays', at))
    type = length !== undefined && isFit ? sizedArray(type, length, at) : UNKNOWN
  }
  return type
}

export function hasOpenSize(type: Type): boolean {
  return type.kind === 'array' && (type.length === UNSIZED || hasOpenSize(type.element!))
}

export function resolveType(c: Context, { name: token, members, sizes }: Syntax.TypeSpecifier): Type {
  const { kind, text: name, at } = token
  let type = UNKNOWN
  if (kind === 'type') type = builtinType(name)!
  else if (members) type = defineStruct(c, kind === 'name' ? name : '', members, at)
  else {
    const entry = c.use(name)
    if (!entry) undeclared(c, 'type', name, at)
    else if (entry.kind === 'struct') type = entry.type!
    else c.error('wrong-kind', `\`${name}\` is a ${entry.kind}, not a type`, at)
  }
  return applySizes(c, type, sizes)
}

/** The type if a value can have it, or else `UNKNOWN` after an error. `what` starts the message. */
export function requireComplete(c: Context, type: Type, what: string, at: Position): Type {
  if (type === VOID) c.error('bad-type', `${what} cannot be \`void\``, at)
  else if (hasOpenSize(type)) c.error('bad-array', `${what} needs a size in its brackets`, at)
  else return type
  return UNKNOWN
}

/** Reads the members of a struct or a block. `finish` applies the rules of one or the other. */
export function readMembers(
  c: Context,
  nodes: Syntax.Variables[],
  finish: (member: Member, q: Qualified, node: Syntax.Declarator) => void,
): Member[] {
  const members = new Map<string, Member>()
  for (const node of nodes) {
    if (node.type.members && c.dialect.version !== 110)
      c.error('bad-type', 'a struct cannot be defined inside a struct or a block; define it above', node.at)
    const q = readQualifiers(c, node.qualifiers)
    const base = resolveType(c, node.type)
    const precision = precisionOf(c, base, q, node.type.name.at)
    for (const declarator of node.declarators) {
      const { name, at, sizes } = declarator
      const member = memberOf(name, applySizes(c, base, sizes), precision)
      if (members.has(name)) c.error('redeclared', `there is already a member \`${name}\``, at)
      finish(member, q, declarator)
      members.set(name, member)
      c.settings.observer?.member?.(member, at)
    }
  }
  return [...members.values()]
}

function defineStruct(c: Context, name: string, nodes: Syntax.Variables[], at: Position): Type {
  const members = readMembers(c, nodes, (member, q, { at }) => {
    allowKinds(c, q, PRECISION, "a struct's member")
    c.checkName(member.name, at)
    member.type = requireComplete(c, member.type, 'a member', at)
    const { kind, name } = innermost(member.type)
    if (kind === 'counter' || kind === 'image') c.error('opaque', `a struct cannot hold \`${name}\``, at)
  })
  const type = withinLimits(structOf(name || 'struct', members), at)
  checkStructLevels(c, type, at)
  if (name) c.declare('struct', name, at).type = type
  return type
}

/** The keyword under which a type's default precision is filed. */
function precisionKey(type: Type): string | undefined {
  if (type.rows === 0) return type.opaques > 0 && type.kind !== 'struct' ? type.name : undefined
  return type.scalar === 'float' ? 'float' : type.scalar === 'bool' ? undefined : 'int'
}

function predeclaredPrecision(c: Context, key: string): Precision | undefined {
  const isFragment = c.settings.stage === 'fragment'
  if (key === 'float') return isFragment ? undefined : 'highp'
  if (key === 'int') return isFragment ? 'mediump' : 'highp'
  return key === 'atomic_uint' ? 'highp' : /^sampler(2D|Cube|ExternalOES)$/.test(key) ? 'lowp' : undefined
}

/** The precision of something declared with this type, which in GLSL ES it must have. */
export function precisionOf(c: Context, declared: Type, q: Qualified, at: Position): Precision | undefined {
  const type = innermost(declared)
  const key = precisionKey(type)
  if (q.precision && type !== UNKNOWN && (!key || (type.kind === 'counter' && q.precision !== 'highp'))) {
    c.error('bad-qualifier', `\`${type.name}\` cannot be \`${q.precision}\``, at)
  }
  if (!key || !c.dialect.es) return undefined
  const precision = q.precision ?? c.scopes.find(key)?.precision ?? predeclaredPrecision(c, key)
  if (!precision && !c.settings.isChunk && !c.input.hasGap && !c.excused.has(`precision ${key}`)) {
    c.excused.add(`precision ${key}`)
    const message = `\`${key}\` has no default precision here; add \`precision highp ${key};\` above`
    if (c.settings.missingPrecision === 'warning') c.reporter.warn('missing-precision', message, at)
    else c.error('missing-precision', message, at)
  }
  return precision
}

export function setDefaultPrecision(
  c: Context,
  { type: specifier, precision, at }: Syntax.DefaultPrecision,
): void {
  const type = resolveType(c, specifier)
  if (type === UNKNOWN) return void c.excused.add('precision float')
  if (
    precisionKey(type) !== type.name ||
    type.kind === 'array' ||
    (type.kind === 'counter' && precision !== 'highp')
  ) {
    c.error(
      'bad-qualifier',
      `a default precision is for \`float\`, \`int\`, a sampler or an image, not \`${type.name}\``,
      specifier.name.at,
    )
  } else c.scopes.add('precision', type.name, at).precision = precision as Precision
}
