// Finds the straight code that runs often, and what the rest of its function needs from it.
import { isConstant } from '../../../ir/builder.ts'
import { createInst, endOf, VARYING, type Inst } from '../../../ir/ir.ts'
import { mapList } from '../../../ir/lists.ts'
import * as Op from '../../../ir/opcodes.ts'
import { OPS } from '../../../ir/ops.ts'
import { expands, isMath } from '../../../ir/traits.ts'
import { findShapes } from '../../../ir/shapes.ts'
import { BUDGETS } from '../../lower/budgets.ts'
import { costOf } from '../cost.ts'
import { ridersOf } from './contests.ts'
import { clampedOf, isExtreme, isNumber, type UsersOf } from './values.ts'

const LEAST_LINKS = 3

/** A run of pure instructions. */
export interface Stretch {
  body: Inst[]
  insts: Inst[]
  /** The index of the last instruction that can see its values. */
  reach: number
}

/** Gives those in loops, and with `isHot` all others too. */
export function findStretches(root: Inst[], isHot: boolean): Stretch[] {
  const found: Stretch[] = []
  function visit(body: Inst[], isRepeated: boolean, loop?: Inst): void {
    let start = 0
    for (let at = 0; at <= body.length; at++) {
      const inst = body.at(at)
      if (inst && OPS[inst.op].isPure) continue
      if (isRepeated && mayHaveChain(body, start, at))
        found.push({ body, insts: body.slice(start, at), reach: endOf(body.at(-1)!) })
      start = at + 1
      if (!inst?.body) continue
      if (inst.op === Op.Loop) visit(inst.body, true, inst)
      else visit(inst.body, isRepeated && !isExit(inst, loop), loop)
      if (inst.orElse) visit(inst.orElse, isRepeated, loop)
    }
  }
  visit(root, isHot)
  return found
}

/** A quick look, which spares most shaders the rest of the pass. */
function mayHaveChain(body: Inst[], start: number, end: number): boolean {
  let cost = 0
  let links = 0
  for (let at = start; at < end; at++) {
    cost += costOf(body[at])
    if (isExtreme(body[at]) && mayLink(body[at])) links++
  }
  return links >= LEAST_LINKS && cost >= BUDGETS.pruneChain
}

/** Whether it chooses between two values, or is the weight of a smooth minimum, which is a half where they are equal. */
function mayLink(extreme: Inst): boolean {
  const [a, b] = extreme.args
  return (!isConstant(a) && !isConstant(b)) || !!clampedOf(extreme)?.args.some((arg) => isNumber(arg, 0.5))
}

/** Whether it is a branch that ends by leaving the loop, so that a lane takes it once at most. */
function isExit({ op, body, orElse }: Inst, loop: Inst | undefined): boolean {
  if (op !== Op.If || orElse?.length || !loop) return false
  let last = body!.at(-1)
  while (last?.body) last = last.orElse?.at(-1) ?? last.body.at(-1)
  return last?.op === Op.Break && last.args[0].index <= loop.index
}

export function findUsers(all: Inst[]): UsersOf {
  const users = new Array<Inst[] | undefined>(all.length + 1)
  for (const inst of all) {
    for (const { index } of inst.args)
      if (index && users[index]?.at(-1) !== inst) (users[index] ??= []).push(inst)
  }
  return ({ index }) => users[index] ?? []
}

/**
 * The compiler's own shapes are estimates. Results rest on this, so it asks the analysis that kernels use. That waits for
 * the first question, which comes before any change.
 */
export function findUniforms(root: Inst[], all: Inst[]): (value: Inst) => boolean {
  function analyze(): Set<Inst> {
    const estimates = mapList(all, ({ shape }) => shape)
    for (const inst of all)
      inst.shape = expands(inst.op) && !isMath(inst.op) && inst.op !== Op.Lookup ? VARYING : 0
    findShapes(root)
    const found = new Set(all.filter(({ shape }) => !shape))
    all.forEach((inst, i) => (inst.shape = estimates[i]))
    return found
  }
  let uniforms: Set<Inst> | undefined
  return (value) => (uniforms ??= analyze()).has(value) || isConstant(value)
}

