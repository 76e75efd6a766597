// A texture's memory, and what is derived from its texels: aprons and mipmaps, which are made when a draw needs them.
import type { Sampler } from '../../kernels/shader/expand.ts'
import type { Layout } from '../../kernels/shader/layout.ts'
import { surveyOf } from '../../kernels/shader/survey.ts'
import { isInteger } from '../../kernels/texture/fields.ts'
import type { TextureFormat } from '../../kernels/texture/formats.ts'
import {
  addressOf,
  layOut,
  RECORD_BYTES,
  writeRecord,
  type Level,
  type Shape,
  type TextureKind,
} from '../../kernels/texture/levels.ts'
import { createSampler } from '../../kernels/texture/sampler.ts'
import type { Sampling } from '../../kernels/texture/sampling.ts'
import { Contents } from '../core/contents.ts'
import type { ContextState } from '../core/context.ts'
import type { EngineOption } from '../core/engines.ts'
import { checkInteger } from '../core/errors.ts'
import { Resource, update } from '../core/resource.ts'
import { recordWork, submit, type Work } from '../core/work.ts'
import type { Bindings } from '../shader/uniforms.ts'
import { fillAprons } from './aprons.ts'
import { generateLevel } from './mipmaps.ts'
import { recordRenderInto, type RenderInto } from './render-into.ts'
import type { RowOrder } from './transfer.ts'
import type { Surface, TextureInternal } from './types.ts'

export class Store extends Resource implements Shape, TextureInternal {
  readonly kind: TextureKind
  readonly format: TextureFormat
  readonly samples: number
  readonly rows: RowOrder
  readonly levels: Level[]
  sampling!: Sampling
  sampler!: Sampler
  /** A bit for each level that was written by the user, and so is not generated. */
  written = 1
  /** A bit for each level that has changed since the last refresh. */
  changed = 0
  /** The GLSL type that it last proved fit for. */
  #matched = ''
  /** By level and then by layer, made when they are first used. */
  readonly #texels: Contents[][] = []
  readonly #stencils: Contents[][] = []
  /** Stands for the records and the aprons, which a shader reads along with the texels. */
  readonly #upkeep = new Contents(this)
  /** The serial of the last work that read it, which spares the later draws of a pass from going through the layers again. */
  #lastReader = 0

  constructor(context: ContextState, shape: Shape, size: number[], count: number, rows: RowOrder) {
    const [levels, bytes] = layOut(shape, size, count)
    // The last level has a second record, since a blend of two levels always reads the next.
    const records = (count + 1) * RECORD_BYTES
    super(context, 'texture', records + bytes)
    for (const level of levels) level.origin += this.address + records
    this.kind = shape.kind
    this.format = shape.format
    this.samples = shape.samples
    this.rows = rows
    this.levels = levels
  }

