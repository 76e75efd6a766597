// Writes the string that `Decoder` describes.
import { DIGIT_BASE, END, MORE } from './decode.ts'
import type { Inst, Program } from './ir.ts'
import * as Op from './opcodes.ts'
import { primitiveOf } from './primitives.ts'

let text = ''
/** How many instructions the function has so far, and the numbers of its constants. */
let count = 0
let constantNumbers: Map<number, number>

export function encode({ functions, constants, privateBytes, sharedBytes }: Program): string {
  text = ''
  write(privateBytes)
  write(sharedBytes)
  write(constants.length)
  constants.forEach(write)
  write(functions.length)
  for (const body of functions) {
    count = 0
    constantNumbers = new Map()
    writeBody(body)
  }
  return text
}

function write(value: number): void {
  for (; value >>> 5; value >>>= 5) text += String.fromCharCode(DIGIT_BASE + MORE + (value & (MORE - 1)))
  text += String.fromCharCode(DIGIT_BASE + value)
}

function writeBody(body: Inst[]): void {
  body.forEach(writeInst)
  write(END)
}

function writeInst(inst: Inst): void {
  const { op, args } = inst
  args.forEach(numberConstant)
  write(op)
  if (!primitiveOf[op]) {
    write(inst.imm)
    write(args.length)
  }
  for (let i = 0; i < args.length; i++) write(count - args[i].mark)
  inst.mark = count++
  if (inst.body) writeBody(inst.body)
  if (op === Op.If) writeBody(inst.orElse ?? [])
}

function numberConstant(value: Inst): void {
  if (value.op !== Op.Const) return
  if (!constantNumbers.has(value.imm)) {
    constantNumbers.set(value.imm, count++)
    write(Op.Const)
    write(value.imm)
  }
  value.mark = constantNumbers.get(value.imm)!
}
