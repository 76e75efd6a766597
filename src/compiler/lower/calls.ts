// Calls of the shader's own functions: inlined where the plan says so, and through transfer registers elsewhere.
import type { Inst } from '../../ir/ir.ts'
import { mapList, times } from '../../ir/lists.ts'
import * as Op from '../../ir/opcodes.ts'
import { baseOf, type Call, type Expression, type Func, type Variable } from '../check/tree.ts'
import { createContext, type Context, type Unit } from './context.ts'
import { evaluate, locate, storeOut } from './expressions.ts'
import { hold, type Reference } from './references.ts'
import { lowerFunctionBody } from './statements.ts'
import { dependsOnlyOn } from './syntax.ts'
import { widthOf } from './values.ts'
import { declare, referenceTo } from './variables.ts'

const isInput = (parameter: Variable): boolean => parameter.direction !== 'out'
const isOutput = (parameter: Variable): boolean =>
  parameter.direction === 'out' || parameter.direction === 'inout'

export function call(c: Context, node: Call): Inst[] {
  const { callee, args } = node
  const { parameters } = callee
  const { inlined } = c.unit.plan.functions.get(callee)!
  const shared = mapList(parameters, (_, i) => inlined && canShare(c, node, i))
  const references: Reference[] = []
  const inputs = mapList(parameters, (parameter, i) => {
    if (!shared[i] && !isOutput(parameter)) return evaluate(c, args[i])
    references[i] = locate(c, args[i])
    return !shared[i] && isInput(parameter) ? references[i].load() : undefined
  })

  c.unit.observer?.called(c, node, inputs)
  let result: Inst[]
  let outputs: Inst[][] = []
  if (inlined) {
    parameters.forEach((parameter, i) => {
      if (shared[i]) c.bindings.set(parameter, references[i])
      else declare(c, parameter, inputs[i])
    })
    result = lowerFunctionBody(c, callee)
    outputs = mapList(parameters, (one, i) => (isOutput(one) && !shared[i] ? referenceTo(c, one).load() : []))
  } else [result, ...outputs] = transfer(c, callee, inputs)

  c.b.position = node.at
  c.unit.observer?.returned(c, node, result)
  parameters.forEach((parameter, i) => {
    if (isOutput(parameter) && !shared[i]) storeOut(c, args[i], references[i], parameter.type, outputs[i])
  })
  return result
}

/** Whether an inlined function can use an array where it lies in memory, because no copy could be told from it. */
function canShare(c: Context, { callee, args }: Call, index: number): boolean {
  const parameter = callee.parameters[index]
  if (parameter.type.scalar || parameter.direction === 'out') return false
  const isChanged = parameter.written || isOutput(parameter)
  const root = baseOf(args[index])
  if (root.kind === 'constant') return !isChanged
  if (root.kind !== 'variable') return false
  const { variable } = root
  if (variable.storage === 'uniform' || c.unit.plan.constants.has(variable)) return !isChanged
  if (variable.storage !== 'local' || !c.unit.plan.inMemory.has(variable)) return false
  // A parameter may itself stand for the same memory as another argument.
  const mayOverlap = (other: Expression): boolean => {
    const base = baseOf(other)
    if (base.kind !== 'variable') return false
    return (
      base.variable === variable || (!!variable.direction && !!base.variable.direction && !other.type.scalar)
    )
  }
  const isApart = args.every(
    (other, i) => i === index || (!mayOverlap(other) && dependsOnlyOn(other, () => true)),
  )
  return isApart && (!isChanged || isOutput(parameter))
}

/**
 * A real call passes its inputs and then the global cells that the function uses. It gets back the result,
 * the outputs and the global cells that the function writes. Gives the result, then a list for each parameter.
 */
function transfer(c: Context, callee: Func, inputs: (Inst[] | undefined)[]): Inst[][] {
  const { b, unit } = c
  const { used, written } = globalsOf(unit, callee)
  const passes = pass(c, [...inputs, ...mapList(used, (variable) => referenceTo(c, variable).load())])
  unit.calls.add(callee, { call: b.emit(Op.Call, 0), passes })
  const take = taker(c)
  const result = take(callee.returns)
  const outputs = mapList(callee.parameters, (parameter) => (isOutput(parameter) ? take(parameter.type) : []))
  for (const variable of written) referenceTo(c, variable).store(take(variable.type))
  return [result, ...outputs]
}

/** The other side of `transfer`. */
export function lowerRealFunction(unit: Unit, func: Func): Inst[] {
  const c = createContext(unit)
  c.b.position = func.at
  const { used, written } = globalsOf(unit, func)
  const take = taker(c, Op.Take, unit.calls.receive(c.b, func))
  const inputs = takeInputs(func, take)
  for (const variable of used) c.bindings.set(variable, hold(c, variable.type, take(variable.type)))
  const outputs = runFunction(c, func, inputs)
  pass(c, [...outputs, ...mapList(written, (variable) => referenceTo(c, variable).load())])
  return c.b.body
}

type Take = (type: Variable['type']) => Inst[]

export const takeInputs = (func: Func, take: Take): (Inst[] | undefined)[] =>
  mapList(func.parameters, (parameter) => (isInput(parameter) ? take(parameter.type) : undefined))

/** Gives the result, then the values of the `out` and `inout` parameters. */
export function runFunction(c: Context, func: Func, inputs: (Inst[] | undefined)[]): Inst[][] {
  func.parameters.forEach((parameter, i) => declare(c, parameter, inputs[i]))
  const result = lowerFunctionBody(c, func)
  return [
    result,
    ...mapList(func.parameters.filter(isOutput), (parameter) => referenceTo(c, parameter).load()),
  ]
}

/** Reads consecutive transfer registers, or input slots. `given` stands in for some. */
export function taker({ b }: Context, op = Op.Take, given: (Inst | undefined)[] = []): Take {
  let next = 0
  return (type) => times(widthOf(type), () => given[next++] ?? b.emit(op, next - 1))
}

/** Writes consecutive transfer registers, or output slots. */
export function pass({ b }: Context, lists: (Inst[] | undefined)[], op = Op.Pass): Inst[] {
  const written: Inst[] = []
  for (const values of lists)
    for (const value of values ?? []) written.push(b.add(op, [value], written.length))
  return written
}

function globalsOf({ plan }: Unit, func: Func): { used: Variable[]; written: Variable[] } {
  const { globals, writes } = plan.functions.get(func)!
  const used = [...globals].filter((variable) => !plan.inMemory.has(variable))
  return { used, written: used.filter((variable) => writes.has(variable)) }
}
