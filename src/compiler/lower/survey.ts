// One walk over a function, which gathers its part of the plan.
import {
  baseOf,
  leftChain,
  type Binary,
  type BuiltinCall,
  type Expression,
  type Func,
  type Index,
  type Statement,
  type Variable,
} from '../check/tree.ts'
import { BUDGETS } from './budgets.ts'
import { costOfBuiltin, firstOutArgument, needsEntry } from './builtins/index.ts'
import { evaluateConstant } from './constant.ts'
import {
  countRounds,
  findCounter,
  roundsToUnroll,
  type Counter,
  type Loop,
  type LoopFacts,
} from './counters.ts'
import { noteConstant, type FunctionFacts, type Plan } from './plan.ts'
import { dependsOnlyOn } from './syntax.ts'

/** A loop that the walk is inside. */
interface OpenLoop extends LoopFacts {
  declared: Set<Variable>
  /** The arrays that stay in registers only if it is unrolled. */
  arrays: Variable[]
}

/** What a call costs beyond moving its values. */
const CALL_COST = 8
/** The share of its size that uniform work saves: a kernel does it once, ahead of the pixels. */
const UNIFORM_SAVING = 0.75

/** The facts of the functions that it calls are in the plan already. */
export function surveyFunction(plan: Plan, func: Func, optimize: boolean): FunctionFacts {
  const survey = new Survey(plan, optimize)
  for (const parameter of func.parameters) survey.place(parameter)
  survey.statements(func.body)
  return survey.facts
}

class Survey {
  readonly facts: FunctionFacts = {
    inlined: false,
    cost: 1,
    depth: 0,
    globals: new Set(),
    writes: new Set(),
    needsEntry: false,
    passed: 0,
    passedUniform: 0,
  }
  private readonly plan: Plan
  private readonly optimize: boolean
  private readonly loops: OpenLoop[] = []
  private readonly initializers = new Map<Variable, Expression>()
  private depth = 0
  /** The part of the cost that is uniform once the loops around it are unrolled, and the locals that hold such values. */
  private uniformCost = 0
  private readonly uniformLocals = new Set<Variable>()
  /** Counts the reads of anything else. */
  private varyingReads = 0

  constructor(plan: Plan, optimize: boolean) {
    this.plan = plan
    this.optimize = optimize
  }

  place(variable: Variable): void {
    if (variable.type.size > BUDGETS.registerVariable) this.spill(variable)
  }

  statements(list: Statement[]): void {
    this.reach(++this.depth)
    for (const statement of list) this.statement(statement)
    this.depth--
  }

  private statement(statement: Statement): void {
    switch (statement.kind) {
      case 'expression':
        return void this.expression(statement.expression)
      case 'declare': {
        const { variable, initializer } = statement
        if (variable.type.kind === 'array') noteConstant(this.plan.constants, variable, initializer)
        this.loops.at(-1)?.declared.add(variable)
        this.place(variable)
        if (initializer) this.initializers.set(variable, initializer)
        if (this.expression(initializer) && !variable.written) this.uniformLocals.add(variable)
        return
      }
      case 'if':
        for (const { condition, body } of statement.arms) {
          this.facts.cost += 2
          this.expression(condition)
          this.statements(body)
        }
        return this.statements(statement.otherwise)
      case 'switch':
        this.expression(statement.selector)
        for (const { body } of statement.cases) {
          this.facts.cost += 3
          this.statements(body)
          for (const one of body) {
            if (one.kind === 'declare' && !this.plan.constants.has(one.variable))
              this.plan.hoisted.add(one.variable)
          }
        }
        return
      case 'loop':
        return this.loop(statement)
      case 'return':
        this.expression(statement.value)
    }
  }

