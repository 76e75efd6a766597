// The built-in variables and constants. One comes into being when the text first names it.
import { CLIP_DISTANCES, type Stage } from '../../../ir/module.ts'
import { requirementOf, type Feature } from '../../dialect.ts'
import { words } from '../../parse/lexicon.ts'
import type { Position } from '../../source.ts'
import type { Context } from '../context.ts'
import { noQualifiers, variableOf } from '../nodes.ts'
import type { Variable } from '../tree.ts'
import { arrayOf, builtinType, FLOAT, INT, memberOf, structOf, vectorOf, type Type } from '../types.ts'

/** Offsets go from minus this to one less than it. */
export const TEXEL_OFFSET = 8
export const GATHER_OFFSET = 32
export const DRAW_BUFFERS = 8
export const WORK_GROUP_SIZE = [1024, 1024, 1024]
export const WORK_GROUP_INVOCATIONS = 1024
export const GEOMETRY_VERTICES = 256
export const GEOMETRY_INVOCATIONS = 32

type Row = [names: string, type: string, feature: Feature, stage: Stage | undefined, storage: 'in' | 'out']

// prettier-ignore
const VARIABLES: Row[] = [
  ['DepthRange', '', 'always', undefined, 'in'],
  ['Position', 'vec4', 'always', 'vertex', 'out'],
  ['PointSize', 'float', 'always', 'vertex', 'out'],
  ['ClipDistance', '', 'modernDesktop', 'vertex', 'out'],
  ['VertexID', 'int', 'modern', 'vertex', 'in'],
  ['InstanceID', 'int', 'instanceId', 'vertex', 'in'],
  ['FragCoord', 'vec4', 'always', 'fragment', 'in'],
  ['FrontFacing', 'bool', 'always', 'fragment', 'in'],
  ['PointCoord', 'vec2', 'always', 'fragment', 'in'],
  ['FragColor', 'vec4', 'always', 'fragment', 'out'],
  ['FragData', '', 'always', 'fragment', 'out'],
  ['FragDepth', 'float', 'fragDepth', 'fragment', 'out'],
  ['FragDepthEXT', 'float', 'fragDepthExt', 'fragment', 'out'],
  ['HelperInvocation', 'bool', 'helperInvocation', 'fragment', 'in'],
  ['PrimitiveID Layer', 'int', 'geometry', 'fragment', 'in'],
  ['SampleID NumSamples', 'int', 'sampleVariables', 'fragment', 'in'],
  ['SamplePosition', 'vec2', 'sampleVariables', 'fragment', 'in'],
  ['SampleMaskIn', '', 'sampleVariables', 'fragment', 'in'],
  ['SampleMask', '', 'sampleVariables', 'fragment', 'out'],
  ['in', '', 'geometry', 'geometry', 'in'],
  ['PrimitiveIDIn', 'int', 'geometry', 'geometry', 'in'],
  ['InvocationID', 'int', 'invocations', 'geometry', 'in'],
  ['Position', 'vec4', 'geometry', 'geometry', 'out'],
  ['PointSize', 'float', 'geometryPointSize', 'geometry', 'out'],
  ['ClipDistance', '', 'modernDesktop', 'geometry', 'out'],
  ['PrimitiveID Layer', 'int', 'geometry', 'geometry', 'out'],
  ['NumWorkGroups WorkGroupID LocalInvocationID GlobalInvocationID', 'uvec3', 'compute', 'compute', 'in'],
  ['LocalInvocationIndex', 'uint', 'compute', 'compute', 'in'],
]

// prettier-ignore
const CONSTANTS: [names: string, feature: Feature, value: number | number[]][] = [
  ['MaxVertexAttribs Max{Vertex,}TextureImageUnits', 'always', 16],
  ['MaxCombinedTextureImageUnits MaxVaryingVectors', 'always', 32],
  ['Max{Vertex,Fragment}UniformVectors', 'always', 1024],
  ['MaxDrawBuffers', 'always', DRAW_BUFFERS],
  ['Max{VertexOutput,FragmentInput}Vectors', 'modern', 32],
  ['MinProgramTexelOffset', 'modern', -TEXEL_OFFSET],
  ['MaxProgramTexelOffset', 'modern', TEXEL_OFFSET - 1],
  ['Max{Vertex,Fragment}UniformComponents', 'desktop', 4096],
  ['MaxVarying{Floats,Components} Max{VertexOutput,FragmentInput}Components', 'desktop', 128],
  ['Max{Lights,ClipPlanes,TextureUnits,TextureCoords,ClipDistances}', 'desktop', CLIP_DISTANCES],
  ['MaxImageUnits Max{Vertex,Fragment,Compute,Geometry,Combined}ImageUniforms MaxCombinedShaderOutputResources', 'images', 16],
  ['Max{Vertex,Fragment,Compute,Geometry,Combined}AtomicCounter{s,Buffers} MaxAtomicCounterBindings', 'counters', 16],
  ['MaxAtomicCounterBufferSize', 'counters', 16384],
  ['MaxComputeWorkGroupCount', 'compute', [65535, 65535, 65535]],
  ['MaxComputeWorkGroupSize', 'compute', WORK_GROUP_SIZE],
  ['MaxComputeUniformComponents', 'compute', 4096],
  ['MaxComputeTextureImageUnits', 'compute', 16],
  ['MaxGeometry{Input,Output}Components', 'geometry', 128],
  ['MaxGeometryTextureImageUnits', 'geometry', 16],
  ['MaxGeometryOutputVertices', 'geometry', GEOMETRY_VERTICES],
  ['MaxGeometry{TotalOutput,Uniform}Components', 'geometry', 4096],
  ['MaxSamples', 'sampleVariables', 4],
]

