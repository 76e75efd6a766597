// The kernel that runs a fragment shader over a rectangle of a picture.
import type { Inst } from '../../ir/ir.ts'
import { canonical } from '../../ir/math.ts'
import type { Shader } from '../../ir/module.ts'
import type { KernelBuilder } from '../builder.ts'
import { forEachBlock, pixelsOf, type Quads } from '../draw/blocks.ts'
import { colorAt, expandShader, slotTable, type BoundShader, type ExpandOp } from '../shader/expand.ts'
import { storeQuad } from '../texture/quads.ts'
import { packUnorm8 } from '../texture/unorm.ts'

/** The rectangle that one call shades: enough to hide the call's cost, and little enough to share out between threads. */
export const CALL_WIDTH = 128
export const CALL_HEIGHT = 16

export function checkOutput({ name, reflection }: Shader<unknown>): void {
  const output = reflection.outputs.find(({ location }) => !location)
  if (output && /^[iu]/.test(output.type))
    throw new TypeError(
      `Output \`${output.name}\` of ${name} is a ${output.type}, and a picture needs floats.`,
    )
}

export interface Shaded {
  color: Inst[] | undefined
  /** The lanes that did not discard, if the shader can. */
  kept: Inst | undefined
}

/**
 * Hands each batch of shaded quads to `store`, with the addresses of their two rows. The kernel's arguments: a
 * rectangle; the picture's width and height; the shader's record; and the address and stride of the pixels.
 */
export function shadeRectangle(
  b: KernelBuilder,
  shader: BoundShader,
  words: number,
  store: (shaded: Shaded, low: Inst, high: Inst, quads: Quads) => void,
): void {
  const [origin, stride] = [7, 8].map((index) => b.argument(index))
  forEachBlock(
    b,
    [0, 1, 2, 3].map((index) => b.argument(index)),
    (quads) => {
      const low = b.iadd(b.iadd(origin, b.imul(quads.y, stride)), b.shl(quads.x, Math.log2(4 * words)))
      store(shadeQuads(b, shader, quads), low, b.iadd(low, stride), quads)
    },
  )
}

/** Runs the shader on quads of the picture, in a kernel whose arguments 4 to 6 are those of `shadeRectangle`. */
export function shadeQuads(b: KernelBuilder, shader: BoundShader, quads: Quads, expand?: ExpandOp): Shaded {
  const { reflection } = shader.layout.shader
  const [width, height] = [4, 5].map((index) => b.argument(index))
  const [x, y] = pixelsOf(b, quads)
  const centre = [x, y].map((pixel) => b.fadd(b.itof(pixel), 0.5))
  const position = [width, height].map((side, axis) => b.fdiv(centre[axis], b.itof(side)))
  const { give, input } = slotTable(b, reflection, {
    gl_FragCoord: [...centre, b.float(0.5), b.float(1)],
    gl_FrontFacing: [b.int(-1)],
    gl_DepthRange: [b.float(0), b.float(1), b.float(1)],
  })
  for (const { type, slot } of reflection.inputs) if (type === 'vec2') give(slot, position)

  const result = expandShader(b, {
    ...shader,
    record: (builder) => builder.argument(6),
    live: b.and(b.ilt(x, width), b.ilt(y, height)),
    input,
    expand,
  })
  const color = colorAt(b, reflection, result.outputs, 0)
  return { color, kept: result.discards ? result.live : undefined }
}

/** The four channels that a picture gets. Without a colour they are all zeros. */
export function channelsOf(b: KernelBuilder, { layout }: BoundShader, color: Shaded['color']): Inst[] {
  if (!color) return Array(4).fill(b.float(0))
  return layout.shader.reflection.opaque ? [...color.slice(0, 3), b.float(1)] : color
}

/** For a picture of RGBA bytes, or of floats. */
export function buildRenderKernel(b: KernelBuilder, shader: BoundShader & { floats?: boolean }): void {
  shadeRectangle(b, shader, shader.floats ? 4 : 1, ({ color, kept }, low, high) => {
    const channels = channelsOf(b, shader, color)
    const words = shader.floats ? channels.map((value) => canonical(b, value)) : [packUnorm8(b, channels)]
    storeQuad(
      b,
      words.map((word) => b.and(word, kept ?? -1)),
      low,
      high,
    )
  })
}