  private loop(node: Loop): void {
    const { facts } = this
    const counter = findCounter(node)
    const loop: OpenLoop = {
      assigned: new Set(),
      counter: undefined,
      cost: 0,
      budget: BUDGETS.unrollAny,
      declared: new Set(),
      arrays: [],
    }
    const [before, uniformBefore] = [facts.cost, this.uniformCost]
    this.loops.push(loop)
    this.expression(node.condition)
    loop.counter = counter
    this.statements(node.body)
    loop.counter = undefined
    const steps = node.step?.kind === 'sequence' ? node.step.items : [node.step]
    const own = steps.find((step) => step && 'target' in step && step.target === counter?.reader)
    for (const step of steps) if (step !== own) this.expression(step)
    const isLeftAlone = !!counter && !loop.assigned.has(counter.variable)
    this.expression(own)
    if (isLeftAlone && this.hasSteadyHeader(counter, loop)) loop.counter = counter
    this.loops.pop()

    loop.cost = facts.cost - before + 1 - UNIFORM_SAVING * (this.uniformCost - uniformBefore)
    this.uniformCost = uniformBefore
    for (const variable of loop.declared) loop.assigned.delete(variable)
    const carried = [...loop.assigned].reduce((scalars, { type }) => scalars + type.size, 0)
    if (loop.cost <= carried * BUDGETS.workPerCarried)
      loop.budget = Math.max(loop.budget, BUDGETS.unrollWithGain)
    const rounds = loop.counter && countRounds(loop.counter, (part) => this.guess(part, counter!.variable))
    if (this.optimize && rounds !== undefined && rounds <= roundsToUnroll(loop, 1)) {
      facts.cost = before + loop.cost * rounds
    } else for (const array of loop.arrays) this.spill(array)
    for (const variable of loop.assigned) this.loops.at(-1)?.assigned.add(variable)
    this.plan.loops.set(node, loop)
  }

  private hasSteadyHeader({ bound, amount }: Counter, { assigned }: LoopFacts): boolean {
    const isSteady = (variable: Variable): boolean =>
      !assigned.has(variable) && variable.storage !== 'buffer' && variable.storage !== 'shared'
    return dependsOnlyOn(bound, isSteady) && (!amount || dependsOnlyOn(amount, isSteady))
  }

  /** A scalar's value if it is constant, or is a variable that starts so: the counter, or one never assigned. */
  private guess(node: Expression, counter: Variable): number | undefined {
    if (node.kind === 'variable' && this.plan.constants.has(node.variable)) {
      return this.plan.constants.get(node.variable)![0]
    }
    if (node.kind === 'variable' && node.variable.written && node.variable !== counter) return undefined
    const value = node.kind === 'variable' ? this.initializers.get(node.variable) : node
    return value?.constant ? evaluateConstant(value)?.[0] : undefined
  }

  /** Says whether it is uniform. */
  private expression(node: Expression | undefined): boolean {
    if (!node || node.constant) return true
    const { facts, uniformCost, varyingReads } = this
    const { cost } = facts
    this.reach(++this.depth)
    switch (node.kind) {
      case 'variable':
        this.read(node.variable)
        break
      case 'index':
        if (!node.index.constant) this.changingIndex(node)
        this.expression(node.index)
        this.expression(node.base)
        break
      case 'member':
      case 'swizzle':
      case 'length':
        this.expression(node.base)
        break
      case 'unary':
        facts.cost += node.type.size
        this.expression(node.operand)
        break
      case 'binary': {
        const chain = leftChain(node)
        this.expression(chain[0].left)
        for (const link of chain) {
          if (!link.constant) facts.cost += costOfOperator(link.operator, link.left, link.right)
          this.expression(link.right)
        }
        break
      }
      case 'assign':
        if (node.operator) facts.cost += costOfOperator(node.operator, node.target, node.value)
        this.expression(node.value)
        this.write(node.target)
        break
      case 'step':
        facts.cost += node.type.size
        this.write(node.target)
        break
      case 'conditional':
        facts.cost += 2 * node.type.size
        for (const part of [node.condition, node.whenTrue, node.whenFalse]) this.expression(part)
        break
      case 'sequence':
        for (const item of node.items) this.expression(item)
        break
      case 'construct':
        for (const arg of node.args) this.expression(arg)
        break
      case 'call':
        this.call(node.callee, node.args)
        break
      case 'builtin':
        this.builtin(node)
    }
    this.depth--
    if (this.varyingReads > varyingReads) return false
    this.uniformCost = uniformCost + facts.cost - cost
    return true
  }

