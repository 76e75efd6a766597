// A shortcut changes no pixel, so no picture shows that it was lost. These show that each is taken.
import { createContext, render } from 'unplugin-softshade/runtime'
import { beforeEach, describe, expect, test, vi } from 'vitest'
import { encode } from '../../src/ir/encode.ts'
import { walk } from '../../src/ir/ir.ts'
import * as Op from '../../src/ir/opcodes.ts'
import { buildQueueKernel, buildTileKernel } from '../../src/kernels/stages/fragment.ts'
import { compileOrThrow, ENGINES, irOf, shaderOf } from '../compiler/lower/run.ts'
import { canvas, cover } from './harness.ts'

vi.mock('../../src/kernels/stages/fragment.ts', { spy: true })

describe.each(ENGINES)('on %s', (engine) => {
  test('quads with the same keys share the work of a memo', () => {
    const source = shaderOf(`uint word(int x, int y) {
      vec2 cell = floor(vec2(x + y, x + 3 * y) / 32.0);
      return floatBitsToUint(sin(cell.x * 12.9 + cell.y) * cos(cell.y * 78.2 + cell.x));
    }`)
    const shader = compileOrThrow(source)
    // With a key missing, quads pass for equal that are not. Only an engine that shares their work draws another picture.
    const ir = irOf(source)
    walk(ir.functions[0], ({ op, args }) => op === Op.Memo && args.pop())
    const draw = (code) => render({ ...shader, code }, { width: 64, height: 64, engine }).data
    expect(draw(encode(irOf(source)))).toEqual(draw(shader.code))
    expect(draw(encode(ir))).not.toEqual(draw(shader.code))
  })

  // A kernel is built when a tile first needs it.
  describe('tiles that one triangle covers', () => {
    beforeEach(() => vi.clearAllMocks())
    const pathsOf = (state) => {
      const view = canvas(createContext({ engine }), 128, 100)
      view.draw(cover(), state)
      expect(view.floats().every((value) => value === 1)).toBe(true)
      return { whole: buildTileKernel.mock.calls.length > 0, scanned: buildQueueKernel.mock.calls.length > 0 }
    }

    test('skip the scan', () => expect(pathsOf({})).toEqual({ whole: true, scanned: false }))

    test('are scanned for a depth test', () =>
      expect(pathsOf({ depthTest: 'less' })).toEqual({ whole: false, scanned: true }))
  })
})
