// Emits a kernel as a WebAssembly module. A vector holds one quad.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { BATCH_QUADS, type KernelCode, type Memory, type Run } from './engine.ts'
import { formSweeps } from './sweeps.ts'
import * as W from './wasm-binary.ts'
import { emitOp, isScalar } from './wasm-ops.ts'
import { quadLoops } from './wasm-quads.ts'
import { Values, type SharedMemory } from './wasm-values.ts'

export const wantsWasm = (engine: string): boolean => engine === 'wasm' || (engine === 'auto' && mayCompile())

/** Whether this host lets us compile SIMD code now. */
function mayCompile(): boolean {
  try {
    return !!new WebAssembly.Module(W.assemble([[1, 1, W.V128, W.END]], false))
  } catch {
    return false
  }
}

/** `place` puts the kernel's constants in memory, and gives their address. */
export function compileWasm(
  kernel: KernelCode,
  memory: Memory,
  place: (words: number[]) => number,
): WebAssembly.Module {
  const shared = Values.share(kernel, place)
  const functions = kernel.functions.map((body, index) =>
    emitFunction(kernel.quads > 1 ? formSweeps(body) : body, index, shared),
  )
  return new WebAssembly.Module(W.assemble(functions, !(memory.buffer instanceof ArrayBuffer)))
}

export function instantiate(module: WebAssembly.Module, memory: Memory): Run {
  return new WebAssembly.Instance(module, { m: { m: memory as WebAssembly.Memory } }).exports.m as Run
}

function emitFunction(body: Inst[], index: number, shared: SharedMemory): number[] {
  const code = new W.Code()
  const values = new Values(code, body, shared)
  const loops = quadLoops(values)
  /** The open regions. Each has a local for the quads that matter in it, which is its parent's unless it has a `Focus`. */
  const regions: { region?: Inst; focus: number }[] = [{ focus: loops.leading }]
  const focusAtDepth: number[] = []
  const depthOf = (target: Inst): number => regions.findLastIndex(({ region }) => region === target)
  const branch = (opcode: number, target: Inst): void => code.op(opcode, regions.length - 1 - depthOf(target))
  const get = (local: number): void => code.op(W.LOCAL_GET, local)

  /** Of the quads that the last sweep visited, those in which it found nothing leave the region's set. */
  function emitFocus([region, any]: Inst[]): void {
    if (shared.kernel.quads > 1) {
      const outer = regions[depthOf(region)].focus
      get(outer)
      loops.kept(regions.at(-1)!.focus)
      code.raw(W.I64_AND)
      code.op(W.LOCAL_TEE, outer)
      code.raw(W.I64_EQZ)
    } else {
      values.scalar(any)
      code.raw(W.I32_EQZ)
    }
    branch(W.BR_IF, region)
  }

  function emitRegion(region: Inst): void {
    const { op, args, body, orElse } = region
    let { focus } = regions.at(-1)!
    if (region.shape) {
      get(focus)
      code.op(W.LOCAL_SET, (focus = focusAtDepth[regions.length] ??= code.local(W.I64)))
    }
    if (op === Op.If) values.scalar(args[0])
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

  function emitInst(inst: Inst): void {
    const { op, args } = inst
    const { focus } = regions.at(-1)!
    if (op === Op.Sweep) {
      if (inst.body!.some((inner) => !values.isInline(inner) && (inner.op !== Op.Var || inner.args[0])))
        loops.sweep(inst, focus, !index && focus === loops.leading, emitInst)
    } else if (inst.body) emitRegion(inst)
    else if (op === Op.Break) branch(W.BR, args[0])
    else if (op === Op.Focus) emitFocus(args)
    else if (op === Op.Narrow) {
      values.scalar(args[0])
      loops.narrow()
    } else if (op === Op.Call) {
      get(0)
      get(focus)
      code.word(W.I64_STORE, shared.focus)
      code.raw(W.LOCAL_GET, 0, W.LOCAL_GET, 1)
      code.op(W.CALL, inst.imm)
    } else if (op === Op.Set || op === Op.Var || op === Op.Get) {
      if (!args.length) return
      const target = op === Op.Set ? args[0] : inst
      values.define(target, () =>
        isScalar(target)
          ? values.scalar(args[+(op === Op.Set)])
          : op === Op.Get
            ? values.read(inst)
            : values.vector(args.at(-1)!),
      )
    } else values.define(inst, () => emitOp(values, inst))
  }

  if (index) {
    get(0)
    code.word(W.I64_LOAD, shared.focus)
    code.op(W.LOCAL_SET, loops.leading)
  } else {
    code.op(W.I32_CONST, BATCH_QUADS)
    loops.narrow()
  }
  body.forEach(emitInst)
  return code.finish()
}
