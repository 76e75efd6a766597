// Checks the programs that a script makes, and the GLSL that it has in templates.
import { basename } from 'node:path'
import type * as Js from '@babel/types'
import type { Diagnostic } from '../../compiler/index.ts'
import { withEnding } from '../hosts/advice.ts'
import { asWarning, isError, isSamePlace } from '../hosts/attempt.ts'
import { matcher } from '../options.ts'
import type { Project } from '../text/files.ts'
import { diagnosticAt } from '../text/tokens.ts'
import { checkDefines } from './defines.ts'
import { Evaluator } from './evaluate.ts'
import { checkLink } from './link.ts'
import { isOwnScript, refreshScript, scriptsAround, type Scripts } from './scripts.ts'
import { mayHaveShaders, sitesOf, type Site } from './sites.ts'
import { StageChecker, type CheckedStage } from './stages.ts'
import { lastNameOf, parseScript, type Script } from './syntax.ts'
import { checkUniforms } from './uniforms.ts'
import { allowForLaterEdits, soleBuiltPart, useAt, type SiteStage } from './uses.ts'
import { isWhole, type Text } from './values.ts'

export interface ScriptCheck {
  diagnostics: Diagnostic[]
  /** The shaders and the other scripts that it read. */
  read: Set<string>
}

/** A fault in another file says which use of that file meets it. */
function withSite(diagnostic: Diagnostic, { place }: Site): Diagnostic {
  if (diagnostic.file === place.file.name) return diagnostic
  const { file, line, column } = diagnosticAt(place, 'warning', { code: '', message: '' })
  return { ...diagnostic, notes: [...diagnostic.notes, { message: 'as used at', file, line, column }] }
}

/** The host is not sure to meet the faults of a text that it may not get. */
function withDoubt(diagnostics: Diagnostic[], doubt: string | undefined): Diagnostic[] {
  return doubt ? diagnostics.map((one) => withEnding(asWarning(one), doubt)) : diagnostics
}

function linkFaults(site: Site, vertex: CheckedStage, fragment: CheckedStage): Diagnostic[] {
  if (!vertex.summary || !fragment.summary) return []
  const { host } = useAt(site, 'vertex', true)
  const [first] = site.vertex!.parts
  const isFromFile = first.kind === 'typed' && !first.hasEscapes
  const pairing = {
    vertexName: vertex.name ?? (isFromFile ? first.file.name : 'the vertex shader'),
    isCertain: isWhole(site.vertex!) && isWhole(site.fragment!),
    // An option or a pragma may have named another.
    knowsHost: vertex.summary.host === host && fragment.summary.host === host,
    knowsDefines: site.settings.shows === 'all',
  }
  const isComplete = vertex.summary.isComplete && isWhole(site.vertex!)
  const faults = checkLink({ ...vertex.summary, isComplete }, fragment.summary, pairing)

  const versions = [vertex.summary.version, fragment.summary.version]
  if (pairing.isCertain && pairing.knowsHost && host === 'none' && versions[0] !== versions[1]) {
    const message = `the vertex shader is GLSL ${versions[0]} and the fragment shader ${versions[1]}, but WebGL only links stages of one version`
    faults.push(diagnosticAt(site.place, 'error', { code: 'version-mismatch', message }))
  }
  return withDoubt(faults, site.vertex!.doubt ?? site.fragment!.doubt)
}

/** The template with its tag, if a comment or the tag says that it is GLSL. */
function markedTemplate(node: Js.TemplateLiteral, script: Script): Js.Node | undefined {
  const parent = script.parentOf(node)
  if (parent?.type === 'TaggedTemplateExpression')
    return lastNameOf(parent.tag) === 'glsl' ? parent : undefined
  const before = script.file.text.slice(Math.max(node.start! - 64, 0), node.start!)
  return /\/\*\s*glsl\s*\*\/\s*$/i.test(before) ? node : undefined
}

class ScriptChecker {
  private readonly diagnostics: Diagnostic[] = []
  private readonly script: Script
  private readonly scripts: Scripts
  private readonly evaluator: Evaluator
  private readonly stages: StageChecker
  /** Where the literals start that have been checked as a part of some text. */
  private readonly checked = new Set<number>()

