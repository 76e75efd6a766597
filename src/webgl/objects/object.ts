// Users hold handles, which show nothing and are free for their own properties. The context sees the object behind each.
import type { State } from '../state.ts'

/** Only this module has it, so that `new WebGLBuffer()` throws as in a browser. */
const KEY = Symbol()

export class Handle {
  readonly #inside: Wrapped

  constructor(key: symbol, inside: Wrapped) {
    if (key !== KEY) throw new TypeError('Illegal constructor')
    this.#inside = inside
  }

  static insideOf(value: unknown): Wrapped | undefined {
    return typeof value === 'object' && value && #inside in value ? value.#inside : undefined
  }
}

/** Gives a class the name that `toString` and a console show. */
export function named<Class extends { prototype: object }>(name: string, type: Class): Class {
  Object.defineProperty(type.prototype, Symbol.toStringTag, { value: name, configurable: true })
  return Object.defineProperty(type, 'name', { value: name })
}

const KINDS = [
  'Buffer',
  'Framebuffer',
  'Program',
  'Query',
  'Renderbuffer',
  'Sampler',
  'Shader',
  'Sync',
  'Texture',
  'TransformFeedback',
  'UniformLocation',
  'VertexArrayObject',
] as const

export type Kind = (typeof KINDS)[number]

export const HANDLE_CLASSES = Object.fromEntries(
  KINDS.map((kind) => [kind, named(`WebGL${kind}`, class extends Handle {})]),
) as Record<Kind, typeof Handle>

/** Anything that users get a handle of. */
export class Wrapped {
  readonly kind: Kind
  readonly handle: Handle

  constructor(kind: Kind) {
    this.kind = kind
    this.handle = new HANDLE_CLASSES[kind](KEY, this)
  }
}

/** A deleted object lives on while another holds it, as a framebuffer may hold a texture. */
export class GLObject extends Wrapped {
  readonly gl: State
  isDeleted = false
  wasBound = false
  #holders = 0

  constructor(gl: State, kind: Kind) {
    super(kind)
    this.gl = gl
  }

  get isGone(): boolean {
    return this.isDeleted && !this.#holders
  }

  hold(): void {
    this.#holders++
  }

  drop(): void {
    this.#holders--
    if (this.isGone) this.release()
  }

  delete(): void {
    this.isDeleted = true
    if (this.isGone) this.release()
  }

  /** Gives back its memory, and drops what it holds. */
  protected release(): void {}
}

/** Moves a holder from one object to the next, and gives that. */
export function exchange<Next extends GLObject | null | undefined>(
  old: GLObject | null | undefined,
  next: Next,
): Next {
  next?.hold()
  old?.drop()
  return next
}

/** Deletes an object, if there is one to delete, once `unbind` has taken it out of the context. */
export function deleteObject<Type extends GLObject>(
  gl: State,
  object: Type | null,
  unbind?: (object: Type) => void,
): void {
  if (!object) return
  gl.checkOwn(object)
  if (object.isDeleted) return
  unbind?.(object)
  object.delete()
}

/** What `isBuffer` and its like answer. */
export const isObject = (gl: State, object: GLObject | null): boolean =>
  object?.gl === gl && object.wasBound && !object.isDeleted

/** Makes the class of a record that calls give, whose fields are read-only. */
function recordClass<Fields extends object>(name: string): new (fields: Fields) => Readonly<Fields> {
  class Record {
    constructor(fields: Fields) {
      for (const [key, value] of Object.entries(fields))
        Object.defineProperty(this, key, { value, enumerable: true })
    }
  }
  return named(name, Record) as new (fields: Fields) => Fields
}

export const ActiveInfo = recordClass<WebGLActiveInfo>('WebGLActiveInfo')
export const PrecisionFormat = recordClass<WebGLShaderPrecisionFormat>('WebGLShaderPrecisionFormat')
