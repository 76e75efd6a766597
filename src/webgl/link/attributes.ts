// Gives a vertex shader's inputs their locations.
import type { Port } from '../../ir/module.ts'
import { shapeOfType } from '../../kernels/shader/layout.ts'
import { LIMITS } from '../limits.ts'
import { LinkError } from './variables.ts'

/** `claiming` are the inputs that may not share a location. Gives the first location of each, by name. */
export function locateAttributes(claiming: Port[], bound: Map<string, number>): Map<string, number> {
  const owners: string[] = []
  const locations = new Map<string, number>()
  const placeOf = ({ name, explicit, location }: Port): number | undefined =>
    explicit ? location : bound.get(name)
  const isPlaced = (port: Port): number => Number(placeOf(port) !== undefined)
  for (const port of claiming.toSorted(
    (a, b) => isPlaced(b) - isPlaced(a) || Number(b.used) - Number(a.used),
  )) {
    const { columns } = shapeOfType(port.type)
    const ownerFrom = (first: number): string | undefined =>
      owners.slice(first, first + columns).find(Boolean)
    let location = placeOf(port)
    if (location === undefined) for (location = 0; ownerFrom(location);) location++
    if (ownerFrom(location))
      throw new LinkError(`the attributes \`${port.name}\` and \`${ownerFrom(location)}\` share a location`)
    if (location + columns > LIMITS.attributes)
      throw new LinkError(`the attribute \`${port.name}\` does not fit in the ${LIMITS.attributes} locations`)
    for (let column = 0; column < columns; column++) owners[location + column] = port.name
    locations.set(port.name, location)
  }
  return locations
}

/** In GL each column of a matrix has an array of its own, so the runtime gets it as an input of its own. */
export function columnsOf(port: Port): Port[] {
  const { columns, rows } = shapeOfType(port.type)
  if (columns === 1) return [port]
  return Array.from({ length: columns }, (_, column) => ({
    ...port,
    type: `vec${rows}`,
    slot: port.slot + column * rows,
  }))
}
