// Encodes a kernel as x86-64 machine code. A register holds a group of two quads with AVX2, or of four with AVX-512.
import { PER_LANE, PER_QUAD, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { OPS } from '../../../ir/ops.ts'
import type { Abilities, KernelCode } from '../../engine.ts'
import { cyclesOf, type Processor } from '../../schedule/cuts.ts'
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
  return OPS[op].hasResult && !OPS[op].meaning && op !== Op.Shuffle && op !== Op.Interleave16
    ? 5
    : cyclesOf(op)
}

const PROCESSORS: Record<InstructionSet, Processor> = {
  avx2: { inFlight: 165, freeUniforms: 10, latencyOf, groupsQuads: true },
  // A Zen 4 takes two cycles for each op, which hides more of a chain, and a Zen 5 has more registers.
  avx512: { inFlight: 220, freeUniforms: 24, latencyOf, groupsQuads: true },
}

const mayInline = (inst: Inst): boolean =>
  inst.op === Op.Get || loadsWordByQuad(inst) || (inst.op === Op.Extract && !!(inst.shape & PER_QUAD))

export function compileNative(code: KernelCode, instructions: InstructionSet): MachineCode {
  const frame = new Frame(code, new Layout(instructions))
  const policy: SlotPolicy = { bytesOf: frame.layout.slotBytesOf, mayInline }
  const emitter = new KernelEmitter(frame)
  code.functions = code.functions.map((masked, index) => {
    boundAddresses(masked, frame)
    shrinkOrdered(masked)
    const body = formParts(formSweeps(masked, PROCESSORS[instructions]))
    emitter.addFunction(index, body, new FunctionSlots(frame.slots, index, body, policy))
    return body
  })
  const bytes = emitter.finish()
  return { bytes, scratchBytes: code.scratchBytes, dataBytes: code.data.length * 4 }
}
