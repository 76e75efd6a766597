// Turns the ops of a sweep or a part into a listing. Every value is a whole register: one that is the same across a quad
// is repeated in its four lanes.
import { PER_QUAD, VARYING, type Inst } from '../../../ir/ir.ts'
import { mapList } from '../../../ir/lists.ts'
import * as Op from '../../../ir/opcodes.ts'
import { OPS } from '../../../ir/ops.ts'
import { followsLeader, type FunctionSlots } from '../../schedule/slots.ts'
import { selectArithmetic } from './arithmetic.ts'
import type { Address } from './assembler.ts'
import { GROUP, LEADER, SCRATCH } from './frame.ts'
import { RCX, SCALAR, VECTOR } from './instructions.ts'
import { laneAt, type Listing, type VirtualRegister } from './listing.ts'
import { MemorySelector } from './memory.ts'

export class Selector {
  readonly listing: Listing
  readonly #slots: FunctionSlots
  readonly #memory: MemorySelector
  /** What the listing has made so far. For a phi, its current value. */
  readonly #values = new Map<Inst, VirtualRegister>()
  /** Where the values that have no slot were put for scalar code. */
  readonly #spilled = new Map<Inst, Address>()
  /** The memo whose leader is in `LEADER`. */
  #followed: Inst | undefined

  constructor(listing: Listing, slots: FunctionSlots) {
    this.listing = listing
    this.#slots = slots
    this.#memory = new MemorySelector(listing, { valueOf: this.valueOf, lanesOf: this.lanesOf })
  }

  add(inst: Inst): void {
    const { op, args, imm } = inst
    if (this.#slots.lifetimes.isInline(inst) || (op === Op.Var && !args.length)) return
    if (op === Op.Set) this.#define(args[0], this.valueOf(args[1]))
    else if (op === Op.Pass)
      this.listing.write(this.#slots.kernel.transfer(imm), VARYING, this.valueOf(args[0]))
    else if (op === Op.Store || op === Op.StoreQuad || op === Op.StorePairs) this.#memory.store(inst)
    else this.#define(inst, this.#compute(inst))
  }

  readonly valueOf = (value: Inst): VirtualRegister => {
    const known = this.#values.get(value)
    if (known) return known
    const { listing } = this
    const { frame } = listing
    const { op, imm, shape, args } = value
    if (op === Op.Const) return listing.constant(imm)
    if (op === Op.LaneIndex) return listing.constant(0, 1, 2, 3)
    if (op === Op.Param) return listing.read(frame.params[imm], 0)
    if (op === Op.QuadIndex) return listing.read(frame.quadIndexSlot(imm), imm)
    const isInline = this.#slots.lifetimes.isInline(value)
    if (isInline && op === Op.Get && !followsLeader(value)) return this.valueOf(args[0])
    const made = isInline ? this.#compute(value) : listing.read(this.#slots.offsetOf(value), shape)
    this.#values.set(value, made)
    return made
  }

  readonly lanesOf = (value: Inst): ((lane: number) => Address) => {
    const slots = this.#slots
    if (value.op === Op.Extract && slots.lifetimes.isInline(value)) {
      const whole = this.lanesOf(value.args[0])
      return (lane) => whole((lane & ~3) | value.imm)
    }
    if (!slots.isStored(value) && !this.#spilled.has(value))
      this.#spilled.set(value, this.listing.spill(this.valueOf(value)))
    const vector = this.#spilled.get(value) ?? this.listing.homeOf(slots.offsetOf(value), value.shape)
    return (lane) => laneAt(vector, value.shape & PER_QUAD ? lane : lane & 3)
  }

  #define(value: Inst, register: VirtualRegister): void {
    this.#values.set(value, register)
    if (this.#slots.isStored(value)) this.listing.write(this.#slots.offsetOf(value), value.shape, register)
  }

  #compute(inst: Inst): VirtualRegister {
    const { op, args, imm } = inst
    if (op === Op.Get && followsLeader(inst)) return this.#readFromLeader(args[0], args[1])
    if (OPS[op].isPhi) return this.valueOf(args[0])
    if (op === Op.Take) return this.listing.read(this.#slots.kernel.transfer(imm), VARYING)
    return this.#memory.load(inst) ?? selectArithmetic(this.listing, inst, mapList(args, this.valueOf))
  }

  #readFromLeader(phi: Inst, memo: Inst): VirtualRegister {
    const { listing } = this
    const home = { base: LEADER, offset: this.#slots.offsetOf(phi) }
    if (this.#followed !== memo) listing.effect([], () => this.#findLeader(memo))
    this.#followed = memo
    return listing.custom([], (result) =>
      listing.frame.asm.vector(VECTOR.vmovups, listing.size, result, 0, home),
    )
  }

  /** A memo's slot holds, in each group's first word, the offset within a slot of the group that did the work. */
  #findLeader(memo: Inst): void {
    const { asm, layout } = this.listing.frame
    const offset = this.#slots.offsetOf(memo)
    if (this.listing.quads === layout.quads) asm.scalar(SCALAR.mov, LEADER, { base: GROUP, offset })
    else {
      // The pointer is at a quad within its group, and the same quad of the leader is wanted.
      asm.scalar64(SCALAR.mov, RCX, GROUP)
      asm.scalar64(SCALAR.andImmediate, RCX, -layout.bytes)
      asm.scalar(SCALAR.mov, LEADER, GROUP)
      asm.scalar(SCALAR.sub, LEADER, RCX)
      asm.scalar(SCALAR.add, LEADER, { base: RCX, offset })
    }
    // Scratch memory is within a shader's reach, so what is read from it is bounded too.
    asm.scalar(SCALAR.andImmediate, LEADER, layout.groups[PER_QUAD] * layout.bytes - 1)
    asm.scalar64(SCALAR.add, LEADER, SCRATCH)
  }
}
