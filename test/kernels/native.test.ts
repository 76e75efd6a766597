// What is the native engine's own: where it runs, how it falls back, and that it cannot harm the process.
// The runtime's other tests and the random programs check its results.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { native } from 'unplugin-softshade/native'
import { createContext, createTexture, render } from 'unplugin-softshade/runtime'
import { createPool } from 'unplugin-softshade/threads'
import { describe, expect, test } from 'vitest'
import { PER_COLUMN } from '../../src/ir/ir.ts'
import * as Op from '../../src/ir/opcodes.ts'
import { GUARD_BYTES } from '../../src/kernels/engine.ts'
import { detectInstructions } from '../../src/kernels/engines/native/cpu.ts'
import { makeKernel } from '../../src/kernels/make.ts'
import { NATIVE_ENGINES } from '../engines.ts'
import { fragmentOf, range } from '../runtime/harness.ts'

const isSupported = process.platform === 'linux' && process.arch === 'x64'
const mappings = () =>
  readFileSync('/proc/self/maps', 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.replace('-', ' ').split(' '))
const isMapped = (address) => (line) => BigInt(`0x${line[0]}`) <= address && address < BigInt(`0x${line[1]}`)
const permissionsAt = (address) => mappings().find(isMapped(address))?.[2]

test.runIf(isSupported)('runs where the system lists its instructions', () => {
  const flags = /^flags.*/m.exec(readFileSync('/proc/cpuinfo', 'utf8'))[0].split(' ')
  const has = (...names) => names.every((name) => flags.includes(name))
  expect(!native.fallback).toBe(has('avx2', 'bmi1'))
  expect(native.instructions === 'avx512').toBe(has('avx512f', 'avx512dq', 'avx512bw', 'avx512vl'))
})

test.each([
  ['no AVX2', { features: 0 }, undefined],
  ['a system that does not save wide registers', { saved: 3 }, undefined],
  ['AVX-512 without its 16-bit instructions', { features: ~(1 << 30) }, 'avx2'],
  ['AVX-512 without its shorter vectors', { features: ~(1 << 31) }, 'avx2'],
  ['a system that does not save the widest registers', { saved: 7 }, 'avx2'],
  ['everything', {}, 'avx512'],
])('a processor with %s', (_, { features = -1, saved = 0xe7 }, expected) => {
  const answers = [[13], [0, 0, -1], [0, features], [saved]]
  expect(detectInstructions((_code, registers) => registers.set(answers.shift()))).toBe(expected)
})

describe('falls back to wasm, and says why', () => {
  /** Draws with the built package in a new process, after `prepare` has changed what that finds. */
  const drawAfter = (prepare) =>
    JSON.parse(
      execFileSync(
        process.execPath,
        [
          '--input-type=module',
          '-e',
          `import Module, { createRequire } from 'node:module'
          ${prepare}
          const { native } = await import('unplugin-softshade/native')
          const { render } = await import('unplugin-softshade/runtime')
          const { data } = render(${JSON.stringify(fragmentOf('', 'o = vec4(.2);'))}, { width: 1, height: 1, engine: native })
          console.log(JSON.stringify([data[0], native.fallback]))`,
        ],
        { encoding: 'utf8' },
      ),
    )
  const withKoffi = (change) => `const require = createRequire(process.cwd() + '/'), koffi = require('koffi')
    require.cache[require.resolve('koffi')].exports = { ...koffi, ${change} }`

  test.each([
    [`Object.defineProperty(process, 'arch', { value: 'arm64' })`, /arm64/],
    [`process.getBuiltinModule = undefined`, /needs Node/],
  ])('after %s', (prepare, reason) => expect(drawAfter(prepare)).toEqual([51, expect.stringMatching(reason)]))

  test.runIf(isSupported).each([
    ['on Windows', `Object.defineProperty(process, 'platform', { value: 'win32' })`, /only on Linux/],
    ['without koffi', `Module._resolveFilename = () => { throw new Error('not found') }`, /`koffi`.*install/],
    ['with an old koffi', withKoffi(`version: '2.9.0'`), /koffi 3/],
    [
      'where memory cannot be made executable',
      withKoffi(
        `load: () => ({ func: (text) => (/mprotect/.test(text) ? () => -1 : koffi.load(null).func(text)) })`,
      ),
      /refuses executable memory/,
    ],
  ])('%s', (_, prepare, reason) => expect(drawAfter(prepare)).toEqual([51, expect.stringMatching(reason)]))
})

