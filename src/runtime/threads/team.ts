// A context whose calls stay synchronous, while workers take a share of each job. Its own thread takes whatever they
// do not, so it needs no wait for them to start.
import { contextOn, type ContextState } from '../core/context.ts'
import type { EngineOption } from '../core/engines.ts'
import { createWasmMemory } from '../core/heap.ts'
import { HELD_LIMIT } from '../core/work.ts'
import { setThreads } from '../raster/groups.ts'
import type { Pass } from '../raster/pass.ts'
import { Crew } from './crew.ts'
import { LEAST_DRAWS, queueTiles } from './head-start.ts'
import { enginesFor, obstacleTo, threadMayBlock } from './host.ts'
import { Scheduler } from './schedule.ts'

/** Gives nothing where threads cannot be used. The workers last as long as the process, and do not keep it alive. */
export function createTeamContext(threads: number, engine: EngineOption): ContextState | undefined {
  const memory = !obstacleTo(engine) && threadMayBlock() && createWasmMemory(true)
  if (!memory) return undefined
  const context = contextOn(memory, engine)
  const crew = new Crew(threads)
  const scheduler = new Scheduler(context, crew, true)
  let draws = 0
  // A worker that cannot start leaves its share to the others.
  for (let i = 1; i < threads; i++) crew.hire(enginesFor(engine)).catch(() => {})
  setThreads(context, threads)
  context.queue = {
    add(work) {
      draws = 0
      scheduler.advance(work)
      work.end()
    },
    clearWayFor: (work) => scheduler.advance(work),
    // WebGL has each draw shaded and binned at once, so only the tiles are left to start early.
    afterDraw() {
      if (++draws < LEAST_DRAWS || !crew.isIdle()) return
      draws = 0
      queueTiles(context.pass as Pass)
    },
    limitMemory() {
      if (context.records.used + context.heldBytes > HELD_LIMIT) context.pass?.end()
    },
  }
  return context
}
