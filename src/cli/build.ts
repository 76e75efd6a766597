// Writes precompiled shaders as plain modules, for an app without a bundler.
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { hasPasses } from '../ir/passes.ts'
import type { Build } from '../plugin/build.ts'
import { shaderPathFilter, type Settings } from '../plugin/options.ts'
import { emitDeclaration } from '../plugin/output/declarations.ts'
import { BANNER, emitModule } from '../plugin/output/module.ts'
import { writeWhole } from '../plugin/output/write.ts'
import { withTexels } from '../plugin/passes/texels.ts'
import { stubPath } from '../plugin/precompile/imports.ts'
import { emitRender } from '../plugin/precompile/module.ts'
import { isPrecompiled, type SamplerOptions } from '../plugin/precompile/options.ts'
import { isFile, nameOf, type Project } from '../plugin/text/files.ts'
import { buildOrReport, counted, findFiles, openProject, type BuildFlags } from './project.ts'

interface Flags extends BuildFlags {
  out: string
  wasm?: Settings['wasm']
  filter?: 'mipmap' | 'linear' | 'nearest'
  wrap?: SamplerOptions['wrap']
}

/** Contents by file name. */
type Files = Map<string, string | Uint8Array>

/** The flags hold for every sampler, over the configuration. */
function withFlags(settings: Settings, { wasm = settings.wasm, filter, wrap }: Flags): Settings {
  const flagged: SamplerOptions = {
    ...(filter === 'mipmap' && { minFilter: 'linear-mipmap-linear', magFilter: 'linear' }),
    ...(filter && filter !== 'mipmap' && { minFilter: filter, magFilter: filter }),
    ...(wrap && { wrap }),
  }
  const { '**#*': everywhere, ...others } = settings.samplers
  return {
    ...settings,
    precompile: true,
    wasm,
    samplers: { ...others, '**#*': { ...everywhere, ...flagged } },
  }
}

function filesOf(build: Build, path: string, project: Project): Files {
  const name = basename(path)
  const files: Files = new Map()
  const add = (file: string, content: string | Uint8Array): string => {
    files.set(file, content)
    // An import is a URL, in which these three mean something else.
    return `./${file.replace(/[%#?]/g, encodeURIComponent)}`
  }
  let code = emitModule(build, project.settings)
  if (isPrecompiled(build, path, project)) {
    const stub = readFileSync(stubPath(), 'utf8')
    const { code: render, refusal } = emitRender(build.shader!, path, project, {
      stub: add(stubName(stub), BANNER + stub),
      wasm: (bytes, role) => add(role === 'render' ? `${name}.wasm` : `${name}.${role}.wasm`, bytes),
    })
    if (refusal)
      console.error(`warning: the \`render\` of ${nameOf(path, project.root)} only throws: ${refusal}`)
    code += render
  }
  add(`${name}.js`, code)
  add(`${name}.d.ts`, emitDeclaration(build, path, project))
  return files
}

/** Named by its content, so that modules which another version wrote into the same folder keep their own. */
function stubName(stub: string): string {
  return `softshade-${createHash('sha256').update(stub).digest('hex').slice(0, 8)}.js`
}

/** A `.wasm` file has no banner, so the module that imports it vouches for it. */
function isOurs(target: string): boolean {
  const module = target.replace(/(?:\.mipmap)?\.wasm$/, '.js')
  return isFile(module) && readFileSync(module, 'utf8').includes(BANNER.trim())
}

export async function buildFiles(patterns: string[], flags: Flags): Promise<void> {
  const project = await openProject(flags)
  project.settings = withFlags(project.settings, flags)
  const paths = await findFiles(patterns, shaderPathFilter(project.settings))
  const byName = new Map<string, string>()
  const files: Files = new Map()
  for (const path of paths) {
    const [name, other] = [nameOf(path, project.root), byName.get(basename(path))]
    if (other)
      throw new Error(`${other} and ${name} would be written to the same file: give each its own --out`)
    byName.set(basename(path), name)
    const build = await buildOrReport(path, project)
    if (build?.shader && hasPasses(build.shader)) build.shader = await withTexels(build.shader, build.passes!)
    for (const [file, content] of build ? filesOf(build, path, project) : [])
      files.set(join(flags.out, file), content)
  }
  if (process.exitCode) return

  const foreign = [...files.keys()].find((target) => isFile(target) && !isOurs(target))
  if (foreign)
    throw new Error(`${foreign} was not generated, so nothing is written: move it, or choose another --out`)
  for (const [target, content] of files) writeWhole(target, content)
  console.log(`Built ${counted(paths.length, 'shader')} into ${flags.out}`)
}
