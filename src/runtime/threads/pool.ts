import type { Shader } from '../../ir/module.ts'
import { checkEngine, contextFor, useContext, type Context, type EngineName } from '../context.ts'
import { wantsWasm } from '../engines/wasm.ts'
import { checkInteger, checkOptions } from '../errors.ts'
import { abandon, release } from '../queue.ts'
import { recordRender, type Picture, type RenderOptions } from '../render.ts'
import {
  recordRead,
  type PixelArray,
  type PixelArrays,
  type Pixels,
  type ReadOptions,
} from '../texture/read.ts'
import type { Texture } from '../texture/texture.ts'
import { Crew } from './crew.ts'
import { Scheduler } from './schedule.ts'
import { countCores } from './spawn.ts'
import { createTurns } from './turns.ts'

export interface PoolOptions {
  /** How many threads shade. The default is one for each core. */
  threads?: number
  /** The interpreter runs on one thread. */
  engine?: EngineName
}

export interface WorkOptions {
  /** Drops the work that is left, and rejects with the signal's reason. */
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
  render: <Uniforms>(
    shader: Shader<Uniforms>,
    options: PoolRenderOptions<NoInfer<Uniforms>>,
  ) => Promise<Picture>
  /** Does all that was recorded with `context`. */
  finish: (options?: WorkOptions) => Promise<void>
  /** `finish` and the runtime's `readPixels` in one, and faster: rows are copied out while others are drawn. */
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

const MAX_THREADS = 256
const RENDER_OPTIONS = 'width height uniforms region into loopBudget signal onProgress'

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
  if (workers && !fallback) {
    crew = new Crew(wanted)
    try {
      await Promise.all(Array.from({ length: workers }, crew.hire, crew))
    } catch (cause) {
      crew.dismiss(new Error((fallback = `A worker could not start: ${cause}.`)))
      crew = undefined
    }
  }
  const threads = crew ? wanted : 1
  const context = { ...contextFor(engine, !!crew), threads, deferred: true }
  if (crew) forgotten.register(context, crew)
  return {
    context,
    threads,
    fallback: threads < wanted ? fallback : undefined,
    ...operate(context, crew, mayBlock),
  }
}

function obstacleTo(engine: EngineName): string | undefined {
  if (engine === 'interpreter') return 'The interpreter runs on one thread.'
  if (!wantsWasm('auto')) return 'This host does not allow compiling WebAssembly.'
  if (typeof SharedArrayBuffer === 'undefined' || globalThis.crossOriginIsolated === false)
    return 'There is no shared memory: a page must be cross-origin isolated.'
}

function threadMayBlock(): boolean {
  try {
    return !!Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 1)
  } catch {
    return false
  }
}

function operate(
  context: Context,
  crew: Crew | undefined,
  mayBlock: boolean,
): Omit<Pool, 'context' | 'threads' | 'fallback'> {
  const scheduler = new Scheduler(context, crew, mayBlock)
  const inTurn = createTurns()
  let disposed: Error | undefined

  function check(signal: AbortSignal | undefined): void {
    const end = disposed ?? crew?.end
    if (end) throw end
    signal?.throwIfAborted()
  }

  async function work<Result>({ signal, onProgress }: WorkOptions, record: () => Result): Promise<Result> {
    check(signal)
    useContext(context)
    const result = record()
    context.pass?.end()
    context.busy = 'The pool is drawing with this context: await it first.'
    try {
      for (const pause of scheduler.run()) {
        await pause
        check(signal)
        onProgress?.(scheduler.progress)
      }
    } catch (error) {
      for (const pause of scheduler.drain()) await pause
      // Workers that were cut short may go on writing for a moment, so nothing more can be trusted to this memory.
      context.busy = crew?.end ? `This context was lost in the middle of drawing. ${crew.end.message}` : ''
      abandon(context)
      throw error
    }
    context.busy = ''
    release(context)
    onProgress?.(1)
    return result
  }

  return {
    async render(shader, options) {
      checkOptions('render', options, RENDER_OPTIONS)
      const { signal, onProgress, ...rest } = options ?? {}
      return inTurn(signal, () => work({ signal, onProgress }, () => recordRender(context, shader, rest)))
    },
    async finish(options = {}) {
      checkOptions('finish', options, 'signal onProgress')
      return inTurn(options.signal, () => work(options, () => {}))
    },
    async readPixels(texture: Texture, { signal, onProgress, ...rest }: ReadOptions & WorkOptions = {}) {
      if (texture?.context !== context)
        throw new TypeError("Expected a texture made with the pool's `context`.")
      return inTurn(signal, () =>
        work({ signal, onProgress }, () => recordRead(texture, rest) as Pixels<never>),
      )
    },
    dispose() {
      disposed ??= new Error('The pool is disposed.')
      crew?.dismiss(disposed)
    },
  }
}
