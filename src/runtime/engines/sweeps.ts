// Cuts straight-line code into sweeps: short loops that each do a few ops for every quad that matters.
// A processor only overlaps the work that it can see ahead, so a long chain of ops leaves it idle, while the rounds of
// a short loop are independent. A sweep also skips idle quads, and runs once a column or a row where that is enough.
import { createInst, NO_ARGS, PER_QUAD, walk, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { domainOf, touchesMemory } from './engine.ts'
import { isScalar } from './wasm-values.ts'

const MAX_OPS = 64

// A rough processor, in cycles.
/** How many ops can wait for their operands at once. */
const WINDOW = 42

const OP = 0.27
const ACCESS = 0.2
const ROUND = 1.5

/** Constants beyond these do not fit the registers. */
const FREE_CONSTANTS = 8

/** By domain, the ops that wait for a sweep. */
let runs: Inst[][]
let out: Inst[]

/** Gives the body with `Sweep` regions, whose `imm` is their domain. Their values stay visible after them. */
export function formSweeps(body: Inst[]): Inst[] {
  runs = [[], [], [], []]
  walk(body, noteUses)
  return convert(body)
}

/** `link` becomes the last user of a value that may have to be stored, and `mark` later its place in its run. */
function noteUses(inst: Inst): void {
  inst.mark = -1
  inst.link = undefined
  for (let i = 0; i < inst.args.length; i++) {
    const arg = inst.args[i]
    if (arg.op !== Op.Get && arg.op !== Op.Load) arg.link = inst
  }
}

function convert(list: Inst[]): Inst[] {
  const outer = out
  const inner: Inst[] = (out = [])
  list.forEach(add)
  flush()
  out = outer
  return inner
}

function flush(): void {
  runs.forEach((run, domain) => {
    for (const part of cut(run.splice(0))) out.push(createInst(Op.Sweep, NO_ARGS, domain, part))
  })
}

function add(inst: Inst): void {
  const { op, args, body } = inst
  const domain = body ? 0 : domainOf(inst)
  if (args.some(isAny)) flush()
  if (!domain) return addUniform(inst)
  inst.mark = runs[domain].push(inst) - 1
  if (op === Op.Any && !inst.imm) flush()
}

const isAny = ({ op }: Inst): boolean => op === Op.Any

function addUniform(inst: Inst): void {
  const { op, body } = inst
  if (op === Op.Ordered) {
    const first = runs[PER_QUAD].length
    body!.forEach(add)
    // Those with a `home` share a sweep with the next.
    for (const other of runs[PER_QUAD].slice(first, -1)) other.home = 1
  } else {
    // A memo's keys are compared in the sweep that makes them.
    if (body?.[0]?.op === Op.Memo) add(body.shift()!)
    // What is uniform and has no effect cannot depend on the ops that are waiting, so it goes ahead of them.
    if (touchesMemory(inst)) flush()
    inst.body &&= convert(inst.body)
    inst.orElse &&= convert(inst.orElse)
    out.push(inst)
  }
}

function latencyOf(inst: Inst): number {
  const { op } = inst
  if (op >= Op.Var && op <= Op.Get) return 0
  if (op === Op.FSqrt || op === Op.FDiv || op === Op.FToI) return 12
  if (op >= Op.Extract && op <= Op.ReloadPairs) return isScalar(inst) && op === Op.Load ? 0 : 6
  return isScalar(inst) ? 1 : op === Op.Select ? 4 : 3
}

/** Finds the cheapest cuts. */
function cut(run: Inst[]): Inst[][] {
  const costs = new Float64Array(run.length + 1).fill(Infinity, 1)
  const starts = new Int32Array(run.length + 1)
  for (let start = 0; start < run.length; start++)
    if (costs[start] < Infinity) trySweeps(run, start, costs, starts)
  const parts = []
  for (let end = run.length; end; end = starts[end]) parts.push(run.slice(starts[end], end))
  return parts.reverse()
}

/** A sweep costs what its ops do or what their waiting does, and what passes through memory. */
function trySweeps(run: Inst[], start: number, costs: Float64Array, starts: Int32Array): void {
  // A value's `place` is when it is ready, if the sweep makes it, and else this once it has been fetched.
  const fetched = ~run[start].id
  let work = 0
  let accesses = 0
  let constants = 0
  let waiting = 0
  for (let at = start; at < run.length; at++) {
    const inst = run[at]
    const { args } = inst
    const latency = latencyOf(inst)
    let issue = 0
    for (let i = 0; i < args.length; i++) {
      const arg = args[i]
      if (arg.mark >= start && arg.mark < at && run[arg.mark] === arg) {
        if (arg.place > issue) issue = arg.place
        if (arg.link === inst && (!i || arg !== args[0])) accesses--
      } else if (arg.place !== fetched) {
        arg.place = fetched
        if (arg.shape & PER_QUAD || ++constants > FREE_CONSTANTS) accesses++
      }
    }
    inst.place = issue + latency
    if (inst.link) accesses++
    if (latency > 1) {
      work++
      waiting += issue + 2
    }
    if (inst.home) continue
    const cost = costs[start] + ROUND + accesses * ACCESS + Math.max(work * OP, waiting / WINDOW)
    if (cost < costs[at + 1]) {
      costs[at + 1] = cost
      starts[at + 1] = start
    }
    // Once a longer sweep has fallen this far behind, it does not catch up.
    if (at - start >= MAX_OPS || cost > costs[at + 1] + 2 * ROUND) break
  }
}
