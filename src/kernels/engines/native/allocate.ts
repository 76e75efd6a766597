// Gives a listing real registers, and emits it. The code is straight, so when registers run out, the value that is next
// needed furthest ahead gives way. An instruction reads its last source straight from memory where that saves a load.
import { mapList } from '../../../ir/lists.ts'
import type { Address, Assembler, Operand } from './assembler.ts'
import { COMPARED, DATA, SCRATCH } from './frame.ts'
import { VECTOR, type VectorInstruction } from './instructions.ts'
import type { Listing, MachineOp, VirtualRegister } from './listing.ts'

/** The most registers that one op needs. */
const WIDEST_OP = 4
/** `vpternlogd` overwrites its first operand. For each source of a select in that place: the other two, and the truth table. */
const SELECTS = [
  { middle: 1, last: 2, table: 0xca },
  { middle: 0, last: 2, table: 0xe2 },
  { middle: 0, last: 1, table: 0xb8 },
]

export function emitListing(listing: Listing): void {
  new Allocator(listing).run()
}

/** For a listing that a loop repeats: loads what all its rounds share, and gives what emits one round. */
export function prepareRounds(listing: Listing): () => void {
  const allocator = new Allocator(listing)
  allocator.keepInvariants()
  return () => allocator.run()
}

/** Whether it is a constant or a uniform value, as opposed to one that a sweep's pointers lead to. */
const isInvariant = ({ home }: VirtualRegister): boolean => home?.base === DATA || home?.base === SCRATCH

class Allocator {
  readonly #listing: Listing
  readonly #asm: Assembler
  readonly #size: number
  readonly #holders: (VirtualRegister | undefined)[]
  /** The value whose home is at each offset of scratch memory. */
  readonly #residents = new Map<number, VirtualRegister>()
  /** The values that stay in their registers throughout. */
  readonly #kept = new Set<VirtualRegister>()
  /** The sources of the op in hand, which must stay where they are. */
  #pinned: VirtualRegister[] = []

  constructor(listing: Listing) {
    this.#listing = listing
    this.#asm = listing.frame.asm
    this.#size = listing.size
    this.#holders = new Array<undefined>(listing.isEvex ? 32 : 16).fill(undefined)
    const { ops } = listing
    for (let at = ops.length; at--;) {
      for (const source of ops[at].sources) {
        if (source.uses.at(-1) !== at) source.uses.push(at)
        if (source.home && source.home.base !== DATA) this.#residents.set(source.home.offset, source)
      }
    }
  }

