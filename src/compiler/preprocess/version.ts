// `#version` and `#extension`: the two directives that choose the language.
import { CompileError, type Reporter } from '../diagnostic.ts'
import { dialectOf, isVersion, type Dialect } from '../dialect.ts'
import type { Position } from '../source.ts'
import { didYouMean } from '../spelling.ts'
import { describeForeign } from './foreign.ts'
import type { Token } from './lexer.ts'

/** The dialect that the words after `#version` name. */
export function parseVersion(words: string): Dialect | undefined {
  const [, number, profile] = /^(\d{3})(?: (es|core|compatibility))?$/.exec(words) ?? []
  const version = Number(number)
  const es = profile === 'es' || version === 100
  return isVersion(version, es) && !(profile && version < 150) ? dialectOf(version, es) : undefined
}

export function readVersion(line: Token[], at: Position): Dialect {
  const words = line.map((token) => token.text).join(' ')
  const dialect = parseVersion(words)
  if (dialect) return dialect
  const foreign = line.find((token) => token.kind === 'other')
  if (foreign) throw new CompileError('bad-character', describeForeign(foreign.text), foreign.at)
  const near = [`${parseInt(words)} es`, String(parseInt(words))].find(parseVersion)
  const hint = near
    ? `did you mean \`#version ${near}\`?`
    : 'the versions are 100, 300 es, 310 es, 320 es and 110 to 460'
  throw new CompileError(
    'bad-version',
    `\`#version ${words}\` is no version of GLSL; ${hint}`,
    line[0]?.at ?? at,
  )
}

/** The dialect after an `#extension` line. */
export function applyExtension(
  dialect: Dialect,
  supported: Set<string>,
  line: Token[],
  at: Position,
  reporter: Reporter,
): Dialect {
  const [name, colon, behavior] = line
  if (
    line.length !== 3 ||
    name.kind !== 'name' ||
    colon.kind !== ':' ||
    !/^(require|enable|warn|disable)$/.test(behavior.text)
  ) {
    reporter.error('bad-directive', 'expected `#extension NAME : require`, `enable`, `warn` or `disable`', at)
    return dialect
  }
  const isAll = name.text === 'all'
  if (isAll && (behavior.text === 'require' || behavior.text === 'enable')) {
    reporter.error('bad-directive', '`#extension all` takes only `warn` or `disable`', behavior.at)
  } else if (!isAll && !supported.has(name.text)) {
    const isCore = dialectOf(100, true).supported.has(name.text) && !name.text.includes('EGL')
    const advice = isCore
      ? '; what it adds is built in, so remove the line'
      : didYouMean(name.text, supported)
    const fault = dialect.supported.has(name.text)
      ? 'is not enabled in the WebGL context'
      : `is not supported in GLSL ${dialect.name}${advice}`
    const message = `the extension \`${name.text}\` ${fault}`
    if (behavior.text === 'require') reporter.error('unknown-extension', message, name.at)
    else reporter.warn('unknown-extension', message, name.at)
  } else {
    const named = isAll ? [...supported] : [name.text]
    const others = dialect.enabled.filter((extension) => !named.includes(extension))
    return dialectOf(
      dialect.version,
      dialect.es,
      behavior.text === 'disable' ? others : [...others, ...named].sort(),
    )
  }
  return dialect
}