interface Definition {
  feature: Feature
  stage: Stage | undefined
  storage: 'in' | 'out' | 'const'
  type: string
  value?: number[]
}

let table: Map<string, Definition[]> | undefined

function definitions(): Map<string, Definition[]> {
  if (table) return table
  const all = new Map<string, Definition[]>()
  const add = (names: string, definition: Definition): void => {
    for (const name of words(names)) all.set(`gl_${name}`, [...(all.get(`gl_${name}`) ?? []), definition])
  }
  for (const [names, type, feature, stage, storage] of VARIABLES)
    add(names, { feature, stage, storage, type })
  for (const [names, feature, value] of CONSTANTS) {
    add(names, {
      feature,
      stage: undefined,
      storage: 'const',
      type: Array.isArray(value) ? 'ivec3' : 'int',
      value: [value].flat(),
    })
  }
  add('WorkGroupSize', { feature: 'compute', stage: 'compute', storage: 'const', type: 'uvec3' })
  return (table = all)
}

export const isColor = (name: string): boolean => name === 'gl_FragColor' || name === 'gl_FragData'

function definitionOf(c: Context, name: string): Definition | undefined {
  const all = definitions().get(name)
  const own = all?.find(({ feature, stage }) => c.has[feature] && (!stage || stage === c.settings.stage))
  if (c.settings.isChunk) return own ?? all?.[0]
  return isColor(name) && !c.dialect.legacy ? undefined : own
}

function aggregateType(c: Context, name: string): Type {
  const vec4 = vectorOf('float', 4)
  if (name === 'gl_FragData') return arrayOf(vec4, c.has.drawBuffers || c.settings.isChunk ? DRAW_BUFFERS : 1)
  if (name === 'gl_ClipDistance') return arrayOf(FLOAT, CLIP_DISTANCES)
  if (name === 'gl_DepthRange')
    return structOf(
      'gl_DepthRangeParameters',
      ['near', 'far', 'diff'].map((field) => memberOf(field, FLOAT, 'highp')),
    )
  if (name !== 'gl_in') return arrayOf(INT, 1)
  const members = [
    memberOf('gl_Position', vec4),
    ...(c.has.geometryPointSize ? [memberOf('gl_PointSize', FLOAT)] : []),
  ]
  return arrayOf(structOf('gl_PerVertex', members), c.inputVertices)
}

export function findBuiltinVariable(c: Context, name: string, at: Position): Variable | undefined {
  let variable = c.builtins.get(name)
  if (variable) return variable
  const definition = definitionOf(c, name)
  if (!definition) return undefined
  const { type, storage, value } = definition
  variable = variableOf(
    name === 'gl_FragDepthEXT' ? 'gl_FragDepth' : name,
    builtinType(type) ?? aggregateType(c, name),
    storage,
    at,
  )
  variable.builtin = true
  variable.qualifiers = noQualifiers()
  // In WebGL it is enough that the context has them, whether or not the shader can write to them.
  const { webgl } = c.settings
  const hasDrawBuffers =
    c.has.drawBuffers || webgl?.version === 2 || (webgl && c.input.macros.has('GL_EXT_draw_buffers'))
  variable.value = name === 'gl_MaxDrawBuffers' && !hasDrawBuffers ? [1] : value
  if (name === 'gl_WorkGroupSize' && !(variable.value = c.program.workGroupSize)) return undefined
  c.builtins.set(name, variable)
  if (storage !== 'const') c.program.globals.push(variable)
  return variable
}

export function builtinVariableNames(c: Context): string[] {
  return [...definitions().keys()].filter((name) => definitionOf(c, name))
}

const FIXED_FUNCTION =
  /^gl_(Vertex|Normal(Scale)?|(Front|Back)?(Secondary)?Color|(Multi)?TexCoord\d?|Fog\w*|Clip(Vertex|Plane)|\w*Matrix\w*|\w*Light\w+|\w+Material|Point|TextureEnvColor|\w+Plane[STRQ])$/

/** The code and message for a variable that another version or stage has, or that is not supported. */
export function explainVariable(c: Context, name: string): [code: string, message: string] | undefined {
  if (FIXED_FUNCTION.test(name))
    return [
      'not-supported',
      `fixed-function state is not supported; replace \`${name}\` with a variable of your own`,
    ]
  if (/^gl_(Tess\w+|PatchVerticesIn|out)$/.test(name))
    return ['not-supported', 'tessellation is not supported']
  if (/^gl_(ViewportIndex|CullDistance|DrawID|Base(Vertex|Instance))$/.test(name))
    return ['not-supported', `\`${name}\` is not supported`]
  const all = definitions().get(name)
  if (!all) return undefined
  const here = all.find(({ stage }) => !stage || stage === c.settings.stage)
  if (!here)
    return [
      'wrong-stage',
      `\`${name}\` is only for ${all[0].stage} shaders, and this is a ${c.settings.stage} shader`,
    ]
  const lacks = `GLSL ${c.dialect.name} has no \`${name}\``
  if (isColor(name))
    return ['wrong-version', `${lacks}; declare an output, such as \`out vec4 color;\`, and write to that`]
  if (name === 'gl_FragDepthEXT' && c.has.fragDepth)
    return ['wrong-version', `${lacks}; write \`gl_FragDepth\``]
  if (name === 'gl_FragDepth')
    return [
      'wrong-version',
      `${lacks}; write \`gl_FragDepthEXT\`, with ${requirementOf('fragDepthExt', c.dialect)}`,
    ]
  if (c.has[here.feature])
    return ['missing-layout', `\`${name}\` needs a \`layout(local_size_x = ...) in;\` above it`]
  return ['wrong-version', `\`${name}\` needs ${requirementOf(here.feature, c.dialect)}`]
}
