// Builds the code of a `Texture` or `Image` op: finds the levels to read, and has them filtered.
import type { Builder } from '../../ir/builder.ts'
import {
  FETCH,
  GATHER,
  IMAGE_STORE,
  QUERY_LOD,
  SAMPLE_GRAD,
  SAMPLE_LOD,
  SIZE,
  type Inst,
} from '../../ir/ir.ts'
import { clamp, nearestInt } from '../../ir/math.ts'
import * as Op from '../../ir/opcodes.ts'
import type { KernelBuilder } from '../builder.ts'
import type { Sampler } from '../shader/expand.ts'
import { compare } from './compare.ts'
import { projectOnCube } from './cube.ts'
import { anisotropicFootprint, gradientsOf, levelOfScale, squaredScale, type Footprint } from './detail.ts'
import { filterLinear, filterNearest, gatherChannel, type Lookup } from './filter.ts'
import {
  field,
  FLOAT_SIZES,
  isCube,
  LEVELS,
  MAX_LOD,
  MIN_LOD,
  RECORD_BYTES,
  recordOf,
  type Shape,
} from './levels.ts'
import { mix } from './mix.ts'
import type { Sampling, Wrap } from './sampling.ts'
import { accessTexel, sizeOf } from './texels.ts'

/** All that a sampler's code depends on. */
interface State extends Shape, Sampler {
  wrap: Wrap[]
  /** `nearest` or `linear`: within a level when it shrinks and when it grows, and between levels if there are any. */
  minify: string
  magnify: string
  between: string | undefined
  isAnisotropic: boolean
  compare: Sampling['compare']
  apronRepeats: boolean
}

export const CLAMPED: Wrap[] = ['clamp-to-edge', 'clamp-to-edge', 'clamp-to-edge']

export function createSampler(
  { kind, format, samples }: Shape,
  sampling: Sampling,
  apronRepeats = false,
): Sampler {
  const [minify, , mipmap] = sampling.minFilter.split('-')
  const between = sampling.maxLevel > sampling.baseLevel ? mipmap : undefined
  const state: State = {
    build: buildAccess,
    kind,
    format,
    samples,
    wrap: isCube(kind) ? CLAMPED : sampling.wrap,
    minify,
    magnify: sampling.magFilter,
    between,
    isAnisotropic: !!between && sampling.anisotropy > 1,
    compare: sampling.compare,
    apronRepeats: apronRepeats && !isCube(kind),
  }
  return state
}

function buildAccess(
  this: State,
  ...[b, descriptor, type, mode, args, active]: Parameters<Sampler['build']>
): Inst[] {
  if (mode === SIZE) return sizeOf(b, this, descriptor, args[5])
  if (mode === FETCH || mode >= IMAGE_STORE)
    return accessTexel(b, this, descriptor, /image/.test(type), mode, args, active)
  return sample(b, this, descriptor, type, mode, args)
}

