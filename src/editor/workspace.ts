// The open documents, and what the plugin's build makes of each.
import { existsSync, realpathSync } from 'node:fs'
import { basename, dirname, extname, join, resolve } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import type { TextDocument } from 'vscode-languageserver-textdocument'
import type { Diagnostic } from '../compiler/index.ts'
import { buildShader } from '../plugin/build.ts'
import { SCRIPT_ID } from '../plugin/inline.ts'
import { matcher, shaderPathFilter } from '../plugin/options.ts'
import { buildInProgram, transformAndCheckScript } from '../plugin/programs/index.ts'
import type { Project } from '../plugin/text/files.ts'
import { View } from './analysis/view.ts'
import { Baseline, type Span } from './baseline.ts'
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
  /** Set after a quick check: the parts of each file that it left out. */
  partial?: Map<string, { blanks: Span[] }>
}

const emptyReport = (): Report => ({ root: '', diagnostics: [], views: [], dependencies: new Set() })

interface OpenFile {
  document: TextDocument
  path: string
  /** The check of the present texts. */
  current?: Promise<Report>
  /** The last one to finish, which may be out of date. */
  latest?: Report
  baseline?: Baseline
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
  if (shaderPathFilter(settings)(path)) return buildInProgram
  if (SCRIPT_ID.test(extname(path))) return transformAndCheckScript
  return document.languageId === 'glsl' && !matcher(settings.exclude, root)(path) ? buildInProgram : undefined
}

/** Only a shader that is a whole file gets quick checks. */
function baselineOf({ views: [view], diagnostics, root }: Report): Baseline | undefined {
  return view?.start === 0 ? new Baseline(view.compiled, diagnostics, root) : undefined
}

export class Workspace {
  private readonly projects: Projects
  private readonly byUri = new Map<string, OpenFile>()
  /** Checks take turns, as each has its own working directory. */
  private lastCheck: Promise<unknown> = Promise.resolve()

  constructor(projects: Projects) {
    this.projects = projects
  }

  get files(): OpenFile[] {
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
    }
    file.document = document
    this.byUri.set(document.uri, file)
    for (const dependent of this.dependentsOf(file.path)) dependent.current = undefined
  }

  close({ uri }: TextDocument): void {
    const { path } = this.byUri.get(uri)!
    this.byUri.delete(uri)
    for (const file of this.dependentsOf(path)) this.forget(file)
  }

  /** For when anything on the disk may have changed. */
  forgetAll(): void {
    for (const file of this.byUri.values()) this.forget(file)
  }

  private forget(file: OpenFile): void {
    file.current = file.baseline = undefined
  }

  private dependentsOf(path: string): OpenFile[] {
    return this.files.filter(
      (file) => file.path === path || file.isChecking || file.latest?.dependencies.has(path),
    )
  }

  /** Quick where it can be. A document that was closed meanwhile has an empty report. */
  async check({ uri }: TextDocument): Promise<Report> {
    const file = this.byUri.get(uri)
    if (!file) return emptyReport()
    if (file.current) return file.current
    const current: Promise<Report> = this.lastCheck.then(async () => {
      file.isChecking = true
      const report = (await this.buildQuickly(file)) ?? (await this.build(file))
      file.isChecking = false
      if (!report.partial) file.baseline = file.current === current ? baselineOf(report) : undefined
      return (file.latest = report)
    })
    return (this.lastCheck = file.current = current)
  }

  async checkWhole(document: TextDocument): Promise<Report> {
    const report = await this.check(document)
    const file = this.byUri.get(document.uri)
    if (!report.partial || !file) return report
    if (file.latest === report) this.forget(file)
    return this.checkWhole(document)
  }

  private async buildQuickly(file: OpenFile): Promise<Report | undefined> {
    const { baseline } = file
    const partial = baseline?.reduce((path) => this.documentAt(path)?.getText())
    if (!partial) return undefined
    const report = await this.build(file, partial)
    return report.views[0] && baseline!.matches(report.views[0].compiled) ? { ...report, partial } : undefined
  }

  private async build(file: OpenFile, reduced?: Map<string, { text: string }>): Promise<Report> {
    const report = emptyReport()
    const editor: Project['editor'] = {
      textOf: (path) => reduced?.get(path)?.text ?? this.documentAt(path)?.getText(),
      onCompiled(compiled, source, start, end) {
        const isNew = !report.views.some((view) => view.start === start)
        if (source.path === file.path && isNew) report.views.push(new View(compiled, source, start, end))
      },
    }
    try {
      const project = { ...(await this.projects.enter(file.path)), editor }
      const text = reduced?.get(file.path)?.text ?? file.document.getText()
      // A blanked body may be the one that writes a varying, so a quick check links nothing.
      const builder = reduced ? buildShader : builderOf(file, project)
      const built = await builder?.(text, file.path, project)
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
    const holdsOffset = ([start, end]: Span): boolean => start <= offset && offset <= end
    for (const file of [...this.dependentsOf(path).filter((other) => other !== own), own]) {
      let report = await this.check(file.document)
      if (report.partial?.get(path)?.blanks.some(holdsOffset)) report = await this.checkWhole(file.document)
      const views = file === own ? report.views : report.views.flatMap((view) => view.ofInclude(path) ?? [])
      yield* views.filter(({ start, end }) => holdsOffset([start, end]))
    }
  }
}
