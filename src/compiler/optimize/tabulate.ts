// Sprites, fonts and palettes are written as long chains of `if (y == 3.0) c = ...`, which lowering makes into selects
// between constants. Such a chain is worked out here for each value of its key, and becomes a lookup in a table.
import { removeDeadCode } from '../../ir/dead-code.ts'
import { CONSTANTS, createInst, floatToBits, listInOrder, NO_ARGS, type Inst } from '../../ir/ir.ts'
import { mapList, times } from '../../ir/lists.ts'
import { ROUNDER } from '../../ir/math.ts'
import * as Op from '../../ir/opcodes.ts'
import { OPS } from '../../ir/ops.ts'
import { BUDGETS } from '../lower/budgets.ts'
import { WORD } from '../lower/memory.ts'
import { findChoices, labelOf, type Choice, type Choices, type Key } from './choices.ts'
import { createLike } from './like.ts'
import { countUses } from './positions.ts'

/** How many entries a table may have for each unit of work that it saves, so that a module does not grow much. */
const ENTRIES_PER_WORK = 8
/** How many entries are worked out for one function, with those on the way. It bounds time and memory. */
const MOST_ENTRIES = 1 << 21

type Tables = Map<Inst, number[]>

/** Appends the tables to `constants`. */
export function tabulate(root: Inst[], constants: number[]): void {
  const all = listInOrder(root)
  const choices = findChoices(all)
  if (!choices.size) return
  const chains = findChains(all, choices)
  if (!chains.size) return
  const tables = workOut(choices, chains)

  const offsets = new Map<string, number>()
  const intern = (table: number[]): number => {
    const text = table.join()
    if (!offsets.has(text)) offsets.set(text, (constants.push(...table) - table.length) * WORD)
    return offsets.get(text)!
  }
  const visit = (body: Inst[]): void => {
    const addresses = new Addresses(body)
    for (const inst of body.splice(0)) {
      if (inst.body) visit(inst.body)
      if (inst.orElse) visit(inst.orElse)
      const table = chains.has(inst) && tables.get(inst)
      if (table) {
        const args = [addresses.of(choices.get(inst)!, inst), int(intern(table))]
        Object.assign(inst, { op: Op.Lookup, imm: CONSTANTS, args })
      }
      body.push(inst)
    }
  }
  visit(root)
  removeDeadCode(root)
}

const int = (bits: number): Inst => createInst(Op.Const, NO_ARGS, bits | 0)

/** A table has a row for each combination of its conditions. A row ends with the entry for any other value of the key. */
const rowLength = (key: Key | undefined): number => (key ? key.last - key.first + 2 : 1)

const entriesOf = ({ key, conditions }: Choice): number => rowLength(key) << conditions.length

/** Gives the last choice of each chain that has enough work of its own to be worth a table. */
function findChains(all: Inst[], choices: Choices): Set<Inst> {
  const useCounts = countUses(all)
  const neededElsewhere = new Set<Inst>()
  for (const inst of all) {
    if (choices.get(inst)?.isDerived) continue
    for (const arg of inst.args) if (choices.has(arg)) neededElsewhere.add(arg)
  }
  const chains = new Set<Inst>()
  /** The work that each user of a choice would spare by becoming a table. */
  const shares = new Map<Inst, number>()
  for (const [inst, choice] of choices) {
    // Not `costOf`, which takes a select for free because a branch would need a phi in its place.
    let work = inst.op === Op.Select ? 2 : 1
    if (choice.isDerived) for (const arg of inst.args) work += shares.get(arg) ?? 0
    const uses = useCounts[inst.index]
    const isWorthIt = choice.key && work >= Math.max(BUDGETS.tabulate, entriesOf(choice) / ENTRIES_PER_WORK)
    if (isWorthIt && (uses > 1 || neededElsewhere.has(inst))) chains.add(inst)
    else if (!neededElsewhere.has(inst)) shares.set(inst, work / uses)
  }
  return chains
}

