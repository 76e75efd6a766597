// A shader's own module and the check of its program both need its build, which is made once for the two.
import { buildShader, type Build } from '../build.ts'
import { isFile } from '../ids.ts'
import type { Project } from '../text/files.ts'
import { readText, stampOf } from './scripts.ts'

interface Kept {
  text: string
  settings: string
  onComplete: unknown
  build: Promise<{ build: Build; stamps: Map<string, string> }>
  /** Made for a check, and not yet taken for the module. */
  isSpare: boolean
}

const kept = new Map<string, Kept>()
const keys = new WeakMap<object, string>()

/** A loader gets new settings for each module, so they are compared by value. */
function keyOf({ settings, root }: Project): string {
  if (!keys.has(settings))
    keys.set(
      settings,
      JSON.stringify(settings, (_, value) => (value instanceof RegExp ? String(value) : value)),
    )
  return root + keys.get(settings)
}

async function recall(text: string, path: string, project: Project): Promise<Build | undefined> {
  const known = kept.get(path)
  if (
    // Stamps say nothing of unsaved text.
    project.editor ||
    known?.text !== text ||
    known.settings !== keyOf(project) ||
    known.onComplete !== project.settings.onComplete
  )
    return undefined
  const { build, stamps } = await known.build
  const isCurrent =
    [...stamps].every(([file, stamp]) => stampOf(file) === stamp) &&
    ![...build.dependencies.missing].some(isFile)
  // What mends a failure may be in a script.
  return isCurrent && !build.failed ? build : undefined
}

async function make(text: string, path: string, project: Project, isSpare: boolean): Promise<Build> {
  const build = buildShader(text, path, { ...project, isForScripts: true }).then((made) => ({
    build: made,
    stamps: new Map([...made.dependencies.read].map((file) => [file, stampOf(file)])),
  }))
  kept.set(path, { text, settings: keyOf(project), onComplete: project.settings.onComplete, build, isSpare })
  return (await build).build
}

/** For a check. Gives nothing if the file cannot be built, which its own module will report. */
export async function buildForCheck(path: string, project: Project): Promise<Build | undefined> {
  const text = project.editor?.textOf(path) ?? readText(path)
  if (text === undefined) return undefined
  // A guard differs from one request to the next, so what passed one is not served under another.
  const made = async (): Promise<Build> =>
    (await recall(text, path, project)) ?? make(text, path, project, !project.guard)
  return made().catch(() => undefined)
}

/** For the shader's own module. The caller may add to the diagnostics and the dependencies. */
export async function buildForModule(text: string, path: string, project: Project): Promise<Build> {
  const known = kept.get(path)
  const isSpare = known?.isSpare && !project.guard
  if (known) known.isSpare = false
  const build = (isSpare && (await recall(text, path, project))) || (await make(text, path, project, false))
  const { read, missing } = build.dependencies
  return {
    ...build,
    diagnostics: [...build.diagnostics],
    dependencies: { read: new Set(read), missing: new Set(missing) },
  }
}
