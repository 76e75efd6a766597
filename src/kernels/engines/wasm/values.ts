// Puts values on the stack of one wasm function, and takes results off it. A value is a scalar or a vector, as
// `isScalar` says, and can be pushed in either form.
import { PER_COLUMN, PER_QUAD, PER_ROW, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { BATCH_SIDE, QUAD_BYTES } from '../../batch.ts'
import { DATA, SCRATCH } from '../../engine.ts'
import type { ConstantPool } from '../../schedule/constants.ts'
import { followsLeader, type FunctionSlots } from '../../schedule/slots.ts'
import * as W from './binary.ts'
import type { Code } from './code.ts'
import { isScalar } from './opcodes.ts'

/** The module under construction. */
export interface ModuleDraft {
  /** Encoded. The kernel's own functions come first, and then the parts that were cut out of them. */
  functions: number[][]
  constants: ConstantPool
  /** The opcode of a select between vectors. */
  select: number
  /** Whether V8 may unroll the sweeps. */
  mayUnroll: boolean
}

/** The locals of one type that hold values for the length of a sweep. A number stands for the address of a domain's slots. */
class Temporaries {
  readonly held = new Map<Inst | number, number>()
  readonly #locals: number[] = []
  readonly #create: () => number
  #taken = 0

  constructor(create: () => number) {
    this.#create = create
  }

  take(): number {
    return (this.#locals[this.#taken++] ??= this.#create())
  }

  reset(): void {
    this.held.clear()
    this.#taken = 0
  }
}

export class Values {
  readonly code: Code
  readonly slots: FunctionSlots
  readonly module: ModuleDraft
  /** The local that holds the address to which a slot's offset is added for a sweep's quad. */
  readonly quad: number
  /** The locals of the uniform values that stay within this function. */
  readonly #locals = new Map<Inst, number>()
  readonly #scalars = new Temporaries(() => this.code.local(W.I32))
  readonly vectors = new Temporaries(() => this.code.local(W.V128))
  /** While in a sweep: the code ahead of its loop. */
  #ahead: number[] | undefined

  constructor(code: Code, slots: FunctionSlots, module: ModuleDraft) {
    this.code = code
    this.slots = slots
    this.module = module
    this.quad = code.local(W.I32)
    // A kernel of one quad has no sweep to set it.
    code.get(SCRATCH)
    code.set(this.quad)
  }

  /** Builds a sweep. Each value is fetched once a round, and what is uniform only once, ahead of it. */
  inSweep(build: () => void): void {
    const { code } = this
    this.#ahead = code.divert([])
    build()
    code.append(code.divert(this.#ahead))
    this.#ahead = undefined
    this.#scalars.reset()
    this.vectors.reset()
  }

  /** Gives a value, or a phi, what `compute` leaves on the stack. */
  define(value: Inst, compute: () => void): void {
    const { code, slots } = this
    const isStored = slots.isStored(value)
    if (isStored) this.address(value.shape)
    compute()
    if (this.#ahead) {
      const [own, other] = isScalar(value) ? [this.#scalars, this.vectors] : [this.vectors, this.#scalars]
      // A phi's old value may be held in the other form.
      other.held.delete(value)
      own.held.set(value, own.take())
      code.op(isStored ? W.LOCAL_TEE : W.LOCAL_SET, own.held.get(value)!)
    } else if (!isStored) code.set(this.#localOf(value))
    if (!isStored) return
    if (isScalar(value)) code.access(W.I32_STORE, slots.offsetOf(value))
    else code.accessVector(W.V128_STORE, slots.offsetOf(value))
  }

  /** Pushes one lane of a value. */
  scalar(value: Inst, lane = 0): void {
    const { code, slots } = this
    const { op, imm, args } = value
    if (op === Op.Const) code.int(imm)
    else if (op === Op.LaneIndex) code.int(lane)
    else if (op === Op.Param) code.get(imm)
    else if (op === Op.QuadIndex) {
      this.#offsetIn(imm)
      code.int(Math.log2(QUAD_BYTES))
      code.raw(W.I32_SHR)
    } else if (this.#isAlias(value)) this.scalar(args[0], lane)
    else if (isScalar(value)) {
      if (this.#hasLocal(value)) code.get(this.#localOf(value))
      else this.#fetch(value, this.#scalars, this.#loadScalar)
    } else if (slots.isStored(value) && !this.vectors.held.has(value)) {
      this.address(value.shape)
      code.access(W.I32_LOAD, slots.offsetOf(value) + lane * 4)
    } else {
      this.vector(value)
      code.raw(W.SIMD, W.EXTRACT_LANE, lane)
    }
  }

  vector(value: Inst): void {
    if (this.#isAlias(value)) this.vector(value.args[0])
    else if (!isScalar(value) && this.#hasLocal(value)) this.code.get(this.#localOf(value))
    else this.#fetch(value, this.vectors, this.#loadVector)
  }

  /** Pushes what a `Get` reads, as a vector. After a `Memo`, that is in the slot of the quad which did the work. */
  read(get: Inst): void {
    const [phi, memo] = get.args
    if (!followsLeader(get)) return this.vector(phi)
    this.scalar(memo)
    this.code.get(SCRATCH)
    this.code.raw(W.I32_ADD)
    this.code.accessVector(isScalar(phi) ? W.LOAD32_SPLAT : W.V128_LOAD, this.slots.offsetOf(phi))
  }

  /** Pushes the address to which the offset of a slot for that shape is added. */
  address(shape: number): void {
    const domain = shape & PER_QUAD
    if (domain === PER_COLUMN || domain === PER_ROW) this.#fetch(domain, this.#scalars, this.#loadAddress)
    else this.code.get(domain ? this.quad : SCRATCH)
  }

  /** Whether it is a `Get` that just stands for its phi. */
  #isAlias(value: Inst): boolean {
    return value.op === Op.Get && this.slots.lifetimes.isInline(value) && !followsLeader(value)
  }

  #hasLocal(value: Inst): boolean {
    return value.index > 0 && !(value.shape & PER_QUAD) && !this.slots.isStored(value)
  }

  #localOf(value: Inst): number {
    if (!this.#locals.has(value)) this.#locals.set(value, this.code.local(isScalar(value) ? W.I32 : W.V128))
    return this.#locals.get(value)!
  }

  /** Pushes what `load` does, which a sweep runs only once. */
  #fetch<Key extends Inst | number>(key: Key, temporaries: Temporaries, load: (key: Key) => void): void {
    const { code } = this
    if (!this.#ahead) return load.call(this, key)
    let local = temporaries.held.get(key)
    if (local === undefined) {
      const isUniform = typeof key === 'object' && !(key.shape & PER_QUAD)
      const loop = isUniform && code.divert(this.#ahead)
      load.call(this, key)
      temporaries.held.set(key, (local = temporaries.take()))
      code.set(local)
      if (loop) code.divert(loop)
    }
    code.get(local)
  }

  #loadScalar(value: Inst): void {
    const isInline = this.slots.lifetimes.isInline(value)
    if (isInline) this.scalar(value.args[0])
    else this.address(value.shape)
    this.code.access(W.I32_LOAD, isInline ? value.imm : this.slots.offsetOf(value))
  }

  #loadVector(value: Inst): void {
    const { code, slots } = this
    const { op, imm, args } = value
    if (op === Op.Const || op === Op.LaneIndex) {
      const { constants } = this.module
      // V8 would rebuild a `v128.const` at each use.
      code.get(DATA)
      code.accessVector(
        W.V128_LOAD,
        op === Op.Const ? constants.offsetOf(imm, imm, imm, imm) : constants.offsetOf(0, 1, 2, 3),
      )
    } else if (slots.lifetimes.isInline(value)) {
      if (op === Op.Get) return this.read(value)
      this.scalar(args[0])
      // V8 would keep a base register for each offset of a splat.
      code.int(imm)
      code.raw(W.I32_ADD)
      code.accessVector(W.LOAD32_SPLAT, 0)
    } else if (isScalar(value)) {
      this.scalar(value)
      code.simd(W.SPLAT)
    } else {
      this.address(value.shape)
      code.accessVector(W.V128_LOAD, slots.offsetOf(value))
    }
  }

  #loadAddress(domain: number): void {
    this.#offsetIn(domain)
    this.code.get(SCRATCH)
    this.code.raw(W.I32_ADD)
  }

  /** Pushes the offset of the sweep's quad, column or row within a slot. */
  #offsetIn(domain: number): void {
    const { code } = this
    code.get(this.quad)
    code.get(SCRATCH)
    code.raw(W.I32_SUB)
    if (domain === PER_ROW) code.raw(W.I32_CONST, Math.log2(BATCH_SIDE), W.I32_SHR)
    if (domain !== PER_ROW && domain !== PER_COLUMN) return
    code.int((BATCH_SIDE - 1) * QUAD_BYTES)
    code.raw(W.I32_AND)
  }
}
