// Calls a GLSL function for each element of typed arrays.
import type { ShaderFunction } from '../../ir/module.ts'
import { buildFunctionKernel } from '../../kernels/stages/function.ts'
import { arrayKindOf } from '../core/arrays.ts'
import { createCall } from '../core/calls.ts'
import { useContext } from '../core/context.ts'
import { checkEngine } from '../core/engines.ts'
import { checkOptions } from '../core/errors.ts'
import { kernelFor } from '../core/kernel-cache.ts'
import { makeRoom, recordWork, runNow } from '../core/work.ts'
import { bindUniforms, useBindings } from '../shader/uniforms.ts'
import { CALL_OPTIONS, type CallOptions, type Overloads } from './call.ts'
import { calleesOf, fits, putTogether, refuse, takeApart, writeLeaf, type Callee } from './values.ts'

type Numbers = Float32Array | Int32Array | Uint32Array | Uint8Array

/** A result with a typed array in the place of each scalar, vector and matrix. */
export type Columns<Result> = 0 extends 1 & Result
  ? Result
  : Result extends number | boolean | readonly (number | boolean)[]
    ? Numbers
    : { [Key in keyof Result]: Columns<Result[Key]> }

export interface EachOptions<Result = unknown> extends CallOptions {
  /** Takes the results, in place of fresh arrays. It has the shape of what is returned. */
  into?: Result
}

const ARRAYS = { f: Float32Array, i: Int32Array, u: Uint32Array, b: Uint8Array }
/** So many elements go in and out while they are in the cache. It is a multiple of any batch. */
const CHUNK = 2048

/**
 * An argument that is a typed array has a value for each call, tightly packed. Any other is the same for all.
 * In a struct or an array, that goes for each scalar, vector or matrix.
 */
export function callEach<Call>(
  func: ShaderFunction<Call>,
  args: readonly unknown[],
  options: EachOptions<Columns<Overloads<NoInfer<Call>>['result']>> = {},
): Columns<Overloads<Call>['result']> {
  checkOptions('callEach', options, `${CALL_OPTIONS} into`)
  const context = useContext(options.context)
  const { heap } = context
  const { callee, leaves, count } = resolve(func, args, options.overload)
  const { inputs, outputs, gives, layout } = callee
  const results = resultsFor(callee, count, options.into)

  makeRoom(context)
  const [bindings] = bindUniforms(context, [layout], options, [1, 1])
  const varies = leaves.map((value) => !!arrayKindOf(value))
  const state = { shader: bindings.shader, inputs, outputs, varies }
  const engine = checkEngine(options.engine ?? context.engine)
  const kernel = kernelFor(context, { name: func.name, build: buildFunctionKernel, state }, engine)
  const places = [...inputs, ...outputs].map(({ width }) => context.records.take(CHUNK * width * 4))
  inputs.forEach((leaf, i) => varies[i] || writeLeaf(heap, places[i], leaf, leaves[i]))

  const recorded = recordWork(context, (work) => {
    useBindings(work, bindings)
    for (let first = 0; first < count; first += CHUNK) {
      const length = Math.min(CHUNK, count - first)
      work.add(() => {
        inputs.forEach(({ width, base }, i) => {
          if (!varies[i]) return
          const part = (leaves[i] as Numbers).subarray(first * width, (first + length) * width)
          ;(base === 'f' ? heap.floats : heap.ints).set(part, places[i] >> 2)
        })
        return [createCall(work, kernel, [bindings.record, length, ...places])]
      })
      work.add(() =>
        outputs.forEach(({ width, base }, i) => {
          const start = places[inputs.length + i] >> 2
          const words = base === 'f' ? heap.floats : heap.ints
          results[i].set(words.subarray(start, start + length * width), first * width)
        }),
      )
    }
  })
  runNow(recorded)
  let next = 0
  return (gives && putTogether(gives, () => results[next++])) as Columns<Overloads<Call>['result']>
}

/** Finds the one overload that the arrays' kinds and lengths fit. */
function resolve(
  func: ShaderFunction<unknown>,
  args: readonly unknown[],
  overload: string | undefined,
): { callee: Callee; leaves: unknown[]; count: number } {
  const callees = calleesOf(func, overload)
  const found = callees.flatMap((callee) => {
    const leaves: unknown[] = []
    if (!Array.isArray(args) || !takeApart(callee.takes, args, leaves)) return []
    const counts = new Set<number>()
    let isExact = true
    const allFit = callee.inputs.every((leaf, i) => {
      const kind = arrayKindOf(leaves[i])
      if (!kind) return fits(leaf, leaves[i])
      counts.add((leaves[i] as Numbers).length / leaf.width)
      isExact &&= kind[0].toLowerCase() === leaf.base
      return /^(Int|Uint)/.test(kind) || (kind[0] === 'F' && leaf.base === 'f')
    })
    const [count] = counts
    return allFit && counts.size === 1 && Number.isInteger(count) ? [{ callee, leaves, count, isExact }] : []
  })
  if (!found.length)
    refuse(func, callees, 'needs typed arrays of its types, with the same count of values in each')
  const best = found.some(({ isExact }) => isExact) ? found.filter(({ isExact }) => isExact) : found
  // Overloads that differ only in a plain number are in order of preference.
  if (best.some(({ count }) => count !== best[0].count))
    refuse(func, callees, 'takes these arrays in several ways, so it needs the `overload` option')
  return best[0]
}

function resultsFor({ outputs, gives }: Callee, count: number, into: unknown): Numbers[] {
  const given: unknown[] = []
  if (into && gives) takeApart(gives, into, given)
  return outputs.map(({ width, base }, i) => {
    const Kind = ARRAYS[base as 'f']
    if (!into) return new Kind(count * width)
    if (arrayKindOf(given[i]) === Kind.name && (given[i] as Numbers).length === count * width)
      return given[i] as Numbers
    throw new TypeError(`\`into\` must be shaped like the result, with a ${Kind.name} of ${count * width}.`)
  })
}
