// The pointer over the picture.
import type { Size } from '../gallery/demo.ts'
import { byId } from './dom.ts'

/** A place in the picture, from 0 to 1 and from the top left. */
export type Spot = [x: number, y: number]

export function spotOf({ clientX, clientY }: PointerEvent): Spot {
  const { left, top, width, height } = byId('picture').getBoundingClientRect()
  return [(clientX - left) / width, (clientY - top) / height]
}

/** Follows the pointer while its button is down, as Shadertoy does. */
export class Mouse {
  private spots: { now: Spot; pressed: Spot } | undefined
  private isDown = false
  private isFresh = false

  constructor(onChange: () => void) {
    const screen = byId('screen')
    screen.addEventListener('pointerdown', (event) => {
      if (event.button) return
      screen.setPointerCapture(event.pointerId)
      this.spots = { now: spotOf(event), pressed: spotOf(event) }
      this.isDown = this.isFresh = true
      onChange()
    })
    screen.addEventListener('pointermove', (event) => {
      if (!this.isDown) return
      this.spots!.now = spotOf(event)
      onChange()
    })
    screen.addEventListener('lostpointercapture', () => {
      this.isDown = false
      onChange()
    })
  }

  /**
   * `iMouse` for the next frame, in pixels from the bottom left: where the pointer is, and where it went down. `z` is
   * negative once the button is up, and `w` after the first frame of a press.
   */
  take({ width, height }: Size): number[] {
    const { spots, isDown, isFresh } = this
    if (!spots) return [0, 0, 0, 0]
    this.isFresh = false
    const [now, [z, w]] = [spots.now, spots.pressed].map(([x, y]) =>
      [x * width, (1 - y) * height].map(Math.floor),
    )
    return [...now, isDown ? z : -z, isFresh ? w : -w]
  }
}
