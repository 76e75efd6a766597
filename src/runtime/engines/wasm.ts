// Emits a kernel as a WebAssembly module. A vector holds one quad.
import { PER_QUAD, PER_ROW, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { BATCH_QUADS, BATCH_SIDE, type KernelCode, type Memory, type Run } from './engine.ts'
import { formSweeps } from './sweeps.ts'
import * as W from './wasm-binary.ts'
import { emitOp, isScalar, NEGATE } from './wasm-ops.ts'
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
  // Sets of quads, a bit each: those that a sweep has yet to visit, and those in which it has found a mask.
  const [left, found] = [code.local(W.I64), code.local(W.I64)]
  /** The offset after the last quad that `Narrow` left. */
  const end = code.local(W.I32)
  /** The offset of the last quad whose keys were new to a `Memo`, and locals for the keys of the quad before. */
  const leader = code.local(W.I32)
  const lastKeys: number[] = []
  /** The open regions. Each has a local for the quads that matter in it, which is its parent's unless it has a `Focus`. */
  const regions: { region?: Inst; focus: number }[] = [{ focus: code.local(W.I64) }]
  const focusAtDepth: number[] = []
  const unions: number[] = []
  const depthOf = (target: Inst): number => regions.findLastIndex(({ region }) => region === target)
  const branch = (opcode: number, target: Inst): void => code.op(opcode, regions.length - 1 - depthOf(target))
  const get = (local: number): void => code.op(W.LOCAL_GET, local)
  const pushZeros = (): void => code.raw(W.I32_CONST, 0, W.SIMD, W.SPLAT)
  const setToFirst = (offset: number, quads: number): void => {
    get(quads)
    code.raw(W.I64_CTZ, W.I32_WRAP, W.I32_CONST, 4, W.I32_SHL, W.LOCAL_SET, offset)
  }
  /** Takes 0 or 1 from the stack, for the bit of `found` that stands for the quad at that offset. */
  const find = (offset: number): void => {
    code.raw(W.I64_EXTEND, W.LOCAL_GET, offset, W.I32_CONST, 4, W.I32_SHR, W.I64_EXTEND)
    code.raw(W.I64_SHL, W.LOCAL_GET, found, W.I64_OR, W.LOCAL_SET, found)
  }

  function emitSweep({ imm: domain, body }: Inst): void {
    if (body!.every((inst) => values.isInline(inst) || (inst.op === Op.Var && !inst.args.length))) return
    const any = body!.at(-1)!.op === Op.Any && !body!.at(-1)!.imm ? body!.pop() : undefined
    // An `Any` that need not tell quads apart only gathers their masks.
    const gathered = body!.filter(({ op }) => op === Op.Any)
    gathered.forEach((_, i) => {
      pushZeros()
      code.op(W.LOCAL_SET, (unions[i] ??= code.local(W.V128)))
    })
    const { focus } = regions.at(-1)!
    // Outside masked regions the quads that matter are the first so many, which takes less counting.
    const isSparse = domain === PER_QUAD && (index > 0 || focus !== regions[0].focus)
    const step = domain === PER_ROW ? BATCH_SIDE * 16 : 16
    const isMemo = body!.at(-1)?.op === Op.Memo
    if (any || isMemo) code.raw(W.I64_CONST, 0, W.LOCAL_SET, found)
    if (isMemo) setToFirst(leader, focus)
    if (isSparse) get(focus)
    else code.raw(W.I32_CONST, 0)
    code.op(W.LOCAL_SET, isSparse ? left : values.offset)

    values.sweep(() => {
      code.raw(W.LOOP, W.VOID)
      if (isSparse) setToFirst(values.offset, left)
      for (const inst of body!) {
        if (inst.op === Op.Any) {
          const union = unions[gathered.indexOf(inst)]
          values.vector(inst.args[0])
          get(union)
          code.simd(W.V128_OR)
          code.op(W.LOCAL_SET, union)
        } else emitInst(inst)
      }
      if (any) {
        values.vector(any.args[0])
        code.simd(W.ANY_TRUE)
        find(values.offset)
      }
      if (isSparse) {
        code.raw(
          W.LOCAL_GET,
          left,
          W.LOCAL_GET,
          left,
          W.I64_CONST,
          1,
          W.I64_SUB,
          W.I64_AND,
          W.LOCAL_TEE,
          left,
          W.I64_EQZ,
          W.I32_EQZ,
        )
      } else {
        code.op(W.I32_CONST, step)
        code.raw(W.LOCAL_GET, values.offset, W.I32_ADD, W.LOCAL_TEE, values.offset)
        if (domain === PER_QUAD) get(end)
        else code.op(W.I32_CONST, step * BATCH_SIDE)
        code.raw(W.I32_NE)
      }
      code.raw(W.BR_IF, 0, W.END)
    })
    gathered.forEach((inst, i) =>
      values.define(inst, () => {
        get(unions[i])
        code.simd(W.ANY_TRUE, ...NEGATE)
      }),
    )
    if (any) values.define(any, () => code.raw(W.LOCAL_GET, found, W.I64_EQZ, W.I32_CONST, 1, W.I32_SUB))
  }

  /** Of the quads that the last sweep visited, those in which it found nothing leave the region's set. */
  function emitFocus([region, any]: Inst[]): void {
    if (shared.kernel.quads > 1) {
      const outer = regions[depthOf(region)].focus
      get(outer)
      get(regions.at(-1)!.focus)
      code.raw(W.I64_CONST, 0x7f, W.I64_XOR, W.LOCAL_GET, found, W.I64_OR, W.I64_AND)
      code.op(W.LOCAL_TEE, outer)
      code.raw(W.I64_EQZ)
    } else {
      values.scalar(any)
      code.raw(W.I32_EQZ)
    }
    branch(W.BR_IF, region)
  }

  /** Gives the offset of the quad that works for this one, and adds that to `found`. */
  function emitMemo(keys: Inst[]): void {
    get(values.offset)
    get(leader)
    pushZeros()
    keys.forEach((key, i) => {
      if (!(key.shape & PER_QUAD)) return
      get((lastKeys[i] ??= code.local(W.V128)))
      values.vector(key)
      code.op(W.LOCAL_TEE, lastKeys[i])
      code.simd(W.V128_XOR)
      code.simd(W.V128_OR)
    })
    code.simd(W.ANY_TRUE, W.SELECT, W.LOCAL_TEE, leader, W.I32_CONST, 1)
    find(leader)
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
    if (op === Op.Sweep) emitSweep(inst)
    else if (inst.body) emitRegion(inst)
    else if (op === Op.Break) branch(W.BR, args[0])
    else if (op === Op.Focus) emitFocus(args)
    else if (op === Op.Memo) values.define(inst, () => emitMemo(args))
    else if (op === Op.Narrow) {
      // All 64, shifted down by those that are not wanted.
      code.raw(W.I64_CONST, 0x7f)
      code.op(W.I32_CONST, 64)
      values.scalar(args[0])
      code.raw(W.I32_SUB, W.I64_EXTEND, W.I64_SHR)
      code.op(W.LOCAL_SET, regions[0].focus)
      values.scalar(args[0])
      code.raw(W.I32_CONST, 4, W.I32_SHL, W.LOCAL_SET, end)
    } else if (op === Op.Call) {
      get(0)
      get(regions.at(-1)!.focus)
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
    code.op(W.LOCAL_SET, regions[0].focus)
  } else {
    code.raw(W.I64_CONST, 0x7f, W.LOCAL_SET, regions[0].focus)
    code.op(W.I32_CONST, BATCH_QUADS * 16)
    code.op(W.LOCAL_SET, end)
  }
  body.forEach(emitInst)
  return code.finish()
}
