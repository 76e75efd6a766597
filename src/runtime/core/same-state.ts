/**
 * Compares two state records. Arrays and plain objects are the same if their contents are. Anything else, such as a
 * function or a shader's `Layout`, is only the same as itself. Parts that both records share are not looked into.
 */
export function isSameState(a: unknown, b: unknown): boolean {
  if (a === b) return true
  if (Array.isArray(a) && Array.isArray(b)) {
    for (let i = 0; i < a.length; i++) if (!isSameState(a[i], b[i])) return false
    return a.length === b.length
  }
  if (!isPlain(a) || !isPlain(b)) return false
  for (const name in a) if (!isSameState(a[name], b[name])) return false
  for (const name in b) if (!(name in a)) return false
  return true
}

const isPlain = (value: unknown): value is Record<string, unknown> => value?.constructor === Object
