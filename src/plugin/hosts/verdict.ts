// What a shader's host would say of it. The stage and the host are chosen once, from the evidence, and never by
// trying until one passes.
import { dirname } from 'node:path'
import type { Diagnostic } from '../../compiler/index.ts'
import type { AnalyzeOptions } from '../../compiler/options.ts'
import { scriptsAround } from '../programs/scripts.ts'
import { chooseStage, type StageChoice } from '../stage.ts'
import type { Project } from '../text/files.ts'
import { guessedHost, inOwnText, misspeltEntry, withEnding } from './advice.ts'
import { asWarning, bestAttempt, isError, isSamePlace, type Attempt } from './attempt.ts'
import { Branches } from './branches.ts'
import { isAboutAddedChunk } from './chunks.ts'
import { memoized, type Context, type Host, type Use } from './host.ts'
import { installedHost, knownHosts, none, recogniseHost, type Detection } from './index.ts'
import type { Outline } from './outline.ts'
import { findPackage } from './packages.ts'
import { checkSkipped } from './skipped.ts'
import { judgeName, type Leniency } from './undeclared.ts'

export interface Subject {
  /** The file's absolute path, and the name that the shader gets. */
  path: string
  name: string
  /** The host that an option or a pragma names. */
  host: string | undefined
}

interface Judgement {
  attempt: Attempt
  diagnostics: Diagnostic[]
}

export interface Verdict extends Judgement {
  outline: Outline
  /** The outline of the branches that the build takes. */
  live: Outline
  /** The faults of the other branches, as warnings. */
  checkSkipped(): Diagnostic[]
}

