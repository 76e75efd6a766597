// Finds the files of a shader's inputs. Nothing is ever fetched: what an address names must lie beside the shader.
import { realpathSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { Input } from '../../ir/passes.ts'
import { isFile, type Dependencies, type Project } from '../text/files.ts'
import { fileNameOf } from './assemble.ts'

/** What `{}` stands for in the name of a cube's faces: +x, -x, +y, -y, +z and -z. */
const FACE_NAMES = [
  'e w u d n s',
  'east west up down north south',
  'px nx py ny pz nz',
  'posx negx posy negy posz negz',
]

/** Every set of six files that a cube's path may mean. Shadertoy's own are `sky.png`, then `sky_1.png` to `sky_5.png`. */
export function facesOf(path: string): string[][] {
  if (path.includes('{}'))
    return FACE_NAMES.map((names) => names.split(' ').map((name) => path.replace('{}', name)))
  return [[path, ...[1, 2, 3, 4, 5].map((face) => path.replace(/(?:\.\w+)?$/, `_${face}$&`))]]
}

/** Where a path that the user typed may be, as the extension looks for it. */
export function placesOfPath(path: string, importer: string, { root }: Project): string[] {
  return [resolve(dirname(importer), path), join(root, path)]
}

/** Where a copy of a file from the network may be. Only its name counts, so an export cannot reach other files. */
export function placesOfCopy(origin: string, importer: string): string[] {
  return ['', 'media', 'media/a'].map((folder) => join(dirname(importer), folder, fileNameOf(origin)))
}

export interface Search {
  project: Project
  dependencies: Dependencies
}

/** The real paths of the first place that has the input: six for a cube, and else one. */
export function findFiles(
  places: string[],
  kind: Input['kind'] | 'shader',
  { project, dependencies }: Search,
): string[] | undefined {
  for (const paths of places.flatMap((place) => (kind === 'cube' ? facesOf(place) : [[place]]))) {
    const absent = paths.filter((path) => !isFile(path))
    for (const path of absent) dependencies.missing.add(path)
    // A file that may not be served is as good as absent.
    if (absent.length || paths.some((path) => project.guard?.({ path, realPath: realpathSync(path) })))
      continue
    const found = paths.map((path) => realpathSync(path))
    for (const path of found) dependencies.read.add(path)
    return found
  }
  return undefined
}

/** The kinds that a build reads from files. */
export const isStill = ({ kind }: Pick<Input, 'kind'>): boolean =>
  kind === 'image' || kind === 'cube' || kind === 'volume'
