// What comes from outside a shader: images, cubes, volumes and sound.
import type { Channel, EmbeddedTexels, Input } from '../../ir/passes.ts'
import type { FormatName } from '../../kernels/texture/formats.ts'
import { arrayKindOf } from '../core/arrays.ts'
import type { Context } from '../core/context.ts'
import { dispose } from '../core/dispose.ts'
import { createTexture, updateTexture, type Texture } from '../texture/texture.ts'
import { newVersion, samplingKeyOf, type Feed } from './feed.ts'

/** One to four values for each texel, as a file has them: top row first, and one slice after another. */
export interface InputImage {
  width: number
  height: number
  /** For a volume. */
  depth?: number
  data: Uint8Array | Uint8ClampedArray | Float32Array
}

/** A cube is six images: +x, -x, +y, -y, +z and -z. A texture is sampled as it is, whatever the channel says. */
export type InputValue = InputImage | InputImage[] | Texture

const isTexture = (value: InputValue): value is Texture => 'internal' in value
const channelsOf = ({ width, height, depth = 1, data }: InputImage): number =>
  data.length / (width * height * depth)
const isFloat = ({ data }: InputImage): boolean => arrayKindOf(data) === 'Float32Array'
const arrayLike = (image: InputImage, length: number): InputImage['data'] =>
  isFloat(image) ? new Float32Array(length) : new Uint8Array(length)

function checkImage(name: string, image: InputImage): void {
  if (!/^(?:Uint8|Float32)/.test(arrayKindOf(image?.data)) || ![1, 2, 3, 4].includes(channelsOf(image)))
    throw new TypeError(
      `Input \`${name}\` must be a texture, or have a \`width\`, a \`height\` and one to four bytes or floats a pixel in \`data\`.`,
    )
}

/** A copy, as the caller may change its arrays. A cube's faces become the slices of one image. */
function copyOf(name: string, value: InputImage | InputImage[]): InputImage {
  const faces = [value].flat()
  for (const face of faces) checkImage(name, face)
  const [first] = faces
  const { width, height, depth = faces.length, data } = first
  const isLikeFirst = (face: InputImage): boolean =>
    face.width === width && face.height === width && face.data.byteLength === data.byteLength
  if (Array.isArray(value) && (faces.length !== 6 || !faces.every(isLikeFirst)))
    throw new TypeError(
      `Input \`${name}\` is a list, so it must be a cube: six squares of one size and kind.`,
    )
  const joined = arrayLike(first, data.length * faces.length)
  faces.forEach((face, at) => joined.set(face.data, at * data.length))
  return { width, height, depth, data: joined }
}

function decode({ width, height, depth, format, base64 }: EmbeddedTexels): InputImage {
  const text = atob(base64)
  const bytes = new Uint8Array(text.length)
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at)
  return { width, height, depth, data: format.endsWith('f') ? new Float32Array(bytes.buffer) : bytes }
}

function redOf(image: InputImage): InputImage {
  const step = channelsOf(image)
  return { ...image, data: arrayLike(image, image.data.length / step).map((_, at) => image.data[at * step]) }
}

/** A cube that is flipped also has its top and bottom change places. */
function withPolesSwapped({ data }: InputImage): InputImage['data'] {
  const face = data.length / 6
  const swapped = data.slice()
  swapped.set(data.subarray(3 * face, 4 * face), 2 * face)
  swapped.set(data.subarray(2 * face, 3 * face), 3 * face)
  return swapped
}

/** The spectrum of silence is 0, and its wave is at the middle. */
const silence = (): InputImage => ({ width: 512, height: 2, data: new Uint8Array(1024).fill(128, 512) })

/** One value that channels read, with a texture for each way in which they do. */
export class InputFeed implements Feed {
  version = newVersion()
  private value: InputImage | Texture | undefined
  private readonly textures = new Map<string, { texture: Texture; version: number }>()
  private readonly context: Context

  constructor(context: Context) {
    this.context = context
  }

  /** Gives nothing for an input that only the app can supply. */
  static builtIn({ kind, texels }: Input, context: Context): InputFeed | undefined {
    if (!texels && kind !== 'sound') return undefined
    const feed = new InputFeed(context)
    feed.value = texels ? decode(texels) : silence()
    return feed
  }

  set(name: string, value: InputValue): void {
    if (typeof value !== 'object' || !value) checkImage(name, value)
    this.value = isTexture(value) ? value : copyOf(name, value)
    // The app may draw into a texture at any time.
    this.version = isTexture(value) ? NaN : newVersion()
  }

  textureFor(channel: Channel): Texture {
    const value = this.value!
    if (isTexture(value)) return value
    const { kind = '2d', flip, isRed, sampling } = channel
    const key = `${samplingKeyOf(channel)} ${kind} ${flip} ${isRed}`
    const kept = this.textures.get(key)
    if (kept?.version === this.version) return kept.texture

    const image = isRed ? redOf(value) : value
    const { width, height, depth = 1 } = image
    if (kind !== '3d' && depth !== (kind === 'cube' ? 6 : 1))
      throw new TypeError(
        `\`${channel.uniform}\` needs ${kind === 'cube' ? 'a cube of six images' : 'one flat image'}.`,
      )
    const format = `${'rgba'.slice(0, channelsOf(image))}${isFloat(image) ? '32f' : '8'}` as FormatName
    const data = kind === 'cube' && flip ? withPolesSwapped(image) : image.data
    const shape = { kind, width, height, depth: kind === '3d' ? depth : 1, format }
    let texture = kept?.texture
    if (texture && Object.entries(shape).every(([name, part]) => texture![name as keyof Texture] === part)) {
      updateTexture(texture, { data })
    } else {
      const rows = flip ? 'top-first' : 'bottom-first'
      texture = createTexture({ ...shape, ...sampling, data, rows, context: this.context })
      if (kept) dispose(kept.texture)
    }
    this.textures.set(key, { texture, version: this.version })
    return texture
  }

  dispose(): void {
    for (const { texture } of this.textures.values()) dispose(texture)
    this.textures.clear()
  }
}
