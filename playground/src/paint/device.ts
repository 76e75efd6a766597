import type { Step } from '../gallery/demo.ts'

/** Draws one demo at one size. */
export interface Device {
  /** Says what does the work: "4 threads". */
  label: string
  /** Gives RGBA bytes, top row first, which the next frame may overwrite. */
  frame: (steps: Step[]) => Promise<Uint8ClampedArray<ArrayBuffer>>
  dispose: () => void
}

/** Remembers what `make` gave for each key. */
export function once<Key, Made>(make: (key: Key) => Made): (key: Key) => Made {
  const made = new Map<Key, Made>()
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key)!
}
