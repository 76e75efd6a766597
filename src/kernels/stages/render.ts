// The kernel that runs a fragment shader over a rectangle of a picture.
import type { Shader } from '../../ir/module.ts'
import * as Op from '../../ir/opcodes.ts'
import type { KernelBuilder } from '../builder.ts'
import { forEachBlock, pixelsOf } from '../draw/blocks.ts'
import { colorAt, expandShader, slotTable, type BoundShader } from '../shader/expand.ts'
import { packUnorm8 } from '../texture/unorm.ts'

export function checkOutput({ name, reflection }: Shader<unknown>): void {
  const output = reflection.outputs.find(({ location }) => !location)
  if (output && /^[iu]/.test(output.type))
    throw new TypeError(
      `Output \`${output.name}\` of ${name} is a ${output.type}, and a picture needs floats.`,
    )
}

/** Its arguments: a rectangle; the picture's width and height; the shader's record; and the address and stride of the pixels. */
export function buildRenderKernel(b: KernelBuilder, shader: BoundShader): void {
  const { reflection } = shader.layout.shader
  const [width, height, , origin, stride] = [4, 5, 6, 7, 8].map((index) => b.argument(index))
  forEachBlock(
    b,
    [0, 1, 2, 3].map((index) => b.argument(index)),
    (quads) => {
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
      })
      const color = colorAt(b, reflection, result.outputs, 0)
      if (color && reflection.opaque) color[3] = b.float(1)
      const pixel = b.and(color ? packUnorm8(b, color) : 0, result.discards ? result.live : -1)
      const address = b.iadd(b.iadd(origin, b.imul(quads.y, stride)), b.shl(quads.x, 2))
      b.emit(Op.StorePairs, 0, pixel, address, b.iadd(address, stride))
    },
  )
}
