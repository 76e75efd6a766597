// The engine that emits a kernel as a WebAssembly module. A vector holds one quad.
import { PER_LANE, PER_QUAD, walk, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { OPS } from '../../../ir/ops.ts'
import { BATCH_SIDE, QUAD_BYTES } from '../../batch.ts'
import type { Engine, KernelCode, Memory, Run } from '../../engine.ts'
import { ConstantPool } from '../../schedule/constants.ts'
import { cyclesOf, type Processor } from '../../schedule/cuts.ts'
import {
  FunctionSlots,
  KernelSlots,
  loadsWordByQuad,
  SLOT_BYTES,
  type SlotPolicy,
} from '../../schedule/slots.ts'
import { formSweeps } from '../../schedule/sweeps.ts'
import * as W from './binary.ts'
import { isScalar } from './opcodes.ts'
import { PartEmitter } from './part.ts'
import { formParts } from './parts.ts'
import type { ModuleDraft } from './values.ts'

export const wasm: Engine<Uint8Array<ArrayBuffer>> = {
  name: 'wasm',
  abilities: { wideLoads: true, scalars: true, prefetches: true, ordersCheaply: true },
  accepts: () => mayCompile(W.BIT_SELECT),
  compile: (code) => compile(code, mayCompile(W.LANE_SELECT) ? W.LANE_SELECT : W.BIT_SELECT),
  load(bytes, memory) {
    const module = new WebAssembly.Module(bytes)
    return { run: instantiate(module, memory), portable: module }
  },
  workerSource: () => `${instantiate}`,
}

/** For code that another host will run. */
export const portableWasm: typeof wasm = /* @__PURE__ */ (() => ({
  ...wasm,
  compile: (code) => compile(code, W.BIT_SELECT),
}))()

/** Whether this host lets us compile a SIMD instruction now. */
function mayCompile(opcode: number): boolean {
  const body = W.pushNumber([0, W.UNREACHABLE, W.SIMD], opcode).concat(W.UNREACHABLE, W.END)
  try {
    return !!new WebAssembly.Module(W.assemble([body], false))
  } catch {
    return false
  }
}

/** Workers get its text, so it names only its parameters and globals. */
function instantiate(module: WebAssembly.Module, memory: Memory): Run {
  return new WebAssembly.Instance(module, { m: { m: memory as WebAssembly.Memory } }).exports.m as Run
}

/** In a kernel with more instructions, V8's unrolling gains nothing, and takes a third of the time to optimize it. */
const LARGEST_UNROLLED = 700

/** A recent x86 processor, running V8's code. */
const PROCESSOR: Processor = {
  inFlight: 165,
  freeUniforms: 7,
  groupsQuads: false,
  latencyOf(inst) {
    const { op } = inst
    if (OPS[op].isPhi || (op === Op.Load && isScalar(inst))) return 0
    return isScalar(inst) && op !== Op.Extract ? 1 : cyclesOf(op)
  },
}

function compile(code: KernelCode, select: number): Uint8Array<ArrayBuffer> {
  let size = 0
  for (const body of code.functions) walk(body, () => size++)
  const module: ModuleDraft = {
    functions: code.functions.map(() => []),
    constants: new ConstantPool(code),
    select,
    mayUnroll: size <= LARGEST_UNROLLED,
  }
  const shared = new KernelSlots(code)
  code.functions = code.functions.map((body, index) => {
    const root = formParts(code.quads > 1 ? formSweeps(body, PROCESSOR) : forOneQuad(body))
    new PartEmitter(module, new FunctionSlots(shared, index, [root], SLOTS)).emit(root, index)
    return [root]
  })
  return W.assemble(module.functions, code.sharesMemory)
}

const SLOTS: SlotPolicy = {
  bytesOf(shape) {
    const domain = shape & PER_QUAD
    return domain === PER_QUAD ? SLOT_BYTES : domain ? BATCH_SIDE * QUAD_BYTES : QUAD_BYTES
  },
  mayInline: (inst) => inst.op === Op.Get || loadsWordByQuad(inst),
}

/** With one quad nothing differs between quads, so there is no need for sweeps, and all is in order anyway. */
function forOneQuad(body: Inst[]): Inst[] {
  walk(body, (inst) => {
    inst.shape &= PER_LANE
    if (inst.op === Op.Ordered) Object.assign(inst, { op: Op.Block, args: [] })
  })
  return body
}
