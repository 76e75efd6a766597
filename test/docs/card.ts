// What both forms of the Open Graph recipe are given, and must give.
import sharp from 'sharp'
import { expect } from 'vitest'

/** A square photo, light above its middle and darker below, with black ends that covering the card crops off. */
export async function cardPhotos() {
  const rows = Buffer.from(
    Array.from({ length: 400 }, (_, y) => (y < 70 || y >= 330 ? 0 : y < 200 ? 200 : 120)),
  )
  const image = sharp(rows, { raw: { width: 1, height: 400, channels: 1 } })
  return { 'photos/halves.jpg': await image.resize(400, 400, { fit: 'fill' }).jpeg().toBuffer() }
}

/** For that photo and a hue of 0. */
export async function expectCard(jpeg) {
  const { data, info } = await sharp(jpeg).raw().toBuffer({ resolveWithObject: true })
  expect([info.width, info.height]).toEqual([1200, 630])
  const at = (y) => [...data.subarray((y * 1200 + 600) * 3).subarray(0, 3)]
  const wanted = [200, 200, 200, 120, 30, 30]
  ;[...at(2), ...at(627)].forEach((value, i) => expect(Math.abs(value - wanted[i])).toBeLessThan(4))
}
