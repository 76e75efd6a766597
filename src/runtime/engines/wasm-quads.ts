// Keeps track of the quads that matter, and emits the loops that visit them. A set of quads is a 64-bit local.
import { PER_QUAD, PER_ROW, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { BATCH_SIDE } from './engine.ts'
import * as W from './wasm-binary.ts'
import * as code from './wasm-code.ts'
import { negate } from './wasm-ops.ts'
import { define, inSweep, kernel, OFFSET, vector } from './wasm-values.ts'

const LARGE_KERNEL = 700

// The locals that follow `OFFSET`.
/** The offset after the leading quads, and that of the last quad whose keys were new to a `Memo`. */
const END = 3
const LEADER = 4
/** Outside masked regions the quads that matter are the first so many. This is their set. */
export const LEADING = 5
/** The quads that a sweep has yet to visit, and those in which it has found something. */
const LEFT = 6
const FOUND = 7

/** More locals, for what a sweep carries from quad to quad. */
let vectors: number[]
const vectorAt = (index: number): number => (vectors[index] ??= code.local(W.V128))

export function declareLocals(): void {
  vectors = []
  for (let local = OFFSET; local <= FOUND; local++) code.local(local < LEADING ? W.I32 : W.I64)
}

const pushZeros = (): void => code.raw(W.I32_CONST, 0, W.SIMD, W.SPLAT)
const pushQuadAt = (local: number): void =>
  code.raw(W.LOCAL_GET, local, W.I32_CONST, 4, W.I32_SHR, W.I64_EXTEND)
/** Takes a bit and a quad's number from the stack. */
const noteFound = (): void => code.raw(W.I64_SHL, W.LOCAL_GET, FOUND, W.I64_OR, W.LOCAL_SET, FOUND)
const setToFirstLeft = (local: number): void =>
  code.raw(W.LOCAL_GET, LEFT, W.I64_CTZ, W.I32_WRAP, W.I32_CONST, 4, W.I32_SHL, W.LOCAL_SET, local)

/** Leaves the offset of the quad that works for this one: the last whose keys differ from those before it. */
function findLeader(keys: Inst[], firstVector: number): void {
  code.raw(W.LOCAL_GET, OFFSET, W.LOCAL_GET, LEADER)
  pushZeros()
  keys.forEach((key, i) => {
    if (!(key.shape & PER_QUAD)) return
    code.op(W.LOCAL_GET, vectorAt(firstVector + i))
    vector(key)
    code.op(W.LOCAL_TEE, vectorAt(firstVector + i))
    code.raw(W.SIMD, W.V128_XOR, W.SIMD, W.V128_OR)
  })
  code.raw(W.SIMD, W.ANY_TRUE, W.SELECT, W.LOCAL_TEE, LEADER, W.I64_CONST, 1)
  pushQuadAt(LEADER)
  noteFound()
}

/** `isDense` says that `focus` is the leading quads, which take less counting. */
export function emitSweep(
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
  if (searches || last.op === Op.Memo) code.raw(W.I64_CONST, 0, W.LOCAL_SET, FOUND)
  code.op(W.LOCAL_GET, focus)
  code.raw(W.LOCAL_SET, LEFT, W.I32_CONST, 0, W.LOCAL_SET, OFFSET)
  if (last.op === Op.Memo) setToFirstLeft(LEADER)

  const isSparse = domain === PER_QUAD && !isDense
  const step = domain === PER_ROW ? BATCH_SIDE * 16 : 16
  inSweep(() => {
    code.raw(W.LOOP, W.VOID)
    // V8 unrolls a loop unless it holds another, even one that never runs. In a large kernel that gains nothing, and takes
    // a third of the time to optimize it.
    if (kernel.size > LARGE_KERNEL) code.raw(W.I32_CONST, 0, W.IF, W.VOID, W.LOOP, W.VOID, W.END, W.END)
    if (isSparse) setToFirstLeft(OFFSET)
    body!.filter(({ op }) => op !== Op.Any && op !== Op.Memo).forEach(emit)
    gathered.forEach(({ args }, i) => {
      vector(args[0])
      code.op(W.LOCAL_GET, vectorAt(i))
      code.simd(W.V128_OR)
      code.op(W.LOCAL_SET, vectorAt(i))
    })
    if (last.op === Op.Memo) define(last, () => findLeader(last.args, gathered.length))
    if (searches) {
      vector(last.args[0])
      code.raw(W.SIMD, W.ANY_TRUE, W.I64_EXTEND)
      if (isSparse) code.raw(W.LOCAL_GET, LEFT, W.I64_CTZ)
      else pushQuadAt(OFFSET)
      noteFound()
    }
    if (isSparse) {
      code.raw(W.LOCAL_GET, LEFT, W.LOCAL_GET, LEFT, W.I64_CONST, 1, W.I64_SUB, W.I64_AND)
      code.raw(W.LOCAL_TEE, LEFT, W.I64_EQZ, W.I32_EQZ)
    } else {
      code.op(W.I32_CONST, step)
      code.raw(W.LOCAL_GET, OFFSET, W.I32_ADD, W.LOCAL_TEE, OFFSET)
      if (domain === PER_QUAD) code.op(W.LOCAL_GET, END)
      else code.op(W.I32_CONST, step * BATCH_SIDE)
      code.raw(W.I32_NE)
    }
    code.raw(W.BR_IF, 0, W.END)
  })
  gathered.forEach((inst, i) =>
    define(inst, () => (code.op(W.LOCAL_GET, vectorAt(i)), code.simd(W.ANY_TRUE), negate())),
  )
  if (searches) define(last, () => code.raw(W.LOCAL_GET, FOUND, W.I64_EQZ, W.I32_CONST, 1, W.I32_SUB))
}

/** Takes the count of the leading quads from the stack. */
export function narrow(): void {
  // All quads, shifted down by minus the count, modulo 64.
  code.raw(W.LOCAL_SET, END, W.I64_CONST, 0x7f, W.LOCAL_GET, END)
  negate()
  code.raw(W.I64_EXTEND, W.I64_SHR, W.LOCAL_SET, LEADING)
  code.raw(W.LOCAL_GET, END, W.I32_CONST, 4, W.I32_SHL, W.LOCAL_SET, END)
}

/** Of the quads in `visited`, those in which the last sweep found nothing leave the set. Pushes whether it is empty. */
export function sift(set: number, visited: number): void {
  code.op(W.LOCAL_GET, set)
  code.op(W.LOCAL_GET, visited)
  code.raw(W.I64_CONST, 0x7f, W.I64_XOR, W.LOCAL_GET, FOUND, W.I64_OR, W.I64_AND)
  code.op(W.LOCAL_TEE, set)
  code.raw(W.I64_EQZ)
}
