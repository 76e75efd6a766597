// Links a shader with the file beside it whose name differs only in the stage, unless a script says what it goes with.
import { basename, dirname, join } from 'node:path'
import type { Diagnostic } from '../../compiler/index.ts'
import type { Build } from '../build.ts'
import { isFile } from '../ids.ts'
import { shaderPathFilter } from '../options.ts'
import { STAGE_WORDS, wordsOfName } from '../stage.ts'
import { nameOf, type Project } from '../text/files.ts'
import { buildForCheck } from './builds.ts'
import { checkLink, unwrittenOutputs } from './link.ts'
import { usesOf, type SiteStage } from './uses.ts'

/** `name` with each word for the stage turned into the other stage's, in the same case. */
function forOtherStage(name: string, stage: SiteStage): string {
  const other = stage === 'vertex' ? 'fragment' : 'vertex'
  const swap = (word: string): string => {
    const swapped = STAGE_WORDS.find((pair) => pair[stage] === word.toLowerCase())?.[other]
    if (!swapped || word === word.toLowerCase()) return swapped ?? word
    return word === word.toUpperCase() ? swapped.toUpperCase() : swapped[0].toUpperCase() + swapped.slice(1)
  }
  return wordsOfName(name).map(swap).join('')
}

function siblingOf(path: string, stage: SiteStage, project: Project): string | undefined {
  const [folder, name] = [dirname(path), forOtherStage(basename(path), stage)]
  const candidates = [join(folder, name), join(dirname(folder), forOtherStage(basename(folder), stage), name)]
  const sibling = candidates.find((one) => one !== path && isFile(one))
  const mayBeRead =
    sibling &&
    shaderPathFilter(project.settings)(sibling) &&
    !project.guard?.({ path: sibling, realPath: sibling })
  return mayBeRead ? sibling : undefined
}

/** By a fragment shader's build: the build of the vertex shader that it has been reported with. */
const reported = new WeakMap<object, object>()

/** The faults of the program that the file seems to be a part of, as warnings. Of a pair, the first to be built has them. */
export async function checkWithSibling(build: Build, path: string, project: Project): Promise<Diagnostic[]> {
  const own = build.compiled?.summary
  if ((own?.stage !== 'vertex' && own?.stage !== 'fragment') || path.includes('node_modules')) return []
  const isPairedByScript = async (file: string): Promise<boolean> => (await usesOf(file, project)).length > 0
  const siblingPath = siblingOf(path, own.stage, project)
  if (!siblingPath) {
    const faults = own.stage === 'vertex' ? unwrittenOutputs(own) : []
    return faults.length && (await isPairedByScript(path)) ? [] : faults
  }

  const sibling = await buildForCheck(siblingPath, project)
  const other = sibling?.compiled?.summary
  const [vertex, fragment] = own.stage === 'vertex' ? [own, other] : [other, own]
  if (vertex?.stage !== 'vertex' || fragment?.stage !== 'fragment' || reported.get(fragment) === vertex)
    return []
  reported.set(fragment, vertex)
  const [vertexPath, fragmentPath] = own.stage === 'vertex' ? [path, siblingPath] : [siblingPath, path]
  const faults = checkLink(vertex, fragment, {
    vertexName: nameOf(vertexPath, project.root),
    isCertain: false,
    knowsHost: false,
    knowsDefines: false,
    ending: 'the two files are paired by their names',
  })
  // A geometry shader would stand between the two.
  const hasGeometry = (): boolean => isFile(vertexPath.replace(/\.\w+$/, '.geom'))
  if (!faults.length || hasGeometry() || (await isPairedByScript(fragmentPath))) return []
  for (const file of [siblingPath, ...sibling!.dependencies.read]) build.dependencies.read.add(file)
  return faults
}
