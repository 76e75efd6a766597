// Emits one part of a kernel as a wasm function. It gives 0 at its end. To leave a region that lies outside it, it gives
// that region's index, and its caller takes the break further.
import type { Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { BATCH_QUADS } from '../../batch.ts'
import { CALL, DATA, SCRATCH } from '../../engine.ts'
import type { FunctionSlots } from '../../schedule/slots.ts'
import * as W from './binary.ts'
import { Code } from './code.ts'
import { emitInstruction } from './ops.ts'
import { loadSet, storeSet, SweepEmitter } from './sweep.ts'
import { Values, type ModuleDraft } from './values.ts'

export class PartEmitter {
  /** The regions outside the part that it may break out of. */
  readonly #escapes = new Set<Inst>()
  /** The open wasm blocks, each with the region that it ends, if any. */
  readonly #labels: (Inst | undefined)[] = []
  readonly #slots: FunctionSlots
  readonly #code = new Code()
  readonly #values: Values
  readonly #sweeps: SweepEmitter
  /** The local that holds what a part gave. */
  readonly #exit = this.#code.local(W.I32)
  readonly #sifted = this.#code.local(W.I64)

  constructor(module: ModuleDraft, slots: FunctionSlots) {
    this.#slots = slots
    this.#values = new Values(this.#code, slots, module)
    this.#sweeps = new SweepEmitter(this.#values)
  }

  /** Makes it the module's function `index`. */
  emit(part: Inst, index: number): void {
    if (index === 0) this.#narrow(() => this.#code.int(BATCH_QUADS))
    this.#emitList(part.body!)
    this.#code.int(0)
    this.#values.module.functions[index] = this.#code.finish()
  }

  #emitList(list: Inst[]): void {
    for (let i = 0; i < list.length; i++) this.#emitInst(list[i])
  }

  #emitInst(inst: Inst): void {
    const { kernel } = this.#slots
    const { op, args, imm } = inst
    switch (op) {
      case Op.Sweep:
        return this.#slots.isEmpty(inst) ? undefined : this.#sweeps.emit(inst)
      case Op.Part:
        return this.#emitPart(inst)
      case Op.Block:
      case Op.Loop:
      case Op.If:
        return this.#emitRegion(inst)
      case Op.Break:
        return this.#leave(args[0])
      case Op.Focus:
        this.#sift(inst)
        return this.#leaveIf(args[0])
      case Op.Narrow:
        return this.#narrow(() => this.#values.scalar(args[0]))
      case Op.Call:
        this.#copySet(this.#slots.setIn(inst.parent), kernel.entrySets[imm])
        return this.#call(imm)
      default:
        emitInstruction(this.#values, inst)
    }
  }

  #emitRegion(region: Inst): void {
    const code = this.#code
    const { op, args, body, orElse } = region
    this.#copySet(this.#slots.setIn(region.parent), this.#slots.setIn(region))
    if (op === Op.If) this.#values.scalar(args[0])
    this.#nest(op === Op.If ? W.IF : W.BLOCK, region, () => {
      if (op === Op.Loop) {
        return this.#nest(W.LOOP, undefined, () => {
          this.#emitList(body!)
          code.op(W.BR, 0)
        })
      }
      this.#emitList(body!)
      if (!orElse?.length) return
      code.raw(W.ELSE)
      this.#emitList(orElse)
    })
  }

  #nest(opcode: number, region: Inst | undefined, build: () => void): void {
    this.#code.raw(opcode, W.VOID)
    this.#labels.push(region)
    build()
    this.#labels.pop()
    this.#code.raw(W.END)
  }

  #emitPart(part: Inst): void {
    const index = this.#values.module.functions.push([]) - 1
    const callee = new PartEmitter(this.#values.module, this.#slots)
    callee.emit(part, index)
    this.#call(index)
    for (const region of callee.#escapes) {
      this.#code.get(this.#exit)
      this.#code.int(region.index)
      this.#code.raw(W.I32_EQ)
      this.#leaveIf(region)
    }
  }

  #call(index: number): void {
    for (const parameter of [SCRATCH, CALL, DATA]) this.#code.get(parameter)
    this.#code.op(W.CALL, index)
    this.#code.set(this.#exit)
  }

  #leave(region: Inst): void {
    if (this.#labels.includes(region)) return this.#code.op(W.BR, this.#depthOf(region))
    this.#escapes.add(region)
    this.#code.int(region.index)
    this.#code.raw(W.RETURN)
  }

  /** Takes the condition from the stack. */
  #leaveIf(region: Inst): void {
    if (this.#labels.includes(region)) this.#code.op(W.BR_IF, this.#depthOf(region))
    else this.#nest(W.IF, undefined, () => this.#leave(region))
  }

  #depthOf(region: Inst): number {
    return this.#labels.length - 1 - this.#labels.lastIndexOf(region)
  }

  #copySet(from: number, to: number): void {
    if (from !== to) storeSet(this.#code, to, () => loadSet(this.#code, from))
  }

  /** Makes the first so many quads the entry point's set: all of them, shifted down by minus the count, modulo 64. */
  #narrow(pushCount: () => void): void {
    const code = this.#code
    storeSet(code, this.#slots.kernel.entrySets[0], () => {
      code.op(W.I64_CONST, -1)
      code.int(0)
      pushCount()
      code.raw(W.I32_SUB, W.I64_EXTEND, W.I64_SHR)
    })
  }

  /** Drops from a region's set the quads that the test has visited and found nothing in. Pushes whether none is left. */
  #sift({ args: [region, test], parent }: Inst): void {
    const code = this.#code
    const slots = this.#slots
    if (slots.kernel.code.quads === 1) {
      this.#values.scalar(test)
      return code.raw(W.I32_EQZ)
    }
    const [set, visited] = [slots.setIn(region), slots.setIn(parent)]
    storeSet(code, set, () => {
      this.#sweeps.pushFound(test)
      if (set !== visited) {
        loadSet(code, visited)
        code.op(W.I64_CONST, -1)
        code.raw(W.I64_XOR, W.I64_OR)
        loadSet(code, set)
        code.raw(W.I64_AND)
      }
      code.op(W.LOCAL_TEE, this.#sifted)
    })
    code.get(this.#sifted)
    code.raw(W.I64_EQZ)
  }
}
