// Writes the instructions of one function at a time.
import * as W from './wasm-binary.ts'

let bytes: number[]
let locals: number[][]

/** Gives the encoding of the function that `build` writes. */
export function encodeFunction(build: () => void): number[] {
  locals = []
  bytes = []
  build()
  return W.list(locals).concat(bytes, W.END)
}

/** Writes to another list from now on, and gives the last. */
export function divert(list: number[]): number[] {
  const last = bytes
  bytes = list
  return last
}

/** Declares a local. The first two are the parameters. */
export const local = (type: number): number => locals.push([1, type]) + 1

export const raw = (...parts: number[]): void => append(parts)

export function append(parts: number[]): void {
  for (let i = 0; i < parts.length; i++) bytes.push(parts[i])
}

export function op(opcode: number, operand: number): void {
  bytes.push(opcode)
  W.pushNumber(bytes, operand)
}

export const simd = (opcode: number): void => op(W.SIMD, opcode)

/** Loads or stores an integer. */
export function word(opcode: number, offset: number): void {
  bytes.push(opcode)
  op(0, offset)
}

/** Loads or stores a vector, or a lane of one. */
export function access(opcode: number, offset: number, lane?: number): void {
  bytes.push(W.SIMD)
  word(opcode, offset)
  if (lane !== undefined) bytes.push(lane)
}

/** Takes the pattern of `Op.Shuffle`. */
export function shuffle(pattern: number): void {
  simd(W.SHUFFLE)
  for (let i = 0; i < 16; i++) bytes.push(((pattern >> (12 - (i & 12))) & 7) * 4 + (i & 3))
}
