// Finding built-in functions, and saying why one is not there.
import { requirementOf } from '../../dialect.ts'
import { keywordsOf } from '../../parse/lexicon.ts'
import type { Context } from '../context.ts'
import type { Builtin } from '../overloads.ts'
import { plainFunctions } from './signatures.ts'
import { modernName, textureFunctions } from './textures.ts'

const NONE: Builtin[] = []
let table: Map<string, Builtin[] | (() => Builtin[])> | undefined

function allBuiltins(): NonNullable<typeof table> {
  return (table ??= new Map([...plainFunctions(), ...textureFunctions()]))
}

/** The overloads of every version and stage. */
export function builtinsNamed(name: string): Builtin[] {
  let found = allBuiltins().get(name) ?? NONE
  if (typeof found === 'function') allBuiltins().set(name, (found = found()))
  return found
}

export function isInVersion(c: Context, { feature, isLegacy }: Builtin): boolean {
  return c.has[feature] && (!isLegacy || c.dialect.legacy)
}

export function isAvailable(c: Context, builtin: Builtin): boolean {
  if (c.settings.isChunk) return true
  const { stage } = builtin
  // Desktop drivers take `texture2DLod` in any stage.
  return (
    isInVersion(c, builtin) && (!stage || stage === c.settings.stage || (stage === 'vertex' && !c.dialect.es))
  )
}

/** Whether the dialect has words for all the overload's types. Others would only clutter a list of candidates. */
export function isExpressible(c: Context, parameters: Builtin['parameters']): boolean {
  return parameters.every(
    (type) =>
      type.kind === 'array' || type.kind === 'struct' || keywordsOf(c.dialect).get(type.name) === 'type',
  )
}

export function builtinFunctionNames(c: Context): string[] {
  return [...allBuiltins().keys()].filter((name) =>
    builtinsNamed(name).some((builtin) => isAvailable(c, builtin)),
  )
}

export function explainOverload(c: Context, what: string, builtin: Builtin): [code: string, message: string] {
  return c.has[builtin.feature]
    ? ['wrong-stage', `${what} is only for ${builtin.stage} shaders`]
    : ['wrong-version', `${what} needs ${requirementOf(builtin.feature, c.dialect)}`]
}

/** The code and message for a function that another version or stage has. */
export function explainFunction(c: Context, name: string): [code: string, message: string] | undefined {
  if (name === 'ftransform')
    return ['not-supported', 'fixed-function state is not supported, so `ftransform` is not either']
  if (/^(un)?packDouble2x32$/.test(name)) return ['not-supported', 'doubles are not supported']
  if (/^(EmitStreamVertex|EndStreamPrimitive)$/.test(name))
    return ['not-supported', 'vertex streams are not supported']
  const [builtin] = builtinsNamed(name)
  if (!builtin) return undefined
  if (builtin.isLegacy && !c.dialect.legacy)
    return ['wrong-version', `GLSL ${c.dialect.name} has no \`${name}\`; write \`${modernName(name)}\``]
  const [code, message] = explainOverload(c, `\`${name}\``, builtin)
  if (name === 'texture')
    return [code, `${message}; in GLSL ${c.dialect.name}, write \`texture2D\` or \`textureCube\``]
  if (code === 'wrong-stage' && builtin.isLegacy && name.endsWith('Lod')) {
    return [
      code,
      `${message}; here, write \`${name}EXT\`, with \`#extension GL_EXT_shader_texture_lod : enable\``,
    ]
  }
  return [code, message]
}