/**
 * Two things tie a stretch to later code, and would keep its terms from being skipped. `sink` has moved the riders of its
 * contests on, so those are taken back. And a branch that leaves the loop, to work out a normal say, shares values with it,
 * so the branch works those out again.
 */
export class Surroundings {
  /** The stretch, and then what is taken back. */
  readonly insts: Inst[]
  readonly #users = new Map<Inst, Inst[]>()
  readonly #allUsersOf: UsersOf
  readonly #exits = new Set<Inst>()

  constructor(stretch: Inst[], reach: number, usersOf: UsersOf) {
    const riders = stretch.map((inst) => ridersOf(inst, usersOf).filter(({ index }) => index <= reach))
    this.#allUsersOf = usersOf
    this.insts = stretch.concat(findLate(riders, stretch.at(-1)!.index))
    const inside = new Set(this.insts)
    const kept = new Set(riders.flat())
    for (const inst of this.insts) {
      if (kept.has(inst)) continue
      const users = usersOf(inst).filter(
        (user) => inside.has(user) || !this.#noteExit(user, stretch[0].parent),
      )
      this.#users.set(inst, users)
    }
  }

  /** Leaves out the users in exits. */
  readonly usersOf: UsersOf = (value) => this.#users.get(value) ?? this.#allUsersOf(value)

  /** Has the exits work out what they need of these values. */
  repeatInExits(values: Inst[]): void {
    for (const exit of this.#exits) repeat(exit.body!, new Set(values), new Map())
  }

  /** Says whether an instruction is in an exit that stands in `home`, and in no loop there. */
  #noteExit(inst: Inst, home: Inst | undefined): boolean {
    let branch = inst
    while (branch.parent !== home && branch.op !== Op.Loop) branch = branch.parent!
    let loop = home
    while (loop && loop.op !== Op.Loop) loop = loop.parent
    if (branch === inst || !isExit(branch, loop)) return false
    this.#exits.add(branch)
    return true
  }
}

/** Gives each step's riders with what they need from after the index `end`, if all of that can be moved. */
function findLate(ridersByStep: Inst[][], end: number): Inst[] {
  const late = new Set<Inst>()
  const isLater = (inst: Inst): boolean => inst.index > end && !late.has(inst)
  for (const riders of ridersByStep) {
    const needed = new Set(riders.filter(isLater))
    for (const { args } of needed) for (const arg of args) if (isLater(arg)) needed.add(arg)
    if ([...needed].every(({ op }) => OPS[op].isPure && op !== Op.Texture))
      for (const inst of needed) late.add(inst)
  }
  return [...late].sort((a, b) => a.index - b.index)
}

/** Makes a body use copies of the `lost` values, each made where it is first needed. */
function repeat(body: Inst[], lost: Set<Inst>, outerCopies: Map<Inst, Inst>): void {
  const copies = new Map(outerCopies)
  const copyOf = (arg: Inst): Inst => copies.get(arg) ?? arg
  const isMissing = (arg: Inst): boolean => lost.has(arg) && !copies.has(arg)
  for (const inst of body.splice(0)) {
    const needed = new Set(inst.args.filter(isMissing))
    for (const { args } of needed) for (const arg of args) if (isMissing(arg)) needed.add(arg)
    for (const value of [...needed].sort((a, b) => a.index - b.index)) {
      const { op, args, imm, position, shape } = value
      copies.set(value, Object.assign(createInst(op, mapList(args, copyOf), imm), { position, shape }))
      body.push(copyOf(value))
    }
    if (inst.args.length) inst.args = mapList(inst.args, copyOf)
    if (inst.body) repeat(inst.body, lost, copies)
    if (inst.orElse) repeat(inst.orElse, lost, copies)
    body.push(inst)
  }
}
