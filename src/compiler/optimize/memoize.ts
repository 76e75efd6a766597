// In noise and grid shaders most of the work, such as hashing a cell's corners, depends only on results of `floor`.
// Such work goes into a block with a `Memo`, so that an engine can do it once for a run of quads in the same cell.
import { createInst, emptyList, listInOrder, NO_ARGS, PER_LANE, type Inst } from '../../ir/ir.ts'
import { mapList } from '../../ir/lists.ts'
import * as Op from '../../ir/opcodes.ts'
import { OPS } from '../../ir/ops.ts'
import { costOf } from './cost.ts'
import { findUsers, type UsersOf } from './positions.ts'
import { findSteps, STEADY, STEPPED } from './steps.ts'

/** What a memo costs for every quad: by itself, for each key, and for each result. */
const MEMO_COST = 10
const KEY_COST = 2
const RESULT_COST = 0.5
/** The share of quads that are expected to reuse a neighbour's work. */
const REUSE = 0.6

/** Connected work. Groups that turn out to be connected are merged into one of them. */
interface Group {
  merged: Group | undefined
  members: Inst[]
}

/** Work that is to go into a block, with what it needs from outside and what is used outside. */
interface Memo {
  members: Inst[]
  inputs: Inst[]
  results: Set<Inst>
}

/** By instruction, as `findSteps` gives them. */
type Kinds = Int32Array

export function memoize(root: Inst[]): void {
  const all = listInOrder(root)
  const kinds = findSteps(all)
  if (!kinds.includes(STEPPED)) return
  let usersOf: UsersOf | undefined
  eachCostlyStretch(root, kinds, (stretch, into) => {
    const memos = findMemos(stretch, (usersOf ??= findUsers(all, (index) => kinds[index] === STEPPED)), kinds)
    if (memos.size) placeMemos(stretch, memos, into)
    else for (const inst of stretch) into.push(inst)
  })
}

/** Takes each run of pure instructions that has enough stepped work out of its body, for `putBack` to append again. */
function eachCostlyStretch(
  body: Inst[],
  kinds: Kinds,
  putBack: (stretch: Inst[], into: Inst[]) => void,
): void {
  const list = body.splice(0)
  let start = 0
  let cost = 0
  for (let at = 0; at <= list.length; at++) {
    const inst = list.at(at)
    if (inst && OPS[inst.op].isPure) {
      if (isMemoizable(inst, kinds)) cost += costOf(inst)
      body.push(inst)
      continue
    }
    if (cost * REUSE >= MEMO_COST + KEY_COST) putBack(body.splice(start), body)
    if (!inst) return
    if (inst.body) eachCostlyStretch(inst.body, kinds, putBack)
    if (inst.orElse) eachCostlyStretch(inst.orElse, kinds, putBack)
    start = body.push(inst)
    cost = 0
  }
}

const isMemoizable = (inst: Inst, kinds: Kinds): boolean =>
  kinds[inst.index] === STEPPED &&
  OPS[inst.op].isPure &&
  inst.args.every((arg) => kinds[arg.index] <= STEPPED)

/** The worthwhile groups among pure instructions, by member. */
function findMemos(stretch: Inst[], usersOf: UsersOf, kinds: Kinds): Map<Inst, Memo> {
  const memos = new Map<Inst, Memo>()
  for (const members of findGroups(stretch, usersOf, kinds)) {
    const saving = REUSE * members.reduce((sum, member) => sum + costOf(member), 0)
    if (saving < MEMO_COST) continue
    const memo = describeMemo(members, usersOf)
    const keys = memo.inputs.filter((input) => kinds[input.index] !== STEADY)
    if (saving < MEMO_COST + KEY_COST * keys.length + RESULT_COST * memo.results.size) continue
    for (const member of members) memos.set(member, memo)
  }
  return memos
}

