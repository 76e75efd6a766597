import { floatToBits } from '../../ir/ir.ts'
import { TILE } from '../../kernels/draw/window.ts'
import { buildClearKernel, type ClearState, type PlaneFormat } from '../../kernels/output/clear.ts'
import { isInteger } from '../../kernels/texture/fields.ts'
import { WORD } from '../../kernels/texture/format.ts'
import { createCall } from '../core/calls.ts'
import type { Contents } from '../core/contents.ts'
import { useContext } from '../core/context.ts'
import { checkInteger, checkNumbers, checkOptions } from '../core/errors.ts'
import { kernelFor, type Kernel } from '../core/kernel-cache.ts'
import { makeRoom } from '../core/work.ts'
import type { Surface } from '../texture/types.ts'
import { boundsOf, type Rectangle } from './bounds.ts'
import { passFor, type Pass } from './pass.ts'
import { checkTarget, type Target } from './target.ts'

export interface ClearOptions {
  /** Four numbers for every colour texture, or a list with four, or nothing, for each. */
  color?: readonly number[] | (readonly number[] | undefined)[]
  depth?: number
  stencil?: number
  /** The channels, and the bits of stencil, that are cleared. By default, all. */
  colorMask?: readonly boolean[]
  stencilMask?: number
  /** Counted from the bottom left. */
  scissor?: Rectangle
}

/** One plane of a target, and the bits of the channels to fill it with. */
interface Plane {
  surface: Surface
  address: number
  contents: Contents
  format: PlaneFormat
  bits: number[]
  /** Left out if all is written. */
  mask?: Pick<ClearState, 'colorMask' | 'bitMask'>
}

/** Clears what is named. The work is done with the first draws into each tile. */
export function clear(destination: Target, options: ClearOptions): void {
  const target = checkTarget(destination)
  if (target.internal.layers) return target.internal.layers.forEach((layer) => clear(layer, options))
  checkOptions('clear', options, 'color depth stencil colorMask stencilMask scissor')
  const context = useContext(target.context)
  const { color, depth, stencil, colorMask, stencilMask = 255, scissor } = options
  const bounds = boundsOf(target.width, target.height, undefined, scissor)

  const planes: Plane[] = []
  const isEach = Array.isArray(color) && typeof color[0] !== 'number'
  target.internal.colors.forEach((attached, i) => {
    const values = (isEach ? color[i] : color) as number[] | undefined
    if (!attached || values == null) return
    const { surface, contents } = attached
    const bits = [...checkNumbers('color', values, 4)].map((value) =>
      isInteger(surface.format.kind) ? value : floatToBits(value),
    )
    const mask = colorMask?.includes(false) ? { colorMask: [...colorMask] } : undefined
    planes.push({ surface, address: surface.address, contents, format: surface.format, bits, mask })
  })
  const attached = target.internal.depth
  if (attached && depth !== undefined) {
    const { surface, contents } = attached
    const bits = [floatToBits(checkNumbers('depth', [depth], 1)[0])]
    planes.push({ surface, address: surface.address, contents, format: surface.format, bits })
  }
  if (attached?.stencil && stencil !== undefined) {
    const { surface, stencil: contents } = attached
    const bits = [checkInteger('stencil', stencil, 0, 255)]
    const mask = checkInteger('stencilMask', stencilMask, 0, 255) < 255 ? { bitMask: stencilMask } : undefined
    planes.push({ surface, address: surface.stencil, contents, format: WORD, bits, mask })
  }

  makeRoom(context)
  const kernels = planes.map(({ format, mask }) => {
    const isPartial = !!(scissor ?? mask)
    const state = { format, isPartial, ...mask }
    return kernelFor(context, { name: 'clear', isSerial: !isPartial, build: buildClearKernel, state })
  })
  const isWhole = `${bounds}` === `${[0, 0, target.width, target.height]}`
  // A new frame is a new piece of work, so that it does not share the fate of the last.
  if (isWhole && context.pass?.hasDraws) context.pass.end()
  const pass = passFor(target)
  planes.forEach(({ surface: { stride, sampleStride }, address, contents, bits, mask }, i) => {
    if (isWhole && !mask) contents.replacedBy(pass.work)
    else contents.changedBy(pass.work)
    const args = [0, 0, 0, 0, 0, stride, ...bounds, ...bits]
    for (let sample = 0; sample < target.samples; sample++)
      pass.work.add(() => appendTiles(pass, kernels[i], args, address + sample * sampleStride))
  })
  pass.flushIfLarge()
  pass.advance()
}

function appendTiles(pass: Pass, kernel: Kernel, args: number[], address: number): void {
  const [left, bottom, right, top] = args.slice(6)
  const pair = { first: kernel.id, second: 0 }
  args[4] = address
  for (let y = bottom & -TILE; y < top; y += TILE) {
    for (let x = left & -TILE; x < right; x += TILE) {
      args[0] = x
      args[1] = y
      args[2] = Math.min(x + TILE, right)
      args[3] = Math.min(y + TILE, top)
      pass.link(x, y, createCall(pass.work, kernel, args), pair, 0)
    }
  }
}
