// The formats that images can have, and the formats and types of data that each takes.
import { isInteger } from '../../kernels/texture/fields.ts'
import { createFormat, formatOf, type FormatName, type TextureFormat } from '../../kernels/texture/formats.ts'
import { GL, type ConstantName } from '../constants.ts'
import type { State } from '../state.ts'

export interface PixelFormat {
  /** GL's number for it, or 0 if it has only a name without a size. */
  sized: number
  /** The format of the data that it takes, such as `RGBA_INTEGER`, and the types. */
  base: number
  types: number[]
  storage: TextureFormat
  /** Of red, green, blue and alpha. */
  colorBits: number[]
  depthBits: number
  stencilBits: number
  isSrgb: boolean
  /** The first letter of the GLSL type of its values: `f`, `i` or `u`. */
  scalar: string
  rendersColor: (gl: State) => boolean
  filters: (gl: State) => boolean
}

/** Which of red, green, blue and alpha each format of data has, in order. */
export const CHANNELS = new Map([
  [GL.RED, [0]],
  [GL.RG, [0, 1]],
  [GL.RGB, [0, 1, 2]],
  [GL.RGBA, [0, 1, 2, 3]],
  [GL.RED_INTEGER, [0]],
  [GL.RG_INTEGER, [0, 1]],
  [GL.RGB_INTEGER, [0, 1, 2]],
  [GL.RGBA_INTEGER, [0, 1, 2, 3]],
  [GL.LUMINANCE, [0]],
  [GL.LUMINANCE_ALPHA, [0, 3]],
  [GL.ALPHA, [3]],
  [GL.SRGB, [0, 1, 2]],
  [GL.SRGB_ALPHA, [0, 1, 2, 3]],
  [GL.DEPTH_COMPONENT, [0]],
  [GL.DEPTH_STENCIL, [0]],
])

/** The types of data for each ending of a regular format's name. */
const REGULAR: Record<string, ConstantName[]> = {
  '8': ['UNSIGNED_BYTE'],
  '8_SNORM': ['BYTE'],
  '16F': ['HALF_FLOAT', 'FLOAT'],
  '32F': ['FLOAT'],
  '8UI': ['UNSIGNED_BYTE'],
  '8I': ['BYTE'],
  '16UI': ['UNSIGNED_SHORT'],
  '16I': ['SHORT'],
  '32UI': ['UNSIGNED_INT'],
  '32I': ['INT'],
}

const IRREGULAR: [sized: ConstantName, base: ConstantName, ...types: ConstantName[]][] = [
  ['SRGB8', 'RGB', 'UNSIGNED_BYTE'],
  ['SRGB8_ALPHA8', 'RGBA', 'UNSIGNED_BYTE'],
  ['RGB565', 'RGB', 'UNSIGNED_SHORT_5_6_5', 'UNSIGNED_BYTE'],
  ['RGBA4', 'RGBA', 'UNSIGNED_SHORT_4_4_4_4', 'UNSIGNED_BYTE'],
  ['RGB5_A1', 'RGBA', 'UNSIGNED_SHORT_5_5_5_1', 'UNSIGNED_BYTE', 'UNSIGNED_INT_2_10_10_10_REV'],
  ['RGB10_A2', 'RGBA', 'UNSIGNED_INT_2_10_10_10_REV'],
  ['RGB10_A2UI', 'RGBA_INTEGER', 'UNSIGNED_INT_2_10_10_10_REV'],
  ['R11F_G11F_B10F', 'RGB', 'UNSIGNED_INT_10F_11F_11F_REV', 'HALF_FLOAT', 'FLOAT'],
  ['RGB9_E5', 'RGB', 'UNSIGNED_INT_5_9_9_9_REV', 'HALF_FLOAT', 'FLOAT'],
  ['DEPTH_COMPONENT16', 'DEPTH_COMPONENT', 'UNSIGNED_SHORT', 'UNSIGNED_INT'],
  ['DEPTH_COMPONENT24', 'DEPTH_COMPONENT', 'UNSIGNED_INT'],
  ['DEPTH_COMPONENT32F', 'DEPTH_COMPONENT', 'FLOAT'],
  ['DEPTH24_STENCIL8', 'DEPTH_STENCIL', 'UNSIGNED_INT_24_8'],
  ['DEPTH32F_STENCIL8', 'DEPTH_STENCIL', 'FLOAT_32_UNSIGNED_INT_24_8_REV'],
]

/** Whether a format can be drawn into, by the runtime's name. The first row that matches counts. */
const RENDERS: [RegExp, (gl: State) => boolean][] = [
  [/snorm|depth|^rgb\d+u?i|^srgb8$|e5/, () => false],
  [/^rgb16f/, (gl) => !gl.isWebGL2 && gl.hasExtension('EXT_color_buffer_half_float')],
  [/^rgb32f/, () => false],
  [
    /16f/,
    (gl) => gl.hasExtension('EXT_color_buffer_half_float') || gl.hasExtension('EXT_color_buffer_float'),
  ],
  [/f$/, (gl) => gl.hasExtension('EXT_color_buffer_float') || gl.hasExtension('WEBGL_color_buffer_float')],
  [/./, () => true],
]

const FILTERS: [RegExp, (gl: State) => boolean][] = [
  [/depth/, (gl) => !gl.isWebGL2],
  [/i$/, () => false],
  [/32f/, (gl) => gl.hasExtension('OES_texture_float_linear')],
  [/16f/, (gl) => gl.hasPromoted('OES_texture_half_float_linear')],
  [/./, () => true],
]

