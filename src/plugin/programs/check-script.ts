// Checks the programs that a script makes, and the GLSL that it has in templates.
import { basename, dirname, join } from 'node:path'
import type * as Js from '@babel/types'
import type { Diagnostic } from '../../compiler/index.ts'
import { buildShader, type Build } from '../build.ts'
import { asWarning, isError, isSamePlace } from '../hosts/attempt.ts'
import type { Use } from '../hosts/host.ts'
import { hostInOptions } from '../hosts/index.ts'
import { reachVerdict, type Verdict } from '../hosts/verdict.ts'
import { matcher } from '../options.ts'
import type { Project } from '../text/files.ts'
import { diagnosticAt, directivesOf, textOf, type Token } from '../text/tokens.ts'
import { buildForCheck } from './builds.ts'
import { compose } from './compose.ts'
import { checkLink, faultAt } from './link.ts'
import { plainFaults } from './partial.ts'
import { isOwnScript, refreshScript, scriptsAround } from './scripts.ts'
import { mayHaveShaders, sitesOf, type Site, type Text } from './sites.ts'
import { summarise } from './summary.ts'
import { lastNameOf, parseScript, type Script } from './syntax.ts'
import { checkUniforms, type Stage } from './uniforms.ts'
import { soleBuiltPart, useAt, type SiteStage } from './uses.ts'
import { Evaluator, type Part } from './values.ts'

type BuiltPart = Part & { kind: 'built' }

export interface ScriptCheck {
  diagnostics: Diagnostic[]
  /** The shaders and the other scripts that it read. */
  read: Set<string>
}

interface CheckedStage extends Stage {
  name: string
  /** Nothing is added to the text, or changed in it. */
  isWhole: boolean
}

/** Text that some other tool goes over before a GPU gets it. */
const isForAnotherTool = (tokens: Token[]): boolean =>
  directivesOf(tokens).some(
    ({ name, words }) => (name === 'include' && words[0]?.text !== '<') || words[0]?.text === 'glslify',
  )

/** The plugin trims a file, but a template's first line break reaches WebGL. */
function lateVersion(tokens: Token[]): Diagnostic[] {
  const version = directivesOf(tokens).find(
    ({ name, words }) => name === 'version' && words[0]?.text !== '100',
  )
  if (!version || !/[\r\n]/.test(textOf(tokens.slice(0, version.from)))) return []
  const message = '`#version` must be on the first line, so put it right after the opening quote'
  return [diagnosticAt(tokens[version.from], 'error', { code: 'bad-version', message })]
}

/** Whether the file's own build has guessed just what the script says, and found nothing. */
function isBuiltAs({ compiled, diagnostics }: Build, use: Use): boolean {
  const { usedAs, summary, host } = compiled!
  const isSameMaterial = !!usedAs && usedAs.material === use.material && usedAs.isModern === use.isModern
  return (
    isSameMaterial &&
    host.name === use.host &&
    summary?.stage === use.stage &&
    !use.vertexColors &&
    !diagnostics.length
  )
}

class ScriptChecker {
  readonly diagnostics: Diagnostic[] = []
  readonly evaluator: Evaluator
  private readonly script: Script
  private readonly project: Project
  /** Where the literals start that have been checked as a part of some text. */
  private readonly checked = new Set<number>()

  constructor(script: Script, project: Project) {
    this.script = script
    this.project = project
    this.evaluator = new Evaluator(project)
  }

  async run(): Promise<void> {
    for (const site of await sitesOf(this.script, this.evaluator)) await this.checkSite(site)
    // A template may be a part of a later one, which tells more about it.
    for (const node of this.script.nodes.toReversed()) {
      if (node.type === 'TemplateLiteral' && !this.checked.has(node.start! + 1))
        await this.checkTemplate(node)
    }
  }

  private report(diagnostics: Diagnostic[]): void {
    for (const one of diagnostics) {
      const index = this.diagnostics.findIndex(
        (old) =>
          isSamePlace(old, one) &&
          (old.message === one.message || (old.code === one.code && !one.code.startsWith('uniform'))),
      )
      if (index < 0) this.diagnostics.push(one)
      else if (isError(one)) this.diagnostics[index] = one
    }
  }

