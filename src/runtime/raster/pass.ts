// A pass collects, for each tile of a target, the calls that clear it and draw into it. When the pass ends,
// the tiles run one by one, each in the cache from its clear to its last triangle, and on any thread.
import { MAX_COLORS, PLANE_BYTES } from '../../kernels/draw/record.ts'
import { TILE, TILE_BITS } from '../../kernels/draw/window.ts'
import { writeCall } from '../core/calls.ts'
import { forgetBase, reportOwnFailure, type Version } from '../core/contents.ts'
import type { ContextState, OpenPass } from '../core/context.ts'
import type { Arena } from '../core/heap.ts'
import { submit, Work, type Job, type Task } from '../core/work.ts'
import { Coverage } from './coverage.ts'
import type { Group, Overflow } from './groups.ts'
import { Shelves } from './shelves.ts'
import type { TargetState } from './target.ts'

/** Past this many bytes of vertices and bins, the tiles run early. */
const BINNED_LIMIT = 2 ** 24
/** Idle workers start on the tiles once there are this many bytes of bins. */
const WORTH_STARTING = 2 ** 16

const NO_MORE_ARGUMENTS: number[] = []

/** The ids of a call's kernels. The first may prepare for a second, which is otherwise 0. */
export interface KernelPair {
  first: number
  second: number
}

/** Is told, as a pass's tiles run, how many rows from the bottom are final. */
type OnRows = (rows: number) => void

export class Pass implements OpenPass {
  readonly context: ContextState
  readonly work: Work
  readonly target: TargetState
  /** Holds shaded vertices and the tiles' calls. */
  readonly arena: Arena
  /** The address of the table of the target's planes. */
  readonly planes: number
  readonly columns: number
  readonly rows: number
  readonly shelves: Shelves
  // By tile: the first and the last call.
  readonly firsts: Int32Array
  private readonly lasts: Int32Array
  /** What later draws may join, until the tiles next get a chance to run. */
  group: Group | undefined
  overflow: Overflow | undefined
  private readonly flushTasks: Task[]
  hasDraws = false
  /** Whether the target's colours were lost before it, and if so, what its opaque draws cover. */
  private isMending: boolean | undefined
  private coverage: Coverage | undefined
  /** The tiles that have calls. */
  private readonly touched: number[] = []
  /** How many bytes of bins the tiles hold, and how many tasks are still to add to them. */
  private waiting = 0
  private binners = 0

  /** The table of planes is put in `records`, which must last as long as the pass's calls. */
  constructor(target: TargetState, work: Work, records: Arena) {
    const { context } = target
    const { colors, depth } = target.internal
    this.context = context
    this.target = target
    this.work = work
    this.arena = work.arena
    this.columns = ((target.width - 1) >> TILE_BITS) + 1
    this.rows = ((target.height - 1) >> TILE_BITS) + 1
    const tiles = this.columns * this.rows
    this.firsts = new Int32Array(tiles)
    this.lasts = new Int32Array(tiles)
    this.shelves = new Shelves(context.heap, this.arena, this.columns, this.rows)
    this.flushTasks = this.flushTasksFor(this.shelves)

    this.planes = records.take((MAX_COLORS + 2) * PLANE_BYTES)
    for (let plane = 0; plane < MAX_COLORS + 2; plane++) {
      const surface = (plane < MAX_COLORS ? colors[plane] : depth)?.surface
      if (!surface) continue
      const address = plane > MAX_COLORS ? surface.stencil : surface.address
      context.heap.ints.set(
        [address, surface.stride, surface.sampleStride],
        (this.planes + plane * PLANE_BYTES) >> 2,
      )
    }
  }

  /** Makes a call of so many bytes the last of the tile at a pixel, and gives it its kernels. */
  link(x: number, y: number, call: number, { first, second }: KernelPair, bytes: number): void {
    const tile = (y >> TILE_BITS) * this.columns + (x >> TILE_BITS)
    const { ints } = this.context.heap
    this.waiting += bytes
    if (this.lasts[tile]) ints[this.lasts[tile] >> 2] = call
    else {
      this.firsts[tile] = call
      this.touched.push(tile)
    }
    this.lasts[tile] = call
    writeCall(ints, call, NO_MORE_ARGUMENTS, first, second)
  }

  /** Queues a task that bins on this thread. While there is more of that to do, others get on with the tiles. */
  enqueueBinning(bin: () => void): void {
    this.binners++
    this.work.add((isIdle) => {
      bin()
      if (--this.binners && isIdle && this.waiting >= WORTH_STARTING)
        return Object.assign(this.takeTiles(), { lingers: true })
    })
  }

  /** Queues the tiles, if the pass has grown large by then. */
  flushIfLarge(): void {
    this.group = undefined
    this.work.tasks.push(...this.flushTasks)
  }

  /** Tasks that run the tiles and then empty the shelves' arena, if that has grown large. Many draws may share them. */
  flushTasksFor(shelves: Shelves): Task[] {
    let isLarge = false
    const takeIfLarge: Task = () => {
      isLarge = shelves.used >= BINNED_LIMIT
      if (isLarge) return this.takeTiles()
    }
    return [takeIfLarge, () => (isLarge ? shelves.reset() : undefined)]
  }

  /** For the task that bins an opaque draw. Gives nothing unless there is a loss that such draws may mend. */
  coverageToTrack(): Coverage | undefined {
    this.isMending ??= this.colors().some(({ base }) => base?.loss)
    if (this.isMending) this.coverage ??= new Coverage(this.target)
    return this.coverage
  }

  /** What the pass makes of its target's colours. */
  private colors(): Version[] {
    const { colors } = this.target.internal
    return this.work.outputs.filter(({ contents }) => colors.some((color) => color?.contents === contents))
  }

  /** Without a pool, this does all but the tiles of what was just recorded, and throws if that fails. */
  advance(): void {
    if (this.context.queue) return this.context.queue.afterDraw()
    this.work.advance()
    if (this.work.isOver) this.context.pass = undefined
    reportOwnFailure(this.work)
  }

  end(onRows?: OnRows): void {
    this.context.pass = undefined
    this.work.add(() => {
      if (this.coverage?.isWhole()) this.colors().forEach(forgetBase)
      return this.takeTiles(onRows)
    })
    submit(this.work)
  }

  takeTiles(onRows?: OnRows): Job {
    const tiles = Int32Array.from(this.touched.splice(0)).sort()
    for (const tile of tiles) this.lasts[tile] = 0
    this.waiting = 0
    const job: Job = Array.from(tiles, (tile) => this.firsts[tile])
    job.drawsTiles = true
    const rowOf = (job.rowOf = (list) => Math.floor(tiles[list] / this.columns))
    if (onRows) job.follow = (done) => onRows(done < tiles.length ? rowOf(done) * TILE : Infinity)
    return job
  }
}

/** The open pass, if it is on this target, or else a new one. Marks the target's textures as changed. */
export function passFor(target: TargetState): Pass {
  const { context } = target
  let pass = context.pass as Pass | undefined
  if (pass?.target !== target) {
    const work = new Work(context)
    for (const { contents } of target.internal.all) contents.resource.usedBy(work, true)
    context.pass = pass = new Pass(target, work, context.records)
  }
  for (const { texture, level } of target.internal.all) texture.touch(level)
  return pass
}
