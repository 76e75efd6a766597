// Shows a drawing buffer on a real canvas, through a 2D context that only this module holds.
import type { Drawable, Picture } from './drawable.ts'

type Context2D = Pick<CanvasRenderingContext2D, 'putImageData'>

export class Display {
  readonly #drawable: Drawable
  readonly #context: Context2D
  #picture: Picture | undefined
  /** Whether the canvas lags behind the drawing buffer. */
  #isStale = false
  /** Whether anything was drawn since the page's last frame. */
  #isFresh = false
  #awaitsFrame = false

  constructor(drawable: Drawable, context: Context2D) {
    this.#drawable = drawable
    this.#context = context
    drawable.changed = () => this.#noteChange()
    // Even with nothing drawn, a context without alpha shows as black.
    if (!drawable.attributes.alpha) this.#noteChange()
  }

  /** Brings the canvas up to date. Whatever reads the canvas must call it first. */
  present(): void {
    if (!this.#isStale) return
    const { width, height, data } = (this.#picture = this.#drawable.readPicture(this.#picture))
    this.#isStale = false
    this.#context.putImageData(new ImageData(data, width, height), 0, 0)
  }

  /** For when the canvas was cleared: by a new size, or by giving its bitmap away. */
  restart(): void {
    this.#drawable.gl.drawingBuffer.discard()
    if (!this.#drawable.attributes.alpha) this.#noteChange()
  }

  #noteChange(): void {
    this.#isFresh = true
    if (this.#isStale) return
    this.#isStale = true
    // The script's end is soon enough for the frame that it may be a part of. A canvas that nobody sees can wait.
    if ((this.#drawable.canvas as HTMLCanvasElement).isConnected !== false)
      queueMicrotask(() => this.present())
    this.#awaitFrame()
  }

  #awaitFrame(): void {
    if (this.#awaitsFrame || typeof requestAnimationFrame === 'undefined') return
    this.#awaitsFrame = true
    requestAnimationFrame(() => {
      this.#awaitsFrame = false
      if (!this.#isFresh) return
      // It keeps asking while there is drawing, since a request made during a frame would miss that frame's end.
      this.#awaitFrame()
      setTimeout(() => this.#endFrame())
    })
  }

  #endFrame(): void {
    const { attributes, canvas, gl } = this.#drawable
    if (!this.#isFresh) return
    this.#isFresh = false
    this.present()
    if (!attributes.preserveDrawingBuffer && 'isConnected' in canvas) gl.drawingBuffer.discard()
  }
}