  /** Gives the registers that the listing's own values leave free to the invariants that it reads most. */
  keepInvariants(): void {
    const { ops } = this.#listing
    const invariants = new Set<VirtualRegister>()
    for (const { sources } of ops)
      for (const source of sources) if (isInvariant(source)) invariants.add(source)
    const spare = this.#holders.length - Math.max(this.#mostLiveAtOnce() + 1, WIDEST_OP)
    for (const value of [...invariants].sort((a, b) => b.uses.length - a.uses.length)) {
      if (this.#kept.size >= spare) break
      this.#load(value)
      this.#kept.add(value)
      // The next round needs it again.
      value.uses.unshift(ops.length)
    }
  }

  #mostLiveAtOnce(): number {
    const live = new Set<VirtualRegister>()
    let most = 0
    this.#listing.ops.forEach(({ result, sources }, at) => {
      for (const source of sources) if (!isInvariant(source)) live.add(source)
      most = Math.max(most, live.size)
      for (const source of sources) if (source.uses[0] === at) live.delete(source)
      if (result?.uses.length) live.add(result)
    })
    return most
  }

  run(): void {
    this.#listing.ops.forEach((op, at) => {
      this.#pinned = op.sources
      for (const source of op.sources) if (source.uses.at(-1) === at) source.uses.pop()
      this.#emit(op)
      for (const source of op.sources) this.#releaseIfDead(source)
      if (op.result) this.#releaseIfDead(op.result)
    })
  }

  #emit(op: MachineOp): void {
    const { result, sources } = op
    if (op.kind === 'instruction') this.#emitInstruction(op)
    else if (op.kind === 'store') this.#emitStore(sources[0], op.home)
    else if (op.kind === 'select' && this.#listing.isEvex) this.#emitBitwiseSelect(result!, sources)
    else if (op.kind === 'select') {
      const [mask, ifClear] = [this.#load(sources[0]), this.#load(sources[2])]
      const ifSet = this.#operand(sources[1], VECTOR.vblendvps)
      this.#asm.vector(VECTOR.vblendvps, this.#size, this.#reuse(result!), ifClear, ifSet, mask << 4)
    } else {
      const registers = mapList(sources, (source) => this.#load(source))
      op.emit(result ? this.#assign(result) : -1, registers)
    }
  }

  #emitInstruction({ instruction, result, sources, immediate }: MachineOp & { kind: 'instruction' }): void {
    if (instruction.commutes && !this.#folds(sources[1], instruction) && this.#folds(sources[0], instruction))
      sources.reverse()
    const middle = sources.length > 1 ? this.#load(sources[0]) : 0
    const last = this.#operand(sources.at(-1)!, instruction)
    const target = this.#reuse(result!)
    const needsMask = instruction.compares && this.#listing.isEvex
    this.#asm.vector(instruction, this.#size, needsMask ? COMPARED : target, middle, last, immediate)
    if (needsMask) this.#asm.vector(VECTOR.vpmovm2d, this.#size, target, 0, COMPARED)
  }

  /** Overwrites a source that dies here, or else a copy of the first. */
  #emitBitwiseSelect(result: VirtualRegister, sources: VirtualRegister[]): void {
    const dying = sources.findIndex(({ uses }) => !uses.length)
    const first = Math.max(dying, 0)
    const { middle, last, table } = SELECTS[first]
    const overwritten = this.#load(sources[first])
    const second = this.#load(sources[middle])
    const third = this.#operand(sources[last], VECTOR.vpternlogd)
    if (dying < 0) this.#asm.vector(VECTOR.vmovups, this.#size, this.#assign(result), 0, overwritten)
    else {
      this.#release(sources[first])
      this.#assign(result, overwritten)
    }
    this.#asm.vector(VECTOR.vpternlogd, this.#size, result.register, second, third, table)
  }

  #emitStore(value: VirtualRegister, home: Address): void {
    const register = this.#load(value)
    const displaced = this.#residents.get(home.offset)
    if (displaced && displaced !== value && displaced.home?.offset === home.offset) {
      if (displaced.uses.length) this.#load(displaced)
      displaced.home = undefined
    }
    this.#asm.vector(VECTOR.vmovupsStore, this.#size, register, 0, home)
    if (!value.home) this.#residents.set((value.home = home).offset, value)
  }

  /** Whether an instruction had better read a value from memory. One that is needed again is worth a register. */
  #folds({ register, broadcast, uses }: VirtualRegister, instruction: VectorInstruction): boolean {
    if (register >= 0 || broadcast || instruction.extension !== undefined) return false
    return !uses.length || !this.#holders.includes(undefined)
  }

  #operand(value: VirtualRegister, instruction: VectorInstruction): Operand {
    return this.#folds(value, instruction) ? value.home! : this.#load(value)
  }

  #load(value: VirtualRegister): number {
    const { register, home, broadcast = VECTOR.vmovups } = value
    if (register < 0) this.#asm.vector(broadcast, this.#size, this.#assign(value), 0, home!)
    return value.register
  }

  /** Gives the result a register, which may be that of a source that dies here. */
  #reuse(result: VirtualRegister): number {
    for (const source of this.#pinned) this.#releaseIfDead(source)
    return this.#assign(result)
  }

  #assign(value: VirtualRegister, register = this.#holders.indexOf(undefined)): number {
    if (register < 0) register = this.#evict()
    this.#holders[register] = value
    return (value.register = register)
  }

  #evict(): number {
    let victim: VirtualRegister | undefined
    for (const holder of this.#holders as VirtualRegister[]) {
      if (this.#pinned.includes(holder) || this.#kept.has(holder)) continue
      if (!victim || holder.uses.at(-1)! > victim.uses.at(-1)!) victim = holder
    }
    const { register, home } = victim!
    if (!home) this.#emitStore(victim!, this.#listing.takePad())
    this.#release(victim!)
    return register
  }

  #releaseIfDead(value: VirtualRegister): void {
    if (!value.uses.length && value.register >= 0) this.#release(value)
  }

  #release(value: VirtualRegister): void {
    this.#holders[value.register] = undefined
    value.register = -1
  }
}
