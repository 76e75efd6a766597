// Choosing among the functions of one name.
import type { Stage } from '../../ir/module.ts'
import type { Feature } from '../dialect.ts'
import type { Position } from '../source.ts'
import type { Context } from './context.ts'
import { adviceFor, converts } from './conversions.ts'
import type { Expression, Func } from './tree.ts'
import { UNKNOWN, type Type } from './types.ts'

export type Direction = 'in' | 'out' | 'inout'

export interface Overload {
  /** For a built-in, the name that lowering knows it by. */
  name: string
  parameters: Type[]
  directions: Direction[]
  returns: Type
  /** Set for the shader's own functions. */
  func: Func | undefined
}

export interface Signature extends Overload {
  func: Func
  hasPrototype: boolean
  isDefined: boolean
  firstCall: Position | undefined
}

export interface Builtin extends Overload {
  feature: Feature
  stage: Stage | undefined
  /** Whether constant arguments make the call a constant expression. */
  folds: boolean
  /** An argument with a rule of its own, and which rule. */
  special: [index: number, rule: 'offset' | 'gatherOffset' | 'gatherOffsets'] | undefined
  /** Whether it goes by a name such as `texture2D`. */
  isLegacy: boolean
}

export function takesExactly({ parameters }: Overload, args: { type: Type }[]): boolean {
  if (parameters.length !== args.length) return false
  for (let i = 0; i < args.length; i++) if (parameters[i] !== args[i].type) return false
  return true
}

/** The overloads that take the arguments after conversion, without any that another one beats. */
export function bestConverting<T extends Overload>(c: Context, overloads: T[], args: Expression[]): T[] {
  const fits = ({ parameters, directions }: T): boolean =>
    parameters.length === args.length &&
    parameters.every((type, i) => {
      const given = args[i].type
      if (type === UNKNOWN) return true
      return (
        (directions[i] === 'out' || converts(c, given, type)) &&
        (directions[i] === 'in' || converts(c, type, given))
      )
    })
  const viable = overloads.filter(fits)
  const isExact = (overload: T, i: number): number => Number(overload.parameters[i] === args[i].type)
  const beats = (a: T, b: T): boolean =>
    args.every((_, i) => isExact(a, i) >= isExact(b, i)) && args.some((_, i) => isExact(a, i) > isExact(b, i))
  // Before 4.00, two of the shader's own functions that both fit are an ambiguity however well they fit.
  const ranks = c.has.intToUint || viable.every(({ func }) => !func)
  const best = ranks && viable.find((a) => viable.every((b) => a === b || beats(a, b)))
  return best ? [best] : viable
}

export function spell(name: string, { returns, parameters, directions }: Overload): string {
  const list = parameters.map((type, i) =>
    directions[i] === 'in' ? type.name : `${directions[i]} ${type.name}`,
  )
  return `${returns.name} ${name}(${list.join(', ')})`
}

const CANDIDATES_SHOWN = 6

/** Reports a call that fits no overload or several, with the nearest ones first. */
export function refuseCall(
  c: Context,
  name: string,
  overloads: Overload[],
  args: Expression[],
  at: Position,
  isAmbiguous: boolean,
): Expression {
  const distance = ({ parameters }: Overload): number =>
    args.reduce(
      (sum, { type }, i) => {
        const wanted = parameters[i] ?? type
        const isNear = wanted.rows > 0 && wanted.size === type.size
        return sum + (wanted === type ? 0 : !isNear ? 10 : wanted.scalar === 'float' ? 1 : 3)
      },
      Math.abs(parameters.length - args.length) * 100,
    )
  const ranked = overloads.toSorted((a, b) => distance(a) - distance(b))
  const remarks = ranked.slice(0, CANDIDATES_SHOWN).map((overload) => ({
    message: `candidate: ${spell(name, overload)}${overload.func ? ', at' : ''}`,
    at: overload.func?.at,
  }))
  if (ranked.length > CANDIDATES_SHOWN)
    remarks.push({ message: `and ${ranked.length - CANDIDATES_SHOWN} more`, at: undefined })
  const given = `(${args.map(({ type }) => type.name).join(', ')})`
  if (isAmbiguous)
    return c.error('ambiguous-call', `more than one \`${name}\` takes \`${given}\` equally well`, at, remarks)

  const { parameters } = ranked[0]
  const wrong = args.findIndex((arg, i) => arg.type !== parameters[i])
  const advice =
    distance(ranked[0]) < 10 && wrong >= 0 ? adviceFor(args[wrong], parameters[wrong].scalar) : ''
  return c.error(
    'no-overload',
    `no \`${name}\` takes \`${given}\`${advice && `; for argument ${wrong + 1},${advice.slice(1)}`}`,
    at,
    remarks,
  )
}
