// Compiles a text that is in no file, in its host. It reads no packages and no scripts, so it is synchronous and runs anywhere.
import { generate } from '../compiler/compile.ts'
import * as bare from '../compiler/index.ts'
import type { CompileResult, Diagnostic, Inspection, Piece } from '../compiler/index.ts'
import { inferStage, stageInPragma } from '../compiler/infer.ts'
import { isError, SetupSearch, type Attempt } from './hosts/attempt.ts'
import { Branches } from './hosts/branches.ts'
import type { Context, Host, Setup } from './hosts/host.ts'
import { outlineOf, type Outline } from './hosts/outline.ts'
import { pixi } from './hosts/pixi.ts'
import { shadertoy } from './hosts/shadertoy.ts'
import { transitions } from './hosts/transitions.ts'
import { codeOf, lex, type Token } from './text/tokens.ts'

const HOSTS = { shadertoy, 'gl-transitions': transitions, pixi }
/** The hosts whose signs leave no doubt, in the order of detection. */
const DETECTED = [transitions, shadertoy]

export type TextHost = keyof typeof HOSTS | 'auto' | 'none'

export interface CompileOptions extends bare.CompileOptions {
  /** What puts its declarations around the text. 'auto' tells Shadertoy and gl-transitions by their signs. Default 'none'. */
  host?: TextHost
}

const OPTIONS: Record<keyof CompileOptions, true> = {
  stage: true,
  filename: true,
  defines: true,
  defaultVersion: true,
  missingPrecision: true,
  chunk: true,
  runtimeDefines: true,
  checkOnly: true,
  optimize: true,
  probe: true,
  webgl: true,
  host: true,
}

function checkOptions(options: CompileOptions): void {
  const unknown = Object.keys(options).find((name) => !Object.hasOwn(OPTIONS, name))
  if (unknown)
    throw new TypeError(`Unknown option \`${unknown}\`; expected one of ${Object.keys(OPTIONS).join(', ')}.`)
  const names = [...Object.keys(HOSTS), 'auto', 'none']
  if (!names.includes(options.host ?? 'none')) {
    throw new TypeError(
      `\`host\` must be one of ${names.join(', ')}, not ${JSON.stringify(options.host)}. ` +
        'The others read an installed library, so they need the plugin or the command line.',
    )
  }
}

function tokensOf(input: string | Piece[], name: string): Token[] {
  if (typeof input === 'string') return lex({ name, text: input })
  if (input.some(({ text, fault }) => text !== undefined || fault))
    throw new TypeError('With a `host`, a piece must be a stretch of its file, with no `text` or `fault`.')
  return input.flatMap(({ file, start, end }) => lex(file, start, end))
}

function contextOf(outline: Outline, { stage, defines = {} }: CompileOptions): Context {
  const branches = new Branches(outline)
  const live = branches.liveOutline(branches.taken(defines))
  stage ??=
    live.directives.map(({ name, words }) => name === 'pragma' && stageInPragma(words)).find(Boolean) ||
    inferStage(codeOf(live.tokens))
  // These hosts look at no script, and at no other setting.
  return { stage, live, defines, settings: { minify: false } } as Context
}

interface InHost extends Attempt {
  name: string
  outline: Outline
}

/** Gives nothing for a text that has no host. */
function attemptInHost(input: string | Piece[], options: CompileOptions): InHost | undefined {
  checkOptions(options)
  const { host: wanted = 'none', filename } = options
  if (wanted === 'none') return undefined
  const name = filename ?? (typeof input === 'string' ? undefined : input.at(-1)?.file.name) ?? 'shader'
  const outline = outlineOf(tokensOf(input, name))
  const context = contextOf(outline, options)
  const host: Host | undefined =
    wanted === 'auto' ? DETECTED.find((one) => one.recognises(context)) : HOSTS[wanted]
  if (!host) return undefined
  const search = new SetupSearch(host, outline, { ...options, stage: context.stage })
  for (const setup of host.setups(outline, context) as Iterable<Setup>) if (search.endsWith(setup)) break
  return { ...search.best!, name, outline }
}

/** The host's diagnostics, and then those that the compiler's later passes added. */
function joined({ diagnostics, analysis }: Attempt, later: Diagnostic[]): Diagnostic[] {
  return [...diagnostics, ...later.filter((one) => !analysis.diagnostics.includes(one))]
}

/** Compiles one stage of GLSL. Bad GLSL gives diagnostics, and never an exception. */
export function compile(input: string | Piece[], options: CompileOptions = {}): CompileResult {
  const attempt = attemptInHost(input, options)
  if (!attempt) return bare.compile(input, options)
  const { host, analysis, diagnostics, name, outline } = attempt
  if (diagnostics.some(isError)) return { shader: undefined, diagnostics, chunk: analysis.chunk }
  const result = generate(analysis, name, attempt.options)
  if (result.shader) host.annotate?.(result.shader.reflection, outline)
  return { ...result, diagnostics: joined(attempt, result.diagnostics) }
}

/** Shows what `compile` makes of a shader. */
export function inspect(input: string | Piece[], options: CompileOptions = {}): Inspection {
  const attempt = attemptInHost(input, options)
  if (!attempt) return bare.inspect(input, options)
  if (attempt.diagnostics.some(isError)) return { listing: '', counts: {}, diagnostics: attempt.diagnostics }
  return bare.inspect(attempt.input, attempt.options)
}
