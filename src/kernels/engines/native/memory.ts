// Instruction selection for loads, stores and atomics, whose addresses `boundAddresses` has limited.
// Scalar code fetches an address from the slot that holds it, and memory is then reached a quad or a lane at a time.
import { ATOMICS, PER_LANE, PER_QUAD, type Inst } from '../../../ir/ir.ts'
import { mapList, times } from '../../../ir/lists.ts'
import * as Op from '../../../ir/opcodes.ts'
import { BATCH_SIDE, QUAD_BYTES } from '../../batch.ts'
import { Label, type Address } from './assembler.ts'
import { isScratch } from './bounds.ts'
import { GROUP, inScratch, MEMORY, presenceOf, SCRATCH, upperHalvesOf } from './frame.ts'
import { JUMP, PLAIN, RAX, RCX, RDX, SCALAR, VECTOR as V, type VectorInstruction } from './instructions.ts'
import type { Stride } from './strides.ts'
import { laneAt, laneBits, type Listing, type VirtualRegister } from './listing.ts'

type Value = VirtualRegister

/** Those of the widest register. A piece of so many fills any register. */
const LANES = 16

/** Emits what finds the place that a lane of the register addresses, and gives it. */
type Locate = (lane: number) => Address

/** How the ops' arguments are had. */
export interface Arguments {
  valueOf: (inst: Inst) => Value
  /** Where scalar code can read each lane of a register. */
  lanesOf: (inst: Inst) => (lane: number) => Address
}

export class MemorySelector {
  readonly #l: Listing
  readonly #arguments: Arguments
  /** The runs of four constant words that have been loaded, by their address and offset. */
  readonly #runs = new Map<Inst, Map<number, Value>>()

  constructor(listing: Listing, source: Arguments) {
    this.#l = listing
    this.#arguments = source
  }

  /** Gives nothing for another op. */
  load({ op, args, imm }: Inst): Value | undefined {
    const [address] = args
    switch (op) {
      case Op.Load:
      case Op.Reload:
        if (!(address.shape & PER_LANE)) return this.#loadWords(address, imm, op === Op.Load)
        return this.#loadPieces(V.vbroadcastss, 1, this.#locate(address, imm))
      case Op.LoadQuad:
      case Op.ReloadQuad:
        return this.#loadQuads(address, imm)
      case Op.LoadPairs:
      case Op.ReloadPairs:
        if (this.#isInRows(address))
          return this.#swapMiddlePairs(this.#loadPieces(V.vbroadcastf128, 4, this.#locateRows(args, imm)))
        return this.#loadPieces(V.vbroadcastsd, 2, this.#locatePairs(args, imm))
      case Op.Exchange:
        return this.#exchange(imm, args)
    }
  }

  store({ op, args: [value, ...addresses], imm, shape }: Inst): void {
    const l = this.#l
    const { asm } = l.frame
    const isPairs = op === Op.StorePairs
    if (isPairs && this.#isInRows(addresses[0])) return this.#storeRows(value, addresses, imm)
    const locate = isPairs ? this.#locatePairs(addresses, imm) : this.#locate(addresses[0], imm)
    const quads = shape & PER_QUAD ? l.quads : 1
    if (op === Op.StoreQuad) {
      return l.effect([this.#arguments.valueOf(value)], (_, [register]) =>
        forPresentQuads(l, quads, (quad) => this.#storeQuad(register, quad, locate)),
      )
    }
    if (isPairs) return this.#storePairs(this.#arguments.valueOf(value), quads, locate)
    const spilled = l.spill(this.#arguments.valueOf(value))
    const step = shape & PER_LANE ? 1 : 4
    l.effect([], () =>
      forPresentQuads(l, quads, (quad) => {
        for (let lane = 4 * quad; lane < 4 * quad + 4; lane += step) {
          asm.scalar(SCALAR.mov, RCX, laneAt(spilled, lane))
          asm.scalar(SCALAR.movStore, RCX, locate(lane))
        }
      }),
    )
  }

  #storeQuad(register: number, quad: number, locate: Locate): void {
    const { frame, size } = this.#l
    if (quad) frame.asm.vector(V.vextractf128, size, register, 0, locate(4 * quad), quad)
    else frame.asm.vector(V.vmovupsStore, QUAD_BYTES, register, 0, locate(0))
  }

  /** Straight from the register, which spares waiting for a copy in memory. */
  #storePairs(value: Value, quads: number, locate: Locate): void {
    const l = this.#l
    const { asm } = l.frame
    const extract = (quad: number): Value =>
      l.custom([value], (part, [whole]) => asm.vector(V.vextractf128, l.size, whole, 0, part, quad))
    const parts = times(quads, (quad) => (quad ? extract(quad) : value))
    l.effect(parts, (_, registers) =>
      forPresentQuads(l, quads, (quad) => {
        asm.vector(V.vmovlpsStore, QUAD_BYTES, registers[quad], 0, locate(4 * quad))
        asm.vector(V.vmovhpsStore, QUAD_BYTES, registers[quad], 0, locate(4 * quad + 2))
      }),
    )
  }

  #locate(address: Inst, offset: number): Locate {
    if (isScratch(address)) return () => inScratch(offset)
    const { asm, strides } = this.#l.frame
    const lanes = this.#arguments.lanesOf(address)
    const stride = strides.get(address)
    return (lane) => {
      if (!stride) asm.scalar(SCALAR.mov, RAX, lanes(lane))
      // The register's other quads come straight after its first, and go by the same address.
      else if (lane < 4) {
        this.#findDistance(stride)
        asm.scalar(SCALAR.add, RAX, lanes(0))
      }
      return { base: MEMORY, index: RAX, offset: offset + (lane >> 2) * (stride?.bytes ?? 0) }
    }
  }

  /** A quad's first two lanes are at one address, and its last two at another. */
  #locatePairs(addresses: Inst[], offset: number): Locate {
    const [low, high] = addresses.map((address) => this.#locate(address, offset))
    return (lane) => (lane & 2 ? high : low)(lane)
  }

  /** Turns two quads into their lower row and their upper one, and back. */
  #swapMiddlePairs(value: Value): Value {
    return this.#l.instruction(V.vpermpd, [value], laneBits([0, 2, 1, 3]))
  }

  /** Leaves in RAX how far the register's first quad is from a stride's start. The op has kept its shape, so its sweep is by quad. */
  #findDistance({ domain, bytes }: Stride): void {
    const { asm } = this.#l.frame
    asm.scalar(SCALAR.mov, RAX, GROUP)
    asm.scalar(SCALAR.sub, RAX, SCRATCH)
    if (domain !== PER_QUAD) asm.scalar(SCALAR.andImmediate, RAX, (BATCH_SIDE - 1) * QUAD_BYTES)
    if (bytes !== QUAD_BYTES)
      asm.scalar(bytes < QUAD_BYTES ? SCALAR.shrImmediate : SCALAR.shlImmediate, RAX, 1)
  }

