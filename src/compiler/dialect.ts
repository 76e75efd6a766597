// Which version of GLSL has what. Every rule that depends on a version or an extension asks a `Dialect`.

const ES_VERSIONS = [100, 300, 310, 320]
const DESKTOP_VERSIONS = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460]
const NEVER = Infinity

/** The first ES version and the first desktop version that have a feature, then the extensions that bring it. */
const FEATURES = {
  always: [100, 110],
  desktop: [NEVER, 110],
  precision: [100, 130],
  arrayValues: [300, 120],
  matrixShapes: [300, 120],
  floatSuffix: [300, 120],
  centroid: [300, 120],
  invariant: [100, 120],
  intToFloat: [NEVER, 120, 'EXT_shader_implicit_conversions'],
  uniformInitializers: [NEVER, 120],
  /** Unsigned integers, bit operations, `switch`, `in` and `out`, and `texture`. */
  modern: [300, 130],
  modernDesktop: [NEVER, 130],
  noperspective: [NEVER, 130, 'NV_shader_noperspective_interpolation'],
  derivatives: [300, 110, 'OES_standard_derivatives'],
  fragDepth: [300, 110],
  fragDepthExt: [NEVER, NEVER, 'EXT_frag_depth'],
  drawBuffers: [300, 110, 'EXT_draw_buffers'],
  textureLodExt: [NEVER, NEVER, 'EXT_shader_texture_lod'],
  textureLodArb: [NEVER, NEVER, 'ARB_shader_texture_lod'],
  texture3D: [300, 110, 'OES_texture_3D'],
  shadowSamplers: [300, 110, 'EXT_shadow_samplers'],
  shadowExt: [NEVER, NEVER, 'EXT_shadow_samplers'],
  external: [NEVER, NEVER, 'OES_EGL_image_external', 'OES_EGL_image_external_essl3'],
  rectangles: [NEVER, 110, 'ARB_texture_rectangle'],
  layout: [
    300,
    140,
    'ARB_explicit_attrib_location',
    'ARB_uniform_buffer_object',
    'ARB_separate_shader_objects',
  ],
  uniformBlocks: [300, 140, 'ARB_uniform_buffer_object'],
  inverse: [300, 140],
  instanceId: [300, 140],
  determinant: [300, 150],
  bufferTextures: [320, 140, 'EXT_texture_buffer', 'OES_texture_buffer'],
  geometry: [320, 150, 'EXT_geometry_shader', 'OES_geometry_shader'],
  geometryPointSize: [NEVER, 150, 'EXT_geometry_point_size', 'OES_geometry_point_size'],
  ioBlocks: [
    320,
    150,
    'EXT_shader_io_blocks',
    'OES_shader_io_blocks',
    'EXT_geometry_shader',
    'OES_geometry_shader',
  ],
  multisample: [310, 150, 'ARB_texture_multisample'],
  multisampleArrays: [320, 150, 'OES_texture_storage_multisample_2d_array', 'ARB_texture_multisample'],
  attributeLocations: [300, 330, 'ARB_explicit_attrib_location', 'ARB_separate_shader_objects'],
  floatBits: [300, 330, 'ARB_shader_bit_encoding', 'ARB_gpu_shader5'],
  intToUint: [NEVER, 400, 'EXT_shader_implicit_conversions', 'ARB_gpu_shader5'],
  bitfields: [310, 400, 'ARB_gpu_shader5'],
  gather: [310, 400, 'ARB_texture_gather', 'ARB_gpu_shader5'],
  /** `precise`, `fma`, `textureGatherOffsets`, and indexing arrays of samplers and blocks with variables. */
  shader5: [320, 400, 'EXT_gpu_shader5', 'OES_gpu_shader5', 'ARB_gpu_shader5'],
  invocations: [320, 400, 'EXT_geometry_shader', 'OES_geometry_shader', 'ARB_gpu_shader5'],
  sampleVariables: [320, 400, 'OES_sample_variables', 'ARB_sample_shading'],
  sampleInterpolation: [320, 400, 'OES_shader_multisample_interpolation', 'ARB_gpu_shader5'],
  cubeArrays: [
    320,
    400,
    'EXT_texture_cube_map_array',
    'OES_texture_cube_map_array',
    'ARB_texture_cube_map_array',
  ],
  queryLod: [NEVER, 400, 'ARB_texture_query_lod'],
  packUnorm: [300, 400, 'ARB_shading_language_packing', 'ARB_gpu_shader5'],
  pack4x8: [310, 400, 'ARB_shading_language_packing', 'ARB_gpu_shader5'],
  varyingLocations: [310, 410, 'ARB_separate_shader_objects'],
  packHalf: [300, 420, 'ARB_shading_language_packing'],
  /** Bindings, and qualifiers in any order. */
  bindings: [310, 420, 'ARB_shading_language_420pack'],
  vectorLength: [310, 420, 'ARB_shading_language_420pack'],
  /** Initialiser lists, swizzles of scalars, conversions on return, and `const` locals that are only read-only. */
  relaxed: [NEVER, 420, 'ARB_shading_language_420pack'],
  images: [310, 420, 'ARB_shader_image_load_store'],
  imageAtomics: [320, 420, 'OES_shader_image_atomic', 'ARB_shader_image_load_store'],
  counters: [310, 420, 'ARB_shader_atomic_counters'],
  conservativeDepth: [NEVER, 420, 'ARB_conservative_depth'],
  arraysOfArrays: [310, 430, 'ARB_arrays_of_arrays'],
  uniformLocations: [310, 430, 'ARB_explicit_uniform_location'],
  compute: [310, 430, 'ARB_compute_shader'],
  buffers: [310, 430, 'ARB_shader_storage_buffer_object'],
  queryLevels: [NEVER, 430, 'ARB_texture_query_levels'],
  enhancedLayouts: [NEVER, 440, 'ARB_enhanced_layouts'],
  integerMix: [310, 450, 'EXT_shader_integer_mix'],
  helperInvocation: [310, 450],
  derivativeControl: [NEVER, 450, 'ARB_derivative_control'],
  querySamples: [NEVER, 450, 'ARB_shader_texture_image_samples'],
  counterOperations: [NEVER, 460],
} as const satisfies Record<string, readonly [number, number, ...string[]]>

