import type { Work } from '../core/work.ts'

/**
 * The goals and the pending work that must come before them, in an order in which they can run.
 * Earlier work that `accepts` refuses is left out, with all that only it needs.
 */
export function planFor(goals: Iterable<Work>, accepts: (work: Work) => boolean = () => true): Work[] {
  const found = new Set(goals)
  // A set's iterator also visits what is added on the way.
  for (const work of found)
    for (const earlier of work.after)
      if (!found.has(earlier) && (earlier.isOver || accepts(earlier))) found.add(earlier)
  return [...found].filter((work) => !work.isOver).sort((a, b) => a.serial - b.serial)
}
