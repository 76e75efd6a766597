// Draws a demo's steps with WebGL, for comparison. Reflection tells it how to set each uniform.
import type { Draw, Image, Mesh, ShaderFiles, Size, Uniforms } from '../gallery/demo.ts'
import { once, type Device } from './device.ts'
import { CORNER, COVER, link } from './webgl-program.ts'

/** What GLSL ES 1.00 shaders ask for. Only WebGL 1 has these. */
const OLD_EXTENSIONS = [
  'OES_standard_derivatives',
  'EXT_shader_texture_lod',
  'EXT_frag_depth',
  'WEBGL_draw_buffers',
]

/** A picture that is all GLSL ES 1.00 gets WebGL 1, and then needs no call that only WebGL 2 has. */
function createContext(files: ShaderFiles, { width, height }: Size): WebGL2RenderingContext {
  const isOld = Object.values(files).every(
    ({ shader: { reflection } }) => reflection.version === '100' && reflection.stage === 'fragment',
  )
  const gl = new OffscreenCanvas(width, height).getContext(
    isOld ? 'webgl' : 'webgl2',
  ) as WebGL2RenderingContext | null
  if (!gl) throw new Error(`This browser offers no WebGL ${isOld ? 1 : 2}.`)
  if (isOld) for (const name of OLD_EXTENSIONS) gl.getExtension(name)
  return gl
}

export function openWebGL(files: ShaderFiles, size: Size): Device {
  const { width, height } = size
  const gl = createContext(files, size)
  const textureOf = once((image: Image) => createTexture(gl, image))
  const coverWith = once((file: string) => link(gl, undefined, files[file]))
  const programOf = once(({ vertex, fragment }: Draw['pipeline']) =>
    link(gl, files[vertex], fragment ? files[fragment] : undefined),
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
      gl[`uniform${(Number(type.at(-1)) || 1) as 1 | 2 | 3 | 4}${base}v`](location, numbers)
    })
  }

  function feed(program: WebGLProgram, attributes: Mesh['attributes']): void {
    for (const [name, { data, size }] of Object.entries(attributes)) {
      const location = gl.getAttribLocation(program, name)
      if (location < 0) continue
      gl.bindBuffer(gl.ARRAY_BUFFER, bufferOf(data))
      gl.enableVertexAttribArray(location)
      gl.vertexAttribPointer(location, size, gl.FLOAT, false, 0, 0)
    }
  }

  function cover(file: string, uniforms: Uniforms): void {
    use(coverWith(file), uniforms, file)
    feed(coverWith(file), { [CORNER]: { data: COVER, size: 2 } })
    // As in `render`, a discarded pixel is transparent black, and some hosts' pictures are opaque.
    const { opaque } = files[file].shader.reflection
    gl.colorMask(true, true, true, true)
    gl.clearColor(0, 0, 0, opaque ? 1 : 0)
    gl.clear(gl.COLOR_BUFFER_BIT)
    gl.colorMask(true, true, true, !opaque)
    gl.drawArrays(gl.TRIANGLES, 0, 3)
  }

  function drawMesh({ pipeline, mesh, uniforms }: Draw): void {
    const program = programOf(pipeline)
    use(program, uniforms, pipeline.vertex, pipeline.fragment)
    feed(program, mesh.attributes)
    gl[pipeline.cull === 'back' ? 'enable' : 'disable'](gl.CULL_FACE)
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, bufferOf(mesh.indices))
    gl.drawElements(gl.TRIANGLES, mesh.indices.length, gl.UNSIGNED_SHORT, 0)
  }

  const pixels = new Uint8ClampedArray(width * height * 4)
  const upsideDown = new Uint8Array(pixels.length)
  const names = gl.getExtension('WEBGL_debug_renderer_info')
  const renderer: string = gl.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER)
  return {
    label: `${/SwiftShader|llvmpipe/.exec(renderer) ?? 'GPU'}, with readback`,
    async frame(steps) {
      for (const step of steps) {
        if ('dispatch' in step) throw new Error('WebGL has no compute shaders.')
        if ('render' in step) {
          cover(step.render, step.uniforms)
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
      if (gl.isContextLost()) throw new Error('The browser took the WebGL context away.')
      for (let y = 0, row = width * 4; y < height; y++)
        pixels.set(upsideDown.subarray(y * row, (y + 1) * row), (height - 1 - y) * row)
      return pixels
    },
    dispose: () => gl.getExtension('WEBGL_lose_context')?.loseContext(),
  }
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
    gl.texImage2D(
      gl.TEXTURE_2D,
      0,
      gl.RGBA,
      width,
      height,
      0,
      gl.RGBA,
      gl.UNSIGNED_BYTE,
      new Uint8Array(data as Uint8Array),
    )
  }
  if (minFilter) gl.generateMipmap(gl.TEXTURE_2D)
  set(gl.TEXTURE_MIN_FILTER, minFilter ? gl.LINEAR_MIPMAP_LINEAR : gl.LINEAR)
  for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) set(axis, wrap ? gl.REPEAT : gl.CLAMP_TO_EDGE)
  return texture
}
