// Targets with several layers, among which a geometry shader's `gl_Layer` chooses.
import { DRAW } from '../../kernels/draw/record.ts'
import { checkOptions } from '../core/errors.ts'
import { asHandle } from '../core/handle.ts'
import type { Job } from '../core/work.ts'
import { Binner } from '../raster/bin.ts'
import { Pass } from '../raster/pass.ts'
import {
  checkTarget,
  createTarget,
  type Attachment,
  type Target,
  type TargetOptions,
  type TargetState,
} from '../raster/target.ts'
import { storeOf } from '../texture/texture.ts'

/** Like `createTarget`, with every layer, face or slice of each texture. Without `gl_Layer`, a draw goes to the first. */
export function createLayeredTarget(options: TargetOptions): Target {
  const first = checkTarget(createTarget(options))
  const counts = new Set<number>()
  const layerOf = (given: Attachment, layer: number): Attachment => {
    if ('texture' in given) checkOptions('layered attachment', given, 'texture level')
    const { texture, level = 0 } = 'texture' in given ? given : { texture: given }
    counts.add(storeOf(texture).level(level).size[2])
    if (counts.size > 1)
      throw new RangeError(
        `A target's textures must have as many layers each, not ${[...counts].join(' and ')}.`,
      )
    return { texture, level, layer }
  }
  const layers: TargetState[] = []
  do {
    const color = [options.color ?? []].flat().map((given) => given && layerOf(given, layers.length))
    const depth = options.depth && layerOf(options.depth, layers.length)
    layers.push(checkTarget(createTarget({ color, depth })))
  } while (!counts.has(layers.length))
  return asHandle<TargetState>({ ...first, internal: { ...first.internal, layers } })
}

/** Bins one draw's primitives into a pass for each layer that they reach. */
export class LayerBins {
  private readonly model: Binner
  private readonly binners = new Map<number, Binner>()

  constructor(model: Binner) {
    this.model = model
  }

  /** Gives nothing if the target has no such layer. */
  binnerOf(layer: number): Binner | undefined {
    const { options, pass: whole, heap } = this.model
    const target = whole.target.internal.layers![layer]
    if (target && !this.binners.has(layer)) {
      const pass = new Pass(target, whole.work, whole.arena)
      const record = whole.arena.take(DRAW.attributes)
      heap.bytes.copyWithin(record, options.record, options.record + DRAW.attributes)
      heap.ints[(record + DRAW.planes) >> 2] = pass.planes
      this.binners.set(layer, new Binner(pass, { ...options, record }))
    }
    return this.binners.get(layer)
  }

  /** Gives the tiles of all layers, and starts anew. */
  takeTiles(): Job {
    for (const binner of this.binners.values()) binner.flush()
    const tiles = [...this.binners.values()].flatMap(({ pass }) => [...pass.firsts].filter(Boolean))
    this.binners.clear()
    return tiles
  }
}
