import { walk, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'

/** The `home` of a value that has no register: it is made anew from its arguments wherever it is used. */
export const INLINE = -1

export const givesValue = ({ op, body }: Inst): boolean =>
  op === Op.Exchange || !(body || op === Op.Set || op === Op.Break || Op.hasEffect(op))

let time = 0
let loopTime = 0

/** Makes `INLINE` the home of each read of a phi, unless it must be a copy because the phi changes while it is needed. */
export function findAliases(body: Inst[]): void {
  time = loopTime = 0
  walk(body, noteChanges)
}

/** `mark` is when a value was made, or a phi last set. */
function noteChanges(inst: Inst): void {
  const { op, args } = inst
  args.forEach(copyIfStale)
  inst.mark = ++time
  inst.home = op === Op.Get ? INLINE : 0
  if (op === Op.Set) args[0].mark = time
  if (op === Op.Loop) loopTime = time
}

function copyIfStale(value: Inst): void {
  if (value.op === Op.Load) copyIfStale(value.args[0])
  else if (value.op === Op.Get && (value.mark < loopTime || value.mark < value.args[0].mark)) value.home = 0
}

/** The open regions that repeat, and the open sweep. */
let repeating: Inst[]
let sweep: Inst | undefined
let dying: Map<Inst, Inst[]>
let free: number[][]
let create: (home: number) => number

/**
 * Gives a `place` to each value whose `home` is above 0, by linear scan without a limit.
 * A result never shares one with an argument.
 */
export function allocateRegisters(body: Inst[], createSlot: typeof create): void {
  free = []
  repeating = []
  dying = new Map()
  create = createSlot
  body.forEach(findDeaths)
  walk(body, noteDeath)
  body.forEach(assign)
}

/** A value's `mark` becomes how many repeating regions hold it, and its `link` where it dies. */
function findDeaths(inst: Inst): void {
  const { op, args, body } = inst
  if (inst.home === INLINE) return
  inst.mark = repeating.length
  inst.link = inst
  for (let i = 0; i < args.length; i++) use(args[i], inst)
  if (!body) return
  const repeats = op === Op.Loop || op === Op.Ordered
  if (repeats) repeating.push(inst)
  if (op === Op.Sweep) sweep = inst
  body.forEach(findDeaths)
  inst.orElse?.forEach(findDeaths)
  sweep = undefined
  if (repeats) repeating.pop()
}

function use(value: Inst, user: Inst): void {
  if (value.home === INLINE) value.args.forEach((arg) => use(arg, user))
  // One quad may read another's part of a phi, so that lasts until its sweep is over.
  else if (value.home) value.link = repeating.at(value.mark) ?? ((value.op === Op.Var && sweep) || user)
}

function noteDeath(value: Inst): void {
  if (value.home > 0 && !dying.get(value.link!)?.push(value)) dying.set(value.link!, [value])
}

function assign(inst: Inst): void {
  if (inst.home > 0) inst.place = free[inst.home]?.pop() ?? create(inst.home)
  inst.body?.forEach(assign)
  inst.orElse?.forEach(assign)
  dying.get(inst)?.forEach(release)
}

const release = ({ home, place }: Inst): unknown => (free[home] ??= []).push(place)
