// Transform feedback.
import { GL } from '../constants.ts'
import { checkEnum, invalidOperation } from '../errors.ts'
import { deleteObject } from '../objects/object.ts'
import { TransformFeedback, type Recording } from '../objects/transform-feedback.ts'
import type { State } from '../state.ts'

const recordingOf = (gl: State): Recording =>
  gl.feedback.recording ?? invalidOperation('transform feedback is not active')

export const createTransformFeedback = (gl: State): TransformFeedback => new TransformFeedback(gl)

export function deleteTransformFeedback(gl: State, given: TransformFeedback | null): void {
  deleteObject(gl, given, (feedback) => {
    if (feedback.recording) invalidOperation('the transform feedback is active')
    if (gl.feedback === feedback) gl.feedback = gl.defaultFeedback
  })
}

export function bindTransformFeedback(gl: State, target: number, feedback: TransformFeedback | null): void {
  gl.checkUsable(feedback)
  checkEnum('target', target, [GL.TRANSFORM_FEEDBACK])
  if (gl.feedback.isCapturing) invalidOperation('transform feedback is active')
  gl.feedback = feedback ?? gl.defaultFeedback
  gl.feedback.wasBound = true
}

export function beginTransformFeedback(gl: State, mode: number): void {
  const { feedback, program } = gl
  checkEnum('mode', mode, [GL.POINTS, GL.LINES, GL.TRIANGLES])
  if (feedback.recording) invalidOperation('transform feedback is active already')
  if (!program?.executable?.captured.length) invalidOperation('no program that captures outputs is in use')
  const buffers = program.executable.captureStrides.map((_, i) => feedback.ranges[i]?.buffer)
  if (!buffers.every(Boolean)) invalidOperation('a captured output has no buffer')
  const bound = feedback.ranges.flatMap((range) => range?.buffer ?? [])
  if (new Set(bound).size < bound.length) invalidOperation('a buffer is bound twice for transform feedback')
  for (const user of [program, ...bound]) user.recordings++
  feedback.recording = { program, buffers: bound, mode, vertices: 0, isPaused: false }
}

export function endTransformFeedback(gl: State): void {
  const { program, buffers } = recordingOf(gl)
  for (const user of [program, ...buffers]) user.recordings--
  gl.feedback.recording = undefined
}

export function pauseTransformFeedback(gl: State): void {
  const recording = recordingOf(gl)
  if (recording.isPaused) invalidOperation('transform feedback is paused already')
  recording.isPaused = true
}

export function resumeTransformFeedback(gl: State): void {
  const recording = recordingOf(gl)
  if (!recording.isPaused) invalidOperation('transform feedback is not paused')
  if (recording.program !== gl.program) invalidOperation('transform feedback began with another program')
  recording.isPaused = false
}