const IMPORTS_RUNTIME = /['"]unplugin-softshade(?:\/(?:runtime|functions|compute|native|threads)\b|['"])/

class Trial {
  private readonly isForScripts: boolean
  private readonly subject: Subject
  private readonly outline: Outline
  private readonly branches: Branches
  private readonly stage: StageChoice
  private readonly context: Context

  constructor(outline: Outline, subject: Subject, project: Project, use: Use | undefined) {
    const { settings } = project
    const defines = { ...settings.defines, ...use?.defines }
    this.isForScripts = !!(project.isForScripts || project.editor)
    this.subject = subject
    this.outline = outline
    this.branches = new Branches(this.outline)
    const live = this.branches.liveOutline(this.branches.taken(defines))
    this.stage = use?.stage ? { stage: use.stage } : chooseStage(subject.path, live)
    const find = memoized(
      (name) => findPackage(name, dirname(subject.path)) ?? findPackage(name, project.root),
    )
    const scripts = scriptsAround(subject.path, project)
    this.context = { stage: this.stage.stage, live, defines, settings, findPackage: find, use, scripts }
  }

  run(): Verdict {
    const { outline, context } = this
    const known = knownHosts(context.settings)
    const named = this.namedHost(known)
    const recognised = named ? { host: named } : recogniseHost(known, context)
    const { attempt, diagnostics } = recognised ? this.judgeIn(recognised) : this.judgeUnmarked(known)
    const marked = this.markGuessedStage(diagnostics, attempt.host)
    return {
      attempt,
      outline,
      live: context.live,
      diagnostics: [
        ...(attempt.analysis.chunk ? misspeltEntry(outline) : []),
        ...(named ? [] : guessedHost(attempt.host, outline)),
        ...marked.map((one) => (isError(one) ? inOwnText(one, attempt.host, outline) : one)),
      ],
      checkSkipped: () => this.checkSkipped(attempt),
    }
  }

  /** A script knows better than an option that covers many files, but not better than a host that the user has described. */
  private namedHost(known: Host[]): Host | undefined {
    const { host } = this.subject
    const { use, settings } = this.context
    const described = recogniseHost(known.slice(0, Object.keys(settings.hosts).length), this.context)?.host
      .name
    const isBinding = host === none.name || (!!host && host in settings.hosts)
    const name = isBinding || !use?.host ? host : (described ?? use.host)
    return known.find((one) => one.name === name)
  }

  /** A text that shows no host stands alone, unless it lacks what an installed one would give it. */
  private judgeUnmarked(known: Host[]): Judgement {
    const alone = this.attemptIn(none)
    const isMendable = (host: Host): boolean =>
      alone.diagnostics.some((one) => (isError(one) ? one.code !== 'limit' : host.mends?.includes(one.code)))
    const guess =
      !this.outline.hasVersion && alone.diagnostics.length > 0 && installedHost(known, this.context)
    if (!guess || !isMendable(guess.host)) return this.judge(alone, true)

    const hosted = this.judgeIn(guess, alone)
    if (!hosted.diagnostics.some(isError) || !this.mayRunCompiled()) return hosted
    // The compiled shader is what the app asks for, and may be all that it uses.
    const unhosted = this.judge(alone, true)
    if (unhosted.diagnostics.some(isError)) return hosted
    const doubts = hosted.diagnostics.filter(isError).map(asWarning)
    const others = unhosted.diagnostics.filter((one) => !doubts.some((doubt) => isSamePlace(doubt, one)))
    return { attempt: alone, diagnostics: [...others, ...doubts] }
  }

  private mayRunCompiled(): boolean {
    const { settings, scripts } = this.context
    return settings.defaultExport !== 'source' && (!this.isForScripts || scripts.contain(IMPORTS_RUNTIME))
  }

  /** `alone` is given where only an installed package speaks for the host. */
  private judgeIn({ host, reason }: Detection, alone?: Attempt): Judgement {
    const { attempt, diagnostics } = this.judge(this.attemptIn(host), !!alone)
    if (!reason || !diagnostics.some(isError)) return { attempt, diagnostics }
    alone ??= this.attemptIn(none)
    const ending = `the host is taken to be ${host.name}, because ${reason}; if it is not, set \`host\``
    const restsOnHost = (one: Diagnostic): boolean =>
      isError(one) &&
      (one.code === 'wrong-version' ||
        !alone.diagnostics.some((other) => isError(other) && isSamePlace(other, one)))
    return {
      attempt,
      diagnostics: diagnostics.map((one) => (restsOnHost(one) ? withEnding(one, ending) : one)),
    }
  }

  private optionsFor(host: Host, { stage, defines, settings, use } = this.context): AnalyzeOptions {
    return {
      stage,
      defines,
      filename: this.subject.name,
      missingPrecision: 'warning',
      chunk: use?.host && use.shows !== 'part' && !host.suppliesMain ? false : 'auto',
      deferNames: true,
      // Nothing can be put in front of `#version`, unless the app takes the text apart.
      runtimeDefines:
        this.subject.host !== none.name &&
        (host !== none || !this.outline.hasVersion || settings.defaultExport === 'source'),
    }
  }

  private attemptIn(host: Host, context = this.context): Attempt {
    return bestAttempt(host, this.outline, context, this.optionsFor(host, context))
  }

  /** Settles what each undeclared name is, and adds the host's advice. */
  private judge(attempt: Attempt, isGuess: boolean): Judgement {
    const { host, setup, options, analysis } = attempt
    const goesToApp = !isGuess || this.context.settings.defaultExport === 'source'
    const leniency: Leniency = {
      macros: !!options.runtimeDefines,
      functionMacros: goesToApp && !!host.takesFunctionMacros,
      mentionsHosts: !!host.package || (host === none && this.context.settings.defaultExport === 'source'),
      mayTakeOtherBranches: () => this.mayTakeOtherBranches(attempt),
    }
    const diagnostics: Diagnostic[] = []
    for (const one of attempt.diagnostics) {
      if (!isError(one) && isAboutAddedChunk(one, this.context.scripts)) continue
      const name = analysis.reporter.undeclared.find(({ diagnostic }) => diagnostic === one)
      const settled = name ? judgeName(name, host, this.context, leniency) : one
      // The user cannot mend a doubt about the host's own text.
      if (!settled || (!isError(settled) && /^<.*>$/.test(settled.file))) continue
      diagnostics.push(isError(settled) ? withEnding(settled, host.advise?.(settled, setup)) : settled)
    }
    return { attempt, diagnostics }
  }

  /** Whether the host, or some script, may define a macro that the text tests. */
  private mayTakeOtherBranches({ host, setup }: Attempt): boolean {
    const { use, scripts } = this.context
    const hasHostBranches = setup.tokens !== this.outline.tokens || /^#if/m.test(setup.prefix ?? '')
    if (use?.shows !== 'all' || hasHostBranches) return true
    for (const macro of this.branches.freeMacros()) {
      if (macro in use.defines) continue
      const isHosts = macro in (setup.defines ?? {}) || host.explain?.(macro, this.context)?.isSupplied
      if (isHosts || scripts.name(macro)) return true
    }
    return false
  }

  /** Says so of each error that the other stage would not have. */
  private markGuessedStage(diagnostics: Diagnostic[], host: Host): Diagnostic[] {
    const { stage, reason } = this.stage
    if (!reason || !diagnostics.some(isError)) return diagnostics
    const other = stage === 'vertex' ? 'fragment' : 'vertex'
    const otherwise = this.attemptIn(host, { ...this.context, stage: other })
    const ending = `the file is taken for a ${stage} shader, because ${reason}; if it is not, add \`#pragma shader_stage(${other})\``
    const restsOnStage = (one: Diagnostic): boolean =>
      isError(one) && !otherwise.diagnostics.some((error) => isError(error) && isSamePlace(error, one))
    return diagnostics.map((one) => (restsOnStage(one) ? withEnding(one, ending) : one))
  }

  private checkSkipped({ host, options, analysis }: Attempt): Diagnostic[] {
    const { outline, context } = this

    if (!analysis.program || analysis.chunk || this.subject.host === none.name) return []
    return checkSkipped(outline.tokens, this.branches, context, {
      defines: options.defines ?? {},
      version: options.defaultVersion,
      run: (more) => {
        const variant = bestAttempt(host, outline, context, this.optionsFor(host), more)
        return { diagnostics: variant.diagnostics, undeclared: variant.analysis.reporter.undeclared }
      },
    })
  }
}

/** With `use`, the verdict is on the shader as that script hands it over. */
export function reachVerdict(outline: Outline, subject: Subject, project: Project, use?: Use): Verdict {
  return new Trial(outline, subject, project, use).run()
}
