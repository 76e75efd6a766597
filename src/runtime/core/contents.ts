// Tracks which parts of a resource hold what was asked for. When work fails or is dropped, what it was to write is
// lost. So is everything that is later made from that, until it is wholly written again.
import type { Resource } from './resource.ts'
import { complete, type Failure, type Work } from './work.ts'

/** What reading lost contents throws. Its `cause` is the failure that lost them. */
export class LostError extends Error {}

/** What some contents are after one piece of work. */
export interface Version {
  contents: Contents
  /** The work that writes it, until that has ended. */
  maker?: Work
  /** The version that the maker writes over, unless it replaces all of it. */
  base?: Version
  /** How many pending pieces of work read it or write over it. */
  dependents: number
  loss?: LostError
}

/** A part of a resource that is lost, or not, as a whole: a buffer, or one layer of one level of a texture. */
export class Contents {
  readonly resource: Resource
  /** As the work that is recorded so far leaves them. */
  latest: Version = { contents: this, dependents: 0 }
  /** The serial of the last work that read it, which spares the later draws of a pass from asking again. */
  #lastReader = 0

  constructor(resource: Resource) {
    this.resource = resource
  }

  /** Makes the work fail, at this point in its tasks, if the contents are lost by then. */
  readBy(work: Work): void {
    if (this.#lastReader === work.serial) return
    this.#lastReader = work.serial
    this.resource.usedBy(work, false)
    const version = this.latest.maker === work ? this.latest.base : this.latest
    if (!version) return
    version.dependents++
    work.onEnd(() => version.dependents--)
    work.add(() => {
      if (version.loss) throw version.loss
    })
  }

  /** For work that writes a part of them, which mends no earlier loss. */
  changedBy(work: Work): Version {
    const base = this.latest
    if (base.maker === work) return base
    this.resource.usedBy(work, true)
    const version: Version = { contents: this, maker: work, base, dependents: 0 }
    base.dependents++
    work.outputs.push(version)
    work.onEnd(() => {
      version.loss = work.failure ? lossFrom(work.failure) : version.base?.loss
      version.maker = undefined
      forgetBase(version)
    })
    return (this.latest = version)
  }

  /** For work that writes all of them. */
  replacedBy(work: Work): void {
    forgetBase(this.changedBy(work))
  }

  /** Runs the recorded work that writes them, on this thread, and throws if they are lost. */
  settle(): void {
    if (this.latest.maker) this.resource.context.pass?.end()
    if (this.latest.maker) complete(this.latest.maker)
    if (this.latest.loss) throw this.latest.loss
  }
}

/** Says that nothing of the version before is left in this one. */
export function forgetBase(version: Version): void {
  if (version.base) version.base.dependents--
  version.base = undefined
}

function lossFrom({ cause }: Failure): LostError {
  if (cause instanceof LostError) return cause
  return new LostError(
    'A texture or buffer has lost its contents, as work that they depend on did not finish. ' +
      `Clear, redraw or update all of it. The cause: ${(cause as Error | undefined)?.message ?? String(cause)}`,
    { cause },
  )
}

/**
 * Throws if work that the caller has just recorded has failed already, as it may without a pool.
 * An input that was lost earlier is not this caller's fault, so that shows only when the result is read.
 */
export function reportOwnFailure({ failure }: Work): void {
  if (failure && !(failure.cause instanceof LostError)) throw failure.cause
}