  private call(callee: Func, args: Expression[]): void {
    const { facts } = this
    const other = this.plan.functions.get(callee)!
    args.forEach((arg, i) => {
      const { direction, type } = callee.parameters[i]
      if (direction === 'out' || direction === 'inout') this.write(arg)
      else if (this.expression(arg)) other.passedUniform += type.size
      other.passed += type.size
      if (!other.inlined) facts.cost += type.size
    })
    facts.cost += other.inlined ? other.cost : CALL_COST + callee.returns.size
    if (other.inlined) this.reach(this.depth + other.depth + 1)
    facts.needsEntry ||= other.needsEntry
    if (other.globals.size || !other.inlined) this.varyingReads++
    for (const variable of other.globals) facts.globals.add(variable)
    for (const variable of other.writes) this.assign(variable)
  }

  private builtin(node: BuiltinCall): void {
    const firstOut = firstOutArgument(node.name)
    this.facts.cost += costOfBuiltin(node)
    this.facts.needsEntry ||= needsEntry(node.name)
    node.args.forEach((arg, i) => (i < firstOut ? this.expression(arg) : this.write(arg)))
  }

  private read(variable: Variable): void {
    const { storage } = variable
    if (storage === 'in' || storage === 'out' || storage === 'global') {
      if (!this.plan.constants.has(variable)) this.facts.globals.add(variable)
      this.place(variable)
    }
    const loop = this.loopCountedBy(variable)
    if (loop) loop.budget = Math.max(loop.budget, BUDGETS.unrollWithGain)
    else if (
      storage !== 'uniform' &&
      !this.uniformLocals.has(variable) &&
      !this.plan.constants.has(variable)
    ) {
      this.varyingReads++
    }
  }

  private loopCountedBy(variable: Variable): OpenLoop | undefined {
    return variable.written ? this.loops.find(({ counter }) => counter?.variable === variable) : undefined
  }

  private write(target: Expression): void {
    this.expression(target)
    const root = baseOf(target)
    if (root.kind === 'variable') this.assign(root.variable)
  }

  private assign(variable: Variable): void {
    if (variable.storage !== 'local') this.facts.writes.add(variable)
    this.loops.at(-1)?.assigned.add(variable)
  }

  /** A long array goes to memory, unless its index will be a constant once the loops around it are unrolled. */
  private changingIndex({ base, index, type }: Index): void {
    const root = baseOf(base)
    const variable = root.kind === 'variable' ? root.variable : undefined
    const storage = variable?.storage
    const isAddressed = storage === 'uniform' || storage === 'buffer' || storage === 'shared'
    if ((isAddressed && !type.opaques) || root.kind === 'constant') return void (this.facts.cost += type.size)

    const counted = new Set<OpenLoop>()
    const isCounted = (one: Variable, reach: number): boolean => {
      const loop = this.loopCountedBy(one)
      if (loop) return !!counted.add(loop)
      const value = one.written ? undefined : this.initializers.get(one)
      return value ? reach > 0 && dependsOnlyOn(value, isCounted, reach - 1) : this.plan.constants.has(one)
    }
    const isLong = base.type.length > (this.optimize ? BUDGETS.selectedVariable : 4)
    if (dependsOnlyOn(index, isCounted)) {
      for (const loop of counted) {
        loop.budget = BUDGETS.unrollIndexed
        if (variable && isLong) loop.arrays.push(variable)
      }
    } else {
      this.facts.cost += type.size * (isLong ? 2 : 2 * base.type.length)
      if (variable && isLong) this.spill(variable)
    }
  }

  private spill(variable: Variable): void {
    const isPrivate = variable.storage === 'local' || variable.storage === 'global'
    const { constants, inMemory } = this.plan
    if (isPrivate && !variable.type.opaques && !constants.has(variable)) inMemory.add(variable)
  }

  private reach(depth: number): void {
    if (depth > this.facts.depth) this.facts.depth = depth
  }
}

function costOfOperator(
  operator: Binary['operator'],
  { type: left }: Expression,
  { type: right }: Expression,
): number {
  const size = Math.max(left.size, right.size)
  const isProduct = operator === '*' && left.size > 1 && right.size > 1 && left.columns + right.columns > 2
  if (isProduct) return 2 * left.size * right.columns
  return left.scalar !== 'float' && (operator === '/' || operator === '%') ? 6 * size : size
}