function sample(
  b: KernelBuilder,
  state: State,
  record: Inst,
  type: string,
  mode: number,
  args: Inst[],
): Inst[] {
  const { kind, format, wrap, minify, magnify, between } = state
  const [, , , layer, reference, lod] = args
  const vector = (start: number): Inst[] => {
    const parts = args.slice(start, start + (kind === '3d' || isCube(kind) ? 3 : 2))
    return /Rect/.test(type) ? parts.map((x, axis) => b.fdiv(x, field(b, record, FLOAT_SIZES + axis))) : parts
  }
  const lookup: Lookup = {
    format,
    wrap,
    coordinates: vector(0),
    offsets: args.slice(6, 9),
    slice: kind.endsWith('array') ? firstSliceOf(b, record, layer, isCube(kind) ? 6 : 1) : b.int(0),
    compare: /Shadow/.test(type) ? comparison(b, state, reference) : undefined,
    apronRepeats: state.apronRepeats,
    isPlainImage: format.isBytes && !between && !isCube(kind),
  }
  const isAnisotropic = state.isAnisotropic && mode !== SAMPLE_LOD
  let gradients = mode === SAMPLE_GRAD ? [vector(9), vector(12)] : undefined
  if (isAnisotropic || isCube(kind)) gradients ??= gradientsOf(b, lookup.coordinates)
  if (isCube(kind)) {
    const { face, coordinates, derive } = projectOnCube(b, lookup.coordinates)
    Object.assign(lookup, { coordinates, slice: b.iadd(lookup.slice, face) })
    gradients = gradients!.map(derive)
  }
  if (mode === GATHER) return gatherChannel(b, lookup, record, lookup.compare ? 0 : lod.imm & 3)

  // What a filter does not need of this falls away as dead code.
  const footprint = isAnisotropic ? anisotropicFootprint(b, record, gradients!) : undefined
  const scale = footprint?.squaredScale ?? squaredScale(b, record, lookup.coordinates, gradients)
  let detail = mode === SAMPLE_LOD ? lod : levelOfScale(b, scale, mode !== SAMPLE_GRAD)
  if (mode !== SAMPLE_LOD && lod !== b.int(0)) detail = b.fadd(detail, lod)
  const [low, high] = [MIN_LOD, MAX_LOD].map((word) => field(b, record, word))
  const last = b.itof(b.isub(field(b, record, LEVELS), 1))
  let level = between ? clamp(b, detail, clamp(b, low, 0, last), clamp(b, high, 0, last)) : b.int(0)
  if (between === 'nearest') level = b.fabs(b.fceil(b.fsub(level, 0.5)))
  if (mode === QUERY_LOD) return [level, detail]

  if (minify !== magnify) {
    const shrinks = b.flt(0, clamp(b, detail, low, high))
    lookup.sharp = minify === 'nearest' ? shrinks : b.not(shrinks)
  }
  const tap = (coordinates: Inst[]): Inst[] =>
    filterLevels(b, state, { ...lookup, coordinates }, record, level)
  return footprint ? averageTaps(b, footprint, lookup.coordinates, tap) : tap(lookup.coordinates)
}

/** A layer is rounded and clamped, never blended. */
function firstSliceOf(b: Builder, record: Inst, layer: Inst, faces: number): Inst {
  const last = b.fsub(b.fdiv(field(b, record, FLOAT_SIZES + 2), faces), 1)
  return b.imul(nearestInt(b, clamp(b, layer, 0, last)), faces)
}

function comparison(b: Builder, state: State, given: Inst): (depth: Inst) => Inst {
  const reference = state.format.bits[0] < 32 ? clamp(b, given, 0, 1) : given
  return (depth) => b.and(compare(b, state.compare!, reference, depth), b.float(1))
}

function filterLevels(b: KernelBuilder, state: State, lookup: Lookup, base: Inst, level: Inst): Inst[] {
  const filter = state.minify === 'linear' || state.magnify === 'linear' ? filterLinear : filterNearest
  const floor = state.between === 'linear' ? b.ffloor(level) : level
  const record = recordOf(b, base, nearestInt(b, floor))
  const sharper = filter(b, lookup, record)
  if (floor === level) return sharper

  const weight = b.fsub(level, floor)
  const needsMore = b.flt(0, weight)
  const results = sharper.map((channel) => b.variable(channel))
  const current = (): Inst[] => results.map((result) => b.get(result))
  // A weight of 0 leaves bytes as they are, so those need no mask. It would make NaN of an infinite float.
  b.if(state.format.isBytes ? b.emit(Op.Any, 1, needsMore) : needsMore, () => {
    const softer = filter(b, lookup, b.iadd(record, RECORD_BYTES))
    mix(b, current(), softer, weight).forEach((channel, i) => b.set(results[i], channel))
  })
  return current()
}

function averageTaps(
  b: Builder,
  { taps, step }: Footprint,
  centre: Inst[],
  tap: (at: Inst[]) => Inst[],
): Inst[] {
  const sums = [0, 1, 2, 3].map(() => b.variable())
  const end = b.fmul(b.fsub(taps, 1), 0.5)
  const place = b.variable(b.fneg(end))
  const loop = b.open(Op.Loop, [], 1)
  const at = b.get(place)
  tap(centre.map((x, axis) => b.fadd(x, b.fmul(step[axis], at)))).forEach((channel, i) =>
    b.set(sums[i], b.fadd(b.get(sums[i]), channel)),
  )
  b.set(place, b.fadd(at, 1))
  b.break(loop, b.fle(end, at))
  b.close()
  return sums.map((sum) => b.fdiv(b.get(sum), taps))
}
