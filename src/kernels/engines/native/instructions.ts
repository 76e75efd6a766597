// The x86-64 instructions that kernels use, as data for the assembler. Each is named as a disassembler prints it.

/** An instruction in the VEX encoding, on registers of 16 or 32 bytes. On 64 bytes it becomes its twin in AVX-512's EVEX. */
export interface VectorInstruction {
  /** The implied prefix (none, 66, F3, F2) and opcode map (0F, 0F38, 0F3A), as the encoding numbers them. */
  prefix: number
  map: number
  opcode: number
  /** What stands in the place of a register operand, for an opcode that several instructions share. */
  extension?: number
  commutes?: boolean
  /** Its EVEX form works on 64-bit lanes. */
  isWide?: boolean
  /** Its VEX form has the bit that says so, too. */
  isAlwaysWide?: boolean
  /** Its EVEX form writes a mask register. */
  compares?: boolean
  /** The size of its operand in memory, if that is not a whole register. */
  memoryBytes?: number
}

const [NONE, P66, PF3] = [0, 1, 2]
const [M0F, M38, M3A] = [1, 2, 3]

/** All get the same fields, since V8 is slow to read a field of objects of many shapes. */
function vex(
  prefix: number,
  map: number,
  opcode: number,
  rest: Partial<VectorInstruction> = {},
): VectorInstruction {
  const { extension, commutes, isWide, isAlwaysWide, compares, memoryBytes } = rest
  return { prefix, map, opcode, extension, commutes, isWide, isAlwaysWide, compares, memoryBytes }
}
const COMMUTES = { commutes: true }

export const VECTOR = {
  vaddps: vex(NONE, M0F, 0x58, COMMUTES),
  vmulps: vex(NONE, M0F, 0x59, COMMUTES),
  vsubps: vex(NONE, M0F, 0x5c),
  vdivps: vex(NONE, M0F, 0x5e),
  vminps: vex(NONE, M0F, 0x5d),
  vmaxps: vex(NONE, M0F, 0x5f),
  vsqrtps: vex(NONE, M0F, 0x51),
  vroundps: vex(P66, M3A, 0x08),
  vcmpps: vex(NONE, M0F, 0xc2, { compares: true }),
  vcvtdq2ps: vex(NONE, M0F, 0x5b),
  vcvttps2dq: vex(PF3, M0F, 0x5b),

  vandps: vex(NONE, M0F, 0x54, COMMUTES),
  vandnps: vex(NONE, M0F, 0x55),
  vorps: vex(NONE, M0F, 0x56, COMMUTES),
  vxorps: vex(NONE, M0F, 0x57, COMMUTES),

  vpaddd: vex(P66, M0F, 0xfe, COMMUTES),
  vpsubd: vex(P66, M0F, 0xfa),
  vpmulld: vex(P66, M38, 0x40, COMMUTES),
  vpmuludq: vex(P66, M0F, 0xf4, { ...COMMUTES, isWide: true }),
  vpminsd: vex(P66, M38, 0x39, COMMUTES),
  vpminud: vex(P66, M38, 0x3b, COMMUTES),
  vpmaxsd: vex(P66, M38, 0x3d, COMMUTES),
  vpmaxud: vex(P66, M38, 0x3f, COMMUTES),
  vpcmpeqd: vex(P66, M0F, 0x76, { ...COMMUTES, compares: true }),
  vpcmpgtd: vex(P66, M0F, 0x66, { compares: true }),
  vpsllvd: vex(P66, M38, 0x47),
  vpsrlvd: vex(P66, M38, 0x45),
  vpsravd: vex(P66, M38, 0x46),
  vpslld: vex(P66, M0F, 0x72, { extension: 6 }),
  vpsrld: vex(P66, M0F, 0x72, { extension: 2 }),
  vpsrad: vex(P66, M0F, 0x72, { extension: 4 }),

  vpsrlw: vex(P66, M0F, 0x71, { extension: 2 }),
  vpaddusw: vex(P66, M0F, 0xdd, COMMUTES),
  vpmullw: vex(P66, M0F, 0xd5, COMMUTES),
  vpmaddwd: vex(P66, M0F, 0xf5, COMMUTES),
  vpunpcklwd: vex(P66, M0F, 0x61),

  vpshufd: vex(P66, M0F, 0x70),
  vpermpd: vex(P66, M3A, 0x01, { isWide: true, isAlwaysWide: true }),
  vshufps: vex(NONE, M0F, 0xc6),
  vpunpckldq: vex(P66, M0F, 0x62),
  vpunpckhdq: vex(P66, M0F, 0x6a),

  vmovups: vex(NONE, M0F, 0x10),
  vmovupsStore: vex(NONE, M0F, 0x11),
  vmovdStore: vex(P66, M0F, 0x7e, { memoryBytes: 4 }),
  vbroadcastss: vex(P66, M38, 0x18, { memoryBytes: 4 }),
  vbroadcastsd: vex(P66, M38, 0x19, { isWide: true, memoryBytes: 8 }),
  vbroadcastf128: vex(P66, M38, 0x1a, { memoryBytes: 16 }),
  vextractf128: vex(P66, M3A, 0x19, { memoryBytes: 16 }),
  vinsertf128: vex(P66, M3A, 0x18, { memoryBytes: 16 }),
  vmovlpsStore: vex(NONE, M0F, 0x13, { memoryBytes: 8 }),
  vmovhpsStore: vex(NONE, M0F, 0x17, { memoryBytes: 8 }),

  // Only in VEX.
  vblendps: vex(P66, M3A, 0x0c),
  vblendvps: vex(P66, M3A, 0x4a),
  vptest: vex(P66, M38, 0x17),

  // Only in EVEX.
  vblendmps: vex(P66, M38, 0x65),
  vinsertf32x8: vex(P66, M3A, 0x1a, { memoryBytes: 32 }),
  vpternlogd: vex(P66, M3A, 0x25),
  vptestmd: vex(P66, M38, 0x27),
  vpmovm2d: vex(PF3, M38, 0x38),

  // On mask registers, which count as 16 bytes.
  kmovw: vex(NONE, M0F, 0x92),
  kortestw: vex(NONE, M0F, 0x98),

  // On general registers, which count as 16 bytes.
  blsr: vex(NONE, M38, 0xf3, { extension: 1 }),
  blsi: vex(NONE, M38, 0xf3, { extension: 3 }),
}