  /** Whether pairs can move two quads' worth of a row at once. */
  #isInRows(address: Inst): boolean {
    return this.#l.quads > 1 && this.#l.frame.strides.has(address)
  }

  /** For a register of such rows. What it gives uses RAX and RCX. */
  #locateRows(addresses: Inst[], offset: number): Locate {
    const l = this.#l
    const { asm, strides } = l.frame
    const starts = [RAX, RCX]
    const rows = mapList(addresses, this.#arguments.lanesOf)
    l.effect([], () => {
      this.#findDistance(strides.get(addresses[0])!)
      asm.scalar(SCALAR.mov, RCX, RAX)
      rows.forEach((lanes, row) => asm.scalar(SCALAR.add, starts[row], lanes(0)))
    })
    return (lane) => ({
      base: MEMORY,
      index: starts[(lane >> 2) & 1],
      offset: offset + (lane >> 3) * QUAD_BYTES,
    })
  }

  #storeRows(value: Inst, addresses: Inst[], offset: number): void {
    const l = this.#l
    const rows = this.#swapMiddlePairs(this.#arguments.valueOf(value))
    const locate = this.#locateRows(addresses, offset)
    l.effect([rows], (_, [register]) => {
      for (let quad = 0; quad < l.quads; quad++) this.#storeQuad(register, quad, locate)
    })
  }

  #loadQuads(address: Inst, offset: number): Value {
    const l = this.#l
    const locate = this.#locate(address, offset)
    const stride = l.frame.strides.get(address)
    if (stride?.bytes === QUAD_BYTES)
      return l.custom([], (result) => l.frame.asm.vector(V.vmovups, l.size, result, 0, locate(0)))
    return this.#loadPieces(V.vbroadcastf128, stride || address.shape & PER_QUAD ? 4 : LANES, locate)
  }

  /** A word for each quad. Where memory does not change, four neighbouring words share one load. */
  #loadWords(address: Inst, offset: number, isConstant: boolean): Value {
    const l = this.#l
    const differs = address.shape & PER_QUAD || l.frame.strides.has(address)
    if (!differs || !isConstant)
      return this.#loadPieces(V.vbroadcastss, differs ? 4 : LANES, this.#locate(address, offset))
    const lane = (offset >> 2) & 3
    const start = offset - lane * 4
    const runs = this.#runs.get(address) ?? this.#runs.set(address, new Map()).get(address)!
    if (!runs.has(start)) runs.set(start, this.#loadQuads(address, start))
    return l.permute(runs.get(start)!, lane, lane, lane, lane)
  }

  /**
   * Fills a register `lanes` at a time. Blending loads that each repeat a piece is quicker than a gather or small inserts.
   * Each 32 bytes are filled by themselves, since some processors take twice as long over an instruction on 64.
   */
  #loadPieces(broadcast: VectorInstruction, lanes: number, locate: Locate): Value {
    const l = this.#l
    const { asm } = l.frame
    const load = (first: number, count: number): Value => {
      // Even one quad takes 32 bytes, since some of these instructions have no form for 16.
      const size = count === LANES ? 64 : 32
      if (count <= lanes)
        return l.custom([], (result) => asm.vector(broadcast, size, result, 0, locate(first)))
      const half = count / 2
      const low = load(first, half)
      if (half === 4 && broadcast === V.vbroadcastf128)
        return l.custom([low], (result, [lower]) =>
          asm.vector(V.vinsertf128, size, result, lower, locate(first + half), 1),
        )
      const halves = [low, load(first + half, half)]
      if (count === LANES) return l.instruction(V.vinsertf32x8, halves, 1)
      if (!l.isEvex) return l.instruction(V.vblendps, halves, (2 ** half - 1) << (first + half))
      return l.custom(halves, (result, [x, y]) =>
        asm.vector(V.vblendmps, size, result, x, y, undefined, upperHalvesOf(count)),
      )
    }
    return load(0, 4 * l.quads)
  }

  #exchange(kind: number, args: Inst[]): Value {
    const { asm, code } = this.#l.frame
    const name = ATOMICS[kind]
    const lock = (): void => asm.plain(code.sharesMemory ? PLAIN.lock : [])
    return byLane(this.#l, args.map(this.#arguments.valueOf), ([at, value, comparand]) => {
      const word = { base: MEMORY, index: RDX, offset: 0 }
      asm.scalar(SCALAR.mov, RDX, at)
      if (name === 'add' || name === 'exchange') {
        asm.scalar(SCALAR.mov, RAX, value)
        lock()
        return asm.scalar(name === 'add' ? SCALAR.xadd : SCALAR.xchg, RAX, word)
      }
      const isPlain = name === 'compareExchange'
      const retry = new Label()
      asm.scalar(SCALAR.mov, RAX, isPlain ? comparand : word)
      asm.bind(retry)
      asm.scalar(SCALAR.mov, RCX, value)
      if (!isPlain) asm.scalar(SCALAR[name as 'and' | 'or' | 'xor'], RCX, RAX)
      lock()
      asm.scalar(SCALAR.cmpxchg, RCX, word)
      if (!isPlain) asm.jump(JUMP.jne, retry)
    })
  }
}

