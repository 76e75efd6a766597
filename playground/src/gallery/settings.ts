// What can be adjusted in a shader. Reflection gives names and types, and a comment may add a range and a first value:
//   uniform float zoom; // 0.5 to 4 = 1
//   uniform vec3 paper; // = #fff6e3
import type { ShaderFile, Values } from './demo.ts'

export interface Setting {
  name: string
  /** As in GLSL. */
  type: string
  kind: 'float' | 'int' | 'bool' | 'color'
  min: number
  max: number
  /** One number for each component. */
  initial: number[]
}

/** The playground and its demos set these. */
const SUPPLIED = ['time', 'resolution', 'eye', 'toLamp']

export function settingsOf({ shader, text }: ShaderFile): Setting[] {
  return shader.reflection.uniforms.flatMap(({ name, type, array }): Setting[] => {
    if (array || SUPPLIED.includes(name) || !/^(float|u?int|bool|[iub]?vec\d)$/.test(type)) return []
    const comment = text.split('\n').find((line) => /^\s*uniform\b.*?(\w+)\s*;/.exec(line)?.[1] === name)
    const [range, given = ''] = (comment?.split('//')[1] ?? '').split('=').map((part) => part.trim())
    if (type === 'vec3' && /^#[\da-f]{6}$/i.test(given))
      return [{ name, type, kind: 'color', min: 0, max: 1, initial: parseColor(given) }]

    const kind = type[0] === 'b' ? 'bool' : /^[iu]/.test(type) ? 'int' : 'float'
    const ends = range.split(' to ').map(parseFloat)
    const [min, max] = ends[0] < ends[1] ? ends : [0, kind === 'int' ? 10 : 1]
    const numbers = given.split(/\s+/).map((word) => (word === 'true' ? 1 : parseFloat(word)))
    const initial = Array.from({ length: Number(type.at(-1)) || 1 }, (_, i) => {
      const value = Number.isFinite(numbers[i]) ? numbers[i] : kind === 'bool' ? 0 : (min + max) / 2
      return kind === 'float' ? value : Math.round(value)
    })
    return [{ name, type, kind, min, max, initial }]
  })
}

export const initialValues = (files: ShaderFile[]): Values =>
  Object.fromEntries(files.flatMap(settingsOf).map(({ name, initial }) => [name, initial]))

export const parseColor = (hex: string): number[] =>
  [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) / 255)
