// The names under which a chunk's functions are exported.
import type { ShaderFunction } from '../../ir/module.ts'

const TAKEN =
  'shader source reflection default arguments await break case catch class const continue debugger delete do else ' +
  'enum eval export extends false finally for function if implements import in instanceof interface let new null ' +
  'package private protected public return static super switch this throw true try typeof var void while with yield'

/** A name that JavaScript or the module has a use for gets `_` after it, and more of them until it is free. */
function exportNames(functions: ShaderFunction[]): string[] {
  const taken = new Set(TAKEN.split(' '))
  const own = new Set(functions.map(({ name }) => name))
  return functions.map(({ name }) => {
    if (!taken.has(name)) return name
    do name += '_'
    while (own.has(name))
    return name
  })
}

/** Exports the module's `$0`, `$1` and so on, which cannot collide with anything. */
export function exportList(functions: ShaderFunction[]): string[] {
  return exportNames(functions).map((name, index) => `export { $${index} as ${name} }`)
}
