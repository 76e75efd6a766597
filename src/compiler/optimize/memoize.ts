// In noise and grid shaders most of the work, such as hashing a cell's corners, depends only on results of `floor`.
// Such work goes into a block with a `Memo`, so that an engine can do it once for a run of quads in the same cell.
import { createInst, emptyList, listInOrder, NO_ARGS, PER_LANE, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { OPS } from '../../ir/ops.ts'
import { costOf } from './cost.ts'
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

/** Of each stepped value. */
type Users = Map<Inst, Inst[]>
/** By instruction, as `findSteps` gives them. */
type Kinds = Int32Array

export function memoize(root: Inst[]): void {
  const all = listInOrder(root)
  const kinds = findSteps(all)
  let users: Users | undefined
  const finish = (stretch: Inst[], into: Inst[]): void => {
    const cost = stretch.reduce((sum, inst) => sum + (isMemoizable(inst, kinds) ? costOf(inst) : 0), 0)
    if (cost * REUSE >= MEMO_COST + KEY_COST)
      memoizeStretch(stretch, (users ??= findUsers(all, kinds)), kinds, into)
    else for (const inst of stretch) into.push(inst)
  }
  const visit = (body: Inst[]): void => {
    const stretch: Inst[] = []
    for (const inst of body.splice(0)) {
      if (OPS[inst.op].isPure) {
        stretch.push(inst)
        continue
      }
      if (stretch.length) finish(stretch.splice(0), body)
      if (inst.body) visit(inst.body)
      if (inst.orElse) visit(inst.orElse)
      body.push(inst)
    }
    finish(stretch, body)
  }
  visit(root)
}

function findUsers(all: Inst[], kinds: Kinds): Users {
  const users: Users = new Map()
  for (const inst of all) {
    const { args } = inst
    for (let i = 0; i < args.length; i++)
      if (kinds[args[i].index] === STEPPED && !users.get(args[i])?.push(inst)) users.set(args[i], [inst])
  }
  return users
}

const isMemoizable = (inst: Inst, kinds: Kinds): boolean =>
  kinds[inst.index] === STEPPED &&
  OPS[inst.op].isPure &&
  inst.args.every((arg) => kinds[arg.index] <= STEPPED)

/** Appends pure instructions to a body, with each worthwhile group as a block ahead of its first user. */
function memoizeStretch(stretch: Inst[], users: Users, kinds: Kinds, into: Inst[]): void {
  const groupOf = new Map<Inst, Inst[]>()
  for (const members of findGroups(stretch, users, kinds)) {
    if (isWorthwhile(members, users, kinds)) for (const member of members) groupOf.set(member, members)
  }
  const waiting = new Set(stretch)
  for (const first of stretch) {
    for (let stack = [first], inst; (inst = stack.at(-1));) {
      if (!waiting.has(inst)) {
        stack.pop()
        continue
      }
      const members = groupOf.get(inst)
      const missing = (members ? inputsOf(members) : inst.args).filter((need) => waiting.has(need))
      if (missing.length) for (const need of missing.reverse()) stack.push(need)
      else {
        for (const placed of members ?? [inst]) waiting.delete(placed)
        if (members) buildMemo(members, users, into)
        else into.push(inst)
      }
    }
  }
}

/**
 * A value's level counts the steps on the longest way to it. Only work of one level is joined,
 * so no group needs a key that is made from its own results.
 */
function findGroups(stretch: Inst[], users: Users, kinds: Kinds): Inst[][] {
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
        ? users.get(inst)?.every((user) => here.has(user))
        : inst.op !== Op.Result || joined.has(inst.args[0])
    const joins = isMemoizable(inst, kinds) && isWhole
    levels.set(inst, joins || kinds[inst.index] !== STEPPED ? level : level + 1)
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

function inputsOf(members: Inst[]): Inst[] {
  const inputs = new Set(members.flatMap(({ args }) => args))
  for (const member of members) inputs.delete(member)
  return [...inputs]
}

function resultsOf(members: Inst[], users: Users): Inst[] {
  const inside = new Set(members)
  return members.filter((member) => users.get(member)!.some((user) => !inside.has(user)))
}

function isWorthwhile(members: Inst[], users: Users, kinds: Kinds): boolean {
  const saving = REUSE * members.reduce((sum, member) => sum + costOf(member), 0)
  if (saving < MEMO_COST) return false
  const keys = inputsOf(members).filter((input) => kinds[input.index] !== STEADY)
  return saving >= MEMO_COST + KEY_COST * keys.length + RESULT_COST * resultsOf(members, users).length
}

/** The work is copied into the block, and each result becomes the `Get` of its copy. */
function buildMemo(members: Inst[], users: Users, into: Inst[]): void {
  const make = (
    op: number,
    args: Inst[],
    { imm, position }: Pick<Inst, 'imm' | 'position'>,
    body?: Inst[],
  ): Inst => Object.assign(createInst(op, args, imm, body), { position, shape: PER_LANE })
  const plain = { imm: 0, position: members[0].position }
  const body = emptyList()
  const block = make(Op.Block, NO_ARGS, plain, body)
  const keys = inputsOf(members).filter(({ shape }) => shape)
  const memo = make(Op.Memo, [block, ...keys], {
    ...plain,
    imm: +members.some(({ op }) => op === Op.Texture),
  })
  const results = new Set(resultsOf(members, users))
  const copies = new Map<Inst, Inst>()
  into.push(block)
  body.push(memo)
  for (const member of members) {
    const copy = make(
      member.op,
      member.args.map((arg) => copies.get(arg) ?? arg),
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
