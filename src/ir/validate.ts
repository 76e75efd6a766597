// Checks the contract at the head of ir.ts. Tests run it between passes.
import type { Inst } from './ir.ts'
import * as Op from './opcodes.ts'
import { primitiveOf } from './primitives.ts'
import { nameOf } from './print.ts'

/** The argument counts of the ops that are not primitives and have a fixed one. */
// prettier-ignore
const ARITIES: Record<number, number> = {
  [Op.Var]: 1, [Op.Set]: 2, [Op.Block]: 0, [Op.Loop]: 0, [Op.If]: 1, [Op.Break]: 1, [Op.Shuffle]: 2,
  [Op.Pass]: 1, [Op.Take]: 0, [Op.Call]: 0, [Op.Input]: 0, [Op.Output]: 1, [Op.Lookup]: 2, [Op.Result]: 1,
  [Op.Sin]: 1, [Op.Cos]: 1, [Op.Exp2]: 1, [Op.Log2]: 1, [Op.Read]: 2, [Op.Write]: 3, [Op.Atomic]: 5,
}

/** Throws at the first fault in a function's body. */
export function validate(root: Inst[]): void {
  const seen = new Set<Inst>()
  const visible = new Set<Inst>()
  const open = new Set<Inst>()
  /** The block of each phi that a `Memo` stands for. */
  const memos = new Map<Inst, Inst>()

  const checkBody = (body: Inst[]): void => {
    body.forEach((inst, index) => {
      const fault = seen.has(inst) ? 'stands in two places' : faultOf(inst, index === body.length - 1)
      if (fault) throw new Error(`Invalid IR: ${nameOf(inst.op)} ${fault}.`)
      seen.add(inst)
      open.add(inst)
      if (inst.body) checkBody(inst.body)
      if (inst.orElse) checkBody(inst.orElse)
      open.delete(inst)
      if (!inst.body || inst.body[0]?.op === Op.Memo) visible.add(inst)
      if (inst.op === Op.Var && body[0].op === Op.Memo) memos.set(inst, body[0].args[0])
    })
    for (const inst of body) visible.delete(inst)
  }

  const faultOf = ({ op, args, body, orElse }: Inst, isLast: boolean): string | undefined => {
    const primitive = primitiveOf[op]
    const arity = primitive ? primitive.types.length - 1 : ARITIES[op]
    if (Op.isLeaf(op)) return 'is a leaf, and stands in a body'
    if (arity !== undefined && args.length !== arity) return `has ${args.length} arguments, not ${arity}`
    const isRegion = (op >= Op.Block && op <= Op.If) || op === Op.Ordered
    if (isRegion !== !!body || (orElse && op !== Op.If)) return 'has the wrong bodies'
    if (op === Op.Get && args.length === 2) {
      const [phi, memo] = args
      const block = memo.op === Op.Memo && seen.has(memo) ? memo.args[0] : undefined
      return block && memos.get(phi) === block && visible.has(block)
        ? undefined
        : 'reads no phi of a finished memo'
    }
    if (op === Op.Memo && (!open.has(args[0]) || args[0].body![0].op !== op))
      return 'is not first in its block'
    if (op === Op.Break) {
      if (!isLast) return 'does not end its body'
      return open.has(args[0]) && args[0].op !== Op.If ? undefined : 'leaves no enclosing block or loop'
    }
    if (op === Op.Result && args[0].op !== Op.Texture && args[0].op !== Op.Image)
      return 'picks from no texture op'
    const hasOffset = op === Op.Lookup || (op >= Op.Read && op <= Op.Atomic)
    if (hasOffset && args[1].op !== Op.Const) return 'has a fixed offset that is no constant'
    for (const [i, arg] of args.entries()) {
      if (!Op.isLeaf(arg.op) && !visible.has(arg) && (op !== Op.Memo || i > 0))
        return `uses a ${nameOf(arg.op)} that it cannot see`
      const needsPhi = i === 0 && (op === Op.Get || op === Op.Set)
      if (needsPhi !== (arg.op === Op.Var)) return needsPhi ? 'names no phi' : 'uses a phi without a Get'
    }
    return undefined
  }

  checkBody(root)
}
