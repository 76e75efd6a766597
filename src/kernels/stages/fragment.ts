// The kernel that shades fragments and writes them to the target. It comes in three forms with the same arithmetic: one takes
// the quads that the scan kernel queued, one walks broad triangles in blocks, and one walks a whole tile of a single triangle.
import type { Inst } from '../../ir/ir.ts'
import { clamp } from '../../ir/math.ts'
import type { Reflection } from '../../ir/module.ts'
import * as Op from '../../ir/opcodes.ts'
import { QUAD_BYTES } from '../batch.ts'
import { forEachQuad, type KernelBuilder } from '../builder.ts'
import { forEachBlock, pixelsOf, withinRectangle, type Quads } from '../draw/blocks.ts'
import { depthRangeOf, DRAW, rowsOf, type DrawKernel, type PixelState } from '../draw/record.ts'
import type { Varyings } from '../draw/varyings.ts'
import { sampleOffsets, SUBPIXELS } from '../draw/window.ts'
import { prepareColorWrite } from '../output/blend.ts'
import { sampleCounter, testDepthStencil } from '../output/depth-stencil.ts'
import { walkBlocks } from '../raster/broad.ts'
import type { Primitives } from '../raster/corners.ts'
import {
  atSample,
  DEPTH,
  depthAt,
  FACING,
  interpolator,
  QUAD_SAMPLE,
  QUAD_TRIANGLE,
  QUAD_X,
  QUAD_Y,
  RECIPROCAL_W,
  reserveHandover,
  type Interpolator,
} from '../raster/planes.ts'
import { firstSidesOf, forEachOutline } from '../raster/set-up.ts'
import { colorAt, expandShader, slotTable, type BoundShader, type ShaderResult } from '../shader/expand.ts'

/** A batch of quads, as each form of the kernel finds it. */
interface Batch {
  quads: Quads
  triangle: Inst
  /** As `coverageOf` gives it. */
  coverage: Inst
  /** The lanes that are real pixels of the triangle. */
  live: Inst
  /** The sample that is shaded, where each is. */
  sample: Inst
  planes: Interpolator
}

export interface FragmentState extends PixelState {
  shader: BoundShader
  words: Varyings['words']
  /** What `axesOf` would give for every triangle that the kernel sees, as far as that is known. */
  axes: string
}

type FragmentKernel = FragmentState & DrawKernel

export function buildQueueKernel(b: KernelBuilder, state: FragmentState): void {
  const draw = { ...state, record: b.argument(0) }
  const handover = reserveHandover(b, state)
  const end = b.load(handover.end)
  const counter = sampleCounter(b, { ...draw, counts: draw.counts && !draw.early })

  b.if(b.ilt(handover.queue, end), () => {
    forEachQuad(b, handover.queue, end, QUAD_BYTES, (entry) => {
      const quads = { x: b.load(entry, QUAD_X), y: b.load(entry, QUAD_Y) }
      const batch = batchOf(
        b,
        draw,
        b.load(entry, QUAD_TRIANGLE),
        quads,
        b.emit(Op.LoadQuad, handover.toCoverage, entry),
      )
      if (draw.perSample) batch.sample = b.load(entry, QUAD_SAMPLE)
      const write = prepareWrites(b, draw, batch)
      // Two triangles of a batch may meet in a quad.
      b.ordered(b.iadd(b.shl(quads.y, 16), quads.x), () => write(counter.count))
    })
  })
  counter.report()
}

/** Not for a draw that counts samples or shades each. Unless it `shades`, its `shader` is not read, and may be missing. */
export function buildBlockKernel(b: KernelBuilder, state: FragmentState & Primitives): void {
  const draw = { ...state, record: b.argument(0) }
  forEachOutline(b, draw, reserveHandover(b, state), (outline) =>
    walkBlocks(b, draw, outline, (quads, coverage) =>
      prepareWrites(b, draw, batchOf(b, draw, outline.setUp, quads, coverage))(),
    ),
  )
}

/** For one sample to a pixel, and no depth or stencil test. */
export function buildTileKernel(b: KernelBuilder, state: FragmentState): void {
  const draw = { ...state, record: b.argument(0) }
  const triangle = reserveHandover(b, state).triangles
  const sides = firstSidesOf(b)
  forEachBlock(b, sides, (quads) => {
    const batch = batchOf(b, draw, triangle, quads, b.int(-1))
    prepareWrites(b, draw, { ...batch, live: withinRectangle(b, quads, sides) })()
  })
}

const batchOf = (
  b: KernelBuilder,
  draw: FragmentKernel,
  triangle: Inst,
  quads: Quads,
  coverage: Inst,
): Batch => ({
  quads,
  triangle,
  coverage,
  live: draw.samples > 1 ? b.ilt(0, b.and(coverage, 15)) : coverage,
  sample: b.int(0),
  planes: interpolator(b, draw, triangle, quads, draw.axes),
})

