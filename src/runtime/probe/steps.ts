// From a pixel's log to a tree of calls and loops, with long loops abridged as they are read.
import type { Instrumented, Site } from '../../ir/probe.ts'
import { faultIn, readValue, type Value } from './values.ts'

export interface Place {
  file: string
  line: number
  column: number
}

export type Step = Place &
  (
    | ({ kind: 'set'; name: string } & Value)
    /** What an `if` tested, or a `switch` chose by. */
    | ({ kind: 'if' | 'switch' } & Value)
    | { kind: 'return' | 'break' | 'continue' | 'discard'; result?: Value }
    | { kind: 'call'; name: string; arguments: Value[]; result?: Value; steps: Step[] }
    /** `count` includes the rounds that are left out. */
    | { kind: 'loop'; count: number; rounds: Round[] }
    | ({ kind: 'fault' } & Operation)
  )

export interface Round {
  /** From 1. */
  round: number
  steps: Step[]
}

interface Operation {
  made: 'NaN' | 'infinity'
  /** An operator, a built-in function, 'constant', or the name of the uniform that brought it in. */
  operation: string
  /** Missing for a constant and for a uniform. */
  operands?: Value[]
  result: Value
}

/** A call, or one round of a loop. */
export type Frame = Place & ({ function: string } | { round: number })

export interface Fault extends Place, Operation {
  /** The source line. */
  text: string
  /** What it happened in, innermost first. */
  within: Frame[]
}

export interface Trace {
  steps: Step[]
  /** The uniforms and inputs that the pixel read, in that order. */
  reads: (Place & Value)[]
  firstNaN?: Fault
  firstInfinity?: Fault
  /** The calls and rounds that the steps end in, innermost first. */
  endsWithin: Frame[]
}

type Call = Extract<Step, { kind: 'call' }>
type Loop = Extract<Step, { kind: 'loop' }>

/** How many rounds are kept at each end of a loop that is abridged. */
const ENDS = 2

export function readTrace(log: Int32Array, tables: Instrumented, maxRounds: number): Trace {
  const reader = new TraceReader(tables, maxRounds)
  let at = 0
  const next = (): number => log[at++]
  while (at < log.length) {
    const site = tables.sites[next()]
    const values = site.values.map((value) => readValue(value, next))
    // A log that is full may end in the middle of an entry.
    if (at <= log.length) reader.add(site, values)
  }
  return { ...reader.trace, endsWithin: reader.frames() }
}

class TraceReader {
  readonly trace: Omit<Trace, 'endsWithin'> = { steps: [], reads: [] }
  private readonly open: (Call | Loop)[] = []
  private readonly namesRead = new Set<string>()
  /** The rounds in which a first fault was made, which are never left out. */
  private readonly telling = new Set<Round>()
  private readonly lines: Instrumented['lines']
  private readonly maxRounds: number

  constructor({ lines }: Instrumented, maxRounds: number) {
    this.lines = lines
    this.maxRounds = maxRounds
  }

  add(site: Site, values: Value[]): void {
    const { open } = this
    const { name, column } = site
    const { file, line } = this.lines[site.line]
    const [first, ...rest] = values
    switch (site.kind) {
      case 'set':
        return this.append({ kind: 'set', file, line, column, name: withIndices(name, rest), ...first })
      case 'read':
        return this.read(site, { file, line, column, name: withIndices(name, rest), ...first })
      case 'operation':
        return this.fault(site, {
          operation: name,
          ...(rest.length > 0 && { operands: rest }),
          result: first,
        })
      case 'condition':
        return this.append({ kind: name as 'if' | 'switch', file, line, column, ...first })
      case 'jump':
        return this.append({ kind: name as 'return', file, line, column, ...(first && { result: first }) })
      case 'call':
        return this.enter({ kind: 'call', file, line, column, name, arguments: values, steps: [] })
      case 'returned': {
        // A `return` leaves the loops that it is in.
        const [call] = open.splice(open.findLastIndex(({ kind }) => kind === 'call'))
        if (first) (call as Call).result = first
        return
      }
      case 'loop':
        return this.enter({ kind: 'loop', file, line, column, count: 0, rounds: [] })
      case 'round':
        return this.beginRound(open.at(-1) as Loop)
      case 'leftLoop':
        open.pop()
    }
  }

  frames(): Frame[] {
    return this.open.filter(hasBegun).map(frameOf).reverse()
  }

  /** What a loop's first test does comes before any round, so it goes ahead of the loop. */
  private append(step: Step): void {
    const inner = this.open.at(-1)
    const owner = this.open.findLast(hasBegun)
    const { steps } = owner?.kind === 'loop' ? owner.rounds.at(-1)! : (owner ?? this.trace)
    if (inner === owner) steps.push(step)
    else steps.splice(-1, 0, step)
  }

  private enter(step: Call | Loop): void {
    this.append(step)
    this.open.push(step)
  }

  private beginRound(loop: Loop): void {
    loop.rounds.push({ round: ++loop.count, steps: [] })
    if (loop.count <= this.maxRounds) return
    const isKept = (one: Round): boolean =>
      one.round <= ENDS || one.round > loop.count - ENDS || this.telling.has(one)
    loop.rounds = loop.rounds.filter(isKept)
  }

  private read(site: Site, read: Place & Value & { name: string }): void {
    const { name, type, value } = read
    if (this.namesRead.has(name)) return
    this.namesRead.add(name)
    this.trace.reads.push(read)
    if (faultIn(read)) this.fault(site, { operation: name, result: { type, value } })
  }

  private fault({ line: index, column }: Site, what: Omit<Operation, 'made'>): void {
    const { file, line, text } = this.lines[index]
    const fault = { file, line, column, made: faultIn(what.result)!, ...what }
    this.append({ kind: 'fault', ...fault })
    const key = fault.made === 'NaN' ? 'firstNaN' : 'firstInfinity'
    if (this.trace[key]) return
    for (const one of this.open) if (one.kind === 'loop' && one.count) this.telling.add(one.rounds.at(-1)!)
    this.trace[key] = { ...fault, text, within: this.frames() }
  }
}

const hasBegun = (step: Call | Loop): boolean => step.kind === 'call' || step.count > 0

function frameOf(step: Call | Loop): Frame {
  const { file, line, column } = step
  return { file, line, column, ...(step.kind === 'call' ? { function: step.name } : { round: step.count }) }
}

function withIndices(name: string, indices: Value[]): string {
  let next = 0
  return indices.length ? name.replaceAll('[]', () => `[${indices[next++].value}]`) : name
}