/** Appends pure instructions to a body, with each memo as a block ahead of its first user. */
function placeMemos(stretch: Inst[], memos: Map<Inst, Memo>, into: Inst[]): void {
  const waiting = new Set(stretch)
  for (const first of stretch) {
    for (let stack = [first], inst; (inst = stack.at(-1));) {
      if (!waiting.has(inst)) {
        stack.pop()
        continue
      }
      const memo = memos.get(inst)
      const needs = memo ? memo.inputs : inst.args
      const depth = stack.length
      for (let i = needs.length - 1; i >= 0; i--) if (waiting.has(needs[i])) stack.push(needs[i])
      if (stack.length > depth) continue
      if (memo) {
        for (const member of memo.members) waiting.delete(member)
        buildMemo(memo, into)
      } else {
        waiting.delete(inst)
        into.push(inst)
      }
    }
  }
}

/**
 * A value's level counts the steps on the longest way to it. Only work of one level is joined,
 * so no group needs a key that is made from its own results.
 */
function findGroups(stretch: Inst[], usersOf: UsersOf, kinds: Kinds): Inst[][] {
  const levels = new Map<Inst, number>()
  const groups = new Map<Inst, Group>()
  const find = (group: Group): Group => {
    while (group.merged) group = group.merged = group.merged.merged ?? group.merged
    return group
  }
  const here = new Set(stretch)
  const joined = new Set<Inst>()
  for (const inst of stretch) {
    const level = inst.args.reduce((most, arg) => Math.max(most, levels.get(arg) ?? 0), 0)
    // A texture op is no value, so it cannot be parted from its results.
    const isWhole =
      inst.op === Op.Texture
        ? usersOf(inst).every((user) => here.has(user))
        : inst.op !== Op.Result || joined.has(inst.args[0])
    const joins = isMemoizable(inst, kinds) && isWhole
    const ownLevel = joins || kinds[inst.index] !== STEPPED ? level : level + 1
    if (ownLevel) levels.set(inst, ownLevel)
    if (!joins) continue
    const own: Group = { merged: undefined, members: [] }
    joined.add(inst)
    groups.set(inst, own)
    for (const arg of inst.args) {
      if (kinds[arg.index] !== STEPPED || (levels.get(arg) ?? 0) !== level) continue
      const other = groups.get(arg)
      if (!other) groups.set(arg, own)
      else if (find(other) !== find(own)) find(own).merged = find(other)
    }
  }
  const found = new Set<Inst[]>()
  for (const inst of joined) {
    const { members } = find(groups.get(inst)!)
    found.add(members)
    members.push(inst)
  }
  return [...found]
}

function describeMemo(members: Inst[], usersOf: UsersOf): Memo {
  const inside = new Set(members)
  const inputs = new Set<Inst>()
  const results = new Set<Inst>()
  for (const member of members) {
    for (const arg of member.args) if (!inside.has(arg)) inputs.add(arg)
    if (usersOf(member).some((user) => !inside.has(user))) results.add(member)
  }
  return { members, inputs: [...inputs], results }
}

/** The work is copied into the block, and each result becomes the `Get` of its copy. */
function buildMemo({ members, inputs, results }: Memo, into: Inst[]): void {
  const make = (
    op: number,
    args: Inst[],
    { imm, position }: Pick<Inst, 'imm' | 'position'>,
    body?: Inst[],
  ): Inst => Object.assign(createInst(op, args, imm, body), { position, shape: PER_LANE })
  const plain = { imm: 0, position: members[0].position }
  const body = emptyList()
  const block = make(Op.Block, NO_ARGS, plain, body)
  const keys = inputs.filter(({ shape }) => shape)
  const memo = make(Op.Memo, [block, ...keys], {
    ...plain,
    imm: +members.some(({ op }) => op === Op.Texture),
  })
  const copies = new Map<Inst, Inst>()
  into.push(block)
  body.push(memo)
  for (const member of members) {
    const copy = make(
      member.op,
      mapList(member.args, (arg) => copies.get(arg) ?? arg),
      member,
    )
    copies.set(member, copy)
    body.push(copy)
    if (!results.has(member)) continue
    const phi = make(Op.Var, [copy], { imm: 0, position: member.position })
    body.push(phi)
    into.push(Object.assign(member, { op: Op.Get, imm: 0, args: [phi, memo] }))
  }
}
