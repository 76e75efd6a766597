// GLSL's words, numbers and operators.
import type { Dialect, Feature } from '../dialect.ts'

/** Spells out `{a,b}c` as `ac bc`. */
export function words(text: string): string[] {
  if (!text.includes('{')) return text.split(' ')
  return text.split(' ').flatMap((word) => {
    const choice = /\{(.*?)\}/.exec(word)
    return choice ? choice[1].split(',').flatMap((part) => words(word.replace(choice[0], part))) : [word]
  })
}

/** Words by the kind of token that they become, where 'self' is the word itself, and by the feature that they need. */
const KEYWORDS: [kind: 'self' | 'type' | 'qualifier', feature: Feature, words: string][] = [
  ['self', 'always', 'break continue do for while if else discard return struct true false'],
  ['self', 'precision', 'precision'],
  ['self', 'modern', 'switch case default'],
  ['self', 'layout', 'layout'],
  ['qualifier', 'always', 'const uniform in out inout attribute varying'],
  ['qualifier', 'precision', 'lowp mediump highp'],
  ['qualifier', 'invariant', 'invariant'],
  ['qualifier', 'centroid', 'centroid'],
  ['qualifier', 'modern', 'flat smooth'],
  ['qualifier', 'noperspective', 'noperspective'],
  ['qualifier', 'sampleInterpolation', 'sample'],
  ['qualifier', 'shader5', 'precise'],
  ['qualifier', 'buffers', 'buffer coherent volatile restrict readonly writeonly'],
  ['qualifier', 'images', 'coherent volatile restrict readonly writeonly'],
  ['qualifier', 'compute', 'shared'],
  ['type', 'always', 'void float int bool {,i,b}vec{2,3,4} mat{2,3,4} sampler{2D,Cube}'],
  ['type', 'matrixShapes', 'mat{2,3,4}x{2,3,4}'],
  [
    'type',
    'modern',
    'uint uvec{2,3,4} {i,u}sampler{2D,3D,Cube} {,i,u}sampler2DArray sampler{Cube,2DArray}Shadow',
  ],
  ['type', 'texture3D', 'sampler3D'],
  ['type', 'shadowSamplers', 'sampler2DShadow'],
  ['type', 'external', 'samplerExternalOES'],
  ['type', 'desktop', 'sampler1D{,Shadow}'],
  ['type', 'rectangles', 'sampler2DRect{,Shadow}'],
  ['type', 'modernDesktop', '{i,u}sampler{1D,2DRect} {,i,u}sampler1DArray sampler1DArrayShadow'],
  ['type', 'bufferTextures', '{,i,u}{sampler,image}Buffer'],
  ['type', 'multisample', '{,i,u}sampler2DMS'],
  ['type', 'multisampleArrays', '{,i,u}sampler2DMSArray'],
  ['type', 'cubeArrays', '{,i,u}{sampler,image}CubeArray samplerCubeArrayShadow'],
  ['type', 'images', '{,i,u}image{2D,3D,Cube,2DArray}'],
  ['type', 'desktop', '{,i,u}image{1D,1DArray,2DRect,2DMS,2DMSArray}'],
  ['type', 'counters', 'atomic_uint'],
]

/** Words that no name may be unless they are keywords, from which ES and which desktop version on. */
const RESERVED: [es: number, desktop: number, words: string][] = [
  [
    100,
    110,
    'asm class union enum typedef template this goto switch default inline noinline volatile public static',
  ],
  [
    100,
    110,
    'extern external interface long short double half fixed unsigned input output {h,d,f}vec{2,3,4} sizeof',
  ],
  [100, 110, 'cast namespace using sampler{1D,3D,2DRect,3DRect} sampler{1D,2D,2DRect}Shadow'],
  [100, 120, 'lowp mediump highp precision'],
  [100, 130, 'flat superp'],
  [
    300,
    130,
    'common partition active filter {,i,u}image{1D,2D,3D,Cube,1DArray,2DArray,Buffer} {,i,u}samplerBuffer',
  ],
  [300, 400, 'patch sample subroutine'],
  [300, 420, 'resource coherent restrict readonly writeonly atomic_uint'],
  [
    300,
    Infinity,
    'attribute varying noperspective {,i,u}sampler{1D,1DArray,2DRect,2DMS,2DMSArray} sampler1DArrayShadow',
  ],
  [310, 400, 'dmat{2,3,4}{,x2,x3,x4} {,i,u}image{2DRect,2DMS,2DMSArray}'],
]

const tables = /* @__PURE__ */ new WeakMap<Dialect, Map<string, string>>()

/** The token kind of each word that is not a plain name. */
export function keywordsOf(dialect: Dialect): Map<string, string> {
  let table = tables.get(dialect)
  if (table) return table
  table = new Map()
  for (const [es, desktop, list] of RESERVED) {
    if (dialect.version >= (dialect.es ? es : desktop))
      for (const word of words(list)) table.set(word, 'reserved')
  }
  if (dialect.version <= (dialect.es ? 100 : 130)) table.set('packed', 'reserved')
  for (const [kind, feature, list] of KEYWORDS) {
    if (!dialect.has[feature]) continue
    for (const word of words(list)) {
      if (
        word.includes('image') ? !dialect.has.images : !dialect.legacy && /^(attribute|varying)$/.test(word)
      )
        continue
      table.set(word, kind === 'self' ? word : kind)
    }
  }
  tables.set(dialect, table)
  return table
}

/** The feature that would make the word a keyword. */
export function featureOfWord(word: string): Feature | undefined {
  return KEYWORDS.find(([, , list]) => words(list).includes(word))?.[1]
}

export const looksLikeMacro = (name: string): boolean => /^[A-Z_][A-Z\d_]*$/.test(name)

/** How tightly a binary operator binds, from 1. It is 0 for any other token. */
export function precedenceOf(kind: string): number {
  // prettier-ignore
  switch (kind) {
    case '*': case '/': case '%': return 11
    case '+': case '-': return 10
    case '<<': case '>>': return 9
    case '<': case '>': case '<=': case '>=': return 8
    case '==': case '!=': return 7
    case '&': return 6
    case '^': return 5
    case '|': return 4
    case '&&': return 3
    case '^^': return 2
    case '||': return 1
    default: return 0
  }
}

export interface NumberLiteral {
  scalar: 'float' | 'int' | 'uint' | 'double'
  /** Not yet cut to 32 bits. */
  value: number
}

const FLOAT = /^(?:(?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?|\d+e[-+]?\d+)(?:l?f)?$/i
const INTEGER = /^(?:[1-9]\d*|0[0-7]*|0x[\da-f]+)u?$/i

export function readNumber(text: string): NumberLiteral | undefined {
  if (FLOAT.test(text)) {
    const isDouble = (text.charCodeAt(text.length - 2) | 32) === 108
    return { scalar: isDouble ? 'double' : 'float', value: parseFloat(text) }
  }
  if (!INTEGER.test(text)) return undefined
  const radix = text[0] !== '0' ? 10 : text[1] === 'x' || text[1] === 'X' ? 16 : 8
  return {
    scalar: (text.charCodeAt(text.length - 1) | 32) === 117 ? 'uint' : 'int',
    value: parseInt(text, radix),
  }
}
