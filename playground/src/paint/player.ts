// Plays a demo on an engine.
import type { ShaderFiles, Size, Values } from '../gallery/demo.ts'
import { DEMOS } from '../gallery/index.ts'
import type { Device } from './device.ts'
import { openSoftware } from './software.ts'
import { openWebGL } from './webgl.ts'

export type Engine = 'wasm' | 'threads' | 'interpreter' | 'webgl'

export interface Setup {
  demo: string
  files: ShaderFiles
  engine: Engine
  size: Size
}

export interface Frame {
  data: Uint8ClampedArray<ArrayBuffer>
  milliseconds: number
  label: string
}

export interface Player {
  frame: (values: Values) => Promise<Frame>
  dispose: () => void
}

export async function openPlayer(setup: Setup, firstValues: Values): Promise<Player> {
  const { size } = setup
  const device = await openDevice(setup, firstValues)
  const stepsFor = DEMOS[setup.demo].start(size)
  return {
    async frame(values) {
      const steps = stepsFor({ ...values, resolution: [size.width, size.height] })
      const start = performance.now()
      const data = await device.frame(steps)
      return { data, milliseconds: performance.now() - start, label: device.label }
    },
    dispose: device.dispose,
  }
}

async function openDevice(setup: Setup, values: Values): Promise<Device> {
  const { files, engine, size } = setup
  if (engine !== 'webgl') return openSoftware(files, size, engine === 'threads' ? {} : { engine, threads: 1 })
  // On a GPU an endless loop can freeze the whole screen. Here, in a small trial, it only throws.
  const trial = await openPlayer({ ...setup, engine: 'wasm', size: { width: 32, height: 18 } }, values)
  await trial.frame(values).finally(trial.dispose)
  return openWebGL(files, size)
}
