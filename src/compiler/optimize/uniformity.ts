// Which of a function's values are sure to be uniform. The compiler's own shapes are estimates, so where a result rests
// on the answer, this asks the analysis that kernels use.
import { isConstant } from '../../ir/builder.ts'
import { SCALARS, VARYING, type Inst } from '../../ir/ir.ts'
import { mapList } from '../../ir/lists.ts'
import * as Op from '../../ir/opcodes.ts'
import { findShapes } from '../../ir/shapes.ts'
import { expands, isMath } from '../../ir/traits.ts'

/** The analysis may take a round over a function's instructions for each of its phis. */
export const workToAnalyze = (all: Inst[]): number =>
  all.length * all.filter(({ op }) => op === Op.Var).length
/** That takes about a second at the worst. */
export const MOST_ANALYZED = 2e7

/** Whether it can differ between lanes whatever its arguments are. */
const variesByItself = ({ op, imm }: Inst): boolean =>
  expands(op) && !isMath(op) && op !== Op.Lookup && !(op === Op.Read && imm === SCALARS)

/** The analysis waits for the first question, which must come before any change. */
export function findUniforms(root: Inst[], all: Inst[]): (value: Inst) => boolean {
  function analyze(): Set<Inst> {
    const estimates = mapList(all, ({ shape }) => shape)
    for (const inst of all) inst.shape = variesByItself(inst) ? VARYING : 0
    findShapes(root)
    const found = new Set(all.filter(({ shape }) => !shape))
    all.forEach((inst, i) => (inst.shape = estimates[i]))
    return found
  }
  let uniforms: Set<Inst> | undefined
  return (value) => (uniforms ??= analyze()).has(value) || isConstant(value)
}
