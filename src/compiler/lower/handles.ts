// The IR names a texture, a block or a counter by a fixed number. Where the shader chooses one at run time,
// the code branches over those that it could be.
import { isConstant } from '../../ir/builder.ts'
import { BLOCKS, type Inst } from '../../ir/ir.ts'
import { contains, type Type } from '../check/types.ts'
import { intRange } from '../optimize/ranges.ts'
import type { Context } from './context.ts'

/** A counter's handle has its block above this many bits, and its word in the block below. */
const COUNTER_BITS = 20

export const counterHandle = ({ block, offset }: { block: number; offset: number }): number =>
  (block << COUNTER_BITS) + offset / 4

export const counterAddress = (handle: number): { space: number; offset: number } => ({
  space: BLOCKS + (handle >> COUNTER_BITS),
  offset: (handle & ((1 << COUNTER_BITS) - 1)) * 4,
})

/** Builds, for whichever of the candidates `selector` is, code that gives `width` values. */
export function dispatch(
  c: Context,
  width: number,
  selector: Inst,
  listCandidates: () => number[],
  build: (chosen: number) => Inst[],
): Inst[] {
  if (isConstant(selector)) return build(selector.imm)
  const { low, high } = intRange(selector)
  const candidates = listCandidates().filter((candidate) => candidate >= low && candidate <= high)
  candidates.sort((a, b) => a - b)
  const search = (start: number, end: number): Inst[] => {
    if (end - start === 1) return build(candidates[start])
    const middle = (start + end) >> 1
    const isBelow = c.b.ilt(selector, candidates[middle])
    return c.flow.choose(
      width,
      isBelow,
      () => search(start, middle),
      () => search(middle, end),
    )
  }
  return candidates.length ? search(0, candidates.length) : c.b.zeros(width)
}

/** The handle of every sampler, image or counter of that type. */
export function handlesOf(c: Context, wanted: Type): number[] {
  const handles: number[] = []
  const visit = (type: Type, handle: number): void => {
    if (type === wanted) handles.push(handle)
    else if (type.opaques && contains(type, (part) => part === wanted)) {
      for (const member of type.members) visit(member.type, handle + member.opaqueOffset)
      for (let i = 0; i < type.length; i++) visit(type.element!, handle + i * type.element!.opaques)
    }
  }
  for (const [{ type }, place] of c.unit.places) {
    if (place.kind === 'uniform') visit(type, place.slot)
    else if (place.kind === 'counter') visit(type, counterHandle(place))
  }
  return handles
}
