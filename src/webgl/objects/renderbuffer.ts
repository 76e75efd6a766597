import type { State } from '../state.ts'
import { allocate, isEmpty, type Image, type ImageShape } from './image.ts'
import { GLObject } from './object.ts'

export class Renderbuffer extends GLObject {
  image: Image | undefined
  /** As GL counts them: 0 without multisampling. */
  samples = 0

  constructor(gl: State) {
    super(gl, 'Renderbuffer')
  }

  define(shape: ImageShape, samples: number): void {
    this.release()
    const store = isEmpty(shape) ? undefined : allocate(this.gl, '2d', shape, 1, samples || 1)
    this.image = { ...shape, slice: store && { store, level: 0, layer: 0 } }
    this.samples = samples
  }

  protected override release(): void {
    this.image?.slice?.store.dispose()
    this.image = undefined
    this.gl.revision++
  }
}
