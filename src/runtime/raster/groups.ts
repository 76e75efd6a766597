// With threads, the draws that follow one another in a pass form a group. One job shades all their
// vertices, and a second bins their triangles, so many small draws spread over the threads as one large draw does.
import type { ContextState } from '../core/context.ts'
import { Arena } from '../core/heap.ts'
import type { Job, Task } from '../core/work.ts'
import type { Binner, Triangles } from './bin.ts'
import type { Pass } from './pass.ts'
import { Shelves } from './shelves.ts'

/** A group is closed at this many bytes of vertices, or this many triangles. */
const GROUP_BYTES = 2 ** 22
export const GROUP_TRIANGLES = 2 ** 17
/** A list has at least this many vertices or triangles, so that it outweighs handing it to a thread. */
const LEAST_SHARE = 1024
/** Scattered triangles start a chunk in every tile. With fewer than this for each, those would overflow their shelf. */
const LEAST_PER_TILE = 16
/** Each cut starts new chunks, so there are few, but enough for a thread that is early to help another. */
const LISTS_PER_THREAD = 2

/** Some of a draw's triangles. */
interface Member {
  binner: Binner
  triangles: Triangles
  from: number
  to: number
  /** Takes memory for the vertices and gives the calls that shade them, unless an earlier member has. */
  shade: (() => Job) | undefined
  vertexCount: number
  /** Its calls of the bin kernel. */
  calls: number[]
}

/**
 * For the triangles that a list had no room for, which this thread bins. A few large ones can make any number of
 * chunks, so these have an arena of their own, which can be emptied while a group's vertices are still needed.
 */
export interface Overflow {
  shelves: Shelves
  flushTasks: Task[]
}

function createOverflow(pass: Pass): Overflow {
  const { heap } = pass.context
  const shelves = new Shelves(heap, new Arena(heap), pass.columns, pass.rows)
  pass.work.onEnd(() => shelves.reset())
  return { shelves, flushTasks: pass.flushTasksFor(shelves) }
}

/** A context with several threads brings this file's code, so that other apps do not ship it. */
export interface ThreadedContext extends ContextState {
  joinGroups?: typeof joinGroups
}

export function setThreads(context: ThreadedContext, threads: number): void {
  context.threads = threads
  if (threads > 1) context.joinGroups = joinGroups
}

/** Has `shade` make the vertices of so many instances, and bins their triangles. */
function joinGroups(binner: Binner, triangles: Triangles, instances: number, shade: () => Job): void {
  const { pass } = binner
  if (pass.group?.hasStarted) pass.flushIfLarge()
  const total = (instances * triangles.corners.length) / binner.options.size
  for (let from = 0; from < total; from += GROUP_TRIANGLES) {
    if (!pass.group || pass.group.isFull()) pass.group = new Group(pass)
    const to = Math.min(from + GROUP_TRIANGLES, total)
    const vertexCount = from ? 0 : instances * triangles.places
    pass.group.add({ binner, triangles, from, to, shade: from ? undefined : shade, vertexCount, calls: [] })
  }
  // This frees the vertices, so it cannot come between two groups that share them.
  if (total > GROUP_TRIANGLES || pass.group?.isFull()) pass.flushIfLarge()
}

export class Group {
  /** Its tasks come first, and its members may follow until those run. That is mostly after the pass has ended. */
  hasStarted = false
  readonly #pass: Pass
  readonly #members: Member[] = []
  #bytes = 0
  #triangles = 0

  constructor(pass: Pass) {
    this.#pass = pass
    pass.work.add(() => this.#vertexJob())
    pass.work.add(() => this.#binJob())
  }

  add(member: Member): void {
    this.#members.push(member)
    this.#bytes += member.vertexCount * member.triangles.stride
    this.#triangles += member.to - member.from
    const { binner, calls } = member
    const { shelves, flushTasks } = (this.#pass.overflow ??= createOverflow(this.#pass))
    binner.shelves = shelves
    this.#pass.work.tasks.push(() => calls.forEach((call) => binner.finish(call)), ...flushTasks)
  }

  isFull(): boolean {
    return this.#bytes >= GROUP_BYTES || this.#triangles >= GROUP_TRIANGLES
  }

  #vertexJob(): Job {
    this.hasStarted = true
    const lists = new Lists(this.#pass)
    let filled = Infinity
    for (const { shade, vertexCount } of this.#members) {
      const calls = shade?.() ?? []
      for (let i = 0; i < calls.length; i++) {
        if (filled >= LEAST_SHARE) filled = 0
        lists.add(calls[i], !filled)
        filled += vertexCount / calls.length
      }
    }
    return lists.job
  }

  #binJob(): Job {
    const pass = this.#pass
    const lists = new Lists(pass)
    const share = Math.max(
      Math.ceil(this.#triangles / (pass.context.threads * LISTS_PER_THREAD)),
      LEAST_SHARE,
      Math.min(this.#triangles, pass.firsts.length * LEAST_PER_TILE),
    )
    let [shelf, filled] = [0, 0]
    for (const member of this.#members) {
      for (let from = member.from, to; from < member.to; from = to) {
        to = Math.min(from + share - filled, member.to)
        if (!filled) shelf = pass.shelves.forList(lists.job.length, share)
        const call = member.binner.callFor(member.triangles, from, to, shelf)
        lists.add(call, !filled)
        member.calls.push(call)
        filled = (filled + to - from) % share
      }
    }
    return lists.job
  }
}

/** Joins calls into the lists of a job. */
class Lists {
  readonly job: number[] & Job = []
  readonly #pass: Pass
  #last = 0

  constructor(pass: Pass) {
    this.#pass = pass
    this.job.overtakes = true
  }

  add(call: number, startsList: boolean): void {
    if (startsList) this.job.push(call)
    else this.#pass.context.heap.ints[this.#last >> 2] = call
    this.#last = call
  }
}
