// The front end: preprocess, parse and check.
import { check } from './check/index.ts'

import type { Program } from './check/tree.ts'
import { checkTextForWebGL } from './check/webgl.ts'
import { Reporter, type Diagnostic } from './diagnostic.ts'
import { declaresMain, inferStage } from './infer.ts'
import type { AnalyzeOptions } from './options.ts'
import { parse } from './parse/index.ts'
import { preprocess, type Preprocessed } from './preprocess/index.ts'
import { parseVersion } from './preprocess/version.ts'
import { SourceMap, type Piece } from './source.ts'

export interface Analysis {
  /** Missing after an error. */
  program: Program | undefined
  diagnostics: Diagnostic[]
  chunk: boolean
  /** For the later passes to report to. */
  reporter: Reporter
}

/** The versions to try for a chunk that does not name one. */
const DESKTOP = '460'
const CHUNK_VERSIONS = ['300 es', '100', '320 es', DESKTOP]

/** Decides whether the faults that a macro would mend are errors. Returns why a chunk's functions are incomplete. */
function settleDoubts(
  { doubts }: Preprocessed,
  isChunk: boolean,
  options: AnalyzeOptions,
  reporter: Reporter,
): string | undefined {
  if (isChunk) return doubts.find(({ code }) => code === 'error-directive')?.message
  for (const { code, message, at, name } of doubts) {
    if (options.deferNames && name) reporter.defer({ name, role: 'macro' }, code, message, at)
    else if (options.runtimeDefines) reporter.warn('runtime-define', message, at)
    else reporter.error(code, message, at)
    reporter.unrunnable ??= message
  }
  return undefined
}

function analyzeAs(
  pieces: Piece[],
  options: AnalyzeOptions,
  version: string,
  isSnippet: boolean,
): Analysis & { hasVersion: boolean } {
  const dialect = parseVersion(version)
  if (!dialect)
    throw new TypeError(
      `defaultVersion must be a version of GLSL, such as '100' or '300 es', not '${version}'`,
    )
  const reporter = new Reporter(new SourceMap())
  const { webgl } = options
  reporter.isStrict = !!webgl
  const input = reporter.attempt(() => preprocess(pieces, dialect, options.defines, reporter, webgl))
  const chunk = options.chunk === 'auto' ? !!input && !declaresMain(input.tokens) : !!options.chunk
  const program =
    input &&
    reporter.attempt(() => {
      const obstacle = settleDoubts(input, chunk, options, reporter)
      const {
        stage = input.stage ?? inferStage(input.tokens),
        missingPrecision,
        runtimeDefines,
        deferNames,
      } = options
      if (webgl) checkTextForWebGL(input, webgl, reporter)
      const items = parse(input.tokens, input.dialect, reporter, isSnippet)
      const checked = check(
        items,
        input,
        { stage, isChunk: chunk, missingPrecision, runtimeDefines, deferNames, webgl },
        reporter,
        isSnippet,
      )
      if (obstacle) for (const func of checked.functions) func.incomplete ??= obstacle
      return checked
    })
  const hasVersion = input?.hasVersion ?? true
  return {
    program: reporter.errors ? undefined : program,
    diagnostics: reporter.sorted(),
    chunk,
    reporter,
    hasVersion,
  }
}

export function analyze(input: string | Piece[], options: AnalyzeOptions = {}): Analysis {
  const name = options.filename ?? 'shader'
  const pieces =
    typeof input === 'string' || input.length === 0 ? [{ file: { name, text: String(input) } }] : input
  const first = analyzeAs(
    pieces,
    options,
    options.defaultVersion ?? (options.chunk === true ? CHUNK_VERSIONS[0] : '100'),
    false,
  )
  if (!first.chunk || first.diagnostics.some(({ code }) => code === 'limit')) return first

  // A chunk is right if some includer could take it, in any version, outside a function or inside one.
  let best = first
  const versions = first.hasVersion
    ? [options.defaultVersion ?? '100']
    : [options.defaultVersion ?? [], CHUNK_VERSIONS].flat()
  for (const isSnippet of [false, true]) {
    let nearest: Reporter | undefined
    for (const version of versions) {
      if (best.program) return best
      const other = analyzeAs(pieces, { ...options, chunk: true }, version, isSnippet)
      // The commonest slip of all, `1` for `1.0`, is right on a desktop.
      if (other.program && version === DESKTOP && nearest) {
        other.reporter.adopt(nearest, 'not-webgl', 'only desktop GLSL takes this chunk: ')
        return { ...other, diagnostics: other.reporter.sorted() }
      }
      if (other.reporter.errors < (nearest?.errors ?? Infinity)) nearest = other.reporter
      if (other.reporter.errors < (isSnippet ? 1 : best.reporter.errors)) best = other
    }
  }
  return best
}
