import { Builder, isConstant } from '../../ir/builder.ts'
import { NO_ARGS, PER_LANE, type Inst } from '../../ir/ir.ts'
import { expandMath } from '../../ir/math.ts'
import * as Op from '../../ir/opcodes.ts'
import { OPS } from '../../ir/ops.ts'
import { isMath } from '../../ir/traits.ts'
import { CompileError } from '../diagnostic.ts'
import { rewrite } from '../optimize/rewrite.ts'
import { BUDGETS } from './budgets.ts'
import type { Chain } from './builtins/extremes.ts'

/** How much the functions of one module have built so far. */
export interface Meter {
  work: number
}

/**
 * The compiler's builder. It also folds the functions that stay whole, bounds the size of the code,
 * and gives a `shape` to every value that may not be uniform, as an estimate for the cost models.
 */
export class Emitter extends Builder {
  readonly optimize: boolean
  /** By result of `min` or `max`. */
  readonly chains = new Map<Inst, Chain>()
  private readonly meter: Meter

  constructor(meter: Meter, optimize: boolean) {
    super(optimize ? rewrite : undefined)
    this.optimize = optimize
    this.meter = meter
  }

  override add(op: number, args = NO_ARGS, imm = 0): Inst {
    this.charge(1)
    if (isMath(op) && isConstant(args[0])) return expandMath(this, op, args[0])
    const inst = super.add(op, args, imm)
    if (inst.args !== args) return inst
    if (op === Op.Input || op === Op.Interpolate || !OPS[op].isPure) inst.shape = PER_LANE
    else for (let i = 0; i < args.length; i++) inst.shape |= args[i].shape
    return inst
  }

  /** Whether a `Break` has ended the current body, so that what is added is dropped. */
  get unreachable(): boolean {
    return this.scope.ended
  }

  /** Counts work, in instructions, toward the module's limit. */
  charge(work: number): void {
    if ((this.meter.work += work) <= BUDGETS.instructions) return
    const limit = BUDGETS.instructions.toLocaleString('en')
    throw new CompileError('limit', `the shader needs more than ${limit} instructions`, this.position)
  }

  /** Whether what is built next may use the value. */
  sees({ scope }: Inst): boolean {
    return !scope || this.scopes[scope.depth] === scope
  }

  zeros(count: number): Inst[] {
    this.charge(count >> 4)
    const zeros: Inst[] = []
    for (const zero = this.int(0); zeros.length < count;) zeros.push(zero)
    return zeros
  }
}
