import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { PER_COLUMN, PER_ROW } from '../../src/ir/ir.ts'
import * as Op from '../../src/ir/opcodes.ts'
import { PRIMITIVES } from '../../src/ir/ops.ts'
import { interpreter } from '../../src/kernels/engines/interpreter/index.ts'
import { wasm } from '../../src/kernels/engines/wasm/index.ts'
import { makeKernel } from '../../src/kernels/make.ts'
import { formatOf } from '../../src/kernels/texture/formats.ts'
import { makeKernels } from '../../src/plugin/precompile/kernels.ts'
import { samplingOf } from '../../src/runtime/texture/sampling.ts'
import { ENGINES, NATIVE_ENGINES } from '../engines.ts'
import { fragmentOf, range, rendered } from '../runtime/harness.ts'

const storing = (valueOf) => ({ name: 'test', build: (b) => b.emit(Op.StoreQuad, 0, valueOf(b), b.scratch) })

test('a kernel is made without a context, as bytes that do not depend on where its data will lie', () => {
  const recipe = storing((b) => b.load(b.iadd(b.table([5, 6, 7, 8]), b.shl(b.laneIndex, 2))))
  const { binary, data } = makeKernel(recipe, wasm)
  expect(makeKernel(recipe, wasm).binary).toEqual(binary)
  for (const address of [1024, 4096]) {
    const memory = new WebAssembly.Memory({ initial: 1, maximum: 1 })
    const words = new Int32Array(memory.buffer)
    words.set(data, address / 4)
    new WebAssembly.Instance(new WebAssembly.Module(binary), { m: { m: memory } }).exports.m(8192, 0, address)
    expect([...words.subarray(2048, 2052)]).toEqual([5, 6, 7, 8])
  }
})

test('relaxed SIMD is used where the host has it, but never in a precompiled kernel', () => {
  const Module = vi.spyOn(WebAssembly, 'Module')
  onTestFinished(() => Module.mockRestore())
  const recipe = storing((b) => b.select(b.ilt(b.laneIndex, 2), b.laneIndex, 7))
  const shader = fragmentOf('uniform sampler2D s;', 'o = texture(s, gl_FragCoord.xy);')
  const sampling = samplingOf({ format: formatOf('rgba8') }, 2, { minFilter: 'linear-mipmap-linear' })
  const [without, having] = [false, true].map((isThere) => {
    Module.mockImplementation(function () {
      if (!isThere) throw new WebAssembly.CompileError('invalid opcode')
    })
    const precompiled = makeKernels(shader, () => sampling)
    return { own: makeKernel(recipe, wasm).binary, precompiled: [precompiled.render, precompiled.mipmap] }
  })
  expect(having.own).not.toEqual(without.own)
  expect(having.precompiled).toEqual(without.precompiled)
})

describe.each([wasm, interpreter, ...NATIVE_ENGINES])('$name moves pairs of words', (engine) => {
  const [FROM, TO, STRIDE, ROWS] = [1024, 2048, 64, 3]

  // Quads two words apart lie side by side, which the native engine treats as a case of its own.
  test.each([2, 4, -2])('of quads that are %i words apart', (step) => {
    const build = (b) => {
      const [column, row] = [PER_COLUMN, PER_ROW].map((domain) => b.emit(Op.QuadIndex, domain))
      const along = step > 0 ? b.shl(column, Math.log2(4 * step)) : b.imul(column, 4 * step)
      const low = b.iadd(b.imul(row, 8 * STRIDE), along)
      const rowsAt = (start) => [0, STRIDE].map((word) => b.iadd(low, 4 * (start + word)))
      b.narrow(b.int(8 * ROWS), () =>
        b.emit(
          Op.StorePairs,
          4,
          b.iadd(b.emit(Op.ReloadPairs, 8, ...rowsAt(FROM)), b.laneIndex),
          ...rowsAt(TO),
        ),
      )
    }
    const { binary, data } = makeKernel({ name: 'test', build }, engine)
    const memory = new WebAssembly.Memory({ initial: 2, maximum: 2 })
    const words = new Int32Array(memory.buffer)
    words.set(range(4096).map((i) => 4 * i))
    words.set(data, 4096)
    const expected = words.slice(0, 4096)
    for (const quad of range(8 * ROWS)) {
      for (const lane of range(4)) {
        const at = (2 * (quad >> 3) + (lane >> 1)) * STRIDE + (quad & 7) * step + (lane & 1)
        expected[TO + 1 + at] = words[FROM + 2 + at] + lane
      }
    }
    engine.load(binary, memory).run(0x10000, 0, 4 * 4096)
    expect(words.slice(0, 4096)).toEqual(expected)
  })
})

test.each([wasm, interpreter, ...NATIVE_ENGINES])('an op that $name lacks is an error', (engine) => {
  expect(() =>
    makeKernel(
      storing((b) => b.add(Op.Sin, [b.laneIndex])),
      engine,
    ),
  ).toThrow(`no code for op ${Op.Sin}`)
})

test.each([
  ['is left in a kernel', (b) => b.add(Op.Sin, [b.laneIndex])],
  ['has 1 arguments, not 2', (b) => b.add(Op.Shuffle, [b.laneIndex])],
  ['has an argument that lanes disagree on', (b) => (b.add(Op.Narrow, [b.laneIndex]), 0)],
])('the validator finds an instruction that %s', (fault, valueOf) => {
  expect(() => makeKernel(storing(valueOf), ENGINES[0])).toThrow(fault)
})

