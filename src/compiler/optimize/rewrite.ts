// Applies the rules to each instruction as it is built.
import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import { mapList } from '../../ir/lists.ts'
import * as Op from '../../ir/opcodes.ts'
import { OPS } from '../../ir/ops.ts'
import { RULES, type Pattern, type Replace } from './rules.ts'

/** A pattern, made ready to match without strings. */
interface Node {
  /** The op to match, or `ANY`. */
  op: number
  args: Node[]
  commutative: boolean
  /** Where a letter's value is kept, and whether this is its first use. -1 for an op or a number. */
  slot: number
  binds: boolean
  bits: number
}

interface Matcher {
  search: Node
  replacement: Node | Replace
  letters: number
}

const ANY = 0

const MATCHERS_BY_OP = /* @__PURE__ */ prepareRules()
/** What the letters of the pattern under trial stand for. */
const matched: Inst[] = []

export function rewrite(b: Builder, op: number, args: Inst[]): Inst | undefined {
  const matchers = MATCHERS_BY_OP[op]
  for (let i = 0; i < matchers.length; i++) {
    const { search, replacement, letters } = matchers[i]
    if (!matchArguments(search, args)) continue
    // Building matches other rules, so the values are set aside first.
    const values = matched.slice(0, letters)
    const result =
      typeof replacement === 'function' ? replacement(b, ...values) : build(b, replacement, values)
    if (result) return result
  }
  return undefined
}

function match(node: Node, inst: Inst): boolean {
  if (node.op !== ANY && node.op !== inst.op) return false
  if (node.slot < 0) return node.op === Op.Const ? inst.imm === node.bits : matchArguments(node, inst.args)
  if (node.binds) matched[node.slot] = inst
  return matched[node.slot] === inst
}

function matchArguments({ args: nodes, commutative }: Node, args: Inst[]): boolean {
  let count = 0
  while (count < args.length && match(nodes[count], args[count])) count++
  return count === args.length || (commutative && match(nodes[0], args[1]) && match(nodes[1], args[0]))
}

function build(b: Builder, node: Node, values: Inst[]): Inst {
  if (node.slot >= 0) return values[node.slot]
  if (node.op === Op.Const) return b.int(node.bits)
  const args = mapList(node.args, (arg) => build(b, arg, values))
  return b.add(node.op, args)
}

function prepareRules(): Matcher[][] {
  const byOp = OPS.map((): Matcher[] => [])
  for (const [pattern, result] of RULES) {
    const letters: string[] = []
    const search = prepare(pattern, letters)
    const replacement = typeof result === 'function' ? result : prepare(result, letters)
    byOp[search.op].push({ search, replacement, letters: letters.length })
  }
  return byOp
}

function prepare(pattern: Pattern, letters: string[]): Node {
  const node: Node = { op: Op.Const, args: [], commutative: false, slot: -1, binds: false, bits: 0 }
  if (typeof pattern === 'number') node.bits = pattern
  else if (typeof pattern === 'string') {
    if (pattern === pattern.toLowerCase()) node.op = ANY
    node.binds = !letters.includes(pattern)
    if (node.binds) letters.push(pattern)
    node.slot = letters.indexOf(pattern)
  } else {
    const [op, ...args] = pattern
    node.op = op
    node.args = mapList(args, (arg) => prepare(arg, letters))
    node.commutative = OPS[op].commutative
  }
  return node
}
