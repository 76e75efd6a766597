// Transform feedback: copies chosen outputs of each primitive's vertices into buffers.
import type { Varyings } from '../../kernels/draw/varyings.ts'
import { checkBuffer, type Buffer } from '../buffer/buffer.ts'
import { checkInteger, checkOptions } from '../core/errors.ts'
import type { Work } from '../core/work.ts'
import type { Bindings } from '../shader/uniforms.ts'

type Part = { buffer: Buffer; offset?: number }
type Place = Buffer | Part

/** One buffer takes all outputs, interleaved. An array has a buffer for each. */
export type Capture = Place | Place[]

/**
 * Checks that `total` vertices fit, adds the buffers to what the draw writes, and gives a function that appends
 * vertices. That throws if more come than fit.
 */
export function prepareCapture(
  { context, writes }: Bindings,
  capture: Capture,
  { captured, stride }: Varyings,
  total: number,
): (corners: Int32Array, vertices: number) => void {
  const lists = Array.isArray(capture) ? captured : [captured.flat()]
  const places = [capture].flat()
  if (!captured.length || places.length !== lists.length) {
    throw new TypeError(
      `The pipeline captures ${captured.length} output(s), so \`capture\` must be one buffer or that many.`,
    )
  }
  const checks: ((count: number) => void)[] = []
  const cursors = places.map((place, i) => {
    const {
      buffer,
      offset = 0,
      ...rest
    } = (Object.hasOwn(Object(place), 'buffer') ? place : { buffer: place }) as Part
    checkOptions('capture', rest, 'buffer offset')
    const { internal } = checkBuffer(buffer)
    checkInteger('offset / 4', offset / 4, 0, 2 ** 29)
    checks.push((count) => {
      const needed = offset + count * lists[i].length * 4
      if (needed > buffer.byteLength)
        throw new RangeError(`Capturing needs ${needed} bytes, but the buffer has ${buffer.byteLength}.`)
    })
    checks[i](total)
    writes.push(internal)
    if (total * lists[i].length * 4 === buffer.byteLength)
      writes.push({ changedBy: (work: Work) => internal.contents.replacedBy(work) })
    return (internal.addressIn(context) + offset) >> 2
  })
  let count = 0
  return (corners, vertices) => {
    count += corners.length
    for (const check of checks) check(count)
    const { ints } = context.heap
    lists.forEach((words, i) => {
      for (const corner of corners)
        for (const word of words) ints[cursors[i]++] = ints[((vertices + corner * stride) >> 2) + word]
    })
  }
}