  constructor(script: Script, project: Project) {
    this.script = script
    this.scripts = scriptsAround(script.file.path, project)
    this.evaluator = new Evaluator(project)
    this.stages = new StageChecker(script.file.path, project)
  }

  async run(): Promise<ScriptCheck> {
    for (const site of await sitesOf(this.script, this.evaluator)) await this.checkSite(site)
    // A template may be a part of a later one, which tells more about it.
    for (const node of this.script.nodes.toReversed()) {
      if (node.type === 'TemplateLiteral' && !this.checked.has(node.start! + 1))
        await this.checkTemplate(node)
    }
    const read = new Set([...this.evaluator.read, ...this.stages.read])
    read.delete(this.script.file.path)
    return { diagnostics: this.diagnostics, read }
  }

  /** Several sites may meet one fault, of which the gravest view is kept. */
  private report(diagnostics: Diagnostic[]): void {
    for (const one of diagnostics) {
      const isRepeat = (old: Diagnostic): boolean =>
        isSamePlace(old, one) &&
        (one.code === 'uniform-unset' ? old.message === one.message : old.code === one.code)
      const index = this.diagnostics.findIndex(isRepeat)
      if (index < 0) this.diagnostics.push(one)
      else if (isError(one)) this.diagnostics[index] = one
    }
  }

  private noteChecked({ parts }: Text): void {
    for (const part of parts)
      if (part.kind === 'typed' && part.file === this.script.file) this.checked.add(part.start)
  }

  private async checkStage(site: Site, stage: SiteStage): Promise<CheckedStage> {
    const text = site[stage]
    if (!text) return { diagnostics: [] }
    this.noteChecked(text)
    const checked = await this.stages.check(text, useAt(site, stage, isWhole(text)))
    return { ...checked, diagnostics: withDoubt(checked.diagnostics, text.doubt) }
  }

  private async faultsAt(site: Site): Promise<Diagnostic[]> {
    const vertex = await this.checkStage(site, 'vertex')
    const fragment = await this.checkStage(site, 'fragment')
    const faults = [...vertex.diagnostics, ...fragment.diagnostics, ...linkFaults(site, vertex, fragment)]

    const knowsVertex = site.lacksVertex || (!!vertex.summary && isWhole(site.vertex!))
    const knowsAll = knowsVertex && !!fragment.summary && isWhole(site.fragment!)
    const summaries = [vertex.summary, fragment.summary].filter((summary) => !!summary)
    return [
      ...faults.map((one) => withSite(one, site)),
      ...checkUniforms(site, summaries, knowsAll, this.scripts),
      ...(knowsAll ? checkDefines(site, summaries, this.scripts) : []),
    ]
  }

  /** Other scripts are only read if there is a fault that they might mend. */
  private async checkSite(site: Site): Promise<void> {
    const faults = await this.faultsAt(site)
    const edited = faults.length ? allowForLaterEdits(site, this.scripts) : site
    this.report(edited === site ? faults : await this.faultsAt(edited))
  }

  /** For a template whose way to a library is not known. */
  private async checkTemplate(node: Js.TemplateLiteral): Promise<void> {
    const { script } = this
    const marked = markedTemplate(node, script)
    const text = marked && (await this.evaluator.evaluate(marked, script))
    if (text?.kind !== 'text' || soleBuiltPart(text)) return
    this.noteChecked(text)
    const name = (script.holderOf(marked!) ?? basename(script.file.path)).replace(/[^\w-]/g, '_')
    this.report(
      (await this.stages.check(text, { shows: 'part', defines: {}, openDefines: [] }, name)).diagnostics,
    )
  }
}

export function isCheckable(text: string, path: string, { settings, root }: Project): boolean {
  // A bundler also asks for a component's script alone, under the component's path, when that has been checked.
  const isExcerpt = /\.(?:vue|svelte|astro)$/.test(path) && !/<script\b|^---/m.test(text)
  return (
    isOwnScript(path, text, root) &&
    mayHaveShaders(text) &&
    !isExcerpt &&
    !matcher(settings.unchecked, root)(path)
  )
}

export async function checkScript(
  text: string,
  path: string,
  project: Project,
): Promise<ScriptCheck | undefined> {
  const script = isCheckable(text, path, project) && parseScript(path, text, project.root)
  if (!script) return undefined
  refreshScript(path)
  return new ScriptChecker(script, project).run()
}
