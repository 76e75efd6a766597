// What only the compiler and the tools need to know about an op. It is apart from the table in ops.ts, which every app ships.
import * as Op from './opcodes.ts'
import { OPS } from './ops.ts'

const isOneOf =
  (...ops: number[]) =>
  (op: number): boolean =>
    ops.includes(op)

/** It takes the fraction off a float. */
export const rounds = isOneOf(Op.FFloor, Op.FCeil, Op.FTrunc, Op.FRound, Op.FToI, Op.FToU)

/** It is a function of one float, which `expandMath` makes of primitives. */
export const isMath = isOneOf(Op.Sin, Op.Cos, Op.Exp2, Op.Log2)

/** Its `imm` is a memory space, and its first two arguments add up to an offset there. */
export const accessesSpace = isOneOf(Op.Lookup, Op.Read, Op.Write, Op.Atomic)

// prettier-ignore
const asksStage = isOneOf(
  Op.Input, Op.Output, Op.Texture, Op.Image, Op.Result, Op.SpaceSize, Op.Discard, Op.Interpolate, Op.SampleOffset,
  Op.Emit, Op.EndPrimitive, Op.Observe,
)

/** It only stands in a shader: a kernel has other code in its place. */
export const expands = (op: number): boolean => isMath(op) || accessesSpace(op) || asksStage(op)

// prettier-ignore
const BY_ARITY = [
  [Op.Block, Op.Loop, Op.Take, Op.Call, Op.Input, Op.SpaceSize, Op.Discard, Op.Emit, Op.EndPrimitive,
    Op.Barrier, Op.Active, Op.Trap, Op.Part],
  [Op.If, Op.Break, Op.Pass, Op.Extract, Op.Output, Op.Result, Op.Sin, Op.Cos, Op.Exp2, Op.Log2,
    Op.SampleOffset, Op.LaneBits, Op.Any, Op.Load, Op.LoadQuad, Op.Reload, Op.ReloadQuad, Op.Ordered,
    Op.Narrow],
  [Op.Set, Op.Shuffle, Op.Reduce, Op.Lookup, Op.Read, Op.Interleave16, Op.LoadPairs, Op.ReloadPairs,
    Op.Store, Op.StoreQuad, Op.Focus],
  [Op.Write, Op.StorePairs, Op.Exchange],
  [],
  [Op.Atomic],
]

/** How many arguments it takes, or -1 if that is not fixed. */
export const arityOf = (op: number): number =>
  OPS[op].meaning ? OPS[op].types.length - 1 : BY_ARITY.findIndex((ops) => ops.includes(op))
