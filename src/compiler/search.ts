/** How many indices below `length` pass a test, where all that pass come first. It takes logarithmic time. */
export function countLeading(length: number, passes: (index: number) => boolean): number {
  let low = 0
  for (let high = length; low < high;) {
    const middle = (low + high) >> 1
    if (passes(middle)) low = middle + 1
    else high = middle
  }
  return low
}
