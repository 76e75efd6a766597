// The part that transform feedback has in a draw.
import type { Varyings } from '../../kernels/draw/varyings.ts'
import type { RecordedDraw } from '../../runtime/pipeline/batches.ts'
import { prepareCapture } from '../../runtime/pipeline/capture.ts'
import type { Bindings } from '../../runtime/shader/uniforms.ts'
import { isBoundElsewhere } from '../calls/buffers.ts'
import { GL } from '../constants.ts'
import { invalidOperation } from '../errors.ts'
import type { Executable } from '../link/executable.ts'
import { bytesInRange } from '../objects/buffer.ts'
import type { State } from '../state.ts'

const cornersOf = (mode: number): number => (mode === GL.POINTS ? 1 : mode === GL.LINES ? 2 : 3)

export function checkCapture(
  gl: State,
  { captureStrides }: Executable,
  mode: number,
  count: number,
  instances: number,
): void {
  const { ranges, recording } = gl.feedback
  if (mode !== recording!.mode) invalidOperation('the mode is not that of the transform feedback')
  const vertices = recording!.vertices + (count - (count % cornersOf(mode))) * instances
  captureStrides.forEach((stride, i) => {
    const range = ranges[i] ?? invalidOperation('a buffer for transform feedback is deleted')
    if (isBoundElsewhere(gl, range.buffer))
      invalidOperation('a buffer for transform feedback is also bound elsewhere')
    if (vertices * stride > bytesInRange(range))
      invalidOperation('a buffer for transform feedback is too small')
  })
}

/** Counts the vertices as written, and gives what writes them. */
export function bindCapture(
  gl: State,
  executable: Executable,
  bindings: Bindings,
  varyings: Varyings,
  vertices: number,
): RecordedDraw['capture'] {
  const { ranges } = gl.feedback
  const recording = gl.feedback.recording!
  const places = executable.captureStrides.map((stride, i) => ({
    buffer: ranges[i]!.buffer.memory!,
    offset: ranges[i]!.offset + recording.vertices * stride,
  }))
  recording.vertices += vertices
  const query = gl.queries.get(GL.TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN)
  if (query) query.result += vertices / cornersOf(recording.mode)
  return prepareCapture(
    bindings,
    executable.captureMode === GL.SEPARATE_ATTRIBS ? places : places[0],
    varyings,
    vertices,
  )
}
