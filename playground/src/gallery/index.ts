import { render } from 'unplugin-softshade/runtime'
import type { Demo, Inputs, Moment } from './demo.ts'
import { FILES } from './files.ts'
import { knot } from './knot.ts'
import { initialValues } from './settings.ts'

/** The moment that still pictures show, and at which a demo starts. */
export const POSTER: Moment = { time: 4, delta: 1 / 60, frame: 0, mouse: [0, 0, 0, 0] }

export const posterInputs = (demo: string): Inputs => ({
  ...POSTER,
  controls: initialValues(DEMOS[demo].files.map((name) => FILES[name])),
})

const effect = (title: string, kind: string, file: string): Demo => ({
  title,
  kind,
  files: [file],
  start: () => (uniforms) => [{ render: file, uniforms }],
})

const halftone: Demo = {
  title: 'Halftone',
  kind: 'Image filter',
  files: ['halftone.frag'],
  start({ width, height }) {
    const uniforms = { ...posterInputs('dusk').controls, time: POSTER.time, resolution: [width, height] }
    const photo = { texture: render(FILES['dusk.frag'].shader, { width, height, uniforms }) }
    return (values) => [{ render: 'halftone.frag', uniforms: { ...values, photo } }]
  },
}

const attractor: Demo = {
  title: 'Attractor',
  kind: 'Compute',
  files: ['attractor.comp', 'develop.frag'],
  start({ width, height }) {
    const Tally = { bytes: width * height * 12 }
    const groups = Math.ceil((width * height) / 600)
    return (values) => [
      { dispatch: 'attractor.comp', groups, uniforms: { ...values, Tally } },
      { render: 'develop.frag', uniforms: { ...values, Tally } },
    ]
  },
}

export const DEMOS: Record<string, Demo> = {
  dusk: effect('Dusk', 'Noise', 'dusk.frag'),
  silk: effect('Silk', 'Domain warp', 'silk.frag'),
  mercury: effect('Mercury', 'Ray marching', 'mercury.frag'),
  julia: effect('Julia', 'Fractal', 'julia.frag'),
  halftone,
  knot,
  attractor,
}
