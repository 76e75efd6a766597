// What one pixel of a picture does, step by step.
import type { Shader } from '../../ir/module.ts'
import type { Instrumented } from '../../ir/probe.ts'
import { buildTraceKernel, TRACE } from '../../kernels/probe/trace.ts'
import { checkInteger, checkOptions } from '../core/errors.ts'
import { unsetUniforms } from '../shader/unset.ts'
import { instrumentationOf, OPTION_NAMES, withSession, type ProbeOptions, type Session } from './session.ts'
import { readTrace, type Trace } from './steps.ts'

export interface PixelProbeOptions<Uniforms = Record<string, unknown>> extends ProbeOptions<Uniforms> {
  /** Counted from the top left, as in the picture. */
  pixel: readonly [x: number, y: number]
  /** A loop of more rounds is abridged to its ends, and any round that made the first NaN or infinity. Default 8. */
  rounds?: number
}

export interface PixelProbe extends Trace {
  pixel: [x: number, y: number]
  /** `gl_FragCoord.xy`, which counts from the bottom left. */
  fragCoord: [x: number, y: number]
  /** `endless`: a loop did not end, in this pixel or another of its 2x2 quad. */
  outcome: 'drawn' | 'discarded' | 'endless'
  /** What the shader wrote, if the pixel is drawn. */
  color?: number[]
  /** The pixel as `render` gives it. */
  bytes?: number[]
  /** The uniforms that the shader uses and that were not given, so that they read as zero. */
  unset: string[]
  /** The pixel did more than the log holds. The steps and the first faults are only those up to there. */
  isCut?: true
}

/** A log that turns out too short is made again at the next size. */
const LOG_WORDS = [2 ** 18, 2 ** 23]

export function probe<Uniforms>(
  shader: Shader<Uniforms>,
  options: PixelProbeOptions<NoInfer<Uniforms>>,
): PixelProbe {
  checkOptions('probe', options, `${OPTION_NAMES} pixel rounds`)
  const tables = instrumentationOf(shader, options)
  const { width, height, pixel, rounds = 8, uniforms = {} } = options
  if (pixel?.length !== 2) throw new TypeError('`pixel` must be [x, y], counted from the top left.')
  const x = checkInteger('pixel[0]', pixel[0], 0, width - 1)
  const y = checkInteger('pixel[1]', pixel[1], 0, height - 1)
  if (rounds !== Infinity) checkInteger('rounds', rounds, 1, 2 ** 31)
  const row = height - 1 - y

  let run!: Run
  for (const words of LOG_WORDS) {
    const bytes = (TRACE.WORDS + words + longestEntry(tables)) * 4
    run = withSession(shader, options, { build: buildTraceKernel, single: true, bytes }, (session) =>
      runQuad(session, x, row, words),
    )
    if (!run.isCut || run.outcome === 'endless') break
  }
  const { log, ...outcome } = run
  const unset = unsetUniforms(shader.reflection, uniforms).map(({ name }) => name)
  return {
    pixel: [x, y],
    fragCoord: [x + 0.5, row + 0.5],
    ...outcome,
    unset,
    ...readTrace(log, tables, rounds),
  }
}

type Run = Pick<PixelProbe, 'outcome' | 'color' | 'bytes' | 'isCut'> & { log: Int32Array }

/** In words. There must be room for it past the limit of the log. */
function longestEntry({ sites }: Instrumented): number {
  const lengths = sites.map(({ values }) => values.reduce((sum, { size }) => sum + size, 1))
  return lengths.reduce((most, length) => Math.max(most, length), 0)
}

function runQuad({ heap, address, run }: Session, x: number, row: number, words: number): Run {
  const header = address >> 2
  const start = header + TRACE.WORDS
  const limit = start + words
  const lane = header + (x & 1) + 2 * (row & 1)
  heap.ints.fill(0, header, start)
  for (const group of [TRACE.CURSORS, TRACE.LIMITS])
    heap.ints.fill(limit * 4, header + group, header + group + 4)
  heap.ints[lane + TRACE.CURSORS] = start * 4

  const ends = runsToEnd(() => run([[x & ~1, row & ~1, 0, 0]]))
  const end = heap.ints[lane + TRACE.CURSORS] >>> 2
  const logged = { log: heap.ints.slice(start, end), ...(end === limit && { isCut: true as const }) }
  if (!ends) return { outcome: 'endless', ...logged }
  if (!heap.ints[lane + TRACE.KEPT]) return { outcome: 'discarded', bytes: [0, 0, 0, 0], ...logged }
  const color = [0, 1, 2, 3].map((i) => heap.floats[lane + TRACE.COLOR + i * 4])
  const bytes = [0, 1, 2, 3].map((i) => heap.bytes[(lane + TRACE.BYTES) * 4 + i])
  return { outcome: 'drawn', color, bytes, ...logged }
}

function runsToEnd(run: () => void): boolean {
  try {
    run()
    return true
  } catch (error) {
    if (!(error as Error).message?.includes('a loop did not end')) throw error
    return false
  }
}
