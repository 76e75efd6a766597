import { expect, test } from 'vitest'
import * as Op from '../../src/ir/opcodes.ts'
import { wasm } from '../../src/kernels/engines/wasm/index.ts'
import { makeKernel } from '../../src/kernels/make.ts'
import { cyclesOf } from '../../src/kernels/schedule/cuts.ts'
import { formSweeps } from '../../src/kernels/schedule/sweeps.ts'
import { range } from '../runtime/harness.ts'

const PROCESSOR = { inFlight: 165, freeUniforms: 7, groupsQuads: false, latencyOf: ({ op }) => cyclesOf(op) }

/** The ops of each sweep. `build` gets a value that differs from quad to quad, and a function that stores one. */
function sweepsOf(build) {
  const engine = { ...wasm, compile: ({ functions }) => formSweeps(functions[0], PROCESSOR) }
  const { binary } = makeKernel(
    {
      name: 'test',
      build(b) {
        const address = b.shl(b.quadIndex, 4)
        build(b, b.emit(Op.LoadQuad, 0, address), (value) => b.emit(Op.StoreQuad, 0, value, address))
      },
    },
    engine,
  )
  return binary.filter(({ op }) => op === Op.Sweep).map(({ body }) => body)
}

/** Each of its ops waits for the one before. They all multiply by `label`, which tells them from other chains'. */
const chain = (b, start, label, length) => range(length).reduce((value) => b.fmul(value, label + 2), start)
const labelsIn = (ops) => new Set(ops.filter(({ op }) => op === Op.FMul).map(({ args }) => args[1]))
const sumOfChains = (count, length) => (b, x, store) =>
  store(range(count).reduce((sum, label) => b.fadd(sum, chain(b, x, label, length)), x))

test('a long chain is cut, and a short one is not', () => {
  expect(sweepsOf(sumOfChains(1, 5))).toHaveLength(1)
  const sweeps = sweepsOf(sumOfChains(1, 200))
  expect(sweeps.length).toBeGreaterThan(8)
  expect(sweeps.length).toBeLessThan(40)
})

test('chains that follow one another share their sweeps', () => {
  const sweeps = sweepsOf(sumOfChains(3, 30))
  expect(sweeps.length).toBeGreaterThan(1)
  for (const sweep of sweeps) expect(labelsIn(sweep).size).toBe(3)
})

test('however many chains there are, only as many are under way as registers can hold', () => {
  const left = new Map()
  let most = 0
  for (const { op, args } of sweepsOf(sumOfChains(100, 6)).flat()) {
    if (op !== Op.FMul) continue
    left.set(args[1], (left.get(args[1]) ?? 6) - 1)
    most = Math.max(most, left.size)
    if (!left.get(args[1])) left.delete(args[1])
  }
  expect(most).toBeGreaterThan(1)
  expect(most).toBeLessThanOrEqual(6)
})

test('no op passes a store', () => {
  const ops = sweepsOf((b, x, store) => range(3).forEach((label) => store(chain(b, x, label, 10)))).flat()
  const stores = range(ops.length).filter((at) => ops[at].op === Op.StoreQuad)
  expect(stores.map((at) => labelsIn(ops.slice(0, at)).size)).toEqual([1, 2, 3])
})
