// Gives the canvases of a page, a worker or a simulated DOM our contexts.
import { CONTEXT_CLASSES } from '../api/contexts.ts'
import { ActiveInfo, HANDLE_CLASSES, PrecisionFormat } from '../objects/object.ts'
import { noteStraight } from '../pixels/bitmaps.ts'
import { dataUrlOf } from './data-url.ts'
import { Display, standsIn } from './display.ts'
import { drawableOf } from './drawable.ts'
import { getContext, versionOf } from './get-context.ts'
import { checkWebGLOptions, type WebGLOptions } from './runtime.ts'

export interface InstallOptions extends WebGLOptions {
  /** Also takes the place of a WebGL that works. */
  force?: boolean
}

type Method = (this: any, ...args: any[]) => any
const host = globalThis as unknown as Record<string, any>

/** The classes of canvas that a host may have. */
const CANVASES = ['HTMLCanvasElement', 'OffscreenCanvas']

const displays = new WeakMap<object, Display>()

/** Runs something that reads a canvas, or anything else that can be drawn. */
function reading<Result>(source: object, read: () => Result): Result {
  const display = displays.get(source)
  return display ? display.lend(read) : read()
}

/** The versions that it provides, and how. */
const provided = new Map<1 | 2, WebGLOptions>()
/** The prototypes whose methods are wrapped. A test runner may bring a new DOM for each file. */
const patched = new WeakSet<object>()

/** Makes `getContext` give our contexts for the versions of WebGL that do not work here. Says whether there are any. */
export function installWebGL(options: InstallOptions = {}): boolean {
  checkWebGLOptions('installWebGL', options, 'force')
  const { force, ...rest } = options
  const prototypes = CANVASES.flatMap((name) => host[name]?.prototype ?? [])
  if (!prototypes.length)
    throw new Error('There are no canvases here to install WebGL on: use `createCanvas`.')
  for (const version of [1, 2] as const)
    if (force || provided.has(version) || !works(version)) provided.set(version, rest)
  if (!provided.size) return false

  const classes = [...provided.keys()].map((version): { name: string } => CONTEXT_CLASSES[version])
  if (provided.size === 2) classes.push(...Object.values(HANDLE_CLASSES), ActiveInfo, PrecisionFormat)
  for (const value of classes)
    Object.defineProperty(host, value.name, { value, writable: true, configurable: true })
  if (prototypes.every((prototype) => patched.has(prototype))) return true
  for (const prototype of prototypes) patchCanvas(prototype)
  patchReaders()
  if (!host.document) noteOwnCanvases()
  return true
}

function works(version: 1 | 2): boolean {
  if (!host[CONTEXT_CLASSES[version].name]) return false
  const canvas = host.document?.createElement('canvas') ?? new OffscreenCanvas(1, 1)
  const gl: WebGLRenderingContext | null = canvas.getContext(version === 2 ? 'webgl2' : 'webgl')
  // A page may have only a few contexts at once.
  gl?.getExtension('WEBGL_lose_context')?.loseContext()
  return !!gl
}

/** Replaces a method, if there is one. */
function wrap(
  owner: Record<string, Method> | undefined,
  name: string,
  replace: (original: Method) => Method,
): void {
  if (owner?.[name]) owner[name] = replace(owner[name])
}

/** A 2D canvas premultiplies what it is given. With bytes, that would lose the colours that straight alpha keeps. */
function displayOptions(attributes?: WebGLContextAttributes): object {
  const { alpha = true, premultipliedAlpha = true } = attributes ?? {}
  return alpha && !premultipliedAlpha ? { colorType: 'float16' } : {}
}

function patchCanvas(prototype: Record<string, Method>): void {
  patched.add(prototype)
  wrap(prototype, 'getContext', (original) => {
    const hasOwnContext = new WeakSet<object>()
    return function (...args) {
      const version = versionOf(args[0])
      const options = version && provided.get(version)
      if (drawableOf(this)) return options ? getContext(this, version, args[1], options) : null
      if (!options) {
        const own = original.apply(this, args)
        if (own) hasOwnContext.add(this)
        return own
      }
      // A simulated DOM has nothing to show pixels with.
      const canShow = !!(host.CanvasRenderingContext2D ?? host.OffscreenCanvasRenderingContext2D)
      const context2d =
        canShow && !hasOwnContext.has(this) && original.call(this, '2d', displayOptions(args[1]))
      if (hasOwnContext.has(this) || (canShow && !context2d)) return null
      const context = getContext(this, version, args[1], options)
      if (context2d) displays.set(this, new Display(drawableOf(this)!, context2d))
      return context
    }
  })
  for (const side of ['width', 'height']) {
    const descriptor = Object.getOwnPropertyDescriptor(prototype, side)
    if (!descriptor?.set) continue
    Object.defineProperty(prototype, side, {
      ...descriptor,
      set(value) {
        const old = this[side]
        descriptor.set!.call(this, value)
        if (this[side] !== old) drawableOf(this)?.gl.drawingBuffer.discard()
        displays.get(this)?.restart()
      },
    })
  }
  wrap(
    prototype,
    'toDataURL',
    (original) =>
      function (...args) {
        const drawable = !displays.has(this) && drawableOf(this)
        return drawable ? dataUrlOf(drawable.readPicture()) : original.apply(this, args)
      },
  )
  for (const name of ['toDataURL', 'toBlob', 'convertToBlob']) {
    wrap(
      prototype,
      name,
      (original) =>
        function (...args) {
          return reading(this, () => original.apply(this, args))
        },
    )
  }
  wrap(
    prototype,
    'transferToImageBitmap',
    (original) =>
      function () {
        const bitmap = reading(this, () => original.call(this))
        drawableOf(this)?.gl.drawingBuffer.discard()
        displays.get(this)?.restart()
        return bitmap
      },
  )
  wrap(
    prototype,
    'transferControlToOffscreen',
    (original) =>
      function () {
        const offscreen = original.call(this)
        standsIn.set(offscreen, true)
        return offscreen
      },
  )
}

/** The functions that take a canvas as their first argument. */
function patchReaders(): void {
  for (const name of ['CanvasRenderingContext2D', 'OffscreenCanvasRenderingContext2D']) {
    for (const method of ['drawImage', 'createPattern']) {
      wrap(
        host[name]?.prototype,
        method,
        (original) =>
          function (...args) {
            return reading(args[0], () => original.apply(this, args))
          },
      )
    }
  }
  wrapClass('VideoFrame', (original, source) => reading(source, original))
  wrap(host, 'createImageBitmap', (original) => async (...args) => {
    const bitmap = await reading(args[0], () => original.apply(host, args))
    if (args.at(-1)?.premultiplyAlpha === 'none') await noteStraight(bitmap)
    return bitmap
  })
}

/** Replaces a class, if there is one, with one that is the same but for how it constructs. */
function wrapClass(name: string, construct: (original: () => object, first: object) => object): void {
  if (host[name])
    host[name] = new Proxy(host[name], {
      construct: (...args) => construct(() => Reflect.construct(...args), args[1][0]),
    })
}

/** In a worker, a canvas is on the page unless the worker made it itself. */
function noteOwnCanvases(): void {
  wrapClass('OffscreenCanvas', (original) => {
    const canvas = original()
    standsIn.set(canvas, false)
    return canvas
  })
}
