// Reads a declaration's qualifiers, and holds each kind to the places where it may stand.
import type { Precision } from '../../ir/module.ts'
import type { Feature } from '../dialect.ts'
import type * as Syntax from '../parse/syntax.ts'
import type { Position } from '../source.ts'
import { didYouMean } from '../spelling.ts'
import { checkInteger } from './constants.ts'
import type { Context } from './context.ts'
import { MEMORY } from './types.ts'
import { undeclared } from './undeclared.ts'

/** The kinds of qualifier, as flags. Their order is the one that older versions demand. */
export const PRECISE = 1
export const INVARIANT = 2
export const INTERPOLATION = 4
export const LAYOUT = 8
export const SAMPLING = 16
export const CONST = 32
export const STORAGE = 64
export const ACCESS = 128
export const PRECISION = 256

export interface Qualified {
  list: Syntax.Qualifier[]
  /** The kinds that are present. */
  kinds: number
  storage: string | undefined
  precision: Precision | undefined
  interpolation: 'flat' | 'smooth' | 'noperspective' | undefined
  sampling: 'centroid' | 'sample' | undefined
  memory: number
  /** In order of their last mention. */
  layout: Map<string, { value: number | undefined; at: Position }>
}

function kindOf(word: string): number {
  // prettier-ignore
  switch (word) {
    case 'const': return CONST
    case 'lowp': case 'mediump': case 'highp': return PRECISION
    case 'layout': return LAYOUT
    case 'flat': case 'smooth': case 'noperspective': return INTERPOLATION
    case 'centroid': case 'sample': return SAMPLING
    case 'invariant': return INVARIANT
    case 'precise': return PRECISE
    default: return word in MEMORY ? ACCESS : STORAGE
  }
}

const NO_LAYOUT: Qualified['layout'] = /* @__PURE__ */ new Map()

export function readQualifiers(c: Context, written: Syntax.Qualifier[]): Qualified {
  let list = written
  for (const { word, at, isKeyword } of written) {
    if (isKeyword) continue
    undeclared(c, 'qualifier', word, at)
    c.excused.add('precision float')
    if (list === written) list = written.filter((qualifier) => qualifier.isKeyword)
  }
  const q: Qualified = {
    list,
    kinds: 0,
    storage: undefined,
    precision: undefined,
    interpolation: undefined,
    sampling: undefined,
    memory: 0,
    layout: NO_LAYOUT,
  }
  for (const { word, at, items } of list) {
    const kind = kindOf(word)
    if (q.kinds & kind && kind !== ACCESS && !(kind === LAYOUT && c.has.bindings)) {
      c.error(
        'bad-qualifier',
        `\`${word}\` cannot follow \`${list.find((other) => kindOf(other.word) === kind)!.word}\``,
        at,
      )
    } else if (
      !c.has.bindings &&
      (q.kinds & ~LAYOUT) > kind &&
      kind !== ACCESS &&
      !(kind === LAYOUT && q.kinds < STORAGE)
    ) {
      const later = list.find((other) => kindOf(other.word) > kind && other.word !== 'layout')!
      c.error(
        'qualifier-order',
        `in GLSL ${c.dialect.name}, \`${word}\` must come before \`${later.word}\``,
        at,
      )
    }
    q.kinds |= kind
    if (kind === STORAGE) q.storage = word
    else if (kind === PRECISION) q.precision = word as Precision
    else if (kind === INTERPOLATION) q.interpolation = word as Qualified['interpolation']
    else if (kind === SAMPLING) q.sampling = word as Qualified['sampling']
    else if (kind === ACCESS) q.memory |= MEMORY[word as keyof typeof MEMORY]
    else if (items) readLayout(c, items, q)
  }
  return q
}

/** Reports the qualifiers that `what` cannot have. */
export function allowKinds(c: Context, q: Qualified, kinds: number, what: string): void {
  if ((q.kinds & ~kinds) === 0) return
  const { word, at } = q.list.find((qualifier) => kindOf(qualifier.word) & ~kinds)!
  c.error('bad-qualifier', `${what} cannot be \`${word}\``, at)
}

const NUMBERED =
  /^(location|binding|offset|align|index|component|local_size_[xyz]|max_vertices|invocations|stream)$/

function readLayout(c: Context, items: NonNullable<Syntax.Qualifier['items']>, q: Qualified): void {
  if (q.layout === NO_LAYOUT) q.layout = new Map()
  for (const item of items) {
    const { at, value: node } = item
    const name = c.dialect.es ? item.name : item.name.toLowerCase()
    if (NUMBERED.test(name) && !node)
      c.error('bad-layout', `\`${name}\` needs a value, as in \`${name} = 0\``, at)
    else if (node && node.kind !== 'number' && node.kind !== 'name' && c.dialect.es) {
      c.error('bad-layout', `the value of \`${name}\` must be a plain number, 0 or more`, node.at)
    } else {
      const value = node && checkInteger(c, node, `\`${name}\``, 0)
      if (node?.kind === 'name' && value !== undefined)
        c.require('enhancedLayouts', 'a constant by name in `layout`', node.at)
      q.layout.delete(name)
      if (!node || value !== undefined) q.layout.set(name, { value, at })
      else c.sawBroken = true
    }
  }
}

const UNSUPPORTED: [RegExp, string][] = [
  [/^(vertices|quads|isolines|\w+_spacing|cw|ccw|point_mode)$/, 'tessellation is not supported'],
  [
    /^(xfb_\w+|component|index|stream|origin_upper_left|pixel_center_integer|blend_support\w+)$/,
    'this layout qualifier is not supported',
  ],
  [/^(set|push_constant|constant_id|input_attachment_index)$/, "Vulkan's dialect of GLSL is not supported"],
]

/** Reports the layout qualifiers that `what` cannot have. `allowed` gives the feature that each of the others needs. */
export function allowLayout(c: Context, q: Qualified, allowed: Record<string, Feature>, what: string): void {
  if (q.layout === NO_LAYOUT) return
  for (const [name, { value, at }] of q.layout) {
    if (Object.hasOwn(allowed, name)) {
      if (value !== undefined && !NUMBERED.test(name)) c.error('bad-layout', `\`${name}\` takes no value`, at)
      else c.require(allowed[name], `\`${name}\` on ${what}`, at)
    } else if (c.dialect.es || value !== 0 || !/^(index|stream|component)$/.test(name)) {
      const unsupported = UNSUPPORTED.find(([pattern]) => pattern.test(name))
      if (unsupported) c.error('not-supported', `\`${name}\`: ${unsupported[1]}`, at)
      else
        c.error(
          'bad-layout',
          `${what} cannot have the layout qualifier \`${name}\`${didYouMean(name, Object.keys(allowed))}`,
          at,
        )
    }
  }
}

export function layoutValue(q: Qualified, name: string): number | undefined {
  return q.layout.get(name)?.value
}

/** The last mentioned of some layout qualifiers that exclude one another. */
export function lastOf<T extends string>(q: Qualified, names: readonly T[]): T | undefined {
  return [...q.layout.keys()].findLast((name): name is T => names.includes(name as T))
}
