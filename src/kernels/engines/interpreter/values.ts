// Where the interpreter keeps a function's values, and the steps that work them out.
// A value fills only the lanes in which it may differ, and is spread over the others if something reads it there.
import { floatToBits, PER_COLUMN, PER_LANE, PER_QUAD, PER_ROW, tableFor, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { BATCH_QUADS, BATCH_SIDE, domainOf } from '../../batch.ts'
import { lacksOp } from '../../engine.ts'
import { Lifetimes } from '../../schedule/lifetimes.ts'
import * as own from './ops.ts'
import { firstQuads, running } from './quads.ts'
import { LANES } from './registers.ts'
import { createStep, type Step } from './steps.ts'

/** As a domain: all quads, whether or not they are running. */
const WHOLE_BATCH = 4
/** By domain. Steps by column and by row both use the first few quads. */
const QUADS = [
  firstQuads(1),
  firstQuads(BATCH_SIDE),
  firstQuads(BATCH_SIDE),
  running,
  firstQuads(BATCH_QUADS),
]

/** The registers that a kernel's functions share. */
export interface RegisterFile {
  take: (count: number) => number
  /** The register of a leaf, or with `Op.Pass` a transfer register. */
  shared: (op: number, imm: number) => number
}

export class Values {
  readonly #file: RegisterFile
  readonly #steps: Step[]
  readonly #lifetimes: Lifetimes
  readonly #registers: Int32Array
  /** By value, the union of the shapes in which it is read. */
  readonly #reads: Int32Array

  constructor(body: Inst[], file: RegisterFile, steps: Step[]) {
    this.#file = file
    this.#steps = steps
    this.#lifetimes = new Lifetimes(body, ({ op, args }) => op === Op.Get && args[1]?.op !== Op.Memo)
    const { all } = this.#lifetimes
    // A memo's result is read here in the shape that it was made in.
    for (const inst of all) if (inst.op === Op.Get) inst.shape = inst.args[0].shape
    this.#registers = this.#lifetimes.assignPlaces((value) => (isByRow(value) ? 2 : 1), file.take)
    this.#reads = tableFor(all)
    for (const inst of all) {
      inst.args.forEach((arg, i) => {
        if (i !== uniformTermOf(inst)) this.#reads[arg.index] |= domainOf(inst) | lanesRead(inst, i)
      })
    }
  }

  /** The register in which steps of a domain find a value. */
  registerOf(value: Inst, domain = 0): number {
    if (!value.index) return this.#file.shared(value.op, value.imm)
    if (this.#lifetimes.isInline(value)) return this.registerOf(value.args[0], domain)
    return this.#registers[value.index] + (domain === PER_QUAD && isByRow(value) ? LANES : 0)
  }

  /** Adds the steps of an op that does not branch. */
  add(inst: Inst): void {
    const isDeclaration = inst.op === Op.Var && !inst.args.length
    if (!isDeclaration && !this.#lifetimes.isInline(inst)) this.#compute(inst)
    this.#spread(inst)
  }

  #compute(inst: Inst): void {
    const { op, imm, args } = inst
    const { shared } = this.#file
    const domain = domainOf(inst)
    const operands = args.map((arg) => this.registerOf(arg, domain))
    const result = this.registerOf(inst)
    const wide = widthOf(inst)
    const uniform = uniformTermOf(inst)
    if (op === Op.Memo) this.#steps.push(createStep(own.findLeaders(operands), [result], running))
    else if (uniform >= 0) {
      // Adding -0 and multiplying by 1 change no bit.
      const float = (value: number): number => shared(Op.Const, floatToBits(value))
      const sign = op === Op.FSub ? -1 : 1
      const terms =
        op === Op.FMul ? [operands[uniform], float(-0)] : [float(uniform ? 1 : sign), operands[uniform]]
      this.#apply(own.linear, domain, [result, operands[1 - uniform], ...terms], wide, uniform ? sign : 1)
    } else {
      const follows = op === Op.Get && args[1]?.op === Op.Memo && domain === PER_QUAD
      const how = follows ? own.followLeader : (own.INTERPRETED[op] ?? lacksOp('interpreter', op))
      if (op === Op.Take) operands.push(shared(Op.Pass, imm))
      if (op !== Op.Set) operands.unshift(op === Op.Pass ? shared(op, imm) : result)
      this.#apply(how, domain, operands, how.wholeArguments === undefined ? wide : 0, imm)
    }
  }

  #spread(value: Inst): void {
    const { shape } = value
    const read = this.#reads[value.index]
    const source = this.registerOf(value)
    if (read & ~shape & PER_LANE) this.#apply(own.splat, shape & PER_QUAD, [source], 0)
    if (!(read & ~shape & PER_QUAD)) return
    const how = shape & PER_COLUMN ? own.spreadColumns : shape & PER_ROW ? own.spreadRows : own.spreadFirst
    // Steps by column or by row read a uniform value in the first quads, whether or not those are running.
    const domain = shape & PER_QUAD ? PER_QUAD : WHOLE_BATCH
    this.#apply(how, domain, [this.registerOf(value, PER_QUAD)], read & PER_LANE, source)
  }

  #apply({ runs }: own.InterpretedOp, domain: number, operands: number[], wide: number, imm = 0): void {
    this.#steps.push(createStep(runs[domain ? 1 : 0], operands, QUADS[domain], wide, imm))
  }
}

/** A value by row has two registers: one with its rows side by side, and one for steps by quad. */
const isByRow = ({ shape }: Inst): boolean => (shape & PER_QUAD) === PER_ROW

/** Which argument of a sum, a difference or a product is the same in all lanes, or else -1. */
function uniformTermOf({ op, args, shape }: Inst): number {
  const isLinear = op === Op.FAdd || op === Op.FSub || op === Op.FMul
  return isLinear && shape & PER_QUAD ? args.findIndex((arg) => !arg.shape) : -1
}

/** `PER_LANE` if an op runs for each lane, and 0 if only for the first of each quad. */
function widthOf({ op, args, shape }: Inst): number {
  if (op === Op.Pass || op === Op.Memo || op === Op.Focus) return PER_LANE
  return (op === Op.Set ? args[0].shape : shape) & PER_LANE
}

/** `PER_LANE` if an op reads every lane of an argument. */
function lanesRead(inst: Inst, argument: number): number {
  const whole = own.INTERPRETED[inst.op]?.wholeArguments
  return whole === undefined ? widthOf(inst) : argument < whole ? PER_LANE : 0
}
