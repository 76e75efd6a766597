// Shadertoy's JSON, as the site's export and its API write it. The two differ in a wrapper and in some names.

export interface ExportedInput {
  channel: number
  /** `buffer`, `texture`, `cubemap`, `volume`, `video`, `webcam`, `keyboard`, `music`, `musicstream` or `mic`. */
  type: string
  id: string
  path: string
  filter: string
  wrap: string
  vflip: boolean
}

export interface ExportedPass {
  name: string
  /** `image`, `buffer`, `cubemap`, `common` or `sound`. */
  type: string
  code: string
  /** What other passes' inputs name it by. */
  id?: string
  inputs: ExportedInput[]
}

/** Its message completes "this is no Shadertoy export: ". */
export class FormatError extends Error {}

const PASS_TYPES = ['image', 'buffer', 'cubemap', 'common', 'sound']
const INPUT_TYPES = 'buffer texture cubemap volume video webcam keyboard music musicstream mic'.split(' ')
/** Four buffers, a cube, and the tabs Image, Common and Sound. */
const MOST_PASSES = 8

type Json = Record<string, unknown>

const fieldsOf = (value: unknown): Json => (typeof value === 'object' && value ? (value as Json) : {})

function listOf(value: unknown, what: string): Json[] {
  if (!Array.isArray(value)) throw new FormatError(`${what} is not a list`)
  return value.map(fieldsOf)
}

function oneOf<Value>(value: unknown, choices: Value[], what: string): Value {
  if (choices.includes(value as Value)) return value as Value
  throw new FormatError(`${what} is ${JSON.stringify(value)}, and not one of ${choices.join(', ')}`)
}

function readInput(input: Json, pass: string): ExportedInput {
  const { filter = 'linear', wrap = 'clamp', vflip } = fieldsOf(input.sampler)
  const channel = oneOf(input.channel, [0, 1, 2, 3], `a channel of ${pass}`)
  const where = `iChannel${channel} of ${pass}`
  return {
    channel,
    type: oneOf(input.type ?? input.ctype, INPUT_TYPES, `the type of ${where}`),
    id: String(input.id),
    path: String(input.filepath ?? input.src ?? ''),
    filter: oneOf(filter, ['none', 'nearest', 'linear', 'mipmap'], `the filter of ${where}`),
    wrap: oneOf(wrap, ['clamp', 'repeat'], `the wrap of ${where}`),
    vflip: String(vflip) === 'true',
  }
}

function readPass(pass: Json, index: number): ExportedPass {
  const type = oneOf(pass.type, PASS_TYPES, `the type of pass ${index + 1}`)
  // Old exports leave names empty, or write `Buf A`.
  const name = String(pass.name || (type === 'image' ? 'Image' : `${type} ${index + 1}`)).replace(
    /^Buf /,
    'Buffer ',
  )
  if (typeof pass.code !== 'string') throw new FormatError(`${name} has no \`code\``)
  const id = listOf(pass.outputs ?? [], `\`outputs\` of ${name}`)[0]?.id
  const inputs = listOf(pass.inputs ?? [], `\`inputs\` of ${name}`).map((input) => readInput(input, name))
  return { name, type, code: pass.code, id: id === undefined ? undefined : String(id), inputs }
}

/** The one shader in the document, which may be a list or a user's whole backup. */
function shaderIn(document: unknown): Json {
  const { Shader, shaders, Error: refusal } = fieldsOf(document)
  if (refusal) throw new FormatError(`it holds the site's answer ${JSON.stringify(refusal)}`)
  const found = [Shader ?? shaders ?? document].flat()
  if (found.length !== 1)
    throw new FormatError(`it holds ${found.length} shaders; save each in a file of its own`)
  return fieldsOf(fieldsOf(found[0]).Shader ?? found[0])
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ''))
  } catch (error) {
    throw new FormatError((error as Error).message)
  }
}

/** Takes the text, or what `JSON.parse` made of it. */
export function readExport(json: unknown): ExportedPass[] {
  const listed = listOf(shaderIn(typeof json === 'string' ? parse(json) : json).renderpass, '`renderpass`')
  if (listed.length > MOST_PASSES)
    throw new FormatError(`it has ${listed.length} passes, and the site at most ${MOST_PASSES}`)
  const passes = listed.map(readPass)
  if (passes.filter(({ type }) => type === 'image').length !== 1)
    throw new FormatError('it needs one pass of type `image`')
  const twice = passes.find(({ name }, at) => passes.findIndex((other) => other.name === name) < at)
  if (twice) throw new FormatError(`two passes are named ${twice.name}`)
  return passes
}