describe.each(NATIVE_ENGINES)('$name', (engine) => {
  const [SCRATCH, CALL, DATA] = [0x10000, 64, 0x8000]

  /** Runs a kernel of our own making, in a memory that V8 surrounds with pages that fault. */
  function load(build) {
    const memory = new WebAssembly.Memory({ initial: 4 })
    const { binary, data } = makeKernel({ name: 'test', build }, engine)
    const words = new Int32Array(memory.buffer)
    words.set(data, DATA / 4)
    return { ...engine.load(binary, memory), words }
  }

  test('maps code as executable and not writable, and unmaps it with its kernel', () => {
    const { portable, free } = load(() => {})
    expect(permissionsAt(portable.address)).toBe('r-xp')
    free()
    expect(permissionsAt(portable.address)).not.toBe('r-xp')
  })

  test.each([0x40000, 0x7ffffff0, -0x80000000, -4])(
    'keeps every kind of access to address %i inside the memory',
    (wild) => {
      const { run, words } = load((b) => {
        const uniform = b.argument(0)
        const byQuad = b.iadd(uniform, b.shl(b.quadIndex, 4))
        const byLane = b.iadd(byQuad, b.shl(b.laneIndex, 2))
        const inRows = [3, 4, 5].map((shift) =>
          b.iadd(uniform, b.shl(b.emit(Op.QuadIndex, PER_COLUMN), shift)),
        )
        b.emit(Op.Store, wild, b.emit(Op.Reload, wild, b.scratch), b.scratch)
        for (const offset of [0, 2044, 1 << 20]) {
          for (const address of [uniform, byQuad, ...inRows]) {
            b.emit(Op.StoreQuad, offset, b.emit(Op.ReloadQuad, offset, address), address)
            b.emit(Op.StorePairs, offset, b.emit(Op.ReloadPairs, offset, address, address), address, address)
          }
          for (const address of [uniform, byQuad, byLane])
            b.emit(Op.Store, offset, b.emit(Op.Reload, offset, address), address)
        }
        for (const kind of range(6)) b.emit(Op.Exchange, kind, b.iadd(byLane, 1), 1, 0)
        b.emit(Op.Store, 0, 7, b.call)
      })
      words[CALL / 4 + 4] = wild
      run(SCRATCH, CALL, DATA)
      expect(words[CALL / 4]).toBe(7)
    },
  )

  test('refuses scratch memory or data that lie outside', () => {
    const { run, words } = load(() => {})
    expect(() => run(words.byteLength - GUARD_BYTES, CALL, DATA)).toThrow('out of bounds')
    expect(() => run(SCRATCH, CALL, -64)).toThrow('out of bounds')
  })

  test('survives the divisions that fault', () => {
    const { run, words } = load((b) => {
      const [a, divisor] = [b.argument(0), b.isub(b.laneIndex, 1)]
      b.emit(Op.StoreQuad, 0, b.idiv(a, divisor), b.call)
      b.emit(Op.StoreQuad, 32, b.udiv(a, divisor), b.call)
    })
    words[CALL / 4 + 4] = -0x80000000
    run(SCRATCH, CALL, DATA)
    expect(words[CALL / 4 + 3]).toBe(-0x40000000)
  })

  test.each([1, 2, 3, 5, 63])('lets only the first %i quads store', (count) => {
    const { run, words } = load((b) =>
      b.narrow(b.argument(0), () => b.emit(Op.Store, 1024, 1, b.iadd(b.shl(b.quadIndex, 2), b.call))),
    )
    words[CALL / 4 + 4] = count
    run(SCRATCH, CALL, DATA)
    expect([...words.subarray((CALL + 1024) / 4).subarray(0, 64)]).toEqual(
      range(64).map((quad) => +(quad < count)),
    )
  })

  test.each([1, 2, 7, 64])('lets %i quads with equal keys take turns, wherever they lie', (count) => {
    const { run, words } = load((b) =>
      b.narrow(b.argument(0), () => {
        // Quads 0 to 2 share a word, then 3 to 5, and so on: some within a register, and some across two.
        const address = b.iadd(b.shl(b.ushr(b.imul(b.quadIndex, 43), 7), 2), b.call)
        b.ordered(address, () => b.emit(Op.Store, 1024, b.iadd(b.emit(Op.Reload, 1024, address), 1), address))
      }),
    )
    words[CALL / 4 + 4] = count
    run(SCRATCH, CALL, DATA)
    expect([...words.subarray((CALL + 1024) / 4).subarray(0, 22)]).toEqual(
      range(22).map((word) => Math.min(Math.max(count - 3 * word, 0), 3)),
    )
  })

  const shader = fragmentOf(
    'uniform sampler2D image; in vec2 uv;',
    'o = texture(image, uv) * sin(9. * uv.x);',
  )
  const optionsFor = (context) => {
    const data = Uint8Array.from(range(64), (i) => i * 4)
    return {
      width: 1301,
      height: 1203,
      uniforms: { image: createTexture({ width: 4, height: 4, data, context }) },
    }
  }

  test('survives pools that end while their workers are just being given a kernel', async () => {
    for (const _ of range(5)) {
      const pool = await createPool({ threads: 3, engine })
      expect((await pool.render(fragmentOf('', 'o = vec4(.2);'), { width: 300, height: 40 })).data[0]).toBe(
        51,
      )
      pool.dispose()
    }
  })

  test('takes the kernels of a context, and of every thread of a pool', async () => {
    const wasm = createContext({ engine: 'wasm' })
    const expected = render(shader, { ...optionsFor(wasm), context: wasm }).data
    const pool = await createPool({ threads: 3, engine })
    try {
      const { data } = await pool.render(shader, optionsFor(pool.context))
      expect(Buffer.from(data).equals(Buffer.from(expected))).toBe(true)
      expect([...pool.context.kernelsById.values()].at(-1).engine).toBe(engine.name)
      const endless = fragmentOf(
        'uniform float k;',
        'float x = gl_FragCoord.x; while (x > 0.) x += k; o = vec4(x);',
      )
      await expect(pool.render(endless, { width: 256, height: 256, loopBudget: 1000 })).rejects.toThrow(
        'a loop did not end',
      )
    } finally {
      await pool.dispose()
    }
  })
})
