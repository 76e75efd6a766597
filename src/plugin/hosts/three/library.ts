// What the installed three.js puts around a shader. Its own `WebGLProgram` is run on a context that only takes notes.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { memoized, oldSpelling, type Context } from '../host.ts'
import { loadChunks, runModule } from './modules.ts'

/** The settings of a material and a renderer that change the prefix's declarations. */
export interface Material {
  isRaw?: boolean
  isGlsl3?: boolean
  isToneMapped?: boolean
}

export interface Three {
  /** Such as 'r188'. Missing where three is not installed. */
  revision?: string
  chunks: Record<string, string>
  /** The text above the shader's, without `#version`. */
  prefix(stage: 'vertex' | 'fragment', material: Material): string
  /** The names that it replaces with the scene's numbers of lights and clipping planes. */
  counts: string[]
  /** The macros that it defines for some meshes, materials and renderers. */
  features: Set<string>
}

/** Chunks that have a new name. For some versions three still took the old one. */
export const RENAMED_CHUNKS = new Map([
  ['encodings_fragment', 'colorspace_fragment'],
  ['encodings_pars_fragment', 'colorspace_pars_fragment'],
  ['output_fragment', 'opaque_fragment'],
])

const CAMERA = 'uniform mat4 viewMatrix; uniform vec3 cameraPosition; uniform bool isOrthographic;\n'
const DOCUMENTED = {
  vertex: `${CAMERA}uniform mat4 modelMatrix; uniform mat4 modelViewMatrix; uniform mat4 projectionMatrix;
uniform mat3 normalMatrix; attribute vec3 position; attribute vec3 normal; attribute vec2 uv;
#ifdef USE_INSTANCING
attribute mat4 instanceMatrix;
#endif
#ifdef USE_COLOR
attribute vec3 color;
#endif
`,
  fragment: CAMERA,
}
const OUTPUT = 'layout(location = 0) out highp vec4 pc_fragColor;\n#define gl_FragColor pc_fragColor\n'
const PRECISIONS = [
  'float',
  'int',
  'sampler3D',
  'sampler2DArray',
  'sampler2DShadow',
  'isampler2D',
  'usampler2D',
]

/** Where three is not installed, as when a page loads it from a CDN: what its manual promises of every version. */
const ABSENT: Three = {
  chunks: {},
  counts: [],
  features: new Set(),
  prefix(stage, { isRaw, isGlsl3 }) {
    if (isRaw) return ''
    return [
      ...Object.entries(oldSpelling(stage)).map(([name, value]) => `#define ${name} ${value}\n`),
      ...PRECISIONS.map((type) => `precision highp ${type};\n`),
      stage === 'fragment' && !isGlsl3 ? OUTPUT : '',
      DOCUMENTED[stage],
    ].join('')
  },
}

/** As `WebGLPrograms` gives them for a plain material on a default renderer, in any version. Features are off when left out. */
function parametersFor({ isRaw, isGlsl3, isToneMapped }: Material): object {
  const [NoToneMapping, LinearToneMapping, LinearEncoding] = [0, 1, 3000]
  return {
    isWebGL2: true,
    isRawShaderMaterial: !!isRaw,
    shaderType: isRaw ? 'RawShaderMaterial' : 'ShaderMaterial',
    shaderName: '',
    vertexShader: '',
    fragmentShader: '',
    glslVersion: isGlsl3 ? '300 es' : null,
    precision: 'highp',
    toneMapping: isToneMapped ? LinearToneMapping : NoToneMapping,
    outputColorSpace: 'srgb',
    outputEncoding: LinearEncoding,
    envMap: false,
    envMapCubeUVHeight: null,
    maxBones: 1,
  }
}

type ProgramClass = new (renderer: object, cacheKey: string, parameters: object) => unknown

/** The vertex and the fragment shader that three hands to WebGL for a material without any text. */
function record(WebGLProgram: ProgramClass, material: Material): string[] {
  const texts: string[] = []
  const shaderSource = (_: unknown, text: string): unknown => texts.push(text.replace(/^#version.*/, ''))
  const gl = new Proxy({}, { get: (_, name) => (name === 'shaderSource' ? shaderSource : () => {}) })
  new WebGLProgram({ getContext: () => gl, debug: {}, gammaFactor: 2 }, '', parametersFor(material))
  return texts
}

function load(folder: string): Three {
  const programPath = join(folder, 'src/renderers/webgl/WebGLProgram.js')
  const source = readFileSync(programPath, 'utf8')
  const chunks = loadChunks(join(folder, 'src/renderers/shaders/ShaderChunk.js'))
  // `WebGLUniforms` is only for a program that draws.
  const { WebGLProgram } = runModule(programPath, { ShaderChunk: chunks, WebGLUniforms: undefined })
  const captures = (pattern: RegExp): string[] => [...source.matchAll(pattern)].map((match) => match[1])
  const { version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
  for (const [old, name] of RENAMED_CHUNKS) if (source.includes(`'${old}'`)) chunks[old] ??= chunks[name]

  const recorded = memoized((material) => record(WebGLProgram as ProgramClass, JSON.parse(material)))
  const prefix: Three['prefix'] = (stage, material) =>
    recorded(JSON.stringify(material))[stage === 'vertex' ? 0 : 1]
  // A version that cannot be run in this way should fail here, and not in the middle of a compile.
  prefix('vertex', {})
  return {
    revision: `r${version.split('.')[1]}`,
    chunks,
    prefix,
    counts: captures(/\/((?:NUM|UNION)_\w+)\/g/g),
    features: new Set(captures(/#define (\w+)/g)),
  }
}

const installed = memoized((folder): Three => {
  try {
    return load(folder)
  } catch {
    // A version that is laid out in some other way must not stop a build.
    return ABSENT
  }
})

export function threeOf({ findPackage }: Context): Three {
  const folder = findPackage('three')
  return folder ? installed(folder) : ABSENT
}
