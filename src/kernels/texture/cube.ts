// Finds the face that a direction points at: in a kernel for sampling, and here for the aprons.
import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'

/** For each face, the axes along which s and t grow, with x, y and z counted from 1 and a sign. */
const FACE_AXES = [
  [-3, -2],
  [3, -2],
  [1, 3],
  [1, -3],
  [1, -2],
  [-1, -2],
]

/** Takes a texel just past one edge of a face, and gives the column, row and face that lie there. */
export function acrossEdge(side: number, texel: number[], face: number): number[] {
  // Counted in half texels from the cube's centre, and bent round the edge.
  const direction = [0, 0, 0]
  direction[face >> 1] = face & 1 ? 1 - side : side - 1
  FACE_AXES[face].forEach(
    (axis, i) => (direction[Math.abs(axis) - 1] = Math.sign(axis) * (2 * texel[i] + 1 - side)),
  )
  const major = direction.findIndex((part) => Math.abs(part) > side)
  const next = 2 * major + +(direction[major] < 0)
  return [
    ...FACE_AXES[next].map((axis) => (Math.sign(axis) * direction[Math.abs(axis) - 1] + side - 1) / 2),
    next,
  ]
}

export interface FacePoint {
  face: Inst
  /** s and t, from 0 to 1. */
  coordinates: Inst[]
  /** Turns a derivative of the direction into that of s and t. */
  derive: (change: Inst[]) => Inst[]
}

export function projectOnCube(b: Builder, direction: Inst[]): FacePoint {
  const [sizeX, sizeY, sizeZ] = direction.map((part) => b.fabs(part))
  const isZ = b.fle(b.fmax(sizeX, sizeY), sizeZ)
  const isY = b.andNot(b.fle(sizeX, sizeY), isZ)
  const along = ([x, y, z]: Inst[]): Inst => b.select(isZ, z, b.select(isY, y, x))
  const sign = b.and(along(direction), 1 << 31)
  /** `FACE_AXES` as selects, and then the distance towards the face. */
  const onFace = ([x, y, z]: Inst[]): Inst[] => [
    b.xor(b.select(b.or(isY, isZ), x, b.fneg(z)), b.andNot(sign, isY)),
    b.select(isY, b.xor(z, sign), b.fneg(y)),
    b.xor(along([x, y, z]), sign),
  ]
  const [s, t, distance] = onFace(direction)
  const scale = b.fdiv(0.5, distance)
  const centred = [s, t].map((part) => b.fmul(part, scale))
  return {
    face: b.or(b.or(b.and(isY, 2), b.and(isZ, 4)), b.ushr(sign, 31)),
    coordinates: centred.map((part) => b.fadd(part, 0.5)),
    derive(change) {
      const turned = onFace(change)
      const twice = b.fadd(turned[2], turned[2])
      return centred.map((part, i) => b.fmul(b.fsub(turned[i], b.fmul(part, twice)), scale))
    },
  }
}
