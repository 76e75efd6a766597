// Replays a compiled shader into a kernel, putting code in the place of what it asks of its stage.
import { Decoder, type Expand, type GuardLoop } from '../../ir/decode.ts'
import {
  BLOCKS,
  CONSTANTS,
  createInst,
  MODES,
  PRIVATE,
  SCALAR_BYTES,
  SCALARS,
  SIZE,
  UNIFORMS,
  type Inst,
} from '../../ir/ir.ts'
import { expandMath } from '../../ir/math.ts'
import type { Reflection } from '../../ir/module.ts'
import * as Op from '../../ir/opcodes.ts'
import { KernelBuilder } from '../builder.ts'
import { BUDGET, shapeOfType, UNIFORM_VALUES, type Layout } from './layout.ts'
import { loopGuard, loopStateBytes, resetLoopState } from './loops.ts'

/**
 * Builds the code of the `Texture` and `Image` ops for one kind of texture. It is a state record, whose `build` reads
 * the other fields through `this`. Sizes and addresses are data, and no part of it.
 */
export interface Sampler {
  /** `args` has all nine fixed arguments, as `MODES` lists them. `type` is the GLSL type. Gives four channels. */
  build: (
    b: KernelBuilder,
    descriptor: Inst,
    type: string,
    mode: number,
    args: Inst[],
    active: () => Inst,
  ) => Inst[]
}

/** A shader, with the code for the textures and buffers that it is given. */
export interface BoundShader {
  layout: Layout
  /** By texture slot. */
  samplers: (Sampler | undefined)[]
  /** The code for storage blocks, if a buffer is bound to any. */
  access?: ExpandOp
}

/** What a stage gives its shader. */
export interface StageHooks extends BoundShader {
  /** The address of what `bindUniforms` wrote. Any function of the kernel may ask. */
  record: (b: KernelBuilder) => Inst
  /** The lanes whose results count. Left out, all do, and none runs only for its neighbours. */
  live?: Inst
  input: (slot: number) => Inst
  /** Gets the first say on each op, such as those that only its stage knows. */
  expand?: ExpandOp
}

/** Gives nothing for an op that it leaves to others. */
export type ExpandOp = (
  b: KernelBuilder,
  op: number,
  args: Inst[],
  imm: number,
  shared: Expansion,
) => Inst | undefined

/** The state of the function that is being built. */
export interface Expansion {
  outputs: Inst[]
  /** The lanes that may have an effect here. */
  active: () => Inst
  /** The address of a block's space, or at offset 4 its size. */
  blockWord: (space: number, offset: number) => Inst
}

export interface ShaderResult {
  /** By slot. */
  outputs: Inst[]
  /** `live`, less the lanes that were discarded. */
  live: Inst
  discards: boolean
}

/** Transfer registers that a call uses before the shader's own: the mask and the live lanes. */
const HIDDEN_TRANSFERS = 2

