// Emits the loops that visit a batch's quads. A set of quads is a 64-bit integer in scratch memory.
import { PER_QUAD, PER_ROW, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { BATCH_QUADS, BATCH_SIDE, QUAD_BYTES } from '../../batch.ts'
import { SCRATCH } from '../../engine.ts'
import * as W from './binary.ts'
import type { Code } from './code.ts'
import { VECTOR_OPCODES } from './opcodes.ts'
import { emitInstruction } from './ops.ts'
import type { Values } from './values.ts'

const QUAD_SHIFT = Math.log2(QUAD_BYTES)

export function loadSet(code: Code, set: number): void {
  code.get(SCRATCH)
  code.access(W.I64_LOAD, set)
}

/** Stores the set that `compute` leaves on the stack. */
export function storeSet(code: Code, set: number, compute: () => void): void {
  code.get(SCRATCH)
  compute()
  code.access(W.I64_STORE, set)
}

export class SweepEmitter {
  readonly #values: Values
  readonly #code: Code
  // Locals.
  /** The quads that are yet to be visited, and those in which the sweep's test has found something. */
  readonly #left: number
  readonly #found: number
  /** The address after a dense sweep's last quad. */
  readonly #end: number
  /** The test whose findings are in `#found`. */
  #lastTest: Inst | undefined

  constructor(values: Values) {
    const { code } = values
    this.#values = values
    this.#code = code
    this.#left = code.local(W.I64)
    this.#found = code.local(W.I64)
    this.#end = code.local(W.I32)
  }

  emit(sweep: Inst): void {
    const values = this.#values
    const code = this.#code
    const body = sweep.body!
    const last = body.at(-1)!
    const test = last.op === Op.Memo || (last.op === Op.Any && !last.imm) ? last : undefined
    // A `Reduce` gathers the quads' values in a local. So does an `Any` that need not tell them apart.
    const locals = new Map<Inst, number>()
    for (const inst of body) {
      if (inst.op === Op.Reduce) values.vector(inst.args[0])
      else if (inst.op === Op.Any && inst.imm) this.#pushZeros()
      else continue
      locals.set(inst, values.vectors.take())
      code.set(locals.get(inst)!)
    }

    values.inSweep(() =>
      this.#forEachQuad(sweep, test, () => {
        for (const inst of body) {
          const local = locals.get(inst)
          if (local) this.#gather(inst, local)
          else if (inst === test) this.#test(test)
          else emitInstruction(values, inst)
        }
      }),
    )

    for (const [inst, local] of locals) {
      values.define(inst, () => {
        code.get(local)
        if (inst.op === Op.Reduce) return
        code.simd(W.ANY_TRUE)
        code.toMask()
      })
    }
    this.#lastTest = test
    if (test) storeSet(code, values.slots.kernel.found, () => code.get(this.#found))
    if (test?.op === Op.Any) {
      values.define(test, () => {
        code.get(this.#found)
        code.raw(W.I64_EQZ, W.I32_CONST, 1, W.I32_SUB)
      })
    }
  }

  /** Pushes the quads in which a test has found something. What follows has to wait for them, so it avoids memory if it can. */
  pushFound(test: Inst): void {
    if (test === this.#lastTest) this.#code.get(this.#found)
    else loadSet(this.#code, this.#values.slots.kernel.found)
  }

  #gather({ op, imm, args }: Inst, local: number): void {
    this.#code.get(local)
    this.#values.vector(args.at(-1)!)
    this.#code.simd(op === Op.Any ? W.V128_OR : VECTOR_OPCODES[imm]!)
    this.#code.set(local)
  }

  #forEachQuad(sweep: Inst, test: Inst | undefined, visit: () => void): void {
    const { slots, quad, module } = this.#values
    const code = this.#code
    const domain = sweep.imm
    const isSparse = !!test || (domain === PER_QUAD && !slots.isDense(sweep))
    const step = domain === PER_ROW ? BATCH_SIDE * QUAD_BYTES : QUAD_BYTES

    if (isSparse) {
      loadSet(code, slots.setIn(sweep))
      code.set(this.#left)
    } else {
      if (domain === PER_QUAD) {
        loadSet(code, slots.setIn(sweep))
        code.raw(W.I64_POPCNT, W.I32_WRAP, W.I32_CONST, QUAD_SHIFT, W.I32_SHL)
      } else code.int(step * BATCH_SIDE)
      code.get(SCRATCH)
      code.op(W.LOCAL_TEE, quad)
      code.raw(W.I32_ADD)
      code.set(this.#end)
    }
    if (test) {
      // The first quad has no other to follow.
      if (test.op === Op.Memo) this.#pushFirst()
      else code.raw(W.I64_CONST, 0)
      code.set(this.#found)
    }
    code.raw(W.LOOP, W.VOID)
    // V8 unrolls a loop unless it holds another, even one that never runs.
    if (!module.mayUnroll) code.raw(W.I32_CONST, 0, W.IF, W.VOID, W.LOOP, W.VOID, W.END, W.END)
    if (isSparse) {
      code.get(this.#left)
      code.raw(W.I64_CTZ, W.I32_WRAP, W.I32_CONST, QUAD_SHIFT, W.I32_SHL)
      code.get(SCRATCH)
      code.raw(W.I32_ADD)
      code.set(quad)
    }
    visit()
    if (isSparse) {
      this.#pushRest()
      code.op(W.LOCAL_TEE, this.#left)
      code.raw(W.I64_EQZ, W.I32_EQZ)
    } else {
      code.get(quad)
      code.int(step)
      code.raw(W.I32_ADD)
      code.op(W.LOCAL_TEE, quad)
      code.get(this.#end)
      code.raw(W.I32_NE)
    }
    code.raw(W.BR_IF, 0, W.END)
  }

  /** Pushes the quads that are left after the first. */
  #pushRest(): void {
    this.#code.get(this.#left)
    this.#code.get(this.#left)
    this.#code.raw(W.I64_CONST, 1, W.I64_SUB, W.I64_AND)
  }

  #pushFirst(): void {
    this.#code.get(this.#left)
    this.#pushRest()
    this.#code.raw(W.I64_XOR)
  }

  /** Adds the quad in hand to those found, if an `Any`'s mask has a lane set or a `Memo`'s keys are new. */
  #test(test: Inst): void {
    const values = this.#values
    const code = this.#code
    this.#pushFirst()
    code.get(this.#found)
    code.raw(W.I64_OR)
    code.get(this.#found)
    if (test.op === Op.Memo) this.#compareKeys(test.args)
    else {
      values.vector(test.args[0])
      code.simd(W.BITMASK)
    }
    code.raw(W.SELECT)
    code.set(this.#found)
    if (test.op !== Op.Memo) return
    // Its value is the offset of the quad that works for this one, which is the last that was found.
    values.define(test, () => {
      code.int(BATCH_QUADS - 1)
      code.get(this.#found)
      code.raw(W.I64_CLZ, W.I32_WRAP, W.I32_XOR, W.I32_CONST, QUAD_SHIFT, W.I32_SHL)
    })
  }

  /** Pushes whether any key differs from the last quad's. */
  #compareKeys(keys: Inst[]): void {
    const values = this.#values
    const code = this.#code
    const varying = keys.filter(({ shape }) => shape & PER_QUAD)
    if (!varying.length) this.#pushZeros()
    varying.forEach((key, i) => {
      const previous = values.vectors.take()
      code.get(previous)
      values.vector(key)
      code.op(W.LOCAL_TEE, previous)
      code.simd(W.V128_XOR)
      if (i) code.simd(W.V128_OR)
    })
    code.simd(W.ANY_TRUE)
  }

  #pushZeros(): void {
    this.#code.raw(W.I32_CONST, 0, W.SIMD, W.SPLAT)
  }
}
