// `#define` and `#undef`.
import { CompileError, type Reporter } from '../diagnostic.ts'
import type { Position } from '../source.ts'
import type { Token } from './lexer.ts'
import { makeMacro, type Macro, type MacroTable } from './macros.ts'
import { describeForeign } from './foreign.ts'

/** The tokens' text, with one space wherever there was any. */
export function spell(tokens: Token[]): string {
  return tokens.map(({ text, spaced }, i) => (spaced && i ? ` ${text}` : text)).join('')
}

export function expectName(
  reporter: Reporter,
  name: Token | undefined,
  directive: string,
  at: Position,
): boolean {
  if (name?.kind === 'other') throw new CompileError('bad-character', describeForeign(name.text), name.at)
  if (name?.kind !== 'name')
    reporter.error('bad-directive', `expected a name after \`#${directive}\``, name?.at ?? at)
  return name?.kind === 'name'
}

function mayChange(reporter: Reporter, { text, at }: Token): boolean {
  const isReserved = text.startsWith('GL_') || /^__(LINE|FILE|VERSION)__$/.test(text)
  if (isReserved) reporter.error('reserved-name', `the macro name \`${text}\` is reserved`, at)
  else if (text === 'defined') reporter.warn('not-webgl', 'WebGL refuses a macro named `defined`', at)
  return !isReserved
}

/** Reads `(a, b)` after the macro's name. */
function readParameters(line: Token[]): Map<string, number> {
  const parameters = new Map<string, number>()
  if (line[2]?.kind === ')') return parameters
  for (let i = 2; ; i += 2) {
    const [name, after] = [line[i], line[i + 1]?.kind]
    if (name?.kind !== 'name' || parameters.has(name.text) || (after !== ',' && after !== ')')) {
      throw new CompileError(
        'bad-directive',
        "a macro's parameters must be different names, with commas between",
        (name ?? line[1]).at,
      )
    }
    parameters.set(name.text, parameters.size)
    if (after === ')') return parameters
  }
}

const spellingOf = ({ parameters, body }: Macro): string =>
  `${parameters && [...parameters.keys()]} ${spell(body)}`

export function define({ macros, reporter }: MacroTable, line: Token[], at: Position): void {
  const [name] = line
  if (!expectName(reporter, name, 'define', at) || !mayChange(reporter, name)) return
  const parameters = line[1]?.kind === '(' && !line[1].spaced ? readParameters(line) : undefined
  const body = line.slice(parameters ? Math.max(parameters.size * 2 + 2, 3) : 1)
  const loose = [body[0], body.at(-1)].find((token) => token?.kind === '##')
  if (loose) throw new CompileError('macro-paste', '`##` needs a token on each side', loose.at)

  const old = macros.get(name.text)
  const macro = makeMacro(name.text, name.at, body, parameters)
  if (!old) macros.set(name.text, macro)
  else if (old.body.length !== body.length || spellingOf(old) !== spellingOf(macro)) {
    const message = `the macro \`${name.text}\` is already defined as something else; \`#undef\` it first`
    reporter.error('macro-redefined', message, name.at, [{ message: 'first defined at', at: old.at }])
  }
}

export function undefine({ macros, reporter }: MacroTable, name: Token, at: Position): void {
  if (expectName(reporter, name, 'undef', at) && mayChange(reporter, name)) macros.delete(name.text)
}
