// From the typed tree to a finished module's code.
import { removeDeadCode } from '../../ir/dead-code.ts'
import { encode, formatOf } from '../../ir/encode.ts'
import type { Inst, Program as Ir } from '../../ir/ir.ts'
import type { Func, Program } from '../check/tree.ts'
import { makeBranches } from '../optimize/branch.ts'
import { carryEarly } from '../optimize/carry.ts'
import { unnestChains } from '../optimize/chains.ts'
import { coalescePhis } from '../optimize/coalesce.ts'
import { memoize } from '../optimize/memoize.ts'
import { createPrune } from '../optimize/prune/index.ts'
import { sink } from '../optimize/sink.ts'
import { tabulate } from '../optimize/tabulate.ts'
import type { Layout, Usage } from '../reflect/layout.ts'
import { lowerRealFunction } from './calls.ts'
import { createUnit } from './context.ts'
import { lowerEntry, planEntry } from './entry.ts'
import type { Observer } from './observer.ts'
import { findUsage } from './usage.ts'

export { evaluateConstant } from './constant.ts'

export interface LowerOptions {
  /** False keeps every call, loop and branch, and applies no rewrites. Default true. */
  optimize?: boolean
  /** Makes a module of this function, with the inputs and outputs of its `Signature`, in place of `main`. */
  entry?: Func
  /** Adds the probe's code. */
  observer?: Observer
  /** Sees the body of each function after each pass. */
  afterPass?: (pass: string, body: Inst[]) => void
}

export interface Lowered {
  code: string
  /** The oldest format that holds it. */
  format: number
  used: Usage
  /** What `code` encodes, with source positions. */
  ir: Ir
}

/** It changes one function's body, and may add to the module's constants. */
type Pass = (body: Inst[], constants: number[]) => void

/** The rest of the optimizer works while the code is built. */
const PASSES: Pass[] = [removeDeadCode, tabulate, makeBranches, sink, coalescePhis]

/** These gain by what neighbouring pixels have in common. The probe runs one quad at a time, and so has no use for bounds. */
const passesForPixels = (prunes: boolean): Pass[] => (prunes ? [createPrune(), memoize] : [memoize])

export function lower(program: Program, layout: Layout, options: LowerOptions = {}): Lowered {
  const { optimize = true, observer, afterPass } = options
  const { entry, plan } = planEntry(program, options.entry ?? program.main!, optimize)
  const unit = createUnit(options.entry ? 'compute' : program.stage, layout.places, plan, optimize, observer)

  const passes: Pass[] = !optimize
    ? [removeDeadCode]
    : [...PASSES, ...(unit.stage === 'fragment' ? passesForPixels(!observer) : []), unnestChains, carryEarly]
  const functions: Inst[][] = []
  const finish = (body: Inst[]): void => {
    afterPass?.('lower', body)
    for (const pass of passes) {
      pass(body, unit.constants)
      afterPass?.(pass.name, body)
    }
    if (optimize) unit.calls.inspect(body)
    functions.push(body)
  }
  finish(lowerEntry(unit, entry, !options.entry))
  // Callers come first, so a function's calls are all known by its turn.
  for (const func of [...plan.functions.keys()].reverse())
    if (unit.calls.link(func, functions.length)) finish(lowerRealFunction(unit, func))
  for (const body of functions) {
    unit.calls.send(body)
    afterPass?.('send', body)
  }

  const ir = {
    functions,
    constants: unit.constants,
    privateBytes: unit.privateBytes,
    sharedBytes: layout.sharedBytes,
  }
  return { code: encode(ir), format: formatOf(ir), used: findUsage(ir, unit.reaches), ir }
}
