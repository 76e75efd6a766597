// What lowering must know ahead: what each loop and function assigns, which functions to inline,
// and which variables need memory.
import { BUDGETS } from './budgets.ts'
import type { Expression, Func, Program, Variable } from '../check/tree.ts'
import { evaluateConstant } from './constant.ts'
import type { Loop, LoopFacts } from './counters.ts'
import { CompileError } from '../diagnostic.ts'
import { surveyFunction } from './survey.ts'

/** Each fact takes in the functions that it calls. */
export interface FunctionFacts {
  inlined: boolean
  /** Its estimated size and its nesting, with what it inlines and unrolls. */
  cost: number
  depth: number
  /** The inputs, outputs and global variables that it names, and those that it assigns. Any in memory may be missing. */
  globals: Set<Variable>
  writes: Set<Variable>
  /** It uses an op that only the entry point may have. */
  needsEntry: boolean
  /** Over all its calls: how many scalars go in, and how many of those are constant or uniform. */
  passed: number
  passedUniform: number
}

export interface Plan {
  /** Those that the entry point can reach, each before its callers. */
  functions: Map<Func, FunctionFacts>
  loops: Map<Loop, LoopFacts>
  /** The variables that live in the `PRIVATE` space. */
  inMemory: Set<Variable>
  /** The values of the variables that are constant in all but name. None of them has a cell, or is in `inMemory`. */
  constants: Map<Variable, number[]>
  /** Variables of a `switch` that a later case can name, so that they start before the first. */
  hoisted: Set<Variable>
  /** The outputs that the shader assigns anywhere. */
  outputs: Variable[]
}

export const emptyPlan = (): Plan => ({
  functions: new Map(),
  loops: new Map(),
  inMemory: new Set(),
  constants: new Map(),
  hoisted: new Set(),
  outputs: [],
})

/** The global variables that start with a constant and are never assigned. */
export function findConstantGlobals(program: Program): Plan['constants'] {
  const constants = new Map<Variable, number[]>()
  for (const variable of program.globals) {
    if (variable.storage === 'global') noteConstant(constants, variable, variable.initializer)
  }
  return constants
}

/** `entry` also runs the initialisers of the global variables that are not in `constants`. */
export function makePlan(
  program: Program,
  entry: Func,
  constants: Plan['constants'],
  optimize: boolean,
): Plan {
  const order = callOrder(entry)
  const outputs = program.globals.filter((variable) => variable.storage === 'out' && variable.written)

  const attempt = (inlineSize: number, gainful = new Set<Func>()): { plan: Plan; size: number } => {
    const plan = { ...emptyPlan(), constants, outputs }
    let size = 0
    for (const func of order) {
      const facts = surveyFunction(plan, func, optimize)
      const isCheap = func.callCount <= 1 || facts.cost <= inlineSize || gainful.has(func)
      facts.inlined = facts.needsEntry || (optimize && isCheap && facts.depth <= BUDGETS.inlineDepth)
      if (facts.depth > BUDGETS.forcedDepth && facts.needsEntry) {
        const message = `\`${func.name}\` has to be inlined, and the calls in it nest too deeply`
        throw new CompileError('limit', message, func.at)
      }
      if (!facts.inlined && facts.globals.size > BUDGETS.passedGlobals) spillGlobals(plan, facts)
      if (!facts.inlined || func === entry) size += facts.cost
      plan.functions.set(func, facts)
    }
    return { plan, size }
  }

  const sizes = BUDGETS.inlineSizes
  const whole = attempt(sizes[0])
  if (whole.size <= BUDGETS.inlining) return whole.plan
  const least = attempt(sizes.at(-1)!)
  let [best, at] = [whole, 0]
  while (best.size > least.size + BUDGETS.inlining) best = attempt(sizes[++at])

  for (const gain of best === whole ? [] : BUDGETS.inlineGains) {
    const gainful = order.filter((func) => gainOfInlining(func, whole.plan.functions.get(func)!) >= gain)
    const wider = attempt(sizes[at], new Set(gainful))
    if (wider.size <= best.size + BUDGETS.inliningForGain) return wider.plan
  }
  return best.plan
}

/**
 * Roughly the share of a call's work that inlining saves. A real call copies values in and out. Nothing folds with a
 * constant argument, and nothing is done once for a uniform one unless it is so at every call.
 */
function gainOfInlining({ callCount, returns }: Func, facts: FunctionFacts): number {
  const { cost, passed, passedUniform, globals, writes } = facts
  const copied = [...globals, ...writes].reduce(
    (sum, { type }) => sum + type.size,
    passed / callCount + returns.size,
  )
  return (2 * copied) / cost + passedUniform / (passed || 1) / 2
}

function spillGlobals({ inMemory }: Plan, { globals, writes }: FunctionFacts): void {
  for (const variable of globals) {
    if (variable.storage !== 'global') continue
    inMemory.add(variable)
    globals.delete(variable)
    writes.delete(variable)
  }
}

export function noteConstant(
  known: Plan['constants'],
  variable: Variable,
  value: Expression | undefined,
): void {
  if (variable.written || !value?.constant || known.has(variable)) return
  const values = evaluateConstant(value)
  if (values) known.set(variable, values)
}

/** The functions that `entry` reaches, each before its callers. The call graph can be too deep to recurse. */
function callOrder(entry: Func): Func[] {
  const order: Func[] = []
  const seen = new Set([entry])
  const path = [{ func: entry, next: 0 }]
  while (path.length) {
    const top = path.at(-1)!
    const callee = top.func.callees[top.next++]
    if (!callee) order.push(path.pop()!.func)
    else if (!seen.has(callee)) {
      seen.add(callee)
      path.push({ func: callee, next: 0 })
    }
  }
  return order
}
