// Draws a demo's steps with WebGL 2, for comparison. Reflection tells it how to set each uniform.
import type { Draw, Image, ShaderFiles, Size, Uniforms } from '../gallery/demo.ts'
import { once, type Device } from './device.ts'

const COVER = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }`
const NO_COLOR = '#version 300 es\nvoid main() {}'

export function openWebGL(files: ShaderFiles, { width, height }: Size): Device {
  const gl = new OffscreenCanvas(width, height).getContext('webgl2')!
  if (!gl) throw new Error('This browser offers no WebGL 2.')
  const textureOf = once((image: Image) => createTexture(gl, image))
  const coverWith = once((file: string) => link(gl, COVER, files[file].text))
  const programOf = once(({ vertex, fragment }: Draw['pipeline']) =>
    link(gl, files[vertex].text, fragment ? files[fragment].text : NO_COLOR),
  )
  const bufferOf = once((data: Float32Array | Uint16Array) => {
    const [buffer, kind] = [
      gl.createBuffer(),
      data instanceof Uint16Array ? gl.ELEMENT_ARRAY_BUFFER : gl.ARRAY_BUFFER,
    ]
    gl.bindBuffer(kind, buffer)
    gl.bufferData(kind, data, gl.STATIC_DRAW)
    return buffer
  })
  const framebufferOf = once((depth: Image) => {
    const framebuffer = gl.createFramebuffer()
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer)
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, textureOf(depth), 0)
    return framebuffer
  })

  function use(program: WebGLProgram, uniforms: Uniforms, ...names: (string | undefined)[]): void {
    gl.useProgram(program)
    const declared = names.flatMap((file) => (file ? files[file].shader.reflection.uniforms : []))
    declared.forEach(({ name, type }, unit) => {
      const [value, location] = [uniforms[name], gl.getUniformLocation(program, name)]
      if (value === undefined) return
      if (typeof value === 'object' && 'texture' in value) {
        gl.activeTexture(gl.TEXTURE0 + (unit % 16))
        gl.bindTexture(gl.TEXTURE_2D, textureOf(value))
        return gl.uniform1i(location, unit % 16)
      }
      const numbers = [value].flat().map(Number)
      if (type === 'mat4') return gl.uniformMatrix4fv(location, false, numbers)
      const base = type[0] === 'u' ? 'ui' : /^[ib]/.test(type) ? 'i' : 'f'
      gl[`uniform${numbers.length as 1 | 2 | 3 | 4}${base}v`](location, numbers)
    })
  }

  function drawMesh({ pipeline, mesh, uniforms }: Draw): void {
    const program = programOf(pipeline)
    use(program, uniforms, pipeline.vertex, pipeline.fragment)
    for (const [name, { data, size }] of Object.entries(mesh.attributes)) {
      const location = gl.getAttribLocation(program, name)
      if (location < 0) continue
      gl.bindBuffer(gl.ARRAY_BUFFER, bufferOf(data))
      gl.enableVertexAttribArray(location)
      gl.vertexAttribPointer(location, size, gl.FLOAT, false, 0, 0)
    }
    gl[pipeline.cull === 'back' ? 'enable' : 'disable'](gl.CULL_FACE)
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, bufferOf(mesh.indices))
    gl.drawElements(gl.TRIANGLES, mesh.indices.length, gl.UNSIGNED_SHORT, 0)
  }

  const [upsideDown, pixels] = [0, 1].map(() => new Uint8ClampedArray(width * height * 4))
  const names = gl.getExtension('WEBGL_debug_renderer_info')
  const renderer: string = gl.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER)
  return {
    label: `${/SwiftShader|llvmpipe/.exec(renderer) ?? 'GPU'}, with readback`,
    async frame(steps) {
      for (const step of steps) {
        if ('dispatch' in step) throw new Error('WebGL has no compute shaders.')
        if ('render' in step) {
          use(coverWith(step.render), step.uniforms, step.render)
          gl.drawArrays(gl.TRIANGLES, 0, 3)
          continue
        }
        const { depth, background = [0, 0, 0, 0] } = step
        gl.bindFramebuffer(gl.FRAMEBUFFER, depth ? framebufferOf(depth) : null)
        gl.viewport(0, 0, depth?.texture.width ?? width, depth?.texture.height ?? height)
        gl.enable(gl.DEPTH_TEST)
        gl.clearColor(...background)
        gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT)
        step.draws.forEach(drawMesh)
      }
      gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, upsideDown)
      for (let y = 0, row = width * 4; y < height; y++)
        pixels.set(upsideDown.subarray(y * row, (y + 1) * row), (height - 1 - y) * row)
      return pixels
    },
    dispose: () => gl.getExtension('WEBGL_lose_context')?.loseContext(),
  }
}

function link(gl: WebGL2RenderingContext, ...texts: [vertex: string, fragment: string]): WebGLProgram {
  const program = gl.createProgram()
  texts.forEach((text, i) => {
    const shader = gl.createShader(i ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER)!
    gl.shaderSource(shader, text)
    gl.compileShader(shader)
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS))
      throw new Error(`WebGL: ${gl.getShaderInfoLog(shader)}`)
    gl.attachShader(program, shader)
  })
  gl.linkProgram(program)
  if (!gl.getProgramParameter(program, gl.LINK_STATUS))
    throw new Error(`WebGL: ${gl.getProgramInfoLog(program)}`)
  return program
}

/** Knows the options that the demos use. */
function createTexture(gl: WebGL2RenderingContext, { texture: options }: Image): WebGLTexture {
  const { width, height = 1, data, compare, minFilter, wrap, rows } = options
  const texture = gl.createTexture()
  const set = (name: GLenum, value: GLenum): void => gl.texParameteri(gl.TEXTURE_2D, name, value)
  gl.bindTexture(gl.TEXTURE_2D, texture)
  if (compare) {
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT16, width, height)
    set(gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE)
  } else {
    gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, rows !== 'bottom-first')
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, width, height, 0, gl.RGBA, gl.UNSIGNED_BYTE, data!)
  }
  if (minFilter) gl.generateMipmap(gl.TEXTURE_2D)
  set(gl.TEXTURE_MIN_FILTER, minFilter ? gl.LINEAR_MIPMAP_LINEAR : gl.LINEAR)
  for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) set(axis, wrap ? gl.REPEAT : gl.CLAMP_TO_EDGE)
  return texture
}
