// Compiles glsl`...` in a script, in place.
import jsTokens from 'js-tokens'
import type MagicString from 'magic-string'
import type { Diagnostic } from '../compiler/index.ts'
import { buildShader } from './build.ts'
import { idFilter } from './ids.ts'
import { withoutMarkup } from './markup.ts'
import { literal } from './output/module.ts'
import { nameOf, type Dependencies } from './text/files.ts'
import { diagnosticAt } from './text/tokens.ts'
import type { Transform } from './transform.ts'

const SCRIPT_EXTENSION = String.raw`\.(?:[cm]?[jt]sx?|vue|svelte|astro)`
const SCRIPT_PATH = new RegExp(`${SCRIPT_EXTENSION}$`)
/** Matches the id of every script, and of few other modules. */
export const SCRIPT_ID = new RegExp(`${SCRIPT_EXTENSION}(?:\\?|$)`)
export const IMPORTS_PACKAGE = /from\s*["']unplugin-softshade["']/

export const isScriptPath = (path: string): boolean => SCRIPT_PATH.test(path)
export const isScript = idFilter(isScriptPath)

interface Word {
  type: string
  value: string
  start: number
  end: number
}

/** Tokens are enough here, and serve TypeScript and component files before anything has moved their lines. */
function wordsOf(code: string, path: string): Word[] {
  const words: Word[] = []
  code = withoutMarkup(code, path)
  let start = 0
  for (const { type, value } of jsTokens(code, { jsx: /\.(?:[cm]?js|[jt]sx)$/.test(path) as true })) {
    if (!/Space|Terminator|Comment/.test(type)) words.push({ type, value, start, end: start + value.length })
    start += value.length
  }
  return words
}

/** Takes `glsl` out of the script's imports of the package. Returns its local names, and the words of those imports. */
function takeImports(words: Word[], script: MagicString): { names: Set<string>; taken: Set<Word> } {
  const [names, taken] = [new Set<string>(), new Set<Word>()]
  words.forEach(({ value }, at) => {
    if (value !== 'import' || words[at + 1]?.value !== '{') return
    let close = at
    while (close < words.length && words[close].value !== '}') close++
    if (words[close + 2]?.value.slice(1, -1) !== 'unplugin-softshade') return
    const list = words.slice(at + 2, close)
    const specifiers = list
      .map((word) => word.value)
      .join(' ')
      .split(',')
      .map((one) => one.trim())
    const tags = specifiers.filter((one) => /^glsl(?: as |$)/.test(one))
    if (!tags.length) return
    for (const tag of tags) names.add(tag.split(' ').at(-1)!)
    for (const word of list) taken.add(word)
    // All else that the package exports is types.
    const others = specifiers
      .filter((one) => one && !tags.includes(one))
      .map((one) => one.replace(/^type /, ''))
    const replacement = others.length ? `import type { ${others.join(', ')} } from 'unplugin-softshade'` : ''
    script.overwrite(words[at].start, words[close + 2].end, replacement)
  })
  return { names, taken }
}

export const transformScript: Transform = async (code, path, project) => {
  if (!IMPORTS_PACKAGE.test(code)) return undefined
  const words = wordsOf(code, path)
  // Most builds have no inline shader, and need not load it.
  const { default: MagicString } = await import('magic-string')
  const script = new MagicString(code)
  const { names, taken } = takeImports(words, script)
  if (!names.size) return undefined

  const diagnostics: Diagnostic[] = []
  const dependencies: Dependencies = { read: new Set(), missing: new Set() }
  const file = { name: nameOf(path, project.root), text: code }
  const refuse = (start: number, message: string): void =>
    void diagnostics.push(diagnosticAt({ file, start }, 'error', { code: 'inline-shader', message }))

  for (const [at, word] of words.entries()) {
    if (word.type !== 'IdentifierName' || !names.has(word.value) || taken.has(word)) continue
    const [before, after] = [words[at - 1]?.value, words[at + 1]?.value]
    if (before === '.' || before === '?.' || (after === ':' && before !== '?')) continue
    const asText = after === '.' && words[at + 2]?.value === 'source'
    const template = words[at + (asText ? 3 : 1)]
    if (template?.type === 'TemplateHead') {
      refuse(
        template.end - 2,
        '`${}` is not known at build time; use a uniform, `#include` or the `defines` option',
      )
    } else if (template?.type !== 'NoSubstitutionTemplate') {
      refuse(word.start, `\`${word.value}\` is compiled away, so it can only stand before a template`)
    } else {
      const settings = { ...project.settings, defaultExport: asText ? 'source' : 'shader' } as const
      const build = await buildShader(
        code,
        path,
        { ...project, settings },
        {
          start: template.start + 1,
          end: template.end - 1,
        },
      )
      diagnostics.push(...build.diagnostics)
      for (const one of build.dependencies.read) dependencies.read.add(one)
      for (const one of build.dependencies.missing) dependencies.missing.add(one)
      if (build.failed) continue
      // After `=>` an object needs parentheses. Elsewhere they could call the line above.
      const value = literal(asText ? build.source : build.shader)
      script.overwrite(word.start, template.end, before === '>' || before === '=>' ? `(${value})` : value)
    }
  }
  const map = script.generateMap({ source: path, includeContent: true, hires: 'boundary' })
  return { code: script.toString(), map, diagnostics, dependencies }
}
