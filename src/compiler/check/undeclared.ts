// What to say about a name that nothing declares, and when to say nothing.
import { explainWord } from '../parse/cursor.ts'
import { keywordsOf, looksLikeMacro } from '../parse/lexicon.ts'
import type { Position } from '../source.ts'
import { didYouMean } from '../spelling.ts'
import { builtinFunctionNames, explainFunction } from './builtins/functions.ts'
import { builtinVariableNames, explainVariable } from './builtins/variables.ts'
import type { Context } from './context.ts'
import { faulty } from './nodes.ts'
import type { Expression } from './tree.ts'

type Role = 'variable' | 'function' | 'type' | 'qualifier'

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

function report(c: Context, role: Role, name: string, at: Position): Expression {
  if (role === 'qualifier') return c.error('syntax', `\`${name}\` is neither a qualifier nor a macro`, at)
  const later = findGlobal(c, name)
  if (later !== undefined && c.reporter.sources.useOf(later) > c.reporter.sources.useOf(at)) {
    const message = `\`${name}\` is declared further down; move it ${role === 'function' ? 'or a prototype ' : ''}above this use`
    return c.error(`unknown-${role}`, message, at, [{ message: 'declared at', at: later }])
  }
  const known =
    explainWord(name, c.dialect) ??
    (role === 'function' ? explainFunction(c, name) : explainVariable(c, name))
  if (known) return c.error(...known, at)
  const hint = FOREIGN.has(name)
    ? `; did you mean \`${FOREIGN.get(name)}\`?`
    : didYouMean(name, candidatesFor(c, role))
  return c.error(`unknown-${role}`, `no ${role} named \`${name}\`${hint}`, at)
}

export function undeclared(c: Context, role: Role, name: string, at: Position): Expression {
  const { reporter, settings } = c
  if (settings.isChunk || c.input.hasGap || (settings.runtimeDefines && couldBeDefined(c, name))) {
    c.missing ??= name
    if (!settings.isChunk && !c.input.hasGap && !c.excused.has(name)) {
      const message = `\`${name}\` is not declared, so a macro must supply it at run time`
      reporter.warn('runtime-define', message + didYouMean(name, c.input.macros.keys()), at)
      reporter.unrunnable ??= `${message}; give it with the \`defines\` option`
    }
  } else if (!c.excused.has(name)) {
    report(c, role, name, at)
  }
  c.excused.add(name)
  return faulty(at)
}
