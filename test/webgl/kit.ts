import { createCanvas } from 'unplugin-softshade/webgl'
import { afterEach, beforeEach, vi } from 'vitest'

/** Keeps the reasons that contexts give off the console, and gives a function that lists them. */
export function collectWarnings() {
  let warn
  beforeEach(() => void (warn = vi.spyOn(console, 'warn').mockImplementation(() => {})))
  afterEach(() => warn.mockRestore())
  return () => warn.mock.calls.map(([text]) => text)
}

export const open = (name = 'webgl2', { side = 2, options = {}, ...attributes } = {}) =>
  createCanvas(side, side, options).getContext(name, { antialias: false, ...attributes })

export function compileShader(gl, type, source) {
  const shader = gl.createShader(type)
  gl.shaderSource(shader, source)
  gl.compileShader(shader)
  return shader
}

const COVERING = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }`

/** Uses a program that covers the viewport. `body` declares things and ends in `main`, which writes `o`. */
export function useFragment(gl, body) {
  const program = gl.createProgram()
  const source = `#version 300 es\nprecision highp float;\nout vec4 o;\n${body}`
  gl.attachShader(program, compileShader(gl, gl.VERTEX_SHADER, COVERING))
  gl.attachShader(program, compileShader(gl, gl.FRAGMENT_SHADER, source))
  gl.linkProgram(program)
  gl.useProgram(program)
  return program
}

export const cover = (gl) => gl.drawArrays(gl.TRIANGLES, 0, 3)

export function pixelAt(gl, x = 0, y = 0) {
  const pixel = new Uint8Array(4)
  gl.readPixels(x, y, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel)
  return [...pixel]
}

export const nextEvent = (canvas, type) =>
  new Promise((resolve) => canvas.addEventListener(type, resolve, { once: true }))
