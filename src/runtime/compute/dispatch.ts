import type { Shader } from '../../ir/module.ts'
import { roundUp } from '../../kernels/align.ts'
import { layoutOf } from '../../kernels/shader/layout.ts'
import { buildComputeKernel } from '../../kernels/stages/compute.ts'
import { createCall } from '../core/calls.ts'
import { reportOwnFailure } from '../core/contents.ts'
import { useContext, type Context } from '../core/context.ts'
import { checkInteger, checkOptions } from '../core/errors.ts'
import { kernelFor } from '../core/kernel-cache.ts'
import { makeRoom, recordWork, submit, type Job, type Work } from '../core/work.ts'
import { bindUniforms, useBindings } from '../shader/uniforms.ts'

export interface DispatchOptions<Uniforms = Record<string, unknown>> {
  /** How many work groups to run along x, y and z. An axis that is left out has one. */
  groups: number | readonly number[]
  /** Buffers and images too. */
  uniforms?: Partial<Uniforms>
  /** How many rounds the loops of one invocation may take. By default 2^26 in all, and 2^20 for a loop that may not end. */
  loopBudget?: number
  context?: Context
}

const MAX_GROUPS = 2 ** 30
/** A dispatch is cut into about this many calls: enough to share among threads, and for wasm to tier up early. */
const CALLS = 256
const MIN_CALL_INVOCATIONS = 256

/** Runs a compute shader. Whatever is recorded later sees what it wrote. */
export function dispatch<Uniforms>(
  shader: Shader<Uniforms>,
  options: DispatchOptions<NoInfer<Uniforms>>,
): void {
  const layout = layoutOf(shader, 'compute')
  checkOptions('dispatch', options, 'groups uniforms loopBudget context')
  const context = useContext(options?.context)
  const counts = [options?.groups].flat()
  checkInteger('groups.length', counts.length, 1, 3)
  const [width, height = 1, depth = 1] = counts.map((count) => checkInteger('groups', count, 0, MAX_GROUPS))
  const rows = height * depth
  const total = checkInteger('x * y * z of groups', width * rows, 0, MAX_GROUPS)

  makeRoom(context)
  const [bindings] = bindUniforms(context, [layout], options, [1, 1])
  const kernel = kernelFor(context, { name: shader.name, build: buildComputeKernel, state: bindings.shader })
  if (!total) return

  const size = shader.reflection.workGroupSize!.reduce((product, side) => product * side)
  const perCall = roundUp(total / CALLS, Math.ceil(MIN_CALL_INVOCATIONS / size))
  const rowsPerCall = Math.ceil(perCall / width)
  function callsOf(work: Work): Job {
    const calls: number[] = []
    for (let row = 0; row < rows; row += rowsPerCall) {
      for (let x = 0; x < width; x += perCall) {
        const part = [x, Math.min(x + perCall, width), row, Math.min(row + rowsPerCall, rows)]
        calls.push(createCall(work, kernel, [bindings.record, width, height, depth, ...part]))
      }
    }
    return calls
  }
  const recorded = recordWork(context, (work) => {
    useBindings(work, bindings)
    work.add(() => callsOf(work))
  })
  submit(recorded)
  reportOwnFailure(recorded)
}
