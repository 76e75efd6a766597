// The engine that generates no code: each step applies one op to a register's lanes.
import { PER_QUAD } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { BATCH_SIDE } from '../../batch.ts'
import { PARAM_COUNT, type Engine, type KernelCode, type Loaded, type Memory } from '../../engine.ts'
import { Translator } from './control.ts'
import { useMemory } from './ops.ts'
import { narrow } from './quads.ts'
import { LANES, registers, reserveRegisters } from './registers.ts'
import { execute, type Step } from './steps.ts'
import type { RegisterFile } from './values.ts'

interface Program {
  functions: Step[][]
  quads: number
  /** How many words of registers it needs. */
  words: number
  /** The leaves and transfer registers, by op and `imm`. */
  shared: Map<string, { op: number; imm: number; register: number }>
}

export const interpreter: Engine<Program> = {
  name: 'interpreter',
  abilities: { wideLoads: false, scalars: false, prefetches: false, ordersCheaply: false },
  accepts: () => true,
  compile,
  load,
}

/** The first register holds the list of quads, and the next ones the parameters. */
const registerOfParam = (index: number): number => (index + 1) * LANES

function compile({ functions, quads }: KernelCode): Program {
  const program: Program = { functions: [], quads, words: registerOfParam(PARAM_COUNT), shared: new Map() }
  const file: RegisterFile = {
    take(count) {
      const register = program.words
      program.words += count * LANES
      return register
    },
    shared(op, imm) {
      if (op === Op.Param) return registerOfParam(imm)
      const key = `${op} ${imm}`
      if (!program.shared.has(key)) program.shared.set(key, { op, imm, register: file.take(1) })
      return program.shared.get(key)!.register
    },
  }
  functions.forEach((body, index) =>
    program.functions.push(new Translator(body, index, program.functions, file).steps),
  )
  return program
}

/** The program whose leaves are in this thread's registers. */
let resident: Program | undefined

function load(program: Program, memory: Memory): Loaded {
  return {
    run(...params) {
      if (resident !== program) fillLeaves((resident = program))
      useMemory(memory)
      narrow(program.quads)
      params.forEach((value, i) => registers.i.fill(value, registerOfParam(i), registerOfParam(i + 1)))
      execute(program.functions[0])
    },
  }
}

function fillLeaves({ words, shared }: Program): void {
  reserveRegisters(words)
  for (let quad = 0; quad < BATCH_SIDE; quad++) registers.i[quad] = quad * 4
  for (const { op, imm, register } of shared.values()) {
    const lanes = registers.i.subarray(register, register + LANES)
    if (op === Op.Const) lanes.fill(imm)
    else if (op === Op.LaneIndex) lanes.forEach((_, lane) => (lanes[lane] = lane & 3))
    // Steps by row find the rows side by side, like the columns.
    else lanes.forEach((_, lane) => (lanes[lane] = imm === PER_QUAD ? lane >> 2 : (lane >> 2) % BATCH_SIDE))
  }
}
