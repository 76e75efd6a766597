// Emits a kernel as a WebAssembly module. A vector holds one quad.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { BATCH_QUADS, type KernelCode, type Memory, type Run } from './engine.ts'
import { INLINE } from './registers.ts'
import { formSweeps } from './sweeps.ts'
import * as W from './wasm-binary.ts'
import * as code from './wasm-code.ts'
import { emitOp } from './wasm-ops.ts'
import { declareLocals, emitSweep, LEADING, narrow, sift } from './wasm-quads.ts'
import {
  define,
  isScalar,
  kernel,
  placeValues,
  read,
  scalar,
  startKernel,
  transfer,
  vector,
} from './wasm-values.ts'

export const wantsWasm = (engine: string): boolean => engine === 'wasm' || (engine === 'auto' && mayCompile())

/** Whether this host lets us compile SIMD code now. */
function mayCompile(): boolean {
  try {
    return !!new WebAssembly.Module(W.assemble([[1, 1, W.V128, W.END]], false))
  } catch {
    return false
  }
}

/** The transfer register that hands a call the quads that matter. */
const FOCUS_TRANSFER = -1

let isEntry: boolean
/** The open regions. Each has a local for the quads that matter in it, which is its parent's unless it has a `Focus`. */
let regions: { region?: Inst; focus: number }[]
let focusAtDepth: number[]

/** `place` puts the kernel's constants in memory, and gives their address. */
export function compileWasm(
  next: KernelCode,
  memory: Memory,
  place: (words: number[]) => number,
): WebAssembly.Module {
  startKernel(next, place)
  const functions = next.functions.map((body, index) =>
    code.encodeFunction(() => emitFunction(next.quads > 1 ? formSweeps(body) : body, index)),
  )
  return new WebAssembly.Module(W.assemble(functions, memory.buffer[Symbol.toStringTag] !== 'ArrayBuffer'))
}

export function instantiate(module: WebAssembly.Module, memory: Memory): Run {
  return new WebAssembly.Instance(module, { m: { m: memory as WebAssembly.Memory } }).exports.m as Run
}

function emitFunction(body: Inst[], index: number): void {
  isEntry = !index
  regions = [{ focus: LEADING }]
  focusAtDepth = []
  declareLocals()
  placeValues(body)
  if (isEntry) {
    code.op(W.I32_CONST, BATCH_QUADS)
    narrow()
  } else {
    code.op(W.LOCAL_GET, 0)
    code.word(W.I64_LOAD, transfer(FOCUS_TRANSFER))
    code.op(W.LOCAL_SET, LEADING)
  }
  body.forEach(emitInst)
}

function emitInst(inst: Inst): void {
  const { op, args } = inst
  if (inst.body || op === Op.Break || op === Op.Focus || op === Op.Narrow || op === Op.Call) emitControl(inst)
  else if (op < Op.Var || op > Op.Get) define(inst, emitOp)
  else if (args.length) define(op === Op.Set ? args[0] : inst, emitCopy, inst)
}

function emitCopy(inst: Inst): void {
  const { op, args } = inst
  const source = args[+(op === Op.Set)]
  if (isScalar(op === Op.Set ? args[0] : inst)) scalar(source)
  else if (op === Op.Get) read(inst)
  else vector(source)
}

function emitControl(inst: Inst): void {
  const { op, args, body } = inst
  const { focus } = regions.at(-1)!
  if (op === Op.Sweep) {
    if (body!.some((inner) => inner.home !== INLINE && (inner.op !== Op.Var || inner.args[0])))
      emitSweep(inst, focus, isEntry && focus === LEADING, emitInst)
  } else if (body) emitRegion(inst, focus)
  else if (op === Op.Narrow) {
    scalar(args[0])
    narrow()
  } else if (op === Op.Call) {
    code.op(W.LOCAL_GET, 0)
    code.op(W.LOCAL_GET, focus)
    code.word(W.I64_STORE, transfer(FOCUS_TRANSFER))
    code.raw(W.LOCAL_GET, 0, W.LOCAL_GET, 1)
    code.op(W.CALL, inst.imm)
  } else {
    const depth = regions.findLastIndex(({ region }) => region === args[0])
    if (op === Op.Focus && kernel.quads > 1) sift(regions[depth].focus, focus)
    else if (op === Op.Focus) {
      scalar(args[1])
      code.raw(W.I32_EQZ)
    }
    code.op(op === Op.Focus ? W.BR_IF : W.BR, regions.length - 1 - depth)
  }
}

function emitRegion(region: Inst, focus: number): void {
  const { op, args, body, orElse } = region
  if (region.shape) {
    code.op(W.LOCAL_GET, focus)
    code.op(W.LOCAL_SET, (focus = focusAtDepth[regions.length] ??= code.local(W.I64)))
  }
  if (op === Op.If) scalar(args[0])
  code.raw(op === Op.If ? W.IF : W.BLOCK, W.VOID)
  const depth = regions.push({ region, focus }) - 1
  if (op === Op.Loop) {
    code.raw(W.LOOP, W.VOID)
    regions.push({ focus })
  }
  body!.forEach(emitInst)
  if (op === Op.Loop) code.raw(W.BR, 0, W.END)
  if (orElse?.length) code.raw(W.ELSE)
  orElse?.forEach(emitInst)
  code.raw(W.END)
  regions.length = depth
}
