// The types of uniforms' values, which generated declarations are made of. Those of three.js and OGL are described by
// their shapes, so that no app needs either library's types.
import type { Buffer, PlainImage, Texture } from './runtime/index.ts'

/** Exactly `Length` items. */
export type Tuple<
  Item,
  Length extends number,
  Items extends readonly Item[] = [],
> = Items['length'] extends Length ? Items : Tuple<Item, Length, readonly [...Items, Item]>

export type TypedArray = ArrayBufferView & ArrayLike<number>

/** A whole block: its bytes, or a buffer. */
export type BlockData = ArrayBuffer | ArrayBufferView | Buffer

/** A library's vector or colour, by its count of components. */
export interface VectorObject {
  2: { x: number; y: number; z?: never }
  3: { x: number; y: number; z: number; w?: never } | { r: number; g: number; b: number }
  4: { x: number; y: number; z: number; w: number; determinant?: never }
}

/** three's matrices, and OGL's, which are arrays with methods. */
type MatrixOf<Other extends string> =
  | ({ elements: ArrayLike<number> } & { [Flag in Other]?: never })
  | (readonly number[] & { identity(): unknown; w?: never })

/** A library's square matrix, by its count of columns. */
export interface MatrixObject {
  2: MatrixOf<'isMatrix3' | 'isMatrix4'>
  3: MatrixOf<'isMatrix2' | 'isMatrix4'>
  4: MatrixOf<'isMatrix2' | 'isMatrix3'> | (readonly number[] & { determinant(): number })
}

interface ThreeTexture {
  readonly isTexture: true
}

/** What a material's sampler takes: three's texture or OGL's, or `null` until one has loaded. */
export type MaterialTexture = ThreeTexture | { gl: unknown; texture: unknown } | null

/** What the runtime's `sampler2D` takes. */
export type Image2D = Texture | PlainImage | ThreeTexture

/** Lets each uniform also be given as three and OGL have it, in a `{ value }`. */
export type BareOrBoxed<Values> = { [Name in keyof Values]: Values[Name] | { value: Values[Name] | null } }

/** A shader's text. `Uniforms` is for the type checker alone. */
export type Source<Uniforms> = string & { readonly materialUniforms?: Uniforms }

type UniformsIn<Text> = Text extends { readonly materialUniforms?: infer Uniforms }
  ? Uniforms
  : Record<string, { value: unknown }>

/** The `uniforms` of a material with these shaders: `UniformsOf<typeof vertexShader, typeof fragmentShader>`. */
export type UniformsOf<First extends string, Second extends string = First> = NoneOr<
  UniformsIn<First> & UniformsIn<Second>
>

/** An empty type would take any name. */
type NoneOr<Uniforms> = [keyof Uniforms] extends [never] ? Record<string, never> : Uniforms

/** A material's uniforms without their `{ value }`, as drei's `shaderMaterial` takes them. */
export type ValuesOf<Uniforms> = {
  [Name in keyof Uniforms]: NonNullable<Uniforms[Name]> extends { value: infer Value } ? Value : never
}
