// The checks that look past one file. Bundlers and `softshade check` both come through here.
import type { Build } from '../build.ts'
import { transformScript } from '../inline.ts'
import type { Project } from '../text/files.ts'
import type { Transform } from '../transform.ts'
import { buildForModule } from './builds.ts'
import { checkScript } from './check-script.ts'
import { readText } from './scripts.ts'
import { checkWithSibling } from './siblings.ts'

export { isCheckable } from './check-script.ts'
export { MAY_HAVE_SHADERS } from './sites.ts'

/**
 * In a dev server, a script that depended on its shaders would run again at each edit of one, and lose the page's
 * state. There the edited shader has the script checked instead. These are the scripts, by the path of the shader.
 */
const watchers = new Map<string, Set<string>>()
const served = new Set<string>()

async function recheckScripts(build: Build, path: string, project: Project): Promise<void> {
  const isEdit = served.has(path)
  served.add(path)
  for (const script of isEdit ? (watchers.get(path) ?? []) : []) {
    const check = await checkScript(readText(script) ?? '', script, project)
    if (!check?.diagnostics.length) continue
    build.diagnostics.push(...check.diagnostics)
    for (const file of [script, ...check.read]) if (file !== path) build.dependencies.read.add(file)
  }
}

/** A shader file's build, with the faults of the programs that it is a part of. */
export async function buildInProgram(text: string, path: string, project: Project): Promise<Build> {
  const build = await buildForModule(text, path, project)
  if (build.failed) return build
  build.diagnostics.push(...(await checkWithSibling(build, path, project)))
  if (project.isServer) await recheckScripts(build, path, project)
  return build
}

/** Compiles a script's inline shaders, and checks its programs and templates. */
export const transformAndCheckScript: Transform = async (code, path, project) => {
  const inlined = await transformScript(code, path, project)
  const check = await checkScript(code, path, project)
  if (!check) return inlined
  const result = inlined ?? {
    code,
    isUnchanged: true,
    diagnostics: [],
    dependencies: { read: new Set(), missing: new Set() },
  }
  result.diagnostics.push(...check.diagnostics)
  for (const file of check.read) {
    if (project.isServer) watchers.set(file, (watchers.get(file) ?? new Set<string>()).add(path))
    if (!project.isServer || check.diagnostics.length) result.dependencies.read.add(file)
  }
  return result
}
