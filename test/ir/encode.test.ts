import { expect, test } from 'vitest'
import { Builder } from '../../src/ir/builder.ts'
import { Decoder } from '../../src/ir/decode.ts'
import { encode } from '../../src/ir/encode.ts'
import * as Op from '../../src/ir/opcodes.ts'
import { print } from '../../src/ir/print.ts'

test('decoding gives back what was encoded', () => {
  const [main, callee] = [new Builder(), new Builder()]
  const x = main.emit(Op.Input, 70_000)
  const total = main.variable(main.float(-0))
  main.repeat(0, x, 1, (i) =>
    main.if(
      main.ilt(i, -(2 ** 31) + 1),
      () => main.set(total, main.fadd(main.get(total), 0.1)),
      () => main.emit(Op.Call, 1),
    ),
  )
  main.emit(Op.Output, 0, main.fmul(main.get(total), 0.1))
  callee.emit(Op.Pass, 0, callee.fadd(callee.emit(Op.Take, 0), 0.1))
  const program = {
    functions: [main.body, callee.body],
    constants: [0, -1, 2 ** 31 - 1],
    privateBytes: 12,
    sharedBytes: 4096,
  }

  const code = encode(program)
  const decoder = new Decoder(code)
  const { functionCount, ...sizes } = decoder
  const functions = Array.from({ length: functionCount }, () => {
    const b = new Builder()
    decoder.replay(b, (_, op, args, imm) => b.add(op, args, imm))
    return b.body
  })
  expect(code).toMatch(/^[?-~]+$/)
  expect({ ...sizes, functions: print({ functions }) }).toEqual({ ...program, functions: print(program) })
})
