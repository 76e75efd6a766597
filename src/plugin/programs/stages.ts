// Checks one stage as a script hands it over: a file under the script's settings, or a text that the script puts together.
import { basename, dirname, join } from 'node:path'
import type { Diagnostic } from '../../compiler/index.ts'
import { buildShader, type Build } from '../build.ts'
import { beyondCompiler } from '../hosts/advice.ts'
import { asWarning, isError, isSamePlace } from '../hosts/attempt.ts'
import type { Use } from '../hosts/host.ts'
import { hostInOptions } from '../hosts/index.ts'
import { outlineOf, type Outline } from '../hosts/outline.ts'
import { reachVerdict, type Subject, type Verdict } from '../hosts/verdict.ts'
import type { Settings } from '../options.ts'
import type { Project } from '../text/files.ts'
import { diagnosticAt, textOf } from '../text/tokens.ts'
import { buildForCheck } from './builds.ts'
import { compose } from './compose.ts'
import { plainFaults } from './partial.ts'
import { scriptsAround } from './scripts.ts'
import { summarise, type Summary } from './summary.ts'
import { allowForLaterSettings, soleBuiltPart } from './uses.ts'
import { isWhole, type Part, type Text } from './values.ts'

export interface CheckedStage {
  /** Those that the builds of its files have not reported. */
  diagnostics: Diagnostic[]
  /** Missing after an error, and where too little of the text is known. */
  summary?: Summary
  /** The file's, if it is one. */
  name?: string
}

const UNCHECKED: CheckedStage = { diagnostics: [] }

