// Where a function's values live. Uniform ones have locals. The others have one only within a sweep, and if a later
// sweep needs them, a slot in scratch memory with a vector for each quad, column or row.
import { PER_LANE, PER_QUAD, PER_ROW, walk, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { primitiveOf } from '../../ir/primitives.ts'
import { BATCH_QUADS, BATCH_SIDE, type KernelCode } from './engine.ts'
import { allocateRegisters, findAliases, givesValue, INLINE } from './registers.ts'
import * as W from './wasm-binary.ts'
import * as code from './wasm-code.ts'

/** What is the same across a quad stays in a general register, if its op has an instruction for that. */
export const isScalar = ({ op, shape }: Inst): boolean =>
  !(shape & PER_LANE) && (primitiveOf[op]?.scalar ?? 1) > 0

// Homes. A leaf has none.
const TRANSIENT = 1
const SLOT = 2
const SHORT_SLOT = 3
const SCALAR = 4
const VECTOR = 5

/** Not a power of two, or all of a quad's values would fight over one set of the cache. */
const SLOT_BYTES = BATCH_QUADS * 16 + 64
const SHORT_SLOT_BYTES = BATCH_SIDE * 16

/** The local that holds 16 times the number of a sweep's quad. It is the first. */
export const OFFSET = 2

export let kernel: KernelCode
/** The kernel's constants, each with its offset from `table`, which starts with the lanes' numbers. */
const constants = new Map<number, number>()
let table: number
/** Offsets in scratch memory. */
let transfers: number[]

/** While in a sweep: the code ahead of its loop. */
let ahead: number[] | undefined
/** For scalars and for vectors: the locals that hold values during a sweep, and all that serve for this. */
const held = [new Map<Inst | number, number>(), new Map<Inst | number, number>()]
let temporaries: number[][]
const taken = [0, 0]

/** `place` puts words in memory, and gives their address. */
export function startKernel(next: KernelCode, place: (words: number[]) => number): void {
  kernel = next
  transfers = []
  constants.clear()
  for (const body of kernel.functions) walk(body, noteConstants)
  table = place([0, 1, 2, 3, ...[...constants.keys()].flatMap((word) => [word, word, word, word])])
}

function noteConstants({ args }: Inst): void {
  for (let i = 0; i < args.length; i++) {
    const { op, imm } = args[i]
    if (op === Op.Const && !constants.has(imm)) constants.set(imm, constants.size * 16 + 16)
  }
}

export function placeValues(body: Inst[]): void {
  temporaries = [[], []]
  ahead = undefined
  findAliases(body)
  walk(body, findHome)
  allocateRegisters(body, createSlot)
}

function findHome(inst: Inst, region?: Inst): void {
  const { op, shape, args } = inst
  inst.link = region
  if (op === Op.Load && shape && isScalar(inst)) inst.home = INLINE
  if (inst.home) return
  if (givesValue(inst))
    inst.home = shape & PER_QUAD && kernel.quads > 1 ? TRANSIENT : VECTOR - +isScalar(inst)
  for (let i = 0; i < args.length; i++) keepFor(args[i], region)
}

function keepFor(value: Inst, region?: Inst): void {
  if (value.home === INLINE) value.args.forEach((arg) => keepFor(arg, region))
  else if (value.home === TRANSIENT && value.link !== region)
    value.home = (value.shape & PER_QUAD) === PER_QUAD ? SLOT : SHORT_SLOT
}

function createSlot(home: number): number {
  if (home >= SCALAR) return code.local(home > SCALAR ? W.V128 : W.I32)
  const offset = kernel.scratchBytes
  if (home > TRANSIENT) kernel.scratchBytes += home > SLOT ? SHORT_SLOT_BYTES : SLOT_BYTES
  return offset
}

/** The offset of a transfer register in scratch memory. */
export const transfer = (register: number): number => (transfers[register] ??= createSlot(SLOT))

/** Builds a sweep's loop. What is uniform in it is fetched once, ahead of it. */
export function inSweep(build: () => void): void {
  for (const values of held) values.clear()
  taken.fill(0)
  ahead = code.divert([])
  build()
  code.append(code.divert(ahead))
  ahead = undefined
}

/** Keeps the value that `compute` leaves on the stack for `source`, if it is one that is kept. */
export function define(inst: Inst, compute: (source: Inst) => void, source = inst): void {
  const { home, place } = inst
  if (home === INLINE) return
  const isStored = home === SLOT || home === SHORT_SLOT
  if (isStored) addressOf(inst.shape)
  compute(source)
  if (home >= SCALAR) code.op(W.LOCAL_SET, place)
  else if (home) {
    const form = +!isScalar(inst)
    if (inst !== source) held[1 - form].delete(inst)
    hold(inst, form, isStored ? W.LOCAL_TEE : W.LOCAL_SET)
    if (isStored) (form ? code.access : code.word)(form ? W.V128_STORE : W.I32_STORE, place)
  }
}

/** Pushes one lane of a value. */
export function scalar(value: Inst, lane = 0): void {
  const { op, imm, args, home } = value
  if (op === Op.Const || op === Op.LaneIndex) code.op(W.I32_CONST, op === Op.Const ? imm : lane)
  else if (op === Op.Param || home === SCALAR) code.op(W.LOCAL_GET, home ? value.place : imm)
  else if (op === Op.QuadIndex) {
    offsetOf(imm)
    code.raw(W.I32_CONST, 4, W.I32_SHR)
  } else if (op === Op.Get && home === INLINE && (isScalar(value) || !args[1])) scalar(args[0], lane)
  else if (isScalar(value)) fetch(value, 0, loadScalar)
  else if (home === VECTOR || home === INLINE || (ahead && held[1].has(value))) {
    vector(value)
    code.raw(W.SIMD, W.EXTRACT_LANE, lane)
  } else {
    addressOf(value.shape)
    code.word(W.I32_LOAD, value.place + lane * 4)
  }
}

function loadScalar({ home, args, shape, imm, place }: Inst): void {
  if (home === INLINE) scalar(args[0])
  else addressOf(shape)
  code.word(W.I32_LOAD, home === INLINE ? imm : place)
}

export function vector(value: Inst): void {
  if (value.op === Op.Get && value.home === INLINE) read(value)
  else if (value.home === VECTOR) code.op(W.LOCAL_GET, value.place)
  else fetch(value, 1, loadVector)
}

function loadVector(value: Inst): void {
  const { op, imm, args } = value
  if (op === Op.Const || op === Op.LaneIndex) {
    code.op(W.I32_CONST, 0)
    code.access(W.V128_LOAD, table + (op === Op.Const ? constants.get(imm)! : 0))
  } else if (value.home === INLINE) {
    scalar(args[0])
    // V8 would keep a base register for each offset of a splat.
    code.op(W.I32_CONST, imm)
    code.raw(W.I32_ADD)
    code.access(W.LOAD32_SPLAT, 0)
  } else if (isScalar(value)) {
    scalar(value)
    code.simd(W.SPLAT)
  } else {
    addressOf(value.shape)
    code.access(W.V128_LOAD, value.place)
  }
}

/** Pushes what a `Get` reads. After a `Memo`, that is in the slot of the quad which did the work. */
export function read(get: Inst): void {
  if (get.args[1]?.shape && get.args[0].home === SLOT) fetch(get, 1, loadFromLeader)
  else vector(get.args[0])
}

function loadFromLeader({ args: [phi, memo] }: Inst): void {
  scalar(memo)
  code.raw(W.LOCAL_GET, 0, W.I32_ADD)
  code.access(isScalar(phi) ? W.LOAD32_SPLAT : W.V128_LOAD, phi.place)
}

/** Pushes 16 times the quad's number, column or row. */
function offsetOf(domain: number): void {
  code.op(W.LOCAL_GET, OFFSET)
  if (domain === PER_ROW) code.raw(W.I32_CONST, Math.log2(BATCH_SIDE), W.I32_SHR)
  if (domain === PER_QUAD) return
  code.op(W.I32_CONST, (BATCH_SIDE - 1) * 16)
  code.raw(W.I32_AND)
}

/** Pushes the address that a slot's offset adds to. It too is worked out once. */
export const addressOf = (shape: number): void => fetch(shape & PER_QUAD, 0, loadAddress)

function loadAddress(domain: number): void {
  offsetOf(domain)
  code.raw(W.LOCAL_GET, 0, W.I32_ADD)
}

/** Pushes a value that has no local of its own. A sweep loads it only once. */
function fetch<Key extends Inst | number>(value: Key, form: number, load: (value: Key) => void): void {
  if (!ahead) return load(value)
  if (!held[form].has(value)) {
    const loop = typeof value === 'object' && !(value.shape & PER_QUAD) && code.divert(ahead)
    load(value)
    hold(value, form, W.LOCAL_SET)
    if (loop) code.divert(loop)
  }
  code.op(W.LOCAL_GET, held[form].get(value)!)
}

function hold(value: Inst | number, form: number, opcode: number): void {
  const local = (temporaries[form][taken[form]++] ??= code.local(form ? W.V128 : W.I32))
  held[form].set(value, local)
  code.op(opcode, local)
}
