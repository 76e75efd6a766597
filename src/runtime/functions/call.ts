// Calls a GLSL function once, with plain values.
import type { ShaderFunction } from '../../ir/module.ts'
import { ARGUMENTS } from '../../kernels/builder.ts'
import { buildFunctionKernel, type Leaf } from '../../kernels/stages/function.ts'
import { runCalls, writeCall } from '../core/calls.ts'
import { useContext, type Context, type ContextState } from '../core/context.ts'
import { checkEngine, type EngineOption } from '../core/engines.ts'
import { checkOptions } from '../core/errors.ts'
import type { Heap } from '../core/heap.ts'
import { kernelFor, type Kernel } from '../core/kernel-cache.ts'
import { makeRoom, recordWork, runNow } from '../core/work.ts'
import { bindUniforms, useBindings, type Bindings } from '../shader/uniforms.ts'
import { calleesOf, fits, putTogether, refuse, takeApart, writeLeaf, type Callee } from './values.ts'

export interface CallOptions {
  /** Those of the function's file, textures and buffers too. */
  uniforms?: Record<string, unknown>
  /** The types of the `in` and `inout` parameters, such as `'vec2, float'`, where the arguments fit several overloads. */
  overload?: string
  /** How many rounds the loops of one call may take. By default 2^26 in all, and 2^20 for a loop that may not end. */
  loopBudget?: number
  engine?: EngineOption
  context?: Context
}

export const CALL_OPTIONS = 'uniforms overload loopBudget engine context'

/** How generated declarations describe an overload. Without them, anything goes. */
export type Overloads<Call> = Call extends { args: unknown[]; result: unknown }
  ? Call
  : // oxlint-disable-next-line no-explicit-any -- nothing is known of the result
    { args: unknown[]; result: any }

type ResultOf<Overload, Args> = Overload extends { args: infer Wanted; result: infer Result }
  ? Args extends Readonly<Wanted>
    ? Result
    : never
  : never

export type BoundFunction<Call> = <const Args extends Readonly<Overloads<Call>['args']>>(
  ...args: Args
) => ResultOf<Overloads<Call>, Args>

/** A kernel with memory of its own: a call, a copy of the shader's record, and a place for each leaf. */
interface Site {
  kernel: Kernel
  call: number
  record: number
  places: number[]
  /** Whether the record holds the defaults and refers to nothing else, so that the next call can use it as it is. */
  isPlain: boolean
}

const sites = /* @__PURE__ */ new WeakMap<Kernel, Site>()
const bound = /* @__PURE__ */ new WeakMap<object, (...args: unknown[]) => unknown>()

/** Gives the function's result. With `out` or `inout` parameters, it gives an object of them and `result`. */
export function call<Call, const Args extends Readonly<Overloads<Call>['args']>>(
  func: ShaderFunction<Call>,
  ...args: Args
): ResultOf<Overloads<Call>, Args> {
  let run = bound.get(func)
  if (!run) bound.set(func, (run = bindFunction(func as ShaderFunction)))
  return run(...args) as ResultOf<Overloads<Call>, Args>
}

/** Makes a JavaScript function that is like `call`, with options. It reads `uniforms` anew each time. */
export function bindFunction<Call>(
  func: ShaderFunction<Call>,
  options: CallOptions = {},
): BoundFunction<Call> {
  checkOptions('bindFunction', options, CALL_OPTIONS)
  const callees = calleesOf(func, options.overload)
  const hasDefaults = !options.uniforms && options.loopBudget === undefined
  /** By overload. */
  const last: Site[] = []

  function run(context: ContextState, index: number, leaves: unknown[]): unknown {
    const callee = callees[index]
    const { layout, inputs, gives } = callee
    const { heap, kernelsById } = context
    let site = last[index]
    const isReady = hasDefaults && site?.isPlain && kernelsById.has(site.kernel.id)
    let bindings: Bindings | undefined
    if (!isReady) {
      makeRoom(context)
      bindings = bindUniforms(context, [layout], options, [1, 1])[0]
      last[index] = site = siteFor(context, callee, bindings, options.engine)
      heap.bytes.copyWithin(site.record, bindings.record, bindings.record + layout.bytes)
      site.isPlain = hasDefaults && !layout.shader.reflection.blocks.length
    }
    const { call: address, places } = site
    let leaf = 0
    for (; leaf < leaves.length; leaf++) writeLeaf(heap, places[leaf], inputs[leaf], leaves[leaf])
    if (bindings) runAsWork(bindings, address)
    else runCalls(heap.ints, kernelsById, context.scratch, address)
    return gives && putTogether(gives, (output) => readLeaf(heap, places[leaf++], output))
  }

  return ((...args: unknown[]) => {
    for (let i = 0; i < callees.length; i++) {
      const { takes, inputs } = callees[i]
      const leaves: unknown[] = []
      if (takeApart(takes, args, leaves) && inputs.every((input, at) => fits(input, leaves[at])))
        return run(useContext(options.context), i, leaves)
    }
    return refuse(func, callees, 'does not take these arguments')
  }) as BoundFunction<Call>
}

/** A call that may use textures or buffers has to take its place among the other work on them. */
function runAsWork(bindings: Bindings, address: number): void {
  runNow(
    recordWork(bindings.context, (work) => {
      useBindings(work, bindings)
      work.add(() => [address])
    }),
  )
}

function siteFor(context: ContextState, callee: Callee, bindings: Bindings, engine = context.engine): Site {
  const { layout, inputs, outputs } = callee
  const recipe = {
    name: layout.shader.name,
    single: true,
    build: buildFunctionKernel,
    state: { shader: bindings.shader, inputs, outputs, varies: [] },
  }
  const kernel = kernelFor(context, recipe, checkEngine(engine))
  let site = sites.get(kernel)
  if (!site) {
    const own = (bytes: number): number => kernel.owned[kernel.owned.push(context.heap.allocate(bytes)) - 1]
    const places = [...inputs, ...outputs].map(({ width }) => own(width * 16))
    const [address, record] = [ARGUMENTS + 8 + places.length * 4, layout.bytes].map(own)
    writeCall(context.heap.ints, address, [record, 1, ...places], kernel.id)
    sites.set(kernel, (site = { kernel, call: address, record, places, isPlain: false }))
  }
  return site
}

function readLeaf(heap: Heap, address: number, { width, base }: Leaf): unknown {
  if (width === 1) return readScalar(heap, address >> 2, base)
  const scalars = []
  for (let i = 0; i < width; i++) scalars.push(readScalar(heap, (address >> 2) + i, base))
  return scalars
}

const readScalar = ({ floats, ints }: Heap, at: number, base: string): number | boolean =>
  base === 'f' ? floats[at] : base === 'i' ? ints[at] : base === 'u' ? ints[at] >>> 0 : !!ints[at]
