// Where a function's values live. Uniform ones have locals. The others have one only within a sweep, and if a later
// sweep needs them, a slot in scratch memory with a vector for each quad, column or row.
import { PER_QUAD, PER_ROW, walk, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { BATCH_QUADS, BATCH_SIDE, type KernelCode } from './engine.ts'
import { allocateRegisters, givesValue, INLINE } from './registers.ts'
import * as W from './wasm-binary.ts'
import { isScalar } from './wasm-ops.ts'

/** What a kernel's functions have in common. */
export interface SharedMemory {
  kernel: KernelCode
  /** The addresses of vectors, by the bits of their lanes. */
  constants: Map<number, number>
  laneIndex: number
  /** Offsets in scratch memory: the quads that matter to a call, and the transfer registers. */
  focus: number
  transfers: number
}

// Classes of registers.
const SCALAR = 0
const VECTOR = 1
const SLOT = 2
const SHORT_SLOT = 3
const TRANSIENT = 4

/** Not a power of two, or all of a quad's values would fight over one set of the cache. */
const SLOT_BYTES = BATCH_QUADS * 16 + 64
const SHORT_SLOT_BYTES = BATCH_SIDE * 16

/** Stand for the address of a sweep's column, row or quad, so that it too is worked out once. */
const POINTERS = [0, 1, 2, 3].map((shape) => ({ shape }) as Inst)

export class Values {
  readonly code: W.Code
  /** The local that holds 16 times the number of a sweep's quad. */
  readonly offset: number
  readonly #shared: SharedMemory
  readonly #numbers: Map<Inst, number>
  readonly #slots: number[] = []
  readonly #locals: number[][] = [[], []]
  readonly #escaping = new Set<Inst>()
  /** Reads of phis that must be copies, because the phi changes while they are needed. */
  readonly #copied = new Set<Inst>()
  /** While in a sweep: the code ahead of its loop, and the locals that hold values as scalars and as vectors. */
  #ahead: number[] | undefined
  readonly #held = [new Map<Inst, number>(), new Map<Inst, number>()]
  readonly #temporaries: number[][] = [[], []]
  readonly #taken = [0, 0]

  static share(kernel: KernelCode, place: (words: number[]) => number): SharedMemory {
    const bits = new Set<number>()
    let transfers = 0
    for (const body of kernel.functions) {
      walk(body, ({ op, imm, args }) => {
        if (op === Op.Pass || op === Op.Take) transfers = Math.max(transfers, imm + 1)
        for (const arg of args) if (arg.op === Op.Const) bits.add(arg.imm)
      })
    }
    const laneIndex = place([0, 1, 2, 3, ...[...bits].flatMap((word) => [word, word, word, word])])
    const focus = kernel.scratchBytes
    kernel.scratchBytes += 64 + transfers * SLOT_BYTES
    return {
      kernel,
      constants: new Map([...bits].map((word, i) => [word, laneIndex + 16 + i * 16])),
      laneIndex,
      focus,
      transfers: focus + 64,
    }
  }

  constructor(code: W.Code, body: Inst[], shared: SharedMemory) {
    this.code = code
    this.#shared = shared
    this.offset = code.local(W.I32)
    this.#findCopies(body)
    this.#findEscapes(body)
    const { numbers, counts } = allocateRegisters(body, (inst) => this.#classOf(inst))
    this.#numbers = numbers
    for (const kind of [SLOT, SHORT_SLOT]) {
      this.#slots[kind] = shared.kernel.scratchBytes
      shared.kernel.scratchBytes += counts[kind] * (kind === SLOT ? SLOT_BYTES : SHORT_SLOT_BYTES)
    }
  }

  /** Builds a sweep's loop. What is uniform in it is fetched once, ahead of it. */
  sweep(build: () => void): void {
    const { code } = this
    const ahead = (this.#ahead = code.bytes)
    const loop: number[] = (code.bytes = [])
    build()
    code.bytes = ahead
    for (const byte of loop) ahead.push(byte)
    this.#ahead = undefined
    for (const held of this.#held) held.clear()
    this.#taken.fill(0)
  }

  /** Keeps the value that `compute` leaves on the stack, if it is one that is kept. */
  define(inst: Inst, compute: () => void): void {
    if (!givesValue(inst)) return compute()
    const kind = this.#classOf(inst)
    if (kind === INLINE) return
    if (kind <= VECTOR) {
      compute()
      return this.code.op(W.LOCAL_SET, this.#localOf(inst, kind))
    }
    const form = +!isScalar(inst)
    if (kind !== TRANSIENT) this.#addressOf(inst.shape)
    compute()
    this.#held[1 - form].delete(inst)
    this.#hold(inst, form, kind === TRANSIENT ? W.LOCAL_SET : W.LOCAL_TEE)
    if (kind === TRANSIENT) return
    if (form) this.code.access(W.V128_STORE, this.#slotOf(inst))
    else this.code.word(W.I32_STORE, this.#slotOf(inst))
  }

  /** Pushes one lane of a value. */
  scalar(value: Inst, lane = 0): void {
    const { code } = this
    const { op, imm, args } = value
    const kind = this.#classOf(value)
    if (op === Op.Const || op === Op.LaneIndex) code.op(W.I32_CONST, op === Op.Const ? imm : lane)
    else if (op === Op.Param) code.op(W.LOCAL_GET, imm)
    else if (op === Op.QuadIndex) {
      this.#offsetOf(imm)
      code.raw(W.I32_CONST, 4, W.I32_SHR)
    } else if (op === Op.Get && kind === INLINE && (isScalar(value) || !args[1])) this.scalar(args[0], lane)
    else if (kind === SCALAR) code.op(W.LOCAL_GET, this.#localOf(value, kind))
    else if (isScalar(value)) {
      this.#fetch(value, SCALAR, () => {
        if (kind === INLINE) this.scalar(args[0])
        else this.#addressOf(value.shape)
        code.word(W.I32_LOAD, kind === INLINE ? imm : this.#slotOf(value))
      })
    } else if (kind <= VECTOR || this.#held[VECTOR].has(value)) {
      this.vector(value)
      code.simd(W.EXTRACT_LANE, lane)
    } else {
      this.#addressOf(value.shape)
      code.word(W.I32_LOAD, this.#slotOf(value) + lane * 4)
    }
  }

  vector(value: Inst): void {
    const { code } = this
    const { op, imm, args } = value
    const kind = this.#classOf(value)
    if (op === Op.Get && kind === INLINE) return this.read(value)
    if (kind === VECTOR) return code.op(W.LOCAL_GET, this.#localOf(value, kind))
    this.#fetch(value, VECTOR, () => {
      if (op === Op.Const || op === Op.LaneIndex) {
        code.op(W.I32_CONST, 0)
        code.access(W.V128_LOAD, op === Op.Const ? this.#shared.constants.get(imm)! : this.#shared.laneIndex)
      } else if (op === Op.Load && kind === INLINE) {
        this.scalar(args[0])
        // V8 would keep a base register for each offset of a splat.
        code.op(W.I32_CONST, imm)
        code.raw(W.I32_ADD)
        code.access(W.LOAD32_SPLAT, 0)
      } else if (isScalar(value)) {
        this.scalar(value)
        code.simd(W.SPLAT)
      } else {
        this.#addressOf(value.shape)
        code.access(W.V128_LOAD, this.#slotOf(value))
      }
    })
  }

  /** Pushes what a `Get` reads. After a `Memo`, that is in the slot of the quad which did the work. */
  read(get: Inst): void {
    const [phi, memo] = get.args
    if (!memo?.shape || this.#classOf(phi) !== SLOT) return this.vector(phi)
    this.#fetch(get, VECTOR, () => {
      this.scalar(memo)
      this.code.raw(W.LOCAL_GET, 0, W.I32_ADD)
      this.code.access(isScalar(phi) ? W.LOAD32_SPLAT : W.V128_LOAD, this.#slotOf(phi))
    })
  }

  /** Pushes an address to which the given offset adds up to the quad's part of a transfer register. */
  transfer(register: number): number {
    this.#addressOf(PER_QUAD)
    return this.#shared.transfers + register * SLOT_BYTES
  }

  /** Whether it has no code of its own, but is read anew wherever it is used. */
  isInline(inst: Inst): boolean {
    return this.#classOf(inst) === INLINE
  }

  #classOf(inst: Inst): number {
    const { op, shape } = inst
    if (Op.isLeaf(op)) return TRANSIENT
    if (op === Op.Get ? !this.#copied.has(inst) : op === Op.Load && isScalar(inst) && shape) return INLINE
    if (!(shape & PER_QUAD) || this.#shared.kernel.quads === 1) return isScalar(inst) ? SCALAR : VECTOR
    return !this.#escaping.has(inst) ? TRANSIENT : (shape & PER_QUAD) === PER_QUAD ? SLOT : SHORT_SLOT
  }

  #localOf(inst: Inst, kind: number): number {
    return (this.#locals[kind][this.#numbers.get(inst)!] ??= this.code.local(kind ? W.V128 : W.I32))
  }

  #slotOf(inst: Inst): number {
    const kind = this.#classOf(inst)
    return this.#slots[kind] + this.#numbers.get(inst)! * (kind === SLOT ? SLOT_BYTES : SHORT_SLOT_BYTES)
  }

  /** Pushes 16 times the quad's number, column or row. */
  #offsetOf(shape: number): void {
    const { code } = this
    const domain = shape & PER_QUAD
    code.op(W.LOCAL_GET, this.offset)
    if (domain === PER_ROW) code.raw(W.I32_CONST, Math.log2(BATCH_SIDE), W.I32_SHR)
    if (domain === PER_QUAD) return
    code.op(W.I32_CONST, (BATCH_SIDE - 1) * 16)
    code.raw(W.I32_AND)
  }

  #addressOf(shape: number): void {
    this.#fetch(POINTERS[shape & PER_QUAD], SCALAR, () => {
      this.#offsetOf(shape)
      this.code.raw(W.LOCAL_GET, 0, W.I32_ADD)
    })
  }

  /** Pushes a value that has no local of its own. A sweep loads it only once. */
  #fetch(value: Inst, form: number, load: () => void): void {
    const { code } = this
    const ahead = this.#ahead
    if (!ahead) return load()
    if (!this.#held[form].has(value)) {
      const { bytes } = code
      if (!(value.shape & PER_QUAD)) code.bytes = ahead
      load()
      this.#hold(value, form, W.LOCAL_SET)
      code.bytes = bytes
    }
    code.op(W.LOCAL_GET, this.#held[form].get(value)!)
  }

  #hold(value: Inst, form: number, opcode: number): void {
    const local = (this.#temporaries[form][this.#taken[form]++] ??= this.code.local(form ? W.V128 : W.I32))
    this.#held[form].set(value, local)
    this.code.op(opcode, local)
  }

  #findCopies(body: Inst[]): void {
    const fresh = new Map<Inst, Set<Inst>>()
    const use = (value: Inst): void => {
      if (value.op === Op.Get && !fresh.get(value.args[0])?.has(value)) this.#copied.add(value)
      else if (value.op === Op.Load) use(value.args[0])
    }
    walk(body, (inst) => {
      const [phi] = inst.args
      inst.args.forEach(use)
      if (inst.op === Op.Get) fresh.set(phi, (fresh.get(phi) ?? new Set()).add(inst))
      else if (inst.op === Op.Set) fresh.delete(phi)
      else if (inst.op === Op.Loop) fresh.clear()
    })
  }

  #findEscapes(body: Inst[]): void {
    walk(body, (inst, region) => {
      const use = (value: Inst): void => {
        if (this.isInline(value)) value.args.forEach(use)
        else if (value.link !== region) this.#escaping.add(value)
      }
      inst.link = region
      if (!this.isInline(inst)) inst.args.forEach(use)
    })
  }
}
