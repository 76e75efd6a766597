// `blitFramebuffer`.
import { blit } from '../../runtime/texture/blit.ts'
import { ALL_BUFFER_BITS, GL } from '../constants.ts'
import { planesToDraw, planesToRead } from '../draw/draw.ts'
import { checkEnum, invalidOperation, invalidValue } from '../errors.ts'
import { isSameSlice, type Plane } from '../objects/planes.ts'
import type { State } from '../state.ts'

interface Copy {
  from: Plane
  to: Plane
  plane?: 'stencil'
}

export function blitFramebuffer(gl: State, ...args: number[]): void {
  const [source, destination, [mask, filter]] = [args.slice(0, 4), args.slice(4, 8), args.slice(8)]
  const isLinear = checkEnum('filter', filter, [GL.NEAREST, GL.LINEAR]) === GL.LINEAR
  if (mask & ~ALL_BUFFER_BITS) invalidValue('the mask has a bit that names no buffer')
  if (isLinear && mask & ~GL.COLOR_BUFFER_BIT) invalidOperation('depth and stencil cannot be filtered')
  for (const [x0, y0, x1, y1] of [source, destination])
    if (Math.max(Math.abs(x1 - x0), Math.abs(y1 - y0)) >= 2 ** 31) invalidValue('a rectangle is too large')
  const [read, drawn] = [planesToRead(gl), planesToDraw(gl)]
  if (drawn.samples) invalidOperation('the framebuffer that is drawn into is multisampled')
  if (read.samples && `${source}` !== `${destination}`)
    invalidOperation('to resolve samples, the rectangles must be the same')

  const copies: Copy[] = []
  const add = (from: Plane | undefined, to: Plane | undefined, plane?: 'stencil'): void => {
    if (to)
      copies.push({
        from: from ?? invalidOperation('the framebuffer that is read lacks a buffer'),
        to,
        plane,
      })
  }
  if (mask & GL.COLOR_BUFFER_BIT) for (const color of drawn.colors) add(read.read, color)
  if (mask & GL.DEPTH_BUFFER_BIT) add(read.depth, drawn.depth)
  if (mask & GL.STENCIL_BUFFER_BIT) add(read.stencil, drawn.stencil, 'stencil')
  for (const { from, to } of copies) {
    const isColor = from === read.read
    if (isSameSlice(from, to)) invalidOperation('an image is copied into itself')
    // Browsers differ in whether the drawing buffer's depth comes with stencil, so programs may expect either.
    const isLike = isColor
      ? !read.samples && from.format.scalar === to.format.scalar
      : !(gl.readFramebuffer && gl.drawFramebuffer) && from.format.depthBits === to.format.depthBits
    if (from.format !== to.format && !isLike) invalidOperation('the formats do not go together')
    if (isLinear && from.format.scalar !== 'f') invalidOperation('integers cannot be filtered')
  }
  const bounds = gl.scissorBounds(drawn.width, drawn.height)
  for (const { from, to, plane } of copies) blit(from, to, { source, destination, bounds, isLinear, plane })
}
