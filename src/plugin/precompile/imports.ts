// How a precompiled module names the files that it imports.
import { createHash } from 'node:crypto'
import { createRequire } from 'node:module'
import { dirname, isAbsolute, join, relative } from 'node:path'
import { isFile } from '../ids.ts'
import { slashed } from '../options.ts'
import { writeWhole } from '../output/write.ts'

export interface Imports {
  stub: string
  /** Writes a kernel as a file, and gives the way to it. */
  wasm: (bytes: Uint8Array, role: 'render' | 'mipmap') => string
}

/** Matches the import of a kernel's file, or its path. */
export const WASM_FILE = /[\\/]softshade-[\da-f]{16}\.wasm$/
/** The same, or the module that hands it on. */
export const KERNEL_FILE = /[\\/]softshade-[\da-f]{16}\.(wasm|js)$/

export const stubPath = (): string => createRequire(import.meta.url).resolve('unplugin-softshade/stub')

/**
 * For a module that stands in a shader's place. A package's name would be looked up from the shader's folder, which may
 * lie outside the project, and Rollup looks none up. A path works in every bundler.
 */
export function importsFrom(path: string, root: string): Imports {
  const wayTo = (file: string): string => {
    const way = isFile(path) ? relative(dirname(path), file) : file
    return slashed(isAbsolute(way) ? way : `./${way}`)
  }
  return {
    stub: wayTo(stubPath()),
    wasm: (bytes) => wayTo(writeKernel(join(root, 'node_modules/.cache/softshade'), bytes)),
  }
}

/**
 * Gives a module that hands the file on. Bundlers keep an unused import of what they do not understand, but drop a
 * module whose package declares that it has no side effects.
 */
function writeKernel(folder: string, bytes: Uint8Array): string {
  const name = `softshade-${createHash('sha256').update(bytes).digest('hex').slice(0, 16)}`
  const files = {
    'package.json': '{ "type": "module", "sideEffects": false }\n',
    [`${name}.wasm`]: bytes,
    [`${name}.js`]: `export { default } from './${name}.wasm'\n`,
  }
  for (const [file, content] of Object.entries(files))
    if (!isFile(join(folder, file))) writeWhole(join(folder, file), content)
  return join(folder, `${name}.js`)
}
