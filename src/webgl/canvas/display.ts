// Shows a drawing buffer on a real canvas, through a 2D context that only this module holds.
import type { Drawable, Picture } from './drawable.ts'

type Context2D = Pick<CanvasRenderingContext2D, 'putImageData'>

/** For each `OffscreenCanvas` whose origin is known, whether it stands in for an element. */
export const standsIn = new WeakMap<object, boolean>()

export class Display {
  readonly #drawable: Drawable
  readonly #context: Context2D
  #shown: Picture | undefined
  /** Whether the canvas lags behind the drawing buffer. */
  #isStale = false
  /** Whether anything was drawn since the page's last frame. */
  #isFresh = false
  /** Whether the drawing buffer was cleared after a frame, while the canvas still shows that frame. */
  #isSpent = false
  #awaitsFrame = false
  #observer: ResizeObserver | undefined

  constructor(drawable: Drawable, context: Context2D) {
    this.#drawable = drawable
    this.#context = context
    drawable.changed = () => this.#noteChange()
    this.restart()
  }

  /** Runs something that reads the canvas, which then holds the drawing buffer. */
  lend<Result>(read: () => Result): Result {
    this.#present()
    if (!this.#isSpent) return read()
    this.#put(this.#drawable.readPicture())
    try {
      return read()
    } finally {
      this.#put(this.#shown!)
    }
  }

  /** For when the canvas was cleared, as setting its size does. */
  restart(): void {
    this.#isSpent = false
    // Even with nothing drawn, a context without alpha shows as black.
    if (this.#shown || !this.#drawable.attributes.alpha) this.#noteChange()
  }

  #present(): void {
    if (!this.#isStale) return
    this.#shown = this.#drawable.readPicture(this.#shown)
    this.#isStale = false
    this.#put(this.#shown)
  }

  #put({ width, height, data }: Picture): void {
    this.#context.putImageData(new ImageData(data, width, height), 0, 0)
  }

  #isOnPage(): boolean {
    const { canvas } = this.#drawable
    // A worker cannot tell where a canvas that it was sent comes from.
    return (
      (canvas as HTMLCanvasElement).isConnected ?? standsIn.get(canvas) ?? typeof document === 'undefined'
    )
  }

  #noteChange(): void {
    this.#isFresh = true
    this.#isSpent = false
    if (this.#isStale) return
    this.#isStale = true
    // The script's end is soon enough for the frame that it may be a part of. A canvas that nobody sees can wait.
    queueMicrotask(() => this.#isOnPage() && this.#present())
    this.#awaitFrame()
  }

  /** It keeps asking while there is drawing, since a request made during a frame would miss that frame's end. */
  #awaitFrame(): void {
    if (this.#awaitsFrame || typeof requestAnimationFrame === 'undefined') return
    this.#awaitsFrame = true
    requestAnimationFrame(() => {
      this.#awaitsFrame = false
      // The canvas may yet be put on the page, or shown in ways that cannot be seen from here.
      this.#present()
      if (!this.#isOnPage() || this.#drawable.attributes.preserveDrawingBuffer) return
      if (this.#isFresh) this.#awaitFrame()
      this.#afterCallbacks()
    })
  }

  /** A new observation is reported after all of a frame's callbacks, just before it is painted. */
  #afterCallbacks(): void {
    const { canvas } = this.#drawable
    if (!('isConnected' in canvas)) return void setTimeout(() => this.#endFrame())
    this.#observer ??= new ResizeObserver(() => {
      this.#observer!.disconnect()
      this.#endFrame()
    })
    this.#observer.observe(canvas as HTMLCanvasElement)
  }

  #endFrame(): void {
    if (!this.#isFresh) return
    this.#present()
    this.#isFresh = false
    this.#isSpent = true
    this.#drawable.gl.drawingBuffer.discard()
  }
}
