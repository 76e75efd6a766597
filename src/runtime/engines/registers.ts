import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'

export interface Registers {
  /** Each value's register, numbered within its class. */
  numbers: Map<Inst, number>
  /** How many registers of each class there are. */
  counts: number[]
}

/** The class of a value that has no register: it is made anew from its arguments wherever it is used. */
export const INLINE = -1

/** Linear scan, without a limit. A result never shares a register with an argument. */
export function allocateRegisters(body: Inst[], classOf: (inst: Inst) => number): Registers {
  // A value's `mark` is how many repeating regions hold it, and its `link` is where it dies.
  const repeating: Inst[] = []
  const values: Inst[] = []
  let sweep: Inst | undefined
  const use = (value: Inst, user: Inst): void => {
    if (Op.isLeaf(value.op) || value.body) return
    if (classOf(value) === INLINE) for (const arg of value.args) use(arg, user)
    // One quad may read another's part of a phi, so that lasts until its sweep is over.
    else value.link = repeating[value.mark] ?? ((value.op === Op.Var && sweep) || user)
  }
  const findDeaths = (list: Inst[]): void => {
    for (const inst of list) {
      const repeats = inst.op === Op.Loop || inst.op === Op.Ordered
      if (givesValue(inst)) {
        if (classOf(inst) === INLINE) continue
        inst.mark = repeating.length
        inst.link = inst
        values.push(inst)
      }
      for (const arg of inst.args) use(arg, inst)
      if (repeats) repeating.push(inst)
      if (inst.op === Op.Sweep) sweep = inst
      if (inst.body) findDeaths(inst.body)
      if (inst === sweep) sweep = undefined
      if (inst.orElse) findDeaths(inst.orElse)
      if (repeats) repeating.pop()
    }
  }
  findDeaths(body)

  const dying = new Map<Inst, Inst[]>()
  for (const value of values) {
    if (!dying.get(value.link!)?.push(value)) dying.set(value.link!, [value])
  }

  const numbers = new Map<Inst, number>()
  const counts = [0, 0, 0, 0, 0]
  const free = counts.map((): number[] => [])
  const assign = (list: Inst[]): void => {
    for (const inst of list) {
      const kind = givesValue(inst) ? classOf(inst) : INLINE
      if (kind !== INLINE) numbers.set(inst, free[kind].pop() ?? counts[kind]++)
      if (inst.body) assign(inst.body)
      if (inst.orElse) assign(inst.orElse)
      for (const value of dying.get(inst) ?? []) free[classOf(value)].push(numbers.get(value)!)
    }
  }
  assign(body)
  return { numbers, counts }
}

export const givesValue = ({ op, body }: Inst): boolean =>
  op === Op.Exchange || !(body || op === Op.Set || op === Op.Break || Op.hasEffect(op))
