import { compile } from '../../src/compiler/index.ts'

const HEADERS = {
  100: 'precision highp float;\n',
  300: '#version 300 es\nprecision highp float;\n',
  310: '#version 310 es\nprecision highp float;\n',
  320: '#version 320 es\nprecision highp float;\n',
}

/** A whole shader. `text` is the body of `main`, after any `#extension` lines and any globals that end in ` | `. */
export function shaderOf(version, text) {
  const [, extensions, globals = '', body] = /^((?:#extension.*\n)*)(?:([^]*) \|(?: |$))?([^]*)$/.exec(text)
  const header = (HEADERS[version] ?? `#version ${version}\n`).replace(/precision|$/, `${extensions}$&`)
  return `${header}${globals}\nvoid main() { ${body} }`
}

export function diagnose(version, text, stage = 'fragment') {
  return compile(shaderOf(version, text), { stage }).diagnostics
}

export const codesOf = (diagnostics) => diagnostics.map(({ code }) => code).join(' ')

export function compiled(version, text, stage = 'fragment') {
  const { shader, diagnostics } = compile(shaderOf(version, text), { stage, filename: stage })
  if (!shader) throw new Error(diagnostics[0].message)
  return shader
}