/** WGSL, or text that some other tool goes over before a GPU gets it. */
function isForAnotherTool({ tokens, directives, words }: Outline): boolean {
  if (words.has('fn') && /\bfn\s+\w+\s*\(/.test(textOf(tokens.filter(({ kind }) => kind !== 'comment'))))
    return true
  return directives.some(
    ({ name, words: [first] }) => (name === 'include' && first?.text !== '<') || first?.text === 'glslify',
  )
}

/** The compiler's own bounds say nothing of what a GPU takes. */
function isBeyondCompiler({ diagnostics, attempt }: Verdict): boolean {
  const isBound = ({ code }: Diagnostic): boolean => code === 'limit' || code === 'not-supported'
  return (
    diagnostics.some(isBound) ||
    !!beyondCompiler({ diagnostics: diagnostics.filter(isError), host: attempt.host })
  )
}

/** The plugin trims a file, but a template's first line break reaches WebGL. */
function lateVersion({ tokens, directives }: Outline): Diagnostic[] {
  const version = directives.find(({ name, words }) => name === 'version' && words[0]?.text !== '100')
  if (!version || !/[\r\n]/.test(textOf(tokens.slice(0, version.from)))) return []
  const message = '`#version` must be on the first line, so put it right after the opening quote'
  return [diagnosticAt(tokens[version.from], 'error', { code: 'bad-version', message })]
}

/** Whether the file's own build has guessed just what the script says, and found nothing. */
function isBuiltAs({ compiled, diagnostics }: Build, use: Use): boolean {
  const { usedAs, summary, host } = compiled!
  if (!usedAs || diagnostics.length || use.vertexColors) return false
  const isSameMaterial = usedAs.material === use.material && usedAs.isModern === use.isModern
  return isSameMaterial && host.name === use.host && summary?.stage === use.stage
}

function withoutKnown(diagnostics: Diagnostic[], builds: Iterable<Build>): Diagnostic[] {
  const known = [...builds].flatMap((build) => build.diagnostics)
  return diagnostics.filter((one) => isError(one) || !known.some((other) => isSamePlace(other, one)))
}

const summaryOf = (verdict: Verdict): Summary | undefined =>
  verdict.diagnostics.some(isError) ? undefined : summarise(verdict)

export class StageChecker {
  /** The shader files that it has built, with their includes. */
  readonly read = new Set<string>()
  private readonly scriptPath: string
  private readonly project: Project

  constructor(scriptPath: string, project: Project) {
    this.scriptPath = scriptPath
    this.project = project
  }

  /** `name` is what the script calls the text, which helps to tell its stage. */
  async check(text: Text, use: Use, name = 'template'): Promise<CheckedStage> {
    const builds = new Map<Part, Build>()
    for (const part of text.parts) {
      if (part.kind !== 'built') continue
      const build = await this.build(part)
      // A file that has failed, or stays text, has had its own module's word on that.
      if (!build?.compiled || build.failed) return UNCHECKED
      builds.set(part, build)
    }
    const sole = soleBuiltPart(text)
    if (sole) {
      const checked = this.checkFile(builds.get(sole)!, use)
      return { ...checked, name: sole.inline ? undefined : builds.get(sole)!.compiled!.subject.name }
    }
    // The user's own host already describes what the script puts around such a file.
    const isDescribed = ({ compiled }: Build): boolean => compiled!.host.name in this.project.settings.hosts
    if ((text.isEdited && builds.size) || [...builds.values()].some(isDescribed)) return UNCHECKED
    return this.checkComposed(text, builds, use, name)
  }

  private async build({ path, inline }: Part & { kind: 'built' }): Promise<Build | undefined> {
    const build = inline
      ? await buildShader(inline.file.text, path, this.projectWith({ defaultExport: 'source' }), inline)
      : await buildForCheck(path, this.project)
    for (const file of [path, ...(build?.dependencies.read ?? [])]) this.read.add(file)
    return build
  }

  private projectWith(settings: Partial<Settings>): Project {
    return { ...this.project, settings: { ...this.project.settings, ...settings } }
  }

  /** Other scripts are only read if there is a fault that they might mend. */
  private judge(outline: Outline, subject: Subject, project: Project, use: Use): Verdict {
    const verdict = reachVerdict(outline, subject, project, use)
    if (!verdict.diagnostics.length) return verdict
    const looser = allowForLaterSettings(use, scriptsAround(this.scriptPath, project))
    return looser === use ? verdict : reachVerdict(outline, subject, project, looser)
  }

  private checkFile(build: Build, use: Use): CheckedStage {
    const { summary, subject, defines, tokens } = build.compiled!
    if (!Object.keys(use.defines).length && (!use.host || isBuiltAs(build, use))) {
      return { diagnostics: [], summary: summary?.stage === use.stage ? summary : undefined }
    }
    const verdict = this.judge(outlineOf(tokens()), subject, this.projectWith({ defines }), use)
    const found = withoutKnown(verdict.diagnostics, [build])
    const isSure = use.host && use.shows !== 'part'
    return { diagnostics: isSure ? found : found.filter(isError).map(asWarning), summary: summaryOf(verdict) }
  }

  private showToEditor({ attempt }: Verdict, { parts }: Text): void {
    const compiled = { ...attempt, chunk: attempt.analysis.chunk, wholePrefix: attempt.setup.wholePrefix }
    for (const part of parts) {
      if (part.kind === 'typed') this.project.editor?.onCompiled(compiled, part.file, part.start, part.end)
    }
  }

  /** The `host` option is about files. Of the user's own hosts, only one that just adds chunks can be meant for a template. */
  private hostForTemplate(use: Use): string | undefined {
    const { settings, root } = this.project
    const name = hostInOptions(settings, this.scriptPath, root)
    if (name === undefined || name === 'none') return undefined
    const described = settings.hosts[name]
    const fits =
      !described ||
      (!described.prefix && !described.suffix && described.extends === (use.host ?? described.extends))
    return fits ? name : undefined
  }

  private checkComposed(text: Text, builds: Map<Part, Build>, use: Use, name: string): CheckedStage {
    const tokens = compose(text.parts, (part) => builds.get(part)!.compiled!.tokens())
    const outline = outlineOf(tokens)
    if (!tokens.length || isForAnotherTool(outline)) return UNCHECKED
    const subject = {
      path: join(dirname(this.scriptPath), `${name}.glsl`),
      name: basename(this.scriptPath),
      host: this.hostForTemplate(use),
    }
    // The plugin's `defines` only reach the files that it builds.
    const project = this.projectWith({ defaultExport: 'source', ...(!builds.size && { defines: {} }) })
    // Code that is not known may put anything around the text.
    const isSure = !!use.host && use.shows !== 'part'
    const verdict = this.judge(outline, subject, project, isSure ? use : { ...use, shows: 'part' })
    this.showToEditor(verdict, text)
    if (isBeyondCompiler(verdict)) return UNCHECKED

    const found = [
      ...(isSure ? verdict.diagnostics : plainFaults(verdict, text)),
      ...(isSure && use.host === 'none' && text.parts[0].kind === 'typed' ? lateVersion(outline) : []),
      ...(isWhole(text) ? verdict.checkSkipped() : []),
    ]
    return { diagnostics: withoutKnown(found, builds.values()), summary: summaryOf(verdict) }
  }
}
