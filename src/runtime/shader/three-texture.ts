// Lets a `sampler2D` read a three.js texture of RGBA bytes, such as a `DataTexture`, as a plain image with three's settings.
import { FETCH, GATHER, QUERY_LOD, SIZE, type Inst } from '../../ir/ir.ts'
import { clamp } from '../../ir/math.ts'
import type { Sampler } from '../../kernels/shader/expand.ts'
import { plainSampler } from '../../kernels/texture/plain-sampler.ts'
import { isPlainImage, type PlainImage } from './plain-image.ts'

/** three's constants. */
const [REPEAT, CLAMP, NEAREST, LINEAR, RGBA] = [1000, 1001, 1003, 1006, 1023]

interface ThreeTexture {
  image: unknown
  format: number
  minFilter: number
  magFilter: number
  wrapS: number
  wrapT: number
  flipY: boolean
  premultiplyAlpha: boolean
  colorSpace?: string
}

export const isThreeTexture = (value: unknown): value is ThreeTexture => !!Object(value).isTexture

interface NearestSampler extends Sampler {
  /** three's constants, for s and t. */
  wraps: number[]
}

const nearestSampler = (wraps: number[]): NearestSampler => ({ build: sampleNearest, wraps })

function sampleNearest(
  this: NearestSampler,
  ...[b, descriptor, type, mode, args, active]: Parameters<Sampler['build']>
): Inst[] {
  const sample = (as: number, at: typeof args): typeof args =>
    plainSampler.build(b, descriptor, type, as, at, active)
  if ([SIZE, FETCH, GATHER, QUERY_LOD].includes(mode)) return sample(mode, args)
  const zeros = args.map(() => b.int(0))
  const [, , , , , , ...offsets] = args
  const size = sample(SIZE, zeros)
  const place = this.wraps.map((wrap, axis) => {
    const side = b.itof(size[axis])
    let texel = b.fadd(b.ffloor(b.fmul(args[axis], side)), b.itof(offsets[axis]))
    if (wrap !== CLAMP) {
      // A mirrored image repeats after two copies, of which the second runs backwards.
      const period = wrap === REPEAT ? side : b.fadd(side, side)
      texel = b.fsub(texel, b.fmul(b.ffloor(b.fdiv(texel, period)), period))
      if (wrap !== REPEAT) texel = b.fmin(texel, b.fsub(b.fsub(period, 1), texel))
    }
    return b.ftoi(clamp(b, texel, 0, b.fsub(side, 1)))
  })
  return sample(FETCH, [...place, ...zeros.slice(2)])
}

function upsideDown({ width, height, data }: PlainImage): PlainImage {
  const flipped = new Uint8Array(data.length)
  const stride = width * 4
  for (let row = 0; row < height; row++)
    flipped.set(data.subarray(row * stride, (row + 1) * stride), (height - 1 - row) * stride)
  return { width, height, data: flipped }
}

/** Throws where a plain image would not give three's picture. */
export function readThreeTexture(texture: ThreeTexture, name: string): [PlainImage, Sampler] {
  const { image, format, minFilter, magFilter, wrapS, wrapT, flipY, premultiplyAlpha, colorSpace } = texture
  const isLinear = magFilter === LINEAR && wrapS === CLAMP && wrapT === CLAMP
  const isUnconverted = format === RGBA && !premultiplyAlpha && colorSpace !== 'srgb'
  if (
    !isPlainImage(image) ||
    !isUnconverted ||
    minFilter !== magFilter ||
    !(isLinear || magFilter === NEAREST)
  )
    throw new TypeError(
      `Uniform \`${name}\` takes a three.js texture only of RGBA bytes, without sRGB or mipmaps, and clamped if it is linear: use \`createTexture\`.`,
    )
  return [flipY ? image : upsideDown(image), isLinear ? plainSampler : nearestSampler([wrapS, wrapT])]
}
