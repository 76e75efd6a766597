// Writes the string that `Decoder` describes.
import { DIGIT_BASE, END, MORE } from './decode.ts'
import type { Inst, Program } from './ir.ts'
import * as Op from './opcodes.ts'
import { primitiveOf } from './primitives.ts'

export function encode({ functions, constants, privateBytes, sharedBytes }: Program): string {
  let bytes = new Uint8Array(1024)
  let length = 0

  function write(value: number): void {
    if (length + 7 > bytes.length) {
      const larger = new Uint8Array(2 * bytes.length)
      larger.set(bytes)
      bytes = larger
    }
    for (value >>>= 0; value >= MORE; value >>>= 5) bytes[length++] = DIGIT_BASE + MORE + (value % MORE)
    bytes[length++] = DIGIT_BASE + value
  }

  function writeFunction(root: Inst[]): void {
    let count = 0
    const constantNumbers = new Map<number, number>()
    const writeBody = (body: Inst[]): void => {
      for (const inst of body) {
        const { op, args } = inst
        for (let i = 0; i < args.length; i++) {
          const arg = args[i]
          if (arg.op !== Op.Const) continue
          if (!constantNumbers.has(arg.imm)) {
            constantNumbers.set(arg.imm, count++)
            write(Op.Const)
            write(arg.imm)
          }
          arg.mark = constantNumbers.get(arg.imm)!
        }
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
      write(END)
    }
    writeBody(root)
  }

  write(privateBytes)
  write(sharedBytes)
  write(constants.length)
  for (const word of constants) write(word)
  write(functions.length)
  for (const body of functions) writeFunction(body)
  return new TextDecoder().decode(bytes.subarray(0, length))
}
