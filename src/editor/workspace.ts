// The open documents, and what the plugin's build makes of each.
import { existsSync, realpathSync } from 'node:fs'
import { basename, dirname, extname, join, resolve } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import type { TextDocument } from 'vscode-languageserver-textdocument'
import type { Diagnostic } from '../compiler/index.ts'
import { buildShader } from '../plugin/build.ts'
import { SCRIPT_ID, transformScript } from '../plugin/inline.ts'
import { matcher, shaderPathFilter } from '../plugin/options.ts'
import type { Project } from '../plugin/text/files.ts'
import { afterKeystroke } from './analysis/keystroke.ts'
import { View } from './analysis/view.ts'
import type { Projects } from './projects.ts'

/** The outcome of checking one document. */
export interface Report {
  /** What the diagnostics' files are relative to. */
  root: string
  diagnostics: Diagnostic[]
  /** Why it could not be checked, such as a faulty config. */
  failure?: string
  /** One for a shader file, and one for each inline shader of a script. */
  views: View[]
  /** The files that were read, or looked for in vain. */
  dependencies: Set<string>
}

const emptyReport = (): Report => ({ root: '', diagnostics: [], views: [], dependencies: new Set() })

interface OpenFile {
  document: TextDocument
  path: string
  /** The check of the present texts. */
  current?: Promise<Report>
  /** The last one to finish, which may be out of date. */
  latest?: Report
  /** The paths that have changed since then. `undefined` stands for any. */
  changes: Set<string | undefined>
  isChecking?: boolean
}

/** As `realpathSync`, also for a file that has not been saved yet. */
function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path)
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path))
}

/** The plugin knows a file by its real path. A document that is no file gets a name in the working directory. */
export function pathOfUri(uri: string): string {
  return realPath(uri.startsWith('file:') ? fileURLToPath(uri) : resolve(uri.replace(/[^\w.]/g, '-')))
}

/** How the plugin would build the document, if at all. */
function builderOf({ document, path }: OpenFile, { settings, root }: Project) {
  if (shaderPathFilter(settings)(path)) return buildShader
  if (SCRIPT_ID.test(extname(path))) return transformScript
  return document.languageId === 'glsl' && !matcher(settings.exclude, root)(path) ? buildShader : undefined
}

export class Workspace {
  private readonly projects: Projects
  private readonly byUri = new Map<string, OpenFile>()
  /** Checks take turns, as each has its own working directory. */
  private lastCheck: Promise<unknown> = Promise.resolve()

  constructor(projects: Projects) {
    this.projects = projects
  }

  get files(): Readonly<OpenFile>[] {
    return [...this.byUri.values()]
  }

  documentAt(path: string): TextDocument | undefined {
    return this.files.find((file) => file.path === path)?.document
  }

  /** As the editor spells it, if the file is open. */
  uriOf(path: string): string {
    return this.documentAt(path)?.uri ?? pathToFileURL(path).href
  }

  update(document: TextDocument): void {
    const file = this.byUri.get(document.uri) ?? {
      document,
      path: pathOfUri(document.uri),
      changes: new Set(),
    }
    file.document = document
    this.byUri.set(document.uri, file)
    this.invalidate(file.path)
  }

  close({ uri }: TextDocument): void {
    this.invalidate(this.byUri.get(uri)!.path)
    this.byUri.delete(uri)
  }

  /** Without a path, anything may have changed. */
  invalidate(path?: string): void {
    for (const file of this.byUri.values()) {
      if (path && file.path !== path && !file.isChecking && !file.latest?.dependencies.has(path)) continue
      file.current = undefined
      file.changes.add(file.isChecking ? undefined : path)
    }
  }

  /** A document that was closed meanwhile has an empty report. */
  async check({ uri }: TextDocument): Promise<Report> {
    const file = this.byUri.get(uri)
    if (!file) return emptyReport()
    if (file.current) return file.current
    file.current = this.lastCheck.then(async () => {
      file.isChecking = true
      file.changes.clear()
      file.latest = await this.build(file)
      file.isChecking = false
      return file.latest
    })
    this.lastCheck = file.current
    return file.current
  }

  private async build(file: OpenFile): Promise<Report> {
    const report = emptyReport()
    const editor: Project['editor'] = {
      textOf: (path) => this.documentAt(path)?.getText(),
      onCompiled(compiled, source, start, end) {
        if (source.path === file.path) report.views.push(new View(compiled, source, start, end))
      },
    }
    try {
      const project = { ...(await this.projects.enter(file.path)), editor }
      const built = await builderOf(file, project)?.(file.document.getText(), file.path, project)
      if (!built) return report
      const { read, missing } = built.dependencies
      const dependencies = new Set([...read, ...missing])
      return { ...report, root: project.root, diagnostics: built.diagnostics, dependencies }
    } catch (error) {
      return { ...report, failure: (error as Error).message }
    }
  }

  /** The shaders that hold a place in a document. Its open includers come first, as they declare what it may use. */
  async *viewsAt(document: TextDocument, offset: number): AsyncGenerator<View> {
    const own = this.byUri.get(document.uri)!
    const { path } = own
    const holdsOffset = ({ start, end }: View): boolean => start <= offset && offset <= end
    const includers = this.files.filter((file) => file !== own && file.latest?.dependencies.has(path))
    for (const file of [...includers, own]) {
      const viewsIn = ({ views }: Report): View[] =>
        file === own ? views : views.flatMap((view) => view.ofInclude(path) ?? [])
      if (!file.current && file.latest && file.changes.size === 1 && file.changes.has(path)) {
        yield* viewsIn(file.latest)
          .flatMap((view) => afterKeystroke(view, document.getText()) ?? [])
          .filter(holdsOffset)
      }
      yield* viewsIn(await this.check(file.document)).filter(holdsOffset)
    }
  }
}
