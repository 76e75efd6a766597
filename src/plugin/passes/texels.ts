// Reads the files of a shader's inputs, and puts their texels into its module. They are decoded here, once, so that the
// player needs no decoder and gives the same bytes everywhere.
import { readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { hasPasses, type EmbeddedTexels, type Input, type ShaderWithPasses } from '../../ir/passes.ts'
import type { Build } from '../build.ts'
import { readPicture } from '../images.ts'
import { diagnosticAt } from '../text/tokens.ts'
import type { PassesBuild } from './build.ts'

type Texels = Omit<EmbeddedTexels, 'base64'> & { bytes: Buffer }

const VOLUME_HEADER = 20
const FLOAT_VOLUME = 10

/** Shadertoy's `.bin`: a signature, three sides, the count of channels, a layout and a format, and then the texels. */
function readVolume(path: string): Texels {
  const file = readFileSync(path)
  if (file.length > VOLUME_HEADER) {
    const [width, height, depth] = [4, 8, 12].map((at) => file.readUInt32LE(at))
    const [channels, isFloat] = [file[16], file.readUInt16LE(18) === FLOAT_VOLUME]
    const format = `${'rgba'.slice(0, channels)}${isFloat ? '32f' : '8'}` as Texels['format']
    const bytes = file.subarray(VOLUME_HEADER)
    if (channels <= 4 && bytes.length === width * height * depth * channels * (isFloat ? 4 : 1))
      return { width, height, depth, format, bytes }
  }
  throw new Error(
    `cannot read the volume ${basename(path)}: it is not in Shadertoy's .bin format, or is cut short`,
  )
}

/** Leaves out an alpha that is 255 throughout. */
function withoutOpaqueAlpha(rgba: Buffer): Pick<Texels, 'format' | 'bytes'> {
  const rgb = Buffer.allocUnsafe((rgba.length / 4) * 3)
  for (let from = 0, to = 0; from < rgba.length; from += 4) {
    if (rgba[from + 3] !== 255) return { format: 'rgba8', bytes: rgba }
    for (let channel = 0; channel < 3; channel++) rgb[to++] = rgba[from + channel]
  }
  return { format: 'rgb8', bytes: rgb }
}

async function readTexels({ kind, name }: Input, files: string[]): Promise<Texels> {
  if (kind === 'volume') return readVolume(files[0])
  const pictures = await Promise.all(files.map((path) => readPicture(path)))
  const [{ width, height }] = pictures
  if (kind === 'cube' && pictures.some((face) => face.width !== width || face.height !== width))
    throw new Error(`the faces of the cube ${name} must be squares of one size`)
  return {
    width,
    height,
    depth: files.length,
    ...withoutOpaqueAlpha(Buffer.concat(pictures.map(({ data }) => data as Uint8Array))),
  }
}

/** Gives the shader with the texels of each input that has a file. One of more than `mostBytes` is an error. */
export async function withTexels(
  shader: ShaderWithPasses,
  { files }: PassesBuild,
  mostBytes = Infinity,
): Promise<ShaderWithPasses> {
  async function embed(input: Input): Promise<Input> {
    if (!files.has(input.name)) return input
    const { bytes, ...shape } = await readTexels(input, files.get(input.name)!)
    if (bytes.length > mostBytes) {
      const advice = 'make it smaller, or move it away and give it to the player in `inputs`'
      throw new Error(
        `${input.name} is ${shape.width}x${shape.height}, too large to be put into a module; ${advice}`,
      )
    }
    return { ...input, texels: { ...shape, base64: bytes.toString('base64') } }
  }
  return { ...shader, inputs: await Promise.all(shader.inputs.map(embed)) }
}

/** Room for a cube of 1024 pixels a side, or a photo of 8 million pixels. */
const MOST_IN_MODULE = 24 * 2 ** 20

/** As `withTexels`, for a module: a file that cannot be read is a fault of the shader. */
export async function withEmbeddedTexels(build: Build): Promise<Build> {
  const { shader, passes, source, diagnostics, dependencies } = build
  if (!shader || !hasPasses(shader)) return build
  try {
    return { ...build, shader: await withTexels(shader, passes!, MOST_IN_MODULE) }
  } catch (error) {
    const at = { file: { name: shader.name, text: source }, start: 0 }
    const fault = diagnosticAt(at, 'error', { code: 'bad-input', message: (error as Error).message })
    return { source: '', diagnostics: [...diagnostics, fault], failed: true, dependencies }
  }
}
