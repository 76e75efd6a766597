// Compiles a text that is in no file, in its host. It reads no packages and no scripts, so it is synchronous and runs anywhere.
import { generate, nameOfInput } from '../compiler/compile.ts'
import * as bare from '../compiler/index.ts'
import type { CompileResult, Inspection, Piece } from '../compiler/index.ts'
import { inferStage, stageInPragma } from '../compiler/infer.ts'
import { bestAttempt, isError, type Attempt } from './hosts/attempt.ts'
import { Branches } from './hosts/branches.ts'
import type { Context, Host } from './hosts/host.ts'
import { outlineOf, type Outline } from './hosts/outline.ts'
import { pixi } from './hosts/pixi.ts'
import { shadertoy } from './hosts/shadertoy.ts'
import { transitions } from './hosts/transitions.ts'
import { withDefines } from './text/print.ts'
import { codeOf, lex, textOf, type Token } from './text/tokens.ts'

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

export interface CompiledText extends CompileResult, Pick<Attempt, 'host' | 'input' | 'options'> {}

function attemptIn(host: Host, outline: Outline, options: CompileOptions): Attempt {
  const context = contextOf(outline, options)
  return bestAttempt(host, outline, context, { ...options, stage: context.stage })
}

export function compileTokens(tokens: Token[], host: Host, given: CompileOptions): CompiledText {
  const outline = outlineOf(tokens)
  const { analysis, diagnostics, input, options } = attemptIn(host, outline, given)
  const facts = { host, input, options, chunk: analysis.chunk }
  if (diagnostics.some(isError)) return { ...facts, shader: undefined, diagnostics }
  const { shader, diagnostics: all } = generate(analysis, given.filename!, options)
  if (shader) host.annotate?.(shader.reflection, outline)
  return {
    ...facts,
    shader,
    diagnostics: [...diagnostics, ...all.filter((one) => !analysis.diagnostics.includes(one))],
  }
}

/** The text with its host, and the options with its name. Nothing for a text that has no host. */
function hosted(
  input: string | Piece[],
  options: CompileOptions,
): [Token[], Host, CompileOptions] | undefined {
  checkOptions(options)
  const { host: wanted = 'none' } = options
  if (wanted === 'none') return undefined
  const filename = nameOfInput(input, options)
  const tokens = tokensOf(input, filename)
  const host =
    wanted === 'auto'
      ? DETECTED.find((one) => one.recognises(contextOf(outlineOf(tokens), options)))
      : HOSTS[wanted]
  return host && [tokens, host, { ...options, filename }]
}

/** Compiles one stage of GLSL. Bad GLSL gives diagnostics, and never an exception. */
export function compile(input: string | Piece[], options: CompileOptions = {}): CompileResult {
  const inHost = hosted(input, options)
  if (!inHost) return bare.compile(input, options)
  const { shader, diagnostics, chunk } = compileTokens(...inHost)
  return { shader, diagnostics, chunk }
}

/** Shows what `compile` makes of a shader. */
export function inspect(input: string | Piece[], options: CompileOptions = {}): Inspection {
  const inHost = hosted(input, options)
  if (!inHost) return bare.inspect(input, options)
  const [tokens, host, named] = inHost
  const attempt = attemptIn(host, outlineOf(tokens), named)
  if (attempt.diagnostics.some(isError)) return { listing: '', counts: {}, diagnostics: attempt.diagnostics }
  return bare.inspect(attempt.input, attempt.options)
}

/** The text with what its host puts around it, and with the macros defined, for a GPU. */
export function hostedSource(text: string, options: CompileOptions): string {
  const defining = (source: string, { defines = {} }: CompileOptions): string =>
    textOf(withDefines(lex({ name: '', text: source }), defines))
  const inHost = hosted(text, options)
  if (!inHost) return defining(text, options)
  const [tokens, host, named] = inHost
  const outline = outlineOf(tokens)
  const { input, setup, options: own } = attemptIn(host, outline, named)
  const head = setup.version && !outline.hasVersion ? [`#version ${setup.version}`] : []
  const parts = input.map((piece) => piece.text ?? piece.file.text.slice(piece.start, piece.end))
  return defining([...head, ...parts].join('\n'), own)
}
