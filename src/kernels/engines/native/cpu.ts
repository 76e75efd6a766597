// Finds out whether the processor has the instructions that kernels use, and the system lets us use them.
import { Assembler } from './assembler.ts'
import { PLAIN, RAX, RBX, RCX, RDI, RDX, RSI, SCALAR } from './instructions.ts'

/** Runs machine code as `void probe(uint32_t *registers, uint32_t leaf)`. */
export type RunProbe = (code: Uint8Array, registers: Uint32Array, leaf: number) => void

const bits = (...positions: number[]): number =>
  positions.reduce((mask, position) => mask | (1 << position), 0)

/** In CPUID's leaf 1, ECX: POPCNT, OSXSAVE and AVX. In leaf 7, EBX: BMI1 and AVX2. */
const BASICS = bits(23, 27, 28)
const AVX2 = bits(3, 5)
/** In XCR0: the registers that the system saves. */
const SAVES_YMM = bits(1, 2)

const has = (word: number, mask: number): boolean => (word & mask) === mask

export function hasAvx2(run: RunProbe): boolean {
  const ask = (instruction: number[], leaf: number): Record<'eax' | 'ebx' | 'ecx', number> => {
    const registers = new Uint32Array(4)
    run(probeWith(instruction), registers, leaf)
    const [eax, ebx, ecx] = registers
    return { eax, ebx, ecx }
  }
  // XGETBV faults without OSXSAVE.
  if (ask(PLAIN.cpuid, 0).eax < 7 || !has(ask(PLAIN.cpuid, 1).ecx, BASICS)) return false
  return has(ask(PLAIN.cpuid, 7).ebx, AVX2) && has(ask(PLAIN.xgetbv, 0).eax, SAVES_YMM)
}

function probeWith(instruction: number[]): Uint8Array {
  const asm = new Assembler()
  asm.scalar(SCALAR.push, RBX)
  asm.scalar(SCALAR.mov, RAX, RSI)
  asm.scalar(SCALAR.xor, RCX, RCX)
  asm.plain(instruction)
  ;[RAX, RBX, RCX, RDX].forEach((register, i) =>
    asm.scalar(SCALAR.movStore, register, { base: RDI, offset: 4 * i }),
  )
  asm.scalar(SCALAR.pop, RBX)
  asm.plain(PLAIN.ret)
  return asm.finish()
}