/** Gives the entries of the chains, and of all that they are made of, as far as `MOST_ENTRIES` goes. */
function workOut(choices: Choices, chains: Set<Inst>): Tables {
  const needed = new Set(chains)
  for (const inst of needed) {
    if (choices.get(inst)?.isDerived) for (const arg of inst.args) needed.add(arg)
  }
  const tables: Tables = new Map()
  let allowance = MOST_ENTRIES
  for (const [inst, choice] of choices) {
    if (!needed.has(inst)) continue
    if ((allowance -= entriesOf(choice)) < 0) break
    tables.set(inst, choice.isDerived ? derive(inst, choices, tables) : outcomesOf(inst, choice.key))
  }
  return tables
}

/** The table of a test of the key, or else that of a condition. */
function outcomesOf(test: Inst, key: Key | undefined): number[] {
  if (!key) return [0, -1]
  const holdsAt = labelOf(test)! - key.first
  return times(rowLength(key), (entry) => ((entry === holdsAt) === (test.op !== Op.FNe) ? -1 : 0))
}

function derive(inst: Inst, choices: Choices, tables: Tables): number[] {
  const { key, conditions } = choices.get(inst)!
  const meaning = OPS[inst.op].meaning!
  const length = rowLength(key)

  /** What an argument holds in one of this table's rows: an entry for each value of the key, or one for all. */
  const rowOf = (arg: Inst, row: number): number[] => {
    const choice = choices.get(arg)
    if (!choice) return [arg.imm]
    const bitOf = (condition: Inst): number => (row >> conditions.indexOf(condition)) & 1
    const ownRow = choice.conditions.reduce((bits, condition, i) => bits | (bitOf(condition) << i), 0)
    const ownLength = rowLength(choice.key)
    return tables.get(arg)!.slice(ownRow * ownLength, (ownRow + 1) * ownLength)
  }

  const table: number[] = []
  for (let row = 0; row < 1 << conditions.length; row++) {
    const [a, b = a, c = a] = mapList(inst.args, (arg) => rowOf(arg, row))
    for (let i = 0; i < length; i++)
      table.push(meaning(a[i % a.length], b[i % b.length], c[i % c.length]) | 0)
  }
  return table
}

/** Appends to a body the code that finds entries. The chains of a vector's components share it. */
class Addresses {
  readonly #body: Inst[]
  /** By the indices of a key and of some conditions. */
  readonly #known = new Map<string, Inst>()

  constructor(body: Inst[]) {
    this.#body = body
  }

  /** The byte offset in a chain's table. */
  of({ key, conditions }: Choice, chain: Inst): Inst {
    let name = `${key!.value.index}`
    let address = this.#once(name, () => this.#add(chain, Op.Shl, this.#entryInRow(key!, chain), int(2)))
    conditions.forEach((condition, i) => {
      const stride = int((rowLength(key) * WORD) << i)
      address = this.#once((name += ` ${condition.index}`), () =>
        this.#add(chain, Op.IAdd, address, this.#add(chain, Op.And, condition, stride)),
      )
    })
    return address
  }

  #entryInRow(key: Key, chain: Inst): Inst {
    const { value, first, isFloat } = key
    const add = (op: number, ...args: Inst[]): Inst => this.#add(chain, op, ...args)
    const other = int(rowLength(key) - 1)
    if (!isFloat) return add(Op.UMin, add(Op.ISub, value, int(first)), other)
    const rounder = int(floatToBits(ROUNDER))
    const rounded = add(Op.FAdd, value, rounder)
    // All ones, also for NaN, which leads to the last entry as a number out of range does.
    const hasFraction = add(Op.FNe, add(Op.FSub, rounded, rounder), value)
    return add(Op.UMin, add(Op.Or, add(Op.ISub, rounded, int(rounder.imm + first)), hasFraction), other)
  }

  #once(name: string, make: () => Inst): Inst {
    if (!this.#known.has(name)) this.#known.set(name, make())
    return this.#known.get(name)!
  }

  #add(chain: Inst, op: number, ...args: Inst[]): Inst {
    const inst = createLike(chain, op, args)
    this.#body.push(inst)
    return inst
  }
}
