// Emits a kernel's functions: their regions, jumps and calls, and the entry through which they are run.
import { createInst, emptyList, NO_ARGS, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { OPS } from '../../../ir/ops.ts'
import { BATCH_QUADS, QUAD_BYTES } from '../../batch.ts'
import { addData, lacksOp } from '../../engine.ts'
import type { FunctionSlots } from '../../schedule/slots.ts'
import { Assembler, Label, type Address } from './assembler.ts'
import {
  DATA,
  ENTRY_STACK,
  inScratch,
  MEMORY,
  SCRATCH,
  TO_PRESENT,
  upperHalvesOf,
  type Frame,
} from './frame.ts'
import * as X from './instructions.ts'
import { emitSweep, spreadWord } from './sweep.ts'

const { JUMP, PLAIN, RAX, RCX, SCALAR: S, VECTOR: V } = X

/** The System V convention: the registers that a function must keep, and those of its arguments after the first. */
const PRESERVED = [X.RBX, X.RBP, X.R12, X.R13, X.R14, X.R15]
const ARGUMENTS = [X.RSI, X.RDX, X.RCX, X.R8]

/** The bits of `upperHalvesOf`, by the length of a run. */
const UPPER_HALVES = [
  [2, 0xaa],
  [4, 0xcc],
  [8, 0xf0],
]

/** Puts each stretch of uniform ops in a `Part`. An `Any` ends one, since its result is there only afterwards. */
export function formParts(list: Inst[]): Inst[] {
  const out = emptyList()
  let part: Inst | undefined
  for (const inst of list) {
    const { op, body, orElse } = inst
    const isStraight = !OPS[op].isRegion && !CONTROLS.has(op)
    if (isStraight && !part) out.push((part = createInst(Op.Part, NO_ARGS, 0, emptyList())))
    ;(isStraight ? part!.body! : out).push(inst)
    if (!isStraight || op === Op.Any) part = undefined
    if (body && op !== Op.Sweep) inst.body = formParts(body)
    if (orElse) inst.orElse = formParts(orElse)
  }
  return out
}

const CONTROLS = new Set([Op.Break, Op.Focus, Op.Narrow, Op.Call, Op.Trap, Op.Barrier])

/**
 * The code starts with `int run(void *memory, uint32_t scratch, uint32_t call, uint32_t data, uint32_t limit)`, which
 * gives 0, or 1 after a trap.
 */
export class KernelEmitter {
  readonly #frame: Frame
  readonly #functions: Label[]
  readonly #entry = new Label()
  readonly #trap = new Label()
  readonly #narrow = new Label()
  /** The end of each region. */
  readonly #ends = new Map<Inst, Label>()

  constructor(frame: Frame) {
    this.#frame = frame
    this.#functions = frame.code.functions.map(() => new Label())
    // The entry fills the slots that the functions turn out to need, so it is written after them.
    frame.asm.jump(JUMP.jmp, this.#entry)
  }

  addFunction(index: number, body: Inst[], slots: FunctionSlots): void {
    this.#frame.asm.bind(this.#functions[index])
    this.#emitList(body, slots)
    this.#frame.asm.plain(PLAIN.ret)
  }

  finish(): Uint8Array<ArrayBuffer> {
    this.#emitNarrow()
    this.#emitEntry()
    return this.#frame.asm.finish()
  }

  #emitList(list: Inst[], slots: FunctionSlots): void {
    for (let i = 0; i < list.length; i++) this.#emitInst(list[i], slots)
  }

  #emitInst(inst: Inst, slots: FunctionSlots): void {
    const frame = this.#frame
    const { asm } = frame
    const { op, args, imm } = inst
    switch (op) {
      case Op.Sweep:
      case Op.Part:
        return slots.isEmpty(inst) ? undefined : emitSweep(frame, slots, inst)
      case Op.Block:
      case Op.Loop:
      case Op.If:
        return this.#emitRegion(inst, slots)
      case Op.Break:
        return asm.jump(JUMP.jmp, this.#ends.get(args[0])!)
      case Op.Focus:
        return this.#emitFocus(inst, slots)
      case Op.Narrow:
        asm.scalar(S.mov, RAX, this.#wordOf(args[0], slots))
        return asm.jump(JUMP.call, this.#narrow)
      case Op.Call:
        // A function only calls later ones. Code that broke that rule would overflow the stack.
        if (!this.#functions[imm] || this.#functions[imm].position >= 0)
          throw new Error('The compiled shader is damaged.')
        this.#copySet(slots.setIn(inst.parent), frame.slots.entrySets[imm])
        return asm.jump(JUMP.call, this.#functions[imm])
      case Op.Trap:
        return asm.jump(JUMP.jmp, this.#trap)
      case Op.Barrier:
        return
      default:
        lacksOp('native', op)
    }
  }

  #emitRegion(region: Inst, slots: FunctionSlots): void {
    const { asm } = this.#frame
    const { op, args, body, orElse } = region
    const [top, otherwise, end] = [new Label(), new Label(), new Label()]
    this.#ends.set(region, end)
    this.#copySet(slots.setIn(region.parent), slots.setIn(region))
    if (op === Op.If) {
      asm.scalar(S.cmpImmediate, this.#wordOf(args[0], slots), 0)
      asm.jump(JUMP.je, otherwise)
    }
    asm.bind(top)
    this.#emitList(body!, slots)
    if (op === Op.Loop) asm.jump(JUMP.jmp, top)
    if (orElse?.length) asm.jump(JUMP.jmp, end)
    asm.bind(otherwise)
    this.#emitList(orElse ?? [], slots)
    asm.bind(end)
  }

  /** Drops from a region's set the groups that the test has visited and found nothing in, and leaves if none is left. */
  #emitFocus({ args: [region], parent }: Inst, slots: FunctionSlots): void {
    const { asm } = this.#frame
    const [set, visited, found] = [slots.setIn(region), slots.setIn(parent), slots.kernel.found].map(
      inScratch,
    )
    asm.scalar(S.mov, RAX, visited)
    asm.scalar(S.not, RAX)
    asm.scalar(S.or, RAX, found)
    asm.scalar(S.and, RAX, set)
    asm.scalar(S.movStore, RAX, set)
    asm.jump(JUMP.je, this.#ends.get(region)!)
  }

  #copySet(from: number, to: number): void {
    if (from === to) return
    this.#frame.asm.scalar(S.mov, RAX, inScratch(from))
    this.#frame.asm.scalar(S.movStore, RAX, inScratch(to))
  }

  /** Where a uniform value lies. */
  #wordOf(value: Inst, slots: FunctionSlots): Address {
    if (value.op === Op.Const) return { base: DATA, offset: this.#frame.constants.offsetOf(value.imm) }
    return slots.lifetimes.isInline(value)
      ? this.#wordOf(value.args[0], slots)
      : inScratch(slots.offsetOf(value))
  }

  /** A routine that takes a count of quads in RAX, and finds which groups hold any and which quads are present. */
  #emitNarrow(): void {
    const { asm, code, layout, slots } = this.#frame
    const sets = Array.from(
      { length: BATCH_QUADS },
      (_, last) => -1 >>> (31 - Math.floor(last / layout.quads)),
    )
    // A whole batch of present quads and then absent ones, which `TO_PRESENT` puts after the last.
    const masks = Array.from(
      { length: 4 * (BATCH_QUADS + layout.quads) },
      (_, lane) => -(lane < 4 * BATCH_QUADS),
    )
    asm.bind(this.#narrow)
    asm.scalar(S.addImmediate, RAX, -1)
    asm.scalar(S.andImmediate, RAX, BATCH_QUADS - 1)
    asm.scalar(S.shlImmediate, RAX, 2)
    asm.scalar(S.mov, RCX, { base: DATA, index: RAX, offset: addData(code, sets) })
    asm.scalar(S.movStore, RCX, inScratch(slots.entrySets[0]))
    asm.scalar(S.shlImmediate, RAX, Math.log2(QUAD_BYTES / 4))
    asm.scalar64(S.lea, TO_PRESENT, {
      base: DATA,
      offset: addData(code, masks) + (BATCH_QUADS - 1) * QUAD_BYTES,
    })
    asm.scalar64(S.sub, TO_PRESENT, RAX)
    asm.scalar64(S.sub, TO_PRESENT, SCRATCH)
    asm.plain(PLAIN.ret)
  }

  #emitEntry(): void {
    const frame = this.#frame
    const { asm, layout } = frame
    const exit = new Label()
    asm.bind(this.#entry)
    for (const register of PRESERVED) asm.scalar(S.push, register)
    asm.scalar64(S.mov, ENTRY_STACK, X.RSP)
    asm.scalar(S.mov, RAX, ARGUMENTS[0])
    asm.scalar64(S.add, RAX, MEMORY)
    frame.params.forEach((offset, i) => asm.scalar(S.movStore, ARGUMENTS[i], { base: RAX, offset }))
    asm.scalar64(S.mov, SCRATCH, RAX)
    asm.scalar(S.mov, DATA, RCX)
    asm.scalar64(S.add, DATA, MEMORY)
    for (const slot of frame.params) spreadWord(frame, inScratch(slot), slot)

    for (const [domain, slot] of frame.quadIndices) {
      const words = layout.quadIndexWords(domain)
      const table = addData(frame.code, words)
      for (let at = 0; at < words.length * 4; at += layout.bytes) {
        asm.vector(V.vmovups, layout.bytes, 0, 0, { base: DATA, offset: table + at })
        asm.vector(V.vmovupsStore, layout.bytes, 0, 0, inScratch(slot + at))
      }
    }
    if (layout.bytes === 64) {
      for (const [lanes, bits] of UPPER_HALVES) {
        asm.scalar(S.movImmediate, RAX, bits)
        asm.vector(V.kmovw, 16, upperHalvesOf(lanes), 0, RAX)
      }
    }
    asm.scalar(S.movImmediate, RAX, BATCH_QUADS)
    asm.jump(JUMP.call, this.#narrow)

    asm.jump(JUMP.call, this.#functions[0])
    asm.scalar(S.xor, RAX, RAX)
    asm.jump(JUMP.jmp, exit)
    asm.bind(this.#trap)
    asm.scalar(S.movImmediate, RAX, 1)
    asm.bind(exit)
    asm.scalar64(S.mov, X.RSP, ENTRY_STACK)
    for (const register of PRESERVED.toReversed()) asm.scalar(S.pop, register)
    asm.plain(PLAIN.vzeroupper)
    asm.plain(PLAIN.ret)
  }
}

/** Code that takes a kernel's arguments and then its address, and goes there. Through it, one binding serves all kernels. */
export function gateCode(): Uint8Array {
  const asm = new Assembler()
  asm.scalar(S.jmp, X.R9)
  return asm.finish()
}
