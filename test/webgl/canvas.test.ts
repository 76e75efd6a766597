import { PNG } from 'pngjs'
import { native } from 'unplugin-softshade/native'
import { createCanvas, createGL, installWebGL, readPicture } from 'unplugin-softshade/webgl'
import { describe, expect, test } from 'vitest'
import { collectWarnings, cover, nextEvent, open, pixelAt, useFragment } from './kit.ts'

const warnings = collectWarnings()

test('a picture has its top row first and straight alpha, as has its data URL', () => {
  const gl = open()
  useFragment(gl, 'void main() { o = gl_FragCoord.y > 1. ? vec4(.2, 0, 0, .2) : vec4(0, 1, 0, 1); }')
  cover(gl)
  const wanted = [255, 0, 0, 51, 255, 0, 0, 51, 0, 255, 0, 255, 0, 255, 0, 255]
  expect([...readPicture(gl).data]).toEqual(wanted)
  expect([...PNG.sync.read(Buffer.from(gl.canvas.toDataURL().split(',')[1], 'base64')).data]).toEqual(wanted)
})

test('a canvas keeps its one context, and a new size clears it', () => {
  const gl = open('webgl')
  expect(gl.canvas.getContext('webgl')).toBe(gl)
  expect([gl.canvas.getContext('webgl2'), gl.canvas.getContext('2d')]).toEqual([null, null])
  gl.clearColor(1, 1, 1, 1)
  gl.clear(gl.COLOR_BUFFER_BIT)
  gl.canvas.width = 2
  expect(pixelAt(gl)).toEqual([255, 255, 255, 255])
  gl.canvas.width = 3
  expect([gl.drawingBufferWidth, pixelAt(gl)]).toEqual([3, [0, 0, 0, 0]])
})

test('bad arguments are refused', () => {
  expect(() => createCanvas(1.5, 1)).toThrow('`width` must be a whole number')
  expect(() => createCanvas(1, 1, { thread: 2 })).toThrow('Unknown createCanvas option `thread`')
  expect(() => createCanvas(1, 1, { threads: 0 })).toThrow('`threads` must be')
  expect(() => readPicture(createCanvas(1, 1))).toThrow('Expected a WebGL context')
  expect(() => installWebGL()).toThrow('use `createCanvas`')
  expect(createGL(0, 1)).toBeNull()
})

test('every engine and count of threads gives the same bytes', () => {
  const pictures = [{}, { engine: 'interpreter' }, { engine: native }, { threads: 3 }].map((options) => {
    const gl = open('webgl2', { side: 130, antialias: true, options })
    const scale = gl.getUniformLocation(
      useFragment(gl, 'uniform float k; void main() { o = abs(sin(gl_FragCoord.xyxy * k)); }'),
      'k',
    )
    gl.enable(gl.BLEND)
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA)
    for (const k of [0.1, 0.3]) {
      gl.uniform1f(scale, k)
      cover(gl)
    }
    return Buffer.from(readPicture(gl).data)
  })
  expect(new Set(pictures[0]).size).toBeGreaterThan(100)
  for (const picture of pictures) expect(picture.equals(pictures[0])).toBe(true)
})

test('tiles that start among many draws see each with its own uniforms and buffers', () => {
  const [alone, shared] = [1, 3].map((threads) => {
    const gl = open('webgl2', { side: 200, options: { threads } })
    const program = useFragment(
      gl,
      'uniform float k; uniform Tint { vec4 tint; }; void main() { o = tint * abs(sin(gl_FragCoord.xyxy * k)); }',
    )
    gl.bindBufferBase(gl.UNIFORM_BUFFER, 0, gl.createBuffer())
    gl.bufferData(gl.UNIFORM_BUFFER, 16, gl.DYNAMIC_DRAW)
    gl.enable(gl.BLEND)
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA)
    gl.enable(gl.SCISSOR_TEST)
    for (let i = 0; i < 1200; i++) {
      gl.scissor((i * 37) % 190, (i * 71) % 187, 14, 17)
      gl.uniform1f(gl.getUniformLocation(program, 'k'), i / 999)
      gl.bufferSubData(gl.UNIFORM_BUFFER, 0, Float32Array.of((i % 3) / 2, (i % 5) / 4, 1, 0.8))
      cover(gl)
    }
    return Buffer.from(readPicture(gl).data)
  })
  expect(new Set(alone).size).toBeGreaterThan(100)
  expect(shared.equals(alone)).toBe(true)
})

