// Checks the contract at the head of ir.ts. Tests run it between passes.
import { walk, type Inst } from './ir.ts'
import * as Op from './opcodes.ts'
import { OPS } from './ops.ts'
import { accessesSpace, arityOf, expands } from './traits.ts'
import { nameOf } from './print.ts'
import { shapeOfResult } from './shapes.ts'

/** Throws at the first fault in a function's body. */
export function validate(root: Inst[]): void {
  new Validator().checkBody(root)
}

/** The same for a kernel's function that has its masks, before or after it is cut into sweeps. */
export function validateKernel(root: Inst[]): void {
  validate(root)
  walk(root, (inst, region) => report(inst, kernelFaultOf(inst, region)))
}

function report({ op }: Inst, fault: string | undefined): void {
  if (fault) throw new Error(`Invalid IR: ${nameOf(op)} ${fault}.`)
}

function kernelFaultOf(inst: Inst, region: Inst | undefined): string | undefined {
  const { op, args, shape } = inst
  if (expands(op) || op === Op.Active) return 'is left in a kernel'
  if ((op === Op.If || op === Op.Narrow) && args[0].shape) return 'has an argument that lanes disagree on'
  if (op === Op.Focus && args[1].op !== Op.Memo && (args[1].op !== Op.Any || args[1].imm))
    return 'has no test that tells quads apart'
  if (op === Op.Set && args[1].shape & ~args[0].shape) return 'gives its phi a wider value than that holds'
  if (OPS[op].hasResult && shapeOfResult(inst) & ~shape) return 'has a narrower shape than its arguments give'
  const branches = inst.body || op === Op.Break || op === Op.Focus || op === Op.Call
  if (branches && (region?.op === Op.Sweep || region?.op === Op.Ordered))
    return `stands in a ${nameOf(region.op)}`
  return undefined
}

class Validator {
  readonly #seen = new Set<Inst>()
  readonly #visible = new Set<Inst>()
  readonly #open = new Set<Inst>()
  /** For each phi that holds a result of a memo, that `Memo` and its block. */
  readonly #memos = new Map<Inst, { memo: Inst; block: Inst }>()

  checkBody(body: Inst[]): void {
    for (const inst of this.#checkEach(body)) this.#visible.delete(inst)
  }

  /** Gives what has become visible. */
  #checkEach(body: Inst[], made: Inst[] = []): Inst[] {
    body.forEach((inst, index) => {
      const isLast = index === body.length - 1
      report(inst, this.#seen.has(inst) ? 'stands in two places' : this.#faultOf(inst, isLast))
      this.#seen.add(inst)
      this.#open.add(inst)
      if (inst.op === Op.Sweep || inst.op === Op.Part) this.#checkEach(inst.body!, made)
      else if (inst.body) this.checkBody(inst.body)
      if (inst.orElse) this.checkBody(inst.orElse)
      this.#open.delete(inst)
      if (inst.op === Op.Block) this.#noteMemo(inst)
      this.#visible.add(inst)
      made.push(inst)
    })
    return made
  }

  /** A shader's `Memo` is first in its block. In a kernel, a `Focus` ties the two together. */
  #noteMemo(block: Inst): void {
    let memo: Inst | undefined
    walk(block.body!, (inst) => {
      const { op, args } = inst
      if (op === Op.Memo && args[0] === block) memo = inst
      else if (op === Op.Focus && args[0] === block && args[1].op === Op.Memo) memo = args[1]
      else if (op === Op.Var && memo) this.#memos.set(inst, { memo, block })
    })
  }

  #faultOf(inst: Inst, isLast: boolean): string | undefined {
    const { op, args, body, orElse } = inst
    if (!OPS[op]) return 'is no op'
    const { isLeaf, isRegion } = OPS[op]
    const arity = arityOf(op)
    if (isLeaf) return 'is a leaf, and stands in a body'
    if (arity >= 0 && args.length !== arity) return `has ${args.length} arguments, not ${arity}`
    if (isRegion !== !!body || (orElse && op !== Op.If)) return 'has the wrong bodies'
    if (op === Op.Get && args.length === 2) return this.#faultOfMemoResult(args[0], args[1])
    if (op === Op.Break && !isLast) return 'does not end its body'
    if (op === Op.Result && args[0].op !== Op.Texture && args[0].op !== Op.Image)
      return 'picks from no texture op'
    if (accessesSpace(op) && args[1].op !== Op.Const) return 'has a fixed offset that is no constant'

    const namesRegion = op === Op.Break || op === Op.Focus || (op === Op.Memo && !!args[0].body)
    if (!namesRegion) return this.#faultOfArguments(op, args)
    const [region, ...values] = args
    const isOpen = this.#open.has(region)
    if (op === Op.Memo && !(isOpen && region.body![0] === inst)) return 'is not first in its block'
    if (!isOpen || (region.op !== Op.Block && region.op !== Op.Loop))
      return 'leaves no enclosing block or loop'
    return this.#faultOfArguments(op, values)
  }

  #faultOfMemoResult(phi: Inst, memo: Inst): string | undefined {
    // A kernel of one quad has nothing to share, and a constant in the memo's place.
    if (memo.op === Op.Const && this.#seen.has(phi)) return undefined
    const found = this.#memos.get(phi)
    return found?.memo === memo && this.#visible.has(found.block)
      ? undefined
      : 'reads no phi of a finished memo'
  }

  #faultOfArguments(op: number, args: Inst[]): string | undefined {
    for (const [i, arg] of args.entries()) {
      const { isLeaf, hasResult } = OPS[arg.op]
      if (!isLeaf && !(hasResult && this.#visible.has(arg)))
        return `uses a ${nameOf(arg.op)} that it cannot see`
      const needsPhi = i === 0 && (op === Op.Get || op === Op.Set)
      if (needsPhi !== (arg.op === Op.Var)) return needsPhi ? 'names no phi' : 'uses a phi without a Get'
    }
    return undefined
  }
}
