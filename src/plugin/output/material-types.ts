// The type of a shader's uniforms as a material of three.js or OGL has them: `{ uTime: { value: number } }`.
import type { Variable } from '../../compiler/index.ts'
import type { Build } from '../build.ts'
import { CAMERA } from '../programs/uniforms.ts'
import { rolesOf } from '../text/names.ts'
import { codeOf, lex } from '../text/tokens.ts'
import { literal } from './module.ts'
import { elementType, treeOf, type Tree } from './uniform-types.ts'

/** The libraries set these themselves, also where the shader declares them, as a raw one must. */
const SET_BY_HOST = new Set([...CAMERA.split(' '), 'isOrthographic'])

const BASIC_TYPE = /^(?:float|u?int|bool|[biu]?vec\d|mat\d(?:x\d)?|[iu]?sampler\w+)$/

/**
 * The uniforms that the text itself declares, with their types where those are basic. It has every `#if` branch, which a
 * material's `defines` may turn on, and none of the host's prefix or chunks.
 */
function declaredIn(source: string): Map<string, Pick<Variable, 'type' | 'array'> | undefined> {
  const tokens = lex({ name: '', text: source })
  const [roles, code] = [rolesOf(tokens), codeOf(tokens)]
  const declared: ReturnType<typeof declaredIn> = new Map()
  let isUniform = false
  let type: string | undefined
  code.forEach((token, at) => {
    const { text } = token
    if (text === 'uniform') [isUniform, type] = [true, undefined]
    // A block is no part of a material's `uniforms`.
    else if (text === ';' || (text === '{' && code[at - 2]?.text === 'uniform')) isUniform = false
    else if (BASIC_TYPE.test(text)) type ??= text
    else if (isUniform && roles.get(token) === 'global' && code[at - 1].text !== 'struct') {
      const array = code[at - 1].text === ']' || code[at + 1]?.text === '[' || undefined
      declared.set(text, type ? { type, array } : undefined)
    }
  })
  return declared
}

function leafType({ type, array }: Pick<Variable, 'type' | 'array'>): string {
  if (type.includes('sampler')) return array ? 'readonly glsl.MaterialTexture[]' : 'glsl.MaterialTexture'
  const element = elementType(type)
  // A list is often built in a loop, so its length is not asked for.
  return array ? `readonly (${element})[] | readonly number[] | glsl.TypedArray` : element
}

function treeType(tree: Tree | Variable): string {
  if (!(tree instanceof Map)) return leafType(tree)
  if (tree.has('0')) return `readonly (${treeType(tree.get('0')!)})[]`
  return `{ ${[...tree].map(([name, member]) => `${literal(name)}: ${treeType(member)}`).join('; ')} }`
}

function isRead(tree: Tree | Variable): boolean {
  return tree instanceof Map ? [...tree.values()].some(isRead) : tree.used
}

/** A uniform that the built shader reads is required, and any other is optional. */
export function materialUniformsType({ source, shader }: Build): string {
  const compiled = treeOf(shader?.reflection.uniforms ?? [], new Set())
  const members = [...declaredIn(source)]
    .filter(([name]) => !SET_BY_HOST.has(name))
    .map(([name, declared]) => {
      const tree = compiled.get(name)
      const type = tree ? treeType(tree) : declared ? leafType(declared) : 'unknown'
      return `  ${literal(name)}${tree && isRead(tree) ? '' : '?'}: { value: ${type} }\n`
    })
  return `{\n${members.join('')}}`
}