  /** Draws that are recorded already keep the sampling that they had. */
  configure(sampling: Sampling): void {
    const { levels } = this
    const { baseLevel, maxLevel, minLod, maxLod, anisotropy } = sampling
    const shared = [this.samples, maxLevel - baseLevel + 1, minLod, maxLod, anisotropy]
    update(this, (work) => {
      this.#upkeep.changedBy(work)
      work.add(() => {
        for (const [i, level] of [...levels, levels.at(-1)!].entries())
          writeRecord(this.context.heap, this.#recordOf(i), level, shared)
      })
    })
    if (`${sampling.wrap}` !== `${this.sampling?.wrap ?? sampling.wrap}`) this.changed = -1
    this.sampling = sampling
    this.sampler = createSampler(this, sampling)
    this.#matched = ''
  }

  bind({ context, layout, textures, reads, writes }: Bindings, slot: number, name: string): number {
    const { type } = layout.slots[slot]
    this.check(context, name)
    if (type !== this.#matched) this.#match(name, type)
    this.refresh()
    textures[slot] = this
    reads.push(this)
    if (type.includes('image') && surveyOf(layout).writtenImages.has(slot)) writes.push(this)
    return this.#recordOf(this.sampling.baseLevel)
  }

  /** For work whose shader reads any of the levels that it can see. */
  readBy(work: Work): void {
    if (this.#lastReader === work.serial) return
    this.#lastReader = work.serial
    this.#upkeep.readBy(work)
    this.#texels.forEach(
      (layers, level) => this.shows(level) && layers.forEach((layer) => layer.readBy(work)),
    )
  }

  /** For work whose shader writes it as an image. */
  changedBy(work: Work): void {
    this.touch(this.sampling.baseLevel)
    for (const layer of this.layersOf(this.sampling.baseLevel)) layer.changedBy(work)
  }

  recordRender(context: ContextState, layout: Layout, options: RenderInto, engine: EngineOption): Work {
    this.check(context, 'into')
    return recordRenderInto(this, context, layout, options, engine)
  }

  contents(level: number, layer: number, plane?: 'stencil'): Contents {
    const layers = ((plane ? this.#stencils : this.#texels)[level] ??= [])
    return (layers[layer] ??= new Contents(this))
  }

  layersOf(level: number): Contents[] {
    return Array.from({ length: this.levels[level].size[2] }, (_, layer) => this.contents(level, layer))
  }

  shows(level: number): boolean {
    return level >= this.sampling.baseLevel && level <= this.sampling.maxLevel
  }

  surface(index: number, layer: number): Surface {
    const { format, samples } = this
    const level = this.level(index)
    const [width, height, slices] = level.size
    const [, stride, , sampleStride] = level.steps
    const address = addressOf(level, 0, 0, checkInteger('layer', layer, 0, slices - 1))
    const stencil = format.name.endsWith('stencil8') ? address + samples * sampleStride : 0
    return { format, width, height, address, stride, sampleStride, samples, stencil }
  }

  level(index: number): Level {
    this.check()
    return this.levels[checkInteger('level', index, 0, this.levels.length - 1)]
  }

  touch(level: number): void {
    this.written |= 1 << level
    this.changed |= 1 << level
  }

  /** Submits what brings the aprons and the generated levels up to date. */
  refresh(): void {
    const { context, sampling } = this
    if (!this.changed) return
    const isFiltered = this.samples === 1 && this.kind !== 'buffer'
    this.levels.forEach((level, i) => {
      if ((this.changed << 1) & ~this.written & (1 << i)) {
        this.#submitUpkeep((work) => {
          for (const layer of this.layersOf(i - 1)) layer.readBy(work)
          for (const layer of this.layersOf(i)) layer.replacedBy(work)
          this.#upkeep.readBy(work)
          generateLevel(work, this, level, this.#recordOf(i - 1))
        })
        this.changed |= 1 << i
      }
      if (isFiltered && this.changed & (1 << i)) {
        this.#submitUpkeep((work) => {
          this.#upkeep.changedBy(work)
          work.add(() => fillAprons(context.heap, this, level, sampling.wrap))
        })
      }
    })
    this.changed = 0
  }

  #submitUpkeep(record: (work: Work) => void): void {
    const work = recordWork(this.context, record)
    work.isUpkeep = true
    submit(work)
  }

  #recordOf(level: number): number {
    return this.address + level * RECORD_BYTES
  }

  #match(name: string, type: string): void {
    const { kind, format, samples } = this
    const isShadow = type.endsWith('Shadow')
    const prefix = isInteger(format.kind) ? format.kind[0] : ''
    const shape = kind.replace('-', samples > 1 ? 'ms' : '') + (samples > 1 && kind === '2d' ? 'ms' : '')
    const wanted = type.replace(/sampler|image|Rect|Shadow/g, '').replace('ExternalOES', '2d')
    if (wanted.toLowerCase() !== prefix + shape) {
      throw new TypeError(
        `Uniform \`${name}\` is a ${type}, which cannot read a ${samples > 1 ? 'multisampled ' : ''}\`${kind}\` texture of \`${format.name}\`.`,
      )
    }
    if (isShadow && !this.sampling.compare)
      throw new TypeError(
        `Uniform \`${name}\` is a ${type}: give its texture a depth format and \`compare\`.`,
      )
    this.#matched = type
  }
}
