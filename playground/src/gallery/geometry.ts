// Vectors, column-major matrices and meshes.
import type { Mesh } from './demo.ts'

type Vector = number[]

export const add = (a: Vector, b: Vector, scale = 1): Vector => a.map((value, i) => value + b[i] * scale)
const dot = (a: Vector, b: Vector): number => a.reduce((sum, value, i) => sum + value * b[i], 0)
export const normalize = (a: Vector): Vector => a.map((value) => value / Math.hypot(...a))
export const cross = (a: Vector, b: Vector): Vector =>
  [1, 2, 0].map((i) => a[i] * b[(i + 1) % 3] - a[(i + 1) % 3] * b[i])

export const multiply = (a: number[], b: number[]): number[] =>
  a.map((_, i) => [0, 1, 2, 3].reduce((sum, k) => sum + a[k * 4 + (i & 3)] * b[(i & ~3) + k], 0))

/** Turns about the y axis after tilting about x. */
export function rotation(turn: number, tilt: number): number[] {
  const [c, s, tc, ts] = [Math.cos(turn), Math.sin(turn), Math.cos(tilt), Math.sin(tilt)]
  return [c, 0, -s, 0, s * ts, tc, c * ts, 0, s * tc, -ts, c * tc, 0, 0, 0, 0, 1]
}

export function lookAt(eye: Vector, target: Vector): number[] {
  const back = normalize(add(eye, target, -1))
  const right = normalize(cross([0, 1, 0], back))
  const axes = [right, cross(back, right), back]
  const columns = [0, 1, 2].flatMap((i) => [...axes.map((axis) => axis[i]), 0])
  return [...columns, ...axes.map((axis) => -dot(axis, eye)), 1]
}

export function perspective(zoom: number, aspect: number, near: number, far: number): number[] {
  const [scale, shift] = [(near + far) / (near - far), (2 * near * far) / (near - far)]
  return [zoom / aspect, 0, 0, 0, 0, zoom, 0, 0, 0, 0, scale, -1, 0, 0, shift, 0]
}

/** Shows a cube that reaches `reach` from a point `away` ahead. */
export function orthographic(reach: number, away: number): number[] {
  return [1 / reach, 0, 0, 0, 0, 1 / reach, 0, 0, 0, 0, -1 / reach, 0, 0, 0, -away / reach, 1]
}

/** A grid of quads. `vertexAt` takes two numbers from 0 to 1. */
export function surface(
  columns: number,
  rows: number,
  vertexAt: (u: number, v: number) => Record<string, Vector>,
): Mesh {
  const vertices: Record<string, Vector>[] = []
  const indices: number[] = []
  for (let row = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++) {
      const here = vertices.push(vertexAt(column / columns, row / rows)) - 1
      const above = here + columns + 1
      if (row < rows && column < columns) indices.push(here, here + 1, above + 1, here, above + 1, above)
    }
  }
  const attributes = Object.entries(vertices[0]).map(([name, { length }]) => [
    name,
    { data: new Float32Array(vertices.flatMap((vertex) => vertex[name])), size: length },
  ])
  return { attributes: Object.fromEntries(attributes), indices: new Uint16Array(indices) }
}
