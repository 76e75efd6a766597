// Functions that belong to one stage: derivatives, interpolation, emitting vertices, and barriers.
import type { Inst } from '../../../ir/ir.ts'
import { mapList } from '../../../ir/lists.ts'
import * as Op from '../../../ir/opcodes.ts'
import { baseOf, type Expression } from '../../check/tree.ts'
import type { Context } from '../context.ts'
import type { Emitter } from '../emitter.ts'
import { slotsOf, writeOutputs } from '../entry.ts'
import { evaluate, locate } from '../expressions.ts'
import { hold } from '../references.ts'
import type { Componentwise, Special } from './kinds.ts'

/** The lanes that are subtracted, and then each lane's partner if it has one, as patterns of `Shuffle`. */
const FINE = { x: [0x1133, 0x0022, 0x1032], y: [0x2323, 0x0101, 0x2301] }
const COARSE = { x: [0x1111, 0x0000], y: [0x2222, 0x0000] }

const difference = (b: Emitter, x: Inst, [to, from]: number[]): Inst =>
  b.fsub(b.shuffle(to, x), b.shuffle(from, x))

/** Within a pair of lanes the order does not matter here, so each can subtract itself from the other. */
function distance(b: Emitter, x: Inst, [to, from, other]: number[]): Inst {
  return b.fabs(other ? b.fsub(b.shuffle(other, x), x) : difference(b, x, [to, from]))
}

function derivatives(suffix: string, lanes: typeof FINE): Record<string, Componentwise> {
  return {
    [`dFdx${suffix}`]: (b, [x]) => difference(b, x, lanes.x),
    [`dFdy${suffix}`]: (b, [x]) => difference(b, x, lanes.y),
    [`fwidth${suffix}`]: (b, [x]) => b.fadd(distance(b, x, lanes.x), distance(b, x, lanes.y)),
  }
}

export const DERIVATIVES: Record<string, Componentwise> = {
  .../* @__PURE__ */ derivatives('', FINE),
  .../* @__PURE__ */ derivatives('Fine', FINE),
  .../* @__PURE__ */ derivatives('Coarse', COARSE),
}

/** Evaluates a part of an input as if the whole variable had been interpolated at `offset`. */
function interpolate(c: Context, node: Expression, offset: Inst[]): Inst[] {
  const root = baseOf(node)
  if (root.kind !== 'variable' || root.variable.storage !== 'in') return evaluate(c, node)
  const values = mapList(slotsOf(c, root.variable), (slot) => c.b.add(Op.Interpolate, [...offset], slot))
  return locate(c, node, hold(c, root.type, values)).load()
}

function effect(op: number): Special {
  return ({ b }) => {
    b.add(op)
    return []
  }
}

/** Lanes run their memory ops in program order, so these have nothing to do. */
const ordered: Special = () => []

export const STAGE: Record<string, Special> = {
  interpolateAtCentroid: (c, { args }) => interpolate(c, args[0], []),
  interpolateAtOffset: (c, { args }) => interpolate(c, args[0], evaluate(c, args[1])),
  interpolateAtSample: (c, { args }) => {
    const [sample] = evaluate(c, args[1])
    const offset = mapList([0, 1], (axis) => c.b.emit(Op.SampleOffset, axis, sample))
    return interpolate(c, args[0], offset)
  },
  EmitVertex: (c, node) => {
    writeOutputs(c)
    return effect(Op.Emit)(c, node)
  },
  EndPrimitive: /* @__PURE__ */ effect(Op.EndPrimitive),
  barrier: /* @__PURE__ */ effect(Op.Barrier),
  memoryBarrier: ordered,
  memoryBarrierAtomicCounter: ordered,
  memoryBarrierBuffer: ordered,
  memoryBarrierImage: ordered,
  memoryBarrierShared: ordered,
  groupMemoryBarrier: ordered,
}
