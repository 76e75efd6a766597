// Tells what each name in a shader is, without parsing it: the text may be incomplete, and has every `#if` arm in it.
import { LIMITS } from '../../compiler/limits.ts'
import { codeOf, type Token } from './tokens.ts'

/** 'free' is a use of a name that no enclosing function declares. 'local' is a declaration or a use of one that does. */
export type Role = 'global' | 'free' | 'local' | 'member'

/** Words that a name can follow without being declared, and words that can follow a qualifier. */
const NOT_A_TYPE = new Set(['return', 'else', 'do', 'case', 'invariant', 'precise'])
const NOT_A_NAME = new Set(['layout', 'in', 'out', 'uniform', 'buffer'])

interface Scope {
  names: Set<string>
  /** Holds the members of a struct or a block. */
  members?: boolean
  /** Belongs to a function's parameters or a `for`, and ends with the statement at this depth of brackets. */
  endsAt?: number
}

/** For each opening square bracket, the index of its partner. */
function closingBrackets(code: Token[]): Map<number, number> {
  const closing = new Map<number, number>()
  const open: number[] = []
  code.forEach(({ text }, at) => {
    if (text === '[') open.push(at)
    else if (text === ']') closing.set(open.pop()!, at)
  })
  return closing
}

/** `code` has no blanks and no directives. */
export function visitNames(code: Token[], visit: (name: Token, role: Role) => void): void {
  const closing = closingBrackets(code)
  const scopes: Scope[] = []
  let depth = 0
  /** The depth of the declaration under way, in which a comma brings another name. */
  let declaring = -1
  /** A local comes into scope after its initialiser: `float noise = noise(p)` calls the global. */
  let pending: string | undefined
  let statementStart = 0
  let lastGlobal: Token | undefined

  function isDeclared(at: number): boolean {
    const before = code[at - 1]
    let after = at + 1
    while (closing.has(after)) after = closing.get(after)! + 1
    if (!before || code[statementStart]?.text === 'precision' || NOT_A_NAME.has(code[at].text)) return false
    if (before.text === 'struct') return true
    // What a name follows is a type or a qualifier, and what `{` follows is a block's name.
    if (code[after]?.kind === 'name' || code[after]?.text === '{') return false
    if (before.text === ',') return declaring === depth
    if (before.text === '}') return statementStart < at
    return before.text === ']' || (before.kind === 'name' && !NOT_A_TYPE.has(before.text))
  }

  function roleAt(at: number): Role {
    const { text } = code[at]
    if (code[at - 1]?.text === '.') return 'member'
    if (!isDeclared(at)) return scopes.some((scope) => scope.names.has(text)) ? 'local' : 'free'
    declaring = depth
    if (!scopes.length) return 'global'
    if (scopes.at(-1)!.members) return 'member'
    if (code[at - 1].text === 'struct') scopes.at(-1)!.names.add(text)
    else pending = text
    return 'local'
  }

  function endStatement(at: number): void {
    while (scopes.at(-1)?.endsAt === depth && code[at + 1]?.text !== 'else') scopes.pop()
    declaring = -1
    statementStart = at + 1
  }

  code.forEach((token, at) => {
    const { text } = token
    const before = code[at - 1]
    // The compiler refuses such a shader, and looking through all of its scopes would take long.
    if (scopes.length > 2 * LIMITS.nesting) return
    if (token.kind === 'name') {
      const role = roleAt(at)
      if (role === 'global') lastGlobal = token
      return visit(token, role)
    }
    if (pending && depth === declaring && ',;)'.includes(text)) {
      scopes.at(-1)?.names.add(pending)
      pending = undefined
    }
    if (text === '(' && before && (before.text === 'for' || before === lastGlobal)) {
      scopes.push({ names: new Set(), endsAt: depth })
    }
    if (text === '{') {
      const members = before?.text === 'struct' || (before?.kind === 'name' && !NOT_A_TYPE.has(before.text))
      scopes.push({ names: new Set(), members })
      declaring = -1
      statementStart = at + 1
    }
    if ('([{'.includes(text)) depth++
    if (')]}'.includes(text)) depth = Math.max(depth - 1, 0)
    if (depth < declaring) declaring = -1
    if (text === ';' || (text === '}' && !scopes.pop()?.members)) endStatement(at)
  })
}

export function rolesOf(tokens: Token[]): Map<Token, Role> {
  const roles = new Map<Token, Role>()
  visitNames(codeOf(tokens), (name, role) => roles.set(name, role))
  return roles
}

/** The names that have the role. */
export function namesWith(roles: Map<Token, Role>, wanted: Role): Set<string> {
  const names = new Set<string>()
  for (const [token, role] of roles) if (role === wanted) names.add(token.text)
  return names
}
