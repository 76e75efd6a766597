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
import { emptyList, type Inst, type Program } from './ir.ts'
import * as Op from './opcodes.ts'
import { OPS } from './ops.ts'

export const DIGIT_BASE = 63
export const MORE = 32
export const END = 0

/** Builds an op that is no primitive, constant or region, and gives its value. */
export type Expand = (b: Builder, op: number, args: Inst[], imm: number) => Inst

/** Called ahead of a loop, with its `imm`. What it returns is called at the end of the loop's body. */
export type GuardLoop = (imm: number) => (loop: Inst) => void

export class Decoder implements Omit<Program, 'functions'> {
  declare readonly privateBytes: number
  declare readonly sharedBytes: number
  declare readonly constants: number[]
  declare readonly functionCount: number
  readonly #code: string
  #at = 0

  constructor(code: string) {
    this.#code = code
    this.privateBytes = this.#next()
    this.sharedBytes = this.#next()
    this.constants = Array.from({ length: this.#next() }, this.#next, this)
    this.functionCount = this.#next()
  }

  /** Builds the next function, or the next body of the one that has made `values`. */
  replay(b: Builder, expand: Expand, guardLoop?: GuardLoop, values: Inst[] = []): void {
    for (let op; (op = this.#next()) !== END;) {
      const { meaning, types, isRegion } = OPS[op] ?? damaged()
      const imm = meaning ? 0 : this.#next()
      const args = emptyList()
      for (let left = meaning ? types.length - 1 : op === Op.Const ? 0 : this.#next(); left--;) {
        args.push(values[values.length - this.#next()])
      }
      if (!isRegion) {
        values.push(meaning ? b.add(op, args) : op === Op.Const ? b.int(imm) : expand(b, op, args, imm))
        continue
      }
      const guard = op === Op.Loop ? guardLoop?.(imm) : undefined
      const region = b.open(op, args, imm)
      values.push(region)
      this.replay(b, expand, guardLoop, values)
      guard?.(region)
      if (op === Op.If) {
        b.otherwise()
        this.replay(b, expand, guardLoop, values)
      }
      b.close()
    }
  }

  #next(): number {
    for (let value = 0, shift = 0; ; shift += 5) {
      const digit = this.#code.charCodeAt(this.#at++) - DIGIT_BASE
      if (!(digit >= 0)) damaged()
      value |= (digit % MORE) << shift
      if (digit < MORE) return value
    }
  }
}

function damaged(): never {
  throw new Error('The compiled shader is damaged: build it again.')
}
