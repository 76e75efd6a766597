// Image files in and out.
import { readFileSync } from 'node:fs'
import { constants } from 'node:zlib'
import { imageMeta } from 'image-meta'
import jpeg from 'jpeg-js'
import { PNG } from 'pngjs'
import { explainFailure } from '../plugin/text/files.ts'

/** RGBA8, top row first. */
export interface Picture {
  width: number
  height: number
  data: Uint8Array | Uint8ClampedArray
}

const PAETH_FILTER = 4

/** A camera stores its sensor's rows, and an EXIF orientation from 1 to 8 that says how to turn them. */
function upright(stored: Picture, orientation = 1): Picture {
  if (orientation < 2 || orientation > 8) return stored
  const transposed = orientation > 4
  const [flipsX, flipsY] = [[2, 3, 7, 8].includes(orientation), [3, 4, 6, 7].includes(orientation)]
  const [width, height] = transposed ? [stored.height, stored.width] : [stored.width, stored.height]
  const from = new Uint32Array(new Uint8Array(stored.data).buffer)
  const to = new Uint32Array(from.length).map((_, at) => {
    const [across, down] = [at % width, Math.floor(at / width)]
    const [x, y] = transposed ? [down, across] : [across, down]
    return from[(flipsY ? stored.height - 1 - y : y) * stored.width + (flipsX ? stored.width - 1 - x : x)]
  })
  return { width, height, data: new Uint8Array(to.buffer) }
}

export function readPicture(path: string): Picture {
  try {
    const bytes = readFileSync(path)
    const { type, orientation } = imageMeta(bytes)
    if (type !== 'png' && type !== 'jpg') throw new Error(`it is ${type}`)
    const { width, height, data } =
      type === 'png'
        ? PNG.sync.read(bytes)
        : jpeg.decode(bytes, { useTArray: true, maxMemoryUsageInMB: 2048 })
    return upright({ width, height, data }, orientation)
  } catch (cause) {
    throw new Error(`cannot read ${path} as a PNG or a JPEG: ${explainFailure(cause)}`, { cause })
  }
}

/** Compresses on Node's thread pool, so the next frame can be drawn meanwhile. */
export function encodePng({ width, height, data }: Picture): Promise<Buffer> {
  const png = new PNG({
    filterType: PAETH_FILTER,
    deflateLevel: 6,
    deflateStrategy: constants.Z_FILTERED,
    deflateChunkSize: 1 << 20,
  })
  Object.assign(png, { width, height, data: Buffer.from(data.buffer, data.byteOffset, data.byteLength) })
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = []
    png.on('data', (chunk) => chunks.push(chunk)).on('error', reject)
    png.on('end', () => resolve(Buffer.concat(chunks))).pack()
  })
}
