// Chooses the runtime's context that a WebGL context works in.
import { createContext, useContext, type ContextState } from '../../runtime/core/context.ts'
import { checkEngine, type EngineOption } from '../../runtime/core/engines.ts'
import { checkInteger, checkOptions } from '../../runtime/core/errors.ts'
import { sharedKernels } from '../../runtime/core/shared-kernels.ts'
import { MAX_THREADS } from '../../runtime/threads/host.ts'
import { countCores } from '../../runtime/threads/spawn.ts'
import { createTeamContext } from '../../runtime/threads/team.ts'

export interface WebGLOptions {
  /** As for `createContext`. */
  engine?: EngineOption
  /** How many threads shade: `all` is one for each core. Default 1. */
  threads?: number | 'all'
}

/** `more` names the options that the caller has besides. */
export function checkWebGLOptions(owner: string, options: WebGLOptions, more = ''): void {
  checkOptions(owner, options, `engine threads ${more}`.trim())
  checkEngine(options.engine ?? 'auto')
  if (options.threads !== 'all') checkInteger('threads', options.threads ?? 1, 1, MAX_THREADS)
}

/** Workers are tied to one memory, so the contexts that ask for the same threads and engine share that. */
const teams: { threads: number; engine: EngineOption; context: ContextState | undefined }[] = []

/** With one thread each has a memory of its own, which goes when it is collected. */
export function runtimeFor({ engine = 'auto', threads: wanted = 1 }: WebGLOptions): ContextState {
  const threads = wanted === 'all' ? Math.min(countCores(), MAX_THREADS) : wanted
  let team = teams.find((each) => each.threads === threads && each.engine === engine && !each.context?.lost)
  if (threads > 1 && !team)
    teams.push((team = { threads, engine, context: createTeamContext(threads, engine) }))
  return (
    team?.context ?? Object.assign(useContext(createContext({ engine })), { kernelSource: sharedKernels })
  )
}
