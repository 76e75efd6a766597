import type { Instrumented } from '../../ir/probe.ts'
import type { Program, Statement } from '../check/tree.ts'
import { lower, type LowerOptions } from '../lower/index.ts'
import { reflect } from '../reflect/index.ts'
import type { FullLayout } from '../reflect/place.ts'
import { ProbeObserver } from './observer.ts'
import { Sites } from './sites.ts'

/** Lowers the program as for an ordinary module, with an observer looking on. */
export function instrument(program: Program, layout: FullLayout, { optimize }: LowerOptions): Instrumented {
  const sites = new Sites(program.sources)
  // Lowering never sees a function that is not called, or a branch that a constant rules out.
  for (const { body } of program.functions) noteLines(body, sites)
  const { code, used } = lower(program, layout, { optimize, observer: new ProbeObserver(sites) })
  return { code, builtins: reflect(program, layout, used).builtins, sites: sites.list, lines: sites.lines }
}

function noteLines(statements: Statement[], sites: Sites): void {
  for (const statement of statements) {
    sites.noteCode(statement.at)
    if (statement.kind === 'loop') noteLines(statement.body, sites)
    else if (statement.kind === 'switch') for (const { body } of statement.cases) noteLines(body, sites)
    else if (statement.kind === 'if') {
      for (const { condition, body } of statement.arms) {
        sites.noteCode(condition.at)
        noteLines(body, sites)
      }
      noteLines(statement.otherwise, sites)
    }
  }
}
