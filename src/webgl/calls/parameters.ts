// `getParameter`.
import { GL, type ConstantName } from '../constants.ts'
import { invalidEnum } from '../errors.ts'
import { LIMITS } from '../limits.ts'
import type { Planes } from '../objects/planes.ts'
import type { State } from '../state.ts'
import { preferredReading } from './reading.ts'
import { isCapability, packingFieldOf } from './settings.ts'

type Table = Partial<Record<ConstantName, number | string | ((gl: State) => unknown)>>

const floats = (values: number[]): Float32Array => Float32Array.from(values)
const buffer = (target: number) => (gl: State) => gl.buffers.get(target) ?? null
const texture = (target: number) => (gl: State) => gl.units[gl.activeUnit].textures.get(target) ?? null

/** Of the framebuffer that is drawn into, and 0 if that is incomplete. */
const ofPlanes = (read: (planes: Planes) => number | undefined) => (gl: State) => {
  const { drawFramebuffer } = gl
  if (drawFramebuffer && drawFramebuffer.status() !== GL.FRAMEBUFFER_COMPLETE) return 0
  return read(drawFramebuffer?.planes() ?? gl.drawingBuffer.planes()) ?? 0
}
const colorBits = (channel: number): ((gl: State) => number) =>
  ofPlanes(({ colors, read }) => (colors.find(Boolean) ?? read)?.format.colorBits[channel])

const stencilSide = (side: number, prefix: string): Table =>
  Object.fromEntries(
    (
      [
        ['FUNC', 'func'],
        ['REF', 'ref'],
        ['VALUE_MASK', 'valueMask'],
        ['WRITEMASK', 'writeMask'],
        ['FAIL', 'fail'],
        ['PASS_DEPTH_FAIL', 'depthFail'],
        ['PASS_DEPTH_PASS', 'pass'],
      ] as const
    ).map(([name, field]) => [prefix + name, (gl: State) => gl.fixed.stencil[side][field]]),
  )

