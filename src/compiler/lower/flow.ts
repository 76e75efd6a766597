// SSA by construction. A variable is a cell that holds its current values, and where paths meet,
// the scalars that differ between them become selects or phis.
import { isConstant } from '../../ir/builder.ts'
import { createInst, emptyList, NO_ARGS, walk, type Inst, type Scope } from '../../ir/ir.ts'
import { mapList } from '../../ir/lists.ts'
import * as Op from '../../ir/opcodes.ts'
import { isWorthFlattening } from '../optimize/flatten.ts'
import type { Emitter } from './emitter.ts'
import { takeObservations } from './observer.ts'

export interface Cell {
  /** Replaced, never changed. */
  values: Inst[]
  /** How many frames were open when it was declared. */
  depth: number
  /** The innermost frame that can undo its assignments. */
  frame: Frame | undefined
}

/** What the cells assigned in a region held before it. */
type Frame = { cell: Cell; values: Inst[]; frame: Frame | undefined }[]

/** One way to the end of a region: a `Break`, or else the end of `body`. */
interface Edge {
  changes: Map<Cell, Inst[]>
  exit: Inst | undefined
  body: Inst[] | undefined
}

/** A region that can be left. */
export interface Target {
  region: Inst
  /** The index of its frame. */
  depth: number
  edges: Edge[]
  /** The body that it stands in, and how long that was at the first jump. */
  scope: Scope
  start: number
  /** Whether a jump passes out through it. */
  isCrossed: boolean
}

export class Flow {
  private readonly b: Emitter
  private readonly frames: Frame[] = []
  private readonly targets: Target[] = []

  constructor(b: Emitter) {
    this.b = b
  }

  /** How many regions are open. */
  get depth(): number {
    return this.frames.length
  }

  cell(values: Inst[]): Cell {
    return { values, depth: this.frames.length, frame: this.frames.at(-1) }
  }

  assign(cell: Cell, values: Inst[]): void {
    const frame = this.frames.at(-1)
    if (cell.frame !== frame) {
      frame!.push({ cell, values: cell.values, frame: cell.frame })
      cell.frame = frame
    }
    cell.values = values
  }

  branch(condition: Inst, then: () => void, otherwise?: () => void): void {
    if (isConstant(condition)) return (condition.imm ? then : otherwise)?.()
    const { b } = this
    const region = b.open(Op.If, [condition])
    const first = this.arm(then)
    if (!first) {
      b.close()
      return otherwise?.()
    }
    b.otherwise()
    const second = this.arm(otherwise)
    b.close()
    if (!second) {
      // Only the first arm goes on, so it can follow the `If` and needs no phis.
      this.adopt(region.body!.splice(0), b.scope)
      for (const [cell, values] of first.changes) this.assign(cell, values)
    } else if (b.optimize && isWorthFlattening(region)) {
      b.scope.body.pop()
      const observations = takeObservations(region)
      for (const part of [region.body!, region.orElse!, observations]) this.adopt(part, b.scope)
      return this.select(condition, first, second)
    } else this.join([first, second])
    if (region.body!.length || !region.orElse!.length) return
    const rest = b.scope.body.splice(b.scope.body.lastIndexOf(region))
    region.args = [this.negate(condition, rest)]
    region.body = region.orElse
    region.orElse = undefined
    this.adopt(rest, b.scope)
  }

  /** A branch that gives `width` values. */
  choose(width: number, condition: Inst, then: () => Inst[], otherwise: () => Inst[]): Inst[] {
    const result = this.cell(this.b.zeros(width))
    this.branch(
      condition,
      () => this.assign(result, then()),
      () => this.assign(result, otherwise()),
    )
    return result.values
  }

