// Test runners and iframes have globals of their own, and some hosts lack a few.
import { runInNewContext } from 'node:vm'
import { createBuffer, createContext, createTexture, readBuffer, render } from 'unplugin-softshade/runtime'
import { createPool } from 'unplugin-softshade/threads'
import { afterEach, expect, test, vi } from 'vitest'
import { canvas, cover, fragmentOf, rendered } from './harness.ts'

afterEach(vi.unstubAllGlobals)

const foreign = runInNewContext
const PIXEL = { width: 1, height: 1 }

test('a shader compiles and renders with the ArrayBuffer of another realm, and no TextDecoder', () => {
  vi.stubGlobal('ArrayBuffer', foreign('ArrayBuffer'))
  vi.stubGlobal('TextDecoder', undefined)
  const context = createContext({ engine: 'wasm' })
  expect(render(fragmentOf('', 'o = vec4(.2);'), { ...PIXEL, context }).data[0]).toBe(51)
})

test.each([
  'Float32Array.of(.2, .4, .6, .8)',
  'Float32Array.of(.2, .4, .6, .8).buffer',
  'new DataView(Float32Array.of(.2, .4, .6, .8).buffer)',
  '{ const shared = new SharedArrayBuffer(16); new Float32Array(shared).set([.2, .4, .6, .8]); shared }',
  '({ v: [.2, .4, .6, .8] })',
])('a block takes %s from another realm', (source) => {
  const shader = fragmentOf('uniform B { vec4 v; };', 'o = v;')
  expect(rendered(shader, { uniforms: { B: foreign(source) } })).toEqual([51, 102, 153, 204])
})

test('raw bytes are not taken for a struct with no members given', () => {
  const shader = fragmentOf('struct S { vec4 v; }; uniform S s;', 'o = s.v;')
  for (const s of [new ArrayBuffer(16), foreign('new ArrayBuffer(16)'), new DataView(new ArrayBuffer(16))])
    expect(() => render(shader, { ...PIXEL, uniforms: { s } })).toThrow('expects an object')
})

test('textures, buffers, attributes, indices and `into` take arrays of another realm', () => {
  const map = createTexture({ ...PIXEL, data: foreign('Uint8ClampedArray.of(1, 2, 3, 4)') })
  const into = foreign('new Uint8Array(4)')
  render(fragmentOf('uniform sampler2D map;', 'o = texture(map, vec2(0));'), {
    ...PIXEL,
    uniforms: { map },
    into,
  })
  expect([...into]).toEqual([1, 2, 3, 4])

  const buffer = createBuffer(foreign('Int16Array.of(-5, 7)'))
  expect([...readBuffer(buffer, foreign('new Int16Array(2)'))]).toEqual([-5, 7])

  const view = canvas(undefined, 1, 1)
  const position = foreign(`Float32Array.of(${cover()})`)
  view.draw([], undefined, { attributes: { position }, indices: foreign('Uint16Array.of(0, 1, 2)') })
  expect([...view.floats()]).toEqual([1, 1, 1, 1])
})

test('a pool takes turns without setImmediate and MessageChannel', async () => {
  vi.stubGlobal('setImmediate', undefined)
  vi.stubGlobal('MessageChannel', undefined)
  const pool = await createPool({ engine: 'interpreter' })
  const shader = fragmentOf('', 'o = vec4(sin(gl_FragCoord.x * gl_FragCoord.y));')
  const signal = AbortSignal.timeout(20)
  await expect(pool.render(shader, { width: 8192, height: 8192, signal })).rejects.toThrow('timeout')
})
