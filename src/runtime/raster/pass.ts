// A pass collects, for each tile of a target, the calls that clear it and draw into it. When the pass ends,
// the tiles run one by one, each in the cache from its clear to its last triangle, and on any thread.
import type { Context, OnRows } from '../context.ts'
import type { Arena } from '../heap.ts'
import { PLANE_BYTES } from '../pipeline/record.ts'
import { ARGUMENTS, enqueue, finish, writeCall, type Job, type Task } from '../queue.ts'
import { MAX_COLORS, type Target } from '../target.ts'
import { TILE_BITS } from './window.ts'

/** Past this much recorded work, it is done before more is taken, so that memory stays flat. */
const RECORD_LIMIT = 2 ** 23
/** With a pool the limit is far higher, since reaching it makes the caller's thread do the work. */
const POOL_RECORD_LIMIT = 2 ** 28
/** Past this many bytes of vertices and bins, the tiles run early. */
const BINNED_LIMIT = 2 ** 24
/** Idle workers start on the tiles once there are this many bytes of bins. */
const WORTH_STARTING = 2 ** 16

/** The ids of a call's kernels. The first may prepare for a second, which is otherwise 0. */
export interface KernelPair {
  first: number
  second: number
}

export class Pass {
  readonly context: Context
  readonly target: Target
  /** Holds shaded vertices and the tiles' calls. */
  readonly arena: Arena
  /** The address of the table of the target's planes. */
  readonly planes: number
  readonly columns: number
  // By tile: the first and the last call, and for `Binner`, the draw of the open chunk and the room in it.
  firsts: Int32Array
  lasts: Int32Array
  owners: Int32Array
  rooms: Int32Array
  /** The tiles that have calls. */
  private readonly touched: number[] = []
  /** How many bytes of bins the tiles hold, and how many tasks are still to add to them. */
  private waiting = 0
  private binners = 0

  constructor(target: Target) {
    const { context } = target
    const { colors, depth } = target.internal
    this.context = context
    this.target = target
    this.arena = context.work
    this.columns = ((target.width - 1) >> TILE_BITS) + 1
    const tiles = this.columns * (((target.height - 1) >> TILE_BITS) + 1)
    const table = new Int32Array(tiles * 4)
    ;[this.firsts, this.lasts, this.owners, this.rooms] = [0, 1, 2, 3].map((i) =>
      table.subarray(i * tiles, (i + 1) * tiles),
    )

    this.planes = context.records.take((MAX_COLORS + 2) * PLANE_BYTES)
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

  /** Adds a call for the tile at a pixel, with `spare` more bytes after its arguments, and gives its address. */
  append(x: number, y: number, args: number[], { first, second }: KernelPair, spare: number): number {
    const tile = (y >> TILE_BITS) * this.columns + (x >> TILE_BITS)
    const call = this.arena.take(ARGUMENTS + args.length * 4 + spare)
    const { ints } = this.context.heap
    this.waiting += spare
    if (this.lasts[tile]) ints[this.lasts[tile] >> 2] = call
    else {
      this.firsts[tile] = call
      this.touched.push(tile)
    }
    this.lasts[tile] = call
    this.owners[tile] = 0
    return writeCall(ints, call, args, first, second)
  }

  /** Queues a task that bins. Only one thread can, so while there is more of that to do, others get on with the tiles. */
  enqueueBinning(bin: () => void): void {
    this.binners++
    enqueue(this.context, (isIdle) => {
      bin()
      if (--this.binners && isIdle && this.waiting >= WORTH_STARTING)
        return Object.assign(this.takeTiles(), { lingers: true })
    })
  }

  /** Queues the tiles, if the pass has grown large by then. Every draw asks, so all share these two tasks. */
  flushIfLarge(): void {
    enqueue(this.context, this.takeIfLarge)
    enqueue(this.context, this.resetIfTaken)
  }

  private isTaken = false
  private readonly takeIfLarge: Task = () => {
    this.isTaken = this.arena.used >= BINNED_LIMIT
    if (this.isTaken) return this.takeTiles()
  }
  private readonly resetIfTaken: Task = () => void (this.isTaken && this.arena.reset())

  end(onRows?: OnRows): void {
    this.context.pass = undefined
    enqueue(this.context, () => this.takeTiles(onRows))
    enqueue(this.context, () => this.arena.reset())
  }

  private takeTiles(onRows?: OnRows): Job {
    const tiles = Int32Array.from(this.touched.splice(0)).sort()
    for (const tile of tiles) this.lasts[tile] = this.owners[tile] = 0
    this.waiting = 0
    const job: Job = Array.from(tiles, (tile) => this.firsts[tile])
    if (onRows)
      job.follow = (done) =>
        onRows(done < tiles.length ? (tiles[done] / this.columns) << TILE_BITS : Infinity)
    return job
  }
}

/** Call this before anything is recorded for a draw or a clear. */
export function makeRoom(context: Context): void {
  if (context.records.used > (context.deferred ? POOL_RECORD_LIMIT : RECORD_LIMIT)) finish(context)
}

/** The open pass, if it is on this target, or else a new one. Marks the target's textures as changed. */
export function passFor(target: Target): Pass {
  const { context } = target
  let pass = context.pass as Pass | undefined
  if (pass?.target !== target) {
    pass?.end()
    context.pass = pass = new Pass(target)
  }
  for (const { texture, level } of target.internal.all) texture.touch(level)
  return pass
}
