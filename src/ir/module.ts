// What the compiler hands to the runtime. It is plain JSON, and libraries publish it: a field is only ever added.
import type { Instrumented } from './probe.ts'

/** Raised whenever an older runtime could misread a module. Format 2 adds `Reduce`, `Extract` and `SCALARS` to the code. */
export const FORMAT = 2
export const FIRST_FORMAT = 1

/** The length of `gl_ClipDistance`. */
export const CLIP_DISTANCES = 8

export type Stage = 'vertex' | 'geometry' | 'fragment' | 'compute'
export type Precision = 'lowp' | 'mediump' | 'highp'

/** A number, or the text of one that JSON cannot hold. `Number` reads both. */
export type JsonNumber = number | 'Infinity' | '-Infinity' | 'NaN' | '-0'

export function toJsonNumber(value: number): JsonNumber {
  if (Object.is(value, -0)) return '-0'
  return Number.isFinite(value) ? value : (String(value) as JsonNumber)
}

/** A compiled shader. `Uniforms` is for the type checker alone: generated declarations fill it in. */
export interface Shader<Uniforms = Record<string, unknown>> {
  format: number
  /** The file's name, for messages. Never an absolute path. */
  name: string
  /** The IR, as `encode` writes it. */
  code: string
  reflection: Reflection
  /** Set when the shader can only be completed by its host, with the reason. `code` is then empty. */
  unrunnable?: string
  /** What `probe` runs. Only a fragment shader that was compiled for the probe has it. */
  probe?: Instrumented
  readonly uniformTypes?: Uniforms
}

/** One leaf of the interface. Structs and outer arrays are spelt out as in OpenGL: `lamps[1].tint`. */
export interface Variable {
  name: string
  /** A GLSL type that is neither a struct nor an array: `vec3`, `mat2x3`, `sampler2D`. */
  type: string
  /** The innermost array's length: 1 for no array, 0 for one that is as long as its buffer. */
  size: number
  array?: true
  precision?: Precision
  /** Whether the compiled code touches it. */
  used: boolean
}

/** A variable in memory. All distances are in bytes; a boolean is true when it is not 0. */
export interface Field extends Variable {
  offset: number
  arrayStride?: number
  matrixStride?: number
  rowMajor?: true
  /** For a member of a buffer's last array of structs or arrays, listed as element 0: from one to the next. */
  topLevelStride?: number
}

/**
 * A uniform outside any block. Values lie in the `UNIFORMS` space. For a sampler or an image,
 * `offset` is the texture slot of its first element instead; for an atomic counter, its place in its buffer.
 */
export interface Uniform extends Field {
  location: number
  binding?: number
  /** An image's format qualifier. */
  imageFormat?: string
  /** The flat value before anything is set, from an initialiser or from the host's conventions. */
  default?: JsonNumber[]
  /** What `render` gives it while it is unset, by the host's conventions: (width, height, 1), width / height, or a pixel's size. */
  automatic?: 'resolution' | 'aspect' | 'texel'
}

/** A uniform or storage block, or the atomic counters of one binding. An array has an entry each: `Lights[0]`. */
export interface Block {
  name: string
  kind: 'uniform' | 'storage' | 'counters'
  instance?: string
  layout: 'std140' | 'std430' | 'shared' | 'packed'
  binding?: number
  /** Without the array that is as long as the buffer, if there is one. */
  byteLength: number
  used: boolean
  /** Named without the block's or the instance's name. */
  members: Field[]
}

/** An input or an output. Members of an interface block are named `Block.member`. */
export interface Port extends Variable {
  location: number
  /** The text gives the location. Two such ports meet by location, and any others by name. */
  explicit?: true
  /**
   * The `Input` or `Output` slot of its first scalar. The rest follow, column by column and element by element.
   * A geometry shader's input is described for one vertex, and repeats for each vertex in the following slots.
   */
  slot: number
  /** Left out when smooth. */
  interpolation?: 'flat' | 'noperspective'
  sampling?: 'centroid' | 'sample'
}

export interface Reflection {
  stage: Stage
  /** As in `#version`: '100', '300 es', '330'. */
  version: string
  uniforms: Uniform[]
  /** The size of the `UNIFORMS` space. */
  uniformBytes: number
  blocks: Block[]
  inputs: Port[]
  /** Includes `gl_FragColor` or `gl_FragData` where the shader writes them. */
  outputs: Port[]
  /**
   * The first slot of each built-in variable that the code reads or writes, such as `gl_FragCoord`,
   * `gl_Position`, `gl_DepthRange` (near, far, diff) or `gl_in.gl_Position`. Booleans are masks.
   */
  builtins: Record<string, number>
  /** By the host's conventions, `render` shows the picture opaque, whatever alpha the shader writes. */
  opaque?: true
  earlyFragmentTests?: true
  workGroupSize?: [number, number, number]
  geometry?: {
    input: 'points' | 'lines' | 'lines_adjacency' | 'triangles' | 'triangles_adjacency'
    output: 'points' | 'line_strip' | 'triangle_strip'
    maxVertices: number
    invocations: number
  }
  /** What only linking needs to know. */
  linkage?: Linkage
}

/** The declarations that two stages must agree on, for `runtime/shader/link.ts`. Uniforms include blocks. */
export type Linkage = Record<'inputs' | 'outputs' | 'uniforms', Declared[]>

/** Every trait but the name must be the same in two stages that both state it. */
export interface Declared {
  name: string
  type: string
  /** An explicit one, and for a uniform how many it takes. */
  location?: number
  locations?: number
  /** An input that the stage before must have. */
  required?: true
  [trait: string]: string | number | boolean | undefined
}

/** A GLSL type as data: the name of a scalar, a vector or a matrix, or else an array or a struct. */
export type ValueType =
  | string
  | { element: ValueType; length: number }
  | { struct: string; members: { name: string; type: ValueType }[] }

/**
 * Values are flattened member by member, element by element and column by column, and booleans are masks.
 * The `in` and `inout` parameters fill the `Input` slots from 0, in order.
 * The result fills the `Output` slots from 0, and the `out` and `inout` parameters follow it in order.
 */
export interface Signature {
  parameters: { name: string; direction: 'in' | 'out' | 'inout'; type: ValueType }[]
  /** 'void' if there is no result. */
  returns: ValueType
}

/** One overload of a function, as a module of its own. Its reflection lists the uniforms that it reads. */
export interface Overload extends Shader {
  signature: Signature
}

/** A GLSL function that JavaScript can call. `Call` is for the type checker alone. */
export interface ShaderFunction<Call = unknown> {
  /** As GLSL spells it. */
  name: string
  /** In order of definition, without those that cannot run on their own. */
  overloads: Overload[]
  /** Why an overload was left out, if any was. */
  unrunnable?: string
  readonly callTypes?: Call
}
