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
import { findUsers } from '../positions.ts'
import { findUniforms, MOST_ANALYZED, workToAnalyze } from '../uniformity.ts'
import { findChains, planFor, type Plan } from './plan.ts'
import { Rebuilder } from './rebuild.ts'
import { findStretches } from './stretches.ts'
import { Surroundings } from './surroundings.ts'

/** What a pruned stretch adds to the code besides its own instructions, in the same measure. */
const FIXED_SIZE = 30
/**
 * Planning takes time also where it comes to nothing, and a scene that fails once mostly fails wherever it is inlined.
 * So that is charged to the budget too, this many times over.
 */
const FAILURE_CHARGE = 2

/** Gives the pass for the functions of one module, which share its budget. */
export function createPrune(): (root: Inst[]) => void {
  let room = BUDGETS.pruning
  let sites = 0
  let functions = 0

  return function prune(root) {
    const all = listInOrder(root)
    // Any function but the first is large and has several callers.
    const stretches = findStretches(root, functions++ > 0)
    if (!stretches.length || workToAnalyze(all) > MOST_ANALYZED) return
    const usersOf = findUsers(all)
    const isUniform = findUniforms(root, all)
    // A new builder would take these for its own.
    for (let i = 0; i < all.length; i++) all[i].scope = undefined

    for (const { body, insts, reach } of stretches) {
      const own = insts.filter(({ index }) => index)
      if (!own.length || own.length > room) continue
      const surroundings = new Surroundings(own, reach, usersOf)
      const chains = findChains(surroundings.insts, surroundings.usersOf)
      if (!chains) continue
      const plan = planFor(surroundings.insts, chains, surroundings.usersOf, isUniform)
      room -= plan ? plan.core.length + FIXED_SIZE : FAILURE_CHARGE * own.length
      if (plan) apply(body, surroundings, plan, (sites++ * WORD) % HINT_BYTES)
    }
  }
}

function apply(body: Inst[], surroundings: Surroundings, plan: Plan, hint: number): void {
  const { insts } = surroundings
  const later = body.splice(body.indexOf(insts[0]))
  remove(later, new Set(insts))
  surroundings.repeatInExits(plan.core.filter((inst) => !plan.results.includes(inst)))

  const { code, results } = new Rebuilder(plan).build(hint)
  const rest = plan.after.concat(later)
  walk(rest, (inst) => {
    if (inst.args.some((arg) => results.has(arg)))
      inst.args = mapList(inst.args, (arg) => results.get(arg) ?? arg)
  })
  for (const list of [plan.ahead, code, rest]) for (const inst of list) body.push(inst)
  // Like all that is new, what has moved has no index. Later stretches then take it as given.
  for (const inst of insts) inst.index = 0
}