/** A kernel can hold one shader that has functions, and they must be its only others. */
export function expandShader(main: KernelBuilder, hooks: StageHooks): ShaderResult {
  const { kernel } = main
  const { layout, samplers } = hooks
  const decoder = new Decoder(layout.shader.code)
  const { functionCount, constants, privateBytes } = decoder
  const lanes = kernel.quads * 4
  const privateOffset = main.reserve(privateBytes * lanes)
  const outputs: Inst[] = []
  const loopState = main.reserve(loopStateBytes(kernel.quads))
  const scalars = main.reserve(SCALAR_BYTES)
  let discards = false
  let countsRounds = false

  function buildFunction(b: KernelBuilder, live: Inst): void {
    const record = hooks.record(b)
    const channels = new Map<Inst, Inst[]>()
    const active = (): Inst => b.and(b.add(Op.Active), hooks.live ? b.get(live) : -1)
    const blockWord = (space: number, offset: number): Inst =>
      b.load(record, layout.blocks + (space - BLOCKS) * 8 + offset)
    const baseOf = (space: number): Inst =>
      space === UNIFORMS ? record : space === CONSTANTS ? b.table(constants) : blockWord(space, 0)
    const shared: Expansion = { outputs, active, blockWord }

    /** Private memory keeps a word's lanes side by side, so `widenAccesses` can make one access where a quad has one index. */
    function accessPrivate(op: number, [dynamic, fixed, value]: Inst[]): Inst {
      const offset = privateOffset + fixed.imm * lanes
      const quad = b.iadd(b.iadd(b.scratch, b.imul(dynamic, lanes)), b.shl(b.quadIndex, 4))
      const address = b.iadd(quad, b.shl(b.laneIndex, 2))
      const old = b.emit(Op.Reload, offset, address)
      return op === Op.Read ? old : b.emit(Op.Store, offset, b.select(b.add(Op.Active), value, old), address)
    }

    function sample(imm: number, args: Inst[]): Inst {
      const [slot, mode] = [Math.floor(imm / MODES), imm % MODES]
      const descriptor = b.load(record, layout.textures + slot * 4)
      const handle = createInst(Op.Texture)
      const all = Array.from({ length: 15 }, (_, i) => args[i] ?? b.int(0))
      channels.set(
        handle,
        samplers[slot]?.build(b, descriptor, layout.slots[slot].type, mode, all, active) ??
          unsetSample(b, layout.slots[slot].type, mode),
      )
      return handle
    }

    function call(callee: number): Inst {
      // Functions that each call the next twice can run for days with no loop, so their calls count as rounds.
      const block = b === main ? undefined : b.open(Op.Block)
      if (block) guard(1)(block)
      b.emit(Op.Pass, 0, b.add(Op.Active))
      b.emit(Op.Pass, 1, b.get(live))
      b.emit(Op.Call, callee)
      const set = b.emit(Op.Set, 0, live, b.emit(Op.Take, 1))
      if (block) b.close()
      return set
    }

    const expand: Expand = (_, op, args, imm) => {
      const own = hooks.expand?.(b, op, args, imm, shared) ?? hooks.access?.(b, op, args, imm, shared)
      if (own) return own
      switch (op) {
        case Op.Input:
          return hooks.input(imm)
        case Op.Output:
          return (outputs[imm] = args[0])
        case Op.Sin:
        case Op.Cos:
        case Op.Exp2:
        case Op.Log2:
          return expandMath(b, op, args[0])
        case Op.Lookup:
          return b.load(b.iadd(baseOf(imm), args[0]), args[1].imm + (imm === UNIFORMS ? UNIFORM_VALUES : 0))
        case Op.Read:
        case Op.Write:
          if (imm === PRIVATE) return accessPrivate(op, args)
          if (imm !== SCALARS) break
          return b.add(
            op === Op.Read ? Op.Reload : Op.Store,
            [...args.slice(2), b.scratch],
            scalars + args[1].imm,
          )
        case Op.Texture:
        case Op.Image:
          return sample(imm, args)
        case Op.Result:
          return channels.get(args[0])![imm]
        case Op.Discard:
          discards = true
          return b.emit(Op.Set, 0, live, 0)
        case Op.Pass:
        case Op.Take:
          return b.add(op, args, imm + HIDDEN_TRANSFERS)
        case Op.Call:
          return call(imm)
        case Op.Memo: {
          if (kernel.quads === 1) return b.int(0)
          const memo = b.add(op, [...args.slice(1), imm ? b.add(Op.Active) : b.int(0)])
          b.add(Op.Focus, [args[0], memo])
          return memo
        }
        case Op.Var:
        case Op.Set:
        case Op.Get:
        case Op.Break:
        case Op.Shuffle:
        case Op.Extract:
        case Op.Reduce:
          return b.add(op, args, imm)
      }
      throw new Error(`${layout.shader.name} needs a pipeline.`)
    }

    const guardRounds = loopGuard(b, loopState, b.load(record, BUDGET), hooks.live && (() => b.get(live)))
    const guard: GuardLoop = (isFinite) => {
      countsRounds = true
      return guardRounds(isFinite)
    }
    decoder.replay(b, expand, guard)
  }

  const live = main.variable(hooks.live ?? -1)
  const reset = main.open(Op.Block)
  resetLoopState(main, loopState, main.load(hooks.record(main), BUDGET))
  main.close()
  buildFunction(main, live)
  for (let i = 1; i < functionCount; i++) {
    const b = new KernelBuilder(kernel)
    const mask = b.emit(Op.Take, 0)
    const ownLive = b.variable(b.emit(Op.Take, 1))
    b.if(mask, () => buildFunction(b, ownLive))
    b.emit(Op.Pass, 1, b.get(ownLive))
  }
  if (!countsRounds) reset.body!.length = 0
  return { outputs, live: (!discards && hooks.live) || main.get(live), discards }
}

/** An unset sampler is one black texel. */
export function unsetSample(b: KernelBuilder, type: string, mode: number): Inst[] {
  const channels = mode === SIZE ? [1, 1, 1, 1] : [0, 0, 0, /^[iu]/.test(type) ? 1 : b.float(1)]
  return channels.map((channel) => b.value(channel))
}

/** Collects the values of a shader's input slots, starting with those of built-in variables. The rest are 0. */
export function slotTable(
  b: KernelBuilder,
  { builtins }: Reflection,
  known: Record<string, Inst[]>,
): { give: (slot: number, values: Inst[]) => void; input: (slot: number) => Inst } {
  const slots: Inst[] = []
  const give = (slot: number, values: Inst[]): void => values.forEach((value, i) => (slots[slot + i] = value))
  for (const name in known) if (name in builtins) give(builtins[name], known[name])
  return { give, input: (slot) => slots[slot] ?? b.int(0) }
}

/** The four channels that a fragment shader wrote at a location, if it has an output there. */
export function colorAt(
  b: KernelBuilder,
  { outputs }: Reflection,
  values: Inst[],
  location: number,
): Inst[] | undefined {
  const port = outputs.find(
    (output) => output.used && location >= output.location && location < output.location + output.size,
  )
  if (!port) return undefined
  const { rows, base } = shapeOfType(port.type)
  const first = port.slot + (location - port.location) * rows
  return [0, 1, 2, 3].map((i) =>
    i < rows ? (values[first + i] ?? b.int(0)) : b.value(+(i === 3), base === 'f'),
  )
}
