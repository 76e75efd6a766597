// A shortcut changes no pixel, so no picture shows that it was lost. These show that each is taken.
import { createContext, render } from 'unplugin-softshade/runtime'
import { beforeEach, describe, expect, test, vi } from 'vitest'
import { encode } from '../../src/ir/encode.ts'
import { walk } from '../../src/ir/ir.ts'
import * as Op from '../../src/ir/opcodes.ts'
import { buildBlockKernel, buildQueueKernel, buildTileKernel } from '../../src/kernels/stages/fragment.ts'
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
  describe('the form of a fragment kernel', () => {
    beforeEach(() => vi.clearAllMocks())
    const FORMS = { tile: buildTileKernel, blocks: buildBlockKernel, queue: buildQueueKernel }
    const formsFor = (corners, state) => {
      const view = canvas(createContext({ engine }), 128, 100)
      view.draw(corners ? corners.map(([x, y]) => view.at(x, y)) : cover(), state)
      expect(view.floats()).toContain(1)
      return Object.keys(FORMS).filter((form) => FORMS[form].mock.calls.length)
    }
    // prettier-ignore
    const [BROAD, SLIVER] = [[[5, 5], [60, 8], [9, 60]], [[5, 5], [60, 55], [55, 60]]]

    test('a covered tile needs no edges', () => expect(formsFor()).toEqual(['tile']))
    test('with a depth test it goes by blocks', () =>
      expect(formsFor(undefined, { depthTest: 'less' })).toEqual(['blocks']))
    test('so does a broad triangle', () => expect(formsFor(BROAD)).toEqual(['blocks']))
    test('a sliver is scanned', () => expect(formsFor(SLIVER)).toEqual(['queue']))
    test('so is all of its chunk', () => expect(formsFor([...BROAD, ...SLIVER, ...BROAD])).toEqual(['queue']))
  })
})
