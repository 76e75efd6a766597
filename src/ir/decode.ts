/**
 * Encoded IR is a string of unsigned 32-bit numbers. Each character, less `DIGIT_BASE`, holds five bits,
 * lowest first, and `MORE` if another follows.
 *
 *     code        = privateBytes sharedBytes count constant* count body*
 *     body        = instruction* END
 *     instruction = primitive argument*  |  Const imm  |  op imm count argument* body* (two for If)
 *
 * Every instruction of a function is numbered in order, a region before its contents, and an argument is
 * how far back its instruction stands. Constants are instructions here, and are visible from there on.
 */
import type { Builder } from './builder.ts'
import type { Inst, Program } from './ir.ts'
import * as Op from './opcodes.ts'
import { primitiveOf } from './primitives.ts'

export const DIGIT_BASE = 63
export const MORE = 32
export const END = 0

/** Builds an op that is no primitive, constant or region, and gives its value. */
export type Expand = (b: Builder, op: number, args: Inst[], imm: number) => Inst

/** Called ahead of a loop, with its `imm`. What it returns is called at the end of the loop's body. */
export type GuardLoop = (imm: number) => (loop: Inst) => void

export interface Decoder extends Omit<Program, 'functions'> {
  functionCount: number
  /** Builds the next function. */
  replay: (b: Builder, expand: Expand, guardLoop?: GuardLoop) => void
}

export function decode(code: string): Decoder {
  let at = 0

  function next(): number {
    for (let value = 0, shift = 0; ; shift += 5) {
      const digit = code.charCodeAt(at++) - DIGIT_BASE
      if (!(digit >= 0)) throw new Error('The compiled shader is damaged: build it again.')
      value |= (digit % MORE) << shift
      if (digit < MORE) return value
    }
  }

  function replay(b: Builder, expand: Expand, guardLoop?: GuardLoop): void {
    const values: Inst[] = []
    const readBody = (): void => {
      for (let op; (op = next()) !== END;) {
        const primitive = primitiveOf[op]
        const imm = primitive ? 0 : next()
        const args: Inst[] = []
        for (let left = primitive ? primitive.types.length - 1 : op === Op.Const ? 0 : next(); left--;) {
          args.push(values[values.length - next()])
        }
        if (op < Op.Block || op > Op.If) {
          values.push(primitive ? b.add(op, args) : op === Op.Const ? b.int(imm) : expand(b, op, args, imm))
          continue
        }
        const guard = op === Op.Loop ? guardLoop?.(imm) : undefined
        const region = b.open(op, args, imm)
        values.push(region)
        readBody()
        guard?.(region)
        if (op === Op.If) {
          b.otherwise()
          readBody()
        }
        b.close()
      }
    }
    readBody()
  }

  return {
    privateBytes: next(),
    sharedBytes: next(),
    constants: Array.from({ length: next() }, next),
    functionCount: next(),
    replay,
  }
}
