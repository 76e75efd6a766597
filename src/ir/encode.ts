// Writes the string that `Decoder` describes.
import { DIGIT_BASE, END, MORE } from './decode.ts'
import { listInOrder, NO_ARGS, tableFor, type Inst, type Program } from './ir.ts'
import * as Op from './opcodes.ts'
import { OPS } from './ops.ts'

export function encode({ functions, constants, privateBytes, sharedBytes }: Program): string {
  const head = [privateBytes, sharedBytes, constants.length, ...constants, functions.length]
  return head.map(digitsOf).join('') + functions.map((body) => new FunctionEncoder(body).text).join('')
}

function digitsOf(value: number): string {
  let text = ''
  for (; value >>> 5; value >>>= 5) text += String.fromCharCode(DIGIT_BASE + MORE + (value & (MORE - 1)))
  return text + String.fromCharCode(DIGIT_BASE + value)
}

class FunctionEncoder {
  text = ''
  /** How many instructions are written, and the number that each got. Constants are written when first used. */
  #count = 0
  readonly #numbers: Int32Array
  readonly #constantNumbers = new Map<number, number>()

  constructor(body: Inst[]) {
    this.#numbers = tableFor(listInOrder(body))
    this.#writeBody(body)
  }

  #writeBody(body: Inst[]): void {
    for (let i = 0; i < body.length; i++) this.#writeInst(body[i])
    this.text += digitsOf(END)
  }

  #writeInst(inst: Inst): void {
    const { op, args } = inst
    // Any new constant has to come first.
    for (let i = 0; i < args.length; i++) this.#numberOf(args[i])
    this.text += digitsOf(op)
    if (!OPS[op].meaning) {
      this.text += digitsOf(inst.imm)
      this.text += digitsOf(args.length)
    }
    for (let i = 0; i < args.length; i++) this.text += digitsOf(this.#count - this.#numberOf(args[i]))
    this.#numbers[inst.index] = this.#count++
    if (inst.body) this.#writeBody(inst.body)
    if (op === Op.If) this.#writeBody(inst.orElse ?? NO_ARGS)
  }

  #numberOf({ op, imm, index }: Inst): number {
    if (op !== Op.Const) return this.#numbers[index]
    let number = this.#constantNumbers.get(imm)
    if (number === undefined) {
      this.#constantNumbers.set(imm, (number = this.#count++))
      this.text += digitsOf(Op.Const)
      this.text += digitsOf(imm)
    }
    return number
  }
}
