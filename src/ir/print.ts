// The IR as text, for people. Values are numbered in order, so equal programs print the same.
import { bitsToFloat, MODES, SCALARS, walk, type Inst, type Program } from './ir.ts'
import * as Op from './opcodes.ts'
import { OPS } from './ops.ts'
import { accessesSpace } from './traits.ts'

const NAMES = /* @__PURE__ */ (() =>
  new Map<number, string>(Object.entries(Op).map(([name, op]) => [op, name])))()

export const nameOf = (op: number): string => NAMES.get(op) ?? `Op${op}`

const DOMAINS = ['once', 'columns', 'rows', 'quads']
const SPACES = ['uniforms', 'constants', 'private', 'shared']
const TEXTURE_MODES = ['sample', 'lod', 'grad', 'fetch', 'size', 'gather', 'queryLod', 'store', 'atomic']

/** `sourceOf` gives the line to show for an instruction's position. It is shown whenever it changes. */
export function print(program: Pick<Program, 'functions'>, sourceOf?: (position: number) => string): string {
  const lines: string[] = []
  program.functions.forEach((root, index) => {
    const numbers = new Map<Inst, number>()
    const label = (inst: Inst): string => {
      if (!numbers.has(inst)) numbers.set(inst, numbers.size)
      return `${inst.op === Op.Var ? '$' : inst.body ? '@' : '%'}${numbers.get(inst)}`
    }
    const operand = (user: Inst, arg: Inst, i: number): string => {
      if (arg.op === Op.Const) return constant(arg.imm, OPS[user.op].types[i + 1])
      return OPS[arg.op].isLeaf ? `${nameOf(arg.op)}[${arg.imm}]` : label(arg)
    }
    let shown: string | undefined
    const printBody = (body: Inst[], indent: string): void => {
      for (const inst of body) {
        const source = inst.op === Op.Set || inst.op === Op.Input ? shown : sourceOf?.(inst.position)
        if (source !== shown) lines.push(`${indent}// ${(shown = source)}`)
        const args = inst.args.map((arg, i) => ` ${operand(inst, arg, i)}`).join(',')
        const text = `${hasLabel(inst.op) ? `${label(inst)} = ` : ''}${nameOf(inst.op)}${immediate(inst)}${args}`
        lines.push(indent + text + (inst.body ? ' {' : ''))
        if (!inst.body) continue
        printBody(inst.body, `${indent}  `)
        if (inst.orElse?.length) lines.push(`${indent}} else {`)
        printBody(inst.orElse ?? [], `${indent}  `)
        lines.push(`${indent}}`)
      }
    }
    lines.push(`function ${index} {`)
    printBody(root, '  ')
    lines.push('}')
  })
  return lines.join('\n') + '\n'
}

/** How many instructions of each op there are, the commonest first. */
export function countInstructions({ functions }: Pick<Program, 'functions'>): Record<string, number> {
  const counts = new Map<string, number>()
  for (const body of functions)
    walk(body, ({ op }) => counts.set(nameOf(op), (counts.get(nameOf(op)) ?? 0) + 1))
  return Object.fromEntries([...counts].sort((a, b) => b[1] - a[1]))
}

const hasLabel = (op: number): boolean => OPS[op].hasResult || op === Op.Block || op === Op.Loop

function immediate({ op, imm }: Inst): string {
  if (op === Op.Sweep) return `[${DOMAINS[imm]}]`
  if (op === Op.Reduce) return `[${nameOf(imm)}]`
  if (accessesSpace(op) && imm === SCALARS) return '[scalars]'
  if (accessesSpace(op) || op === Op.SpaceSize) return `[${SPACES[imm] ?? `block ${imm - SPACES.length}`}]`
  if (op === Op.Texture || op === Op.Image)
    return `[${Math.floor(imm / MODES)}, ${TEXTURE_MODES[imm % MODES]}]`
  if (op === Op.Shuffle) return `[${imm.toString(16).padStart(4, '0')}]`
  if (op === Op.Loop) return imm ? '[finite]' : ''
  const isNumbered = [Op.Input, Op.Output, Op.Result, Op.Pass, Op.Take, Op.Call].includes(op)
  return imm || isNumbered ? `[${imm}]` : ''
}

/** Bits have no type. Where the op does not tell, an everyday float is taken for one. */
function constant(bits: number, type: string | undefined): string {
  const float = bitsToFloat(bits)
  const isEveryday =
    Math.abs(float) >= 1e-4 && Math.abs(float) < 1e6 && Math.fround(+float.toPrecision(5)) === float
  if (type !== 'f' && !isEveryday)
    return Math.abs(bits) < 0x10000 ? `${bits}` : `0x${(bits >>> 0).toString(16)}`
  if (Object.is(float, -0)) return '-0.0'
  let digits = 1
  while (digits < 9 && Math.fround(+float.toPrecision(digits)) !== float) digits++
  return `${+float.toPrecision(digits)}`.replace(/^-?\d+$/, '$&.0')
}
