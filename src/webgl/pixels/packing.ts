// Where the rows of a box of pixels lie in users' data, as `pixelStorei` has set it.
import { roundUp } from '../../kernels/align.ts'
import { invalidOperation } from '../errors.ts'

/** All in bytes. */
export interface Rows {
  start: number
  rowBytes: number
  rowStep: number
  imageStep: number
  /** Where the last row ends, or 0 if there are no pixels. */
  end: number
}

export class Packing {
  alignment = 4
  rowLength = 0
  imageHeight = 0
  skipPixels = 0
  skipRows = 0
  skipImages = 0

  /** Only a volume minds the height of images, and skips any. */
  rowsOf([width, height, depth]: number[], pixelBytes: number, isVolume = false): Rows {
    const rowLength = this.rowLength || width
    const imageHeight = (isVolume && this.imageHeight) || height
    if (this.skipPixels + width > rowLength)
      invalidOperation('the skipped pixels and the width exceed the row length')
    if (isVolume && this.skipRows + height > imageHeight)
      invalidOperation('the skipped rows and the height exceed the image height')
    const rowBytes = width * pixelBytes
    const rowStep = roundUp(rowLength * pixelBytes, this.alignment)
    const imageStep = rowStep * imageHeight
    const start =
      this.skipPixels * pixelBytes + this.skipRows * rowStep + (isVolume ? this.skipImages * imageStep : 0)
    const end =
      width && height && depth && start + (depth - 1) * imageStep + (height - 1) * rowStep + rowBytes
    return { start, rowBytes, rowStep, imageStep, end }
  }
}

/** The rows with no gaps between them: a part of `bytes` if they lie so already. */
export function tighten(
  bytes: Uint8Array,
  { start, rowBytes, rowStep, imageStep }: Rows,
  [, height, depth]: number[],
): Uint8Array {
  const length = rowBytes * height * depth
  if (rowStep === rowBytes && (depth === 1 || imageStep === rowBytes * height))
    return bytes.subarray(start, start + length)
  const tight = new Uint8Array(length)
  for (let z = 0; z < depth; z++) {
    for (let y = 0; y < height; y++) {
      const from = start + z * imageStep + y * rowStep
      tight.set(bytes.subarray(from, from + rowBytes), (z * height + y) * rowBytes)
    }
  }
  return tight
}
