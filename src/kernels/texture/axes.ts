import { PER_QUAD, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'

const LONGEST_GUESS = 256

/** A guess, ahead of `findShapes`, whether a value depends on no more than the pixel's x or its y. */
export function followsAnAxis(value: Inst): boolean {
  const seen = new Set([value])
  let shape = 0
  for (const { op, imm, args } of seen) {
    if (op === Op.QuadIndex) shape |= imm
    if (shape === PER_QUAD || seen.size > LONGEST_GUESS) return false
    for (const arg of args) seen.add(arg)
  }
  return true
}
