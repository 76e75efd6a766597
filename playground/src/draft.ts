import type { CompileOptions, Piece } from 'unplugin-softshade/compiler'
import type { Reflection } from 'unplugin-softshade/runtime'

/** A file as it stands in the editor. */
export interface Draft {
  name: string
  text: string
  stage: Reflection['stage']
}

const BEFORE_VERSION = /^(?:\s|\/\/.*\n|\/\*(?:(?!\*\/)[^])*\*\/)*(?=#\s*version)/

/** As the plugin does, it lets comments and blank lines come before `#version`. */
export const inputOf = ({ name, text }: Draft): Piece[] => [
  { file: { name, text }, start: BEFORE_VERSION.exec(text)?.[0].length },
]

/** A fragment shader may have been pasted from Shadertoy. */
export const compileOptions = ({ name, stage }: Draft): CompileOptions => ({
  filename: name,
  stage,
  host: stage === 'fragment' ? 'auto' : 'none',
})
