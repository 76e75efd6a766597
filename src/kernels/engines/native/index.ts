// Encodes a kernel as x86-64 machine code. A register holds a group of two quads with AVX2, or of four with AVX-512.
import { PER_LANE, PER_QUAD, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { OPS } from '../../../ir/ops.ts'
import type { Abilities, KernelCode } from '../../engine.ts'
import type { Processor } from '../../schedule/cuts.ts'
import { FunctionSlots, loadsWordByQuad, type SlotPolicy } from '../../schedule/slots.ts'
import { formSweeps } from '../../schedule/sweeps.ts'
import { formParts, KernelEmitter } from './control.ts'
import { Frame, type InstructionSet } from './frame.ts'

export type { InstructionSet }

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

function latencyOf({ op, shape }: Inst): number {
  if (OPS[op].isPhi || op === Op.Extract || (op === Op.Load && !(shape & PER_LANE))) return 0
  if (op === Op.FSqrt || op === Op.FDiv || op === Op.FToI) return 12
  return OPS[op].hasResult && !OPS[op].meaning && op !== Op.Shuffle && op !== Op.Interleave16 ? 8 : 3
}

const PROCESSORS: Record<InstructionSet, Processor> = {
  avx2: {
    opCycles: 0.33,
    accessCycles: 0.25,
    roundCycles: 2,
    window: 42,
    freeUniforms: 64,
    longestSweep: 64,
    latencyOf,
  },
  avx512: {
    opCycles: 0.5,
    accessCycles: 0.4,
    roundCycles: 3,
    window: 42,
    freeUniforms: 64,
    longestSweep: 64,
    latencyOf,
  },
}

export function compileNative(code: KernelCode, instructions: InstructionSet): MachineCode {
  const frame = new Frame(code, instructions)
  const emitter = new KernelEmitter(frame)
  const policy: SlotPolicy = {
    bytesOf: (shape) => frame.slotBytesOf(shape),
    mayInline: (inst) =>
      inst.op === Op.Get || loadsWordByQuad(inst) || (inst.op === Op.Extract && !!(inst.shape & PER_QUAD)),
  }
  code.functions = code.functions.map((masked, index) => {
    const body = formParts(formSweeps(masked, PROCESSORS[instructions]))
    emitter.addFunction(index, body, new FunctionSlots(frame.slots, index, body, policy))
    return body
  })
  const bytes = emitter.finish()
  return { bytes, scratchBytes: code.scratchBytes, dataBytes: code.data.length * 4 }
}
