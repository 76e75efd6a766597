import type { Demo, Draw, Image, Mesh } from './demo.ts'
import {
  add,
  cross,
  lookAt,
  multiply,
  normalize,
  orthographic,
  perspective,
  rotation,
  surface,
} from './geometry.ts'

const TAU = 2 * Math.PI
const SOLID = { vertex: 'knot.vert', fragment: 'knot.frag', cull: 'back' } as const
const CASTER = { vertex: 'knot.vert', cull: 'back' } as const

function trefoil(): Mesh {
  const path = (angle: number): number[] => {
    const radius = 0.95 + 0.42 * Math.cos(3 * angle)
    return [radius * Math.cos(2 * angle), radius * Math.sin(2 * angle), 0.5 * Math.sin(3 * angle)]
  }
  return surface(240, 28, (u, v) => {
    const centre = path(u * TAU)
    const ahead = normalize(add(path(u * TAU + 1e-4), centre, -1))
    const side = normalize(cross(ahead, [0, 0, 1]))
    const normal = add(add([0, 0, 0], side, Math.cos(v * TAU)), cross(side, ahead), Math.sin(v * TAU))
    return { position: add(centre, normal, 0.29), normal, uv: [u * 18, v * 2] }
  })
}

function paint(colorAt: (u: number, v: number) => number[]): Image {
  const side = 128
  const data = new Uint8Array(side * side * 4)
  for (let i = 0; i < side * side; i++)
    data.set(colorAt((i % side) / side, Math.floor(i / side) / side), i * 4)
  const sampling = { minFilter: 'linear-mipmap-linear', wrap: 'repeat', rows: 'bottom-first' } as const
  return { texture: { width: side, height: side, data, ...sampling } }
}

function stripes(u: number, v: number): number[] {
  const across = (u + v) % 1
  if (across % 0.5 < 0.07) return [255, 244, 224, 255]
  return across < 0.5 ? [240, 78, 70, 255] : [16, 150, 168, 255]
}

const tiles = (u: number, v: number): number[] =>
  u % 0.5 < 0.015 || v % 0.5 < 0.015
    ? [96, 100, 124, 0]
    : u < 0.5 === v < 0.5
      ? [168, 168, 186, 20]
      : [150, 151, 172, 20]

export const knot: Demo = {
  title: 'Knot',
  kind: 'Shadowed mesh',
  files: ['knot.frag', 'knot.vert'],
  start({ width, height }) {
    const [mesh, candy, paving] = [trefoil(), paint(stripes), paint(tiles)]
    const floor = surface(1, 1, (u, v) => ({
      position: [12 * u - 6, -1.7, 6 - 12 * v],
      normal: [0, 1, 0],
      uv: [u * 6, v * 6],
    }))
    const shadow: Image = { texture: { width: 512, height: 512, format: 'depth16', compare: 'lequal' } }
    const [eye, toLamp] = [[2.2, 2.6, 6.2], normalize([-0.55, 1, 0.5])]
    const camera = multiply(perspective(3, width / height, 1, 20), lookAt(eye, [0, -0.35, 0]))
    const lamp = multiply(orthographic(4, 1), lookAt(toLamp, [0, 0, 0]))

    return (values, time) => {
      const model = rotation(time * 0.4 - 1.2, -0.45)
      const scene = { ...values, camera, lamp, eye, toLamp, shadow }
      const draws: Draw[] = [
        { pipeline: SOLID, mesh, uniforms: { ...scene, model, pattern: candy } },
        { pipeline: SOLID, mesh: floor, uniforms: { ...scene, model: rotation(0, 0), pattern: paving } },
      ]
      return [
        { depth: shadow, draws: [{ pipeline: CASTER, mesh, uniforms: { ...values, model, camera: lamp } }] },
        { background: [0.055, 0.06, 0.1, 1], draws },
      ]
    }
  },
}
