// References into memory: uniforms, blocks, shared and private variables, and tables of constants.
import { isConstant } from '../../ir/builder.ts'
import { BLOCKS, CONSTANTS, PRIVATE, SHARED, UNIFORMS, type Inst } from '../../ir/ir.ts'
import { mapList, times } from '../../ir/lists.ts'
import * as Op from '../../ir/opcodes.ts'
import type { Variable } from '../check/tree.ts'
import { elementCount, UNSIZED, type Type } from '../check/types.ts'
import { CompileError } from '../diagnostic.ts'
import type { Place, Shape } from '../reflect/layout.ts'
import { BUDGETS } from './budgets.ts'
import type { Context } from './context.ts'
import { counterHandle, dispatch } from './handles.ts'
import { clampIndex, hold, type Reference } from './references.ts'
import { bitsOf, convert, offsetOf, scalarsOf, toBits, widthOf } from './values.ts'

export const WORD = 4

/** What all the parts of a variable in memory have in common. */
interface Storage {
  c: Context
  /** The spaces that it may be in: several for an array of blocks. */
  spaces: number[]
  readonly: boolean
}

export class MemoryReference implements Reference {
  type: Type
  readonly storage: Storage
  /** Left out when its scalars simply follow one another. */
  private shape: Shape | undefined
  private space: Inst
  /** Its address is the sum of these, and `dynamic` is at most `reach`. */
  private fixed: number
  private dynamic: Inst
  private reach = 0
  /** That of its first sampler, image or counter. */
  private handle: Inst
  /** How many of the outer array dimensions choose a block. */
  private blockDimensions = 0

  constructor(storage: Storage, type: Type, shape: Shape | undefined, fixed: number, handle = 0) {
    const { b } = storage.c
    this.type = type
    this.storage = storage
    this.shape = shape
    this.space = b.int(storage.spaces[0])
    this.fixed = fixed
    this.dynamic = b.int(0)
    this.handle = b.int(handle)
  }

  static of(c: Context, { type, storage, readonly }: Variable, place: Place): MemoryReference {
    const within = (...spaces: number[]): Storage => ({
      c,
      spaces,
      readonly: storage === 'uniform' || readonly,
    })
    if (place.kind === 'counter') {
      return new MemoryReference(within(UNIFORMS), type, undefined, 0, counterHandle(place))
    }
    if (place.kind === 'uniform') {
      return new MemoryReference(within(UNIFORMS), type, place.shape, place.offset, place.slot)
    }
    if (place.kind === 'shared') return new MemoryReference(within(SHARED), type, place.shape, place.offset)
    const { block, shape } = place as Place & { kind: 'block' }
    const spaces = times(elementCount(type), (i) => BLOCKS + block + i)
    const reference = new MemoryReference(within(...spaces), type, shape, 0)
    for (let level = type; level.kind === 'array'; level = level.element!) reference.blockDimensions++
    return reference
  }

  member(index: number): MemoryReference {
    const member = this.type.members[index]
    const laidOut = this.shape?.members[index]
    const part = this.part(member.type, laidOut?.shape)
    part.fixed += laidOut ? laidOut.offset : member.offset * WORD
    if (member.type.opaques) part.handle = this.storage.c.b.iadd(this.handle, member.opaqueOffset)
    return part
  }

  element(unclamped: Inst, signed: boolean): MemoryReference {
    const { b } = this.storage.c
    const { length, element } = this.type
    const index = clampIndex(b, unclamped, signed, length === UNSIZED ? b.isub(this.length(), 1) : length - 1)
    if (this.blockDimensions) {
      const part = this.part(element!, this.shape)
      part.blockDimensions = this.blockDimensions - 1
      part.space = b.iadd(this.space, b.imul(index, elementCount(element!)))
      return part
    }
    const part = this.part(element!, this.shape?.element)
    const { stride } = this
    if (element!.opaques) part.handle = b.iadd(this.handle, b.imul(index, element!.opaques))
    if (isConstant(index)) part.fixed += index.imm * stride
    else {
      part.dynamic = b.iadd(this.dynamic, b.imul(index, stride))
      part.reach += length === UNSIZED ? Infinity : (length - 1) * stride
    }
    return part
  }

  /** Of an array that is as long as its buffer. */
  length(): Inst {
    const { b } = this.storage.c
    const [bytes] = this.inSpace(1, (space) => [b.emit(Op.SpaceSize, space)])
    return b.udiv(b.isub(bytes, this.fixed), this.stride)
  }

  load(): Inst[] {
    const { type, storage } = this
    const { b } = storage.c
    if (type.opaques) {
      if (type.kind === 'struct') return type.members.flatMap((_, i) => this.member(i).load())
      if (type.kind !== 'array') return [this.handle]
      return times(type.length, (i) => this.element(b.int(i), false).load()).flat()
    }
    return this.inSpace(type.size, (space) => {
      const values: Inst[] = []
      eachWord(type, this.shape, this.fixed, (offset, scalar) => {
        const word = this.access(storage.readonly ? Op.Lookup : Op.Read, space, offset, [])
        values.push(scalar === 'bool' && isPublic(space) ? convert(b, word, 'uint', 'bool') : word)
      })
      return values
    })
  }

