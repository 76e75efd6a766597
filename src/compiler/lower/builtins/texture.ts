// Sorts the arguments of every texture and image function into the one form that `MODES` describes.
import {
  FETCH,
  GATHER,
  IMAGE_ATOMIC,
  IMAGE_STORE,
  MODES,
  QUERY_LOD,
  SAMPLE,
  SAMPLE_GRAD,
  SAMPLE_LOD,
  SIZE,
  type Inst,
} from '../../../ir/ir.ts'
import { mapList, times } from '../../../ir/lists.ts'
import * as Op from '../../../ir/opcodes.ts'
import type { BuiltinCall } from '../../check/tree.ts'
import type { TextureKind, Type } from '../../check/types.ts'
import type { Context } from '../context.ts'
import { evaluate } from '../expressions.ts'
import { dispatch, handlesOf } from '../handles.ts'
import { bitsOf } from '../values.ts'
import { atomicOperands } from './atomics.ts'

interface Request {
  mode: number
  coordinates?: Inst[]
  layer?: Inst
  reference?: Inst
  lod?: Inst
  offset?: Inst[]
  extra?: Inst[]
}

const AXES = { '1D': 1, Buffer: 1, '2D': 2, '2DRect': 2, '3D': 3, Cube: 3 }
/** The channel of `SIZE` that counts levels or samples. */
const COUNT = 3

/** Gives the channels from `first` on. */
function issue(c: Context, type: Type, handle: Inst, request: Request, width: number, first = 0): Inst[] {
  const { b } = c
  const { mode, coordinates = [], layer, reference, lod, offset = [], extra = [] } = request
  const fixed = [...padded(coordinates), layer, reference, lod, ...padded(offset), ...extra]
  const op = type.kind === 'image' ? Op.Image : Op.Texture
  const build = (slot: number): Inst[] => {
    const args = mapList(fixed, (arg) => arg ?? b.int(0))
    const answer = b.add(op, args, slot * MODES + mode)
    return times(width, (i) => b.add(Op.Result, [answer], first + i))
  }
  return dispatch(c, width, handle, () => handlesOf(c, type), build)
}

const padded = ([s, t, r]: Inst[]): Inst[] => [s, t, r]

/** Splits a position into coordinates and a layer. */
function positioned(mode: number, { arrayed }: TextureKind, axes: number, position: Inst[]): Request {
  return { mode, coordinates: position.slice(0, axes), layer: arrayed ? position[axes] : undefined }
}

export function callTexture(c: Context, { name, args, type, at }: BuiltinCall): Inst[] {
  const { b } = c
  const sampler = args[0].type
  const kind = sampler.texture!
  const axes = AXES[kind.dimension]
  const [[handle], position, ...rest] = mapList(args, (arg) => evaluate(c, arg))
  const next = (): Inst[] => rest.shift() ?? []
  b.position = at
  if (name === 'textureSize') return issue(c, sampler, handle, { mode: SIZE, lod: position?.[0] }, type.size)
  if (name === 'textureQueryLevels' || name === 'textureSamples') {
    return issue(c, sampler, handle, { mode: SIZE }, 1, COUNT)
  }
  if (name === 'textureQueryLod')
    return issue(c, sampler, handle, { mode: QUERY_LOD, coordinates: position }, 2)

  const hasOffset = name.includes('Offset')
  if (name.startsWith('texelFetch')) {
    const request = positioned(FETCH, kind, axes, position)
    if (hasOffset) request.offset = rest.pop()
    request.lod = next()[0]
    return issue(c, sampler, handle, request, type.size)
  }

  if (name.startsWith('textureGather')) {
    const request = positioned(GATHER, kind, axes, position)
    if (kind.shadow) request.reference = next()[0]
    const offsets = hasOffset ? next() : []
    request.lod = next()[0]
    if (name !== 'textureGatherOffsets') return issue(c, sampler, handle, { ...request, offset: offsets }, 4)
    // Each offset gives the texel in the corner of its own footprint, which a gather lists last.
    return times(
      4,
      (i) => issue(c, sampler, handle, { ...request, offset: offsets.slice(2 * i, 2 * i + 2) }, 1, 3)[0],
    )
  }

  let point = position
  if (name.includes('Proj'))
    point = mapList(position.slice(0, -1), (value) => b.fdiv(value, position.at(-1)!))
  const request = positioned(c.unit.stage === 'fragment' ? SAMPLE : SAMPLE_LOD, kind, axes, point)
  // The reference follows the position, but is never before the third component. A cube array has no room for it.
  if (kind.shadow) request.reference = point[Math.max(axes + Number(kind.arrayed), 2)] ?? next()[0]
  if (name.includes('Lod')) Object.assign(request, { mode: SAMPLE_LOD, lod: next()[0] })
  if (name.includes('Grad'))
    Object.assign(request, { mode: SAMPLE_GRAD, extra: [...padded(next()), ...padded(next())] })
  if (hasOffset) request.offset = next()
  request.lod ??= next()[0]
  return issue(c, sampler, handle, request, type.size)
}

export function callImage(c: Context, { name, args: [image, ...args], type, at }: BuiltinCall): Inst[] {
  const [handle] = evaluate(c, image)
  if (name === 'imageSize') return issue(c, image.type, handle, { mode: SIZE }, type.size)
  if (name === 'imageSamples') return issue(c, image.type, handle, { mode: SIZE }, 1, COUNT)
  const kind = image.type.texture!
  // The faces of a cube image are addressed as layers.
  const isCube = kind.dimension === 'Cube'
  const layered = { ...kind, arrayed: kind.arrayed || isCube }
  const request = positioned(FETCH, layered, isCube ? 2 : AXES[kind.dimension], evaluate(c, args.shift()!))
  if (kind.multisample) request.lod = evaluate(c, args.shift()!)[0]
  if (name === 'imageStore') {
    const texel = evaluate(c, args[0])
    request.mode = IMAGE_STORE
    request.extra = image.type.scalar === 'float' ? mapList(texel, (value) => bitsOf(c.b, value)) : texel
  } else if (name !== 'imageLoad') {
    request.mode = IMAGE_ATOMIC
    request.extra = atomicOperands(c, name.slice('imageAtomic'.length), args)
  }
  c.b.position = at
  return issue(c, image.type, handle, request, type.size)
}
