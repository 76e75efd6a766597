// What each name means at the current place.
import type { Precision } from '../../ir/module.ts'
import type { Position } from '../source.ts'
import type { Signature } from './overloads.ts'
import type { Variable } from './tree.ts'
import type { Type } from './types.ts'

export interface Entry {
  /** A 'precision' is a type's default, filed under its keyword, which no name can be. */
  kind: 'variable' | 'struct' | 'function' | 'block' | 'precision'
  name: string
  at: Position
  /** The struct's, or the variable's as expressions see it: `UNKNOWN` if any part of it is. */
  type: Type | undefined
  variable: Variable | undefined
  /** Which member of `variable` it is, for a block without an instance name. Otherwise -1. */
  member: number
  signatures: Signature[] | undefined
  precision: Precision | undefined
  /** A name that its declaration needs, and that only an includer or a host can supply. */
  missing: string | undefined
  level: number
  hidden: Entry | undefined
}

/** One table for all levels, so that a look-up costs the same at any depth. */
export class Scopes {
  /** 0 at global scope. */
  level = 0
  private readonly visible = new Map<string, Entry | undefined>()
  private readonly added: Entry[] = []

  find(name: string): Entry | undefined {
    return this.visible.get(name)
  }

  add(kind: Entry['kind'], name: string, at: Position): Entry {
    const entry: Entry = {
      kind,
      name,
      at,
      type: undefined,
      variable: undefined,
      member: -1,
      signatures: undefined,
      precision: undefined,
      missing: undefined,
      level: this.level,
      hidden: this.visible.get(name),
    }
    this.visible.set(name, entry)
    if (this.level > 0) this.added.push(entry)
    return entry
  }

  enter(): void {
    this.level++
  }

  leave(): void {
    const { added } = this
    while (added.length > 0 && added[added.length - 1].level === this.level) {
      const { name, hidden } = added.pop()!
      this.visible.set(name, hidden)
    }
    this.level--
  }

  namesOf(kind: Entry['kind']): string[] {
    const names = []
    for (const entry of this.visible.values()) if (entry?.kind === kind) names.push(entry.name)
    return names
  }
}
