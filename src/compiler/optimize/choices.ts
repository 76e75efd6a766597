// Finds the values that are only a choice among constants, by which whole number one value equals.
import { isConstant } from '../../ir/builder.ts'
import { bitsToFloat, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { OPS } from '../../ir/ops.ts'

/** A value that is tested against several whole numbers, its labels. They lie from `first` to `last`. */
export interface Key {
  value: Inst
  isFloat: boolean
  first: number
  last: number
  tests: number
}

/** All that a value depends on. */
export interface Choice {
  key: Key | undefined
  /** Comparisons besides the tests of the key, as in `x < 8.0 ? left : right`. */
  conditions: Inst[]
  /** Whether it is made of other choices, and is not itself a test or a condition. */
  isDerived: boolean
}

/** In program order. */
export type Choices = Map<Inst, Choice>

/** `Select`, and the cheaper ops into which `rules.ts` turns some selects. */
const PICKS = new Set([Op.Select, Op.And, Op.AndNot, Op.Or, Op.Xor, Op.Not, Op.IAdd])

/** Fewer tests are no slower than a lookup. */
const FEWEST_TESTS = 8
/** From the first label to the last. */
const WIDEST_SPAN = 256
/** Each one doubles a table. */
const MOST_CONDITIONS = 2
/** Well below where adding `ROUNDER` stops giving a float's integer. */
const LARGEST_LABEL = 2 ** 20

/** The whole number that an instruction tests a value against, if that value may differ between lanes. */
export function labelOf({ op, args, shape }: Inst): number | undefined {
  if ((op !== Op.IEq && op !== Op.FEq && op !== Op.FNe) || !shape || !isConstant(args[1])) return undefined
  const label = op === Op.IEq ? args[1].imm : bitsToFloat(args[1].imm)
  return Number.isInteger(label) && Math.abs(label) <= LARGEST_LABEL ? label : undefined
}

export function findChoices(all: Inst[]): Choices {
  const choices: Choices = new Map()
  const keys = findKeys(all)
  if (!keys.size) return choices
  for (const inst of all) {
    const derived = PICKS.has(inst.op) && combine(inst.args, choices)
    if (derived) choices.set(inst, derived)
    else if (OPS[inst.op].types[0] === 'm') {
      const key = keys.get(inst.args[0])
      const isTest = key?.isFloat === (inst.op !== Op.IEq) && labelOf(inst) !== undefined
      choices.set(inst, { key: isTest ? key : undefined, conditions: isTest ? [] : [inst], isDerived: false })
    }
  }
  return choices
}

function findKeys(all: Inst[]): Map<Inst, Key> {
  const keys = new Map<Inst, Key>()
  for (let at = 0; at < all.length; at++) {
    const label = labelOf(all[at])
    if (label === undefined) continue
    const { op, args } = all[at]
    const key = keys.get(args[0]) ?? {
      value: args[0],
      isFloat: op !== Op.IEq,
      first: label,
      last: label,
      tests: 0,
    }
    keys.set(key.value, key)
    key.first = Math.min(key.first, label)
    key.last = Math.max(key.last, label)
    key.tests++
  }
  for (const { value, first, last, tests } of keys.values())
    if (tests < FEWEST_TESTS || last - first >= WIDEST_SPAN) keys.delete(value)
  return keys
}

/** What an op on these arguments depends on, if that is at most one key and a few conditions. */
function combine(args: Inst[], choices: Choices): Choice | undefined {
  let key: Key | undefined
  const conditions: Inst[] = []
  for (const arg of args) {
    if (isConstant(arg)) continue
    const choice = choices.get(arg)
    if (!choice || (choice.key && (key ??= choice.key) !== choice.key)) return undefined
    for (const condition of choice.conditions) if (!conditions.includes(condition)) conditions.push(condition)
  }
  return conditions.length <= MOST_CONDITIONS ? { key, conditions, isDerived: true } : undefined
}
