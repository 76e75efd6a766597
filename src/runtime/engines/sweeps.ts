// Cuts straight-line code into sweeps: short loops that each do a few ops for every quad that matters.
// A processor only overlaps the work that it can see ahead, so a long chain of ops leaves it idle, while the rounds of
// a short loop are independent. A sweep also skips idle quads, and runs once a column or a row where that is enough.
import { createInst, PER_COLUMN, PER_QUAD, PER_ROW, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { isScalar } from './wasm-ops.ts'

const MAX_OPS = 64

// A rough processor, in cycles.
/** How many ops can wait for their operands at once. */
const WINDOW = 36

const OP = 0.27
const ACCESS = 0.2
const ROUND = 1.5

/** Constants beyond these do not fit the registers. */
const FREE_CONSTANTS = 8

/** What an op runs for: nothing if it is uniform, and else columns, rows or all quads. */
function domainOf(inst: Inst): number {
  const { op, args } = inst
  if (op === Op.Pass) return PER_QUAD
  if (op === Op.Any) return args[0].shape & PER_QUAD && (inst.imm ? args[0].shape & PER_QUAD : PER_QUAD)
  const domain = (op === Op.Set ? args[0] : inst).shape & PER_QUAD
  return domain && touchesMemory(inst) ? PER_QUAD : domain
}

const touchesMemory = ({ op }: Inst): boolean => !Op.isPure(op) && (op < Op.Var || op > Op.Get)

/** Gives the body with `Sweep` regions, whose `imm` is their domain. Their values stay visible after them. */
export function formSweeps(body: Inst[]): Inst[] {
  const lastUses = new Map<Inst, Inst>()
  const findUses = (list: Inst[] = []): void => {
    for (const inst of list) {
      inst.mark = -1
      for (const arg of inst.args) lastUses.set(arg, inst)
      findUses(inst.body)
      findUses(inst.orElse)
    }
  }
  findUses(body)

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
  if (op === Op.FDiv || op === Op.FSqrt || op === Op.FToI) return 12
  if (op >= Op.Extract && op <= Op.ReloadPairs) return isScalar(inst) && op === Op.Load ? 0 : 6
  return isScalar(inst) ? 1 : op === Op.Select ? 4 : 2.5
}

/** Finds the cheapest cuts. A sweep costs what its ops do or what their waiting does, and what passes through memory. */
function cut(run: Inst[], lastUses: Map<Inst, Inst>, joined: Set<Inst>): Inst[][] {
  if (!run.length) return []
  // Everything that the run reads gets a number as its `mark`: its own ops first.
  const values = [...run]
  run.forEach((inst, i) => (inst.mark = i))
  for (const { args } of run)
    for (const arg of args) if (values[arg.mark] !== arg) arg.mark = values.push(arg) - 1
  const latencies = run.map(latencyOf)
  const lastUse = run.map((inst) => {
    const user = lastUses.get(inst)
    return !user || inst.op === Op.Get || inst.op === Op.Load
      ? -1
      : run[user.mark] === user
        ? user.mark
        : run.length
  })
  const seen = new Int32Array(values.length).fill(-1)
  const ready = new Float64Array(run.length)
  const costs = new Float64Array(run.length + 1).fill(Infinity, 1)
  const starts = new Int32Array(run.length + 1)

  for (let start = 0; start < run.length; start++) {
    let [work, accesses, constants, waiting] = [0, 0, 0, 0]
    for (let at = start; at < run.length && costs[start] < Infinity; at++) {
      const { op, args } = run[at]
      let issue = 0
      for (const { mark, shape } of args) {
        if (mark >= start && mark < at) {
          issue = Math.max(issue, ready[mark])
          if (lastUse[mark] === at && seen[mark] !== start) accesses--
          if (lastUse[mark] === at) seen[mark] = start
        } else if (seen[mark] !== start) {
          seen[mark] = start
          if (shape & PER_QUAD || ++constants > FREE_CONSTANTS) accesses++
        }
      }
      ready[at] = issue + latencies[at]
      if (lastUse[at] >= 0) accesses++
      if (latencies[at] > 1) {
        work += op === Op.Select ? 3 : 1
        waiting += issue + 2
      }
      if (joined.has(run[at + 1])) continue
      const cost = costs[start] + ROUND + accesses * ACCESS + Math.max(work * OP, waiting / WINDOW)
      if (cost < costs[at + 1]) {
        costs[at + 1] = cost
        starts[at + 1] = start
      }
      if (at - start >= MAX_OPS) break
    }
  }

  const parts = []
  for (let end = run.length; end; end = starts[end]) parts.push(run.slice(starts[end], end))
  return parts.reverse()
}
