// Members, swizzles, indices and `length()`, and whether what they reach may be written or read.
import { CompileError } from '../diagnostic.ts'
import { LIMITS } from '../limits.ts'
import type { Position } from '../source.ts'
import { didYouMean } from '../spelling.ts'
import { chargeConstant, fold } from './constants.ts'
import type { Context } from './context.ts'
import { adviceFor, isInteger } from './conversions.ts'
import { constantOf, faulty, isFaulty, memoryOf, rootOf } from './nodes.ts'
import type { Expression, Variable } from './tree.ts'
import { innermost, INT, MEMORY, memberIndex, UNKNOWN, UNSIZED, vectorOf } from './types.ts'
import { checkVariableIndex } from './webgl.ts'

export function memberAt(base: Expression, index: number, at: Position): Expression {
  const { type } = base.type.members[index]
  return type === UNKNOWN ? faulty(at) : { kind: 'member', type, at, constant: base.constant, base, index }
}

export function checkField(c: Context, base: Expression, name: string, at: Position): Expression {
  const { type } = base
  if (isFaulty(base)) return base
  if (type.kind === 'struct') {
    const index = memberIndex(type, name)
    if (index >= 0) return memberAt(base, index, at)
    const hint = didYouMean(
      name,
      type.members.map((member) => member.name),
    )
    return c.error('unknown-member', `\`${type.name}\` has no member \`${name}\`${hint}`, at)
  }
  if (type.kind !== 'vector' && !(type.kind === 'scalar' && c.has.relaxed)) {
    const hint = type.kind === 'array' && name === 'length' ? '; write `.length()`' : ''
    return c.error('unknown-member', `\`${type.name}\` has no \`.${name}\`${hint}`, at)
  }
  const letters = 'xyzw'.includes(name[0]) ? 'xyzw' : 'rgba'.includes(name[0]) ? 'rgba' : 'stpq'
  const components = []
  for (let i = 0; i < name.length; i++) {
    const component = letters.indexOf(name[i])
    if (component < 0 || component >= type.rows || i === 4) {
      const sets = ['xyzw', 'rgba', 'stpq'].map((set) => `\`${set.slice(0, type.rows)}\``)
      return c.error(
        'bad-swizzle',
        `\`${type.name}\` has no \`.${name}\`; take up to four letters from one of ${sets.join(', ')}`,
        at,
      )
    }
    components.push(component)
  }
  return {
    kind: 'swizzle',
    type: vectorOf(type.scalar!, name.length),
    at,
    constant: base.constant,
    base,
    components,
  }
}

export function checkMethod(c: Context, base: Expression, name: string, at: Position): Expression {
  const { type } = base
  if (isFaulty(base)) return base
  if (name !== 'length' || !type.element)
    return c.error('unknown-member', `\`${type.name}\` has no \`.${name}()\``, at)
  if (
    !c.require(
      type.kind === 'array' ? 'arrayValues' : 'vectorLength',
      `\`.length()\` of a \`${type.name}\``,
      at,
    )
  )
    return faulty(at)
  if (c.growing.has(type)) return c.error('bad-array', 'this array has no size yet', at)
  if (type.length === UNSIZED) return { kind: 'length', type: INT, at, constant: false, base }
  const length = constantOf(INT, [type.length], at)
  if (hasEffects(base)) return { kind: 'sequence', type: INT, at, constant: false, items: [base, length] }
  const root = rootOf(base)
  if (root) root.uses--
  return length
}

/** Errs toward yes. */
function hasEffects(expression: Expression): boolean {
  if (expression.constant || expression.kind === 'variable') return false
  if (expression.kind === 'index') return hasEffects(expression.base) || hasEffects(expression.index)
  if (expression.kind === 'construct') return expression.args.some(hasEffects)
  return expression.kind === 'member' || expression.kind === 'swizzle' ? hasEffects(expression.base) : true
}

