// Uniformity analysis: which values may differ between lanes, and where lanes may part ways.
import { endOf, listInOrder, PER_LANE, tableFor, VARYING, type Inst } from './ir.ts'
import * as Op from './opcodes.ts'
import { OPS } from './ops.ts'

/**
 * Sets `shape` throughout a function. A region gets one if it needs a mask: an `If` that lanes disagree on,
 * or a region that some leave early. A `Set` or `Break` gets one if only some of the lanes concerned come by.
 */
export function findShapes(body: Inst[]): void {
  const all = listInOrder(body)
  const lastReads = findLastReads(all)
  // A phi or a loop can turn out wider after it was read, so this goes round until none does.
  for (let changed = true; changed;) {
    changed = false
    for (let i = 0; i < all.length; i++) changed = update(all[i], lastReads) || changed
  }
}

/** By phi, the index of its last `Get`. */
export function findLastReads(all: Inst[]): Int32Array {
  const lastReads = tableFor(all)
  for (const { op, args, index } of all) if (op === Op.Get) lastReads[args[0].index] = index
  return lastReads
}

/** Says whether it has widened a phi or a region. */
function update(inst: Inst, lastReads: Int32Array): boolean {
  const { op, args } = inst
  if (op === Op.Set) {
    const phi = args[0]
    const reachesAll = phi.imm || inst.imm
    inst.shape = !reachesAll && missesLanes(inst, phi, lastReads[phi.index]) ? VARYING : 0
    return widen(phi, inst.shape | shapeOf(args[1]))
  }
  if (op === Op.Break) {
    for (let region = inst.parent!; region !== args[0]; region = region.parent!) inst.shape |= region.shape
    return widen(args[0], inst.shape)
  }
  if (op === Op.If) inst.shape = shapeOf(args[0]) && VARYING
  else if (!inst.body) inst.shape |= shapeOfResult(inst)
  return false
}

function widen(inst: Inst, shape: number): boolean {
  const isWider = (shape & ~inst.shape) !== 0
  inst.shape |= shape
  return isWider
}

/** Leaves are in no body, so they are given their shape when they are met. */
function shapeOf(inst: Inst): number {
  return (inst.shape |= inst.op === Op.QuadIndex ? inst.imm : inst.op === Op.LaneIndex ? PER_LANE : 0)
}

export function shapeOfResult({ op, args }: Inst): number {
  // The `Get` of a memo's result is as uniform as the result, whichever quad worked that out.
  if (op === Op.Get && args.length > 1) return args[0].shape && args[0].shape | PER_LANE
  let shape = 0
  for (let i = 0; i < args.length; i++) shape |= shapeOf(args[i])
  return OPS[op].shape(shape)
}

/** Whether lanes that will read the phi may be missing at this `Set`. */
function missesLanes(set: Inst, phi: Inst, lastRead: number): boolean {
  const regions: Inst[] = []
  for (let region = set.parent; region !== phi.parent; region = region!.parent) regions.push(region!)
  // Lanes that have left the region of all its reads do not care, unless a loop can bring them back.
  for (let outer; (outer = regions.at(-1)) && outer.op !== Op.If && endOf(outer) >= lastRead;) {
    regions.pop()
    if (outer.op === Op.Loop) break
  }
  return regions.some((region) => region.shape)
}
