// The part of a shader's module that exports `render`. A bundler drops all of it, imports too, where that is not used.
import type { Shader } from '../../ir/module.ts'
import { literal } from '../output/module.ts'
import type { Project } from '../text/files.ts'
import type { Imports } from './imports.ts'
import { makeKernels, type Kernels, type WasmKernel } from './kernels.ts'
import { samplingFor } from './options.ts'
import { emitProgram, STUB } from './program.ts'

export interface EmittedRender {
  code: string
  /** Set if `render` only throws this. */
  refusal?: string
}

export function emitRender(shader: Shader, path: string, project: Project, imports: Imports): EmittedRender {
  let kernels: Kernels
  try {
    kernels = makeKernels(shader, (uniform) => samplingFor(uniform, path, project))
  } catch (error) {
    // Such a shader may well be meant for a GPU alone, so it must not fail the build.
    const refusal = (error as Error).message
    return { code: `export function render() { throw new Error(${literal(refusal)}) }\n`, refusal }
  }

  const lines = [`import * as ${STUB} from ${literal(imports.stub)}`]
  function moduleOf(kernel: WasmKernel): string {
    // Hex is longer than base64 but gzips a quarter smaller, since equal bytes stay equal text.
    if (project.settings.wasm === 'inline')
      return `${STUB}.compileHex("${Buffer.from(kernel.binary).toString('hex')}")`
    const role = kernel === kernels.render ? 'render' : 'mipmap'
    lines.push(`import $${role} from ${literal(imports.wasm(kernel.binary, role))}`)
    return `$${role}`
  }
  const program = emitProgram(kernels, moduleOf)
  return { code: `${lines.join('\n')}\nexport const render = /* @__PURE__ */ (() => {\n${program}\n})()\n` }
}
