// Installs the tools that are too heavy, too old or too new to be the checkout's own dependencies. Each set has a folder
// in the user's cache, where it is kept between runs and no package or tsconfig.json of the checkout can be found.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { CHECKOUT, run } from '../plugin/project.ts'

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'softshade-tools')

export const MANIFEST = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'))

/** Runs a program that must succeed, and gives what it printed. */
export async function succeed(program, args, cwd, env) {
  const { status, stdout, stderr } = await run(program, args, cwd, env)
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} ended with ${status}:\n${stdout}${stderr}`)
  return stdout
}

/** Gives a folder whose node_modules has the packages, by exact version, and this package's dependencies. */
export async function installPackages(packages) {
  const name = Object.entries(packages)
    .flat()
    .join('-')
    .replace(/[^\w.-]/g, '')
  const folder = join(CACHE, name)
  const manifest = JSON.stringify({ private: true, dependencies: { ...MANIFEST.dependencies, ...packages } })
  const stamp = join(folder, 'installed.json')
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === manifest) return folder
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'package.json'), manifest)
  await succeed('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline'], folder)
  writeFileSync(stamp, manifest)
  return folder
}

/** Gives the path of a program of a conda-forge package, which micromamba installs. */
export async function installProgram(name, condaPackage, version) {
  const folder = join(CACHE, `${name}-${version}`)
  const program = join(folder, 'bin', name)
  if (!existsSync(program))
    await succeed('micromamba', [
      'create',
      '-qy',
      '-p',
      folder,
      '-c',
      'conda-forge',
      `${condaPackage}=${version}`,
    ])
  return program
}

/** Gives the path of that Node: from a variable such as NODE_26, or else from conda-forge. */
export async function installNode(version) {
  return process.env[`NODE_${parseInt(version)}`] ?? installProgram('node', 'nodejs', version)
}
