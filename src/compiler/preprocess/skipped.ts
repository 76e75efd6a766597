import type { Token } from './lexer.ts'

/** Collects the names that a run of skipped text seems to declare for the text around it. */
export class SkippedText {
  private readonly names: Set<string>
  private last: Token | undefined
  /** How deep the text is in parentheses and bodies of its own, whose names nothing outside can see. */
  private depth = 0

  constructor(names: Set<string>) {
    this.names = names
  }

  read(token: Token): void {
    const { kind, text } = token
    const { last, depth } = this
    const followsType =
      last?.kind === 'name' ? last.text !== 'return' && last.text !== 'else' : last?.kind === ','
    if (kind === 'name' && followsType && !depth) this.names.add(text)
    else if (kind === '(' || (kind === '{' && (depth > 0 || last?.kind === ')'))) this.depth++
    else if ((kind === ')' || kind === '}') && depth > 0) this.depth--
    this.last = token
  }
}