export type Feature = keyof typeof FEATURES

/** The ES versions in which an extension exists. One that is not listed here needs 3.10, and `ARB` ones a desktop. */
const ES_EXTENSIONS: [RegExp, number, number][] = [
  [/standard_derivatives|texture_lod|frag_depth|draw_buffers|texture_3D|shadow_samplers/, 100, 100],
  [/image_external$/, 100, 320],
  [/essl3|sample_variables|multisample_interpolation|noperspective|integer_mix/, 300, 320],
]

export interface Dialect {
  version: number
  es: boolean
  /** As in `#version`, without a profile: '100', '300 es', '330'. */
  name: string
  /** Whether `attribute`, `varying`, `gl_FragColor` and `texture2D` exist. Desktop drivers keep them in every version. */
  legacy: boolean
  has: Record<Feature, boolean>
  /** Every extension that this version can enable, with its `GL_`. */
  supported: Set<string>
  enabled: string[]
}

export function isVersion(version: number, es: boolean): boolean {
  return (es ? ES_VERSIONS : DESKTOP_VERSIONS).includes(version)
}

export function versionName(version: number, es: boolean): string {
  return es && version > 100 ? `${version} es` : String(version)
}

function isAvailable(extension: string, version: number, es: boolean): boolean {
  if (!es || extension.startsWith('ARB')) return !es && extension.startsWith('ARB')
  const [, first, last] = ES_EXTENSIONS.find(([pattern]) => pattern.test(extension)) ?? [undefined, 310, 320]
  return version >= first && version <= last
}

const dialects = /* @__PURE__ */ new Map<string, Dialect>()
const MAX_DIALECTS = 256

export function dialectOf(version: number, es: boolean, enabled: string[] = []): Dialect {
  const name = versionName(version, es)
  const key = enabled.length ? `${name} ${enabled}` : name
  let dialect = dialects.get(key)
  if (dialect) return dialect
  const supported = new Set<string>()
  const has = Object.entries(FEATURES).map(([feature, [firstEs, firstDesktop, ...extensions]]) => {
    for (const extension of extensions)
      if (isAvailable(extension, version, es)) supported.add(`GL_${extension}`)
    const isCore = version >= (es ? firstEs : firstDesktop)
    return [feature, isCore || extensions.some((extension) => enabled.includes(`GL_${extension}`))]
  })
  dialect = {
    version,
    es,
    name,
    legacy: !es || version === 100,
    has: Object.fromEntries(has),
    supported,
    enabled,
  }
  if (dialects.size === MAX_DIALECTS) dialects.clear()
  dialects.set(key, dialect)
  return dialect
}

/** What to add to get a feature, to follow "needs". */
export function requirementOf(feature: Feature, { es, supported }: Dialect): string {
  const [firstEs, firstDesktop, ...extensions]: readonly [number, number, ...string[]] = FEATURES[feature]
  const first = es ? firstEs : firstDesktop
  const extension = extensions.find((name) => supported.has(`GL_${name}`))
  const ways = [
    first !== NEVER && `\`#version ${versionName(first, es)}\``,
    extension && `\`#extension GL_${extension} : enable\``,
  ].filter(Boolean)
  if (ways.length) return ways.join(' or ')
  return firstDesktop === NEVER
    ? `GL_${extensions[0]}, which this version lacks`
    : `desktop GLSL ${firstDesktop}`
}
