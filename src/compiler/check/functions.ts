// Prototypes and definitions of functions, and the graph of their calls.
import { mapList } from '../../ir/lists.ts'
import { CompileError } from '../diagnostic.ts'
import { LIMITS } from '../limits.ts'
import type * as Syntax from '../parse/syntax.ts'
import { builtinsNamed, isInVersion } from './builtins/functions.ts'
import type { Context } from './context.ts'
import { noQualifiers, variableOf } from './nodes.ts'
import { spell, takesExactly, type Direction, type Signature } from './overloads.ts'
import { ACCESS, allowKinds, CONST, PRECISE, PRECISION, readQualifiers, STORAGE } from './qualifiers.ts'
import { applySizes, precisionOf, requireComplete, resolveType } from './specifiers.ts'
import { checkStatements } from './statements.ts'
import type { Func, Variable } from './tree.ts'
import { contains, innermost, UNKNOWN, VOID, type Type } from './types.ts'
import { checkCallTree, warnWebGL } from './webgl.ts'

function readParameter(c: Context, node: Syntax.Variables): Variable {
  const [{ name, at, sizes }] = node.declarators
  const q = readQualifiers(c, node.qualifiers)
  if (node.type.members && c.dialect.es)
    c.error('bad-type', 'a struct cannot be defined in a list of parameters', node.at)
  const type = requireComplete(c, applySizes(c, resolveType(c, node.type), sizes), 'a parameter', at)
  const isImage = innermost(type).kind === 'image'
  allowKinds(c, q, CONST | STORAGE | PRECISION | PRECISE | (isImage ? ACCESS : 0), 'this parameter')
  const parameter = variableOf(name, type, 'local', at)
  const direction = q.storage ?? 'in'
  parameter.direction = direction === 'out' || direction === 'inout' ? direction : 'in'
  parameter.readonly = (q.kinds & CONST) !== 0
  parameter.precision = precisionOf(c, type, q, node.type.name.at)
  if (isImage) parameter.qualifiers = { ...noQualifiers(), memory: q.memory }
  if (direction !== parameter.direction)
    c.error('bad-qualifier', `a parameter cannot be \`${direction}\``, node.at)
  else if (direction !== 'in' && (parameter.readonly || type.opaques > 0)) {
    c.error(
      'bad-qualifier',
      `a \`${parameter.readonly ? 'const' : type.name}\` parameter cannot be \`${direction}\``,
      node.at,
    )
  }
  return parameter
}

function readReturnType(c: Context, node: Syntax.Func): Type {
  const { at } = node.type.name
  const type = resolveType(c, node.type)
  if (node.type.members && c.dialect.es && c.has.modern)
    c.error('bad-type', 'a struct cannot be defined as a return type', at)
  if (type.opaques > 0) return c.error('opaque', `a function cannot return a \`${type.name}\``, at).type
  if (!c.has.arrayValues && contains(type, (part) => part.kind === 'array'))
    c.require('arrayValues', 'returning an array', at)
  return type === VOID ? type : requireComplete(c, type, 'a return type', at)
}

function checkAgainstBuiltins(c: Context, { name, at }: Syntax.Func, parameters: Variable[]): void {
  if (!c.dialect.es) return
  const clashes = builtinsNamed(name).some(
    (builtin) =>
      isInVersion(c, builtin) &&
      (!builtin.stage || c.mayBe(builtin.stage)) &&
      (c.has.modern || takesExactly(builtin, parameters)),
  )
  if (clashes)
    c.error(
      'redeclared',
      `\`${name}\` is built into GLSL ${c.dialect.name}; rename or remove this function`,
      at,
    )
}

/** Checks a declaration against an earlier one with the same parameter types. */
function checkRepeat(
  c: Context,
  earlier: Signature,
  { name, at, body }: Syntax.Func,
  returns: Type,
  parameters: Variable[],
): void {
  const differs = (parameter: Variable, i: number): boolean =>
    parameter.direction !== earlier.directions[i] ||
    parameter.readonly !== earlier.func.parameters[i].readonly
  let fault: string | undefined
  if (returns !== earlier.returns) fault = 'is already declared with another return type'
  else if (body && earlier.isDefined) fault = 'is already defined'
  else if (parameters.some(differs)) fault = 'is already declared with other qualifiers on its parameters'
  else if (!body && earlier.hasPrototype && c.dialect.version === 100) fault = 'already has a prototype'
  if (fault && returns !== UNKNOWN)
    c.error('redeclared', `\`${name}\` ${fault}`, at, [{ message: 'first declared at', at: earlier.func.at }])
}

