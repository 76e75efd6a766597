// Emits the loops that visit a batch's groups, and the tests that they make on the way. A set of groups is a word.
import { PER_COLUMN, PER_QUAD, PER_ROW, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { QUAD_BYTES } from '../../batch.ts'
import type { FunctionSlots } from '../../schedule/slots.ts'
import { IN_TURN } from '../../schedule/sweeps.ts'
import { emitListing, MASK, prepareRounds } from './allocate.ts'
import { Label, type Address } from './assembler.ts'
import { FOUND, inScratch, LEADER, LEFT, POINTERS, SCRATCH, type Frame } from './frame.ts'
import { JUMP, RAX, RCX, SCALAR as S, VECTOR as V } from './instructions.ts'
import { Listing, type VirtualRegister } from './listing.ts'
import { Selector } from './select.ts'

const GROUP = POINTERS[PER_QUAD]

/** Which groups a sweep by quad visits. */
export interface Visit {
  set: number
  /** They are the first so many, and none has to be told apart from the others. */
  isDense: boolean
  /** It takes one quad at a time, in the smallest registers. */
  inTurn: boolean
}

/** Emits a `Sweep`, or with a domain of 0 a `Part`. */
export function emitSweep(frame: Frame, slots: FunctionSlots, sweep: Inst): void {
  const { asm } = frame
  const body = sweep.body!
  const domain = sweep.imm & PER_QUAD
  const inTurn = !!(sweep.imm & IN_TURN)
  const listing = new Listing(frame, !domain ? frame.uniformBytes : inTurn ? QUAD_BYTES : frame.groupBytes)
  const hasAbsent = domain === PER_QUAD && !inTurn
  const selector = new Selector(listing, slots, hasAbsent)
  const isTest = ({ op }: Inst): boolean => op === Op.Any || op === Op.Memo
  const tellsApart = body.some((inst) => isTest(inst) && (inst.op === Op.Memo || !inst.imm))
  const answers: { any: Inst; word: Address }[] = []

  for (const inst of body) {
    if (!isTest(inst)) selector.add(inst)
    else if (inst.op === Op.Memo)
      findLeader(selector, inst, slots.isStored(inst) ? slots.offsetOf(inst) : undefined)
    else {
      const word = slots.isStored(inst) ? listing.takePad().address : undefined
      if (word) answers.push({ any: inst, word })
      const mask = selector.valueOf(inst.args[0])
      search(listing, mask, hasAbsent ? listing.read(frame.present, PER_QUAD) : mask, !inst.imm, word)
    }
  }

  for (const { word } of answers) asm.scalar(S.movImmediate, word, 0)
  if (tellsApart) asm.scalar(S.xor, FOUND, FOUND)
  if (!domain) emitListing(listing)
  else if (domain !== PER_QUAD) forEachLine(listing, domain)
  else
    forEachGroup(listing, { set: slots.setIn(sweep), isDense: slots.isDense(sweep) && !tellsApart, inTurn })
  if (tellsApart) asm.scalar(S.movStore, FOUND, inScratch(frame.slots.found))
  for (const { any, word } of answers) spreadWord(frame, word, slots.offsetOf(any))
}

/** Makes a uniform value of a word in memory. */
export function spreadWord({ asm, uniformBytes }: Frame, word: Address, slot: number): void {
  asm.vector(V.vbroadcastss, uniformBytes, 0, 0, word)
  asm.vector(V.vmovupsStore, uniformBytes, 0, 0, inScratch(slot))
}

/** Runs a listing for each column or each row of groups. */
function forEachLine(listing: Listing, domain: number): void {
  const { frame } = listing
  const { asm } = frame
  const top = new Label()
  const emitRound = prepareRounds(listing)
  asm.scalar64(S.mov, POINTERS[domain], SCRATCH)
  asm.scalar64(S.lea, LEFT, inScratch(frame.groupsIn(domain) * frame.groupBytes))
  asm.bind(top)
  emitRound()
  stepUpToEnd(frame, POINTERS[domain], top)
}

function stepUpToEnd({ asm, groupBytes }: Frame, pointer: number, top: Label): void {
  asm.scalar64(S.addImmediate, pointer, groupBytes)
  asm.scalar64(S.cmp, pointer, LEFT)
  asm.jump(JUMP.jb, top)
}

export function forEachGroup(listing: Listing, { set, isDense, inTurn }: Visit): void {
  const { frame } = listing
  const { asm } = frame
  /** Turns a count of groups in a register into a pointer. */
  const toPointer = (register: number): void => {
    asm.scalar(S.shlImmediate, register, Math.log2(frame.groupBytes))
    asm.scalar64(S.add, register, SCRATCH)
  }
  const top = new Label()
  const emitRound = prepareRounds(listing)
  asm.scalar(isDense ? S.popcnt : S.mov, LEFT, inScratch(set))
  if (isDense) {
    toPointer(LEFT)
    asm.scalar64(S.mov, GROUP, SCRATCH)
  }
  asm.bind(top)
  if (!isDense) {
    asm.scalar(S.tzcnt, GROUP, LEFT)
    toPointer(GROUP)
  }
  findLines(listing)
  if (inTurn) forEachQuad(frame, emitRound)
  else emitRound()
  if (isDense) return stepUpToEnd(frame, GROUP, top)
  asm.vector(V.blsr, 16, LEFT, 0, LEFT)
  asm.jump(JUMP.jne, top)
}

/** Sets the pointers to the group's column and row, if the listing reads them. */
function findLines({ frame, pointers }: Listing): void {
  const { asm, columns, groupBytes } = frame
  for (const domain of [PER_COLUMN, PER_ROW]) {
    if (!(pointers & (1 << domain))) continue
    const pointer = POINTERS[domain]
    asm.scalar(S.mov, pointer, GROUP)
    asm.scalar(S.sub, pointer, SCRATCH)
    if (domain === PER_ROW) asm.scalar(S.shrImmediate, pointer, Math.log2(columns))
    asm.scalar(S.andImmediate, pointer, (frame.groupsIn(domain) - 1) * groupBytes)
    asm.scalar64(S.add, pointer, SCRATCH)
  }
}

/** Runs a listing for each quad of the group that is present, and leaves the group's pointer as it was. */
function forEachQuad({ asm, present, groupBytes }: Frame, emitRound: () => void): void {
  const [top, next] = [new Label(), new Label()]
  asm.bind(top)
  asm.scalar(S.cmpImmediate, { base: GROUP, offset: present }, 0)
  asm.jump(JUMP.je, next)
  emitRound()
  asm.bind(next)
  for (const pointer of POINTERS.slice(1)) asm.scalar64(S.addImmediate, pointer, QUAD_BYTES)
  asm.scalar(S.testImmediate, GROUP, groupBytes - 1)
  asm.jump(JUMP.jne, top)
  asm.scalar64(S.addImmediate, GROUP, -groupBytes)
}

/** Sets the zero flag if two registers have no bit in common. */
function test({ frame: { asm }, size }: Listing, [a, b]: number[]): void {
  if (size < 64) return asm.vector(V.vptest, size, a, 0, b)
  asm.vector(V.vptestmd, size, MASK, a, b)
  asm.vector(V.kortestw, 16, MASK, 0, MASK)
}

/** Leaves in RAX what `FOUND` becomes if this group is added to it. */
function withThisGroup({ asm }: Frame): void {
  asm.vector(V.blsi, 16, RAX, 0, LEFT)
  asm.scalar(S.or, RAX, FOUND)
}

/** Looks for a lane that is set in both masks. It notes that in `FOUND`, in a word that becomes all ones, or in both. */
export function search(
  listing: Listing,
  mask: VirtualRegister,
  among: VirtualRegister,
  notesGroup: boolean,
  word?: Address,
): void {
  const { frame } = listing
  const { asm } = frame
  listing.effect([mask, among], (_, registers) => {
    if (notesGroup) withThisGroup(frame)
    test(listing, registers as number[])
    if (notesGroup) asm.scalar(S.cmovne, FOUND, RAX)
    if (!word) return
    asm.scalar(S.movImmediate, RCX, -1)
    asm.scalar(S.cmove, RCX, word)
    asm.scalar(S.movStore, RCX, word)
  })
}

/** A group leads if it is the first, or if its keys differ from those of the group before. The leaders are `FOUND`. */
function findLeader({ listing, valueOf }: Selector, memo: Inst, slot: number | undefined): void {
  const { frame, size } = listing
  const { asm } = frame
  let changes: VirtualRegister | undefined
  for (const key of memo.args.filter(({ shape }) => shape & PER_QUAD)) {
    const previous = listing.takePad().address
    const change = listing.custom([valueOf(key)], (result, [register]) => {
      asm.vector(V.vxorps, size, result, register as number, previous)
      asm.vector(V.vmovupsStore, size, register as number, 0, previous)
    })
    changes = changes ? listing.binary(V.vorps, changes, change) : change
  }
  listing.effect([changes ?? listing.constant(0)], (_, [register]) => {
    withThisGroup(frame)
    asm.scalar(S.cmpImmediate, FOUND, 0)
    asm.scalar(S.cmove, LEADER, GROUP)
    asm.scalar(S.cmove, FOUND, RAX)
    test(listing, [register, register] as number[])
    asm.scalar(S.cmovne, LEADER, GROUP)
    asm.scalar(S.cmovne, FOUND, RAX)
    if (slot === undefined) return
    asm.scalar(S.mov, RAX, LEADER)
    asm.scalar(S.sub, RAX, SCRATCH)
    asm.scalar(S.movStore, RAX, { base: GROUP, offset: slot })
  })
}
