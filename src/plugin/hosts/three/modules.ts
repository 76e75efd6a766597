// Runs modules of three's sources, which keep to a few plain forms of `import` and `export`.
//
// `import()` would load some 160 modules for `WebGLProgram`, which takes longer than all the checks of a small project.
// And while it did, the bundler would start on every other shader, whose tokens would all be in memory at once.
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { compileFunction } from 'node:vm'
import { memoized } from '../host.ts'

type Exports = Record<string, unknown>

const IMPORT = /^import (?:\* as )?({[^}]*}|\w+) from '(.+)';/gm
const EXPORT = /^export (?:{([^}]*)}|(?=(?:const|let|class|function) (\w+)))/gm

/** Gives the module's exports. What `given` has is not imported. */
export function runModule(path: string, given: Exports = {}): Exports {
  const source = readFileSync(path, 'utf8')
  const scope = { ...given }
  for (const [, clause, request] of source.matchAll(IMPORT)) {
    for (const name of clause.match(/\w+/g)!.filter((one) => !(one in given))) {
      const module = exportsOf(join(dirname(path), request))
      scope[name] = clause.startsWith('{') ? module[name] : module
    }
  }
  const names = [...source.matchAll(EXPORT)].flatMap(([, list, name]) => name ?? list.match(/\w+/g))
  const body = source
    .replace(IMPORT, '')
    .replace(EXPORT, '')
    .replace(/^export default/m, 'exports.default =')
  const code = `'use strict'; const exports = {}; ${body}\nreturn { ...exports, ${names.join()} }`
  return compileFunction(code, Object.keys(scope), { filename: path })(...Object.values(scope))
}

const exportsOf = memoized((path) => runModule(path))

/** `ShaderChunk`, with each chunk read when it is first asked for. */
export function loadChunks(path: string): Record<string, string> {
  const source = readFileSync(path, 'utf8')
  const requests = new Map([...source.matchAll(IMPORT)].map(([, name, request]) => [name, request]))
  const chunks = {}
  for (const [, name, module, key = 'default'] of source.matchAll(/^\s*(\w+): (\w+)(?:\.(\w+))?/gm)) {
    const get = (): unknown => exportsOf(join(dirname(path), requests.get(module)!))[key]
    Object.defineProperty(chunks, name, { enumerable: true, get })
  }
  return chunks
}
