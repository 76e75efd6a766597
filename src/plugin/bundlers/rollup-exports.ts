// `import toy from './toy.json?shadertoy'` in Rollup, Rolldown and Vite. Their JSON plugins take every id that has
// `.json` before its query, so the module gets an id with another ending.
import { readFileSync, realpathSync } from 'node:fs'
import type { UnpluginBuildContext, UnpluginOptions } from 'unplugin'
import { EXPORT_QUERY, isFile, splitId } from '../ids.ts'
import { transformShader, type Transform } from '../transform.ts'
import type { RollupContext } from './rollup.ts'

const ENDING = '.shadertoy'
const OWN_ID = /\.json\.shadertoy(?=\?|$)/i

/** The export's file, for an id that `resolveId` gave. */
const fileOf = (path: string): string => path.slice(0, -ENDING.length)

/** Vite's dev server also asks for the id itself, as a URL. */
async function resolveId(
  this: Pick<RollupContext, 'resolve'>,
  request: string,
  importer?: string,
): Promise<string | undefined> {
  const [, file, query = ''] = /^(.*\.json)(?:\.shadertoy)?(\?[^/]*)?$/i.exec(request) ?? []
  if (!file || !(OWN_ID.test(request) || EXPORT_QUERY.test(query))) return undefined
  const resolved = await this.resolve(file, importer!)
  return resolved
    ? splitId(resolved.id).path + ENDING + (/[?&]probe\b/.test(query) ? '?probe' : '')
    : undefined
}

const transformExport: Transform = async (_, id, project) => {
  const path = fileOf(id)
  // The dev server checks `server.fs` only for the files that it loads itself.
  const reason = project.guard?.({ path, realPath: realpathSync(path) })
  if (reason) throw new Error(`the export may not be served: ${reason}`)
  const result = await transformShader(readFileSync(path, 'utf8'), path, project)
  result?.dependencies.read.add(path)
  return result
}

type Handler = (this: UnpluginBuildContext, code: string, id: string) => Promise<{ code: string } | undefined>

export function exportsPlugin(name: string, handlerFor: (transform: Transform) => Handler): UnpluginOptions {
  const resolving = { resolveId: { filter: { id: /shadertoy/ }, handler: resolveId } }
  return {
    name,
    enforce: 'pre',
    rollup: resolving,
    rolldown: resolving,
    vite: resolving,
    load: {
      filter: { id: OWN_ID },
      handler: (id) => (isFile(fileOf(id.replace(/\?[^/]*$/, ''))) ? '' : undefined),
    },
    transform: { filter: { id: OWN_ID }, handler: handlerFor(transformExport) },
  }
}
