// Writes down what another stage must agree with. The rules of each version are applied here, so that
// the check at run time only has to compare.
import type { Declared, Linkage } from '../../ir/module.ts'
import type { Program, Variable } from '../check/tree.ts'
import { elementCount, innermost, type Member, type Type } from '../check/types.ts'
import { versionName } from '../dialect.ts'
import { perVertexType, publicName, type FullLayout } from './place.ts'

/** The version is compared as if it were a uniform of this name. */
const VERSION = '#version'

/** What of a member, beside its name and type, is a part of its struct's identity. */
type Prefix = (member: Member) => string

/** A type's text with its members. A struct is spelt out only the first time, which keeps the text short. */
function spellType(type: Type, prefix: Prefix, seen = new Set<Type>()): string {
  const struct = innermost(type)
  if (struct.kind !== 'struct' || seen.has(struct))
    return type.kind === 'array' ? `${struct.name}${sizesOf(type)}` : type.name
  seen.add(struct)
  const members = struct.members.map(
    (member) => `${prefix(member)}${spellType(member.type, prefix, seen)} ${member.name};`,
  )
  return `${struct.name} { ${members.join(' ')} }${sizesOf(type)}`
}

function sizesOf(type: Type): string {
  return type.kind === 'array' ? `[${type.length || ''}]${sizesOf(type.element!)}` : ''
}

const spaced = (word: string | false | undefined): string => (word ? `${word} ` : '')

function declarePort(program: Program, variable: Variable): Declared {
  const { es, version } = program
  const { interpolation, invariant, location } = variable.qualifiers!
  const interpolationCounts = es || version < 440
  const prefix: Prefix = ({ qualifiers }) => spaced(interpolationCounts && qualifiers?.interpolation)
  const declared: Declared = {
    name: publicName(variable),
    type: spellType(perVertexType(program, variable), prefix),
  }
  if (interpolationCounts && version > 120) declared.interpolation = interpolation ?? 'smooth'
  if (version === 100) declared.invariant = invariant || (program.invariantAll && variable.storage === 'out')
  if (location !== undefined) declared.location = location
  if (variable.storage === 'in' && variable.referenced) declared.required = true
  return declared
}

function declareUniform({ version }: Program, variable: Variable, layout: FullLayout): Declared {
  const { name, type, precision, value, referenced } = variable
  const { location, binding, imageFormat, offset } = variable.qualifiers!
  // GLSL ES 1.00 minds a difference in precision only where both stages use the uniform.
  const precisionCounts = version > 100 || referenced
  const declared: Declared = { name, type: spellType(type, () => '') }
  const precisions =
    innermost(type).kind === 'struct'
      ? layout.leaves.get(variable)!.map((leaf) => leaf.precision)
      : [precision]
  if (precisionCounts && precisions.some(Boolean)) declared.precision = precisions.slice(0, 64).join(' ')
  if (location !== undefined) {
    declared.location = location
    declared.locations = layout.leaves.get(variable)!.reduce((sum, leaf) => sum + elementCount(leaf.type), 0)
  }
  if (binding !== undefined) declared.binding = binding
  if (offset !== undefined) declared.offset = offset
  if (imageFormat) declared.format = imageFormat
  if (value) declared.value = value.join(', ')
  return declared
}

function declareBlock(variable: Variable): Declared[] {
  const { name, type, storage } = variable
  const { block: layout, binding } = variable.qualifiers!
  const struct = innermost(type)
  const prefix: Prefix = ({ qualifiers }) =>
    spaced(qualifiers?.rowMajor && 'row_major') + spaced(qualifiers?.offset?.toString())
  const declared: Declared = {
    name: `${storage} ${struct.name}`,
    type: spellType(type, prefix),
    layout,
    instance: !!name,
  }
  if (binding !== undefined) declared.binding = binding
  // Without an instance name, its members share one space of names with all the stages' uniforms.
  return [
    declared,
    ...(name
      ? []
      : struct.members.map((member) => ({ name: member.name, type: `a member of ${struct.name}` }))),
  ]
}

export function linkageOf(program: Program, layout: FullLayout): Linkage {
  // Desktop versions mix with one another, and ES versions with nothing.
  const value = program.es ? versionName(program.version, true) : 'a desktop version'
  const linkage: Linkage = { inputs: [], outputs: [], uniforms: [{ name: VERSION, type: '', value }] }
  for (const variable of program.globals) {
    const { storage, builtin, qualifiers, name } = variable
    if (builtin) {
      // In GLSL ES 1.00, these can be invariant only if what they are made from is.
      const source =
        name === 'gl_FragCoord' ? 'gl_Position' : name === 'gl_PointCoord' ? 'gl_PointSize' : name
      if (program.version !== 100 || !/^gl_P(osition|ointSize)$/.test(source)) continue
      const isInvariant = qualifiers!.invariant || (program.invariantAll && storage === 'out')
      const declared = { name: `invariant ${source}`, type: '' }
      if (isInvariant && storage === 'in') linkage.inputs.push({ ...declared, required: true })
      else if (isInvariant) linkage.outputs.push(declared)
    } else if (storage === 'in' && program.stage !== 'vertex')
      linkage.inputs.push(declarePort(program, variable))
    else if (storage === 'out' && program.stage !== 'fragment')
      linkage.outputs.push(declarePort(program, variable))
    else if (storage === 'uniform' && !qualifiers!.block)
      linkage.uniforms.push(declareUniform(program, variable, layout))
    else if (storage === 'uniform' || storage === 'buffer')
      for (const declared of declareBlock(variable)) linkage.uniforms.push(declared)
  }
  return linkage
}

/** For a stage whose version and default precisions came from its host, which would give the other stages the same. */
export function loosen(linkage: Linkage): void {
  linkage.uniforms = linkage.uniforms.filter(({ name }) => name !== VERSION)
  for (const uniform of linkage.uniforms) delete uniform.precision
}
