// What each line of a shader does over a whole picture.
import type { Shader } from '../../ir/module.ts'
import type { SourceLine } from '../../ir/probe.ts'
import { BATCH_SIDE } from '../../kernels/batch.ts'
import { buildMarkKernel, LINES_PER_WORD, MARKS, PLANE_BYTES } from '../../kernels/probe/marks.ts'
import { checkOptions } from '../core/errors.ts'
import { unsetUniforms } from '../shader/unset.ts'
import { instrumentationOf, OPTION_NAMES, withSession, type ProbeOptions } from './session.ts'

type Line = Omit<SourceLine, 'isCode'>

export interface LineCount extends Line {
  pixels: number
  /** One of them, to give to `probe`. */
  example: [x: number, y: number]
}

/** Each list is in the order of files and lines. */
export interface PictureProbe {
  width: number
  height: number
  /** The lines that made a NaN, and not those that only handed one on. */
  nans: LineCount[]
  infinities: LineCount[]
  ran: LineCount[]
  neverRan: Line[]
  /** The uniforms that the shader uses and that were not given, so that they read as zero. */
  unset: string[]
}

const BLOCK_SIDE = 2 * BATCH_SIDE
const PLANE_WORDS = PLANE_BYTES / 4
const BITS_PER_WORD = LINES_PER_WORD * MARKS.length

/** For each mark of each line: in how many pixels it is set, and the first of those that was found. */
type Tally = (Pick<LineCount, 'pixels' | 'example'> | undefined)[]

export function probePicture<Uniforms>(
  shader: Shader<Uniforms>,
  options: ProbeOptions<NoInfer<Uniforms>>,
): PictureProbe {
  checkOptions('probePicture', options, OPTION_NAMES)
  const { lines } = instrumentationOf(shader, options)
  const { width, height, uniforms = {} } = options
  const tally = tallyMarks(shader, options, Math.ceil(lines.length / LINES_PER_WORD))

  const ordered = lines
    .map(({ isCode, ...line }, index) => ({ line, isCode, first: index * MARKS.length }))
    .sort((a, b) => a.line.file.localeCompare(b.line.file, 'en') || a.line.line - b.line.line)
  const marked = (mark: (typeof MARKS)[number]): LineCount[] =>
    ordered.flatMap(({ line, first }) => {
      const count = tally[first + MARKS.indexOf(mark)]
      return count ? { ...line, ...count } : []
    })
  const idle = ordered.filter(({ isCode, first }) => isCode && !tally[first + MARKS.indexOf('ran')])
  return {
    width,
    height,
    nans: marked('nan'),
    infinities: marked('infinity'),
    ran: marked('ran'),
    neverRan: idle.map(({ line }) => line),
    unset: unsetUniforms(shader.reflection, uniforms).map(({ name }) => name),
  }
}

function tallyMarks(shader: Shader<unknown>, options: ProbeOptions<unknown>, planes: number): Tally {
  const { width, height } = options
  const blocks: number[][] = []
  for (let y = 0; y < height; y += BLOCK_SIDE) {
    for (let x = 0; x < width; x += BLOCK_SIDE)
      blocks.push([x, y, x + BLOCK_SIDE, Math.min(y + BLOCK_SIDE, height)])
  }
  const tally: Tally = []
  const bytes = planes * PLANE_BYTES
  withSession(shader, options, { build: buildMarkKernel, bytes }, ({ heap, address, run }) => {
    const marks = (): Int32Array => heap.ints.subarray(address >> 2, (address + bytes) >> 2)
    marks().fill(0)
    run(blocks, (index) => {
      addBlock(tally, marks(), (lane) => pixelOf(blocks[index], lane, height))
      marks().fill(0)
    })
  })
  return tally
}

/** Neighbours mostly have the same marks, so it takes a run of equal words at a time. */
function addBlock(tally: Tally, marks: Int32Array, pixelAt: (lane: number) => [number, number]): void {
  for (let start = 0, end = 1; start < marks.length; start = end++) {
    while (end % PLANE_WORDS && marks[end] === marks[start]) end++
    const first = Math.floor(start / PLANE_WORDS) * BITS_PER_WORD
    for (let bits = marks[start]; bits; bits &= bits - 1) {
      const bit = 31 - Math.clz32(bits & -bits)
      const count = (tally[first + bit] ??= { pixels: 0, example: pixelAt(start % PLANE_WORDS) })
      count.pixels += end - start
    }
  }
}

/** Of a lane that is counted through all the quads of a block. The pixel is counted from the top left. */
function pixelOf([left, bottom]: number[], lane: number, height: number): [number, number] {
  const quad = lane >> 2
  const x = left + 2 * (quad % BATCH_SIDE) + (lane & 1)
  const row = bottom + 2 * Math.floor(quad / BATCH_SIDE) + ((lane >> 1) & 1)
  return [x, height - 1 - row]
}
