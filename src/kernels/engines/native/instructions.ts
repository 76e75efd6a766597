// The x86-64 instructions that kernels use, as data for the assembler. Each is named as a disassembler prints it.

/** A VEX instruction, which with 64-byte registers becomes its EVEX twin on 32-bit lanes. */
export interface VectorInstruction {
  /** The implied prefix (none, 66, F3, F2) and opcode map (0F, 0F38, 0F3A), as the encoding numbers them. */
  prefix: number
  map: number
  opcode: number
  /** What stands in the place of a register operand, for an opcode that several instructions share. */
  extension?: number
  /** Its EVEX form works on 64-bit lanes. */
  isWide?: boolean
  commutes?: boolean
  /** Its EVEX form can repeat one word from memory in every lane. */
  broadcasts?: boolean
  /** Its EVEX form writes a mask register. */
  compares?: boolean
}

const [NONE, P66, PF3] = [0, 1, 2]
const [M0F, M38, M3A] = [1, 2, 3]

const vex = (
  prefix: number,
  map: number,
  opcode: number,
  rest?: Partial<VectorInstruction>,
): VectorInstruction => ({
  prefix,
  map,
  opcode,
  ...rest,
})
const WORDS = { broadcasts: true }
const COMMUTES = { ...WORDS, commutes: true }

export const VECTOR = {
  vaddps: vex(NONE, M0F, 0x58, COMMUTES),
  vmulps: vex(NONE, M0F, 0x59, COMMUTES),
  vsubps: vex(NONE, M0F, 0x5c, WORDS),
  vdivps: vex(NONE, M0F, 0x5e, WORDS),
  vminps: vex(NONE, M0F, 0x5d, WORDS),
  vmaxps: vex(NONE, M0F, 0x5f, WORDS),
  vsqrtps: vex(NONE, M0F, 0x51, WORDS),
  vroundps: vex(P66, M3A, 0x08, WORDS),
  vcmpps: vex(NONE, M0F, 0xc2, { ...WORDS, compares: true }),
  vcvtdq2ps: vex(NONE, M0F, 0x5b, WORDS),
  vcvttps2dq: vex(PF3, M0F, 0x5b, WORDS),

  vandps: vex(NONE, M0F, 0x54, COMMUTES),
  vandnps: vex(NONE, M0F, 0x55, WORDS),
  vorps: vex(NONE, M0F, 0x56, COMMUTES),
  vxorps: vex(NONE, M0F, 0x57, COMMUTES),

  vpaddd: vex(P66, M0F, 0xfe, COMMUTES),
  vpsubd: vex(P66, M0F, 0xfa, WORDS),
  vpmulld: vex(P66, M38, 0x40, COMMUTES),
  vpmuludq: vex(P66, M0F, 0xf4, { isWide: true, commutes: true }),
  vpminsd: vex(P66, M38, 0x39, COMMUTES),
  vpminud: vex(P66, M38, 0x3b, COMMUTES),
  vpmaxsd: vex(P66, M38, 0x3d, COMMUTES),
  vpmaxud: vex(P66, M38, 0x3f, COMMUTES),
  vpcmpeqd: vex(P66, M0F, 0x76, { ...COMMUTES, compares: true }),
  vpcmpgtd: vex(P66, M0F, 0x66, { ...WORDS, compares: true }),
  vpsllvd: vex(P66, M38, 0x47, WORDS),
  vpsrlvd: vex(P66, M38, 0x45, WORDS),
  vpsravd: vex(P66, M38, 0x46, WORDS),
  vpslld: vex(P66, M0F, 0x72, { extension: 6 }),
  vpsrld: vex(P66, M0F, 0x72, { extension: 2 }),
  vpsrad: vex(P66, M0F, 0x72, { extension: 4 }),

  vpsrlw: vex(P66, M0F, 0x71, { extension: 2 }),
  vpmullw: vex(P66, M0F, 0xd5, { commutes: true }),
  vpmaddwd: vex(P66, M0F, 0xf5, { commutes: true }),
  vpunpcklwd: vex(P66, M0F, 0x61),

  vpshufd: vex(P66, M0F, 0x70, WORDS),
  vshufps: vex(NONE, M0F, 0xc6, WORDS),
  vpunpckldq: vex(P66, M0F, 0x62, WORDS),
  vpunpckhdq: vex(P66, M0F, 0x6a, WORDS),

  vmovups: vex(NONE, M0F, 0x10),
  vmovupsStore: vex(NONE, M0F, 0x11),
  vbroadcastss: vex(P66, M38, 0x18),
  vbroadcastf128: vex(P66, M38, 0x1a),
  vinsertf128: vex(P66, M3A, 0x18),
  vextractf128: vex(P66, M3A, 0x19),
  vgatherdps: vex(P66, M38, 0x92),

  // Only in VEX.
  vblendvps: vex(P66, M3A, 0x4a),
  vptest: vex(P66, M38, 0x17),
  vmovq: vex(PF3, M0F, 0x7e),
  vmovhps: vex(NONE, M0F, 0x16),

  // Only in EVEX.
  vpternlogd: vex(P66, M3A, 0x25, WORDS),
  vptestmd: vex(P66, M38, 0x27, WORDS),
  vpmovm2d: vex(PF3, M38, 0x38),

  // On mask registers, which count as 32 bytes and 16.
  kxnorw: vex(NONE, M0F, 0x46),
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
  addImmediate: { opcode: [0x81], extension: 0, immediate: 4 },
  andImmediate: { opcode: [0x81], extension: 4, immediate: 4 },
  cmpImmediate: { opcode: [0x81], extension: 7, immediate: 4 },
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

/** Each is followed by the distance to its target. */
export const JUMP = { jmp: [0xe9], call: [0xe8], jb: [0x0f, 0x82], je: [0x0f, 0x84], jne: [0x0f, 0x85] }

export const [RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15] = Array(16).keys()
