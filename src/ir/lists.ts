// Makes the lists that go from one hot function of a compiler to the next.

/**
 * Like `list.map`, but always gives the same kind of array. V8's `map` starts to give another kind once its caller is
 * optimized, and every optimized function that then meets such a list is thrown away and compiled again.
 */
export function mapList<T, U>(list: readonly T[], change: (item: T, index: number) => U): U[] {
  const changed: unknown[] = [...list]
  for (let i = 0; i < changed.length; i++) changed[i] = change(changed[i] as T, i)
  return changed as U[]
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  const list: T[] = []
  for (let i = 0; i < count; i++) list.push(make(i))
  return list
}