describe.each([1, 2])('with %i thread(s)', (threads) => {
  const options = { threads }

  test('an endless shader loses only its own context, which can be restored', async () => {
    const [gl, other] = [open('webgl2', { options }), open('webgl2', { options })]
    const loss = gl.getExtension('WEBGL_lose_context')
    gl.canvas.addEventListener('webglcontextlost', (event) => event.preventDefault())
    useFragment(gl, 'uniform float k; void main() { o = vec4(1); while (o.x > k) o.y += 1.; }')
    cover(gl)
    other.clearColor(0, 0, 1, 1)
    other.clear(other.COLOR_BUFFER_BIT)
    expect([gl.getError(), gl.getError()]).toEqual([gl.CONTEXT_LOST_WEBGL, gl.NO_ERROR])
    expect(() => readPicture(gl)).toThrow(/lost: fragment shader \d+: a loop did not end\.$/)
    expect(pixelAt(other)).toEqual([0, 0, 255, 255])
    expect((await nextEvent(gl.canvas, 'webglcontextlost')).statusMessage).toContain('a loop did not end')

    await new Promise((resolve) => setTimeout(resolve))
    loss.restoreContext()
    await nextEvent(gl.canvas, 'webglcontextrestored')
    useFragment(gl, 'void main() { o = vec4(1); }')
    cover(gl)
    expect(pixelAt(gl)).toEqual([255, 255, 255, 255])
  })

  test('a clear that comes upon an endless shader harms no later context', () => {
    const gl = open('webgl2', { side: 64, options })
    useFragment(gl, 'uniform float k; void main() { o = vec4(1); while (o.x > k) o.y += 1.; }')
    gl.viewport(0, 0, 2, 2)
    cover(gl)
    gl.clear(gl.COLOR_BUFFER_BIT)
    const greens = [10, 20, 30, 40, 50, 60]
    const others = greens.map((green) => {
      const other = open('webgl2', { side: 64, options })
      other.clearColor(0, green / 255, 0, 1)
      other.clear(other.COLOR_BUFFER_BIT)
      other.finish()
      return other
    })
    expect(gl.isContextLost()).toBe(true)
    expect(others.map((other) => pixelAt(other)[1])).toEqual(greens)
  })

  test('a texture that does not fit is an error with a reason, and the context goes on', () => {
    const gl = open('webgl2', { options })
    gl.bindTexture(gl.TEXTURE_3D, gl.createTexture())
    gl.texStorage3D(gl.TEXTURE_3D, 1, gl.RGBA32F, 2048, 2048, 2048)
    expect([gl.getError(), gl.isContextLost()]).toEqual([gl.OUT_OF_MEMORY, false])
    expect(warnings()).toEqual([expect.stringContaining('OUT_OF_MEMORY: texStorage3D: Out of memory')])
    gl.texStorage3D(gl.TEXTURE_3D, 1, gl.RGBA32F, 2, 2, 2)
    expect(gl.getError()).toBe(gl.NO_ERROR)
  })

  test("a new context shows nothing of an old one's pixels", () => {
    const old = open('webgl2', { options })
    old.clearColor(1, 1, 1, 1)
    old.clear(old.COLOR_BUFFER_BIT)
    old.finish()
    old.getExtension('WEBGL_lose_context').loseContext()
    expect(readPicture(open('webgl2', { options })).data.some(Boolean)).toBe(false)
  })
})
