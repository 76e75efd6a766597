// The bodies of the built-in functions, each written as the IR that it builds.
import type { Inst } from '../../../ir/ir.ts'
import { mapList, times } from '../../../ir/lists.ts'
import type { BuiltinCall } from '../../check/tree.ts'
import type { Context } from '../context.ts'
import { evaluate, locate, storeOut } from '../expressions.ts'
import { vectorOf } from '../../check/types.ts'
import { ATOMIC } from './atomics.ts'
import { COMMON, COMMON_SPLITS } from './common.ts'
import { EXPONENTIAL } from './exponential.ts'
import { GEOMETRIC } from './geometric.ts'
import { INTEGER, INTEGER_SPLITS } from './integer.ts'
import type { Componentwise, Special, Split, Whole } from './kinds.ts'
import { PACKING } from './packing.ts'
import { DERIVATIVES, STAGE } from './stage.ts'
import { callImage, callTexture } from './texture.ts'
import { TRIGONOMETRIC } from './trigonometric.ts'

type Builtin = Special & { firstOut?: number }

let builtins: Map<string, Builtin> | undefined

function builtinNamed(name: string): Builtin {
  if (!builtins) {
    const all = (builtins = new Map())
    const define = <T>(adapt: (body: T) => Builtin, ...tables: Record<string, T>[]): void => {
      for (const table of tables) for (const name in table) all.set(name, adapt(table[name]))
    }
    define(componentwise, COMMON, EXPONENTIAL, TRIGONOMETRIC, INTEGER, DERIVATIVES)
    define(split, COMMON_SPLITS, INTEGER_SPLITS)
    define(whole, GEOMETRIC, PACKING)
    define((body: Special) => body, ATOMIC, STAGE)
  }
  return builtins.get(name) ?? (name.startsWith('image') ? callImage : callTexture)
}

export const callBuiltin = (c: Context, node: BuiltinCall): Inst[] => builtinNamed(node.name)(c, node)

/** The arguments from this one on are assigned. */
export const firstOutArgument = (name: string): number => builtinNamed(name).firstOut ?? Infinity

/** Whether only the entry point may call it. */
export const needsEntry = (name: string): boolean =>
  name === 'barrier' || name === 'EmitVertex' || name === 'EndPrimitive' || name.startsWith('interpolateAt')

/** Rough sizes for one component, after a kernel has expanded them. The rest cost `PLAIN_COST`. */
// prettier-ignore
const COSTS: Record<string, number> = {
  abs: 1, min: 1, max: 1, floor: 1, dot: 2, length: 2, fract: 2, clamp: 2, smoothstep: 8, refract: 6, inverse: 8,
  sin: 20, cos: 20, tan: 32, asin: 20, acos: 20, atan: 24, exp: 16, exp2: 16, log: 18, log2: 18, pow: 32,
  sinh: 20, cosh: 20, tanh: 20, asinh: 26, acosh: 24, atanh: 22,
}
const PLAIN_COST = 3
const TEXTURE_COST = 130

export function costOfBuiltin({ name, args }: BuiltinCall): number {
  if (args[0]?.type.texture) return name === 'textureSize' ? 1 : TEXTURE_COST
  return (COSTS[name] ?? PLAIN_COST) * Math.max(args[0]?.type.size ?? 1, args.at(-1)?.type.size ?? 1)
}

function whole(body: Whole): Builtin {
  return (c, { args, at }) => {
    const values = mapList(args, (arg) => evaluate(c, arg))
    c.b.position = at
    return body(c.b, values, args[0].type)
  }
}

/** A scalar argument serves every component. */
const component = (values: Inst[][], i: number): Inst[] => mapList(values, (value) => value[i % value.length])

function componentwise(body: Componentwise): Builtin {
  return (c, { args, at, type }) => {
    const values = mapList(args, (arg) => evaluate(c, arg))
    const scalars = mapList(args, (arg) => arg.type.scalar!)
    c.b.position = at
    return times(type.size, (i) => body(c.b, component(values, i), scalars))
  }
}

function split({ inputs, outputs, body }: Split): Builtin {
  const builtin: Special = (c, { args, at, type }) => {
    const values = mapList(args.slice(0, inputs), (arg) => evaluate(c, arg))
    const targets = mapList(args.slice(inputs), (arg) => locate(c, arg))
    const { size, scalar } = args[0].type
    c.b.position = at
    const parts = times(size, (i) => body(c.b, component(values, i)))
    const part = (index: number): Inst[] => mapList(parts, (one) => one[index])
    targets.forEach((target, i) =>
      storeOut(c, args[inputs + i], target, vectorOf(outputs ?? scalar!, size), part(i)),
    )
    return type.size ? part(targets.length) : []
  }
  return Object.assign(builtin, { firstOut: inputs })
}
