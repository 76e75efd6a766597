// Decides where each variable lives: in a cell, in memory, or nowhere because it is constant.
import { isConstant } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import type { Variable } from '../check/tree.ts'
import type { Context } from './context.ts'
import type { Cell } from './flow.ts'
import { ConstantReference, MemoryReference, privateReference } from './memory.ts'
import { CellReference, hold, type Reference } from './references.ts'
import { fromBits, scalarsOf, widthOf } from './values.ts'

/** Starts a variable's life. Without values it is zero. */
export function declare(c: Context, variable: Variable, values: Inst[] | undefined): void {
  const { type } = variable
  let reference: Reference
  if (!c.unit.plan.inMemory.has(variable)) reference = hold(c, type, values ?? c.b.zeros(widthOf(type)))
  else if (variable.storage === 'local' && !variable.written && values?.every(isConstant)) {
    const numbers = scalarsOf(type).map((scalar, i) => fromBits(values[i].imm, scalar))
    reference = new ConstantReference(c, type, numbers)
  } else {
    const memory = (reference = privateReference(c, variable))
    if (values) memory.store(values)
    else memory.clear()
  }
  c.bindings.set(variable, reference)
}

/** Those in cells have been declared. The rest are found on first use. */
export function referenceTo(c: Context, variable: Variable): Reference {
  let reference = c.bindings.get(variable)
  if (reference) return reference
  const place = c.unit.places.get(variable)
  const constant = c.unit.plan.constants.get(variable)
  if (constant) reference = new ConstantReference(c, variable.type, constant)
  else reference = place ? MemoryReference.of(c, variable, place) : privateReference(c, variable)
  c.bindings.set(variable, reference)
  return reference
}

/** The cells of those variables that are in one. */
export function cellsOf(c: Context, variables: Iterable<Variable>): Cell[] {
  const cells: Cell[] = []
  for (const variable of variables) {
    const reference = c.bindings.get(variable)
    if (reference instanceof CellReference) cells.push(reference.cell)
  }
  return cells
}
