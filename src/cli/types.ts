import { shaderPathFilter } from '../plugin/options.ts'
import { declarationPath, writeDeclaration } from '../plugin/output/declarations.ts'
import { buildOrReport, counted, findFiles, openProject, show, type BuildFlags } from './project.ts'

export async function writeTypes(patterns: string[], flags: BuildFlags & { out?: string }): Promise<void> {
  const project = await openProject(flags)
  project.settings.dts = flags.out ?? (project.settings.dts || true)
  let declared = 0
  for (const path of await findFiles(patterns, shaderPathFilter(project.settings))) {
    const build = await buildOrReport(path, project)
    if (!build || !declarationPath(path, project)) continue
    const [complaint] = writeDeclaration(build, path, project)
    if (complaint) console.error(show(complaint))
    else declared++
  }
  console.log(`Declared ${counted(declared, 'shader')}`)
}
