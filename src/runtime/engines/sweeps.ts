// Cuts straight-line code into sweeps: short loops that each do a few ops for every quad that matters.
// A processor only overlaps the work that it can see ahead, so a long chain of ops leaves it idle, while the rounds of
// a short loop are independent. A sweep also skips idle quads, and runs once a column or a row where that is enough.
import { createInst, PER_COLUMN, PER_QUAD, PER_ROW, walk, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { domainOf, touchesMemory } from './engine.ts'
import { isScalar } from './wasm-ops.ts'

const MAX_OPS = 64

// A rough processor, in cycles.
/** How many ops can wait for their operands at once. */
const WINDOW = 42

const OP = 0.27
const ACCESS = 0.2
const ROUND = 1.5

/** Constants beyond these do not fit the registers. */
const FREE_CONSTANTS = 8

/** Gives the body with `Sweep` regions, whose `imm` is their domain. Their values stay visible after them. */
export function formSweeps(body: Inst[]): Inst[] {
  const lastUses = new Map<Inst, Inst>()
  walk(body, (inst) => {
    inst.mark = -1
    for (const arg of inst.args) lastUses.set(arg, inst)
  })

  function convert(list: Inst[]): Inst[] {
    const out: Inst[] = []
    const runs: Inst[][] = [[], [], [], []]
    /** Ops that must share a sweep with the one before. */
    const joined = new Set<Inst>()
    const flush = (): void => {
      for (const domain of [PER_COLUMN, PER_ROW, PER_QUAD]) {
        for (const part of cut(runs[domain].splice(0), lastUses, joined))
          out.push(createInst(Op.Sweep, [], domain, part))
      }
    }
    const add = (inst: Inst): void => {
      const domain = inst.body ? 0 : domainOf(inst)
      if (inst.args.some(({ op }) => op === Op.Any)) flush()
      if (inst.op === Op.Ordered) {
        const first = runs[PER_QUAD].length + 1
        inst.body!.forEach(add)
        for (const other of runs[PER_QUAD].slice(first)) joined.add(other)
      } else if (domain) {
        runs[domain].push(inst)
        if (inst.op === Op.Any && !inst.imm) flush()
      } else {
        // A memo's keys are compared in the sweep that makes them.
        if (inst.body?.[0]?.op === Op.Memo) add(inst.body.shift()!)
        // What is uniform and has no effect cannot depend on the ops that are waiting, so it goes ahead of them.
        if (touchesMemory(inst)) flush()
        inst.body &&= convert(inst.body)
        inst.orElse &&= convert(inst.orElse)
        out.push(inst)
      }
    }
    list.forEach(add)
    flush()
    return out
  }
  return convert(body)
}

function latencyOf(inst: Inst): number {
  const { op } = inst
  if (op >= Op.Var && op <= Op.Get) return 0
  if (op === Op.FSqrt || op === Op.FDiv || op === Op.FToI) return 12
  if (op >= Op.Extract && op <= Op.ReloadPairs) return isScalar(inst) && op === Op.Load ? 0 : 6
  return isScalar(inst) ? 1 : op === Op.Select ? 4 : 3
}

/** Finds the cheapest cuts. A sweep costs what its ops do or what their waiting does, and what passes through memory. */
function cut(run: Inst[], lastUses: Map<Inst, Inst>, joined: Set<Inst>): Inst[][] {
  const count = run.length
  if (!count) return []
  // The search is quadratic, so it works on plain numbers. Every value gets one as its `mark`: the run's own first.
  const values = [...run]
  run.forEach((inst, i) => (inst.mark = i))
  const sources = new Int32Array(count * 3).fill(-1)
  const [lastUse, latencies, mayEnd, starts] = [0, 1, 2, 3].map(() => new Int32Array(count + 1))
  run.forEach((inst, i) => {
    inst.args.forEach((arg, j) => {
      if (values[arg.mark] !== arg) arg.mark = values.push(arg) - 1
      sources[i * 3 + j] = arg.mark
    })
    const user = lastUses.get(inst)
    lastUse[i] =
      !user || inst.op === Op.Get || inst.op === Op.Load ? -1 : run[user.mark] === user ? user.mark : count
    latencies[i] = latencyOf(inst)
    mayEnd[i] = +!joined.has(run[i + 1])
  })
  const seen = new Int32Array(values.length).fill(-1)
  const ready = new Int32Array(count)
  const costs = new Float64Array(count + 1).fill(Infinity, 1)

  function trySweepsFrom(start: number): void {
    let work = 0
    let accesses = 0
    let constants = 0
    let waiting = 0
    for (let at = start; at < count; at++) {
      let issue = 0
      for (let i = at * 3, source; i < at * 3 + 3 && (source = sources[i]) >= 0; i++) {
        const isNew = seen[source] !== start
        if (source >= start && source < at) {
          if (ready[source] > issue) issue = ready[source]
          if (lastUse[source] !== at) continue
          if (isNew) accesses--
        } else if (isNew && (values[source].shape & PER_QUAD || ++constants > FREE_CONSTANTS)) accesses++
        seen[source] = start
      }
      ready[at] = issue + latencies[at]
      if (lastUse[at] >= 0) accesses++
      if (latencies[at] > 1) {
        work++
        waiting += issue + 2
      }
      if (!mayEnd[at]) continue
      const cost = costs[start] + ROUND + accesses * ACCESS + Math.max(work * OP, waiting / WINDOW)
      if (cost < costs[at + 1]) {
        costs[at + 1] = cost
        starts[at + 1] = start
      }
      // Once a longer sweep has fallen this far behind, it does not catch up.
      if (at - start >= MAX_OPS || cost > costs[at + 1] + 2 * ROUND) break
    }
  }
  for (let start = 0; start < count; start++) if (costs[start] < Infinity) trySweepsFrom(start)

  const parts = []
  for (let end = count; end; end = starts[end]) parts.push(run.slice(starts[end], end))
  return parts.reverse()
}