  /** Runs `build`, which may jump to its end. Only the part that can be skipped becomes a `Block`. */
  block(build: (end: Target) => void): void {
    const { scope } = this.b
    const target = this.enter(createInst(Op.Block, NO_ARGS, 0, emptyList()))
    const { edges, region } = target
    build(target)
    this.targets.pop()
    if (edges.length && edges.at(-1)!.exit === scope.body.at(-1)) {
      scope.body.pop()
      scope.ended = false
      edges.at(-1)!.exit = undefined
    } else if (!scope.ended) edges.push(this.edge(target.depth, undefined))
    this.undo()
    if (!edges.length) return
    scope.ended = false
    if (!edges[0].exit) {
      for (const [cell, values] of edges[0].changes) this.assign(cell, values)
      return
    }
    const inner: Scope = { body: region.body!, depth: scope.depth + 1, region, ended: false }
    this.adopt(scope.body.splice(target.start), inner)
    for (const outer of this.targets)
      if (outer.scope === scope) outer.start = Math.min(outer.start, target.start)
    edges.at(-1)!.body = inner.body
    region.position = inner.body[0].position
    this.adopt([region], scope)
    this.join(edges)
  }

  /** Repeats `build` until it jumps out. `carried` has the cells that it may assign. */
  loop(carried: Cell[], finite: boolean, build: (end: Target) => void): void {
    const { b } = this
    const phis = mapList(carried, (cell) => mapList(cell.values, (value) => b.variable(value)))
    const target = this.enter(b.open(Op.Loop, NO_ARGS, finite ? 1 : 0))
    const starts = mapList(phis, (variables) => mapList(variables, (variable) => b.get(variable)))
    carried.forEach((cell, i) => this.assign(cell, starts[i]))
    build(target)
    this.targets.pop()
    const unchanged = new Map<Inst, Inst>()
    // Reading a carried phi after the loop saves a phi for the exits, but makes its `Set` a select once lanes part.
    const mayShare = b.optimize && (target.edges.length > 1 || !target.isCrossed)
    carried.forEach((cell, i) => {
      const exits = mapList(target.edges, ({ changes }) =>
        changes.set(cell, changes.get(cell)!.slice()).get(cell)!,
      )
      phis[i].forEach((variable, j) => {
        const [start, next, initial] = [starts[i][j], cell.values[j], variable.args[0]]
        if (b.unreachable || next === start || next === initial) unchanged.set(start, initial)
        else {
          b.set(variable, next)
          if (mayShare && exits.every((values) => values[j] === start))
            for (const values of exits) values[j] = variable
        }
      })
    })
    b.close()
    this.undo()
    if (unchanged.size) substitute(target, unchanged)
    if (target.edges.length) this.join(target.edges)
    else b.scope.ended = true
  }

  jump(target: Target): void {
    for (let i = this.targets.length - 1; this.targets[i] !== target; i--) this.targets[i].isCrossed = true
    if (!target.edges.length) target.start = target.scope.body.length
    target.edges.push(this.edge(target.depth, this.b.add(Op.Break, [target.region])))
  }

  private enter(region: Inst): Target {
    const target = {
      region,
      depth: this.frames.push([]) - 1,
      edges: [],
      scope: this.b.scope,
      start: 0,
      isCrossed: false,
    }
    this.targets.push(target)
    return target
  }

  /** Ends the innermost frame, and gives the cells their earlier values back. */
  private undo(): void {
    for (const { cell, values, frame } of this.frames.pop()!) {
      cell.values = values
      cell.frame = frame
    }
  }

  private arm(build: (() => void) | undefined): Edge | undefined {
    const depth = this.frames.push([]) - 1
    build?.()
    const edge = this.b.unreachable ? undefined : this.edge(depth, undefined)
    this.undo()
    return edge
  }

  /** Records the cells that were declared before frame `depth` and have been assigned since. */
  private edge(depth: number, exit: Inst | undefined): Edge {
    const changes = new Map<Cell, Inst[]>()
    for (let i = depth; i < this.frames.length; i++) {
      this.b.charge(this.frames[i].length >> 1)
      for (const { cell } of this.frames[i]) if (cell.depth <= depth) changes.set(cell, cell.values)
    }
    return { changes, exit, body: this.b.scope.body }
  }

