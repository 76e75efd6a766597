// What to say about a name that nothing declares, and when to say nothing.
import type { Remark, Undeclared } from '../diagnostic.ts'
import { explainWord } from '../parse/cursor.ts'
import { keywordsOf, looksLikeMacro } from '../parse/lexicon.ts'
import type { Position } from '../source.ts'
import { didYouMean, nearest } from '../spelling.ts'
import { builtinFunctionNames, explainFunction } from './builtins/functions.ts'
import { builtinVariableNames, explainVariable } from './builtins/variables.ts'
import type { Context } from './context.ts'
import { faulty } from './nodes.ts'
import type { Expression } from './tree.ts'

type Role = Exclude<Undeclared['role'], 'macro'>

/** Words of HLSL and C that people bring along. */
const FOREIGN = new Map([
  ['lerp', 'mix'],
  ['frac', 'fract'],
  ['atan2', 'atan'],
  ['rsqrt', 'inversesqrt'],
  ['fabs', 'abs'],
  ['ddx', 'dFdx'],
  ['ddy', 'dFdy'],
  ['float2', 'vec2'],
  ['float3', 'vec3'],
  ['float4', 'vec4'],
  ['fmod', 'mod'],
  ['tex2D', 'texture'],
  ['saturate', 'clamp(x, 0.0, 1.0)'],
])

function candidatesFor(c: Context, role: Role): string[] {
  const macros = [...c.input.macros.keys()]
  if (role === 'variable')
    return [
      ...c.scopes.namesOf('variable'),
      ...builtinVariableNames(c),
      ...macros,
      'true',
      'false',
      'discard',
      'break',
      'continue',
    ]
  const keywords = [...keywordsOf(c.dialect)].filter(([, kind]) => kind === 'type').map(([word]) => word)
  const types = [...c.scopes.namesOf('struct'), ...keywords]
  if (role === 'type') return [...types, 'return']
  return [...c.scopes.namesOf('function'), ...builtinFunctionNames(c), ...types, ...macros]
}

/** Whether a macro that the host defines could be the name, or bring a skipped declaration of it to life. */
function couldBeDefined(c: Context, name: string): boolean {
  return looksLikeMacro(name) || c.input.skippedNames.has(name)
}

/** Where a global of that name is declared. */
function findGlobal({ items }: Context, name: string): Position | undefined {
  for (const item of items) {
    if (item.kind === 'function' && item.name === name) return item.at
    if (item.kind !== 'variables') continue
    if (item.type.members && item.type.name.text === name) return item.type.name.at
    for (const declarator of item.declarators) if (declarator.name === name) return declarator.at
  }
  return undefined
}

interface Complaint extends Pick<Undeclared, 'suggestion' | 'isExplained'> {
  code: string
  message: string
  remarks?: Remark[]
}

function complaintAbout(c: Context, role: Role, name: string, at: Position): Complaint {
  if (role === 'qualifier')
    return { code: 'syntax', message: `\`${name}\` is neither a qualifier nor a macro` }
  const code = `unknown-${role}`
  const later = findGlobal(c, name)
  if (later !== undefined && c.reporter.sources.useOf(later) > c.reporter.sources.useOf(at)) {
    const message = `\`${name}\` is declared further down; move it ${role === 'function' ? 'or a prototype ' : ''}above this use`
    return { code, message, remarks: [{ message: 'declared at', at: later }], isExplained: true }
  }
  const known =
    explainWord(name, c.dialect) ??
    (role === 'function' ? explainFunction(c, name) : explainVariable(c, name))
  if (known) return { code: known[0], message: known[1], isExplained: true }
  const suggestion = FOREIGN.get(name) ?? nearest(name, candidatesFor(c, role))
  const hint = suggestion ? `; did you mean \`${suggestion}\`?` : ''
  return { code, message: `no ${role} named \`${name}\`${hint}`, suggestion }
}

const needOfMacro = (name: string): string =>
  `\`${name}\` is not declared, so a macro must supply it at run time`

function noteUnrunnable({ reporter }: Context, name: string): void {
  reporter.unrunnable ??= `${needOfMacro(name)}; give it with the \`defines\` option`
}

function defer(c: Context, role: Role, name: string, at: Position): void {
  const { reporter, input } = c
  const { code, message, remarks, ...facts } = complaintAbout(c, role, name, at)
  const followsGap = reporter.sources.useOf(at) > input.hostGapAt
  const isSkipped = input.skippedNames.has(name)
  reporter.defer({ name, role, followsGap, isSkipped, ...facts }, code, message, at, remarks)
  noteUnrunnable(c, name)
}

export function undeclared(c: Context, role: Role, name: string, at: Position): Expression {
  const { reporter, settings, input } = c
  const isNew = !c.excused.has(name)
  const gapIsFault = input.hasGap && input.hostGapAt === Infinity
  if (settings.deferNames && !settings.isChunk && !gapIsFault) {
    c.missing ??= name
    if (isNew) defer(c, role, name, at)
  } else if (settings.isChunk || input.hasGap) {
    c.missing ??= name
  } else if (settings.runtimeDefines && couldBeDefined(c, name)) {
    c.missing ??= name
    if (isNew) {
      reporter.warn('runtime-define', needOfMacro(name) + didYouMean(name, input.macros.keys()), at)
      noteUnrunnable(c, name)
    }
  } else if (isNew) {
    const { code, message, remarks } = complaintAbout(c, role, name, at)
    c.error(code, message, at, remarks)
  }
  c.excused.add(name)
  return faulty(at)
}
