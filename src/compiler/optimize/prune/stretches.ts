// Finds the straight code that runs often.
import { isConstant } from '../../../ir/builder.ts'
import { endOf, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { OPS } from '../../../ir/ops.ts'
import { BUDGETS } from '../../lower/budgets.ts'
import { costOf } from '../cost.ts'
import { clampedOf, isExtreme, isNumber } from './values.ts'

const LEAST_LINKS = 3

/** A run of pure instructions. */
export interface Stretch {
  body: Inst[]
  insts: Inst[]
  /** The index of the last instruction that can see its values. */
  reach: number
}

/** Gives those in loops, and with `isHot` all others too. */
export function findStretches(root: Inst[], isHot: boolean): Stretch[] {
  const found: Stretch[] = []
  function visit(body: Inst[], isRepeated: boolean, loop?: Inst): void {
    let start = 0
    for (let at = 0; at <= body.length; at++) {
      const inst = body.at(at)
      if (inst && OPS[inst.op].isPure) continue
      if (isRepeated && mayHaveChain(body, start, at))
        found.push({ body, insts: body.slice(start, at), reach: endOf(body.at(-1)!) })
      start = at + 1
      if (!inst?.body) continue
      if (inst.op === Op.Loop) visit(inst.body, true, inst)
      else visit(inst.body, isRepeated && !isExit(inst, loop), loop)
      if (inst.orElse) visit(inst.orElse, isRepeated, loop)
    }
  }
  visit(root, isHot)
  return found
}

/** A quick look, which spares most shaders the rest of the pass. */
function mayHaveChain(body: Inst[], start: number, end: number): boolean {
  let cost = 0
  let links = 0
  for (let at = start; at < end; at++) {
    cost += costOf(body[at])
    if (isExtreme(body[at]) && mayLink(body[at])) links++
  }
  return links >= LEAST_LINKS && cost >= BUDGETS.pruneChain
}

/** Whether it chooses between two values, or is the weight of a smooth minimum, which is a half where they are equal. */
function mayLink(extreme: Inst): boolean {
  const [a, b] = extreme.args
  return (!isConstant(a) && !isConstant(b)) || !!clampedOf(extreme)?.args.some((arg) => isNumber(arg, 0.5))
}

/** Whether it is a branch that ends by leaving the loop, so that a lane takes it once at most. */
export function isExit({ op, body, orElse }: Inst, loop: Inst | undefined): boolean {
  if (op !== Op.If || orElse?.length || !loop) return false
  let last = body!.at(-1)
  while (last?.body) last = last.orElse?.at(-1) ?? last.body.at(-1)
  return last?.op === Op.Break && last.args[0].index <= loop.index
}
