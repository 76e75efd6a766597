// Gives the canvases of a page, a worker or a simulated DOM our contexts.
import { checkOptions } from '../../runtime/core/errors.ts'
import { CONTEXT_CLASSES } from '../api/contexts.ts'
import { ActiveInfo, HANDLE_CLASSES, PrecisionFormat } from '../objects/object.ts'
import { straightBitmaps } from '../pixels/sources.ts'
import { Display } from './display.ts'
import { drawableOf, type WebGLOptions } from './drawable.ts'
import { getContext, versionOf } from './get-context.ts'
import { WEBGL_OPTIONS } from './headless.ts'

export interface InstallOptions extends WebGLOptions {
  /** Also takes the place of a WebGL that works. */
  force?: boolean
}

type Method = (this: any, ...args: any[]) => any
const host = globalThis as unknown as Record<string, any>

/** The classes of canvas that a host may have. */
const CANVASES = ['HTMLCanvasElement', 'OffscreenCanvas']

const displays = new WeakMap<object, Display>()
const present = (canvas: unknown): void => displays.get(canvas as object)?.present()

/** The versions that it provides, and how. */
const provided = new Map<1 | 2, WebGLOptions>()
/** The prototypes whose methods are wrapped. A test runner may bring a new DOM for each file. */
const patched = new WeakSet<object>()

/** Makes `getContext` give our contexts for the versions of WebGL that do not work here. Says whether there are any. */
export function installWebGL(options: InstallOptions = {}): boolean {
  checkOptions('installWebGL', options, `force ${WEBGL_OPTIONS}`)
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

const before =
  (action: Method) =>
  (original: Method): Method =>
    function (...args) {
      action.apply(this, args)
      return original.apply(this, args)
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
      const context2d = canShow && !hasOwnContext.has(this) && original.call(this, '2d')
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
        descriptor.set!.call(this, value)
        drawableOf(this)?.gl.drawingBuffer.discard()
        displays.get(this)?.restart()
      },
    })
  }
  const presentFirst = before(function (this: object) {
    present(this)
  })
  for (const name of ['toDataURL', 'toBlob', 'convertToBlob']) wrap(prototype, name, presentFirst)
  wrap(
    prototype,
    'transferToImageBitmap',
    (original) =>
      function () {
        present(this)
        const bitmap = original.call(this)
        displays.get(this)?.restart()
        return bitmap
      },
  )
}

/** The functions that take a canvas as their first argument. */
function patchReaders(): void {
  for (const name of ['CanvasRenderingContext2D', 'OffscreenCanvasRenderingContext2D'])
    for (const method of ['drawImage', 'createPattern']) wrap(host[name]?.prototype, method, before(present))
  wrap(
    host,
    'createImageBitmap',
    (original) =>
      async function (...args) {
        present(args[0])
        const bitmap = await original.apply(host, args)
        if (args.at(-1)?.premultiplyAlpha === 'none') straightBitmaps.add(bitmap)
        return bitmap
      },
  )
}