  store(values: Inst[]): void {
    const { b } = this.storage.c
    this.inSpace(0, (space) => {
      let next = 0
      eachWord(this.type, this.shape, this.fixed, (offset, scalar) => {
        let word = values[next++]
        if (isPublic(space) && scalar === 'bool') word = convert(b, word, 'bool', 'uint')
        if (isPublic(space) && scalar === 'float') word = bitsOf(b, word)
        this.access(Op.Write, space, offset, [word])
      })
      return []
    })
  }

  /** Changes a scalar, and gives its old value. */
  atomic(operands: Inst[]): Inst[] {
    return this.inSpace(1, (space) => [this.access(Op.Atomic, space, this.fixed, operands)])
  }

  /** Sets a whole private variable to zero. */
  clear(): void {
    const { b } = this.storage.c
    const { size } = this.type
    if (size <= BUDGETS.clearedAtOnce) return this.store(b.zeros(size))
    b.repeat(0, size * WORD, WORD, (offset) => b.emit(Op.Write, PRIVATE, offset, this.fixed, 0))
  }

  private get stride(): number {
    return this.shape ? this.shape.stride : this.type.element!.size * WORD
  }

  private part(type: Type, shape: Shape | undefined): MemoryReference {
    const part = new MemoryReference(this.storage, type, shape, this.fixed)
    part.space = this.space
    part.dynamic = this.dynamic
    part.reach = this.reach
    part.handle = this.handle
    return part
  }

  private inSpace(width: number, build: (space: number) => Inst[]): Inst[] {
    return dispatch(this.storage.c, width, this.space, () => this.storage.spaces, build)
  }

  private access(op: number, space: number, offset: number, operands: Inst[]): Inst {
    const { b, unit } = this.storage.c
    const inst = b.add(op, [this.dynamic, b.int(offset), ...operands], space)
    if (this.reach) unit.reaches.set(inst, this.reach)
    return inst
  }
}

/** Whether the application sees the space, so that its booleans are numbers and not masks. */
const isPublic = (space: number): boolean => space === UNIFORMS || space >= BLOCKS

function eachWord(
  type: Type,
  shape: Shape | undefined,
  offset: number,
  visit: (offset: number, scalar: Type['scalar']) => void,
): void {
  if (type.kind === 'scalar') return visit(offset, type.scalar)
  type.members.forEach((member, i) => {
    const laidOut = shape?.members[i]
    eachWord(member.type, laidOut?.shape, offset + (laidOut ? laidOut.offset : member.offset * WORD), visit)
  })
  for (let i = 0; i < type.length; i++) {
    const stride = shape ? shape.stride : type.element!.size * WORD
    eachWord(type.element!, shape?.element, offset + i * stride, visit)
  }
}

/** No function calls itself, so one place serves every use of a variable. */
export function privateReference(c: Context, variable: Variable): MemoryReference {
  const { unit } = c
  let offset = unit.privates.get(variable)
  if (offset === undefined) {
    unit.privates.set(variable, (offset = unit.privateBytes))
    unit.privateBytes += variable.type.size * WORD
    if (unit.privateBytes > BUDGETS.privateBytes) {
      const limit = (BUDGETS.privateBytes / WORD).toLocaleString('en')
      const message = `with \`${variable.name}\`, the shader's arrays hold more than ${limit} scalars`
      throw new CompileError('limit', message, variable.at)
    }
  }
  return new MemoryReference({ c, spaces: [PRIVATE], readonly: false }, variable.type, undefined, offset)
}

/** A constant. It goes into the `CONSTANTS` space only if a long array of it gets a changing index. */
export class ConstantReference implements Reference {
  readonly type: Type
  private readonly c: Context
  private readonly whole: Type
  private readonly values: number[]
  private readonly offset: number

  constructor(c: Context, whole: Type, values: number[], type = whole, offset = 0) {
    this.type = type
    this.c = c
    this.whole = whole
    this.values = values
    this.offset = offset
  }

  member(index: number): Reference {
    const member = this.type.members[index]
    return this.part(member.type, offsetOf(member))
  }

  element(unclamped: Inst, signed: boolean): Reference {
    const { c, type } = this
    const index = clampIndex(c.b, unclamped, signed, type.length - 1)
    if (isConstant(index)) return this.part(type.element!, index.imm * widthOf(type.element!))
    if (type.length <= BUDGETS.selectedConstant) return hold(c, type, this.load()).element(unclamped, signed)
    const storage = { c, spaces: [CONSTANTS], readonly: true }
    const address = this.intern() + this.offset * WORD
    return new MemoryReference(storage, type, undefined, address).element(unclamped, signed)
  }

  load(): Inst[] {
    const { b } = this.c
    b.charge(this.type.size >> 2)
    return mapList(scalarsOf(this.type), (scalar, i) => b.int(toBits(this.values[this.offset + i], scalar)))
  }

  store(): never {
    throw new Error('A constant cannot be assigned.')
  }

  private part(type: Type, offset: number): Reference {
    return new ConstantReference(this.c, this.whole, this.values, type, this.offset + offset)
  }

  private intern(): number {
    const { tables, constants } = this.c.unit
    if (!tables.has(this.values)) {
      tables.set(this.values, constants.length * WORD)
      scalarsOf(this.whole).forEach((scalar, i) => constants.push(toBits(this.values[i], scalar)))
    }
    return tables.get(this.values)!
  }
}