/** Runs the shader. The function that it gives does all that touches the target. */
function prepareWrites(
  b: KernelBuilder,
  draw: FragmentKernel,
  batch: Batch,
): (count?: (passed: Inst) => void) => void {
  const { reflection } = draw.shader.layout.shader
  const { state, samples } = draw
  const { quads, planes } = batch
  const result = shade(b, draw, batch)
  const builtin = (name: string): Inst | undefined => result.outputs[reflection.builtins[name]]

  const blendColor = [0, 4, 8, 12].map((offset) => b.load(draw.record, DRAW.blendColor + offset))
  const colors = draw.formats.map((format, location) => {
    // `gl_FragColor` goes to every target.
    const channels = colorAt(
      b,
      reflection,
      result.outputs,
      reflection.outputs[0]?.name === 'gl_FragColor' ? 0 : location,
    )
    return (
      format &&
      channels &&
      state.colorMask.includes(true) &&
      prepareColorWrite(b, { ...state, format, channels, blendColor })
    )
  })
  const alpha = state.alphaToCoverage ? colorAt(b, reflection, result.outputs, 0)?.[3] : undefined
  const ownDepth = builtin('gl_FragDepth')

  return (count) =>
    sampleOffsets(samples).forEach((_, sample) => {
      const has = (bits: Inst): Inst => b.ishr(b.shl(bits, 31 - sample), 31)
      let covered = b.and(
        samples > 1 ? has(batch.coverage) : batch.coverage,
        result.discards ? result.live : -1,
      )
      if (samples > 1) {
        covered = b.and(covered, has(builtin('gl_SampleMask') ?? b.int(-1)))
        covered = b.and(covered, has(b.int(state.sampleMask ?? -1)))
        if (alpha) covered = b.and(covered, b.flt((sample + 0.5) / samples, alpha))
      }
      if (!draw.early) {
        const distances = atSample(b, draw, planes.centre, sample)
        const depth = ownDepth ? clamp(b, ownDepth, 0, 1) : depthAt(b, draw, planes.plane(DEPTH), distances)
        covered = testDepthStencil(b, draw, {
          quads,
          sample,
          covered,
          depth,
          isFront: b.load(batch.triangle, FACING),
        })
        count?.(covered)
      }
      colors.forEach((write, location) => write && write(rowsOf(b, draw, location, quads, sample), covered))
    })
}

function shade(b: KernelBuilder, draw: FragmentKernel, batch: Batch): ShaderResult {
  const { reflection } = draw.shader.layout.shader
  const { planes, coverage, sample } = batch
  const offsets = sampleOffsets(draw.samples)
  const moved = (offset: Inst[]): Inst[] => planes.centre.map((centre, axis) => b.fadd(centre, offset[axis]))
  /** The offset of the first sample that is picked. */
  const offsetWhere = (picked: (index: number) => Inst): Inst[] =>
    [0, 1].map((axis) =>
      offsets.reduceRight(
        (other, offset, index) => b.select(picked(index), b.float(offset[axis] / SUBPIXELS), other),
        b.int(0),
      ),
    )
  const offsetOf = (index: Inst): Inst[] => offsetWhere((other) => b.ieq(index, other))
  const centroid = (): Inst[] => {
    if (draw.samples === 1) return planes.centre
    const isPartial = b.ult(coverage, 0xf0)
    return moved(offsetWhere((index) => b.and(isPartial, b.ilt(0, b.and(coverage, 16 << index)))))
  }

  const ownOffset = draw.perSample ? offsetOf(sample) : [b.int(0), b.int(0)]
  const own = draw.perSample ? moved(ownOffset) : planes.centre
  const inPixel = ownOffset.map((offset) => b.fadd(offset, 0.5))
  const { input } = slotTable(b, reflection, {
    gl_FragCoord: [
      ...pixelsOf(b, batch.quads).map((pixel, axis) => b.fadd(b.itof(pixel), inPixel[axis])),
      planes.at(DEPTH, own),
      planes.at(RECIPROCAL_W, own),
    ],
    gl_FrontFacing: [b.load(batch.triangle, FACING)],
    gl_DepthRange: depthRangeOf(b, draw.record),
    gl_HelperInvocation: [b.not(batch.live)],
    gl_SampleID: [sample],
    gl_SamplePosition: inPixel,
    gl_SampleMaskIn: [b.and(coverage, 2 ** draw.samples - 1)],
    gl_NumSamples: [b.int(draw.samples)],
  })

  return expandShader(b, {
    ...draw.shader,
    record: (builder) => builder.load(builder.argument(0), DRAW.fragment),
    live: batch.live,
    input(slot) {
      const word = draw.words[slot]
      if (word === undefined) return input(slot)
      return planes.at(
        word,
        !draw.perSample && samplingOf(reflection, slot) === 'centroid' ? centroid() : own,
      )
    },
    expand(_, op, args, imm) {
      if (op === Op.SampleOffset) return offsetOf(args[0])[imm]
      return op === Op.Interpolate
        ? planes.at(draw.words[imm]!, args.length ? moved(args) : centroid())
        : undefined
    },
  })
}

const samplingOf = ({ inputs }: Reflection, slot: number): string | undefined =>
  inputs.findLast((input) => input.slot <= slot)?.sampling
