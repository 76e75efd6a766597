// The contract between kernels and the engines that run them.
import type { Inst } from '../ir/ir.ts'
import { roundUp } from './align.ts'

/** What engines need of a `WebAssembly.Memory`. */
export interface Memory {
  readonly buffer: ArrayBufferLike
  grow: (pages: number) => unknown
}

/** So many bytes at the end of a memory are never given out, so that an engine may bound an address before it adds an offset. */
export const GUARD_BYTES = 4096

/** A kernel as IR. An engine gets it once every branch is uniform, and may add to its data and its scratch memory. */
export interface KernelCode {
  /** The entry point comes first. */
  functions: Inst[][]
  /** How many quads run at once. */
  quads: number
  /** Its constant words. They can lie anywhere in memory, on a multiple of 64 bytes. */
  data: number[]
  /** How much of its thread's own memory it uses. */
  scratchBytes: number
  /** Whether other threads use the same memory. */
  sharesMemory: boolean
}

// What `Op.Param` reads, in the order of `Run`'s parameters.
export const SCRATCH = 0
export const CALL = 1
export const DATA = 2
export const PARAM_COUNT = 3

/**
 * Takes the addresses of the thread's scratch memory, of the call's arguments and of the kernel's data.
 * At an `Op.Trap` it throws an error whose message has the word "unreachable", as wasm's does.
 */
export type Run = (scratch: number, call: number, data: number) => void

/** What decides between two ways to build the same result. Generators ask this, and never which engine it is. */
export interface Abilities {
  /** A quad is a machine vector, so it pays to load four words at once and shuffle them. It has `Interleave16`. */
  wideLoads: boolean
  /** What is the same across a quad is a scalar, on which arithmetic is nearly free. */
  scalars: boolean
  /** It outruns memory, so it pays to touch the target's cache lines early. */
  prefetches: boolean
  /** An `Ordered` region costs less than an atomic instruction. */
  ordersCheaply: boolean
}

export interface Engine<Binary = unknown> {
  readonly name: string
  readonly abilities: Abilities
  /** Whether it should take a kernel, here and now. `isSerial` says that most of the work is on one quad. */
  accepts(isSerial: boolean): boolean
  compile(code: KernelCode): Binary
  load(binary: Binary, memory: Memory): Loaded
  /** The text of an expression that a worker evaluates as it starts. Its value is an `Attach`. */
  workerSource?: () => string
}

/** Gives a thread its own `run` for `Loaded.portable`. */
export type Attach<Portable = never> = (portable: Portable, memory: Memory) => Run

export interface Loaded {
  run: Run
  /** What can be posted to a worker, if the engine runs on several threads. */
  portable?: unknown
  /** Gives back at once what is otherwise kept until `run` is collected. No thread may be running it. */
  free?: () => void
}

export function lacksOp(engine: string, op: number): never {
  throw new Error(`The ${engine} engine has no code for op ${op}.`)
}

const ALIGNMENT = 64

/** Adds words to a kernel's data, and gives their offset in bytes. */
export function addData({ data }: KernelCode, words: number[], alignment = ALIGNMENT): number {
  while (data.length % (alignment / 4)) data.push(0)
  const offset = data.length * 4
  for (const word of words) data.push(word)
  return offset
}

/** Sets scratch memory aside, and gives its offset. */
export function reserveScratch(code: KernelCode, bytes: number, alignment = ALIGNMENT): number {
  const offset = roundUp(code.scratchBytes, alignment)
  code.scratchBytes = offset + bytes
  return offset
}
