// Probes a pixel of a frame. It has a worker of its own, so that the picture never waits for it.
import { compile } from 'unplugin-softshade/compiler'
import type { PixelProbe } from 'unplugin-softshade/probe'
import { compileOptions, inputOf } from '../draft.ts'
import type { ShaderFile } from '../gallery/demo.ts'
import { answer } from '../remote.ts'
import { stepsOf, type FrameRequest } from './player.ts'
import { openSoftware } from './software.ts'

export interface ProbeRequest extends FrameRequest {
  pixel: [x: number, y: number]
}

function withProbe(name: string, file: ShaderFile): ShaderFile {
  const { text, shader } = file
  const draft = { name, text, stage: shader.reflection.stage }
  return { ...file, shader: compile(inputOf(draft), { ...compileOptions(draft), probe: true }).shader! }
}

answer(async ({ setup, inputs, pixel }: ProbeRequest): Promise<PixelProbe> => {
  const files = Object.entries(setup.files).map(([name, file]) => [name, withProbe(name, file)])
  const device = await openSoftware(Object.fromEntries(files), setup.size, { threads: 1 })
  try {
    return device.probe(stepsOf(setup)(inputs), pixel)
  } finally {
    device.dispose()
  }
})
