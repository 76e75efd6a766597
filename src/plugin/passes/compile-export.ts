// Compiles a Shadertoy export. Like compile-text.ts, it needs no file system.
import type { Diagnostic } from '../../compiler/index.ts'
import { describeEncoding } from '../../compiler/preprocess/foreign.ts'
import type { Channel, Input, Pass, ShaderWithPasses } from '../../ir/passes.ts'
import { compileTokens, type CompiledText, type CompileOptions } from '../compile-text.ts'
import { isError } from '../hosts/attempt.ts'
import { wiredShadertoy, type Shape } from '../hosts/shadertoy.ts'
import { diagnosticAt, lex, withoutRepeats } from '../text/tokens.ts'
import { assemble, Inputs } from './assemble.ts'
import { FormatError, readExport, type ExportedInput, type ExportedPass } from './export-format.ts'

export interface PassesResult {
  /** Missing when any diagnostic is an error. */
  shader: ShaderWithPasses | undefined
  /** A fault's file is `name#Buffer A`, and its line is that of the tab. */
  diagnostics: Diagnostic[]
}

export type PassesOptions = Pick<CompileOptions, 'filename' | 'defines'>

/** The site runs these kinds of pass in this order, and those of one kind as they are listed. */
const ORDER = ['buffer', 'cubemap', 'image']

const KINDS: Record<string, Input['kind']> = {
  texture: 'image',
  cubemap: 'cube',
  volume: 'volume',
  video: 'video',
  webcam: 'video',
  keyboard: 'keyboard',
  music: 'sound',
  musicstream: 'sound',
  mic: 'sound',
}
const SHAPES: Record<string, Shape | undefined> = { cubemap: 'Cube', volume: '3D' }
/** The site loads these grey images into one channel, so that green and blue read as 0. */
const RED_IMAGES = ['Xdf3zn', '4sf3Rn', '4dXGzn', '4sf3Rr']

/** The pass that an input reads, if it reads one. That may since have been deleted, and is then all zeros. */
function passReadBy({ type, id, path }: ExportedInput, passes: ExportedPass[]): string | undefined {
  const [, preview, index = 0] = /\/previz\/(buffer|cubemap)0([0-3])\.png$/.exec(path) ?? []
  const isSource = (pass: ExportedPass): boolean => pass.type === type && pass.id === id
  const named = type === 'buffer' ? `Buffer ${'ABCD'[Number(index)]}` : 'Cube A'
  return passes.find(isSource)?.name ?? (preview || type === 'buffer' ? named : undefined)
}

function channelOf(input: ExportedInput, passes: ExportedPass[], inputs: Inputs): Channel {
  const { channel, type, id, path, filter, wrap, vflip } = input
  const uniform = `iChannel${channel}`
  const magFilter = filter === 'linear' || filter === 'mipmap' ? 'linear' : 'nearest'
  const sampling: Channel['sampling'] = {
    minFilter: filter === 'mipmap' ? 'linear-mipmap-linear' : magFilter,
    magFilter,
    wrap: wrap === 'clamp' ? 'clamp-to-edge' : 'repeat',
  }
  const kind = SHAPES[type]?.toLowerCase() as Channel['kind']
  const pass = passReadBy(input, passes)
  if (pass) return { uniform, pass, kind, sampling }
  const name = inputs.add({ kind: KINDS[type], origin: /^(?:webcam|keyboard|mic)$/.test(type) ? type : path })
  // The site writes `vflip` for every input, and heeds it only for pictures.
  const flip = vflip && ['image', 'cube', 'video'].includes(KINDS[type])
  return { uniform, input: name, kind, sampling, flip, isRed: RED_IMAGES.includes(id) || undefined }
}

function compilePass(
  pass: ExportedPass,
  all: ExportedPass[],
  { filename, defines }: PassesOptions,
): CompiledText {
  const tabs = [...all.filter(({ type }) => type === 'common'), pass]
  // A last line without an ending would run on into the next tab.
  const tokens = tabs.flatMap(({ name, code }) => lex({ name: `${filename}#${name}`, text: `${code}\n` }))
  const shapeAt = (index: number): Shape =>
    SHAPES[pass.inputs.findLast(({ channel }) => channel === index)?.type ?? ''] ?? '2D'
  const host = wiredShadertoy({
    entry: pass.type === 'cubemap' ? 'mainCubemap' : 'mainImage',
    shapes: new Map([0, 1, 2, 3].map((index) => [index, shapeAt(index)])),
  })
  return compileTokens(tokens, host, { filename: `${filename}#${pass.name}`, defines, stage: 'fragment' })
}

/** Also tells how each pass was compiled, by its name. */
export function compileExport(
  json: string | object,
  { filename = 'shader', defines }: PassesOptions,
): PassesResult & { compiled: Map<string, CompiledText> } {
  let all: ExportedPass[]
  try {
    all = readExport(json)
  } catch (error) {
    if (!(error instanceof FormatError)) throw error
    const text = typeof json === 'string' ? json : ''
    const message = describeEncoding(text) ?? `this is no Shadertoy export: ${error.message}`
    const fault = diagnosticAt({ file: { name: filename, text }, start: 0 }, 'error', {
      code: 'bad-export',
      message,
    })
    return { shader: undefined, diagnostics: [fault], compiled: new Map() }
  }
  const drawn = ORDER.flatMap((type) => all.filter((pass) => pass.type === type))
  const compiled = new Map(drawn.map((pass) => [pass.name, compilePass(pass, all, { filename, defines })]))
  const diagnostics = withoutRepeats([...compiled.values()].flatMap((one) => one.diagnostics))
  if (diagnostics.some(isError)) return { shader: undefined, diagnostics, compiled }

  const inputs = new Inputs()
  const passes = drawn.map((pass): Pass => ({
    name: pass.name,
    shader: compiled.get(pass.name)!.shader!,
    channels: pass.inputs.map((input) => channelOf(input, all, inputs)),
    isCube: pass.type === 'cubemap' || undefined,
  }))
  return { shader: assemble(filename, passes, inputs), diagnostics, compiled }
}

/** Compiles every pass of a Shadertoy export, given as text or parsed. A bad one gives diagnostics, and never an exception. */
export function compilePasses(json: string | object, options: PassesOptions = {}): PassesResult {
  const { shader, diagnostics } = compileExport(json, options)
  return { shader, diagnostics }
}
