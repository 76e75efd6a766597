// All heavy work is lists of kernel calls in memory, which any thread can run.
import { ARGUMENTS } from '../../kernels/builder.ts'
import type { Kernel } from './kernel-cache.ts'
import type { Work } from './work.ts'

/** A call's words are the next call or 0, a kernel, a second kernel or 0, a spare, and the arguments. */
export function writeCall(
  ints: Int32Array,
  address: number,
  args: number[],
  first: number,
  second = 0,
): number {
  let at = address >> 2
  ints[at] = 0
  ints[at + 1] = first
  ints[at + 2] = second
  at += ARGUMENTS >> 2
  for (let i = 0; i < args.length; i++) ints[at + i] = args[i]
  return address
}

/** For use inside a task of that work. */
export function createCall({ arena, context }: Work, kernel: Kernel, args: number[]): number {
  const address = arena.take(ARGUMENTS + args.length * 4)
  return writeCall(context.heap.ints, address, args, kernel.id)
}

/**
 * Runs one list, or as much of it as comes before another thread sets `halt`. Gives the rest, or 0. If a kernel traps, the
 * error names its shader. Workers get its text: see threads/serve.ts.
 */
export function runCalls(
  ints: Int32Array,
  kernels: Map<number, Pick<Kernel, 'name' | 'run' | 'data'>>,
  scratch: number,
  call: number,
  halt?: Int32Array,
): number {
  let kernel
  try {
    for (; call && !(halt && halt[0]); call = ints[call >> 2]) {
      ;(kernel = kernels.get(ints[(call >> 2) + 1])!).run(scratch, call, kernel.data)
      const second = ints[(call >> 2) + 2]
      if (second) (kernel = kernels.get(second)!).run(scratch, call, kernel.data)
    }
    return call
  } catch (cause) {
    if (!/unreachable/i.test(String(cause))) throw cause
    throw new Error(
      `${kernel!.name}: a loop did not end. If it only needs more rounds, raise \`loopBudget\`.`,
      { cause },
    )
  }
}