const WEBGL1: Table = {
  ACTIVE_TEXTURE: (gl) => GL.TEXTURE0 + gl.activeUnit,
  ALIASED_LINE_WIDTH_RANGE: () => floats([1, 1]),
  ALIASED_POINT_SIZE_RANGE: () => floats([1, LIMITS.pointSize]),
  ARRAY_BUFFER_BINDING: buffer(GL.ARRAY_BUFFER),
  BLEND_COLOR: (gl) => floats(gl.fixed.blendColor),
  BLEND_SRC_RGB: (gl) => gl.fixed.blendFactors[0],
  BLEND_DST_RGB: (gl) => gl.fixed.blendFactors[1],
  BLEND_SRC_ALPHA: (gl) => gl.fixed.blendFactors[2],
  BLEND_DST_ALPHA: (gl) => gl.fixed.blendFactors[3],
  BLEND_EQUATION_RGB: (gl) => gl.fixed.blendEquations[0],
  BLEND_EQUATION_ALPHA: (gl) => gl.fixed.blendEquations[1],
  RED_BITS: colorBits(0),
  GREEN_BITS: colorBits(1),
  BLUE_BITS: colorBits(2),
  ALPHA_BITS: colorBits(3),
  DEPTH_BITS: ofPlanes(({ depth }) => depth?.format.depthBits),
  STENCIL_BITS: ofPlanes(({ stencil }) => stencil?.format.stencilBits),
  SAMPLES: ofPlanes(({ samples }) => samples),
  SAMPLE_BUFFERS: ofPlanes(({ samples }) => Math.sign(samples)),
  COLOR_CLEAR_VALUE: (gl) => floats(gl.clearColor),
  COLOR_WRITEMASK: (gl) => [...gl.fixed.colorMask],
  COMPRESSED_TEXTURE_FORMATS: () => new Uint32Array(),
  CULL_FACE_MODE: (gl) => gl.fixed.cullFace,
  CURRENT_PROGRAM: (gl) => gl.program,
  DEPTH_CLEAR_VALUE: (gl) => gl.clearDepth,
  DEPTH_FUNC: (gl) => gl.fixed.depthFunc,
  DEPTH_RANGE: (gl) => floats(gl.depthRange),
  DEPTH_WRITEMASK: (gl) => gl.fixed.depthMask,
  ELEMENT_ARRAY_BUFFER_BINDING: (gl) => gl.vertexArray.indices,
  FRAMEBUFFER_BINDING: (gl) => gl.drawFramebuffer,
  FRONT_FACE: (gl) => gl.fixed.frontFace,
  GENERATE_MIPMAP_HINT: (gl) => gl.hints.get(GL.GENERATE_MIPMAP_HINT),
  IMPLEMENTATION_COLOR_READ_FORMAT: (gl) => preferredReading(gl).format,
  IMPLEMENTATION_COLOR_READ_TYPE: (gl) => preferredReading(gl).type,
  LINE_WIDTH: (gl) => gl.lineWidth,
  MAX_COMBINED_TEXTURE_IMAGE_UNITS: LIMITS.textureUnits,
  MAX_CUBE_MAP_TEXTURE_SIZE: LIMITS.side,
  MAX_FRAGMENT_UNIFORM_VECTORS: LIMITS.uniformVectors,
  MAX_RENDERBUFFER_SIZE: LIMITS.side,
  MAX_TEXTURE_IMAGE_UNITS: LIMITS.samplersInStage,
  MAX_TEXTURE_SIZE: LIMITS.side,
  MAX_VARYING_VECTORS: LIMITS.varyingVectors,
  MAX_VERTEX_ATTRIBS: LIMITS.attributes,
  MAX_VERTEX_TEXTURE_IMAGE_UNITS: LIMITS.samplersInStage,
  MAX_VERTEX_UNIFORM_VECTORS: LIMITS.uniformVectors,
  MAX_VIEWPORT_DIMS: () => Int32Array.of(LIMITS.viewport, LIMITS.viewport),
  POLYGON_OFFSET_FACTOR: (gl) => gl.fixed.polygonOffset[0],
  POLYGON_OFFSET_UNITS: (gl) => gl.fixed.polygonOffset[1],
  RENDERBUFFER_BINDING: (gl) => gl.renderbuffer,
  RENDERER: 'softshade',
  VENDOR: 'softshade',
  VERSION: (gl) => `WebGL ${gl.drawable.version}.0 (softshade)`,
  SHADING_LANGUAGE_VERSION: (gl) => `WebGL GLSL ES ${gl.isWebGL2 ? '3.00' : '1.0'} (softshade)`,
  SAMPLE_COVERAGE_INVERT: (gl) => gl.fixed.invertsCoverage,
  SAMPLE_COVERAGE_VALUE: (gl) => gl.fixed.coverage,
  SCISSOR_BOX: (gl) => Int32Array.from(gl.scissor),
  ...stencilSide(0, 'STENCIL_'),
  ...stencilSide(1, 'STENCIL_BACK_'),
  STENCIL_CLEAR_VALUE: (gl) => gl.clearStencil,
  SUBPIXEL_BITS: 8,
  TEXTURE_BINDING_2D: texture(GL.TEXTURE_2D),
  TEXTURE_BINDING_CUBE_MAP: texture(GL.TEXTURE_CUBE_MAP),
  UNPACK_COLORSPACE_CONVERSION_WEBGL: (gl) => gl.colorConversion,
  UNPACK_FLIP_Y_WEBGL: (gl) => gl.flipsY,
  UNPACK_PREMULTIPLY_ALPHA_WEBGL: (gl) => gl.premultiplies,
  VIEWPORT: (gl) => Int32Array.from(gl.viewport),
}

const COMBINED_COMPONENTS = 4 * LIMITS.uniformVectors + (LIMITS.blocksInStage * LIMITS.blockBytes) / 4

