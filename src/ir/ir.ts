/**
 * The IR: scalar SSA with structured control flow.
 *
 * - A program describes one lane. A value is 32 bits without a type: each op says how it reads them.
 *   A boolean is a mask, all ones or all zeros.
 * - Lanes run side by side in quads, which for fragments are 2x2 pixels, bottom row first.
 *   No result depends on how many quads run at once.
 * - `Block`, `Loop` and `If` are regions. `Break` leaves any enclosing `Block` or `Loop`, and ends its body.
 *   A `Loop` repeats until it is left; `continue` and `return` leave a `Block`.
 * - A value is visible only in the rest of the body that holds it, nested regions included.
 * - What leaves a region, or goes round a loop, is a phi in three parts: `Var` declares it ahead of the region,
 *   `Set` assigns it on each incoming edge, and `Get` reads it at the join. A `Set` costs a select where lanes
 *   have parted, so a loop should carry values in `Var`s read only inside it, and hand results out in others.
 * - Pure ops are total: they may be shared, hoisted or dropped, and run for lanes that did not ask.
 *   So an index is clamped, and a divisor made safe, by the data flow and never by a branch.
 * - Leaves (constants, kernel parameters, lane numbers) are in no body and are visible everywhere.
 */

export interface Inst {
  op: number
  /** The op's fixed operand. For a constant, its bits as a signed integer. */
  imm: number
  args: Inst[]
  /** A region's instructions. */
  body: Inst[] | undefined
  /** What an `If` runs when its condition is false. */
  orElse: Inst[] | undefined
  /** The source position that the builder was at, for the printer. */
  position: number
  /** Unique, and greater than that of every argument that it was built with. A pass may give it newer ones. */
  id: number
  /** Where the builder put it. */
  scope: Scope | undefined
  /**
   * Where its value may differ: `PER_COLUMN`, `PER_ROW` and `PER_LANE` bits, set by `findShapes`.
   * The compiler keeps an estimate here, which may only be 0 for what is uniform.
   */
  shape: number
  /** Its place in program order, from 1, as of the last `listInOrder`. Passes index their tables by it. 0 for a leaf. */
  index: number
  /** The region that holds it, as of the last `listInOrder`. */
  parent: Inst | undefined
  /** What the compiler has found out about its value. A `WeakMap` would keep finished shaders alive for too long. */
  facts: object | undefined
}

/** A body under construction. */
export interface Scope {
  body: Inst[]
  depth: number
  /** The region that owns it, if it is not the function's own. */
  region: Inst | undefined
  /** A `Break` has made the rest unreachable. */
  ended: boolean
}

export interface Program {
  /** The entry point comes first. A function only calls later ones. */
  functions: Inst[][]
  /** The words of the `CONSTANTS` space. */
  constants: number[]
  privateBytes: number
  sharedBytes: number
}

// Shapes: where in a square batch of quads a value may differ. With no bit it is uniform.
export const PER_COLUMN = 1
export const PER_ROW = 2
export const PER_QUAD = 3
/** Between the lanes of a quad. */
export const PER_LANE = 4
export const VARYING = 7

// A shader's memory spaces. Private and shared memory must be written before they are read.
export const UNIFORMS = 0
export const CONSTANTS = 1
export const PRIVATE = 2
export const SHARED = 3
/** Add the index in `Reflection.blocks`. */
export const BLOCKS = 4
/**
 * Words that take only uniform values. The first `HINT_BYTES` may or may not keep what an earlier batch wrote, so they can
 * only guide what work is done. The rest carry the uniform arguments of a `Call`, under the rule for transfer registers.
 */
export const SCALARS = -1
export const SCALAR_BYTES = 1024
export const HINT_BYTES = 256

/**
 * What a `Texture` or `Image` op does. Its `imm` is `slot * MODES + mode`, and its arguments are
 * `s, t, r, layer, reference, lod, offsetS, offsetT, offsetR, ...extra`, with 0 for those that do not apply.
 * Projection is divided out already. `Result` picks a channel of the answer.
 */
export const MODES = 16
/** The level comes from derivatives, and `lod` is a bias. Fragment shaders only. */
export const SAMPLE = 0
export const SAMPLE_LOD = 1
/** `extra` is three derivatives along x, then three along y. */
export const SAMPLE_GRAD = 2
/** Integer coordinates; `lod` is the level or the sample. Also `imageLoad`. */
export const FETCH = 3
/** Gives the size at integer `lod` as GLSL orders it. Channel 3 is the count of levels, or of samples. */
export const SIZE = 4
/** `lod` is the constant number of the component. */
export const GATHER = 5
export const QUERY_LOD = 6
/** `extra` is the four channels. */
export const IMAGE_STORE = 7
/** `extra` is the constant index in `ATOMICS`, the value, and what to compare with. */
export const IMAGE_ATOMIC = 8

export const COMPARE_EXCHANGE = 5
export const ATOMICS = [
  'add',
  'and',
  'or',
  'xor',
  'exchange',
  'compareExchange',
  'imin',
  'imax',
  'umin',
  'umax',
] as const

let nextId = 0

/**
 * An empty list. V8 gives a rest parameter the same hidden class as a list of instructions, which `[]` would not have.
 * It also throws optimized code away when a field is first changed, so that is done here, before there is any.
 */
export const NO_ARGS: Inst[] = /* @__PURE__ */ ((...args: Inst[]) => {
  Object.assign(createInst(0, args), {
    op: 1,
    imm: 1,
    args: args.slice(),
    body: args,
    orElse: args,
    facts: args,
  })
  return args
})()

export const emptyList = (): Inst[] => NO_ARGS.slice()

export function createInst(op: number, args: Inst[] = NO_ARGS, imm = 0, body?: Inst[]): Inst {
  return {
    op,
    imm,
    args,
    body,
    orElse: undefined,
    position: 0,
    id: nextId++,
    scope: undefined,
    shape: 0,
    index: 0,
    parent: undefined,
    facts: undefined,
  }
}

/** Visits instructions in program order, a region before its contents. */
export function walk(body: Inst[], visit: (inst: Inst, region?: Inst) => void, region?: Inst): void {
  for (let i = 0; i < body.length; i++) {
    const inst = body[i]
    visit(inst, region)
    if (inst.body) walk(inst.body, visit, inst)
    if (inst.orElse) walk(inst.orElse, visit, inst)
  }
}

/** Lists a function's instructions in program order, and brings each one's `index` and `parent` up to date. */
export function listInOrder(body: Inst[], all = emptyList(), parent?: Inst): Inst[] {
  for (let i = 0; i < body.length; i++) {
    const inst = body[i]
    inst.index = all.push(inst)
    inst.parent = parent
    if (inst.body) listInOrder(inst.body, all, inst)
    if (inst.orElse) listInOrder(inst.orElse, all, inst)
  }
  return all
}

/** A number for each listed instruction, by `index`. All leaves share entry 0. */
export const tableFor = (all: Inst[]): Int32Array => new Int32Array(all.length + 1)

/** The `index` of the last instruction inside a region, or an instruction's own. */
export function endOf(inst: Inst): number {
  const last = inst.orElse?.at(-1) ?? inst.body?.at(-1)
  return last ? endOf(last) : inst.index
}

const floatView = /* @__PURE__ */ new Float32Array(1)
const intView = /* @__PURE__ */ (() => new Int32Array(floatView.buffer))()

export function floatToBits(value: number): number {
  floatView[0] = value
  return intView[0]
}

export function bitsToFloat(bits: number): number {
  intView[0] = bits
  return floatView[0]
}
