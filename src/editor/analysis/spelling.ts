// Declarations as GLSL, for showing to a person.
import type { Overload } from '../../compiler/check/overloads.ts'
import type { Entry } from '../../compiler/check/scope.ts'
import type { Variable } from '../../compiler/check/tree.ts'
import type { Member, Type } from '../../compiler/check/types.ts'
import { spell } from '../../compiler/preprocess/definitions.ts'
import type { Macro } from '../../compiler/preprocess/macros.ts'
import { manualOf } from './manual.ts'
import type { Meaning } from './meaning.ts'

/** An array's sizes go after the name, as people write them. */
export function spellTyped({ type, name }: { type: Type; name: string }): string {
  return name ? type.name.replace(/\[|$/, (bracket) => ` ${name}${bracket}`) : type.name
}

function spellValue({ type, value }: Variable): string {
  if (!value || (type.kind !== 'scalar' && type.kind !== 'vector')) return ''
  const parts = value.map((part) => {
    if (type.scalar === 'bool') return String(!!part)
    return type.scalar === 'float' ? String(Number(part.toPrecision(7))).replace(/^-?\d+$/, '$&.0') : part
  })
  return ` = ${type.kind === 'scalar' ? parts[0] : `${type.name}(${parts.join(', ')})`}`
}

function spellVariable(variable: Variable, typed: Variable | Member = variable): string {
  const { storage, direction } = variable
  const qualifier = direction ?? (storage === 'local' || storage === 'global' ? '' : storage)
  return `${qualifier} ${spellTyped(typed)}${spellValue(variable)}`.trimStart()
}

function spellEntry({ kind, name, type, variable, member }: Entry): string {
  if (variable) return spellVariable(variable, variable.type.members[member])
  if (!type) return `${kind} ${name}`
  return `struct ${name} {\n${type.members.map((one) => `  ${spellTyped(one)};\n`).join('')}}`
}

export function spellParameters({ name, parameters, directions, func }: Overload): string[] {
  const names = func?.parameters.map((one) => one.name) ?? manualOf(name, parameters.length)?.parameters
  return parameters.map((type, at) => {
    const direction = directions[at] === 'in' ? '' : `${directions[at]} `
    return direction + spellTyped({ type, name: names?.[at] ?? '' })
  })
}

export function spellMacroHead({ name, parameters }: Macro): string {
  return parameters ? `${name}(${[...parameters.keys()].join(', ')})` : name
}

/** One declaration, or one for each overload. */
export function spellMeaning(meaning: Meaning): string[] {
  switch (meaning.kind) {
    case 'entry':
      return [spellEntry(meaning.entry)]
    case 'builtin':
      return [spellVariable(meaning.variable)]
    case 'function':
      return meaning.overloads.map(
        (one) => `${one.returns.name} ${meaning.name}(${spellParameters(one).join(', ')})`,
      )
    case 'member':
      return [spellTyped(meaning.member)]
    case 'swizzle':
      return [spellTyped(meaning)]
    case 'macro':
      return [`#define ${spellMacroHead(meaning.macro)} ${spell(meaning.macro.body)}`.trimEnd()]
  }
}

/** What a built-in function does, in a line. */
export function summaryOf({ name, parameters, func }: Overload): string | undefined {
  return func ? undefined : manualOf(name, parameters.length)?.summary
}