function describe(sized: number, base: number, types: number[], storage: TextureFormat): PixelFormat {
  const { name, kind, bits } = storage
  const isDepth = kind === 'depth'
  const ruleIn = (rules: typeof RENDERS): PixelFormat['filters'] =>
    rules.find(([pattern]) => pattern.test(name))![1]
  return {
    sized,
    base,
    types,
    storage,
    colorBits: [0, 1, 2, 3].map((channel) =>
      isDepth ? 0 : (bits[CHANNELS.get(base)!.indexOf(channel)] ?? 0),
    ),
    depthBits: isDepth ? bits[0] : 0,
    stencilBits: base === GL.DEPTH_STENCIL ? 8 : 0,
    isSrgb: name.startsWith('srgb'),
    scalar: isInteger(kind) ? kind[0] : 'f',
    rendersColor: sized ? ruleIn(RENDERS) : () => false,
    filters: ruleIn(FILTERS),
  }
}

function listSizedFormats(): Map<number, PixelFormat> {
  const rows = [...IRREGULAR]
  for (const [ending, types] of Object.entries(REGULAR)) {
    for (const channels of ['R', 'RG', 'RGB', 'RGBA']) {
      const base = (channels === 'R' ? 'RED' : channels) + (ending.endsWith('I') ? '_INTEGER' : '')
      rows.push([(channels + ending) as ConstantName, base as ConstantName, ...types])
    }
  }
  const formats = new Map<number, PixelFormat>()
  for (const [sized, base, ...types] of rows) {
    const storage = formatOf(sized.toLowerCase().replace('_component', '').replaceAll('_', '-') as FormatName)
    formats.set(
      GL[sized],
      describe(
        GL[sized],
        GL[base],
        types.map((type) => GL[type]),
        storage,
      ),
    )
  }
  // The runtime has stencil only beside depth, which then goes unused.
  const stencil = { ...formats.get(GL.DEPTH24_STENCIL8)!, sized: GL.STENCIL_INDEX8, types: [], depthBits: 0 }
  return formats.set(GL.STENCIL_INDEX8, stencil)
}

const SIZED = listSizedFormats()

export const sizedFormat = (internalFormat: number): PixelFormat | undefined => SIZED.get(internalFormat)

/** What a format without a size stands for when it is given data of some type, and who has that pair. */
export interface UnsizedFormat {
  base: number
  type: number
  format: PixelFormat
  /** WebGL 1 has it with this extension. Without one, both versions have it. */
  extension: string | undefined
}

function listUnsizedFormats(): UnsizedFormat[] {
  const rows: [ConstantName, ConstantName, ConstantName, string?][] = [
    ['RGBA', 'UNSIGNED_BYTE', 'RGBA8'],
    ['RGBA', 'UNSIGNED_SHORT_4_4_4_4', 'RGBA4'],
    ['RGBA', 'UNSIGNED_SHORT_5_5_5_1', 'RGB5_A1'],
    ['RGB', 'UNSIGNED_BYTE', 'RGB8'],
    ['RGB', 'UNSIGNED_SHORT_5_6_5', 'RGB565'],
    ['RGBA', 'FLOAT', 'RGBA32F', 'OES_texture_float'],
    ['RGB', 'FLOAT', 'RGB32F', 'OES_texture_float'],
    ['RGBA', 'HALF_FLOAT_OES', 'RGBA16F', 'OES_texture_half_float'],
    ['RGB', 'HALF_FLOAT_OES', 'RGB16F', 'OES_texture_half_float'],
    ['SRGB', 'UNSIGNED_BYTE', 'SRGB8', 'EXT_sRGB'],
    ['SRGB_ALPHA', 'UNSIGNED_BYTE', 'SRGB8_ALPHA8', 'EXT_sRGB'],
    ['DEPTH_COMPONENT', 'UNSIGNED_SHORT', 'DEPTH_COMPONENT16', 'WEBGL_depth_texture'],
    ['DEPTH_COMPONENT', 'UNSIGNED_INT', 'DEPTH_COMPONENT24', 'WEBGL_depth_texture'],
    ['DEPTH_STENCIL', 'UNSIGNED_INT_24_8', 'DEPTH24_STENCIL8', 'WEBGL_depth_texture'],
  ]
  const all = rows.map(([base, type, sized, extension]) => ({
    base: GL[base],
    type: GL[type],
    format: SIZED.get(GL[sized])!,
    extension,
  }))
  for (const [base, stored, swizzle] of [
    [GL.LUMINANCE, 'r', 'rrr1'],
    [GL.ALPHA, 'r', '000r'],
    [GL.LUMINANCE_ALPHA, 'rg', 'rrrg'],
  ] as const) {
    for (const [type, ending, extension] of [
      [GL.UNSIGNED_BYTE, '8'],
      [GL.HALF_FLOAT_OES, '16f', 'OES_texture_half_float'],
      [GL.FLOAT, '32f', 'OES_texture_float'],
    ] as const) {
      const { name, kind, bits } = formatOf(`${stored}${ending}`)
      all.push({
        base,
        type,
        format: describe(0, base, [type], createFormat(name, [kind, bits, swizzle])),
        extension,
      })
    }
  }
  return all
}

const UNSIZED = listUnsizedFormats()

export const unsizedFormats = (gl: State): UnsizedFormat[] =>
  UNSIZED.filter(({ extension }) => !extension || (!gl.isWebGL2 && gl.hasExtension(extension)))