  private async build({ path, inline }: BuiltPart): Promise<Build | undefined> {
    const { project } = this
    const asText = { ...project, settings: { ...project.settings, defaultExport: 'source' } } as const
    const build = inline
      ? await buildShader(inline.file.text, path, asText, inline)
      : await buildForCheck(path, project)
    for (const file of [path, ...(build?.dependencies.read ?? [])]) this.evaluator.read.add(file)
    return build
  }

  /** The builds of the text's files, unless one has failed or stays text: its own module has the word on that. */
  private async buildsOf({ parts }: Text): Promise<Map<Part, Build> | undefined> {
    const builds = new Map<Part, Build>()
    for (const part of parts) {
      if (part.kind === 'typed' && part.file === this.script.file) this.checked.add(part.start)
      if (part.kind !== 'built') continue
      const build = await this.build(part)
      if (!build?.compiled || build.failed) return undefined
      builds.set(part, build)
    }
    return builds
  }

  /** `name` helps to tell the stage. The plugin's `defines` only reach the files that it builds. */
  private async judgeText(
    text: Text,
    builds: Map<Part, Build>,
    use: Use,
    name = 'template',
  ): Promise<Verdict | undefined> {
    const { path } = this.script.file
    const { settings, root } = this.project
    const tokens = compose(text.parts, (part) => builds.get(part)!.compiled!.outline.tokens)
    if (!tokens.length || isForAnotherTool(tokens)) return undefined
    const [first] = builds.values()
    const host = first?.compiled!.subject.host ?? hostInOptions(settings, path, root)
    const own = { ...settings, defaultExport: 'source', defines: first ? settings.defines : {} } as const
    const subject = { path: join(dirname(path), `${name}.glsl`), name: basename(path), host }
    const verdict = await reachVerdict(tokens, subject, { ...this.project, settings: own }, use)
    const { analysis, setup } = verdict.attempt
    const compiled = { ...verdict.attempt, chunk: analysis.chunk, wholePrefix: setup.wholePrefix }
    for (const part of text.parts)
      if (part.kind === 'typed') this.project.editor?.onCompiled(compiled, part.file, part.start, part.end)
    return verdict
  }

  private async checkFile(build: Build, site: Site, use: Use): Promise<Stage | undefined> {
    const { summary, subject, defines, outline } = build.compiled!
    const addsNothing = !Object.keys(use.defines).length && (!site.library || isBuiltAs(build, use))
    if (addsNothing)
      return summary?.stage === use.stage ? { summary: summary!, words: outline.words } : undefined
    const verdict = await reachVerdict(
      outline.tokens,
      subject,
      { ...this.project, settings: { ...this.project.settings, defines } },
      use,
    )
    const isNew = (one: Diagnostic): boolean =>
      isError(one) || !build.diagnostics.some((old) => isSamePlace(old, one))
    const found = verdict.diagnostics.filter(isNew)
    this.report(
      (site.library && use.shows !== 'part' ? found : found.filter(isError).map(asWarning)).map((one) =>
        this.withSite(one, site),
      ),
    )
    return stageOf(verdict)
  }

  private async checkStage(site: Site, stage: SiteStage): Promise<CheckedStage | undefined> {
    const text = site[stage]
    const builds = text && (await this.buildsOf(text))
    if (!builds) return undefined
    const isWhole =
      !text.isEdited && !text.parts.some((part) => part.kind === 'hole' && part.text === undefined)
    const use = useAt(site, stage, isWhole)
    const sole = soleBuiltPart(text)
    const unnamed =
      text.parts[0]?.kind === 'typed' && !text.parts[0].hasEscapes
        ? text.parts[0].file.name
        : 'the vertex shader'
    if (sole) {
      const build = builds.get(sole)!
      const checked = await this.checkFile(build, site, use)
      return checked && { ...checked, isWhole, name: sole.inline ? unnamed : build.compiled!.subject.name }
    }
    if (text.isEdited && builds.size) return undefined

    // Code that is not known may put anything around the text.
    const verdict = await this.judgeText(text, builds, site.library ? use : { ...use, shows: 'part' })
    if (!verdict) return undefined
    const isSure = isWhole && !!site.library
    const found = isSure ? verdict.diagnostics : plainFaults(verdict, text)
    if (isSure && use.host === 'none' && text.parts[0].kind === 'typed')
      found.push(...lateVersion(verdict.outline.tokens))
    const old = [...builds.values()].flatMap(({ diagnostics }) => diagnostics)
    const skipped = isWhole ? await verdict.checkSkipped() : []
    this.report(
      [...found, ...skipped]
        .filter((one) => isError(one) || !old.some((other) => isSamePlace(other, one)))
        .map((one) => this.withSite(one, site)),
    )
    const checked = stageOf(verdict)
    return checked && { ...checked, isWhole, name: unnamed }
  }

