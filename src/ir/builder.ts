import { bitsToFloat, createInst, emptyList, floatToBits, NO_ARGS, type Inst, type Scope } from './ir.ts'
import * as Op from './opcodes.ts'
import { OPS, PRIMITIVES, type OpInfo } from './ops.ts'

/** A number stands for a constant: a float where the op reads a float, and integer bits anywhere else. */
export type Value = Inst | number

/** May give a simpler value for a primitive op. Constants are folded already, and stand last if it commutes. */
export type Rewrite = (b: Builder, op: number, args: Inst[]) => Inst | undefined

type PrimitiveMethods = Record<keyof typeof PRIMITIVES, (...args: Value[]) => Inst>

// oxlint-disable-next-line no-unsafe-declaration-merging -- the static block below defines them
export interface Builder extends PrimitiveMethods {}

/**
 * Builds one function. It has a method for each primitive, such as `b.fadd(x, 1.5)`.
 * As it goes, it folds constants, shares equal values and hoists them out of loops.
 */
// oxlint-disable-next-line typescript/no-unsafe-declaration-merging -- the methods are made from the table of primitives
export class Builder {
  readonly body = emptyList()
  /** Stamped on what is built next. */
  position = 0
  protected readonly scopes: Scope[] = [{ body: this.body, depth: 0, region: undefined, ended: false }]
  readonly #constants = new Map<number, Inst>()
  /** Pure instructions by hash. One whose hash is taken goes under the next that is free. */
  readonly #known = new Map<number, Inst>()
  readonly #rewrite: Rewrite | undefined

  static {
    for (const [name, { op, types }] of Object.entries(PRIMITIVES)) {
      this.prototype[name as keyof PrimitiveMethods] = function (this: Builder, ...args: Value[]): Inst {
        for (let i = 0; i < args.length; i++) args[i] = this.value(args[i], types[i + 1] === 'f')
        return this.add(op, args as Inst[])
      }
    }
  }

  constructor(rewrite?: Rewrite) {
    this.#rewrite = rewrite
  }

  int(bits: number): Inst {
    let constant = this.#constants.get((bits |= 0))
    if (!constant) this.#constants.set(bits, (constant = createInst(Op.Const, NO_ARGS, bits)))
    return constant
  }

  float(value: number): Inst {
    return this.int(floatToBits(value))
  }

  value(value: Value, isFloat = false): Inst {
    return typeof value !== 'number' ? value : isFloat ? this.float(value) : this.int(value)
  }

  /** Adds any op but a region, and keeps `args`. */
  add(op: number, args: Inst[] = NO_ARGS, imm = 0): Inst {
    // One offset that came as a float would make V8 box the field in every instruction.
    imm |= 0
    const info = OPS[op]
    const simpler = info.meaning && (this.#fold(info, args) ?? this.#rewrite?.(this, op, args))
    if (simpler) return simpler
    if (info.isPure) return this.#share(op, args, imm)
    const inst = this.#place(createInst(op, args, imm), this.scope)
    if (op === Op.Break) this.scope.ended = true
    return inst
  }

  /** Like `add`, for arguments that may be integers. */
  emit(op: number, imm: number, ...args: Value[]): Inst {
    for (let i = 0; i < args.length; i++) args[i] = this.value(args[i])
    return this.add(op, args as Inst[], imm)
  }

  variable(initial: Value = 0): Inst {
    return this.emit(Op.Var, 0, initial)
  }

  get(variable: Inst): Inst {
    return this.add(Op.Get, [variable])
  }

  set(variable: Inst, value: Value): void {
    this.emit(Op.Set, 0, variable, value)
  }

  load(address: Value, offset = 0): Inst {
    return this.emit(Op.Load, offset, address)
  }

  shuffle(pattern: number, a: Inst, b: Inst = a): Inst {
    return a === b && a.op === Op.Const ? a : this.add(Op.Shuffle, [a, b], pattern)
  }

  /** Starts a region, which `close` ends. */
  open(op: number, args: Inst[] = NO_ARGS, imm = 0): Inst {
    const region = createInst(op, args, imm, emptyList())
    region.position = this.position
    this.#enter(region, region.body!)
    return region
  }

  /** Moves on to the other side of the open `If`. */
  otherwise(): void {
    const region = this.scopes.pop()!.region!
    this.#enter(region, (region.orElse = emptyList()))
  }

  close(): void {
    // A region joins its parent only now, so whatever was hoisted out of it stands before it.
    const region = this.scopes.pop()!.region!
    region.scope = this.scope
    if (!this.scope.ended) this.scope.body.push(region)
  }

  region(op: number, build: (region: Inst) => void, args?: Inst[]): void {
    build(this.open(op, args))
    this.close()
  }

  block(build: (block: Inst) => void): void {
    this.region(Op.Block, build)
  }

  if(condition: Inst, then: () => void, otherwise?: () => void): void {
    if (condition.op === Op.Const) return (condition.imm ? then : otherwise)?.()
    this.open(Op.If, [condition])
    then()
    if (otherwise) {
      this.otherwise()
      otherwise()
    }
    this.close()
  }

  break(region: Inst, condition: Inst = this.int(-1)): void {
    this.if(condition, () => this.add(Op.Break, [region]))
  }

  /** Counts from `start` up to `end`, and runs at least once. */
  repeat(start: Value, end: Value, step: Value, build: (counter: Inst) => void): void {
    const counter = this.variable(start)
    const loop = this.open(Op.Loop, NO_ARGS, 1)
    const at = this.get(counter)
    build(at)
    const next = this.iadd(at, step)
    this.set(counter, next)
    this.break(loop, this.ilt(this.isub(end, 1), next))
    this.close()
  }

  get scope(): Scope {
    return this.scopes[this.scopes.length - 1]
  }

  #enter(region: Inst, body: Inst[]): void {
    this.scopes.push({ body, depth: this.scopes.length, region, ended: this.scope.ended })
  }

