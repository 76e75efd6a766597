// Plays a demo on an engine.
import type { Inputs, ShaderFiles, Size, Step } from '../gallery/demo.ts'
import { DEMOS } from '../gallery/index.ts'
import { suppliedValues } from '../gallery/supplied.ts'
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

/** All that a frame depends on. */
export interface FrameRequest {
  setup: Setup
  inputs: Inputs
}

export interface Frame {
  data: Uint8ClampedArray<ArrayBuffer>
  milliseconds: number
  label: string
}

export interface Player {
  frame: (inputs: Inputs) => Promise<Frame>
  dispose: () => void
}

export function stepsOf({ demo, files, size }: Setup): (inputs: Inputs) => Step[] {
  const stepsFor = DEMOS[demo].start(size)
  const own = DEMOS[demo].files.map((name) => files[name])
  return (inputs) => stepsFor({ ...inputs.controls, ...suppliedValues(own, inputs, size) }, inputs.time)
}

export async function openPlayer(setup: Setup): Promise<Player> {
  const { files, engine, size } = setup
  if (engine === 'webgl') return afterTrials(setup, playOn(openWebGL(files, size), setup))
  return playOn(await openSoftware(files, size, engine === 'threads' ? {} : { engine, threads: 1 }), setup)
}

function playOn(device: Device, setup: Setup): Player {
  const stepsFor = stepsOf(setup)
  return {
    async frame(inputs) {
      const steps = stepsFor(inputs)
      const start = performance.now()
      const data = await device.frame(steps)
      return { data, milliseconds: performance.now() - start, label: device.label }
    },
    dispose: device.dispose,
  }
}

/**
 * On a GPU an endless loop freezes the page, and on the CPU it only throws. Any one pixel may have it, so the CPU draws
 * the whole frame first. It skips that only where nothing but the clock has changed, and every loop is known to end.
 */
async function afterTrials(setup: Setup, player: Player): Promise<Player> {
  const trial = await openPlayer({ ...setup, engine: 'wasm' })
  const mayNotEnd = Object.values(setup.files).some((file) => file.mayNotEnd)
  let passed: string | undefined
  return {
    async frame(inputs) {
      const given = JSON.stringify([inputs.controls, inputs.mouse])
      if (mayNotEnd || given !== passed) await trial.frame(inputs)
      passed = given
      return player.frame(inputs)
    },
    dispose() {
      trial.dispose()
      player.dispose()
    },
  }
}
