// Writes the JavaScript of a shader's `Program`, which the stub runs: see runtime/stub/render.ts.
//
// Its memory is laid out here, once: the call, the kernels' data, the shader's record, its blocks, and scratch memory.
// The stub puts the pixels and the textures after those.
import { roundUp } from '../../kernels/align.ts'
import {
  numbersExpected,
  UNIFORM_VALUES,
  type Destination,
  type Layout,
} from '../../kernels/shader/layout.ts'
import { literal } from '../output/module.ts'
import { hasMipmaps, type Kernels, type WasmKernel } from './kernels.ts'

/** The name under which a module imports the stub. */
export const STUB = '$stub'

const ALIGNMENT = 64
const CALL_BYTES = 64

interface Addresses {
  /** Of each kernel's data. */
  data: Map<WasmKernel, number>
  record: number
  blocks: number[]
  scratch: number
  free: number
}

function placeAll(layout: Layout, kernels: WasmKernel[]): Addresses {
  let end = CALL_BYTES
  const take = (bytes: number): number => {
    const address = end
    end += roundUp(bytes || 1, ALIGNMENT)
    return address
  }
  const data = new Map(kernels.map((kernel) => [kernel, take(kernel.data.length * 4)]))
  const record = take(layout.bytes)
  const blocks = layout.shader.reflection.blocks.map(({ byteLength }) => take(byteLength))
  const scratch = take(Math.max(...kernels.map(({ scratchBytes }) => scratchBytes)))
  return { data, record, blocks, scratch, free: end }
}

/** Up to the last that is not zero. */
function firstWords(layout: Layout, { data, record, blocks, scratch }: Addresses): number[] {
  const words = new Int32Array(scratch / 4)
  for (const [kernel, address] of data) words.set(kernel.data, address / 4)
  blocks.forEach((address, index) => (words[(record + layout.blocks + index * 8) / 4] = address))
  return [...words.subarray(0, words.findLastIndex(Boolean) + 1)]
}

/** An object with members that are data, and others that are given as code. */
function object(data: object, code: Record<string, string>): string {
  const members = Object.entries(code).map(([name, value]) => `${name}:${value}`)
  return `{${[literal(data).slice(1, -1), ...members].filter(Boolean).join(',')}}`
}

/** Where a name's value goes, and which of the stub's functions writes it. */
function emitPlace(layout: Layout, destination: Destination | number, addresses: Addresses): string {
  const place = (write: string, data: object): string => object(data, { write: `${STUB}.${write}` })
  const blockPlace = (index: number): object => {
    const { name, byteLength } = layout.shader.reflection.blocks[index]
    return { name, byteLength, address: addresses.blocks[index] }
  }
  if (typeof destination === 'number') return place('writeBlock', blockPlace(destination))

  const { block, columns, rows, base } = destination
  const { type, size, array, offset, arrayStride, matrixStride, rowMajor } = destination.field
  const field = { type, size, array, offset, arrayStride, matrixStride, rowMajor }
  if (!rows) return place(type === 'sampler2D' ? 'writeImages' : 'refuseTexture', { field, columns, rows })
  field.offset += block < 0 ? addresses.record + UNIFORM_VALUES : addresses.blocks[block]
  const numbers = { field, columns, rows, base, expected: numbersExpected(destination) }
  return block < 0
    ? place('writeValue', numbers)
    : place('writeMember', { ...numbers, owner: blockPlace(block) })
}

/** Statements that end by returning the shader's `render`. `moduleOf` gives the code for a kernel's `WebAssembly.Module`. */
export function emitProgram(
  { layout, samplings, render, mipmap }: Kernels,
  moduleOf: (kernel: WasmKernel) => string,
): string {
  const addresses = placeAll(layout, mipmap ? [render, mipmap] : [render])
  const { record, scratch, free } = addresses
  const emitKernel = (kernel: WasmKernel): string =>
    object({ data: addresses.data.get(kernel), scratch }, { module: moduleOf(kernel) })
  const slots = samplings.flatMap((sampling, index) => {
    if (!sampling) return []
    const { wrap, minLod, maxLod, anisotropy } = sampling
    const slot = { index, pointer: record + layout.textures + index * 4, wrap, minLod, maxLod, anisotropy }
    return object(slot, hasMipmaps(sampling) ? { mipmap: 'mipmap' } : {})
  })
  const places = [...layout.destinations].map(
    ([name, destination]) => `[${literal(name)},${emitPlace(layout, destination, addresses)}]`,
  )
  const presets = layout.preset.map(({ name, automatic, default: value }) => ({
    name,
    automatic,
    default: value,
  }))
  const hasParts = layout.groups.size > 0 || layout.shader.reflection.uniforms.some(({ array }) => array)
  const program = object(
    { shader: { name: layout.shader.name }, words: firstWords(layout, addresses), record, free },
    {
      destinations: `new Map([${places}])`,
      kernel: emitKernel(render),
      ...(hasParts && {
        groups: `new Map(${literal([...layout.groups])})`,
        assignPart: `${STUB}.assignPart`,
      }),
      ...(presets.length > 0 && { presets: literal(presets), assignPresets: `${STUB}.assignPresets` }),
      ...(slots.length > 0 && { loadImages: `${STUB}.imageLoader([${slots}])` }),
    },
  )
  return `${mipmap ? `const mipmap = ${emitKernel(mipmap)}\n` : ''}return ${STUB}.createRender(${program})`
}