  #place(inst: Inst, scope: Scope): Inst {
    inst.position = this.position
    inst.scope = scope
    if (!scope.ended) scope.body.push(inst)
    return inst
  }

  /** Gives an equal instruction that is still visible, or else a new one, outside every loop that it can leave. */
  #share(op: number, args: Inst[], imm: number): Inst {
    const { scopes } = this
    let hash = op ^ Math.imul(imm, -0x61c8864f)
    let depth = 0
    for (let i = 0; i < args.length; i++) {
      const arg = args[i]
      hash = Math.imul(hash, 0x01000193) ^ arg.id
      if (arg.scope && arg.scope.depth > depth) depth = arg.scope.depth
    }
    hash = Math.imul(hash, -0x61c8864f) >>> 3
    let old = this.#known.get(hash)
    while (old && !isSame(old, op, args, imm)) old = this.#known.get(++hash)
    if (old && (!old.scope || scopes[old.scope.depth] === old.scope)) return old

    const inst = createInst(op, args, imm)
    this.#known.set(hash, inst)
    if (OPS[op].isLeaf) return inst
    while (depth + 1 < scopes.length && scopes[depth + 1].region!.op !== Op.Loop) depth++
    return this.#place(inst, scopes[depth])
  }

  #fold(info: OpInfo, args: Inst[]): Inst | undefined {
    if (isConstant(args[0]) && args.every(isConstant)) return this.int(evaluate(info, args))
    if (info.commutative && !isConstant(args[1]) && (isConstant(args[0]) || args[0].id > args[1].id))
      args.reverse()
    const a = args[0]
    const b = args.length > 1 && args[1]
    if (info.op === Op.Select) return isConstant(a) ? args[a.imm ? 1 : 2] : b === args[2] ? b : undefined
    if (!b || !isConstant(b)) return undefined
    return b.imm === info.identity ? a : b.imm === info.absorbing ? b : undefined
  }
}

export const CANONICAL_NAN = 0x7fc00000

export const isConstant = (inst: Inst): boolean => inst.op === Op.Const

function isSame(inst: Inst, op: number, args: Inst[], imm: number): boolean {
  if (inst.op !== op || inst.imm !== imm || inst.args.length !== args.length) return false
  for (let i = 0; i < args.length; i++) if (inst.args[i] !== args[i]) return false
  return true
}

/** The bits that a primitive gives for constant arguments. */
function evaluate({ types, meaning }: OpInfo, args: Inst[]): number {
  const read = (i: number, bits = args.at(i)?.imm ?? 0): number =>
    types[i + 1] === 'f' ? bitsToFloat(bits) : types[i + 1] === 'u' ? bits >>> 0 : bits
  const result = meaning!(read(0), read(1), read(2))
  return types[0] !== 'f' ? result | 0 : Number.isNaN(result) ? CANONICAL_NAN : floatToBits(result)
}
