// Emits a kernel as WebAssembly. A vector holds one quad, and each op is issued once for every quad of the
// batch, which hides its latency. What is the same across a quad stays in a general register if it can.
import { PER_LANE, PER_QUAD, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { primitiveOf } from '../../ir/primitives.ts'
import type { KernelCode, Memory, Run } from './engine.ts'
import { allocateRegisters, givesValue, INLINE } from './registers.ts'
import * as W from './wasm-binary.ts'

/**
 * V8 before version 13 orders a block's work breadth first, and then runs out of registers.
 * So after this many instructions a branch that is never taken uses the new values, which pins them there.
 */
const FENCE_DISTANCE = (globalThis as any).FENCE ?? 24

/** Whether this host lets us compile SIMD code now. */
export function mayCompile(): boolean {
  try {
    return !!new WebAssembly.Module(W.assemble([[0, W.END]], 1, false))
  } catch {
    return false
  }
}

export function compileWasm(code: KernelCode, memory: Memory): WebAssembly.Module {
  const transfers = { count: 0 }
  const functions = code.functions.map((body) => emitFunction(body, code, transfers))
  return new WebAssembly.Module(
    W.assemble(functions, transfers.count, !(memory.buffer instanceof ArrayBuffer)),
  )
}

export function instantiate(module: WebAssembly.Module, memory: Memory): Run {
  return new WebAssembly.Instance(module, { m: { m: memory as WebAssembly.Memory } }).exports.m as Run
}

function isScalar({ op, shape }: Inst): boolean {
  return !(shape & PER_LANE) && (primitiveOf[op]?.scalar ?? 1) > 0
}

/** A register's class: its shape, with `PER_LANE` standing for any vector. A splat from memory needs none. */
function classOf(inst: Inst): number {
  if (inst.op === Op.Load && isScalar(inst)) return INLINE
  return isScalar(inst) ? inst.shape : inst.shape | PER_LANE
}

function emitFunction(body: Inst[], code: KernelCode, transfers: { count: number }): number[] {
  const { quads } = code
  const { numbers, counts, dying } = allocateRegisters(body, classOf)
  // Locals: the two parameters, three vectors for operands, then each class of registers.
  const OPERANDS = 2
  const sizes = counts.map((count, kind) => count * (kind & PER_QUAD ? quads : 1))
  const localOf = (inst: Inst, quad: number, kind = classOf(inst)): number =>
    sizes.reduce((sum, size, other) => (other < kind ? sum + size : sum), OPERANDS + 3) +
    (kind & PER_QUAD ? numbers.get(inst)! * quads + quad : numbers.get(inst)!)

  let out: number[] = []
  const op = (opcode: number, value: number): unknown => (out.push(opcode), W.pushNumber(out, value))
  const simd = (opcode: number, ...rest: number[]): unknown =>
    opcode < 128 ? out.push(W.SIMD, opcode, ...rest) : out.push(W.SIMD, opcode, 1, ...rest)
  const access = (opcode: number, offset: number, ...lane: number[]): void => {
    simd(opcode, 0)
    W.pushNumber(out, offset).push(...lane)
  }
  const shuffle = (pattern: number): unknown =>
    simd(W.SHUFFLE, ...Array.from({ length: 16 }, (_, i) => ((pattern >> (12 - (i & 12))) & 7) * 4 + (i & 3)))

  // Constants, and values that a loop only reads, wait in scratch memory: a load is cheaper than a register.
  const stashed = new Map<Inst | number, number>()
  const setUp: number[] = []
  /** For each value that may be stashed: how many loops hold it, and where to add the store. */
  const stashable = new Map<Inst, { loops: number; after: number[] }>()
  const parts: number[][] = [out]
  const labels: (Inst | undefined)[] = []
  let loops = 0

  function stash(inst: Inst, into: number[]): void {
    const key = inst.op === Op.Const ? inst.imm : inst
    const isVector = inst.op === Op.LaneIndex || !isScalar(inst)
    if (!stashed.has(key)) {
      const offset = (code.scratchBytes += 16) - 16
      const outer = out
      stashed.set(key, offset)
      out = into
      op(W.LOCAL_GET, 0)
      if (inst.op === Op.LaneIndex) simd(W.V128_CONST, ...new Uint8Array(Int32Array.of(0, 1, 2, 3).buffer))
      else if (isVector) op(W.LOCAL_GET, localOf(inst, 0))
      else scalar(inst, 0)
      if (isVector) access(W.V128_STORE, offset)
      else (out.push(W.I32_STORE), op(0, offset))
      out = outer
    }
    op(W.LOCAL_GET, 0)
    access(isVector ? W.V128_LOAD : W.LOAD32_SPLAT, stashed.get(key)!)
  }

  function scalar(inst: Inst, quad: number, lane = 0): void {
    if (inst.op === Op.Const) op(W.I32_CONST, inst.imm)
    else if (inst.op === Op.Param) op(W.LOCAL_GET, inst.imm)
    else if (Op.isLeaf(inst.op)) op(W.I32_CONST, inst.op === Op.QuadIndex ? quad : lane)
    else if (classOf(inst) === INLINE) compute(inst, quad)
    else {
      op(W.LOCAL_GET, localOf(inst, quad))
      if (!isScalar(inst)) simd(W.EXTRACT_LANE, lane)
    }
  }

  /** Operands that the current instruction has fetched once for all quads. */
  let fetched: Inst[] = []

  function vector(inst: Inst, quad: number): void {
    const home = stashable.get(inst)
    if (fetched.includes(inst)) op(W.LOCAL_GET, OPERANDS + fetched.indexOf(inst))
    else if (inst.op === Op.Const || inst.op === Op.LaneIndex) stash(inst, setUp)
    else if (home && home.loops < loops) stash(inst, home.after)
    else if (classOf(inst) === INLINE) {
      scalar(inst.args[0], quad)
      access(W.LOAD32_SPLAT, inst.imm)
    } else if (isScalar(inst)) {
      scalar(inst, quad)
      simd(W.SPLAT)
    } else op(W.LOCAL_GET, localOf(inst, quad))
  }

  /** Leaves the value on the stack, or performs the store. */
  function compute(inst: Inst, quad: number): void {
    const { args, imm } = inst
    const [a, b, c] = args
    const primitive = primitiveOf[inst.op]
    const operand = isScalar(inst) ? scalar : vector
    const byLane = (emit: (lane: number) => void): void => {
      for (let lane = 0; lane < 4; lane++) {
        emit(lane)
        if (lane) simd(W.REPLACE_LANE, lane)
        else simd(W.SPLAT)
      }
    }

    if (primitive) {
      const ordered = inst.op === Op.Select ? [b, c, a] : args
      if (isScalar(inst)) {
        for (const arg of ordered) scalar(arg, quad)
        out.push(primitive.scalar)
        if (primitive.types[0] === 'm') out.push(W.I32_CONST, 0x7f, W.I32_MUL)
      } else if (!primitive.simd || (isShift(inst) && b.shape & PER_LANE)) {
        byLane((lane) => (scalar(a, quad, lane), scalar(b, quad, lane), out.push(primitive.scalar)))
      } else if (inst.op === Op.UMulHigh) {
        for (const half of [0, 1]) (vector(a, quad), vector(b, quad), simd(primitive.simd + half))
        shuffle(0x1357)
      } else {
        for (const arg of ordered) (isShift(inst) && arg === b && a !== b ? scalar : vector)(arg, quad)
        if (isShift(inst) && a === b) simd(W.EXTRACT_LANE, 0)
        simd(primitive.simd)
      }
      return
    }

    switch (inst.op) {
      case Op.Var:
      case Op.Get:
        return operand(a, quad)
      case Op.Shuffle:
        vector(a, quad)
        vector(b, quad)
        return void shuffle(imm)
      case Op.Interleave16:
        vector(a, quad)
        vector(b, quad)
        return void simd(W.SHUFFLE, 0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23)
      case Op.Extract:
        return scalar(a, quad, imm)
      case Op.LaneBits:
        vector(a, quad)
        return void simd(W.BITMASK)
      case Op.Any:
        for (let other = 0; other < copiesOf(a); other++) {
          vector(a, other)
          if (other) simd(W.V128_OR)
        }
        return void simd(W.ANY_TRUE, W.I32_CONST, 0x7f, W.I32_MUL)
      case Op.Load:
      case Op.Reload:
        if (isScalar(inst)) return void (scalar(a, quad), out.push(W.I32_LOAD), op(0, imm))
        for (let lane = 4; lane--;) scalar(a, quad, lane)
        access(W.LOAD32_ZERO, imm)
        for (let lane = 1; lane < 4; lane++) access(W.LOAD32_LANE, imm, lane)
        return
      case Op.LoadQuad:
      case Op.ReloadQuad:
        scalar(a, quad)
        return access(W.V128_LOAD, imm)
      case Op.LoadPairs:
      case Op.ReloadPairs:
        scalar(b, quad)
        scalar(a, quad)
        access(W.LOAD64_ZERO, imm)
        return access(W.LOAD64_LANE, imm, 1)
      case Op.Store:
        for (let lane = 0; lane < (isScalar(inst) ? 1 : 4); lane++) {
          scalar(b, quad, lane)
          scalar(a, quad, lane)
          out.push(W.I32_STORE)
          op(0, imm)
        }
        return
      case Op.StoreQuad:
        scalar(b, quad)
        vector(a, quad)
        return access(W.V128_STORE, imm)
      case Op.StorePairs:
        return [b, c].forEach((address, half) => {
          scalar(address, quad)
          vector(a, quad)
          access(W.STORE64_LANE, imm, half)
        })
      case Op.Exchange:
        return byLane((lane) => {
          for (const arg of imm === 5 ? [a, c, b] : [a, b]) scalar(arg, quad, lane)
          out.push(W.ATOMIC, W.ATOMIC_UPDATES[imm], 2, 0)
        })
      case Op.Pass:
      case Op.Take:
        transfers.count = Math.max(transfers.count, (imm + 1) * quads)
        if (a) vector(a, quad)
        return void op(a ? W.GLOBAL_SET : W.GLOBAL_GET, imm * quads + quad)
      case Op.Call:
        out.push(W.LOCAL_GET, 0, W.LOCAL_GET, 1)
        return void op(W.CALL, imm)
      case Op.Trap:
        out.push(W.UNREACHABLE)
    }
  }

  const copiesOf = (inst: Inst): number => (inst.shape & PER_QUAD || inst.op === Op.Pass ? quads : 1)

  /** Vectors made since the last fence that are still needed. */
  const fresh = new Set<Inst>()
  let sinceFence = 0
  let fences = 0

  function fence(): void {
    // No scratch address is odd, and the compiler would see through the same test made twice.
    op(W.LOCAL_GET, 0)
    op(W.I32_CONST, fences++ * 2 + 1)
    out.push(W.I32_EQ, W.IF, W.VOID, W.LOCAL_GET, 0)
    let count = 0
    for (const value of fresh) {
      for (let quad = 0; quad < copiesOf(value); quad++) {
        op(W.LOCAL_GET, localOf(value, quad))
        if (count++) simd(W.V128_OR)
      }
    }
    access(W.V128_STORE, 0)
    out.push(W.END)
    fresh.clear()
    sinceFence = 0
  }

  /** Emits for every quad, or for `only` one. */
  function emitValue(inst: Inst, only?: number): void {
    const target = inst.op === Op.Set ? inst.args[0] : inst
    const copies = only === undefined ? copiesOf(target) : 1
    if (copies > 1 && primitiveOf[inst.op] && !isScalar(inst)) {
      for (const arg of isShift(inst) ? [inst.args[0]] : inst.args) {
        if (arg.shape & PER_QUAD) continue
        vector(arg, 0)
        op(W.LOCAL_SET, OPERANDS + fetched.push(arg) - 1)
      }
    }
    for (let copy = 0; copy < copies; copy++) {
      if (inst.op === Op.Set) (isScalar(target) ? scalar : vector)(inst.args[1], only ?? copy)
      else compute(inst, only ?? copy)
      if (givesValue(target)) op(W.LOCAL_SET, localOf(target, only ?? copy))
    }
    fetched = []
    if (!givesValue(inst) || inst.op === Op.Var) return
    if (!(inst.shape & PER_QUAD)) {
      const after: number[] = []
      stashable.set(inst, { loops, after })
      parts.push(after, (out = []))
    }
    if (!isScalar(inst) && inst.op !== Op.Get && only === undefined) {
      fresh.add(inst)
      if (inst.shape & PER_QUAD) sinceFence++
    }
  }

  function emitBody(list: Inst[], only?: number): void {
    for (const inst of list) {
      const { op: code, args, body, orElse } = inst
      if (code === Op.Break) op(W.BR, labels.length - 1 - labels.lastIndexOf(args[0]))
      else if (code === Op.Ordered) for (let quad = 0; quad < quads; quad++) emitBody(body!, quad)
      else if (body) {
        const isLoop = code === Op.Loop
        if (code === Op.If) scalar(args[0], 0)
        out.push(code === Op.If ? W.IF : W.BLOCK, W.VOID)
        labels.push(inst)
        if (isLoop) (out.push(W.LOOP, W.VOID), labels.push(undefined), loops++)
        fresh.clear()
        emitBody(body)
        if (isLoop) (out.push(W.BR, 0, W.END), labels.pop(), loops--)
        fresh.clear()
        if (orElse?.length) (out.push(W.ELSE), emitBody(orElse))
        fresh.clear()
        labels.pop()
        out.push(W.END)
      } else if (!givesValue(inst) || classOf(inst) !== INLINE) emitValue(inst, only)
      for (const value of dying.get(inst) ?? []) fresh.delete(value)
      if (sinceFence >= FENCE_DISTANCE && fresh.size) fence()
    }
  }

  emitBody(body)
  const locals = [3, ...sizes].map((size, i) => [
    ...W.pushNumber([], size),
    i === 1 || i === 2 ? W.I32 : W.V128,
  ])
  return [W.list(locals), setUp, ...parts, [W.END]].flat()
}

const isShift = ({ op }: Inst): boolean => (op >= Op.Shl && op <= Op.UShr) || op === Op.UShr16
