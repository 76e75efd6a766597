// Walks a rectangle of pixels in blocks, a batch of quads at a time.
import type { Value } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import type { Shader } from '../../ir/module.ts'
import type { KernelBuilder } from '../kernels.ts'

/** The bottom left pixel of each quad of a batch. */
export interface Quads {
  x: Inst
  y: Inst
}

/** How many quads wasm should shade at once. More hide latency, but make more code and need more registers. */
export function quadsFor({ code }: Shader<unknown>): number {
  return (globalThis as any).QUADS ?? (code.length > 60_000 ? 1 : code.length > 20_000 ? 2 : 4)
}

/** The rectangle starts on even coordinates. Its last blocks may reach past its end, to a multiple of 16. */
export function forEachBlock(
  b: KernelBuilder,
  [left, bottom, right, top]: Value[],
  visit: (quads: Quads) => void,
): void {
  const { quads } = b.kernel
  const across = Math.min(quads, (globalThis as any).ACROSS ?? 8)
  b.repeat(bottom, top, (2 * quads) / across, (y) => {
    const row = quads > across ? b.shl(b.ushr(b.quadIndex, Math.log2(across)), 1) : 0
    b.repeat(left, right, 2 * across, (x) =>
      visit({ x: b.iadd(x, b.shl(b.and(b.quadIndex, across - 1), 1)), y: b.iadd(y, row) }),
    )
  })
}

/** Each lane's own pixel. */
export function pixelsOf(b: KernelBuilder, { x, y }: Quads): Inst[] {
  return [b.iadd(x, b.and(b.laneIndex, 1)), b.iadd(y, b.ushr(b.laneIndex, 1))]
}

/** The lanes whose pixels lie from left and bottom up to right and top. */
export function withinRectangle(b: KernelBuilder, quads: Quads, bounds: Inst[]): Inst {
  return b.and(
    ...pixelsOf(b, quads).map((pixel, axis) =>
      b.andNot(b.ilt(pixel, bounds[axis + 2]), b.ilt(pixel, bounds[axis])),
    ),
  )
}
