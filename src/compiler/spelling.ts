// Finds the name that a misspelt one was meant to be.

/** Edits from one word to the other. Swapping two neighbours is one. */
export function distance(a: string, b: string): number {
  let [older, last]: number[][] = [[], Array.from({ length: b.length + 1 }, (_, j) => j)]
  for (let i = 1; i <= a.length; i++) {
    const row = [i]
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(last[j] + 1, row[j - 1] + 1, last[j - 1] + Number(a[i - 1] !== b[j - 1]))
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1])
        row[j] = Math.min(row[j], older[j - 2] + 1)
    }
    ;[older, last] = [last, row]
  }
  return last[b.length]
}

const LONGEST_NAME = 64
const MOST_COMPARISONS = 2000

export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length > LONGEST_NAME) return undefined
  let best: string | undefined
  let allowed = Math.min(Math.floor(name.length / 3), 3)
  let comparisons = 0
  for (const candidate of candidates) {
    if (candidate === name || Math.abs(candidate.length - name.length) > allowed) continue
    if (++comparisons > MOST_COMPARISONS) break
    const edits = distance(name.toLowerCase(), candidate.toLowerCase())
    if (edits <= allowed) [best, allowed] = [candidate, edits - 1]
  }
  return best
}

/** The end of a message, or nothing. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  const best = nearest(name, candidates)
  return best ? `; did you mean \`${best}\`?` : ''
}
