// A misspelt key of `defines` breaks nothing that a compiler sees: its branch just stays off.
import type { Diagnostic } from '../../compiler/index.ts'
import { isSlipOfMacro } from '../hosts/undeclared.ts'
import { faultAt } from './link.ts'
import type { Scripts } from './scripts.ts'
import type { Site } from './sites.ts'
import type { Summary } from './summary.ts'

/** `stages` must be all of the program. */
export function checkDefines({ defines }: Site, stages: Summary[], scripts: Scripts): Diagnostic[] {
  return [...defines].flatMap(([name, { key }]) => {
    if (stages.some(({ words }) => words.has(name))) return []
    const meant = stages
      .flatMap(({ needed }) => [...needed])
      .find((macro) => isSlipOfMacro(name, macro) && !scripts.name(macro))
    if (!meant) return []
    const message = `no shader of this program uses the define \`${name}\`; did you mean \`${meant}\`?`
    return faultAt({ ...key, name }, false, 'define-unknown', message)
  })
}
