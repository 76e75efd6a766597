// The two classes of context that users see.
import type { Drawable } from '../canvas/drawable.ts'
import { GL, WEBGL1_CONSTANTS, WEBGL2_CONSTANTS } from '../constants.ts'
import { named } from '../objects/object.ts'
import { defineMethods, type Methods } from './methods.ts'
import { WEBGL1_METHODS, WEBGL2_METHODS } from './signatures.ts'

/** Only this module has it, so that `new WebGLRenderingContext()` throws as in a browser. */
const KEY = Symbol()

export class Context {
  readonly #drawable: Drawable

  constructor(key: symbol, drawable: Drawable) {
    if (key !== KEY) throw new TypeError('Illegal constructor')
    this.#drawable = drawable
  }

  static drawableOf(context: Context): Drawable {
    return context.#drawable
  }
}

const { drawableOf } = Context

/** The members that also work while the context is lost. */
const MEMBERS: ThisType<Context> & object = {
  get canvas() {
    return drawableOf(this).canvas
  },
  get drawingBufferWidth() {
    return drawableOf(this).size()[0]
  },
  get drawingBufferHeight() {
    return drawableOf(this).size()[1]
  },
  get drawingBufferFormat() {
    return drawableOf(this).attributes.alpha ? GL.RGBA8 : GL.RGB8
  },
  /** The only one that it has. Setting another does nothing, as for one that a browser does not know. */
  get drawingBufferColorSpace() {
    return 'srgb'
  },
  set drawingBufferColorSpace(_) {},
  get unpackColorSpace() {
    return drawableOf(this).unpackColorSpace
  },
  set unpackColorSpace(space) {
    if (space === 'srgb' || space === 'display-p3') drawableOf(this).unpackColorSpace = space
  },
  getContextAttributes() {
    const { gl, attributes } = drawableOf(this)
    return gl.isLost ? null : { ...attributes }
  },
  isContextLost() {
    return drawableOf(this).gl.isLost
  },
  getError() {
    const drawable = drawableOf(this)
    // A draw that is still to run may yet lose the context, which then has another state.
    drawable.gl.flush()
    const { gl } = drawable
    const [error = GL.NO_ERROR] = gl.errors
    gl.errors.delete(error)
    return error
  },
}

function contextClass(name: string, constants: Record<string, number>, methods: Methods): typeof Context {
  const Class = named(name, class extends Context {})
  Object.setPrototypeOf(Class.prototype, Object.prototype)
  // A deletion makes V8 keep the properties in a dictionary. Otherwise it copies them all for each new one, for 30 ms.
  Reflect.deleteProperty(Class.prototype, 'constructor')
  Object.defineProperty(Class.prototype, 'constructor', { value: Class, writable: true, configurable: true })
  for (const [key, value] of Object.entries(constants))
    for (const owner of [Class, Class.prototype])
      Object.defineProperty(owner, key, { value, enumerable: true })
  Object.defineProperties(Class.prototype, Object.getOwnPropertyDescriptors(MEMBERS))
  defineMethods(Class.prototype, methods, (context) => drawableOf(context).gl)
  return Class
}

/** By version. */
export const CONTEXT_CLASSES = {
  1: contextClass('WebGLRenderingContext', WEBGL1_CONSTANTS, WEBGL1_METHODS),
  2: contextClass('WebGL2RenderingContext', { ...WEBGL1_CONSTANTS, ...WEBGL2_CONSTANTS }, WEBGL2_METHODS),
}

export const contextFor = (drawable: Drawable): Context =>
  new CONTEXT_CLASSES[drawable.version](KEY, drawable)
