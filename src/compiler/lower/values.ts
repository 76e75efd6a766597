// A GLSL value is a flat list of scalars. A sampler, an image or an atomic counter is one scalar too: its handle.
import { bitsToFloat, FETCH, floatToBits, MODES, type Inst } from '../../ir/ir.ts'
import { mapList } from '../../ir/lists.ts'
import { canonical } from '../../ir/math.ts'
import * as Op from '../../ir/opcodes.ts'
import type { Member, Scalar, Type } from '../check/types.ts'
import { floatRange } from '../optimize/ranges.ts'
import type { Emitter } from './emitter.ts'

export const widthOf = (type: Type): number => type.size + type.opaques

export const offsetOf = (member: Member): number => member.offset + member.opaqueOffset

/** The type of each scalar. */
export function scalarsOf(type: Type, scalars: Scalar[] = []): Scalar[] {
  if (type.kind === 'struct') for (const member of type.members) scalarsOf(member.type, scalars)
  else if (type.kind === 'array') for (let i = 0; i < type.length; i++) scalarsOf(type.element!, scalars)
  else for (let i = widthOf(type); i > 0; i--) scalars.push(type.opaques ? 'int' : type.scalar!)
  return scalars
}

/** From the convention of `Constant.values` to a word of the IR. */
export const toBits = (value: number, scalar: Scalar): number =>
  scalar === 'float' ? floatToBits(value) : scalar === 'bool' ? -value | 0 : value | 0

export const fromBits = (bits: number, scalar: Scalar): number =>
  scalar === 'float'
    ? bitsToFloat(bits)
    : scalar === 'bool'
      ? bits & 1
      : scalar === 'uint'
        ? bits >>> 0
        : bits

export function convert(b: Emitter, value: Inst, from: Scalar, to: Scalar): Inst {
  if (from === to) return value
  if (from === 'bool') return b.and(value, to === 'float' ? b.float(1) : 1)
  if (to === 'bool') return from === 'float' ? b.fne(value, 0) : b.not(b.ieq(value, 0))
  if (to === 'float') return from === 'int' ? b.itof(value) : b.utof(value)
  if (from === 'float') return to === 'int' ? b.ftoi(value) : b.ftou(value)
  return value
}

/** A float's bits, the same on every engine. A NaN that was only loaded keeps its own. */
export function bitsOf(b: Emitter, value: Inst): Inst {
  const { op } = value
  const isLoaded = op === Op.Const || op === Op.Lookup || (op === Op.Result && isFetch(value.args[0]))
  return isLoaded || floatRange(value) ? value : canonical(b, value)
}

const isFetch = (inst: Inst): boolean => inst.imm % MODES === FETCH

/** The value at `index`, which is within the list. */
export function pick(b: Emitter, index: Inst, values: Inst[]): Inst {
  if (values.every((value) => value === values[0])) return values[0]
  if (values.length === 2) return b.select(b.ieq(index, 0), values[0], values[1])
  // Two instructions for each value, where a select would take three.
  return mapList(values, (value, i) => b.and(value, b.ieq(index, i))).reduce((all, one) => b.or(all, one))
}
