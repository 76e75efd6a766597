// What can be adjusted in a shader. Reflection gives names and types, and a comment may add a range and a first value:
//   uniform float zoom; // how near, 0.5 to 4 = 1
//   uniform vec3 paper; // = #fff6e3
import type { ShaderFile, Values } from './demo.ts'
import { isSupplied } from './supplied.ts'

export interface Setting {
  name: string
  /** As in GLSL. */
  type: string
  kind: 'float' | 'int' | 'bool' | 'color'
  min: number
  max: number
  /** One number for each component. */
  initial: number[]
  /** What is wrong with its comment, and where that is in the text. */
  fault?: Comment & { message: string }
}

interface Comment {
  text: string
  offset: number
}

const COMMENT = /\/\/.*|\/\*[^]*?\*\//g
const NUMBER = String.raw`[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?`
const RANGE = new RegExp(String.raw`(?<![\w.])(${NUMBER})\s+to\s+(${NUMBER})`, 'i')
const VALUE = `(?:${NUMBER}|true|false)`
/** Words may follow, as in `= 3 metres`, but no arithmetic. */
const VALUES = new RegExp(
  String.raw`^(?:\w*\()?(${VALUE}(?:[\s,]+${VALUE})*)(?![\w.]|\s*[-+*/^]\s*[\d.(])`,
  'i',
)
const COLOR = /#((?:[\da-f]{3,4}){1,2})\b/i

export function settingsOf({ shader, text }: ShaderFile): Setting[] {
  const comments = commentsOfUniforms(text)
  return shader.reflection.uniforms
    .filter((uniform) => !uniform.array && !isSupplied(uniform))
    .filter(({ type }) => /^(float|u?int|bool|[iub]?vec\d)$/.test(type))
    .map(({ name, type }) => {
      const comment = comments.get(name)
      const { problem, ...setting } = readComment(type, comment?.text ?? '')
      const fault = problem ? { ...comment!, message: `\`${name}\`: ${problem}` } : undefined
      return { name, type, ...setting, fault }
    })
}

/** For each name that a `uniform` declaration holds, the comment that follows it on its line. */
function commentsOfUniforms(text: string): Map<string, Comment> {
  const comments = [...text.matchAll(COMMENT)].map((match) => ({ text: match[0], offset: match.index }))
  const code = text.replace(COMMENT, (comment) => comment.replace(/./g, ' '))
  const found = new Map<string, Comment>()
  for (const declaration of code.matchAll(/\buniform\b[^;]*;/g)) {
    for (const name of declaration[0].matchAll(/\w+(?=\s*[,;=])/g)) {
      const at = declaration.index + name.index
      const next = comments.find(({ offset }) => offset > at)
      if (next && !code.slice(at, next.offset).includes('\n')) found.set(name[0], next)
    }
  }
  return found
}

type Reading = Pick<Setting, 'kind' | 'min' | 'max' | 'initial'> & { problem?: string }

function readComment(type: string, comment: string): Reading {
  const size = Number(type.at(-1)) || 1
  const kind = type[0] === 'b' ? 'bool' : /^[iu]/.test(type) ? 'int' : 'float'
  const hex = COLOR.exec(comment)?.[1]
  if (hex && hex.length !== 7 && /^vec[34]$/.test(type))
    return { kind: 'color', min: 0, max: 1, initial: parseColor(hex).slice(0, size) }

  const given = comment.split('=')[1]?.trim()
  const words = VALUES.exec(given ?? '')?.[1].split(/[\s,]+/) ?? []
  const numbers = words.map((word) => ({ true: 1, false: 0 })[word] ?? Number(word))
  const range = RANGE.exec(comment)?.slice(1).map(Number)
  const problem = problemWith(type, range ?? [], given === undefined ? undefined : numbers, size)
  const [ends, values] = problem ? [undefined, []] : [range, numbers]

  // Without a range, a first value gets as much room above it as below.
  const reach = ends ? [...ends, ...values] : [0, ...values.map((value) => value * 2)]
  if (!ends && !values.some((value) => value && Math.abs(value) < 0.05)) reach.push(kind === 'int' ? 10 : 1)
  const [min, max] = [Math.min(...reach), Math.max(...reach)]
  const middle = kind === 'bool' ? 0 : kind === 'int' ? Math.round((min + max) / 2) : (min + max) / 2
  const initial = Array.from({ length: size }, (_, i) => values[i] ?? values[0] ?? middle)
  return { kind, min, max, initial, problem }
}

/** `values` is missing if the comment gives none, and empty if they cannot be read. */
function problemWith(
  type: string,
  range: number[],
  values: number[] | undefined,
  size: number,
): string | undefined {
  const all = [...range, ...(values ?? [])]
  if (values && values.length !== 1 && values.length !== size) {
    const wanted = type[0] === 'b' ? '`true` or `false`' : size > 1 ? `1 or ${size} numbers` : 'a number'
    return `expected ${wanted}${/^vec[34]$/.test(type) ? ', or a colour such as #f80,' : ''} after \`=\``
  }
  if (!all.every(Number.isFinite)) return 'a number is too large'
  if (range.length && range[0] === range[1]) return 'the range is empty'
  if (/^[iu]/.test(type) && !all.every(Number.isInteger)) return `an \`${type}\` takes whole numbers`
  if (type[0] === 'u' && all.some((value) => value < 0)) return `a \`${type}\` cannot be negative`
  return undefined
}

export const initialValues = (files: ShaderFile[]): Values =>
  Object.fromEntries(files.flatMap(settingsOf).map(({ name, initial }) => [name, initial]))

/** From 3, 4, 6 or 8 hex digits, as in CSS, to four channels. */
export function parseColor(hex: string): number[] {
  const digits = (hex.length > 4 ? hex : hex.replace(/./g, '$&$&')).padEnd(8, 'f')
  return [0, 2, 4, 6].map((at) => parseInt(digits.slice(at, at + 2), 16) / 255)
}
