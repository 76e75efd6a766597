import { checkInteger } from '../core/errors.ts'
import type { InputImage } from './inputs.ts'

const KEYS = 256

/** A row for each key's state: down, pressed in this frame, and toggled. The extension's has a fourth, released. */
export class Keyboard {
  private down = new Set<number>()
  private readonly rows = new Uint8Array(4 * KEYS)

  /** Starts a frame, and tells whether the image has changed. Without `keys`, those that are down stay so. */
  advance(keys: Iterable<number> = this.down): boolean {
    const { down: before, rows } = this
    const old = rows.slice()
    this.down = new Set(Array.from(keys, (key) => checkInteger('key code', key, 0, KEYS - 1)))
    for (let key = 0; key < KEYS; key++) {
      const [is, was] = [this.down.has(key), before.has(key)]
      const isToggled = !!old[2 * KEYS + key] !== (is && !was)
      ;[is, is && !was, isToggled, was && !is].forEach(
        (state, row) => (rows[row * KEYS + key] = state ? 255 : 0),
      )
    }
    return rows.some((value, at) => value !== old[at])
  }

  imageOf(height: 3 | 4): InputImage {
    return { width: KEYS, height, data: this.rows.subarray(0, height * KEYS) }
  }
}
