// Turns the ops of a sweep or a part into a listing. Every value is a whole register: one that is the same across a quad
// is repeated in its four lanes.
import { PER_QUAD, VARYING, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { OPS } from '../../../ir/ops.ts'
import { followsLeader, type FunctionSlots } from '../../schedule/slots.ts'
import { selectArithmetic } from './arithmetic.ts'
import type { Address } from './assembler.ts'
import { POINTERS, SCRATCH } from './frame.ts'
import { RAX, RCX, SCALAR, VECTOR } from './instructions.ts'
import type { Listing, VirtualRegister } from './listing.ts'
import { MemorySelector } from './memory.ts'

export class Selector {
  readonly listing: Listing
  readonly #slots: FunctionSlots
  readonly #memory: MemorySelector
  /** What the listing has made so far. For a phi, its current value. */
  readonly #values = new Map<Inst, VirtualRegister>()

  /** `hasAbsent` says that a register may hold quads that `Narrow` has left out. */
  constructor(listing: Listing, slots: FunctionSlots, hasAbsent: boolean) {
    this.listing = listing
    this.#slots = slots
    this.#memory = new MemorySelector(
      listing,
      this.valueOf,
      (inst) => slots.lifetimes.isInline(inst),
      hasAbsent,
    )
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

  #define(value: Inst, register: VirtualRegister): void {
    this.#values.set(value, register)
    if (this.#slots.isStored(value)) this.listing.write(this.#slots.offsetOf(value), value.shape, register)
  }

  #compute(inst: Inst): VirtualRegister {
    const { op, args, imm } = inst
    if (op === Op.Get && followsLeader(inst)) return this.#readFromLeader(args[0], args[1])
    if (OPS[op].isPhi) return this.valueOf(args[0])
    if (op === Op.Take) return this.listing.read(this.#slots.kernel.transfer(imm), VARYING)
    return this.#memory.load(inst) ?? selectArithmetic(this.listing, inst, args.map(this.valueOf))
  }

  /** A memo's slot holds, in each group's first word, the offset within a slot of the group that did the work. */
  #readFromLeader(phi: Inst, memo: Inst): VirtualRegister {
    const { listing } = this
    const { asm, groups, groupBytes } = listing.frame
    const group = POINTERS[PER_QUAD]
    const leaderAt = (base: number): Address => ({ base, offset: this.#slots.offsetOf(memo) })
    return listing.custom([], (result) => {
      if (listing.size < groupBytes) {
        // The pointer is at a quad within its group, and the same quad of the leader is wanted.
        asm.scalar64(SCALAR.mov, RCX, group)
        asm.scalar64(SCALAR.andImmediate, RCX, -groupBytes)
        asm.scalar(SCALAR.mov, RAX, group)
        asm.scalar(SCALAR.sub, RAX, RCX)
        asm.scalar(SCALAR.add, RAX, leaderAt(RCX))
      } else asm.scalar(SCALAR.mov, RAX, leaderAt(group))
      // Scratch memory is within a shader's reach, so what is read from it is bounded too.
      asm.scalar(SCALAR.andImmediate, RAX, groups * groupBytes - 1)
      asm.vector(VECTOR.vmovups, listing.size, result, 0, {
        base: SCRATCH,
        index: RAX,
        offset: this.#slots.offsetOf(phi),
      })
    })
  }
}
