import {
  clear,
  createBuffer,
  createContext,
  createPipeline,
  createTarget,
  createTexture,
  dispose,
  draw,
  readBuffer,
  readQuery,
  updateBuffer,
} from 'unplugin-softshade/runtime'
import { expect, test } from 'vitest'
import { ADD, canvas, contexts, cover, fragmentOf, sketch, vertexOf } from './harness.ts'

const floats = (length) => new Float32Array(length)
const withState =
  (state) =>
  ({ view }) =>
    view.draw(cover(), state)
const withOptions = (options, state) => (given) =>
  given.view.draw(cover(), state, options.call?.(null, given) ?? options)
const withPosition = (position) => withOptions({ attributes: { position } })
const CAPTURES = { capture: ['gl_Position'] }
const sampling = { fragment: fragmentOf('uniform sampler2D map;', 'o = texture(map, vec2(0));') }
const stranger = createContext()

const CASES = {
  'an index past a buffer': [
    withOptions({ indices: Uint16Array.of(0, 1, 3) }),
    /`position` has data for 3 vertices, but the draw reads number 3/,
  ],
  'a huge index': [withOptions({ indices: Uint32Array.of(0, 1, 2 ** 32 - 2) }), /reads number 4294967294/],
  'a count past a buffer': [withOptions({ count: 6 }), /`position` has data for 3/],
  'a first vertex past a buffer': [withOptions({ first: 1 }), /`position` has data for 3/],
  'a count past the indices': [
    withOptions({ indices: Uint8Array.of(0, 1, 2), count: 6 }),
    /reads 6 indices.* only 3/,
  ],
  'a first index past the indices': [
    withOptions({ indices: Uint8Array.of(0, 1, 2), first: 6 }),
    /`first`.* 0 to 3/,
  ],
  'too many instances': [
    withOptions({ attributes: { position: { data: floats(8), divisor: 1 } }, instances: 3 }),
    /2 steps/,
  ],
  'an offset past a buffer': [withPosition({ data: floats(12), offset: 4 }), /data for 2 vertices/],
  'no count': [withOptions({ count: undefined }), /`count`/],
  'a negative count': [withOptions({ count: -3 }), /`count`/],
  'indices in a plain array': [withOptions({ indices: [0, 1, 2] }), /`indices`.*Uint16Array/],
  'signed indices': [withOptions({ indices: Int32Array.of(0, 1, 2) }), /`Int32Array`.*`Uint32Array`/],
  'vertices in a plain array': [withPosition([0, 0, 0, 1]), /`position` needs a buffer or a typed array/],
  'a texture as an attribute': [
    withOptions(({ context }) => ({
      attributes: { position: createTexture({ width: 1, height: 1, context }) },
    })),
    /`position` needs a buffer or a typed array/,
  ],
  'a number as an attribute': [withPosition(1), /`position` needs a buffer or a typed array/],
  doubles: [withPosition(new Float64Array(12)), /`position` is a Float64Array.*Float32Array/],
  'bytes without a type': [
    withOptions(({ context }) => ({ attributes: { position: createBuffer(48, { context }) } })),
    /`position` is plain bytes: give its `type`/,
  ],
  'five components': [withPosition({ data: floats(15), size: 5 }), /`position.size`/],
  'floats for an integer input': [
    withOptions(
      { attributes: { id: floats(3) } },
      { vertex: vertexOf('in int id;', 'gl_Position.x += float(id);') },
    ),
    /`id`.* integers/,
  ],
  'a misspelt attribute': [withOptions({ attributes: { postion: floats(12) } }), /`postion`.*`position`/],
  'a misspelt attribute option': [
    withPosition({ data: floats(12), normalised: true }),
    /`normalised`.*`normalized`/,
  ],
  'a misspelt draw option': [withOptions({ instanceCount: 2 }), /`instanceCount`.*`instances`/],
  'a misspelt state': [withState({ depth: true }), /`depth`.*`depthTest`/],
  'an unknown primitive': [withState({ primitive: 'quads' }), /`quads`.*`triangles`/],
  'a switch for a comparison': [withState({ depthTest: true }), /depthTest `true`.*`less`/],
  'a switch for a stencil state': [withState({ stencil: true }), /stencil options must be an object/],
  'an unknown blend factor': [withState({ blend: { src: 'alpha', dst: 'one' } }), /`alpha`.*`src-alpha`/],
  'an unknown stencil operation': [withState({ stencil: { pass: 'increment' } }), /`increment`.*`incr`/],
  'a stencil mask that is no number': [withState({ stencil: { writeMask: 'all' } }), /writeMask/],
  'a short colour mask': [withState({ colorMask: [true] }), /`colorMask`/],
  'swapped stages': [withState({ vertex: fragmentOf('', '') }), /is a fragment shader/],
  'a negative viewport': [withOptions({ viewport: [0, 0, -1, 1] }), /viewport\[2\]/],
  'a scissor as an object': [withOptions({ scissor: { x: 0, y: 0, width: 1, height: 1 } }), /scissor\[0\]/],
  'a NaN depth range': [withOptions({ depthRange: [0, NaN] }), /`depthRange`/],
  'a loop budget of 0': [withOptions({ loopBudget: 0 }), /`loopBudget`/],
  'an unknown output to capture': [withState({ capture: ['speed'] }), /`speed`.*`gl_Position`/],
  'a short buffer to capture into': [
    withOptions(({ context }) => ({ capture: createBuffer(47, { context }) }), CAPTURES),
    /needs 48 bytes/,
  ],
  'an array to capture into': [withOptions({ capture: floats(12) }, CAPTURES), /createBuffer/],
  'capturing no outputs': [
    withOptions(({ context }) => ({ capture: createBuffer(48, { context }) })),
    /captures 0/,
  ],
  'a false query': [withOptions({ query: true }), /createQuery/],
  'reading a false query': [() => readQuery({}), /createQuery/],
  'sampling the target': [
    withOptions(({ view }) => ({ uniforms: { map: view.color } }), sampling),
    /`map`.* drawing into/,
  ],
  "sampling the target's depth": [
    withOptions(({ view }) => ({ uniforms: { map: view.depth } }), sampling),
    /`map`.* drawing into/,
  ],
  "another context's buffer": [
    withPosition(createBuffer(floats(12), { context: stranger })),
    /another context/,
  ],
  "another context's texture": [
    withOptions({ uniforms: { map: createTexture({ width: 1, height: 1, context: stranger }) } }, sampling),
    /another context/,
  ],
  'a texture for a target': [
    ({ view }) => draw(view.color, createPipeline({ vertex: vertexOf() }), { count: 3 }),
    /createTarget/,
  ],
  'a shader for a pipeline': [({ view }) => draw(view.target, vertexOf(), { count: 3 }), /createPipeline/],
  'a draw without options': [
    ({ view }) => draw(view.target, createPipeline({ vertex: vertexOf() })),
    /draw options must be an object/,
  ],
  'an empty target': [() => createTarget({}), /`color` or a `depth`/],
  'a depth texture for colour': [
    ({ view }) => createTarget({ color: view.depth }),
    /depth24-stencil8 cannot be/,
  ],
  'a target of two sizes': [
    ({ view, context }) =>
      createTarget({ color: [view.color, createTexture({ width: 3, height: 3, context })] }),
    /2x1.*3x3/,
  ],
  'a target with one image twice': [({ view }) => createTarget({ color: [view.color, view.color] }), /twice/],
  'a clear colour of three numbers': [
    ({ view }) => clear(view.target, { color: [1, 1, 1] }),
    /`color` must be 4/,
  ],
  'a clear colour of one number': [({ view }) => clear(view.target, { color: 0 }), /`color` must be 4/],
  'a clear with a bare colour': [({ view }) => clear(view.target, [0, 0, 0, 1]), /clear option/],
  'a clear with a bad stencil': [
    ({ view }) => clear(view.target, { color: [5, 5, 5, 5], stencil: 256 }),
    /`stencil`/,
  ],
  'a buffer from a plain array': [({ context }) => createBuffer([1, 2], { context }), /typed array/],
  'a buffer of negative size': [({ context }) => createBuffer(-1, { context }), /`byteLength`/],
  'a buffer too large for a context': [({ context }) => createBuffer(2 ** 31, { context }), /Out of memory/],
  'an update past the end': [
    ({ context }) => updateBuffer(createBuffer(8, { context }), floats(2), 4),
    /do not fit/,
  ],
  'a read past the end': [({ context }) => readBuffer(createBuffer(8, { context }), floats(3)), /do not fit/],
  'updating an array': [() => updateBuffer(floats(2), floats(2)), /createBuffer/],
  'disposing a target': [({ view }) => dispose(view.target), /textures, buffers and queries/],
}

test.each(Object.entries(CASES))('%s is refused by name, and no work is lost', (_, [attempt, message]) => {
  for (const context of contexts) {
    const view = canvas(context, 2, 1)
    view.draw(cover(), { blend: ADD })
    expect(() => attempt({ view, context })).toThrow(message)
    view.draw(cover(), { blend: ADD })
    expect(sketch(view.floats(), 2)).toEqual(['22'])
  }
})
