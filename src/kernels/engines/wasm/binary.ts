// The parts of WebAssembly's binary format that kernels use.

export const I32 = 0x7f
export const I64 = 0x7e
export const V128 = 0x7b
export const VOID = 0x40
/** 2 GiB, so that an address is never a negative integer. */
export const MAX_PAGES = 0x7fff

export const UNREACHABLE = 0x00
export const BLOCK = 0x02
export const LOOP = 0x03
export const IF = 0x04
export const ELSE = 0x05
export const END = 0x0b
export const BR = 0x0c
export const BR_IF = 0x0d
export const RETURN = 0x0f
export const CALL = 0x10
export const SELECT = 0x1b
export const LOCAL_GET = 0x20
export const LOCAL_SET = 0x21
export const LOCAL_TEE = 0x22
export const I32_LOAD = 0x28
export const I64_LOAD = 0x29
export const I32_STORE = 0x36
export const I64_STORE = 0x37
export const I32_CONST = 0x41
export const I64_CONST = 0x42
export const I32_EQZ = 0x45
export const I32_EQ = 0x46
export const I32_NE = 0x47
export const I64_EQZ = 0x50
export const I32_ADD = 0x6a
export const I32_SUB = 0x6b
export const I32_MUL = 0x6c
export const I32_AND = 0x71
export const I32_XOR = 0x73
export const I32_SHL = 0x74
export const I32_SHR = 0x76
export const I64_CLZ = 0x79
export const I64_CTZ = 0x7a
export const I64_POPCNT = 0x7b
export const I64_SUB = 0x7d
export const I64_AND = 0x83
export const I64_OR = 0x84
export const I64_XOR = 0x85
export const I64_SHR = 0x88
export const I32_WRAP = 0xa7
export const I64_EXTEND = 0xad

/** The opcodes from here on follow a prefix. */
export const SIMD = 0xfd
export const V128_LOAD = 0x00
export const LOAD32_SPLAT = 0x09
export const V128_STORE = 0x0b
export const SHUFFLE = 0x0d
export const SPLAT = 0x11
export const V128_OR = 0x50
export const V128_XOR = 0x51
export const EXTRACT_LANE = 0x1b
export const REPLACE_LANE = 0x1c
export const BIT_SELECT = 0x52
export const ANY_TRUE = 0x53
export const LOAD32_LANE = 0x56
export const LOAD64_LANE = 0x57
export const STORE64_LANE = 0x5b
export const LOAD32_ZERO = 0x5c
export const LOAD64_ZERO = 0x5d
export const BITMASK = 0xa4
export const EXTMUL_LOW_U = 0xde
export const EXTMUL_HIGH_U = 0xdf
/** Of relaxed SIMD. For a mask it is defined to give what `BIT_SELECT` does, and on x86 it is one instruction and not three. */
export const LANE_SELECT = 0x10b

export const ATOMIC = 0xfe
/** `i32.atomic.rmw`, in the order of `ATOMICS`. */
export const ATOMIC_UPDATES = [0x1e, 0x2c, 0x33, 0x3a, 0x41, 0x48]

/** Appends a number in signed LEB128, which for one that is not negative is valid unsigned LEB128 too. */
export function pushNumber(bytes: number[], value: number): number[] {
  for (; value > 63 || value < -64; value >>= 7) bytes.push((value & 127) | 128)
  bytes.push(value & 127)
  return bytes
}

const counted = (count: number, parts: number[][]): number[] => pushNumber([], count).concat(...parts)
export const list = (items: number[][]): number[] => counted(items.length, items)
const sized = (bytes: number[]): number[] => counted(bytes.length, [bytes])
const section = (id: number, items: number[][]): number[] => [id].concat(sized(list(items)))

/**
 * A module that imports its memory as `m.m` and exports its first function as `m`.
 * Every function takes three integers and gives one.
 */
export function assemble(functions: number[][], shared: boolean): Uint8Array<ArrayBuffer> {
  const name = [1, 0x6d]
  return new Uint8Array(
    [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0].concat(
      section(1, [[0x60, 3, I32, I32, I32, 1, I32]]),
      section(2, [pushNumber([...name, ...name, 2, shared ? 3 : 1, 0], MAX_PAGES)]),
      section(
        3,
        functions.map(() => [0]),
      ),
      section(7, [[...name, 0, 0]]),
      section(10, functions.map(sized)),
    ),
  )
}
