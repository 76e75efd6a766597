// The extensions. Most of what they add is WebGL 2's, which the calls let through once one is enabled.
import * as drawing from '../calls/drawing.ts'
import { drawBuffers } from '../calls/framebuffers.ts'
import * as vertices from '../calls/vertices.ts'
import { GL, type ConstantName } from '../constants.ts'
import { invalidOperation } from '../errors.ts'
import { isObject, named } from '../objects/object.ts'
import type { State } from '../state.ts'
import { defineMethods, type Call, type Methods } from './methods.ts'

export interface Extension {
  /** The versions of WebGL that have it. */
  versions: number[]
  /** Each has the value of the name without its last word. */
  constants?: string[]
  methods?: Methods
  /** Those that enabling it enables too. */
  implies?: string[]
  /** For one whose object outlives a loss of the context. */
  create?: (gl: State) => object
}

const FLOAT_BUFFER_CONSTANTS = ['FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE_EXT', 'UNSIGNED_NORMALIZED_EXT']
const sixteen = (stem: string): string[] => Array.from({ length: 16 }, (_, i) => `${stem}${i}_WEBGL`)

/** Unlike WebGL 2, the extension for instances wants an array that advances by vertex. */
const withVertexArray =
  (draw: Call): Call =>
  (gl, ...args) => {
    const arrays = gl.program?.executable?.inputs.map(({ location }) => gl.vertexArray.attributes[location])
    if (arrays?.every((array) => !array || array.divisor) && arrays.length)
      invalidOperation('every attribute has a divisor')
    draw(gl, ...args)
  }

const EXTENSIONS: Record<string, Extension> = {
  ANGLE_instanced_arrays: {
    versions: [1],
    constants: ['VERTEX_ATTRIB_ARRAY_DIVISOR_ANGLE'],
    methods: {
      drawArraysInstancedANGLE: [withVertexArray(drawing.drawArrays), 'uint int*3'],
      drawElementsInstancedANGLE: [withVertexArray(drawing.drawElements), 'uint int uint long int'],
      vertexAttribDivisorANGLE: [vertices.vertexAttribDivisor, 'uint*2'],
    },
  },
  EXT_blend_minmax: { versions: [1], constants: ['MIN_EXT', 'MAX_EXT'] },
  EXT_color_buffer_float: { versions: [2], implies: ['EXT_float_blend'] },
  EXT_color_buffer_half_float: {
    versions: [1, 2],
    constants: ['RGBA16F_EXT', 'RGB16F_EXT', ...FLOAT_BUFFER_CONSTANTS],
  },
  EXT_float_blend: { versions: [1, 2] },
  EXT_frag_depth: { versions: [1] },
  EXT_shader_texture_lod: { versions: [1] },
  EXT_sRGB: {
    versions: [1],
    constants: [
      'SRGB_EXT',
      'SRGB_ALPHA_EXT',
      'SRGB8_ALPHA8_EXT',
      'FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING_EXT',
    ],
  },
  EXT_texture_filter_anisotropic: {
    versions: [1, 2],
    constants: ['TEXTURE_MAX_ANISOTROPY_EXT', 'MAX_TEXTURE_MAX_ANISOTROPY_EXT'],
  },
  OES_element_index_uint: { versions: [1] },
  OES_fbo_render_mipmap: { versions: [1] },
  OES_standard_derivatives: { versions: [1], constants: ['FRAGMENT_SHADER_DERIVATIVE_HINT_OES'] },
  OES_texture_float: { versions: [1], implies: ['WEBGL_color_buffer_float'] },
  OES_texture_float_linear: { versions: [1, 2] },
  OES_texture_half_float: {
    versions: [1],
    constants: ['HALF_FLOAT_OES'],
    implies: ['EXT_color_buffer_half_float'],
  },
  OES_texture_half_float_linear: { versions: [1] },
  OES_vertex_array_object: {
    versions: [1],
    constants: ['VERTEX_ARRAY_BINDING_OES'],
    methods: {
      bindVertexArrayOES: [vertices.bindVertexArray, 'VertexArrayObject?'],
      createVertexArrayOES: [vertices.createVertexArray, ''],
      deleteVertexArrayOES: [vertices.deleteVertexArray, 'VertexArrayObject?'],
      isVertexArrayOES: [isObject, 'VertexArrayObject?'],
    },
  },
  WEBGL_color_buffer_float: {
    versions: [1],
    constants: ['RGBA32F_EXT', ...FLOAT_BUFFER_CONSTANTS],
    implies: ['EXT_float_blend'],
  },
  WEBGL_debug_renderer_info: {
    versions: [1, 2],
    constants: ['UNMASKED_VENDOR_WEBGL', 'UNMASKED_RENDERER_WEBGL'],
  },
  WEBGL_depth_texture: { versions: [1], constants: ['UNSIGNED_INT_24_8_WEBGL'] },
  WEBGL_draw_buffers: {
    versions: [1],
    constants: [
      ...sixteen('COLOR_ATTACHMENT'),
      ...sixteen('DRAW_BUFFER'),
      'MAX_COLOR_ATTACHMENTS_WEBGL',
      'MAX_DRAW_BUFFERS_WEBGL',
    ],
    methods: { drawBuffersWEBGL: [drawBuffers, 'uints'] },
  },
  WEBGL_lose_context: { versions: [1, 2], create: (gl) => gl.drawable.lossExtension },
}

const offeredBy = (gl: State): Record<string, Extension> => ({ ...EXTENSIONS, ...gl.drawable.extensions })

export const getSupportedExtensions = (gl: State): string[] =>
  Object.entries(offeredBy(gl)).flatMap(([name, { versions }]) =>
    versions.includes(gl.drawable.version) ? name : [],
  )

export function getExtension(gl: State, given: string): object | null {
  const name = getSupportedExtensions(gl).find((each) => each.toLowerCase() === given.toLowerCase())
  if (!name) return null
  if (!gl.hasExtension(name)) {
    const extension = offeredBy(gl)[name]
    gl.extensions.set(name, extension.create?.(gl) ?? createObject(gl, name, extension))
    gl.revision++
    for (const other of extension.implies ?? []) getExtension(gl, other)
  }
  return gl.extensions.get(name)!
}

function createObject(gl: State, name: string, { constants = [], methods = {} }: Extension): object {
  const Class = named(name, class {})
  for (const constant of constants) {
    const value = GL[constant as ConstantName] ?? GL[constant.replace(/_[A-Z]+$/, '') as ConstantName]
    Object.defineProperty(Class.prototype, constant, { value, enumerable: true })
  }
  defineMethods(Class.prototype, methods, () => gl)
  return new Class()
}
