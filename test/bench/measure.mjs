// Clocks, statistics and tables.

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]
export const median = (values) => quantile(values, 0.5)
/** Noise only ever adds time, so this is steadier than the median. */
export const lowerQuartile = (values) => quantile(values, 0.25)
export const geomean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length)

export async function millisecondsOf(work) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** Gives optimizing compilers time to finish. `time` does the work once, and says how long it took. */
export async function warmUp(time) {
  for (let spent = 0, round = 1; spent < 150; round++) spent += Math.max(await time(round), 1)
}

export const printRow = (name, cells) =>
  console.log(name.padEnd(40) + cells.map((cell) => cell.padStart(18)).join(''))
