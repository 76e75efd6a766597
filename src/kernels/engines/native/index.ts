// Encodes a kernel as x86-64 machine code. A register holds a group of two quads with AVX2, or of four with AVX-512.
import { PER_LANE, PER_QUAD, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { OPS } from '../../../ir/ops.ts'
import type { Abilities, KernelCode } from '../../engine.ts'
import type { Processor } from '../../schedule/cuts.ts'
import { FunctionSlots, loadsWordByQuad, type SlotPolicy } from '../../schedule/slots.ts'
import { formSweeps } from '../../schedule/sweeps.ts'
import { boundAddresses, isBounding } from './bounds.ts'
import { formParts, KernelEmitter } from './control.ts'
import { Frame } from './frame.ts'
import { Layout, type InstructionSet } from './layout.ts'
import { shrinkOrdered } from './ordered.ts'

export interface MachineCode {
  bytes: Uint8Array<ArrayBuffer>
  /** How far past its scratch memory's address, and its data's, the code reaches without a check of its own. */
  scratchBytes: number
  dataBytes: number
}

export const ABILITIES: Abilities = {
  wideLoads: true,
  scalars: false,
  prefetches: true,
  ordersCheaply: false,
}

function latencyOf(inst: Inst): number {
  const { op, shape } = inst
  // An address passes through memory on its way to a general register. A load that follows at once is slow to get it,
  // so this is enough to end the sweep.
  if (isBounding(inst)) return 200
  if (OPS[op].isPhi || op === Op.Extract || (op === Op.Load && !(shape & PER_LANE))) return 0
  if (op === Op.FSqrt || op === Op.FDiv || op === Op.FToI) return 12
  return OPS[op].hasResult && !OPS[op].meaning && op !== Op.Shuffle && op !== Op.Interleave16 ? 5 : 3
}

const PROCESSOR: Processor = {
  opCycles: 0.27,
  accessCycles: 0.35,
  roundCycles: 2.5,
  window: 39,
  freeUniforms: 64,
  latencyOf,
  groupsQuads: true,
}

const mayInline = (inst: Inst): boolean =>
  inst.op === Op.Get || loadsWordByQuad(inst) || (inst.op === Op.Extract && !!(inst.shape & PER_QUAD))

export function compileNative(code: KernelCode, instructions: InstructionSet): MachineCode {
  const frame = new Frame(code, new Layout(instructions))
  const policy: SlotPolicy = { bytesOf: frame.layout.slotBytesOf, mayInline }
  const emitter = new KernelEmitter(frame)
  code.functions = code.functions.map((masked, index) => {
    boundAddresses(masked)
    shrinkOrdered(masked)
    const body = formParts(formSweeps(masked, PROCESSOR))
    emitter.addFunction(index, body, new FunctionSlots(frame.slots, index, body, policy))
    return body
  })
  const bytes = emitter.finish()
  return { bytes, scratchBytes: code.scratchBytes, dataBytes: code.data.length * 4 }
}
