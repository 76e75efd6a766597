import { ATOMICS, type Inst } from '../../../ir/ir.ts'
import { mapList } from '../../../ir/lists.ts'
import * as Op from '../../../ir/opcodes.ts'
import type { BuiltinCall, Expression } from '../../check/tree.ts'
import type { Context } from '../context.ts'
import { evaluate, locate } from '../expressions.ts'
import { counterAddress, dispatch, handlesOf } from '../handles.ts'
import type { MemoryReference } from '../memory.ts'
import type { Special } from './kinds.ts'

/** What `Atomic` and `IMAGE_ATOMIC` take. */
export type AtomicOperands = [kind: Inst, value: Inst, comparand: Inst]

const OPERATIONS = ['Add', 'Subtract', 'And', 'Or', 'Xor', 'Exchange', 'CompSwap', 'Min', 'Max']

/** `operation` is the end of the function's name, and `data` its last arguments. */
export function atomicOperands(c: Context, operation: string, data: Expression[]): AtomicOperands {
  const { b } = c
  const values = mapList(data, (arg) => evaluate(c, arg)[0])
  const kind = (name: string): Inst => b.int(ATOMICS.indexOf(name as (typeof ATOMICS)[number]))
  if (operation === 'CompSwap') return [kind('compareExchange'), values[1], values[0]]
  if (operation === 'Subtract') return [kind('add'), b.isub(0, values[0]), b.int(0)]
  const prefix = operation !== 'Min' && operation !== 'Max' ? '' : data[0].type.scalar === 'int' ? 'i' : 'u'
  return [kind(prefix + operation.toLowerCase()), values[0], b.int(0)]
}

function onMemory(operation: string): Special {
  return (c, { args: [target, ...data] }) =>
    (locate(c, target) as MemoryReference).atomic(atomicOperands(c, operation, data))
}

/** Reads the counter where there are no operands. */
function onCounter(c: Context, { args: [counter] }: BuiltinCall, operands: () => Inst[]): Inst[] {
  const { b } = c
  const [handle] = evaluate(c, counter)
  const rest = operands()
  return dispatch(
    c,
    1,
    handle,
    () => handlesOf(c, counter.type),
    (chosen) => {
      const { space, offset } = counterAddress(chosen)
      return [b.emit(rest.length ? Op.Atomic : Op.Read, space, 0, offset, ...rest)]
    },
  )
}

const adding = ({ b }: Context, amount: number): Inst[] => [
  b.int(ATOMICS.indexOf('add')),
  b.int(amount),
  b.int(0),
]

function defineAtomics(): Record<string, Special> {
  const all: Record<string, Special> = {
    atomicCounter: (c, node) => onCounter(c, node, () => []),
    atomicCounterIncrement: (c, node) => onCounter(c, node, () => adding(c, 1)),
    // Alone among these, it gives the new value.
    atomicCounterDecrement: (c, node) =>
      mapList(
        onCounter(c, node, () => adding(c, -1)),
        (old) => c.b.isub(old, 1),
      ),
  }
  for (const operation of OPERATIONS) {
    all[`atomic${operation}`] = onMemory(operation)
    all[`atomicCounter${operation}`] = (c, node) =>
      onCounter(c, node, () => atomicOperands(c, operation, node.args.slice(1)))
  }
  return all
}

export const ATOMIC = /* @__PURE__ */ defineAtomics()
