// Interface blocks: `uniform`, `buffer`, `in` and `out`.
import type { Block } from '../../ir/module.ts'
import type { Feature } from '../dialect.ts'
import type * as Syntax from '../parse/syntax.ts'
import { findBuiltinVariable } from './builtins/variables.ts'
import type { Context } from './context.ts'
import { noQualifiers, variableOf } from './nodes.ts'
import { checkPortType, isVarying, readPortQualifiers, sizeForVertices } from './ports.ts'
import {
  ACCESS,
  allowKinds,
  allowLayout,
  INVARIANT,
  lastOf,
  LAYOUT,
  layoutValue,
  PRECISION,
  readQualifiers,
  STORAGE,
  type Qualified,
} from './qualifiers.ts'
import { applySizes, readMembers, requireComplete, withinLimits } from './specifiers.ts'
import type { Qualifiers } from './tree.ts'
import { MEMORY, structOf, UNKNOWN, UNSIZED, type Member } from './types.ts'
import { globalStorage } from './variables.ts'
import { warnWebGL } from './webgl.ts'

type Memory = 'uniform' | 'buffer'

const MAJORS = { row_major: 'always', column_major: 'always' } as const
const PACKINGS: Block['layout'][] = ['std140', 'std430', 'shared', 'packed']

function isRowMajor(q: Qualified, otherwise: boolean): boolean {
  const major = lastOf(q, ['row_major', 'column_major'])
  return major ? major === 'row_major' : otherwise
}

/** The packing and matrix order of a block, or of the blocks that follow a `layout(...) uniform;`. */
export function readPacking(
  c: Context,
  q: Qualified,
  storage: Memory,
  more: Record<string, Feature>,
): Context['blockDefaults'][Memory] {
  const packings = {
    std140: 'always',
    shared: 'always',
    packed: 'always',
    ...(storage === 'buffer' && { std430: 'always' }),
  } as const
  allowLayout(c, q, { ...MAJORS, ...packings, ...more } as Record<string, Feature>, `a \`${storage}\` block`)
  const packing = lastOf(q, PACKINGS)
  if (packing === 'shared' || packing === 'packed') {
    warnWebGL(c, `\`${packing}\` blocks; write \`std140\``, q.layout.get(packing)!.at)
  }
  const defaults = c.blockDefaults[storage]
  return { packing: packing ?? defaults.packing, rowMajor: isRowMajor(q, defaults.rowMajor) }
}

function readAlign(c: Context, q: Qualified): number | undefined {
  const align = layoutValue(q, 'align')
  if (align === undefined || (align > 0 && (align & (align - 1)) === 0)) return align
  c.error('bad-layout', '`align` must be a power of two', q.layout.get('align')!.at)
  return undefined
}

function qualifyMemoryBlock(c: Context, q: Qualified, storage: Memory, into: Qualifiers): void {
  allowKinds(c, q, STORAGE | LAYOUT | (storage === 'buffer' ? ACCESS : 0), `a \`${storage}\` block`)
  const { packing, rowMajor } = readPacking(c, q, storage, { binding: 'bindings', align: 'enhancedLayouts' })
  Object.assign(into, {
    block: packing,
    rowMajor,
    binding: layoutValue(q, 'binding'),
    align: readAlign(c, q),
    memory: q.memory,
  })
}

function qualifyMemoryMember(c: Context, member: Member, q: Qualified, storage: Memory): void {
  const what = `a member of a \`${storage}\` block`
  const qualifiers = member.qualifiers!
  allowKinds(c, q, STORAGE | LAYOUT | PRECISION | (storage === 'buffer' ? ACCESS : 0), what)
  allowLayout(c, q, { ...MAJORS, offset: 'enhancedLayouts', align: 'enhancedLayouts' }, what)
  qualifiers.rowMajor = isRowMajor(q, qualifiers.rowMajor)
  qualifiers.offset = layoutValue(q, 'offset')
  qualifiers.align = readAlign(c, q) ?? qualifiers.align
  qualifiers.memory |= q.memory
  c.hasWriteonly ||= (qualifiers.memory & MEMORY.writeonly) !== 0
}

