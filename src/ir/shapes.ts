// Uniformity analysis: which values may differ between lanes, and where lanes may part ways.
import { PER_LANE, PER_QUAD, walk, type Inst } from './ir.ts'
import * as Op from './opcodes.ts'

export const VARYING = PER_QUAD | PER_LANE

let position = 0
let changed = false

/**
 * Sets `shape` throughout a function. A region gets one if it needs a mask: an `If` that lanes disagree on,
 * or a region that some leave early. A `Set` or `Break` gets one if only some of the lanes concerned come by.
 */
export function findShapes(body: Inst[]): void {
  position = 0
  walk(body, locate)
  do {
    changed = false
    walk(body, update)
  } while (changed)
}

/** `mark` becomes a region's last position and a phi's last read, and `link` the enclosing region. */
function locate(inst: Inst, region?: Inst): void {
  inst.link = region
  inst.mark = ++position
  if (inst.op === Op.Get) inst.args[0].mark = position
  for (; region; region = region.link) region.mark = position
}

function widen(inst: Inst, shape: number): void {
  changed ||= (shape & ~inst.shape) !== 0
  inst.shape |= shape
}

function update(inst: Inst): void {
  const { op, args } = inst
  if (op === Op.Set) {
    inst.shape = args[0].imm || inst.imm ? 0 : partingSinceDeclaration(inst, args[0])
    widen(args[0], inst.shape | shapeOf(args[1]))
  } else if (op === Op.Break) {
    for (let region = inst.link!; region !== args[0]; region = region.link!) inst.shape |= region.shape
    widen(args[0], inst.shape)
  } else if (op === Op.If) inst.shape = shapeOf(args[0]) && VARYING
  else if (!inst.body) inst.shape |= shapeOfResult(inst)
}

/** Leaves are in no body, so they are given their shape when they are met. */
function shapeOf(inst: Inst): number {
  return (inst.shape |= inst.op === Op.QuadIndex ? inst.imm : inst.op === Op.LaneIndex ? PER_LANE : 0)
}

export function shapeOfResult({ op, args }: Inst): number {
  let shape = 0
  for (let i = 0; i < args.length; i++) shape |= shapeOf(args[i])
  if (op === Op.Any) return 0
  if (op === Op.Memo) return PER_QUAD
  if (op === Op.Get && args[1]) return args[0].shape && args[0].shape | PER_LANE
  if (op === Op.Extract || op === Op.LaneBits) return shape & PER_QUAD
  if (op === Op.Take || op === Op.Active || op === Op.Exchange) return VARYING
  // Memory that may change is read by each quad in its turn, and not once for a column or a row.
  if (op >= Op.Reload && op <= Op.ReloadPairs && shape & PER_QUAD) shape |= PER_QUAD
  const spreads = op === Op.Shuffle || (op > Op.Load && op <= Op.ReloadPairs && op !== Op.Reload)
  return spreads ? shape | PER_LANE : shape
}

/** Whether lanes that will read the phi may be missing at this `Set`. */
function partingSinceDeclaration(set: Inst, phi: Inst): number {
  const regions: Inst[] = []
  for (let region = set.link; region !== phi.link; region = region!.link) regions.push(region!)
  // Lanes that have left the region of all its reads do not care, unless a loop can bring them back.
  for (let outer; (outer = regions.at(-1)) && outer.op !== Op.If && outer.mark >= phi.mark;) {
    regions.pop()
    if (outer.op === Op.Loop) break
  }
  return regions.some((region) => region.shape) ? VARYING : 0
}
