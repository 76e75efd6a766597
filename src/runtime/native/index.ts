// The engine that runs kernels as x86-64 machine code. Where it cannot, it takes no kernel, and wasm does.
import { GUARD_BYTES, type Attach, type Engine, type Loaded, type Memory } from '../../kernels/engine.ts'
import { gateCode } from '../../kernels/engines/native/control.ts'
import { detectInstructions } from '../../kernels/engines/native/cpu.ts'
import { ABILITIES, compileNative, type MachineCode } from '../../kernels/engines/native/index.ts'
import type { InstructionSet } from '../../kernels/engines/native/layout.ts'
import { openGate, type Gate, type MappedKernel } from './call.ts'
import { openPages, type Pages } from './pages.ts'

export interface NativeEngine extends Engine {
  /** What its code uses here. Nothing if it falls back to wasm. */
  readonly instructions: InstructionSet | undefined
  /** Why it falls back to wasm, if it does. */
  readonly fallback: string | undefined
}

interface Host {
  instructions: InstructionSet
  pages: Pages
  gate: Gate
  attach: Attach<MappedKernel>
}

/** What this process turned out to allow, once an engine was asked. */
let found: { host?: Host; fallback?: string } | undefined

function findHost(): NonNullable<typeof found> {
  try {
    return (found ??= { host: openHost() })
  } catch (error) {
    return (found = { fallback: (error as Error).message })
  }
}

function openHost(): Host {
  const pages = openPages()
  const instructions = detectInstructions((code, registers, leaf) => {
    const address = pages.map(code)
    pages.call(address, registers, leaf)
    pages.unmap(address, code.length)
  })
  if (!instructions) throw new Error('The processor has no AVX2.')
  const gate = { koffiPath: pages.koffiPath, address: `${pages.map(gateCode())}`, guardBytes: GUARD_BYTES }
  return { instructions, pages, gate, attach: openGate(gate) }
}

/** Unmaps the code of kernels that were collected. */
const forgotten = /* @__PURE__ */ new FinalizationRegistry<() => void>((unmap) => unmap())

function load({ bytes, scratchBytes, dataBytes }: MachineCode, memory: Memory): Loaded {
  const { pages, attach } = findHost().host!
  const portable: MappedKernel = { address: pages.map(bytes), scratchBytes, dataBytes }
  const run = attach(portable, memory)
  const unmap = pages.unmap.bind(pages, portable.address, bytes.length)
  forgotten.register(run, unmap, portable)
  return { run, portable, free: () => forgotten.unregister(portable) && unmap() }
}

function createEngine(name: string, widest: InstructionSet): NativeEngine {
  const engine: NativeEngine = {
    name,
    abilities: ABILITIES,
    get instructions() {
      const instructions = findHost().host?.instructions
      return instructions === 'avx512' ? widest : instructions
    },
    get fallback() {
      return findHost().fallback
    },
    // Work on one quad gains nothing from wide registers, and wasm has general registers for it.
    accepts: (isSerial) => !isSerial && !engine.fallback,
    compile: (code) => compileNative(code, engine.instructions!),
    load,
    workerSource: () => `(${openGate})(${JSON.stringify(findHost().host!.gate)})`,
  }
  return engine
}

/** Uses AVX-512 where the processor has it, and else AVX2. */
export const native: NativeEngine = /* @__PURE__ */ createEngine('native', 'avx512')
/** Keeps to AVX2. */
export const nativeAvx2: NativeEngine = /* @__PURE__ */ createEngine('native-avx2', 'avx2')
