// Runs a work group that is wider than a batch, and has barriers.
//
// The shader is first built for a machine as wide as the group, where all lanes keep step and a barrier does nothing.
// Once masks are applied, every branch is taken by the whole group. The code is then cut at each barrier, and at each
// branch round one, into stretches. A stretch runs for one batch after another, and a value that outlives its stretch
// waits in its batch's frame.
import { removeDeadCode } from '../../ir/dead-code.ts'
import { createInst, listInOrder, PER_LANE, PER_QUAD, walk, type Inst } from '../../ir/ir.ts'
import { applyMasks } from '../../ir/masks.ts'
import * as Op from '../../ir/opcodes.ts'
import { OPS } from '../../ir/ops.ts'
import { findShapes } from '../../ir/shapes.ts'
import { KernelBuilder } from '../builder.ts'
import { PARAM_COUNT, SCRATCH } from '../engine.ts'

const VECTOR = 16

/**
 * Adds to `b` what `build` builds for `quads` quads, a multiple of the kernel's.
 * `given` are uniform values of `b`'s, which `build` gets as its own.
 */
export function splitAtBarriers(
  b: KernelBuilder,
  quads: number,
  given: Inst[],
  build: (wide: KernelBuilder, given: Inst[]) => void,
): void {
  const { kernel } = b
  const draft = { ...kernel, quads, functions: [] as Inst[][] }
  const wide = new KernelBuilder(draft)
  const parameters = given.map((_, i) => wide.emit(Op.Param, PARAM_COUNT + i))
  build(wide, parameters)
  kernel.scratchBytes = draft.scratchBytes
  removeDeadCode(wide.body)
  findShapes(wide.body)
  skipWhenIdle(wide.body)
  const body = applyMasks(wide.body)

  const callees = draft.functions.slice(1)
  const firstQuad = callees.length ? b.reserve(4) : undefined
  for (const callee of callees) kernel.functions.push(renumberQuads(callee, firstQuad!))
  emitGroup(b, body, quads, new Map(parameters.map((parameter, i) => [parameter, given[i]])), firstQuad)
}

function holds(inst: Inst, op: number): boolean {
  let found = false
  walk([inst], (inner) => (found ||= inner.op === op))
  return found
}

/** The group's branches can bring quads without an active lane to a loop that only a lane can leave. */
function skipWhenIdle(list: Inst[] = [], isMasked = false): void {
  list.forEach((inst, i) => {
    for (const arm of [inst.body, inst.orElse]) skipWhenIdle(arm, isMasked || inst.shape > 0)
    if (!isMasked || !inst.shape || inst.op === Op.If || !holds(inst, Op.Loop) || holds(inst, Op.Barrier))
      return
    const active = createInst(Op.Active, [])
    const any = createInst(Op.Any, [active])
    list[i] = createInst(Op.Block, [], 0, [])
    list[i].body!.push(active, any, createInst(Op.Focus, [list[i], any]), inst)
  })
}

/** A function finds the number of its batch's first quad in scratch memory, at `offset`. */
function renumberQuads(body: Inst[], offset: number): Inst[] {
  const first = createInst(Op.Load, [createInst(Op.Param, [], SCRATCH)], offset)
  const quad = createInst(Op.IAdd, [first, createInst(Op.QuadIndex, [], PER_QUAD)])
  walk(body, (inst) => (inst.args = inst.args.map((arg) => (arg.op === Op.QuadIndex ? quad : arg))))
  return [first, quad, ...body]
}

/** The barriers, the regions that hold a cut, and whatever may leave such a region. */
function findCuts(body: Inst[]): Set<Inst> {
  const cuts = new Set<Inst>()
  const all = listInOrder(body)
  for (let size = -1; size < cuts.size;) {
    size = cuts.size
    for (const inst of all) {
      if (inst.op !== Op.Barrier && !cuts.has(inst.args[0])) continue
      for (let outer: Inst | undefined = inst; outer; outer = outer.parent) cuts.add(outer)
    }
  }
  return cuts
}

