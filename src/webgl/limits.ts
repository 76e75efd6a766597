// What a context can hold. Those that GLSL shows as `gl_Max...` are the compiler's too.
import { MAX_COLORS } from '../kernels/draw/record.ts'

export const LIMITS = {
  viewport: 16384,
  /** The side of a texture, a renderbuffer and the drawing buffer. */
  side: 8192,
  side3d: 2048,
  layers: 2048,
  samples: 4,
  anisotropy: 16,
  drawBuffers: MAX_COLORS,
  attributes: 16,
  varyingVectors: 32,
  uniformVectors: 1024,
  textureUnits: 32,
  samplersInStage: 16,
  blocksInStage: 12,
  blockBindings: 24,
  blockBytes: 65536,
  blockAlignment: 16,
  separateCaptures: 4,
  interleavedComponents: 128,
  pointSize: 1024,
  /** Vertices or indices of one draw. */
  count: 2 ** 27,
}
