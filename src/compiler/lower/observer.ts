// Where the probe hooks into lowering. An observer adds `Observe`s and nothing else, and must not sway any decision:
// which derivative a lane gets in a branch, and how `pow` is worked out, depend on what is flattened and inlined.
import { createInst, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import type { Assign, Binary, Call, Expression, Statement } from '../check/tree.ts'
import type { Context } from './context.ts'
import type { Loop } from './counters.ts'

export interface Observer {
  reached(c: Context, statement: Statement): void
  evaluated(c: Context, node: Expression, values: Inst[]): void
  operated(c: Context, node: Binary | Assign, operands: Expression[], values: Inst[][], result: Inst[]): void
  stored(c: Context, target: Expression, values: Inst[]): void
  called(c: Context, node: Call, inputs: (Inst[] | undefined)[]): void
  returned(c: Context, node: Call, result: Inst[]): void
  beganRound(c: Context, loop: Loop): void
  leftLoop(c: Context, loop: Loop): void
}

/** An `If` that is all that is left of a flattened branch: it holds only observations. */
const remnants = /* @__PURE__ */ new WeakSet<Inst>()

export const isObservation = (inst: Inst): boolean =>
  inst.op === Op.Observe || (inst.op === Op.If && remnants.has(inst))

/** Takes the observations out of an `If` that is being flattened. Gives an `If` of their own for them, if there are any. */
export function takeObservations(region: Inst): Inst[] {
  const arms = [region.body!, region.orElse!]
  if (!arms.some((arm) => arm.some(isObservation))) return []
  const [body, orElse] = arms.map((arm) => arm.filter(isObservation))
  ;[region.body, region.orElse] = arms.map((arm) => arm.filter((inst) => !isObservation(inst)))
  const remnant = Object.assign(createInst(Op.If, [...region.args], 0, body), { orElse })
  remnants.add(remnant)
  return [remnant]
}