  /** A fault in another file says which use of that file meets it. */
  private withSite(diagnostic: Diagnostic, { place }: Site): Diagnostic {
    const { file, line, column } = diagnosticAt(place, 'warning', { code: '', message: '' })
    if (diagnostic.file === file) return diagnostic
    return { ...diagnostic, notes: [...diagnostic.notes, { message: 'as used at', file, line, column }] }
  }

  private async checkSite(site: Site): Promise<void> {
    const vertex = await this.checkStage(site, 'vertex')
    const fragment = await this.checkStage(site, 'fragment')
    const stages = [vertex, fragment].filter((one) => !!one)
    if (vertex && fragment) {
      const isCertain = vertex.isWhole && fragment.isWhole
      const known = { ...vertex.summary, isComplete: vertex.summary.isComplete && vertex.isWhole }
      const pairing = {
        vertexName: vertex.name,
        isCertain,
        knowsHost: !!site.library,
        knowsDefines: site.settings.shows === 'all',
      }
      this.report(checkLink(known, fragment.summary, pairing).map((one) => this.withSite(one, site)))
      const versions = [vertex, fragment].map(({ summary }) => summary.version)
      if (isCertain && vertex.summary.host === 'none' && site.library && versions[0] !== versions[1]) {
        const message = `the vertex shader is GLSL ${versions[0]} and the fragment shader ${versions[1]}, but WebGL only links stages of one version`
        this.report([faultAt({ ...site.place, name: ' ' }, true, 'version-mismatch', message)])
      }
    }
    const isWhole = stages.length === Number(!site.lacksVertex) + 1 && stages.every((one) => one.isWhole)
    this.report(checkUniforms(site, stages, isWhole, scriptsAround(this.script.file.path, this.project)))
  }

  /** A template that is marked as GLSL, and whose way to a library is not known. */
  private async checkTemplate(node: Js.TemplateLiteral): Promise<void> {
    const { script } = this
    let parent = script.parentOf(node)
    const tagged = parent?.type === 'TaggedTemplateExpression' ? parent : undefined
    const isMarked = /\/\*\s*glsl\s*\*\/\s*$/i.test(
      script.file.text.slice(Math.max(node.start! - 64, 0), node.start!),
    )
    if (tagged ? lastNameOf(tagged.tag) !== 'glsl' : !isMarked) return
    const text = await this.evaluator.evaluate(tagged ?? node, script)
    if (text.kind !== 'text' || soleBuiltPart(text)) return
    if (tagged) parent = script.parentOf(tagged)
    const holder =
      parent?.type === 'VariableDeclarator'
        ? parent.id
        : parent?.type === 'ObjectProperty'
          ? parent.key
          : undefined
    const name = (holder && lastNameOf(holder)) ?? basename(script.file.path)
    const builds = await this.buildsOf(text)
    const verdict =
      builds &&
      (await this.judgeText(
        text,
        builds,
        { shows: 'part', defines: {}, openDefines: [] },
        name.replace(/[^\w-]/g, '_'),
      ))
    if (verdict) this.report([...plainFaults(verdict, text), ...(await verdict.checkSkipped())])
  }
}

function stageOf(verdict: Verdict): Stage | undefined {
  const summary = verdict.diagnostics.some(isError) ? undefined : summarise(verdict)
  return summary && { summary, words: verdict.outline.words }
}

export function isCheckable(text: string, path: string, { settings, root }: Project): boolean {
  return mayHaveShaders(text) && isOwnScript(path, text, root) && !matcher(settings.unchecked, root)(path)
}

export async function checkScript(
  text: string,
  path: string,
  project: Project,
): Promise<ScriptCheck | undefined> {
  const script = isCheckable(text, path, project) && (await parseScript(path, text, project.root))
  if (!script) return undefined
  refreshScript(path)
  const checker = new ScriptChecker(script, project)
  await checker.run()
  checker.evaluator.read.delete(path)
  return { diagnostics: checker.diagnostics, read: checker.evaluator.read }
}
