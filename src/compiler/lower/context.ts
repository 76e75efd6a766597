import type { Inst } from '../../ir/ir.ts'
import type { Stage } from '../../ir/module.ts'
import type { Variable } from '../check/tree.ts'
import type { Layout } from '../reflect/layout.ts'
import { CallSites } from './call-sites.ts'
import { Emitter, type Meter } from './emitter.ts'
import { Flow, type Cell, type Target } from './flow.ts'
import type { Observer } from './observer.ts'
import type { Plan } from './plan.ts'
import type { Reference } from './references.ts'

/** What the functions of one module share. */
export interface Unit extends Meter {
  stage: Stage
  optimize: boolean
  places: Layout['places']
  plan: Plan
  /** The words of the `CONSTANTS` space, and the byte offset of each table in it. */
  constants: number[]
  tables: Map<number[], number>
  /** The byte offset of each variable in the `PRIVATE` space. */
  privates: Map<Variable, number>
  privateBytes: number
  /** Of the functions that are not inlined. */
  calls: CallSites
  /** How far past its fixed offset each memory op may reach, where its index changes. */
  reaches: Map<Inst, number>
  observer: Observer | undefined
}

/** The state of the IR function being built. */
export interface Context {
  unit: Unit
  b: Emitter
  flow: Flow
  bindings: Map<Variable, Reference>
  /** Where the innermost function, inlined or not, leaves its result. */
  result: Cell | undefined
  targets: Record<'return' | 'break' | 'continue', Target | undefined>
  /** How many times the enclosing unrolled loops repeat the code. */
  copies: number
}

export function createUnit(
  stage: Stage,
  places: Unit['places'],
  plan: Plan,
  optimize: boolean,
  observer?: Observer,
): Unit {
  return {
    work: 0,
    stage,
    optimize,
    places,
    plan,
    constants: [],
    tables: new Map(),
    privates: new Map(),
    privateBytes: 0,
    calls: new CallSites(),
    reaches: new Map(),
    observer,
  }
}

export function createContext(unit: Unit): Context {
  const b = new Emitter(unit, unit.optimize)
  return {
    unit,
    b,
    flow: new Flow(b),
    bindings: new Map(),
    result: undefined,
    targets: { return: undefined, break: undefined, continue: undefined },
    copies: 1,
  }
}