/** Gives the values that are the same for the whole group, and a place in the frame for others that pass a cut. */
function findCrossings(body: Inst[], cuts: Set<Inst>): { common: Set<Inst>; slots: Map<Inst, number> } {
  const common = new Set<Inst>()
  const slots = new Map<Inst, number>()
  const isCommon = (inst: Inst): boolean => inst.op === Op.Const || inst.op === Op.Param || common.has(inst)
  const stretchOf = new Map<Inst, number>()
  let stretch = 0
  const use = (user: Inst): void => {
    stretchOf.set(user, stretch)
    for (const arg of user.args) {
      if (
        stretchOf.get(arg) === stretch ||
        OPS[arg.op].isLeaf ||
        arg.body ||
        common.has(arg) ||
        slots.has(arg)
      )
        continue
      slots.set(arg, slots.size)
    }
  }
  const visit = (list: Inst[] = []): void => {
    for (const inst of list) {
      if (cuts.has(inst)) {
        use(inst)
        stretch++
        visit(inst.body)
        visit(inst.orElse)
      } else if (OPS[inst.op].isPure && inst.args.every(isCommon)) common.add(inst)
      else walk([inst], use)
    }
    stretch++
  }
  visit(body)
  return { common, slots }
}

/** `copies` holds the kernel's value for each of the wide code's. */
function emitGroup(
  b: KernelBuilder,
  body: Inst[],
  groupQuads: number,
  copies: Map<Inst, Inst>,
  firstQuad: number | undefined,
): void {
  const { quads } = b.kernel
  const cuts = findCuts(body)
  const { common, slots } = findCrossings(body, cuts)
  const frames = b.reserve(slots.size * groupQuads * VECTOR)
  /** The number of the first quad of the batch that is running. */
  let batch: Inst
  /** The values that the current stretch has made. */
  const local = new Set<Inst>()

  function access(inst: Inst, value?: Inst): Inst {
    const frame = b.iadd(b.scratch, b.imul(batch, slots.size * VECTOR))
    const address = inst.shape & PER_QUAD ? b.iadd(frame, b.imul(b.quadIndex, VECTOR)) : frame
    const offset = frames + slots.get(inst)! * quads * VECTOR
    const [load, store] = inst.shape & PER_LANE ? [Op.ReloadQuad, Op.StoreQuad] : [Op.Reload, Op.Store]
    return value ? b.emit(store, offset, value, address) : b.emit(load, offset, address)
  }

  function valueOf(inst: Inst): Inst {
    if (slots.has(inst) && !local.has(inst)) return access(inst)
    if (inst.op === Op.QuadIndex) return b.iadd(batch, b.quadIndex)
    return inst.op === Op.Const ? b.int(inst.imm) : (copies.get(inst) ?? b.add(inst.op, [], inst.imm))
  }

  function emitRegion(region: Inst, args: Inst[], emitList: (list: Inst[]) => void): void {
    copies.set(region, b.open(region.op, args, region.imm))
    emitList(region.body!)
    if (region.orElse) {
      b.otherwise()
      emitList(region.orElse)
    }
    b.close()
  }

  function copy(list: Inst[]): void {
    for (const inst of list) {
      const { op, args, imm } = inst
      if (inst.body) emitRegion(inst, args.map(valueOf), copy)
      else if (op === Op.Var && slots.has(inst)) access(inst, valueOf(args[0]))
      else if (op === Op.Set && slots.has(args[0])) access(args[0], valueOf(args[1]))
      else {
        const isKept = op === Op.Get && slots.has(args[0])
        const value = isKept ? access(args[0]) : b.add(op, args.map(valueOf), imm)
        copies.set(inst, value)
        local.add(inst)
        if (slots.has(inst)) access(inst, value)
      }
    }
  }

  /** Runs a stretch. Gives whether `condition` then holds in any batch. */
  function runStretch(stretch: Inst[], condition: Inst | undefined): Inst[] {
    const any = condition && b.variable(0)
    if (stretch.length || any) {
      b.repeat(0, groupQuads, quads, (first) => {
        batch = first
        if (firstQuad !== undefined) b.emit(Op.Store, firstQuad, first, b.scratch)
        copy(stretch)
        if (any) b.set(any, b.or(b.get(any), valueOf(condition)))
      })
    }
    local.clear()
    return any ? [b.get(any)] : []
  }

  function emitCut(list: Inst[]): void {
    const stretch: Inst[] = []
    for (const inst of list) {
      if (common.has(inst)) copy([inst])
      else if (!cuts.has(inst)) stretch.push(inst)
      else {
        const { op, args } = inst
        const any = runStretch(stretch.splice(0), op === Op.Break ? undefined : args.at(-1))
        // No quad is skipped in the group's regions, so all that is left of a `Focus` is its break.
        if (op === Op.Break || op === Op.Focus) b.break(copies.get(args[0])!, any[0] && b.ieq(any[0], 0))
        else if (inst.body) emitRegion(inst, any, emitCut)
      }
    }
    runStretch(stretch, undefined)
  }

  emitCut(body)
}