function signatureFor(c: Context, node: Syntax.Func, returns: Type, parameters: Variable[]): Signature {
  const { name, at } = node
  let entry = c.scopes.find(name)
  if (entry?.kind !== 'function') entry = c.declare('function', name, at)
  const signatures = (entry.signatures ??= [])
  const isKnown = parameters.every(({ type }) => type !== UNKNOWN)
  const earlier = isKnown ? signatures.find((signature) => takesExactly(signature, parameters)) : undefined
  if (earlier) checkRepeat(c, earlier, node, returns, parameters)
  if (earlier?.returns === returns && !(node.body && earlier.isDefined)) return earlier

  checkAgainstBuiltins(c, node, parameters)
  const signature: Signature = {
    name,
    parameters: mapList(parameters, ({ type }) => type),
    directions: mapList(parameters, ({ direction }) => direction as Direction),
    returns,
    func: {
      name,
      at,
      parameters,
      returns,
      body: [],
      callSites: [],
      callees: [],
      callCount: 0,
      incomplete: undefined,
    },
    hasPrototype: false,
    isDefined: false,
    firstCall: undefined,
  }
  if (signatures.push(signature) > LIMITS.overloads) {
    throw new CompileError('limit', `\`${name}\` has more than ${LIMITS.overloads} overloads`, at)
  }
  c.signatures.push(signature)
  return signature
}

const returnsValue = (type: Type): boolean => type !== VOID && type !== UNKNOWN
const needs = (name: string): string => `it needs \`${name}\`, which the file that includes it must supply`

function warnOfHiddenParameters(c: Context, body: Syntax.Statement[]): void {
  for (const statement of body) {
    if (statement.kind !== 'variables') continue
    for (const { name, at } of statement.declarators) {
      if (c.scopes.find(name)?.variable?.direction)
        warnWebGL(c, `a variable with the name of the parameter \`${name}\``, at)
    }
  }
}

export function declareFunction(c: Context, node: Syntax.Func): void {
  const { name, at, body } = node
  const q = readQualifiers(c, node.qualifiers)
  allowKinds(c, q, PRECISION | PRECISE, 'a return type')
  const returns = readReturnType(c, node)
  precisionOf(c, returns, q, node.type.name.at)
  const parameters = mapList(node.parameters, (parameter) => readParameter(c, parameter))
  if (name === 'main' && (returnsValue(returns) || parameters.length > 0))
    c.error('bad-main', 'the entry point must be `void main()`', at)
  const signature = signatureFor(c, node, returns, parameters)
  const { func } = signature
  if (!body) {
    signature.hasPrototype = true
    return
  }
  signature.isDefined = true
  func.at = at
  func.parameters = parameters
  c.program.functions.push(func)
  if (name === 'main') c.program.main = func

  const state = (c.body = { func, loops: 0, switches: 0, hasReturn: false })
  c.scopes.enter()
  for (const variable of parameters) {
    if (!variable.name) continue
    const entry = c.declare('variable', variable.name, variable.at)
    entry.variable = variable
    entry.type = variable.type
  }
  // Only GLSL ES 1.00 lets a local hide a parameter.
  const { errors } = c.reporter
  const mayHide = c.dialect.version === 100
  checkStatements(c, body, func.body, mayHide)
  if (mayHide) warnOfHiddenParameters(c, body)
  c.scopes.leave()
  c.body = undefined
  func.callees = [...new Set(func.callSites)]
  func.incomplete = c.missing && needs(c.missing)
  // A `return` can be lost in a fault, or in text that is not here.
  const isSound = c.reporter.errors === errors && !c.missing && !c.input.hasGap && c.input.doubts.length === 0
  if (!state.hasReturn && returnsValue(returns) && isSound) {
    c.error('bad-return', `\`${name}\` must return a \`${returns.name}\`, but has no \`return\``, at)
  }
}

/** Finds functions without a body and cycles, and passes `incomplete` on from each function to its callers. */
export function checkCallGraph(c: Context): void {
  for (const signature of c.signatures) {
    const { name, func, isDefined, firstCall } = signature
    if (isDefined || firstCall === undefined) continue
    func.incomplete = needs(name)
    if (c.settings.isChunk || c.input.hasGap || c.excused.has(name)) continue
    const message = `\`${spell(name, signature)}\` is declared but has no body`
    if (c.settings.runtimeDefines && c.input.skippedNames.has(name)) {
      c.reporter.warn('runtime-define', message, firstCall)
      c.reporter.unrunnable ??= message
    } else c.error('undefined-function', message, firstCall, [{ message: 'declared at', at: func.at }])
  }

  // A depth-first walk with a stack of its own, since a chain of calls can be as long as the source.
  const isOpen = new Map<Func, boolean>()
  const treeSizes = new Map<Func, number>()
  for (const root of c.program.functions) {
    const path = isOpen.has(root) ? [] : [{ func: root, next: 0 }]
    while (path.length > 0) {
      const top = path[path.length - 1]
      const { func } = top
      const callee = func.callees[top.next++]
      isOpen.set(func, callee !== undefined)
      if (!callee) {
        func.incomplete ??= func.callees.find(({ incomplete }) => incomplete)?.incomplete
        checkCallTree(c, func, treeSizes)
        path.pop()
      } else if (isOpen.get(callee)) {
        const through = callee === func ? '' : `, through \`${func.name}\``
        c.error('recursion', `\`${callee.name}\` calls itself${through}, which GLSL forbids`, callee.at)
      } else if (!isOpen.has(callee)) path.push({ func: callee, next: 0 })
    }
  }
}
