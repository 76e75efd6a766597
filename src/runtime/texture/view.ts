// Keeps how texels are sampled apart from where they are stored. Many views can read one store, in one draw too,
// and changing between them costs nothing.
import type { Sampler } from '../../kernels/shader/expand.ts'
import { RECORD_BYTES, writeRecord, type Shape } from '../../kernels/texture/levels.ts'
import { createSampler } from '../../kernels/texture/sampler.ts'
import type { Sampling } from '../../kernels/texture/sampling.ts'
import type { ContextState } from '../core/context.ts'
import { makeRoom } from '../core/work.ts'
import type { Bindings } from '../shader/uniforms.ts'
import { samplingOf } from './sampling.ts'
import { Store } from './store.ts'

const ALL_LEVELS = -1

/** A store for views. Its aprons always repeat, and it generates no level until it is asked to. */
export function createViewedStore(
  context: ContextState,
  shape: Shape,
  size: number[],
  levels: number,
): Store {
  const store = new Store(context, shape, size, levels, 'bottom-first')
  store.configure(samplingOf(shape, levels, { wrap: 'repeat' }))
  store.written = ALL_LEVELS
  return store
}

/** Makes each level after `first`, up to `last`, from the one before. */
export function generateLevels(store: Store, first: number, last: number): void {
  makeRoom(store.context)
  store.written = ~((2 << last) - (2 << first))
  store.changed |= 1 << first
  store.refresh()
  store.written = ALL_LEVELS
}

export class View {
  readonly store: Store
  readonly sampling: Sampling
  readonly #sampler: Sampler
  /** The records of the levels that it shows. */
  readonly #descriptor: Int32Array

  constructor(store: Store, sampling: Sampling) {
    const { baseLevel, maxLevel, minLod, maxLod, anisotropy } = sampling
    // A blend of two levels always reads the next.
    const levels = [...store.levels.slice(baseLevel, maxLevel + 1), store.levels[maxLevel]]
    const ints = new Int32Array((levels.length * RECORD_BYTES) / 4)
    const words = { ints, floats: new Float32Array(ints.buffer) }
    const shared = [store.samples, levels.length - 1, minLod, maxLod, anisotropy]
    levels.forEach((level, i) => writeRecord(words, i * RECORD_BYTES, level, shared))
    this.store = store
    this.sampling = sampling
    this.#sampler = createSampler(store, sampling, true)
    this.#descriptor = ints
  }

  /** Gives it to a texture slot of a shader, whose type must suit it. */
  bind({ context, layout, record, shader, reads }: Bindings, slot: number): void {
    this.store.refresh()
    const address = context.records.take(this.#descriptor.byteLength)
    const { ints } = context.heap
    ints.set(this.#descriptor, address >> 2)
    ints[((record + layout.textures) >> 2) + slot] = address
    shader.samplers[slot] = this.#sampler
    reads.push(this.store)
  }
}
