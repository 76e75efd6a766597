// Checks of what users pass. A message names the cause and what would be right.

export const quoted = (names: Iterable<unknown>): string =>
  [...names].map((name) => `\`${name}\``).join(', ') || 'none'

export function checkChoice<T>(name: string, value: T, choices: readonly T[]): T {
  if (!choices.includes(value))
    throw new TypeError(`Unknown ${name} \`${value}\`: expected one of ${quoted(choices)}.`)
  return value
}

const optionNames = /* @__PURE__ */ new Map<string, Record<string, unknown>>()

/** Refuses a misspelt option. `known` lists the right ones, with spaces between. */
export function checkOptions(owner: string, options: object, known: string): void {
  if (typeof options !== 'object' || !options) throw new TypeError(`The ${owner} options must be an object.`)
  let names = optionNames.get(known)
  if (!names)
    optionNames.set(known, (names = Object.fromEntries(known.split(' ').map((name) => [name, true]))))
  for (const key in options) if (names[key] !== true) checkChoice(`${owner} option`, key, known.split(' '))
}

export function checkInteger(name: string, value: unknown, low: number, high: number): number {
  if (Number.isInteger(value) && (value as number) >= low && (value as number) <= high) return value as number
  throw new RangeError(
    `\`${name}\` must be a whole number from ${low} to ${high}, not ${typeof value === 'string' ? `"${value}"` : value}.`,
  )
}

export function checkNumbers(name: string, values: readonly number[], length: number): readonly number[] {
  if (values?.length === length && values.every(Number.isFinite)) return values
  throw new TypeError(`\`${name}\` must be ${length} finite numbers.`)
}