const WEBGL2: Table = {
  COPY_READ_BUFFER_BINDING: buffer(GL.COPY_READ_BUFFER),
  COPY_WRITE_BUFFER_BINDING: buffer(GL.COPY_WRITE_BUFFER),
  PIXEL_PACK_BUFFER_BINDING: buffer(GL.PIXEL_PACK_BUFFER),
  PIXEL_UNPACK_BUFFER_BINDING: buffer(GL.PIXEL_UNPACK_BUFFER),
  TRANSFORM_FEEDBACK_BUFFER_BINDING: buffer(GL.TRANSFORM_FEEDBACK_BUFFER),
  UNIFORM_BUFFER_BINDING: buffer(GL.UNIFORM_BUFFER),
  MAX_3D_TEXTURE_SIZE: LIMITS.side3d,
  MAX_ARRAY_TEXTURE_LAYERS: LIMITS.layers,
  MAX_CLIENT_WAIT_TIMEOUT_WEBGL: 0,
  MAX_SERVER_WAIT_TIMEOUT: 0,
  MAX_COMBINED_FRAGMENT_UNIFORM_COMPONENTS: COMBINED_COMPONENTS,
  MAX_COMBINED_VERTEX_UNIFORM_COMPONENTS: COMBINED_COMPONENTS,
  MAX_COMBINED_UNIFORM_BLOCKS: 2 * LIMITS.blocksInStage,
  MAX_ELEMENT_INDEX: 2 ** 31 - 1,
  MAX_ELEMENTS_INDICES: LIMITS.count,
  MAX_ELEMENTS_VERTICES: LIMITS.count,
  MAX_FRAGMENT_INPUT_COMPONENTS: 4 * LIMITS.varyingVectors,
  MAX_VERTEX_OUTPUT_COMPONENTS: 4 * LIMITS.varyingVectors,
  MAX_VARYING_COMPONENTS: 4 * LIMITS.varyingVectors,
  MAX_FRAGMENT_UNIFORM_BLOCKS: LIMITS.blocksInStage,
  MAX_VERTEX_UNIFORM_BLOCKS: LIMITS.blocksInStage,
  MAX_FRAGMENT_UNIFORM_COMPONENTS: 4 * LIMITS.uniformVectors,
  MAX_VERTEX_UNIFORM_COMPONENTS: 4 * LIMITS.uniformVectors,
  MIN_PROGRAM_TEXEL_OFFSET: -8,
  MAX_PROGRAM_TEXEL_OFFSET: 7,
  MAX_SAMPLES: LIMITS.samples,
  MAX_TEXTURE_LOD_BIAS: 16,
  MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS: LIMITS.interleavedComponents,
  MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS: LIMITS.separateCaptures,
  MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS: 4,
  MAX_UNIFORM_BLOCK_SIZE: LIMITS.blockBytes,
  MAX_UNIFORM_BUFFER_BINDINGS: LIMITS.blockBindings,
  UNIFORM_BUFFER_OFFSET_ALIGNMENT: LIMITS.blockAlignment,
  READ_BUFFER: (gl) => (gl.readFramebuffer ?? gl.drawingBuffer).readBuffer,
  READ_FRAMEBUFFER_BINDING: (gl) => gl.readFramebuffer,
  SAMPLER_BINDING: (gl) => gl.units[gl.activeUnit].sampler,
  TEXTURE_BINDING_2D_ARRAY: texture(GL.TEXTURE_2D_ARRAY),
  TEXTURE_BINDING_3D: texture(GL.TEXTURE_3D),
  TRANSFORM_FEEDBACK_ACTIVE: (gl) => !!gl.feedback.recording,
  TRANSFORM_FEEDBACK_PAUSED: (gl) => !!gl.feedback.recording?.isPaused,
  TRANSFORM_FEEDBACK_BINDING: (gl) => (gl.feedback === gl.defaultFeedback ? null : gl.feedback),
}

const drawBuffer = (index: number) => (gl: State) =>
  (gl.drawFramebuffer?.drawBuffers ?? [gl.drawingBuffer.drawBuffer])[index] ?? GL.NONE

/** Each table, with the contexts that have it. */
const TABLES: [Table, (gl: State) => boolean][] = [
  [WEBGL1, () => true],
  [WEBGL2, (gl) => gl.isWebGL2],
  [
    {
      MAX_COLOR_ATTACHMENTS: LIMITS.drawBuffers,
      MAX_DRAW_BUFFERS: LIMITS.drawBuffers,
      ...Object.fromEntries(
        Array.from({ length: LIMITS.drawBuffers }, (_, i) => [`DRAW_BUFFER${i}`, drawBuffer(i)]),
      ),
    },
    (gl) => gl.hasPromoted('WEBGL_draw_buffers'),
  ],
  [
    { VERTEX_ARRAY_BINDING: (gl) => (gl.vertexArray === gl.defaultVertexArray ? null : gl.vertexArray) },
    (gl) => gl.hasPromoted('OES_vertex_array_object'),
  ],
  [
    { FRAGMENT_SHADER_DERIVATIVE_HINT: (gl) => gl.hints.get(GL.FRAGMENT_SHADER_DERIVATIVE_HINT) },
    (gl) => gl.hasPromoted('OES_standard_derivatives'),
  ],
  [
    { MAX_TEXTURE_MAX_ANISOTROPY: LIMITS.anisotropy },
    (gl) => gl.hasExtension('EXT_texture_filter_anisotropic'),
  ],
  [
    { UNMASKED_VENDOR: 'softshade', UNMASKED_RENDERER: 'softshade (software)' },
    (gl) => gl.hasExtension('WEBGL_debug_renderer_info'),
  ],
]

const PARAMETERS = new Map(
  TABLES.flatMap(([table, isOffered]) =>
    Object.entries(table).map(([name, value]) => [GL[name as ConstantName], { value, isOffered }] as const),
  ),
)

export function getParameter(gl: State, name: number): unknown {
  if (isCapability(gl, name)) return gl.fixed.isEnabled(name)
  const packing = packingFieldOf(gl, name)
  if (packing) return gl[packing[0]][packing[1]]
  const parameter = PARAMETERS.get(name)
  if (!parameter?.isOffered(gl)) invalidEnum('parameter', name)
  return typeof parameter.value === 'function' ? parameter.value(gl) : parameter.value
}