/** What the array holds, if this version needs its index to be constant. */
function constantIndexRule(c: Context, base: Expression, root: Variable | undefined): string | undefined {
  const { es } = c.dialect
  const element = innermost(base.type)
  if (base.type.kind !== 'array' || !root || !c.has.modern) return undefined
  if (element.kind === 'sampler' && !c.has.shader5) return 'samplers'
  if (element.kind === 'image' && es && !c.has.shader5) return 'images'
  if (root.qualifiers?.block && element === innermost(root.type) && !c.has.shader5) {
    return root.storage === 'uniform' || root.storage === 'buffer' ? 'blocks' : undefined
  }
  const isOutput = root.storage === 'out' && !root.builtin && c.settings.stage === 'fragment'
  return es && isOutput && !c.settings.isChunk ? 'fragment outputs' : undefined
}

export function checkIndex(c: Context, base: Expression, index: Expression, at: Position): Expression {
  const { type } = base
  if (isFaulty(base) || isFaulty(index)) return faulty(at)
  if (!type.element) return c.error('bad-index', `\`${type.name}\` cannot be indexed`, at)
  if (!isInteger(index.type) || index.type.rows > 1) {
    const advice = index.type.rows === 1 ? adviceFor(index, 'int') : ''
    return c.error('bad-index', `an index must be an integer, not \`${index.type.name}\`${advice}`, index.at)
  }
  if (index.constant) {
    const folded = (index = fold(c, index))
    const [value] = folded.values
    if (isFaulty(folded)) return folded
    if (value >= type.length && c.growing.has(type)) {
      type.length = value + 1
      type.size = type.length * type.element.size
      type.opaques = type.length * type.element.opaques
      if (type.size + type.opaques > LIMITS.typeSize)
        throw new CompileError('limit', `the array holds more than ${LIMITS.typeSize} numbers`, at)
    }
    if (value < 0 || (value >= type.length && type.length !== UNSIZED)) {
      const hint =
        rootOf(base)?.name === 'gl_FragData' && !c.has.drawBuffers
          ? '; more need `#extension GL_EXT_draw_buffers : enable`'
          : ''
      return c.error('out-of-range', `the index ${value} is outside \`${type.name}\`${hint}`, index.at)
    }
  } else {
    const root = rootOf(base)
    const rule = c.growing.has(type) ? 'no stated size' : constantIndexRule(c, base, root)
    if (rule)
      return c.error(
        'not-constant',
        `in GLSL ${c.dialect.name}, an index into an array of ${rule} must be a constant expression`,
        index.at,
      )
    if (c.dialect.version === 100) checkVariableIndex(c, base, index)
  }
  return { kind: 'index', type: type.element, at, constant: base.constant && index.constant, base, index }
}

function whyReadonly(target: Expression): string | undefined {
  let part = target
  for (; part.kind === 'member' || part.kind === 'index' || part.kind === 'swizzle'; part = part.base) {
    if (part.kind === 'swizzle' && new Set(part.components).size < part.components.length)
      return 'a swizzle that repeats a component'
  }
  if (part.kind !== 'variable') return part.constant ? 'a constant' : 'the result of an expression'
  const { name, storage, readonly, type } = part.variable
  if (storage === 'buffer' && memoryOf(target) & MEMORY.readonly) return 'a `readonly` part of a buffer'
  if (!readonly) return undefined
  const what = storage === 'uniform' ? 'a uniform' : storage === 'in' ? 'an input' : '`const`'
  return `\`${name || type.name}\`, which is ${what}`
}

export function requireWritable(c: Context, target: Expression): boolean {
  const reason = whyReadonly(target)
  if (reason) c.error('not-writable', `cannot write to ${reason}`, target.at)
  else rootOf(target)!.written = true
  return !reason
}

/** Called for each value that is read, but not for one that only has a part picked from it. */
export function noteRead(c: Context, value: Expression): void {
  if (value.constant && value.type.depth > 0) chargeConstant(c, value)
  if (c.hasWriteonly && value.type.opaques === 0 && memoryOf(value) & MEMORY.writeonly) {
    c.error('not-readable', 'cannot read a `writeonly` part of a buffer', value.at)
  }
}
