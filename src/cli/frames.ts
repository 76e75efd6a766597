// Raw RGBA frames from standard input, as `ffmpeg -f rawvideo -pix_fmt rgba -` writes them.
import type { Picture } from '../plugin/images.ts'

/** Two arrays take turns, so a frame lasts only until the next but one is asked for. */
export async function* readFrames([width, height]: number[]): AsyncGenerator<Picture, void> {
  if (process.stdin.isTTY) throw new Error('standard input is a terminal; pipe frames to it, as from ffmpeg')
  const bytes = width * height * 4
  let [data, spare, filled] = [Buffer.allocUnsafe(bytes), Buffer.allocUnsafe(bytes), 0]
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    for (let taken = 0; taken < chunk.length;) {
      const count = chunk.copy(data, filled, taken)
      taken += count
      filled += count
      if (filled < bytes) break
      yield { width, height, data }
      ;[data, spare, filled] = [spare, data, 0]
    }
  }
  if (filled) {
    const advice = 'the frames must be RGBA (-pix_fmt rgba), and of the size that --input-size gives'
    throw new Error(
      `standard input ends ${filled} bytes into a ${width}x${height} frame of ${bytes}; ${advice}`,
    )
  }
}
