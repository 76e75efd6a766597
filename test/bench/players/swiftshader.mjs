// WebGL2 on SwiftShader: what a JavaScript user without a GPU gets today. It runs in Chromium.
import { glPlayer } from './gl.mjs'

export function open() {
  const gl = new OffscreenCanvas(1, 1).getContext('webgl2')
  for (const name of ['EXT_color_buffer_float', 'EXT_float_blend', 'OES_texture_float_linear'])
    gl.getExtension(name)
  gl.disable(gl.DITHER)
  return glPlayer(gl)
}
