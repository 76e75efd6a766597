// Declarations of variables, local and global.
import type * as Syntax from '../parse/syntax.ts'
import { requireConstant } from './constants.ts'
import { checkInitializer, completeSizes } from './constructors.ts'
import type { Context } from './context.ts'
import { convert } from './conversions.ts'
import { isFaulty, variableOf } from './nodes.ts'
import { requireWhole } from './operators.ts'
import { qualifyPort, redeclareBuiltin, sizeForVertices } from './ports.ts'
import {
  allowKinds,
  CONST,
  PRECISE,
  PRECISION,
  readQualifiers,
  STORAGE,
  type Qualified,
} from './qualifiers.ts'
import { applySizes, hasOpenSize, precisionOf, requireComplete, resolveType } from './specifiers.ts'
import type { Expression, Statement, Storage, Variable } from './tree.ts'
import { arrayOf, UNKNOWN, UNSIZED, type Type } from './types.ts'
import { qualifyUniform, setCounterDefaults } from './uniforms.ts'
import { readsOnly } from './webgl.ts'

/** Where the qualifiers put a global variable or a block. */
export function globalStorage(c: Context, q: Qualified, at: number): Storage {
  const { storage: word } = q
  const { stage, isChunk } = c.settings
  if (!word) return q.kinds & CONST ? 'const' : 'global'
  if (word === 'attribute' || word === 'varying') {
    if (!c.mayBe('vertex') && (word === 'attribute' || stage !== 'fragment'))
      c.error('wrong-stage', `a ${stage} shader cannot have \`${word}\` variables`, at)
    return word === 'varying' && stage === 'vertex' ? 'out' : 'in'
  }
  if (word === 'inout') {
    c.error('bad-qualifier', 'only a parameter can be `inout`', at)
    return 'global'
  }
  if ((word === 'in' || word === 'out') && !c.has.modern) {
    const old =
      word === 'in' && stage === 'vertex'
        ? 'write `attribute`'
        : word === 'out' && stage === 'fragment'
          ? 'write to `gl_FragColor`'
          : 'write `varying`'
    c.error(
      'wrong-version',
      `a global \`${word}\` needs \`#version ${c.dialect.es ? '300 es' : 130}\`; in GLSL ${c.dialect.name}, ${old}`,
      at,
    )
  } else if (
    !isChunk &&
    (word === 'shared' ? stage !== 'compute' : stage === 'compute' && (word === 'in' || word === 'out'))
  ) {
    c.error('wrong-stage', `a ${stage} shader cannot have \`${word}\` variables`, at)
  }
  return word as Storage
}

/** `out` takes the statements that declare local variables. Returns the last variable. */
export function declareVariables(
  c: Context,
  node: Syntax.Variables,
  out: Statement[] | undefined,
): Variable | undefined {
  const q = readQualifiers(c, node.qualifiers)
  const storage = out ? (q.kinds & CONST ? 'const' : 'local') : globalStorage(c, q, node.at)
  if (out || !q.storage)
    allowKinds(
      c,
      q,
      CONST | PRECISION | PRECISE,
      out ? 'a local variable' : 'a variable that is not an input, an output or a uniform',
    )
  if (node.type.sizes && node.declarators.length)
    c.require('arrayValues', 'a size after the type', node.type.sizes[0].at)
  const base = resolveType(c, node.type)
  if (node.declarators.length === 0) {
    if (q.precision) precisionOf(c, base, q, node.type.name.at)
    if (base.kind === 'counter') setCounterDefaults(c, q)
    if (c.dialect.es) requireComplete(c, base, 'a declaration', node.at)
    return undefined
  }
  const precision = precisionOf(c, base, q, node.type.name.at)
  let variable: Variable | undefined
  for (const declarator of node.declarators) {
    variable = variableOf(declarator.name, applySizes(c, base, declarator.sizes), storage, declarator.at)
    variable.precision = precision
    if (!out && (redeclareBuiltin(c, variable, q) || giveSize(c, variable))) continue
    const initializer = initialize(c, variable, declarator.initializer, q)
    const entry = c.declare('variable', variable.name, variable.at)
    entry.variable = variable
    entry.type = variable.type
    if (variable.storage === 'const') continue
    if (out) out.push({ kind: 'declare', at: variable.at, variable, initializer })
    else addGlobal(c, variable, initializer, q)
    // Reflection still lists an array whose size the host supplies.
    if (variable.type === UNKNOWN && declarator.sizes) variable.type = arrayOf(base, UNSIZED)
  }
  return variable
}

