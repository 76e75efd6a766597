// Keeps track of the quads that matter, and emits the loops that visit them. A set of quads is a 64-bit local.
import { PER_QUAD, PER_ROW, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { BATCH_SIDE } from './engine.ts'
import * as W from './wasm-binary.ts'
import { NEGATE } from './wasm-ops.ts'
import type { Values } from './wasm-values.ts'

const ALL_QUADS = [W.I64_CONST, 0x7f]
const TIMES_16 = [W.I32_CONST, 4, W.I32_SHL]
const FIRST_OFFSET = [W.I64_CTZ, W.I32_WRAP, ...TIMES_16]

export interface QuadLoops {
  /** Outside masked regions the quads that matter are the first so many. This is their set. */
  leading: number
  /** Takes their count from the stack. */
  narrow: () => void
  /** `isDense` says that `focus` is the leading quads, which take less counting. */
  sweep: (sweep: Inst, focus: number, isDense: boolean, emit: (inst: Inst) => void) => void
  /** Pushes the set that has all quads but those of `visited` in which the last sweep found nothing. */
  kept: (visited: number) => void
}

export function quadLoops(values: Values): QuadLoops {
  const { code, offset } = values
  // These come first among the locals, so the number of each fits a byte.
  // The quads that a sweep has yet to visit, and those in which it has found something.
  const [leading, left, found] = [0, 0, 0].map(() => code.local(W.I64))
  // The offset after the leading quads, and that of the last quad whose keys were new to a `Memo`.
  const [end, leader] = [0, 0].map(() => code.local(W.I32))
  const vectors: number[] = []
  const vectorAt = (index: number): number => (vectors[index] ??= code.local(W.V128))
  const pushZeros = (): void => code.raw(W.I32_CONST, 0, W.SIMD, W.SPLAT)

  const quadAt = (local: number): number[] => [W.LOCAL_GET, local, W.I32_CONST, 4, W.I32_SHR, W.I64_EXTEND]
  /** Adds the bit on the stack to `found`, for the quad whose number the given code pushes. */
  const note = (quad: number[]): void =>
    code.raw(quad, W.I64_SHL, W.LOCAL_GET, found, W.I64_OR, W.LOCAL_SET, found)

  /** Leaves the offset of the quad that works for this one: the last whose keys differ from those before it. */
  function findLeader(keys: Inst[], firstVector: number): void {
    code.raw(W.LOCAL_GET, offset, W.LOCAL_GET, leader)
    pushZeros()
    keys.forEach((key, i) => {
      if (!(key.shape & PER_QUAD)) return
      code.op(W.LOCAL_GET, vectorAt(firstVector + i))
      values.vector(key)
      code.op(W.LOCAL_TEE, vectorAt(firstVector + i))
      code.raw(W.SIMD, W.V128_XOR, W.SIMD, W.V128_OR)
    })
    code.simd(W.ANY_TRUE, W.SELECT, W.LOCAL_TEE, leader, W.I64_CONST, 1)
    note(quadAt(leader))
  }

  function sweep(
    { imm: domain, body }: Inst,
    focus: number,
    isDense: boolean,
    emit: (inst: Inst) => void,
  ): void {
    const last = body!.at(-1)!
    // An `Any` that need not tell quads apart only gathers their masks.
    const gathered = body!.filter(({ op, imm }) => op === Op.Any && imm)
    gathered.forEach((_, i) => (pushZeros(), code.op(W.LOCAL_SET, vectorAt(i))))
    const searches = last.op === Op.Any && !last.imm
    if (searches || last.op === Op.Memo) code.raw(W.I64_CONST, 0, W.LOCAL_SET, found)
    code.op(W.LOCAL_GET, focus)
    code.raw(
      W.LOCAL_SET,
      left,
      last.op === Op.Memo ? [W.LOCAL_GET, left, ...FIRST_OFFSET, W.LOCAL_SET, leader] : [],
    )
    code.raw(W.I32_CONST, 0, W.LOCAL_SET, offset)

    const isSparse = domain === PER_QUAD && !isDense
    const step = domain === PER_ROW ? BATCH_SIDE * 16 : 16
    values.sweep(() => {
      code.raw(W.LOOP, W.VOID, isSparse ? [W.LOCAL_GET, left, ...FIRST_OFFSET, W.LOCAL_SET, offset] : [])
      for (const inst of body!) {
        const union = gathered.indexOf(inst)
        if (inst.op === Op.Memo) values.define(inst, () => findLeader(inst.args, gathered.length))
        else if (inst.op !== Op.Any) emit(inst)
        else if (union < 0) {
          values.vector(inst.args[0])
          code.simd(W.ANY_TRUE, W.I64_EXTEND)
          note(isSparse ? [W.LOCAL_GET, left, W.I64_CTZ] : quadAt(offset))
        } else {
          values.vector(inst.args[0])
          code.op(W.LOCAL_GET, vectorAt(union))
          code.simd(W.V128_OR)
          code.op(W.LOCAL_SET, vectorAt(union))
        }
      }
      if (isSparse) {
        code.raw(W.LOCAL_GET, left, W.LOCAL_GET, left, W.I64_CONST, 1, W.I64_SUB, W.I64_AND)
        code.raw(W.LOCAL_TEE, left, W.I64_EQZ, W.I32_EQZ)
      } else {
        code.op(W.I32_CONST, step)
        code.raw(W.LOCAL_GET, offset, W.I32_ADD, W.LOCAL_TEE, offset)
        if (domain === PER_QUAD) code.op(W.LOCAL_GET, end)
        else code.op(W.I32_CONST, step * BATCH_SIDE)
        code.raw(W.I32_NE)
      }
      code.raw(W.BR_IF, 0, W.END)
    })
    gathered.forEach((inst, i) =>
      values.define(inst, () => (code.op(W.LOCAL_GET, vectorAt(i)), code.simd(W.ANY_TRUE, ...NEGATE))),
    )
    if (searches)
      values.define(last, () => code.raw(W.LOCAL_GET, found, W.I64_EQZ, W.I32_CONST, 1, W.I32_SUB))
  }

  return {
    leading,
    sweep,
    narrow() {
      // All quads, shifted down by minus the count, modulo 64.
      code.raw(W.LOCAL_TEE, end, NEGATE, W.I64_EXTEND, W.LOCAL_SET, left)
      code.raw(ALL_QUADS, W.LOCAL_GET, left, W.I64_SHR, W.LOCAL_SET, leading)
      code.raw(W.LOCAL_GET, end, TIMES_16, W.LOCAL_SET, end)
    },
    kept(visited) {
      code.op(W.LOCAL_GET, visited)
      code.raw(ALL_QUADS, W.I64_XOR, W.LOCAL_GET, found, W.I64_OR)
    },
  }
}
