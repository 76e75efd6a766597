import { expect, test } from 'vitest'
import { Builder } from '../../src/ir/builder.ts'
import * as Op from '../../src/ir/opcodes.ts'
import { validate } from '../../src/ir/validate.ts'

test.each([
  [
    'uses a FNeg that it cannot see',
    (b, x) => {
      let inner
      b.block(() => (inner = b.fneg(x)))
      b.emit(Op.Output, 0, inner)
    },
  ],
  ['uses a Input that it cannot see', (b, x) => (b.fneg(x), b.body.reverse())],
  ['leaves no enclosing block or loop', (b) => (b.block(() => {}), b.break(b.body.at(-1)))],
  [
    'does not end its body',
    (b) => b.block((end) => (b.fneg(b.get(b.variable())), b.break(end), end.body.reverse())),
  ],
  ['uses a phi without a Get', (b) => b.fneg(b.variable())],
  ['names no phi', (b, x) => b.get(x)],
  ['has 2 arguments, not 1', (b, x) => b.emit(Op.Sin, 0, x, x)],
  ['has a fixed offset that is no constant', (b, x) => b.emit(Op.Lookup, 0, 0, x)],
  ['stands in two places', (b, x) => b.body.push(x)],
])('finds an instruction that %s', (fault, spoil) => {
  const b = new Builder()
  const x = b.emit(Op.Input, 0)
  validate(b.body)
  spoil(b, x)
  expect(() => validate(b.body)).toThrow(fault)
})