/** `gl_PerVertex` is declared again to say which of its members are used, which changes nothing here. */
function redeclarePerVertex(c: Context, { members, instance, at }: Syntax.Block, storage: string): void {
  const isRight =
    storage === 'in'
      ? instance?.name === 'gl_in' && c.mayBe('geometry')
      : storage === 'out' && !instance && isVarying(c, storage)
  if (!isRight)
    return void c.error(
      'bad-block',
      "`gl_PerVertex` is an output without an instance name, or a geometry shader's `gl_in[]`",
      at,
    )
  for (const { qualifiers, declarators } of members) {
    const isInvariant = (readQualifiers(c, qualifiers).kinds & INVARIANT) !== 0
    for (const { name, at } of declarators) {
      if (!/^gl_(Position|PointSize|C(lip|ull)Distance)$/.test(name))
        c.error('bad-block', `\`gl_PerVertex\` has no member \`${name}\``, at)
      const builtin = isInvariant && storage === 'out' && findBuiltinVariable(c, name, at)
      if (builtin) builtin.qualifiers!.invariant = true
    }
  }
}

export function declareBlock(c: Context, node: Syntax.Block): void {
  const { name, at, instance } = node
  const q = readQualifiers(c, node.qualifiers)
  if (!/^(uniform|buffer|in|out)$/.test(q.storage ?? ''))
    return void c.error('bad-block', 'a block must be `uniform`, `buffer`, `in` or `out`', at)
  const storage = q.storage as Memory | 'in' | 'out'
  const isPort = storage === 'in' || storage === 'out'
  if (
    c.require(isPort ? 'ioBlocks' : 'uniformBlocks', `an \`${storage}\` block`.replace('an `u', 'a `u'), at)
  )
    globalStorage(c, q, at)
  if (name === 'gl_PerVertex') return redeclarePerVertex(c, node, storage)
  const qualifiers = noQualifiers()
  qualifiers.block = 'shared'
  if (!isPort) qualifyMemoryBlock(c, q, storage, qualifiers)
  else if (isVarying(c, storage)) readPortQualifiers(c, q, storage, qualifiers)
  else c.error('bad-block', `a ${c.settings.stage} shader's ${storage}puts cannot be in a block`, at)

  const last = node.members.at(-1)!.declarators.at(-1)
  const positions: number[] = []
  const members = readMembers(c, node.members, (member, q, declarator) => {
    const { at } = declarator
    positions.push(at)
    member.qualifiers = { ...qualifiers, location: undefined }
    if (instance) c.checkName(member.name, at)
    if (q.storage && q.storage !== storage)
      c.error('bad-qualifier', `a member of this block cannot be \`${q.storage}\``, at)
    if (member.type.opaques > 0)
      member.type = c.error('opaque', `a block cannot hold a \`${member.type.name}\``, at).type
    const isOpen =
      storage === 'buffer' &&
      declarator === last &&
      member.type.kind === 'array' &&
      member.type.length === UNSIZED
    if (requireComplete(c, isOpen ? member.type.element! : member.type, `\`${member.name}\``, at) === UNKNOWN)
      member.type = UNKNOWN
    if (!isPort) return qualifyMemoryMember(c, member, q, storage)
    readPortQualifiers(c, q, storage, member.qualifiers)
    checkPortType(c, member.type, storage, member.qualifiers, true, at)
  })
  const located = members.filter((member) => member.qualifiers!.location !== undefined).length
  if (qualifiers.location === undefined && located > 0 && located < members.length) {
    c.error('missing-layout', 'a block without a location needs one on all its members or on none', at)
  }

  // Desktop drivers let an instance have its block's name.
  const isNamesake = !c.dialect.es && instance?.name === name
  if (c.blockNames.has(`${storage} ${name}`) || (c.scopes.find(name)?.kind !== 'block' && !isNamesake))
    c.declare('block', name, at)
  c.blockNames.add(`${storage} ${name}`)
  let type = applySizes(c, withinLimits(structOf(name, members), at), instance?.sizes)
  const isPerVertex = storage === 'in' && c.settings.stage === 'geometry'
  if (isPerVertex) type = sizeForVertices(c, type, at)
  if (c.dialect.es && (instance?.sizes?.length ?? 0) > (isPerVertex ? 2 : 1)) {
    c.error('bad-block', 'in GLSL ES, an array of blocks can have only one dimension', at)
  }
  const variable = variableOf(
    instance?.name ?? '',
    requireComplete(c, type, 'an array of blocks', at),
    storage,
    instance?.at ?? at,
  )
  variable.qualifiers = qualifiers
  if (variable.type !== UNKNOWN) c.program.globals.push(variable)
  if (instance)
    Object.assign(c.declare('variable', instance.name, instance.at), { variable, type: variable.type })
  else
    members.forEach(({ name }, member) =>
      Object.assign(c.declare('variable', name, positions[member]), {
        variable,
        member,
        type: variable.type,
      }),
    )
}
