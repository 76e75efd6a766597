// Instruction selection for loads, stores and atomics. Every address that a kernel computes is first bounded by the
// memory's size, as an unsigned number, so no access can leave the memory. Quads that `Narrow` has left out still run
// with their group, so what they store is sent to a dump.
import { ATOMICS, PER_LANE, PER_QUAD, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { QUAD_BYTES } from '../../batch.ts'
import { SCRATCH as SCRATCH_PARAM } from '../../engine.ts'
import { MASK } from './allocate.ts'
import { Label, type Address } from './assembler.ts'
import { inScratch, MEMORY, OFFSET_REACH } from './frame.ts'
import { JUMP, PLAIN, R8, RAX, RCX, RDX, SCALAR, VECTOR as V } from './instructions.ts'
import { laneBits, type Listing, type VirtualRegister } from './listing.ts'

type Value = VirtualRegister

/** Emits what finds the place that a lane of the register addresses, and gives it. */
type Locate = (lane: number) => Address

export class MemorySelector {
  readonly #l: Listing
  readonly #valueOf: (inst: Inst) => Value
  readonly #isInline: (inst: Inst) => boolean
  /** Whether the register may hold quads that must have no effect. */
  readonly #hasAbsent: boolean
  /** What has been worked out from an address so far. */
  readonly #derived = new Map<Value, Map<string, unknown>>()

  constructor(
    listing: Listing,
    valueOf: (inst: Inst) => Value,
    isInline: (inst: Inst) => boolean,
    hasAbsent: boolean,
  ) {
    this.#l = listing
    this.#valueOf = valueOf
    this.#isInline = isInline
    this.#hasAbsent = hasAbsent
  }

  /** Gives nothing for another op. */
  load({ op, args, imm }: Inst): Value | undefined {
    const [address, high] = args
    switch (op) {
      case Op.Load:
      case Op.Reload:
        return address.shape & PER_LANE
          ? this.#gather(address, imm)
          : this.#loadWords(address, imm, op === Op.Load)
      case Op.LoadQuad:
      case Op.ReloadQuad:
        return this.#loadQuads(address, imm)
      case Op.LoadPairs:
      case Op.ReloadPairs:
        return this.#loadPairs(address, high, imm)
      case Op.Exchange:
        return this.#exchange(imm, args)
    }
  }

  store({ op, args: [value, address, high], imm, shape }: Inst): void {
    const l = this.#l
    const { asm } = l.frame
    const source = this.#valueOf(value)
    const targets = [address, high].filter(Boolean).map((each) => this.#locate(each, imm, true))
    if (op === Op.StoreQuad) {
      return l.effect([source], (_, [register]) => {
        for (let quad = 0; quad < l.size / QUAD_BYTES; quad++) {
          const at = targets[0](quad * 4)
          if (l.size === QUAD_BYTES) asm.vector(V.vmovupsStore, l.size, register as number, 0, at)
          else asm.vector(V.vextractf128, l.size, register as number, 0, at, quad)
        }
      })
    }
    const isPairs = op === Op.StorePairs
    const step = isPairs ? 2 : shape & PER_LANE ? 1 : 4
    const spilled = l.spill(source)
    l.effect([], () => {
      for (let lane = 0; lane < (shape & PER_QUAD ? l.size / 4 : 4); lane += step) {
        asm.scalar(SCALAR.mov, RCX, inScratch(spilled + lane * 4), isPairs)
        asm.scalar(SCALAR.movStore, RCX, targets[isPairs ? (lane >> 1) & 1 : 0](lane), isPairs)
      }
    })
  }

  #derive<T>(address: Value, key: string, make: () => T): T {
    if (!this.#derived.has(address)) this.#derived.set(address, new Map())
    const known = this.#derived.get(address)!
    if (!known.has(key)) known.set(key, make())
    return known.get(key) as T
  }

  /** The address plus the part of an offset that is too large to add later. */
  #bound(address: Value, offset: number, isWrite: boolean): Value {
    const l = this.#l
    const { frame } = l
    const far = offset & -OFFSET_REACH
    if (isWrite && this.#hasAbsent) {
      const dump = l.binary(V.vpaddd, l.read(frame.params[SCRATCH_PARAM], 0), frame.dump - far)
      return this.#bound(l.select(l.read(frame.present, PER_QUAD), address, dump), offset, false)
    }
    return this.#derive(address, `bound ${far}`, () =>
      l.binary(V.vpminud, far ? l.binary(V.vpaddd, address, far) : address, l.read(frame.limit, 0)),
    )
  }

  #locate(address: Inst, offset: number, isWrite = false): Locate {
    const { asm } = this.#l.frame
    const isOwn = address.op === Op.Param && address.imm === SCRATCH_PARAM && !(isWrite && this.#hasAbsent)
    if (isOwn) return () => inScratch(offset)
    // One lane of a vector of addresses needs no shuffle, since scalar code reads it.
    const isLane = address.op === Op.Extract && this.#isInline(address)
    const vector = this.#valueOf(isLane ? address.args[0] : address)
    const spilled = this.#derive(vector, `spilled ${offset & -OFFSET_REACH} ${isWrite}`, () =>
      this.#l.spill(this.#bound(vector, offset, isWrite)),
    )
    return (lane) => {
      asm.scalar(SCALAR.mov, RAX, inScratch(spilled + 4 * (isLane ? (lane & ~3) | address.imm : lane)))
      return { base: MEMORY, index: RAX, offset: offset & (OFFSET_REACH - 1) }
    }
  }

  #loadQuads(address: Inst, offset: number): Value {
    const l = this.#l
    const { asm } = l.frame
    const locate = this.#locate(address, offset)
    return l.custom([], (result) => {
      asm.vector(l.size > QUAD_BYTES ? V.vbroadcastf128 : V.vmovups, l.size, result, 0, locate(0))
      for (let quad = 1; address.shape & PER_QUAD && quad < l.size / QUAD_BYTES; quad++)
        asm.vector(V.vinsertf128, l.size, result, result, locate(quad * 4), quad)
    })
  }

  /** A word for each quad. Where memory does not change, four neighbouring words share one load. */
  #loadWords(address: Inst, offset: number, isConstant: boolean): Value {
    const l = this.#l
    if (!(address.shape & PER_QUAD) || l.size === QUAD_BYTES) {
      const locate = this.#locate(address, offset)
      return l.custom([], (result) => l.frame.asm.vector(V.vbroadcastss, l.size, result, 0, locate(0)))
    }
    const lane = (offset >> 2) & 3
    const start = offset - lane * 4
    const load = (): Value => this.#loadQuads(address, start)
    const quads = isConstant ? this.#derive(this.#valueOf(address), `quads ${start}`, load) : load()
    return l.permute(quads, lane, lane, lane, lane)
  }

  #loadPairs(low: Inst, high: Inst, offset: number): Value {
    const l = this.#l
    if (l.size > QUAD_BYTES) {
      const halves = [low, high].map((address) => this.#loadQuads(address, offset))
      return l.instruction(V.vshufps, halves, laneBits([0, 1, 0, 1]))
    }
    // The quad before may just have stored here, and a wider load would have to wait for that.
    const [first, second] = [low, high].map((address) => this.#locate(address, offset))
    return l.custom([], (result) => {
      l.frame.asm.vector(V.vmovq, l.size, result, 0, first(0))
      l.frame.asm.vector(V.vmovhps, l.size, result, result, second(0))
    })
  }

  /** A bounded address is below 2^31, so it does not matter that a gather takes it as signed. */
  #gather(address: Inst, offset: number): Value {
    const l = this.#l
    const { asm } = l.frame
    const bounded = this.#bound(this.#valueOf(address), offset, false)
    // A gather uses up its mask. AVX2 keeps that in a vector register.
    const masks =
      l.size === 64 ? [] : [l.custom([], (mask) => asm.vector(V.vpcmpeqd, l.size, mask, mask, mask))]
    return l.custom([bounded, ...masks], (result, [index, mask = 0]) => {
      const at = { base: MEMORY, index: index as number, offset: offset & (OFFSET_REACH - 1) }
      asm.vector(V.vxorps, l.size, result, result, result)
      if (l.size === 64) asm.vector(V.kxnorw, 32, MASK, 0, 0)
      asm.vector(V.vgatherdps, l.size, result, mask as number, at, undefined, MASK)
    })
  }

  #exchange(kind: number, [address, ...operands]: Inst[]): Value {
    const l = this.#l
    const { asm, code } = l.frame
    const name = ATOMICS[kind]
    const lock = (): void => asm.plain(code.sharesMemory ? PLAIN.lock : [])
    // A locked access across two cache lines can be a fault.
    const aligned = l.binary(V.vandps, this.#bound(this.#valueOf(address), 0, true), -4)
    return byLane(l, [aligned, ...operands.map(this.#valueOf)], ([at, value, comparand]) => {
      const word = { base: MEMORY, index: RDX, offset: 0 }
      asm.scalar(SCALAR.mov, RDX, inScratch(at))
      if (name === 'add' || name === 'exchange') {
        asm.scalar(SCALAR.mov, RAX, inScratch(value))
        lock()
        return asm.scalar(name === 'add' ? SCALAR.xadd : SCALAR.xchg, RAX, word)
      }
      const isPlain = name === 'compareExchange'
      const retry = new Label()
      asm.scalar(SCALAR.mov, RAX, isPlain ? inScratch(comparand) : word)
      asm.bind(retry)
      asm.scalar(SCALAR.mov, R8, inScratch(value))
      if (!isPlain) asm.scalar(SCALAR[name as 'and' | 'or' | 'xor'], R8, RAX)
      lock()
      asm.scalar(SCALAR.cmpxchg, R8, word)
      if (!isPlain) asm.jump(JUMP.jne, retry)
    })
  }
}

/** Runs scalar code for each lane. It gets the offsets of the lane's operands in scratch memory, and leaves its result in RAX. */
export function byLane(l: Listing, operands: Value[], emitLane: (offsets: number[]) => void): Value {
  const { asm } = l.frame
  const spilled = operands.map((operand) => l.spill(operand))
  const { address } = l.takePad()
  return l.custom([], (result) => {
    for (let at = 0; at < l.size; at += 4) {
      emitLane(spilled.map((offset) => offset + at))
      asm.scalar(SCALAR.movStore, RAX, inScratch(address.offset + at))
    }
    asm.vector(V.vmovups, l.size, result, 0, address)
  })
}