/** `vcmpps`'s conditions, and `vroundps`'s directions with exceptions off. */
export const COMPARE = { equal: 0, less: 1, lessOrEqual: 2, notEqual: 4, ordered: 7 }
export const ROUND = { nearest: 8, down: 9, up: 10, towardZero: 11 }

/** An instruction on general registers. Its first operand is a register, unless it has an `extension`. */
export interface ScalarInstruction {
  prefix?: number
  opcode: number[]
  extension?: number
  /** The size of the number that follows it. */
  immediate?: 1 | 4
  /** Its opcode where that number fits in a signed byte. */
  byteOpcode?: number[]
}

// prettier-ignore
export const SCALAR = {
  mov: { opcode: [0x8b] },
  movStore: { opcode: [0x89] },
  movImmediate: { opcode: [0xc7], extension: 0, immediate: 4 },
  lea: { opcode: [0x8d] },
  add: { opcode: [0x03] },
  or: { opcode: [0x0b] },
  and: { opcode: [0x23] },
  sub: { opcode: [0x2b] },
  xor: { opcode: [0x33] },
  cmp: { opcode: [0x3b] },
  addImmediate: { opcode: [0x81], byteOpcode: [0x83], extension: 0, immediate: 4 },
  andImmediate: { opcode: [0x81], byteOpcode: [0x83], extension: 4, immediate: 4 },
  cmpImmediate: { opcode: [0x81], byteOpcode: [0x83], extension: 7, immediate: 4 },
  testImmediate: { opcode: [0xf7], extension: 0, immediate: 4 },
  shlImmediate: { opcode: [0xc1], extension: 4, immediate: 1 },
  shrImmediate: { opcode: [0xc1], extension: 5, immediate: 1 },
  not: { opcode: [0xf7], extension: 2 },
  div: { opcode: [0xf7], extension: 6 },
  idiv: { opcode: [0xf7], extension: 7 },
  cmove: { opcode: [0x0f, 0x44] },
  cmovne: { opcode: [0x0f, 0x45] },
  tzcnt: { prefix: 0xf3, opcode: [0x0f, 0xbc] },
  popcnt: { prefix: 0xf3, opcode: [0x0f, 0xb8] },
  xchg: { opcode: [0x87] },
  xadd: { opcode: [0x0f, 0xc1] },
  cmpxchg: { opcode: [0x0f, 0xb1] },
  jmp: { opcode: [0xff], extension: 4 },
  push: { opcode: [0xff], extension: 6 },
  pop: { opcode: [0x8f], extension: 0 },
} satisfies Record<string, ScalarInstruction>

/** Instructions without operands, and the one prefix. */
export const PLAIN = {
  ret: [0xc3],
  cdq: [0x99],
  lock: [0xf0],
  cpuid: [0x0f, 0xa2],
  xgetbv: [0x0f, 0x01, 0xd0],
  vzeroupper: [0xc5, 0xf8, 0x77],
}

/** Its opcode is followed by the distance to its target: in four bytes, or for the short one in one. */
export interface Jump {
  near: number[]
  short?: number
}

export const JUMP = {
  call: { near: [0xe8] },
  jmp: { near: [0xe9], short: 0xeb },
  jb: { near: [0x0f, 0x82], short: 0x72 },
  je: { near: [0x0f, 0x84], short: 0x74 },
  jne: { near: [0x0f, 0x85], short: 0x75 },
} satisfies Record<string, Jump>

export const [RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15] = Array(16).keys()
