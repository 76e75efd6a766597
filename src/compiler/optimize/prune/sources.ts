// Picks the values whose bounds are measured. All other bounds follow from those, and get wider with each op, so the best
// place is the point at which a scene is sampled, and not the ray and the distance that make it.
import type { Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { operandsOf } from './operands.ts'

/** How many sums and products in a row may be worked out for every quad, ahead of the measuring. */
const MOST_AHEAD = 3

export interface Sources {
  uniforms: Inst[]
  measured: Inst[]
  /** What the measured values are made of, whose bounds follow from no others. */
  opaque: Inst[]
  /** In order. */
  derived: Inst[]
}

export function findSources(stretch: Inst[], wanted: Inst[], isUniform: (value: Inst) => boolean): Sources {
  const inside = new Set(stretch)
  const ahead = new Set<Inst>()

  /** Also counts how many of the derived values read each one. */
  function trace(): Omit<Sources, 'opaque'> & { readers: Map<Inst, number> } {
    const readers = new Map(wanted.map((value) => [value, Infinity]))
    const sources = { uniforms: [] as Inst[], measured: [] as Inst[], derived: [] as Inst[], readers }
    for (const value of readers.keys()) {
      const operands = inside.has(value) && !ahead.has(value) && !isUniform(value) && operandsOf(value)
      if (!operands) (isUniform(value) ? sources.uniforms : sources.measured).push(value)
      else {
        sources.derived.push(value)
        for (const operand of new Set(operands)) readers.set(operand, (readers.get(operand) ?? 0) + 1)
      }
    }
    sources.derived.sort((a, b) => a.index - b.index)
    return sources
  }

  // A value takes the place of an argument that nothing else needs, which never makes for more to measure.
  const { measured, derived, readers } = trace()
  const depths = new Map(measured.map((value) => [value, 0]))
  for (const value of measured) ahead.add(value)
  for (const inst of derived) {
    const { op, args } = inst
    if (op !== Op.FAdd && op !== Op.FSub && op !== Op.FMul) continue
    const depth = 1 + Math.max(...args.map((arg) => (isUniform(arg) ? 0 : (depths.get(arg) ?? Infinity))))
    if (depth > MOST_AHEAD) continue
    depths.set(inst, depth)
    if (args.some((arg) => ahead.has(arg) && readers.get(arg) === 1)) ahead.add(inst)
  }
  return { ...trace(), opaque: measured }
}
