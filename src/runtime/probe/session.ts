// What both probes do first: find a shader's instrumented twin, bind its uniforms and make a kernel of it.
import type { Shader } from '../../ir/module.ts'
import type { Instrumented } from '../../ir/probe.ts'
import type { BoundShader } from '../../kernels/shader/expand.ts'
import { layoutOf } from '../../kernels/shader/layout.ts'
import { checkOutput } from '../../kernels/stages/render.ts'
import { createCall } from '../core/calls.ts'
import { useContext } from '../core/context.ts'
import { checkEngine } from '../core/engines.ts'
import type { Heap } from '../core/heap.ts'
import { kernelFor, type Recipe } from '../core/kernel-cache.ts'
import { makeRoom, recordWork, runNow } from '../core/work.ts'
import { checkRegion } from '../render/picture.ts'
import type { RenderOptions } from '../render/render.ts'
import { bindUniforms, useBindings } from '../shader/uniforms.ts'

export type ProbeOptions<Uniforms = Record<string, unknown>> = Pick<
  RenderOptions<Uniforms>,
  'width' | 'height' | 'uniforms' | 'loopBudget' | 'engine' | 'context'
>

export const OPTION_NAMES = 'width height uniforms loopBudget engine context'

const twins = /* @__PURE__ */ new WeakMap<Shader<unknown>, Shader<unknown>>()

/** Checks the shader and the size of the picture. */
export function instrumentationOf(shader: Shader<unknown>, options: ProbeOptions<unknown>): Instrumented {
  layoutOf(shader, 'fragment')
  checkOutput(shader)
  checkRegion(options)
  if (shader.probe) return shader.probe
  throw new TypeError(
    `${shader.name} was not compiled for the probe: add \`?probe\` to its import, or \`probe: true\` to the options of \`compile\`.`,
  )
}

function twinOf(shader: Shader<unknown>): Shader<unknown> {
  if (!twins.has(shader)) {
    const { code, builtins } = shader.probe!
    // A texture whose texels come to nothing in the picture is still read here.
    const uniforms = shader.reflection.uniforms.map((uniform) => ({ ...uniform, used: true }))
    twins.set(shader, { ...shader, code, reflection: { ...shader.reflection, builtins, uniforms } })
  }
  return twins.get(shader)!
}

export interface Session {
  heap: Heap
  /** Of the memory that the kernel writes its findings to. It is not cleared. */
  address: number
  /** Runs the kernel on each rectangle in turn, and calls `follow` after each. */
  run: (rectangles: number[][], follow?: (index: number) => void) => void
}

/** The memory lasts as long as `use` runs. */
export function withSession<Result>(
  shader: Shader<unknown>,
  options: ProbeOptions<unknown>,
  { bytes, ...generator }: Pick<Recipe<BoundShader, unknown>, 'build' | 'single'> & { bytes: number },
  use: (session: Session) => Result,
): Result {
  const context = useContext(options.context)
  const { heap } = context
  const { width, height, engine = context.engine } = options
  const size = [width, height]
  makeRoom(context)
  const [bindings] = bindUniforms(context, [layoutOf(twinOf(shader), 'fragment')], options, size)
  const recipe = { ...generator, name: shader.name, state: bindings.shader }
  const kernel = kernelFor(context, recipe, checkEngine(engine))
  const address = heap.allocate(bytes)

  const run: Session['run'] = (rectangles, follow) =>
    runNow(
      recordWork(context, (work) => {
        useBindings(work, bindings)
        work.add(() => {
          const calls = rectangles.map((rectangle) =>
            createCall(work, kernel, [...rectangle, ...size, bindings.record, address]),
          )
          // Work that is run at once stays on this thread, so no call starts before the last was followed.
          return Object.assign(calls, { follow: (done: number) => follow?.(done - 1) })
        })
      }),
    )
  try {
    return use({ heap, address, run })
  } finally {
    heap.free(address)
  }
}
