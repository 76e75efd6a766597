// What the user has changed in a demo. The browser keeps it, and a link can carry it.
import { DEMOS } from './gallery/index.ts'

export interface Work {
  /** The files that are edited, by name. */
  texts: Record<string, string>
  /** The controls that were moved, by their declaration. */
  controls: Record<string, number[]>
}

/** The most that a link may unpack to. */
const MAX_CHARACTERS = 2 ** 22

/** Holds what the browser refused to store, for as long as the page is open. */
const unsaved = new Map<string, Work>()
const keyOf = (demo: string): string => `softshade:${demo}`

export const isEmpty = ({ texts, controls }: Work): boolean =>
  !Object.keys(texts).length && !Object.keys(controls).length

/** The JSON may come from anyone, so whatever does not belong is left out. */
function parse(demo: string, json: string): Work {
  const { texts, controls } = JSON.parse(json)
  const only = <Kept>(record: object, test: (key: string, value: unknown) => boolean): Record<string, Kept> =>
    Object.fromEntries(Object.entries(record).filter(([key, value]) => test(key, value)))
  return {
    texts: only(texts, (name, text) => DEMOS[demo].files.includes(name) && typeof text === 'string'),
    controls: only(controls, (_, numbers) => Array.isArray(numbers) && numbers.every(Number.isFinite)),
  }
}

export function loadWork(demo: string): Work {
  try {
    return unsaved.get(demo) ?? parse(demo, localStorage.getItem(keyOf(demo))!)
  } catch {
    // There is none yet, or the browser forbids storage.
    return { texts: {}, controls: {} }
  }
}

/** Tells whether it will outlast the page. */
export function saveWork(demo: string, work: Work): boolean {
  try {
    localStorage.setItem(keyOf(demo), JSON.stringify(work))
    unsaved.delete(demo)
  } catch {
    unsaved.set(demo, work)
  }
  return !unsaved.has(demo)
}

/** Deflated, in the base64 that URLs take. */
export async function packWork(work: Work): Promise<string> {
  const stream = new Blob([JSON.stringify(work)]).stream().pipeThrough(new CompressionStream('deflate'))
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer())
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))
  return base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '')
}

/** Throws if the text is damaged or cut short. */
export async function unpackWork(demo: string, packed: string): Promise<Work> {
  const binary = atob(packed.replaceAll('-', '+').replaceAll('_', '/'))
  let json = ''
  const write = (part: string): void => {
    if ((json += part).length > MAX_CHARACTERS) throw new RangeError('The link holds too much.')
  }
  await new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))])
    .stream()
    .pipeThrough(new DecompressionStream('deflate'))
    .pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write }))
  return parse(demo, json)
}
