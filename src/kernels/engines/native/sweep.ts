// Emits the loops that visit a batch's groups, and the tests that they make on the way. A set of groups is a word.
import { PER_COLUMN, PER_QUAD, PER_ROW, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { QUAD_BYTES } from '../../batch.ts'
import type { FunctionSlots } from '../../schedule/slots.ts'
import { emitListing, prepareRounds } from './allocate.ts'
import { Label, type Address, type Operand } from './assembler.ts'
import {
  COMPARED,
  FOUND,
  GROUP,
  inScratch,
  LEFT,
  NEW_LEADER,
  POINTERS,
  presenceOf,
  SCRATCH,
  type Frame,
} from './frame.ts'
import { JUMP, RAX, RCX, SCALAR as S, VECTOR as V } from './instructions.ts'
import { Listing, type VirtualRegister } from './listing.ts'
import { Reduction } from './reduce.ts'
import { Selector } from './select.ts'

/** Which groups a sweep by quad visits. */
interface Visit {
  set: number
  /** They are the first so many, and none has to be told apart from the others. */
  isDense: boolean
  /** A bit for each domain whose pointer it needs. */
  pointers: number
}

/** Emits a `Sweep`, or with a domain of 0 a `Part`. */
export function emitSweep(frame: Frame, slots: FunctionSlots, sweep: Inst): void {
  if (sweep.args.length) return emitOrderedSweep(frame, slots, sweep)
  const { asm } = frame
  const body = sweep.body!
  const domain = sweep.imm
  const listing = new Listing(frame, domain ? { mayLackQuad: domain === PER_QUAD } : { quads: 1 })
  const selector = new Selector(listing, slots)
  const isTest = ({ op }: Inst): boolean => op === Op.Any || op === Op.Memo
  const test = body.find((inst) => isTest(inst) && (inst.op === Op.Memo || !inst.imm))
  const answers: { any: Inst; word: Address }[] = []
  const reductions: Reduction[] = []

  for (const inst of body) {
    if (inst.op === Op.Reduce) reductions.push(new Reduction(selector, inst))
    else if (!isTest(inst)) selector.add(inst)
    else if (inst.op === Op.Memo)
      findLeader(selector, inst, slots.isStored(inst) ? slots.offsetOf(inst) : undefined)
    else {
      const word = slots.isStored(inst) ? listing.takePad() : undefined
      if (word) answers.push({ any: inst, word })
      search(listing, selector.valueOf(inst.args[0]), !inst.imm, word)
    }
  }

  for (const { word } of answers) asm.scalar(S.movImmediate, word, 0)
  for (const reduction of reductions) reduction.start()
  if (test?.op === Op.Memo) letFirstGroupLead(frame, slots.setIn(sweep))
  else if (test) asm.scalar(S.xor, FOUND, FOUND)
  if (!domain) emitListing(listing)
  else if (domain !== PER_QUAD) forEachLine(frame, domain, prepareRounds(listing))
  else {
    const visit = {
      set: slots.setIn(sweep),
      isDense: slots.isDense(sweep) && !test,
      pointers: listing.pointers,
    }
    forEachGroup(frame, visit, prepareRounds(listing))
  }
  if (test) asm.scalar(S.movStore, FOUND, inScratch(frame.slots.found))
  for (const { any, word } of answers) spreadWord(frame, word, slots.offsetOf(any))
  for (const reduction of reductions) reduction.finish(slots)
}

/** Two quads with the same key must not run at once, so such a group takes a second form of the code, a quad at a time. */
function emitOrderedSweep(frame: Frame, slots: FunctionSlots, sweep: Inst): void {
  const { asm, layout } = frame
  const [check, together, inTurn] = [new Listing(frame), new Listing(frame), new Listing(frame, { quads: 1 })]
  const keys = new Selector(check, slots).lanesOf(sweep.args[0])
  for (const listing of [together, inTurn]) {
    const selector = new Selector(listing, slots)
    for (const inst of sweep.body!) selector.add(inst)
  }

  const pointers = check.pointers | together.pointers
  forEachGroup(frame, { set: slots.setIn(sweep), isDense: slots.isDense(sweep), pointers }, () => {
    const [oneByOne, done] = [new Label(), new Label()]
    emitListing(check)
    for (let quad = 1; quad < layout.quads; quad++) {
      asm.scalar(S.mov, RAX, keys(4 * quad))
      for (let earlier = 0; earlier < quad; earlier++) {
        asm.scalar(S.cmp, RAX, keys(4 * earlier))
        asm.jump(JUMP.je, oneByOne)
      }
    }
    asm.scalar(S.cmpImmediate, presenceOf(layout.quads - 1), 0)
    asm.jump(JUMP.je, oneByOne)
    emitListing(together)
    asm.jump(JUMP.jmp, done)
    asm.bind(oneByOne)
    forEachQuad(inTurn)
    asm.bind(done)
  })
}

/** Makes a uniform value of a word in memory. */
export function spreadWord({ asm }: Frame, word: Address, slot: number): void {
  asm.vector(V.vbroadcastss, QUAD_BYTES, 0, 0, word)
  asm.vector(V.vmovupsStore, QUAD_BYTES, 0, 0, inScratch(slot))
}

/** Runs a round for each column or each row of groups. */
function forEachLine(frame: Frame, domain: number, emitRound: () => void): void {
  const { asm, layout } = frame
  const top = new Label()
  asm.scalar64(S.mov, POINTERS[domain], SCRATCH)
  asm.scalar64(S.lea, LEFT, inScratch(layout.groups[domain] * layout.bytes))
  asm.bind(top)
  emitRound()
  stepUpToEnd(frame, POINTERS[domain], top)
}

function stepUpToEnd({ asm, layout }: Frame, pointer: number, top: Label): void {
  asm.scalar64(S.addImmediate, pointer, layout.bytes)
  asm.scalar64(S.cmp, pointer, LEFT)
  asm.jump(JUMP.jb, top)
}

/** Turns a count of groups in a register into a pointer. */
function toPointer({ asm, layout }: Frame, register: number): void {
  asm.scalar(S.shlImmediate, register, Math.log2(layout.bytes))
  asm.scalar64(S.add, register, SCRATCH)
}

function forEachGroup(frame: Frame, { set, isDense, pointers }: Visit, emitRound: () => void): void {
  const { asm } = frame
  const top = new Label()
  asm.scalar(isDense ? S.popcnt : S.mov, LEFT, inScratch(set))
  if (isDense) {
    toPointer(frame, LEFT)
    asm.scalar64(S.mov, GROUP, SCRATCH)
  }
  asm.bind(top)
  if (!isDense) {
    asm.scalar(S.tzcnt, GROUP, LEFT)
    toPointer(frame, GROUP)
  }
  findLines(frame, pointers)
  emitRound()
  if (isDense) return stepUpToEnd(frame, GROUP, top)
  asm.vector(V.blsr, 16, LEFT, 0, LEFT)
  asm.jump(JUMP.jne, top)
}

/** Sets the pointers to the group's column and row, if they are needed. */
function findLines({ asm, layout }: Frame, pointers: number): void {
  for (const domain of [PER_COLUMN, PER_ROW]) {
    if (!(pointers & (1 << domain))) continue
    const pointer = POINTERS[domain]
    asm.scalar(S.mov, pointer, GROUP)
    asm.scalar(S.sub, pointer, SCRATCH)
    if (domain === PER_ROW) asm.scalar(S.shrImmediate, pointer, Math.log2(layout.columns))
    asm.scalar(S.andImmediate, pointer, (layout.groups[domain] - 1) * layout.bytes)
    asm.scalar64(S.add, pointer, SCRATCH)
  }
}

/** Runs a listing for each quad of the group that is present, and leaves the group's pointer as it was. */
function forEachQuad(listing: Listing): void {
  const { asm, layout } = listing.frame
  const [top, next] = [new Label(), new Label()]
  asm.bind(top)
  asm.scalar(S.cmpImmediate, presenceOf(0), 0)
  asm.jump(JUMP.je, next)
  emitListing(listing)
  asm.bind(next)
  for (const pointer of POINTERS.slice(1)) asm.scalar64(S.addImmediate, pointer, QUAD_BYTES)
  asm.scalar(S.testImmediate, GROUP, layout.bytes - 1)
  asm.jump(JUMP.jne, top)
  asm.scalar64(S.addImmediate, GROUP, -layout.bytes)
}

/** Leaves in RAX what `FOUND` becomes if this group is added to it. */
function withThisGroup({ asm }: Frame): void {
  asm.vector(V.blsi, 16, RAX, 0, LEFT)
  asm.scalar(S.or, RAX, FOUND)
}

/** Sets the zero flag if two vectors have no bit in common. */
function testBits({ frame: { asm }, size, isEvex }: Listing, register: number, other: Operand): void {
  if (!isEvex) return asm.vector(V.vptest, size, register, 0, other)
  asm.vector(V.vptestmd, size, COMPARED, register, other)
  asm.vector(V.kortestw, 16, COMPARED, 0, COMPARED)
}

/** Looks for a lane that is set. It notes that in `FOUND`, in a word that becomes all ones, or in both. */
function search(listing: Listing, mask: VirtualRegister, notesGroup: boolean, word?: Address): void {
  const { frame } = listing
  const { asm } = frame
  listing.effect([mask], (_, [register]) => {
    if (notesGroup) withThisGroup(frame)
    testBits(listing, register, listing.mayLackQuad ? presenceOf(0) : register)
    if (notesGroup) asm.scalar(S.cmovne, FOUND, RAX)
    if (!word) return
    asm.scalar(S.movImmediate, RCX, -1)
    asm.scalar(S.cmove, RCX, word)
    asm.scalar(S.movStore, RCX, word)
  })
}

function letFirstGroupLead(frame: Frame, set: number): void {
  frame.asm.vector(V.blsi, 16, FOUND, 0, inScratch(set))
  frame.asm.scalar(S.tzcnt, NEW_LEADER, FOUND)
  toPointer(frame, NEW_LEADER)
}

/** Any other group leads if its keys differ from those of the group before. The leaders are `FOUND`. */
function findLeader({ listing, valueOf }: Selector, memo: Inst, slot: number | undefined): void {
  const { frame, size } = listing
  const { asm } = frame
  let changes: VirtualRegister | undefined
  for (const key of memo.args.filter(({ shape }) => shape & PER_QUAD)) {
    const previous = listing.takePad()
    const change = listing.custom([valueOf(key)], (result, [register]) => {
      asm.vector(V.vxorps, size, result, register, previous)
      asm.vector(V.vmovupsStore, size, register, 0, previous)
    })
    changes = changes ? listing.binary(V.vorps, changes, change) : change
  }
  listing.effect([changes ?? listing.constant(0)], (_, [register]) => {
    withThisGroup(frame)
    testBits(listing, register, register)
    asm.scalar(S.cmovne, NEW_LEADER, GROUP)
    asm.scalar(S.cmovne, FOUND, RAX)
    if (slot === undefined) return
    asm.scalar(S.mov, RAX, NEW_LEADER)
    asm.scalar(S.sub, RAX, SCRATCH)
    asm.scalar(S.movStore, RAX, { base: GROUP, offset: slot })
  })
}
