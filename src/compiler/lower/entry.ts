// The entry point: it starts the global variables, runs a function and hands over the outputs.
import { createInst, type Inst } from '../../ir/ir.ts'
import { mapList, times } from '../../ir/lists.ts'
import * as Op from '../../ir/opcodes.ts'
import type { Func, Program, Statement, Variable } from '../check/tree.ts'
import { VOID, type Type } from '../check/types.ts'
import { CompileError } from '../diagnostic.ts'
import { assumeRange } from '../optimize/ranges.ts'
import { pass, runFunction, takeInputs, taker } from './calls.ts'
import { createContext, type Context, type Unit } from './context.ts'
import { findConstantGlobals, makePlan, type Plan } from './plan.ts'
import { hold } from './references.ts'
import { eachExpression } from './syntax.ts'
import { offsetOf, widthOf } from './values.ts'
import { declare, referenceTo } from './variables.ts'

/** Above any coordinate of a pixel. */
const MAX_COORDINATE = 2 ** 22

/** Plans a copy of `func` that first runs the initialisers of the global variables: all, or those that it needs. */
export function planEntry(program: Program, func: Func, optimize: boolean): { entry: Func; plan: Plan } {
  const constants = findConstantGlobals(program)
  for (let globals = func === program.main ? program.globals : []; ;) {
    const entry = withInitializers(
      func,
      globals.filter((variable) => !constants.has(variable)),
    )
    const plan = makePlan(program, entry, constants, optimize)
    if (func === program.main) return { entry, plan }
    const named = plan.functions.get(entry)!.globals
    const needed = program.globals.filter((variable) => named.has(variable) || plan.inMemory.has(variable))
    const port = needed.find(({ storage }) => storage !== 'global')
    if (port)
      throw new CompileError(
        'limit',
        `it uses \`${port.name || port.type.name}\`, which only a shader stage has`,
        func.at,
      )
    if (needed.length === globals.length) return { entry, plan }
    globals = needed
  }
}

function withInitializers(func: Func, globals: Variable[]): Func {
  const body: Statement[] = []
  const callees = new Set(func.callees)
  for (const variable of globals) {
    const { initializer: value, type, at } = variable
    if (variable.storage !== 'global' || !value) continue
    const target = { kind: 'variable', variable, type, at, constant: false } as const
    const expression = {
      kind: 'assign',
      operator: undefined,
      target,
      value,
      type: VOID,
      at,
      constant: false,
    } as const
    body.push({ kind: 'expression', at, expression })
    eachExpression(value, (node) => node.kind === 'call' && callees.add(node.callee))
  }
  return { ...func, body: body.concat(func.body), callees: [...callees] }
}

export function slotsOf(c: Context, variable: Variable): number[] {
  return (c.unit.places.get(variable) as { slots: number[] }).slots
}

/** Gives a stage's `main` its inputs and outputs. Any other function gets those of its `Signature`. */
export function lowerEntry(unit: Unit, func: Func, isMain: boolean): Inst[] {
  const c = createContext(unit)
  const { b } = c
  b.position = func.at
  /** A zero that can be told from one that the shader wrote. */
  const unwritten = createInst(Op.Const)
  for (const variable of new Set([
    ...unit.plan.functions.get(func)!.globals,
    ...[...unit.plan.inMemory].filter(({ storage }) => storage === 'global'),
    ...(isMain ? unit.plan.outputs : []),
  ])) {
    const { storage, type } = variable
    if (storage === 'global') declare(c, variable, undefined)
    else {
      const values = storage === 'in' ? readInput(c, variable) : times(type.size, () => unwritten)
      c.bindings.set(variable, hold(c, type, values))
    }
  }
  const results = runFunction(c, func, takeInputs(func, taker(c, Op.Input)))
  b.position = func.at
  if (!isMain) pass(c, results, Op.Output)
  else if (unit.stage !== 'geometry') writeOutputs(c, unwritten)
  return b.body
}

function readInput(c: Context, variable: Variable): Inst[] {
  const values = mapList(slotsOf(c, variable), (slot) => c.b.emit(Op.Input, slot))
  if (variable.name === 'gl_FragCoord')
    for (const value of values.slice(0, 2)) assumeRange(value, { low: 0, high: MAX_COORDINATE })
  return values
}

/** Leaves out the elements and members, such as those of `gl_FragData`, that are all `unwritten`. */
export function writeOutputs(c: Context, unwritten?: Inst): void {
  for (const variable of c.unit.plan.outputs) {
    const slots = slotsOf(c, variable)
    const values = referenceTo(c, variable).load()
    const write = (type: Type, start: number): void => {
      const part = values.slice(start, start + type.size)
      if (part.every((value) => value === unwritten)) return
      if (type.kind === 'struct')
        for (const member of type.members) write(member.type, start + offsetOf(member))
      else if (variable.builtin && type.kind === 'array') {
        for (let i = 0; i < type.length; i++) write(type.element!, start + i * widthOf(type.element!))
      } else part.forEach((value, i) => c.b.add(Op.Output, [value], slots[start + i]))
    }
    write(variable.type, 0)
  }
}