const EDGES = [0, 1, -1, 2, 31, 33, 0x7fffffff, -0x80000000, 0x7fc00000, 0x7f800000, -0x800000, 0x12345678]
const FLOATS = [
  0.5,
  -0.5,
  1.5,
  2.5,
  -2.5,
  1e-40,
  2 ** 31,
  -(2 ** 31),
  2 ** 32,
  3e9,
  2147483520,
  -1e10,
  255,
  7,
  1,
  -7,
]
const BITS = [...EDGES, ...new Int32Array(Float32Array.from(FLOATS).buffer)]
/** These have a constant operand, are rewritten before an engine sees them, or are only for the interpreter. */
const ELSEWHERE = ['ushr16', 'lowHalves', 'highHalves', 'select', 'fabs', 'fneg']

test.each([wasm, interpreter, ...NATIVE_ENGINES])(
  '$name gives each primitive its meaning on edge values',
  (engine) => {
    const [FIRST, SECOND, RESULTS] = [0x10000, 0x11000, 0x20000]
    const names = Object.keys(PRIMITIVES).filter((name) => !ELSEWHERE.includes(name))
    const pairs = BITS.flatMap((a) => BITS.map((b) => [a, b]))
    /** The divisors that the IR rules out become 3. */
    const operandsOf = (b, name, x, y) =>
      /^[iu]div/.test(name)
        ? [x, b.select(b.ult(b.iadd(y, 1), 2), 3, y)]
        : [x, y].slice(0, PRIMITIVES[name].types.length - 1)
    let constants
    const { binary, data } = makeKernel(
      {
        name: 'test',
        build(b) {
          constants = names.map((name) =>
            pairs.map(([x, y]) => b[name](...operandsOf(b, name, b.int(x), b.int(y))).imm),
          )
          b.repeat(0, 4096, 1024, (start) => {
            const at = b.iadd(start, b.shl(b.quadIndex, 4))
            const [x, y] = [FIRST, SECOND].map((offset) => b.emit(Op.LoadQuad, offset, at))
            names.forEach((name, i) =>
              b.emit(Op.StoreQuad, RESULTS + i * 4096, b[name](...operandsOf(b, name, x, y)), at),
            )
          })
        },
      },
      engine,
    )
    const memory = new WebAssembly.Memory({ initial: 16, maximum: 16 })
    const words = new Int32Array(memory.buffer)
    words.set(data)
    pairs.forEach(([x, y], i) => ([words[FIRST / 4 + i], words[SECOND / 4 + i]] = [x, y]))
    engine.load(binary, memory).run(0x80000, 0, 0)
    names.forEach((name, i) => {
      const isNaN = (bits) => PRIMITIVES[name].types[0] === 'f' && (bits & 0x7fffffff) > 0x7f800000
      const got = pairs
        .map((_, at) => words[RESULTS / 4 + i * 1024 + at])
        .map((bits) => (isNaN(bits) ? 0x7fc00000 : bits))
      expect(got, name).toEqual(constants[i])
    })
  },
)

test.each([wasm, interpreter, ...NATIVE_ENGINES])('$name divides what differs only by quad', (engine) => {
  const build = (b) => {
    const [dividend, divisor] = [b.isub(b.imul(b.quadIndex, 37), 900), b.iadd(b.quadIndex, 2)]
    const at = b.shl(b.quadIndex, 4)
    b.emit(Op.StoreQuad, 0x1000, b.idiv(dividend, divisor), at)
    b.emit(Op.StoreQuad, 0x1400, b.udiv(dividend, divisor), at)
  }
  const { binary, data } = makeKernel({ name: 'test', build }, engine)
  const memory = new WebAssembly.Memory({ initial: 2, maximum: 2 })
  const words = new Int32Array(memory.buffer)
  words.set(data)
  engine.load(binary, memory).run(0x10000, 0, 0)
  const quotients = (read) => range(256).map((i) => (read((i >> 2) * 37 - 900) / ((i >> 2) + 2)) | 0)
  expect([...words.subarray(0x400, 0x600)]).toEqual([...quotients((n) => n), ...quotients((n) => n >>> 0)])
})

test('lanes leave loops and blocks from deep inside a kernel that is cut into many functions', () => {
  const steps = range(300).map(
    (i) => `x = x * 1664525u + ${i}u; ${i % 7 ? '' : `if (x >> 27 == 0u) ${i % 2 ? 'break' : 'continue'};`}`,
  )
  const shader = fragmentOf(
    'uniform int n;',
    `uint x = uint(gl_FragCoord.x); for (int i = 0; i < n; i++) { ${steps.join('\n')} } o = vec4(x >> 24) / 255.;`,
  )
  function reference(x) {
    rounds: for (let round = 0; round < 9; round++) {
      for (const i of range(300)) {
        x = (Math.imul(x, 1664525) + i) >>> 0
        if (i % 7 || x >>> 27) continue
        if (i % 2) break rounds
        continue rounds
      }
    }
    return Array(4).fill(x >>> 24)
  }
  expect(rendered(shader, { width: 40, uniforms: { n: 9 } })).toEqual(range(40).flatMap(reference))
})
