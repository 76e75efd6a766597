// Copies a user's array into a texture, converting it where it is not stored so already.
import { roundUp } from '../../kernels/align.ts'
import { isInteger } from '../../kernels/texture/fields.ts'
import { shiftsOf, sum, withoutSrgb, type TextureFormat } from '../../kernels/texture/formats.ts'
import { addressOf, type Level } from '../../kernels/texture/levels.ts'
import { paintUpload, type Encoding } from '../../kernels/texture/upload.ts'
import { bytesFor, update } from '../core/resource.ts'
import type { Work } from '../core/work.ts'
import { createPainter, type Painter } from './paint.ts'
import type { Store } from './store.ts'
import { elementOf, inOrder, takeBand, type RowOrder, type TexelArray } from './transfer.ts'

/** Works out how `data` holds texels of that format and size, or throws. */
export function encodingOf(format: TextureFormat, size: number[], data: TexelArray): Encoding {
  const { kind: given, bits } = elementOf('data', data)
  const count = size.reduce((x, y) => x * y)
  const channels = format.bits.length
  const describe = (): string => `${size.join('x').replace(/x1$/, '')} texels of \`${format.name}\``
  if (given === 'float' && isInteger(format.kind))
    throw new TypeError(`\`data\` for ${describe()} must be an array of integers.`)

  // As in OpenGL, channels of odd sizes may share one element: from the top down in 16 bits, and up in 32.
  if (
    data.length === count &&
    format.bits[0] % 8 &&
    roundUp(sum(format.bits), 16) === bits &&
    given === 'uint'
  ) {
    const shifts = shiftsOf(format.bits).map((shift, i) =>
      bits < 32 ? bits - shift - format.bits[i] : shift,
    )
    return { kind: format.kind, bits: format.bits, shifts, bytes: bits / 8 }
  }
  if (data.length !== count * channels) {
    throw new RangeError(
      `\`data\` has ${data.length} values, but ${describe()} take ${count * channels}: ${channels} for each.`,
    )
  }
  const isHalves = format.name.endsWith('16f') && given === 'uint' && bits === 16
  const scaled = given === 'float' || isHalves ? 'float' : given === 'int' ? 'snorm' : 'unorm'
  const all = format.bits.map(() => bits)
  return {
    kind: isInteger(format.kind) ? given : scaled,
    bits: all,
    shifts: shiftsOf(all),
    bytes: (channels * bits) / 8,
  }
}

/** Gives nothing if the array's bytes are the texture's. */
function converterFor(work: Work, format: TextureFormat, encoding: Encoding): Painter | undefined {
  const { kind, bits, shifts, bytes } = encoding
  if (kind === format.kind && `${bits}` === `${format.bits}` && bytes === 4 * format.words) {
    if (format.shifts ? `${shifts}` === `${format.shifts}` : bits[0] === 32) return undefined
  }
  // Integers are sRGB already, and floats are linear.
  const target = kind === 'float' ? format : withoutSrgb(format)
  return createPainter(work, paintUpload(encoding, target))
}

/** `box` is the corner and the size of the texels that are written, in the level of that index. */
export function upload(
  store: Store,
  index: number,
  box: number[][],
  data: TexelArray,
  rows: RowOrder,
  encoding = encodingOf(store.format, box[1], data),
): void {
  const [[, , firstLayer], [width, height, depth]] = box
  const level = store.levels[index]
  const fillsLayers = width === level.size[0] && height === level.size[1]
  update(store, (work) => {
    copyTexels(work, store.format, level, box, { bytes: bytesFor(work, data), encoding, rows })
    for (let layer = firstLayer; layer < firstLayer + depth; layer++) {
      if (fillsLayers) store.contents(index, layer).replacedBy(work)
      else store.contents(index, layer).changedBy(work)
    }
  })
  store.touch(index)
}

function copyTexels(
  work: Work,
  format: TextureFormat,
  level: Level,
  [start, [width, height, depth]]: number[][],
  { bytes: source, encoding, rows }: { bytes: Uint8Array; encoding: Encoding; rows: RowOrder },
): void {
  const { heap } = work.context
  const [texelBytes, stride] = level.steps
  const given = width * encoding.bytes
  const convert = converterFor(work, format, encoding)
  const whole = { address: 0, stride, width, height }
  const [raw, converted] = convert
    ? [encoding.bytes, texelBytes].map((bytes) => takeBand(work, whole, bytes))
    : []
  const band = converted?.height ?? height
  for (let z = 0; z < depth; z++) {
    const target = inOrder({ ...whole, address: addressOf(level, start[0], start[1], start[2] + z) }, rows)
    for (let top = 0; top < height; top += band) {
      const count = Math.min(band, height - top)
      const from = (z * height + top) * given
      if (convert) {
        work.add(() => {
          heap.bytes.set(source.subarray(from, from + count * given), raw.address)
          return convert({ ...converted, height: count }, [raw.address, given])
        })
      }
      work.add(() => {
        const memory = convert ? heap.bytes : source
        for (let y = 0; y < count; y++) {
          const at = convert ? converted.address + y * converted.stride : from + y * given
          heap.bytes.set(
            memory.subarray(at, at + width * texelBytes),
            target.address + (top + y) * target.stride,
          )
        }
      })
    }
  }
}
