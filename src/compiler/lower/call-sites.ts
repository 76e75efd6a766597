// Finds the arguments that are uniform at every real call of a function. A transfer register holds a value for each lane,
// so the function would redo for every pixel what follows from the time, say. These go through the `SCALARS` instead.
import {
  createInst,
  HINT_BYTES,
  listInOrder,
  NO_ARGS,
  SCALAR_BYTES,
  SCALARS,
  type Inst,
} from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import type { Func } from '../check/tree.ts'
import { createLike } from '../optimize/like.ts'
import { findUniforms, MOST_ANALYZED, workToAnalyze } from '../optimize/uniformity.ts'
import type { Emitter } from './emitter.ts'
import { WORD } from './memory.ts'

interface Site {
  call: Inst
  /** By transfer register. */
  passes: Inst[]
}

export class CallSites {
  readonly #sites = new Map<Func, Site[]>()
  /** The `Pass`es of finished functions whose values are uniform. */
  readonly #uniform = new Set<Inst>()
  /** The `Pass`es that are to go, and by `Call`, the `Write`s that take their place. */
  readonly #dropped = new Set<Inst>()
  readonly #writes = new Map<Inst, Inst[]>()
  /** The module's functions share one budget for the analysis. */
  #analyzed = 0

  add(callee: Func, site: Site): void {
    if (!this.#sites.has(callee)) this.#sites.set(callee, [])
    this.#sites.get(callee)!.push(site)
  }

  /** Gives a function's calls its number, and says whether it has any. */
  link(callee: Func, index: number): boolean {
    for (const { call } of this.#sites.get(callee) ?? []) call.imm = index
    return this.#sites.has(callee)
  }

  /** Looks at what a finished function passes. Without this, all of that is taken to vary. */
  inspect(body: Inst[]): void {
    if (!this.#sites.size) return
    const all = listInOrder(body)
    if (!all.some(({ op }) => op === Op.Call)) return
    if ((this.#analyzed += workToAnalyze(all)) > MOST_ANALYZED) return
    const isUniform = findUniforms(body, all)
    for (const inst of all) if (inst.op === Op.Pass && isUniform(inst.args[0])) this.#uniform.add(inst)
  }

  /** Begins a function whose callers are all finished. Gives what it gets in place of some transfer registers. */
  receive(b: Emitter, callee: Func): (Inst | undefined)[] {
    const sites = this.#sites.get(callee)!
    let offset = HINT_BYTES
    for (const { call } of sites) this.#writes.set(call, [])
    return sites[0].passes.map((_, register) => {
      const passes = sites.map((site) => site.passes[register])
      if (offset === SCALAR_BYTES || !passes.every((pass) => this.#uniform.has(pass))) return undefined
      for (const pass of passes) this.#dropped.add(pass)
      const address = [0, offset].map((part) => createInst(Op.Const, NO_ARGS, part))
      sites.forEach(({ call }, i) =>
        this.#writes.get(call)!.push(createLike(call, Op.Write, [...address, passes[i].args[0]], SCALARS)),
      )
      const read = b.emit(Op.Read, SCALARS, 0, offset)
      offset += WORD
      return Object.assign(read, { shape: 0 })
    })
  }

  /** Has a function's calls send what their callees receive. */
  send(body: Inst[]): void {
    if (!this.#dropped.size) return
    for (const inst of body.splice(0)) {
      if (inst.op === Op.Call) for (const write of this.#writes.get(inst)!) body.push(write)
      if (!this.#dropped.has(inst)) body.push(inst)
      if (inst.body) this.send(inst.body)
      if (inst.orElse) this.send(inst.orElse)
    }
  }
}
