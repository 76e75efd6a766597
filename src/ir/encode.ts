// Writes the string that `Decoder` describes.
import { DIGIT_BASE, END, MORE } from './decode.ts'
import { listInOrder, NO_ARGS, SCALARS, tableFor, type Inst, type Program } from './ir.ts'
import { FIRST_FORMAT, FORMAT } from './module.ts'
import * as Op from './opcodes.ts'
import { OPS } from './ops.ts'

export function encode({ functions, constants, privateBytes, sharedBytes }: Program): string {
  const numbers = [privateBytes, sharedBytes, constants.length, ...constants, functions.length]
  for (const body of functions) new FunctionEncoder(body, numbers).writeBody(body)
  return textOf(numbers)
}

/** The oldest that holds the program, so that as many runtimes as possible can run a library's modules. */
export function formatOf({ functions }: Program): number {
  const isNew = functions.some((body) => listInOrder(body).some(needsFormat2))
  return isNew ? FORMAT : FIRST_FORMAT
}

const needsFormat2 = ({ op, imm }: Inst): boolean => op === Op.Reduce || (op === Op.Write && imm === SCALARS)

function textOf(numbers: number[]): string {
  let text = ''
  for (let i = 0; i < numbers.length; i++) {
    let value = numbers[i]
    for (; value >>> 5; value >>>= 5) text += String.fromCharCode(DIGIT_BASE + MORE + (value & (MORE - 1)))
    text += String.fromCharCode(DIGIT_BASE + value)
  }
  return text
}

class FunctionEncoder {
  readonly #out: number[]
  /** How many instructions are written, and the number that each got. Constants are written when first used. */
  #count = 0
  readonly #numbers: Int32Array
  readonly #constantNumbers = new Map<number, number>()

  constructor(body: Inst[], out: number[]) {
    this.#out = out
    this.#numbers = tableFor(listInOrder(body))
  }

  writeBody(body: Inst[]): void {
    const out = this.#out
    for (let at = 0; at < body.length; at++) {
      const { op, imm, args, index, body: inner, orElse = NO_ARGS } = body[at]
      // Any new constant has to come first.
      for (let i = 0; i < args.length; i++) this.#numberOf(args[i])
      out.push(op)
      if (!OPS[op].meaning) out.push(imm, args.length)
      for (let i = 0; i < args.length; i++) out.push(this.#count - this.#numberOf(args[i]))
      this.#numbers[index] = this.#count++
      if (inner) this.writeBody(inner)
      if (op === Op.If) this.writeBody(orElse)
    }
    out.push(END)
  }

  #numberOf({ op, imm, index }: Inst): number {
    if (op !== Op.Const) return this.#numbers[index]
    let number = this.#constantNumbers.get(imm)
    if (number === undefined) {
      this.#constantNumbers.set(imm, (number = this.#count++))
      this.#out.push(Op.Const, imm)
    }
    return number
  }
}
