// A demo describes each frame as data, which both the package's runtime and WebGL can draw.
import type { Shader } from 'unplugin-softshade'
import type { PipelineOptions, TextureImage, TextureOptions } from 'unplugin-softshade/runtime'

export interface ShaderFile {
  /** Compiled by the plugin at build time, or by the editor since. */
  shader: Shader
  text: string
  /** For WebGL, if that is more than the text: with a host's declarations. */
  source?: string
  /** It has a loop that the compiler cannot tell will end. */
  mayNotEnd?: boolean
}

/** By file name. */
export type ShaderFiles = Record<string, ShaderFile>

export interface Size {
  width: number
  height: number
}

/** A device makes a texture or a buffer once for each of these objects. */
export interface Image {
  texture: TextureImage & TextureOptions
}
export interface Storage {
  bytes: number
}

export type Values = Record<string, number | boolean | number[]>
export type Uniforms = Record<string, Values[string] | Image | Storage>

/** When a frame is drawn, in seconds and in frames, and Shadertoy's `iMouse` at that time. */
export interface Moment {
  time: number
  delta: number
  frame: number
  mouse: number[]
}

export interface Inputs extends Moment {
  controls: Values
}

export interface Mesh {
  attributes: Record<string, { data: Float32Array; size: number }>
  indices: Uint16Array
}

export interface Draw {
  /** The stages are file names. */
  pipeline: { vertex: string; fragment?: string } & Pick<PipelineOptions<unknown, unknown>, 'cull'>
  mesh: Mesh
  uniforms: Uniforms
}

export type Step =
  /** Runs a fragment shader over the picture. */
  | { render: string; uniforms: Uniforms }
  | { dispatch: string; groups: number; uniforms: Uniforms }
  /** Draws with a depth test: into a depth texture if there is one, or else into the picture. */
  | { draws: Draw[]; depth?: Image; background?: [number, number, number, number] }

export interface Demo {
  title: string
  kind: string
  /** The first is opened in the editor. */
  files: string[]
  /** Makes what lasts between frames. `values` holds the controls, and what supplied.ts gives. */
  start: (size: Size) => (values: Uniforms, time: number) => Step[]
}

export const declares = ({ reflection }: Shader, name: string): boolean =>
  [...reflection.uniforms, ...reflection.blocks].some((declared) => declared.name === name)