/** A quad that `Narrow` has left out still runs with its group, but must have no effect. */
function forPresentQuads(l: Listing, quads: number, emit: (quad: number) => void): void {
  const { asm } = l.frame
  const done = new Label()
  for (let quad = 0; quad < quads; quad++) {
    if (quad && l.mayLackQuad) {
      asm.scalar(SCALAR.cmpImmediate, presenceOf(quad), 0)
      asm.jump(JUMP.je, done)
    }
    emit(quad)
  }
  asm.bind(done)
}

/**
 * Runs scalar code for the first so many lanes of each quad. It gets the places of the lane's operands, and leaves its
 * result in RAX.
 */
export function byLane(
  l: Listing,
  operands: Value[],
  emitLane: (operands: Address[]) => void,
  lanes = 4,
): Value {
  const { asm } = l.frame
  const spilled = operands.map((operand) => l.spill(operand))
  const results = l.takePad()
  return l.custom([], (result) => {
    forPresentQuads(l, l.quads, (quad) => {
      for (let lane = 4 * quad; lane < 4 * quad + lanes; lane++) {
        emitLane(spilled.map((operand) => laneAt(operand, lane)))
        asm.scalar(SCALAR.movStore, RAX, laneAt(results, lane))
      }
    })
    asm.vector(V.vmovups, l.size, result, 0, results)
  })
}
