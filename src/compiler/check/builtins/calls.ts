// What some built-in functions ask of their arguments beyond a type.
import type { Position } from '../../source.ts'
import { requireConstant } from '../constants.ts'
import type { Context } from '../context.ts'
import { constantOf, constructOf, faulty, isConstant, isFaulty, memoryOf, rootOf } from '../nodes.ts'
import type { Builtin } from '../overloads.ts'
import type { Expression } from '../tree.ts'
import { FLOAT, INT, MEMORY, vectorOf } from '../types.ts'
import { GATHER_OFFSET, TEXEL_OFFSET } from './variables.ts'

/** Folds an argument in place, and keeps its components in a range. */
function foldArgument(
  c: Context,
  args: Expression[],
  index: number,
  what: string,
  low: number,
  high: number,
): void {
  const { values, at } = (args[index] = requireConstant(c, args[index], what))
  if (values.some((value) => value < low || value > high))
    c.error('out-of-range', `${what} must be from ${low} to ${high}`, at)
}

function checkImageUse(c: Context, name: string, image: Expression): void {
  const [reads, writes] = [name !== 'imageStore', name !== 'imageLoad']
  const memory = memoryOf(image)
  if (reads && memory & MEMORY.writeonly)
    c.error('not-readable', `\`${name}\` cannot read a \`writeonly\` image`, image.at)
  if (writes && memory & MEMORY.readonly)
    c.error('not-writable', `\`${name}\` cannot write to a \`readonly\` image`, image.at)
  const format = rootOf(image)?.qualifiers?.imageFormat
  if (reads && writes && format && !format.startsWith('r32')) {
    c.error('bad-argument', `\`${name}\` needs an image of one 32-bit channel, not \`${format}\``, image.at)
  }
}

function checkArguments(c: Context, { name, special, directions }: Builtin, args: Expression[]): void {
  if (special) {
    const [index, rule] = special
    const limit = rule === 'offset' ? TEXEL_OFFSET : GATHER_OFFSET
    if (rule !== 'gatherOffset' || !c.has.shader5)
      foldArgument(c, args, index, 'a texel offset', -limit, limit - 1)
  }
  const [first] = args
  if (name.startsWith('textureGather')) {
    if (args.at(-1)!.type === INT) foldArgument(c, args, args.length - 1, 'the component', 0, 3)
  } else if (/^image(Load|Store|Atomic)/.test(name)) checkImageUse(c, name, first)
  else if (name.startsWith('interpolateAt')) {
    const root = rootOf(first)
    if (
      root?.storage !== 'in' ||
      root.builtin ||
      (first.kind === 'swizzle' && (c.dialect.es || c.dialect.version < 440))
    ) {
      c.error(
        'bad-argument',
        `\`${name}\` takes an input of the shader, or an element or a member of one`,
        first.at,
      )
    }
  } else if (directions[0] === 'inout' && !/^(buffer|shared)$/.test(rootOf(first)!.storage)) {
    c.error('bad-argument', `\`${name}\` takes a part of a buffer or a \`shared\` variable`, first.at)
  }
}

export function finishBuiltinCall(
  c: Context,
  builtin: Builtin,
  args: Expression[],
  at: Position,
): Expression {
  const { name, returns: type, folds } = builtin
  if (folds) return { kind: 'builtin', type, at, constant: args.every(isConstant), name, args }
  checkArguments(c, builtin, args)
  if (args.some(isFaulty)) return faulty(at)
  if (args[0]?.constant && /^(dFd|fwidth)/.test(name))
    return constantOf(type, new Array(type.size).fill(0), at)
  if (!builtin.isLegacy || !args[0].type.texture!.shadow || type === FLOAT)
    return { kind: 'builtin', type, at, constant: false, name, args }
  // The old shadow functions give their one number as a luminance.
  const passed: Expression = { kind: 'builtin', type: FLOAT, at, constant: false, name, args }
  return constructOf(type, [constructOf(vectorOf('float', 3), [passed], at), constantOf(FLOAT, [1], at)], at)
}