  private adopt(instructions: Inst[], scope: Scope): void {
    for (const inst of instructions) {
      inst.scope = scope
      scope.body.push(inst)
    }
  }

  /** The opposite condition, which must not be one of the instructions that are to follow it. */
  private negate(condition: Inst, following: Inst[]): Inst {
    const opposite = this.b.not(condition)
    const at = following.indexOf(opposite)
    if (at >= 0) this.adopt(following.splice(at, 1), this.b.scope)
    return opposite
  }

  private select(condition: Inst, first: Edge, second: Edge): void {
    for (const cell of changedCells([first, second])) {
      const others = valuesAt(second, cell)
      const pick = (value: Inst, i: number): Inst =>
        value === others[i] ? value : this.b.add(Op.Select, [condition, value, others[i]])
      this.assign(cell, mapList(valuesAt(first, cell), pick))
    }
  }

  /** Merges the edges of the region that has just been closed. */
  private join(edges: Edge[]): void {
    const { b } = this
    const region = b.scope.body.pop()!
    const cells = changedCells(edges)
    /** The latest phi for each value of the last edge, so that copies of a scalar share one. */
    const phis = new Map<Inst, { inputs: Inst[]; variable: Inst }>()
    const merged = mapList(cells, (cell) => {
      const incoming = mapList(edges, (edge) => valuesAt(edge, cell))
      b.charge((cell.values.length * edges.length) >> 3)
      return mapList(cell.values, (_, i) => {
        const inputs = mapList(incoming, (values) => values[i])
        const last = inputs.at(-1)!
        if (b.sees(last) && inputs.every((input) => input === last)) return last
        const twin = phis.get(last)
        if (twin?.inputs.every((input, j) => input === inputs[j])) return twin.variable
        const variable = this.phi(edges, inputs)
        phis.set(last, { inputs, variable })
        return variable
      })
    })
    b.scope.body.push(region)
    const read = new Map<Inst, Inst>()
    const valueOf = (value: Inst): Inst => {
      if (value.op !== Op.Var) return value
      if (!read.has(value)) read.set(value, b.get(value))
      return read.get(value)!
    }
    cells.forEach((cell, i) => this.assign(cell, mapList(merged[i], valueOf)))
  }

  /** An input from outside the region is the phi's initial value, which saves its edges a `Set`. */
  private phi(edges: Edge[], inputs: Inst[]): Inst {
    const { b } = this
    const initial = inputs.find((input) => b.sees(input)) ?? b.int(0)
    const variable = b.variable(initial)
    edges.forEach(({ exit, body }, i) => {
      if (inputs[i] === initial) return
      b.charge(1)
      const list = exit ? exit.scope!.body : body!
      const isOverwritten = i === 0 && !exit && inputs[1] !== initial
      const set = createInst(Op.Set, [variable, inputs[i]], +isOverwritten)
      set.position = (exit ?? inputs[i]).position
      list.splice(list.length - (exit ? 1 : 0), 0, set)
    })
    return variable
  }
}

const valuesAt = (edge: Edge, cell: Cell): Inst[] => edge.changes.get(cell) ?? cell.values

function changedCells(edges: Edge[]): Cell[] {
  const cells = new Set<Cell>()
  for (const edge of edges) for (const cell of edge.changes.keys()) cells.add(cell)
  return [...cells]
}

/** Replaces values in a closed loop and on its exits. */
function substitute({ region, edges }: Target, replacements: Map<Inst, Inst>): void {
  const replace = (value: Inst): Inst => (value.op === Op.Get && replacements.get(value)) || value
  walk(region.body!, ({ args }) => {
    for (let i = 0; i < args.length; i++) args[i] = replace(args[i])
  })
  for (const { changes } of edges)
    for (const [cell, values] of changes) changes.set(cell, mapList(values, replace))
}
