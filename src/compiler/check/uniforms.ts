// The rules for uniforms outside blocks: locations, bindings, images and atomic counters.
import type { Feature } from '../dialect.ts'
import { words } from '../parse/lexicon.ts'
import type { Context } from './context.ts'
import { noQualifiers } from './nodes.ts'
import {
  ACCESS,
  allowKinds,
  allowLayout,
  lastOf,
  LAYOUT,
  layoutValue,
  PRECISION,
  STORAGE,
  type Qualified,
} from './qualifiers.ts'
import type { Variable } from './tree.ts'
import { elementCount, innermost, MEMORY, UNKNOWN, type Type } from './types.ts'

const ES_FORMATS = 'rgba{32f,16f,8,8_snorm} r32f {rgba32,rgba16,rgba8,r32}{i,ui}'
const DESKTOP_FORMATS =
  '{rg,r}{32,16}f {rgba,rg,r}{16,8}{,_snorm} {rg,r}{32,16,8}{i,ui} r11f_g11f_b10f rgb10_a2{,ui}'

export function qualifyUniform(c: Context, variable: Variable, q: Qualified): void {
  const type = innermost(variable.type)
  const qualifiers = (variable.qualifiers = noQualifiers())
  if (type === UNKNOWN) return
  const what = `a \`${type.name}\` uniform`
  allowKinds(c, q, STORAGE | PRECISION | LAYOUT | (type.kind === 'image' ? ACCESS : 0), what)
  qualifiers.location = layoutValue(q, 'location')
  qualifiers.binding = layoutValue(q, 'binding')
  qualifiers.memory = q.memory
  if (type.kind === 'counter') placeCounter(c, variable, q)
  else if (type.kind === 'image') qualifyImage(c, variable, type, q)
  else
    allowLayout(
      c,
      q,
      type.kind === 'sampler'
        ? { location: 'uniformLocations', binding: 'bindings' }
        : { location: 'uniformLocations' },
      what,
    )
}

function qualifyImage(c: Context, { qualifiers, at }: Variable, type: Type, q: Qualified): void {
  const allowed: Record<string, Feature> = { location: 'uniformLocations', binding: 'bindings' }
  for (const format of words(DESKTOP_FORMATS)) allowed[format] = 'desktop'
  for (const format of words(ES_FORMATS)) allowed[format] = 'images'
  allowLayout(c, q, allowed, 'an image')
  const format = (qualifiers!.imageFormat = lastOf(q, Object.keys(allowed).slice(2)))
  if (!format) {
    if (c.dialect.es || !(q.memory & MEMORY.writeonly))
      c.error('missing-layout', 'an image needs a format, as in `layout(rgba8)`', at)
  } else if (type.scalar !== (format.endsWith('ui') ? 'uint' : format.endsWith('i') ? 'int' : 'float')) {
    c.error('bad-layout', `the format \`${format}\` does not suit \`${type.name}\``, q.layout.get(format)!.at)
  } else if (
    c.dialect.es &&
    !format.startsWith('r32') &&
    !(q.memory & (MEMORY.readonly | MEMORY.writeonly))
  ) {
    c.error('bad-qualifier', `an \`${format}\` image must be \`readonly\` or \`writeonly\``, at)
  }
}

/** `layout(binding = 1, offset = 4) uniform atomic_uint;` says where the binding's next counter goes. */
export function setCounterDefaults(c: Context, q: Qualified): void {
  allowLayout(c, q, { binding: 'counters', offset: 'counters' }, 'an atomic counter')
  const [binding, offset] = [layoutValue(q, 'binding'), layoutValue(q, 'offset')]
  if (offset !== undefined && offset % 4)
    c.error('bad-layout', "a counter's offset must be a multiple of 4", q.layout.get('offset')!.at)
  if (binding !== undefined && offset !== undefined) c.counterOffsets.set(binding, offset)
}

function placeCounter(c: Context, { qualifiers, type, at }: Variable, q: Qualified): void {
  setCounterDefaults(c, q)
  const { binding } = qualifiers!
  if (binding === undefined)
    return void c.error('missing-layout', 'an atomic counter needs `layout(binding = ...)`', at)
  qualifiers!.offset = c.counterOffsets.get(binding) ?? 0
  c.counterOffsets.set(binding, qualifiers!.offset + 4 * elementCount(type))
}
