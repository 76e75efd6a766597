import { cpSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT, createProject } from '../plugin/project.ts'
import { installPackages, MANIFEST } from './install.ts'

/** A throwaway project that has the tools, and a copy of the built package, as an install would leave it. */
export async function projectWith(packages, files) {
  const folder = await installPackages(packages)
  const project = createProject(files, [], folder)
  const copy = project.path('node_modules/unplugin-softshade')
  rmSync(copy)
  for (const name of ['package.json', ...MANIFEST.files])
    cpSync(join(CHECKOUT, name), join(copy, name), { recursive: true })
  /** The path of a file of one of the tools. */
  const installed = (name) => join(folder, 'node_modules', name)
  return { ...project, installed }
}
