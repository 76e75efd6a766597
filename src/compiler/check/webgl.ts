// Where WebGL parts from the specifications. What it refuses and they allow runs here, with a warning.
import type { Reporter } from '../diagnostic.ts'
import { LIMITS } from '../limits.ts'
import type { WebGLRules } from '../options.ts'
import type { Preprocessed } from '../preprocess/index.ts'
import type { Position } from '../source.ts'
import type { Context } from './context.ts'
import { isFaulty, rootOf } from './nodes.ts'
import { leftChain, type Expression, type Func, type Statement, type Variable } from './tree.ts'
import { FLOAT, innermost, INT, type Type } from './types.ts'

/** Warns in the two versions that WebGL has. `what` follows "WebGL refuses". */
export function warnWebGL(c: Context, what: string, at: Position): void {
  const { es, version } = c.dialect
  if (es && version <= 300 && !c.settings.isChunk) c.reporter.warn('not-webgl', `WebGL refuses ${what}`, at)
}

export const holdsArray = (type: Type): boolean =>
  type.kind === 'array' || (type.kind === 'struct' && type.members.some((member) => holdsArray(member.type)))

/** WebGL 2 has the limit of GLSL itself. */
const WEBGL1_TOKEN_LENGTH = 256
const STRUCT_LEVELS = 4
const CALL_TREE_SIZE = 2 ** 20

/** The limits that only a compile for a WebGL context has. */
export function checkTextForWebGL(
  { dialect, tokens, macros }: Preprocessed,
  rules: WebGLRules,
  reporter: Reporter,
): void {
  if (!dialect.es || dialect.version > (rules.version === 1 ? 100 : 300))
    reporter.error('not-webgl', `WebGL ${rules.version} refuses GLSL ${dialect.name}`, tokens[0].at)
  const length = rules.version === 1 ? WEBGL1_TOKEN_LENGTH : LIMITS.tokenLength
  const isLong = (text: string): boolean => text.length > length
  const long = tokens.find(({ text }) => isLong(text)) ?? ([...macros.keys()].some(isLong) && tokens[0])
  if (long)
    reporter.error(
      'not-webgl',
      `WebGL ${rules.version} refuses a name of more than ${length} characters`,
      long.at,
    )
}

export function checkStructLevels(c: Context, struct: Type, at: Position): void {
  const exceeds = (type: Type, levels: number): boolean =>
    innermost(type).kind === 'struct' &&
    (!levels || innermost(type).members.some((member) => exceeds(member.type, levels - 1)))
  if (c.settings.webgl && exceeds(struct, STRUCT_LEVELS))
    warnWebGL(c, `more than ${STRUCT_LEVELS} levels of structs`, at)
}

/**
 * Functions that each call the next twice would use up the loop budget, which loses the context.
 * `sizes` has how many calls each of its callees leads to, and gets its own count.
 */
export function checkCallTree(c: Context, func: Func, sizes: Map<Func, number>): void {
  if (!c.settings.webgl) return
  const size = func.callSites.reduce((sum, callee) => sum + 1 + (sizes.get(callee) ?? 0), 0)
  sizes.set(func, size)
  if (func.name === 'main' && size > CALL_TREE_SIZE)
    c.error('limit', `\`main\` leads to more than ${CALL_TREE_SIZE} calls`, func.at)
}

/** Whether the expression has no effects, samples nothing, and reads only variables that pass the test. */
export function readsOnly(expression: Expression, test: (variable: Variable) => boolean): boolean {
  if (expression.constant) return true
  const passes = (part: Expression): boolean => readsOnly(part, test)
  switch (expression.kind) {
    case 'variable':
      return test(expression.variable)
    case 'binary': {
      const chain = leftChain(expression)
      return passes(chain[0].left) && chain.every(({ right }) => passes(right))
    }
    case 'member':
    case 'swizzle':
      return passes(expression.base)
    case 'index':
      return passes(expression.base) && passes(expression.index)
    case 'unary':
      return passes(expression.operand)
    case 'conditional':
      return [expression.condition, expression.whenTrue, expression.whenFalse].every(passes)
    case 'sequence':
      return expression.items.every(passes)
    case 'construct':
    case 'builtin':
      return expression.args.every((arg) => arg.type.opaques === 0 && passes(arg))
    default:
      return false
  }
}

const OR_UPGRADE = 'or use `#version 300 es`'

/** The counter of a GLSL ES 1.00 loop, which WebGL takes only in the one form that it can unroll. */
export function checkCountedLoop(
  c: Context,
  start: Statement[],
  condition: Expression | undefined,
  step: Expression | undefined,
  at: Position,
): Variable | undefined {
  const declaration = start.length === 1 && start[0].kind === 'declare' ? start[0] : undefined
  const counter = declaration?.variable
  const isCounter = (part: Expression): boolean => part.kind === 'variable' && part.variable === counter
  if ((condition && isFaulty(condition)) || (step && isFaulty(step))) return counter
  const compares = condition?.kind === 'binary' && isCounter(condition.left)
  const adds =
    step?.kind === 'assign' && (step.operator === '+' || step.operator === '-') && step.value.constant
  const steps = (step?.kind === 'step' || adds) && isCounter(step.target)
  if (
    !declaration?.initializer?.constant ||
    (counter!.type !== INT && counter!.type !== FLOAT) ||
    !compares ||
    !steps
  ) {
    warnWebGL(
      c,
      `this loop in GLSL 100; write it like \`for (int i = 0; i < 8; i++)\`, with constants, ${OR_UPGRADE}`,
      at,
    )
  } else if (!condition.right.constant) {
    warnWebGL(
      c,
      `a loop's bound that is not constant in GLSL 100; loop to a constant and \`break\` early, ${OR_UPGRADE}`,
      condition.right.at,
    )
  }
  return counter
}

/** In GLSL ES 1.00, WebGL takes any index only into a vertex shader's uniforms. */
export function checkVariableIndex(c: Context, base: Expression, index: Expression): void {
  if (c.settings.stage === 'vertex' && rootOf(base)?.storage === 'uniform' && base.type.opaques === 0) return
  if (readsOnly(index, (variable) => c.loopCounters.has(variable))) return
  warnWebGL(c, `this index in GLSL 100; make it of constants and loop counters, ${OR_UPGRADE}`, index.at)
}
