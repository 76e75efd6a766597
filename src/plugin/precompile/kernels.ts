// A shader's kernels, made at build time by the generators that the runtime uses.
import { SAMPLE, SAMPLE_GRAD, SAMPLE_LOD } from '../../ir/ir.ts'
import type { Shader } from '../../ir/module.ts'
import type { Engine } from '../../kernels/engine.ts'
import { portableWasm } from '../../kernels/engines/wasm/index.ts'
import { makeKernel, type MadeKernel } from '../../kernels/make.ts'
import { unsetSample, type Sampler } from '../../kernels/shader/expand.ts'
import { layoutOf, type Layout } from '../../kernels/shader/layout.ts'
import { buildRenderKernel, checkOutput } from '../../kernels/stages/render.ts'
import { formatOf } from '../../kernels/texture/formats.ts'
import { field, SAMPLES } from '../../kernels/texture/levels.ts'
import { paintMipmap } from '../../kernels/texture/mipmaps.ts'
import { buildPaintKernel } from '../../kernels/texture/paint.ts'
import { createSampler } from '../../kernels/texture/sampler.ts'
import type { Sampling } from '../../kernels/texture/sampling.ts'

export type WasmKernel = MadeKernel<Uint8Array>

export interface Kernels {
  layout: Layout
  /** By texture slot, for each `sampler2D` that the shader reads. */
  samplings: (Sampling | undefined)[]
  render: WasmKernel
  /** Only if a sampler has mipmaps. */
  mipmap?: WasmKernel
}

export const hasMipmaps = (sampling: Sampling | undefined): boolean => !!sampling?.maxLevel

/**
 * The runtime makes another kernel when a sampler is unset, and here one kernel serves both cases. The stub then binds
 * a black texel, which filters to the same colour. The other ops must be told, by its count of samples being 0.
 */
function optionalSampler(sampling: Sampling): Sampler {
  const sampler = createSampler({ kind: '2d', format: formatOf('rgba8'), samples: 1 }, sampling)
  return {
    build(b, descriptor, type, mode, args, active) {
      const channels = sampler.build(b, descriptor, type, mode, args, active)
      if ([SAMPLE, SAMPLE_LOD, SAMPLE_GRAD].includes(mode)) return channels
      const isUnset = b.ieq(field(b, descriptor, SAMPLES), 0)
      const unset = unsetSample(b, type, mode)
      return channels.map((channel, i) => b.select(isUnset, unset[i], channel))
    },
  }
}

/** Throws the reason if the shader cannot be drawn by itself. */
export function makeKernels(
  shader: Shader,
  samplingFor: (uniform: string) => Sampling,
  engine: Engine<Uint8Array> = portableWasm,
): Kernels {
  const layout = layoutOf(shader, 'fragment')
  checkOutput(shader)
  const buffered = shader.reflection.blocks.find(({ kind, used }) => kind !== 'uniform' && used)
  if (buffered)
    throw new TypeError(`Block \`${buffered.name}\` of ${shader.name} needs a buffer, and so the runtime.`)

  const samplings = layout.slots.map(({ name, type, used }) =>
    used && type === 'sampler2D' ? samplingFor(name) : undefined,
  )
  const samplers = samplings.map((sampling) => sampling && optionalSampler(sampling))
  const render = makeKernel(
    { name: shader.name, build: (b) => buildRenderKernel(b, { layout, samplers }) },
    engine,
  )
  if (!samplings.some(hasMipmaps)) return { layout, samplings, render }
  const paint = paintMipmap(formatOf('rgba8'), 2)
  const mipmap = makeKernel({ name: 'mipmap', build: (b) => buildPaintKernel(b, paint) }, portableWasm)
  return { layout, samplings, render, mipmap }
}
