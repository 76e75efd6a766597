// `toDataURL` for canvases that have no browser behind them. It needs Node's zlib.
import type { Picture } from './drawable.ts'

const SIGNATURE = [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a]
const [BIT_DEPTH, RGBA] = [8, 6]

/** Always a PNG, which is also what a browser gives for a type that it lacks. */
export function dataUrlOf({ width, height, data }: Picture): string {
  const { crc32, deflateSync } = process.getBuiltinModule('node:zlib')
  const word = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer).reverse()
  const chunk = (type: string, ...parts: Uint8Array[]): Buffer[] => {
    const body = Buffer.concat([Buffer.from(type), ...parts])
    return [word(body.length - type.length), body, word(crc32(body))]
  }
  // Each row starts with the number of its filter, which is 0 for none.
  const stride = width * 4
  const rows = Buffer.alloc((stride + 1) * height)
  for (let y = 0; y < height; y++) rows.set(data.subarray(y * stride, (y + 1) * stride), y * (stride + 1) + 1)
  const file = Buffer.concat([
    Buffer.from(SIGNATURE),
    ...chunk('IHDR', word(width), word(height), Buffer.from([BIT_DEPTH, RGBA, 0, 0, 0])),
    ...chunk('IDAT', deflateSync(rows)),
    ...chunk('IEND'),
  ])
  return `data:image/png;base64,${file.toString('base64')}`
}
