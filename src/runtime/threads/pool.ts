import type { Shader } from '../../ir/module.ts'
import { contextOn, createContext, useContext, type Context, type ContextState } from '../core/context.ts'
import { checkEngine, type EngineOption } from '../core/engines.ts'
import { checkInteger, checkOptions } from '../core/errors.ts'
import { createWasmMemory } from '../core/heap.ts'
import type { Work } from '../core/work.ts'
import { setThreads } from '../raster/groups.ts'
import {
  recordRender,
  type AnyRenderOptions,
  type Render,
  type Rendered,
  type RenderOptions,
} from '../render/render.ts'
import {
  recordRead,
  type PixelArray,
  type PixelArrays,
  type Pixels,
  type ReadOptions,
} from '../texture/read.ts'
import { storeOf, type Texture } from '../texture/texture.ts'
import { Backlog } from './backlog.ts'
import { Crew } from './crew.ts'
import { enginesFor, MAX_THREADS, obstacleTo, threadMayBlock } from './host.ts'
import { planFor } from './plan.ts'
import { Scheduler } from './schedule.ts'
import { countCores } from './spawn.ts'
import { createTurns } from './turns.ts'

export interface PoolOptions {
  /** How many threads shade. The default is one for each core. */
  threads?: number
  /** The interpreter runs on one thread. */
  engine?: EngineOption
}

export interface WorkOptions {
  /** Drops what is left of this call's own work, and rejects with the signal's reason. */
  signal?: AbortSignal
  /** Gets a number that rises from 0 to 1: every few milliseconds, and at the end. */
  onProgress?: (done: number) => void
}

export type PoolRenderOptions<Uniforms = Record<string, unknown>> = WorkOptions &
  Omit<RenderOptions<Uniforms>, 'context' | 'engine'>

export interface Pool {
  /** Make textures and buffers with this. What is drawn with it waits for `finish`. */
  readonly context: Context
  /** How many threads really shade. */
  readonly threads: number
  /** Why that is 1, if more were asked for. */
  readonly fallback: string | undefined
  /** Like the runtime's `render`, with the same bytes. Calls that overlap take turns. */
  render: Render<WorkOptions & { context?: never; engine?: never }, true>
  /** Does all that was recorded with `context`, and rejects if any of it fails that no other call has asked for. */
  finish: (options?: WorkOptions) => Promise<void>
  /** Does the recorded work that the texture needs, and reads it. Rows are copied out while others are drawn. */
  readPixels: {
    <Data extends PixelArray>(
      texture: Texture,
      options: ReadOptions & WorkOptions & { into: Data },
    ): Promise<Pixels<Data>>
    <Type extends keyof PixelArrays = 'bytes'>(
      texture: Texture,
      options?: ReadOptions & WorkOptions & { type?: Type },
    ): Promise<Pixels<PixelArrays[Type]>>
  }
  /** Ends the workers, and rejects work that is under way. */
  dispose: () => void
}

const RENDER_OPTIONS = 'width height uniforms region type into loopBudget signal onProgress'

const forgotten = /* @__PURE__ */ new FinalizationRegistry<Crew>((crew) => crew.dismiss(new Error()))

/** Resolves once the workers have started, or have turned out to be impossible. */
export async function createPool(options: PoolOptions = {}): Promise<Pool> {
  checkOptions('createPool', options, 'threads engine')
  const { threads: wanted = Math.min(countCores(), MAX_THREADS), engine = 'auto' } = options
  checkInteger('threads', wanted, 1, MAX_THREADS)
  checkEngine(engine)
  const mayBlock = threadMayBlock()
  let fallback = obstacleTo(engine)
  let crew: Crew | undefined
  // A page's main thread does not shade, so there even one thread is a worker.
  const workers = mayBlock ? wanted - 1 : wanted
  const memory = workers && !fallback ? createWasmMemory(true) : undefined
  if (!memory) fallback ??= 'This host refuses a shared WebAssembly memory.'
  else {
    crew = new Crew(wanted)
    try {
      await Promise.all(Array.from({ length: workers }, () => crew!.hire(enginesFor(engine))))
    } catch (cause) {
      crew.dismiss(new Error((fallback = `A worker could not start: ${cause}.`)))
      crew = undefined
    }
  }
  const threads = crew ? wanted : 1
  const context = crew ? contextOn(memory, engine) : useContext(createContext({ engine }))
  setThreads(context, threads)
  if (crew) forgotten.register(context, crew)
  return {
    context,
    threads,
    fallback: threads < wanted ? fallback : undefined,
    ...operate(context, crew, mayBlock),
  }
}

function operate(
  context: ContextState,
  crew: Crew | undefined,
  mayBlock: boolean,
): Omit<Pool, 'context' | 'threads' | 'fallback'> {
  const scheduler = new Scheduler(context, crew, mayBlock)
  const backlog = (context.queue = new Backlog(context, scheduler))
  const inTurn = createTurns()
  let disposed: Error | undefined

  function check(signal?: AbortSignal): void {
    const end = disposed ?? crew?.end
    if (end) throw end
    signal?.throwIfAborted()
  }

  async function run(goals: Work[], { signal, onProgress }: WorkOptions): Promise<void> {
    check(signal)
    try {
      for (const pause of scheduler.run(planFor(goals))) {
        await pause
        check(signal)
        onProgress?.(scheduler.progress)
      }
    } catch (error) {
      for (const pause of scheduler.suspend()) await pause
      throw error
    }
  }

  /**
   * Does the goals when their turn comes, and rejects if one fails. If the caller gives up first, they are dropped,
   * and so is the other work that `isOwn` picks.
   */
  async function perform(
    goals: Work[],
    options: WorkOptions,
    isOwn: (work: Work) => boolean = () => false,
  ): Promise<void> {
    const { signal, onProgress } = options
    const claimed = backlog.claim(goals)
    const overdue = backlog.claimOverdue()
    try {
      await inTurn(signal, () => run([...goals, ...overdue], { signal, onProgress }))
      signal?.throwIfAborted()
    } catch (cause) {
      const own = new Set([...goals, ...claimed.filter(isOwn)])
      backlog.giveUp([...claimed, ...overdue], own, { cause })
      throw cause
    }
    for (const { failure } of goals) if (failure) throw failure.cause
    onProgress?.(1)
  }

  // Each call records its work before its first `await`, so it takes its arguments as they are when it is made.
  async function render(shader: Shader<unknown>, options: AnyRenderOptions & WorkOptions): Promise<Rendered> {
    checkOptions('render', options, RENDER_OPTIONS)
    const { signal, onProgress, ...rest } = options
    check(signal)
    const [work, result] = recordRender(useContext(context), shader, rest)
    backlog.add(work)
    await perform([work], { signal, onProgress })
    return result
  }

  return {
    render: render as Pool['render'],
    async finish(options = {}) {
      checkOptions('finish', options, 'signal onProgress')
      check()
      context.pass?.end()
      await perform(backlog.unclaimed(), options)
    },
    async readPixels(texture: Texture, { signal, onProgress, ...rest }: ReadOptions & WorkOptions = {}) {
      if (texture?.context !== context)
        throw new TypeError("Expected a texture made with the pool's `context`.")
      check()
      const store = storeOf(texture)
      const [work, pixels] = recordRead(texture, rest)
      backlog.add(work)
      await perform([work], { signal, onProgress }, (earlier) => earlier.resources.get(store) === true)
      return pixels as Pixels<never>
    },
    dispose() {
      disposed ??= new Error('The pool is disposed.')
      scheduler.takeBack()
      crew?.dismiss(disposed)
    },
  }
}
