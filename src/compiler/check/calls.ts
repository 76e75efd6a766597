import type * as Syntax from '../parse/syntax.ts'
import type { Position } from '../source.ts'
import { noteRead, requireWritable } from './access.ts'
import { finishBuiltinCall } from './builtins/calls.ts'
import { builtinsNamed, explainOverload, isAvailable, isExpressible } from './builtins/functions.ts'
import { construct } from './constructors.ts'
import type { Context } from './context.ts'
import { widen } from './conversions.ts'
import { checkExpression } from './expressions.ts'
import { faulty, isFaulty, memoryOf } from './nodes.ts'
import {
  bestConverting,
  refuseCall,
  takesExactly,
  type Builtin,
  type Overload,
  type Signature,
} from './overloads.ts'
import { applySizes } from './specifiers.ts'
import type { Expression } from './tree.ts'
import { builtinType, MEMORY, UNKNOWN } from './types.ts'
import { undeclared } from './undeclared.ts'

const NONE: Signature[] = []

export function checkCall(c: Context, { callee, sizes, args: nodes, at }: Syntax.Call): Expression {
  const { kind, text: name } = callee
  const args: Expression[] = []
  for (let i = 0; i < nodes.length; i++) args.push(checkExpression(c, nodes[i]))
  const entry = kind === 'type' ? undefined : c.use(name)
  if (kind === 'type' || entry?.kind === 'struct') {
    for (const arg of args) noteRead(c, arg)
    return construct(c, applySizes(c, entry ? entry.type! : builtinType(name)!, sizes), args, at)
  }
  if (entry && entry.kind !== 'function') {
    const hint =
      entry.hidden?.signatures || builtinsNamed(name).length
        ? '; its declaration hides the function of that name'
        : ''
    return c.error('wrong-kind', `\`${name}\` is a ${entry.kind} here, not a function${hint}`, at, [
      { message: 'declared at', at: entry.at },
    ])
  }
  if (sizes)
    return entry
      ? c.error('wrong-kind', `\`${name}\` is a function, not a type`, at)
      : undeclared(c, 'type', name, at)

  const own = entry?.signatures ?? NONE
  for (const signature of own) if (takesExactly(signature, args)) return callFunction(c, signature, args, at)
  for (const builtin of builtinsNamed(name)) {
    if (takesExactly(builtin, args) && isAvailable(c, builtin)) return callBuiltin(c, builtin, args, at)
  }
  return callInexactly(c, name, own, args, at)
}

function callInexactly(
  c: Context,
  name: string,
  own: Signature[],
  args: Expression[],
  at: Position,
): Expression {
  const builtins = builtinsNamed(name)
  const isHidden = (builtin: Builtin): boolean =>
    own.some((signature) =>
      takesExactly(
        signature,
        builtin.parameters.map((type) => ({ type })),
      ),
    )
  const overloads: Overload[] = [
    ...own,
    ...builtins.filter((builtin) => isAvailable(c, builtin) && !isHidden(builtin)),
  ]
  if (overloads.length === 0) return undeclared(c, 'function', name, at)
  if (args.some(isFaulty)) return faulty(at)
  const best = bestConverting(c, overloads, args)
  if (
    best.some(({ parameters }) => parameters.includes(UNKNOWN)) ||
    (best.length === 0 && c.excused.has(name))
  )
    return faulty(at)
  if (best.length === 1) {
    return best[0].func
      ? callFunction(c, best[0] as Signature, args, at)
      : callBuiltin(c, best[0] as Builtin, args, at)
  }
  // Whoever supplies the missing text can add overloads to the shader's own functions.
  if (own.length > 0 && (c.settings.isChunk || c.input.hasGap)) return undeclared(c, 'function', name, at)
  const elsewhere = builtins.find((builtin) => takesExactly(builtin, args))
  if (elsewhere) return c.error(...explainOverload(c, `this form of \`${name}\``, elsewhere), at)
  if (best.length > 1) return refuseCall(c, name, best, args, at, true)
  const shown = overloads.filter(({ parameters }) => isExpressible(c, parameters))
  return refuseCall(c, name, shown.length ? shown : overloads, args, at, false)
}

/** Converts the arguments in place, and says whether they are fit to pass. */
function pass(c: Context, { parameters, directions }: Overload, args: Expression[]): boolean {
  let isFit = true
  for (let i = 0; i < args.length; i++) {
    if (isFaulty(args[i])) return false
    if (directions[i] !== 'out') noteRead(c, args[i])
    if (directions[i] !== 'in') isFit = requireWritable(c, args[i]) && isFit
    else if (args[i].type !== parameters[i]) args[i] = widen(args[i], parameters[i].scalar!)
  }
  return isFit
}

function callBuiltin(c: Context, builtin: Builtin, args: Expression[], at: Position): Expression {
  return pass(c, builtin, args) ? finishBuiltinCall(c, builtin, args, at) : faulty(at)
}

function callFunction(c: Context, signature: Signature, args: Expression[], at: Position): Expression {
  const { func: callee, returns: type } = signature
  signature.firstCall ??= at
  callee.callCount++
  c.body?.func.callSites.push(callee)
  if (!c.body && callee.incomplete) c.missing ??= callee.name
  if (!pass(c, signature, args) || type === UNKNOWN) return faulty(at)
  for (let i = 0; i < args.length; i++) {
    if (args[i].type.kind !== 'image') continue
    const lost = memoryOf(args[i]) & ~(callee.parameters[i].qualifiers?.memory ?? 0) & ~MEMORY.restrict
    const word = Object.entries(MEMORY).find(([, flag]) => flag & lost)?.[0]
    if (word) c.error('bad-qualifier', `this image is \`${word}\`, so the parameter must be too`, args[i].at)
  }
  return { kind: 'call', type, at, constant: false, callee, args }
}
