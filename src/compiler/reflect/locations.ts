// Hands out the locations of uniforms, inputs and outputs.
import type { Variable } from '../check/tree.ts'
import { CompileError } from '../diagnostic.ts'
import type { Leaf } from './leaves.ts'

export interface LocatedLeaf extends Leaf {
  location: number
  isExplicit: boolean
}

export interface Located {
  variable: Variable
  leaves: LocatedLeaf[]
}

/**
 * Honours the locations that the text gives, then puts each other variable after the last one that was put so,
 * in the first gap that holds it. `countOf` says how many locations a leaf takes, and `limit` is the first that is too high.
 */
export function assignLocations(all: Located[], countOf: (leaf: Leaf) => number, limit: number): void {
  const owners = new Map<number, string>()
  const unplaced = []
  for (const { variable, leaves } of all) {
    let next = variable.qualifiers?.location
    let previous: Leaf['qualifiers'] = variable.qualifiers
    for (const leaf of leaves) {
      if (leaf.qualifiers !== previous) next = leaf.qualifiers?.location ?? next
      previous = leaf.qualifiers
      if (next === undefined) break
      leaf.location = next
      leaf.isExplicit = true
      for (const end = next + countOf(leaf); next < end; next++) {
        const fault =
          next >= limit
            ? `is past the last one, ${limit - 1}`
            : owners.has(next) && `is taken by \`${owners.get(next)}\``
        if (fault)
          throw new CompileError('bad-location', `location ${next} of \`${leaf.name}\` ${fault}`, variable.at)
        owners.set(next, leaf.name)
      }
    }
    if (next === undefined) unplaced.push({ variable, leaves })
  }

  let next = 0
  for (const { variable, leaves } of unplaced) {
    const count = leaves.reduce((sum, leaf) => sum + countOf(leaf), 0)
    if (owners.size > 0)
      for (let probe = next; probe < next + count; probe++) if (owners.has(probe)) next = probe + 1
    if (next + count > limit)
      throw new CompileError(
        'bad-location',
        `\`${variable.name}\` does not fit in the ${limit} locations that there are`,
        variable.at,
      )
    for (const leaf of leaves) {
      leaf.location = next
      next += countOf(leaf)
    }
  }
}
