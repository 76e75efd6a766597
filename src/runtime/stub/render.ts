// The `render` of a precompiled shader.
import { roundUp } from '../../kernels/align.ts'
import { BUDGET } from '../../kernels/shader/layout.ts'
import { checkChoice, checkInteger } from '../core/errors.ts'
import { checkRegion, pixelsFor, type Picture, type PictureOptions } from '../render/picture.ts'
import {
  assignUniforms,
  type assignPart,
  type assignPresets,
  type Names,
  type Preset,
  type Writer,
} from '../shader/names.ts'
import type { LoadImages } from './images.ts'
import { callKernel, reserve, type Kernel } from './kernel.ts'
import type { Draft, Place } from './uniforms.ts'

/** What the build makes of a shader. plugin/precompile/program.ts describes its memory. */
export interface Program extends Names<Place> {
  kernel: Kernel
  /** How the memory starts before any uniform is written. Zeros follow, up to the kernel's scratch memory. */
  words: number[]
  /** The address of the shader's record, and the first after the scratch memory. */
  record: number
  free: number
  /** The rest is there only if the shader has a use for it. */
  presets?: Preset[]
  assignPresets?: typeof assignPresets
  assignPart?: typeof assignPart
  loadImages?: LoadImages
}

/** A kernel call draws one row of batches, which is copied out while it is still in the cache. */
const STRIP_ROWS = 16
const OPTIONS = ['width', 'height', 'uniforms', 'region', 'into', 'loopBudget']

export function createRender(program: Program): (options: PictureOptions) => Picture {
  const { kernel, record, free: strip } = program
  return (options = {} as PictureOptions) => {
    for (const name in options) checkChoice('render option', name, OPTIONS)
    const { x, y, width, height } = checkRegion(options)
    const size = [options.width, options.height]
    const draft = draftOf(program, options, size)
    const data = pixelsFor(width * height, options.into, Uint8ClampedArray)

    // Strips are in OpenGL's coordinates, and hold whole quads of the whole picture.
    const [left, right, top] = [x & ~1, x + width, size[1] - y]
    const bottom = top - height
    const stride = roundUp(right - left, 16) * 4
    const end = strip + stride * STRIP_ROWS
    new Int32Array(reserve(end)).set(draft.ints)
    program.loadImages?.(draft.images, end)
    const [ints, bytes] = [new Int32Array(reserve(end)), new Uint8Array(reserve(end))]
    try {
      for (let low = bottom & ~1; low < top; low += STRIP_ROWS) {
        const high = Math.min(low + STRIP_ROWS, top)
        const origin = strip - low * stride - left * 4
        callKernel(kernel, ints, [left, low, right, high, ...size, record, origin, stride])
        for (let row = Math.max(low, bottom); row < high; row++) {
          const start = origin + row * stride + x * 4
          data.set(bytes.subarray(start, start + width * 4), (top - 1 - row) * width * 4)
        }
      }
    } catch (cause) {
      if (!/unreachable/i.test(String(cause))) throw cause
      throw new Error(
        `${program.shader.name}: a loop did not end. If it only needs more rounds, raise \`loopBudget\`.`,
        { cause },
      )
    }
    return { width, height, data }
  }
}

function draftOf(program: Program, { uniforms, loopBudget }: PictureOptions, size: number[]): Draft {
  const ints = new Int32Array(program.kernel.scratch / 4)
  const draft = { layout: program, ints, floats: new Float32Array(ints.buffer), images: [], isWhole: {} }
  ints.set(program.words)
  if (loopBudget !== undefined)
    ints[(program.record + BUDGET) >> 2] = checkInteger('loopBudget', loopBudget, 1, 2 ** 31 - 1)
  const writer: Writer<Draft, Place> = {
    write: (_, place, ...rest) => place.write(draft, ...rest),
    assignPart: program.assignPart,
  }
  program.assignPresets?.(draft, program.presets!, size, writer)
  assignUniforms([draft], uniforms, writer)
  return draft
}
