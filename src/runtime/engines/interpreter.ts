// Runs a kernel without generating code: each step applies one op to an array of lanes.
import { ATOMICS, PER_COLUMN, PER_QUAD, PER_ROW, walk, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import {
  createRegister,
  primitiveOf,
  type Lanes,
  type Register,
  type Run as RunLanes,
} from '../../ir/primitives.ts'
import { BATCH_SIDE, type KernelCode, type Memory, type Run } from './engine.ts'
import { allocateRegisters } from './registers.ts'

interface Step {
  /** Gives the step to go on with, if that is not the next. */
  run: RunLanes | ((...args: Parameters<RunLanes>) => number | undefined)
  /** Whether it runs on every quad. Otherwise the first stands for all. */
  wide: boolean
  d: Lanes
  a: Lanes
  b: Lanes
  c: Lanes
}

export function interpret({ functions, quads }: KernelCode, memory: Memory): Run {
  const lanes = quads * 4
  const transfers: Int32Array[] = []
  const params = [createRegister(lanes), createRegister(lanes)]
  const leaves = new Map<string, Register>()
  let view: DataView
  /** The lanes that matter. */
  let [start, end] = [0, lanes]

  function leaf({ op, imm }: Inst): Register {
    let register = op === Op.Param ? params[imm] : leaves.get(`${op} ${imm}`)
    if (!register) {
      leaves.set(`${op} ${imm}`, (register = createRegister(lanes)))
      for (let i = 0; i < lanes; i++)
        register.i[i] = op === Op.Const ? imm : op === Op.LaneIndex ? i & 3 : positionOf(i >> 2, imm)
    }
    return register
  }

  function execute(steps: Step[]): void {
    for (let at = 0; at < steps.length;) {
      const { run, wide, d, a, b, c } = steps[at++]
      at = (wide ? run(start, end, d, a, b, c) : run(0, 4, d, a, b, c)) ?? at
    }
  }

  function runOf({ op, imm }: Inst): RunLanes {
    switch (op) {
      case Op.Shuffle:
        return (i, n, d, a, b) => {
          for (let lane = 0; lane < 4; lane++) {
            const pick = (imm >> (12 - 4 * lane)) & 7
            const source = pick < 4 ? a : b
            for (let quad = i; quad < n; quad += 4) d[quad + lane] = source[quad + (pick & 3)]
          }
        }
      case Op.Extract:
        return (i, n, d, a) => {
          for (; i < n; i += 4) d[i] = d[i + 1] = d[i + 2] = d[i + 3] = a[i + imm]
        }
      case Op.LaneBits:
        return (i, n, d, a) => {
          for (; i < n; i += 4) {
            d[i] =
              d[i + 1] =
              d[i + 2] =
              d[i + 3] =
                (a[i] >>> 31) | ((a[i + 1] >>> 31) << 1) | ((a[i + 2] >>> 31) << 2) | ((a[i + 3] >>> 31) << 3)
          }
        }
      case Op.Any:
        return (i, n, d, a) => {
          while (i < n && !a[i]) i++
          d[0] = d[1] = d[2] = d[3] = i < n ? -1 : 0
        }
      case Op.Load:
      case Op.Reload:
        return (i, n, d, a) => {
          for (const words = view; i < n; i++) d[i] = words.getInt32(a[i] + imm, true)
        }
      case Op.LoadQuad:
      case Op.ReloadQuad:
        return (i, n, d, a) => {
          for (const words = view; i < n; i++) d[i] = words.getInt32(a[i] + imm + (i & 3) * 4, true)
        }
      case Op.LoadPairs:
      case Op.ReloadPairs:
        return (i, n, d, a, b) => {
          for (const words = view; i < n; i++)
            d[i] = words.getInt32((i & 2 ? b[i] : a[i]) + imm + (i & 1) * 4, true)
        }
      case Op.Store:
        return (i, n, _, a, b) => {
          for (const words = view; i < n; i++) words.setInt32(b[i] + imm, a[i], true)
        }
      case Op.StoreQuad:
        return (i, n, _, a, b) => {
          for (const words = view; i < n; i++) words.setInt32(b[i] + imm + (i & 3) * 4, a[i], true)
        }
      case Op.StorePairs:
        return (i, n, _, a, b, c) => {
          for (const words = view; i < n; i++)
            words.setInt32((i & 2 ? c[i] : b[i]) + imm + (i & 1) * 4, a[i], true)
        }
      case Op.Exchange:
        return (i, n, d, a, b, c) => {
          const words = new Int32Array(view.buffer)
          const name = ATOMICS[imm] as 'add' | 'compareExchange'
          for (; i < n; i++)
            d[i] = Atomics[name](words, a[i] >> 2, name === 'compareExchange' ? c[i] : b[i], b[i])
        }
      case Op.Pass:
        return (_i, _n, _d, a) => (transfers[imm] ??= new Int32Array(lanes)).set(a)
      case Op.Take:
        return (_i, _n, d) => d.set(transfers[imm] ?? [])
      case Op.Call:
        return () => execute(programs[imm])
      case Op.Narrow:
        return (_i, _n, _d, a) => void (end = a[0] * 4)
      case Op.Trap:
        return () => {
          throw new Trap()
        }
      default:
        return copy
    }
  }

  function translate(body: Inst[]): Step[] {
    const { numbers, counts } = allocateRegisters(body, () => 0)
    const registers = Array.from({ length: counts[0] }, () => createRegister(lanes))
    const registerOf = (inst: Inst): Register =>
      Op.isLeaf(inst.op) ? leaf(inst) : registers[numbers.get(inst)!]
    const targetOf = (inst: Inst): Inst => (inst.op === Op.Set ? inst.args[0] : inst)
    const isWide = (inst: Inst): boolean =>
      inst.op === Op.Pass || [targetOf(inst), ...inst.args].some(({ shape }) => shape & PER_QUAD)
    /** Values of the first quad that a wide step reads, so that they must be copied to the others. */
    const spread = new Set<Inst>()
    walk(body, (inst) => isWide(inst) && inst.args.forEach((arg) => spread.add(arg)))

    const steps: Step[] = []
    const push = (run: Step['run'], wide: boolean, values: (Inst | undefined)[], types = ''): void => {
      const [d, a, b, c] = [0, 1, 2, 3].map(
        (i) => ((values[i] && registerOf(values[i])) ?? params[0])[types[i] ?? 'i'],
      )
      steps.push({ run, wide, d, a, b, c })
    }

    // A region's `mark` becomes the step after it.
    const add = (inst: Inst): void => {
      const { op, args, body, orElse } = inst
      const first = steps.length
      if (op === Op.Break) push(() => args[0].mark, false, [])
      else if (op === Op.Focus) push((_i, _n, any) => (any[0] ? undefined : args[0].mark), false, [args[1]])
      else if (op === Op.If) {
        push((_i, _n, condition) => (condition[0] ? undefined : otherwise), false, args)
        body!.forEach(add)
        if (orElse?.length) push(() => inst.mark, false, [])
        const otherwise = steps.length
        orElse?.forEach(add)
      } else if (op === Op.Ordered) {
        const outer = steps.length
        body!.forEach(add)
        push(inOrder(steps.splice(outer)), true, args)
      } else if (body) {
        body.forEach(add)
        if (op === Op.Loop) push(() => first, false, [])
      } else {
        const primitive = primitiveOf[op]
        const target = targetOf(inst)
        push(
          primitive?.run ?? runOf(inst),
          isWide(inst),
          op === Op.Set ? args : [inst, ...args],
          primitive?.types,
        )
        if (op !== Op.Var && spread.has(inst) && !(target.shape & PER_QUAD))
          push(repeatFirstQuad, false, [inst])
      }
      inst.mark = steps.length
    }
    body.forEach(add)
    return steps
  }

  /** Runs the steps on stretches of quads in which no address comes twice. */
  function inOrder(steps: Step[]): RunLanes {
    const seen = new Set<number>()
    return (i, n, address) => {
      for (end = i; end < n; execute(steps)) {
        seen.clear()
        for (start = end; end < n && !seen.has(address[end]); end += 4) seen.add(address[end])
      }
      start = i
    }
  }

  const programs = functions.map(translate)
  return (scratch, call) => {
    if (view?.buffer !== memory.buffer) view = new DataView(memory.buffer)
    start = 0
    end = lanes
    params[0].i.fill(scratch)
    params[1].i.fill(call)
    execute(programs[0])
  }
}

/** What `Op.Trap` throws. It has the name of the error that wasm throws. */
class Trap extends Error {
  override name = 'RuntimeError'
  override message = 'unreachable'
}

const positionOf = (quad: number, domain: number): number =>
  domain === PER_COLUMN ? quad % BATCH_SIDE : domain === PER_ROW ? Math.floor(quad / BATCH_SIDE) : quad

const copy: RunLanes = (i, n, d, a) => {
  if (n - i === d.length) d.set(a)
  else for (; i < n; i++) d[i] = a[i]
}

const repeatFirstQuad: RunLanes = (_i, _n, d) => {
  for (let filled = 4; filled < d.length; filled *= 2) d.copyWithin(filled, 0, filled)
}
