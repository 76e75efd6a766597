// A scene's distance is the least of many, and for a whole batch of rays most of those are far from being the least.
// This pass bounds each term of such a `min` or `max` over the batch, and skips the ones that cannot win.
//
// `stretches` finds straight code that runs often, and `contests` and `blends` its chains. `gates` picks the terms to skip,
// `sources` what to measure, and `plan` whether it all pays. `tasks`, `blocks`, `bounds` and `rebuild` make the new code.
import { HINT_BYTES, listInOrder, walk, type Inst } from '../../../ir/ir.ts'
import { mapList } from '../../../ir/lists.ts'
import { BUDGETS } from '../../lower/budgets.ts'
import { WORD } from '../../lower/memory.ts'
import { remove } from '../coalesce.ts'
import { planFor, type Plan } from './plan.ts'
import { Rebuilder } from './rebuild.ts'
import { findStretches, findUniforms, findUsers, Surroundings, type Stretch } from './stretches.ts'
import type { UsersOf } from './values.ts'

/** What a pruned stretch adds to the code besides its own instructions, in the same measure. */
const FIXED_SIZE = 30
/** How many instructions of a module are looked at. It bounds the time that huge shaders take. */
const MOST_SEEN = 20_000

/** Gives the pass for the functions of one module, which share its budget. */
export function createPrune(): (root: Inst[]) => void {
  let size = 0
  let seen = 0
  let sites = 0
  let functions = 0

  return function prune(root) {
    // Any function but the first is large and has several callers.
    const stretches = findStretches(root, functions++ > 0)
    const taken = new Set<Inst>()
    let uniforms: Set<Inst> | undefined
    let usersOf: UsersOf | undefined
    for (const { body, insts } of stretches) {
      const own = insts.filter((inst) => !taken.has(inst))
      if (!own.length || own.length > 2 * (BUDGETS.pruning - size) || (seen += own.length) > MOST_SEEN)
        continue
      uniforms ??= findUniforms(root)
      usersOf ??= findUsers(listInOrder(root))
      const surroundings = new Surroundings(own, usersOf)
      const plan = planFor(surroundings.insts, surroundings.usersOf, uniforms)
      if (!plan || size + plan.core.length + FIXED_SIZE > BUDGETS.pruning) continue

      size += plan.core.length + FIXED_SIZE
      for (const inst of surroundings.insts) taken.add(inst)
      apply(root, { body, insts: own }, surroundings, plan, (sites++ * WORD) % HINT_BYTES)
      usersOf = undefined
    }
  }
}

function apply(
  root: Inst[],
  { body, insts }: Stretch,
  surroundings: Surroundings,
  plan: Plan,
  hint: number,
): void {
  const start = body.indexOf(insts[0])
  // The builder would take these for its own.
  walk(root, (inst) => (inst.scope = undefined))
  remove(root, new Set(surroundings.insts))
  surroundings.repeatInExits(plan.core.filter((inst) => !plan.results.includes(inst)))

  const { code, results } = new Rebuilder(plan).build(hint)
  const later = plan.after.concat(body.splice(start))
  walk(later, (inst) => {
    if (inst.args.some((arg) => results.has(arg)))
      inst.args = mapList(inst.args, (arg) => results.get(arg) ?? arg)
  })
  for (const list of [plan.ahead, code, later]) for (const inst of list) body.push(inst)
}