/** On desktop, an array without a size may be declared again with one. */
function giveSize(c: Context, { name, type, at }: Variable): boolean {
  const entry = c.growing.size > 0 ? c.scopes.find(name) : undefined
  const open = entry?.type
  if (!open || !c.growing.has(open) || open.element !== type.element || type.length === UNSIZED) return false
  if (type.length < open.length)
    c.error('bad-array', `\`${name}\` is already indexed with ${open.length - 1}`, at)
  c.growing.delete(Object.assign(open, type))
  entry.type = entry.variable!.type = type
  return true
}

/** The type of a variable without an initialiser. */
function settleType(c: Context, { type, storage, at, name }: Variable): Type {
  if (storage === 'in' && c.settings.stage === 'geometry')
    return requireComplete(c, sizeForVertices(c, type, at), `\`${name}\``, at)
  if (type.kind !== 'array' || type.length !== UNSIZED || c.dialect.es || hasOpenSize(type.element!)) {
    return type.rows > 0 ? type : requireComplete(c, type, `\`${name}\``, at)
  }
  const growing = { ...arrayOf(type.element!, 1), name: type.name }
  c.growing.add(growing)
  return growing
}

/** Completes the variable's type, and its value if it is a constant. Returns the initialiser that is left to run. */
function initialize(
  c: Context,
  variable: Variable,
  node: Syntax.Expression | undefined,
  q: Qualified,
): Expression | undefined {
  const { name, storage, at } = variable
  if (variable.type.opaques > 0 && q.storage !== 'uniform') {
    variable.type = c.error('opaque', `a \`${variable.type.name}\` must be a uniform or a parameter`, at).type
  }
  if (!node) {
    if (storage === 'const') c.error('bad-initializer', `the constant \`${name}\` needs a value`, at)
    variable.type = settleType(c, variable)
    return undefined
  }
  let value = checkInitializer(c, node, variable.type)
  const type = completeSizes(variable.type, value.type, at)
  if (type.rows === 0 && !hasOpenSize(type)) variable.type = requireComplete(c, type, `\`${name}\``, at)
  if (!hasOpenSize(type) && !requireWhole(c, type, 'initialised', at)) return undefined
  value = convert(c, value, variable.type, `the value of \`${name}\``)
  if (hasOpenSize(variable.type)) variable.type = UNKNOWN

  if (storage === 'const' && !value.constant && c.body && c.has.relaxed) variable.storage = 'local'
  else if (
    storage === 'const' ||
    (storage === 'uniform' && c.require('uniformInitializers', "a uniform's initialiser", node.at))
  ) {
    const constant = requireConstant(c, value, `the value of \`${name}\``)
    if (!isFaulty(constant)) variable.value = constant.values
    return undefined
  } else if (storage !== 'local' && storage !== 'global' && storage !== 'uniform') {
    c.error('bad-initializer', `a \`${q.storage}\` variable cannot have an initialiser`, node.at)
  }
  return value
}

function addGlobal(c: Context, variable: Variable, initializer: Expression | undefined, q: Qualified): void {
  const { storage, name } = variable
  c.program.globals.push(variable)
  if (storage === 'uniform') qualifyUniform(c, variable, q)
  else if (storage === 'in' || storage === 'out') qualifyPort(c, variable, q)
  else if (storage === 'shared') allowKinds(c, q, STORAGE | PRECISION | PRECISE, 'a `shared` variable')
  else if (storage === 'buffer')
    c.error('bad-block', 'a `buffer` variable must be in a block, as in `buffer Name { ... };`', variable.at)
  if (!initializer || isFaulty(initializer) || storage !== 'global') return
  variable.initializer = initializer
  if (initializer.constant || !c.dialect.es) return
  const message = `the value of the global \`${name}\` must be a constant expression`
  if (
    c.dialect.legacy &&
    readsOnly(initializer, ({ storage }) => storage === 'uniform' || storage === 'global')
  ) {
    c.reporter.warn(
      'global-initializer',
      `${message}; browsers forgive this, but some drivers do not`,
      initializer.at,
    )
  } else c.error('not-constant', `${message}; assign it in \`main\``, initializer.at)
}
