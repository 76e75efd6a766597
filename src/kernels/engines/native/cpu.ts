// Finds out which instructions the processor has and the system lets us use.
import { Assembler } from './assembler.ts'
import { PLAIN, RAX, RBX, RCX, RDI, RDX, RSI, SCALAR } from './instructions.ts'
import type { InstructionSet } from './layout.ts'

/** Runs machine code as `void probe(uint32_t *registers, uint32_t leaf)`. */
export type RunProbe = (code: Uint8Array, registers: Uint32Array, leaf: number) => void

const bits = (...positions: number[]): number =>
  positions.reduce((mask, position) => mask | (1 << position), 0)

/** In CPUID's leaf 1, ECX: POPCNT, OSXSAVE and AVX. In leaf 7, EBX: BMI1 and AVX2; then AVX-512's F, DQ, BW and VL. */
const BASICS = bits(23, 27, 28)
const AVX2 = bits(3, 5)
const AVX512 = bits(16, 17, 30, 31)
/** In XCR0: the registers that the system saves. */
const SAVES_YMM = bits(1, 2)
const SAVES_ZMM = bits(5, 6, 7)

const has = (word: number, mask: number): boolean => (word & mask) === mask

/** The best of those that the engine knows, if any. */
export function detectInstructions(run: RunProbe): InstructionSet | undefined {
  const ask = (instruction: number[], leaf: number): Record<'eax' | 'ebx' | 'ecx', number> => {
    const registers = new Uint32Array(4)
    run(probeWith(instruction), registers, leaf)
    const [eax, ebx, ecx] = registers
    return { eax, ebx, ecx }
  }
  // XGETBV faults without OSXSAVE.
  if (ask(PLAIN.cpuid, 0).eax < 7 || !has(ask(PLAIN.cpuid, 1).ecx, BASICS)) return undefined
  const features = ask(PLAIN.cpuid, 7).ebx
  const saved = ask(PLAIN.xgetbv, 0).eax
  if (!has(features, AVX2) || !has(saved, SAVES_YMM)) return undefined
  return has(features, AVX512) && has(saved, SAVES_ZMM) ? 'avx512' : 'avx2'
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
