// How the project's scripts use a shader file.
import { basename } from 'node:path'
import type { Use } from '../hosts/host.ts'
import type { Project } from '../text/files.ts'
import { readText, scriptsAround, type ScriptText } from './scripts.ts'
import { mayHaveShaders, sitesOf, type Site, type Text } from './sites.ts'
import { parseScript } from './syntax.ts'
import { Evaluator, type Part } from './values.ts'

export const STAGES = ['vertex', 'fragment'] as const
export type SiteStage = (typeof STAGES)[number]

/** The one file or inline shader that the text is, but for white space around it. */
export function soleBuiltPart({ parts }: Text): (Part & { kind: 'built' }) | undefined {
  const isBlank = (part: Part): boolean =>
    part.kind === 'typed' && !part.file.text.slice(part.start, part.end).trim()
  const [only, other] = parts.filter((part) => !isBlank(part))
  return only?.kind === 'built' && !other ? only : undefined
}

function hasVersion300({ parts, isEdited }: Text): boolean | undefined {
  const texts = parts.map((part) => {
    if (part.kind === 'hole') return part.text
    const stretch = part.kind === 'typed' ? part : part.inline
    return stretch
      ? stretch.file.text.slice(stretch.start, stretch.end)
      : part.kind === 'built'
        ? readText(part.path)
        : undefined
  })
  if (texts.some((text) => text && /^[^/\n]*#version 300 es/m.test(text))) return true
  return isEdited || texts.some((text) => text === undefined || text.includes('#include')) ? undefined : false
}

/** `isWhole` says whether the text that is judged is all that the library gets. */
export function useAt(site: Site, stage: SiteStage, isWhole: boolean): Use {
  const { library, settings, fragment } = site
  const host = library === 'ogl' || library === 'regl' ? 'none' : library
  const use: Use = {
    ...settings,
    host,
    stage,
    shows: isWhole && !site[stage]?.isEdited ? settings.shows : 'part',
  }
  if (library === 'pixi') use.isModern = fragment && hasVersion300(fragment)
  return use
}

/** For as long as no script changes. */
const found = new WeakMap<ScriptText, { among: ScriptText[]; sites: Promise<Site[]> }>()

function sitesIn(one: ScriptText, all: ScriptText[], project: Project): Promise<Site[]> {
  const known = found.get(one)
  if (known && known.among.length === all.length && known.among.every((script, at) => script === all[at]))
    return known.sites
  const sites = parseScript(one.path, one.text, project.root).then((script) =>
    script ? sitesOf(script, new Evaluator(project)) : [],
  )
  found.set(one, { among: all, sites })
  return sites
}

const mayHave = new WeakMap<ScriptText, boolean>()

export async function usesOf(path: string, project: Project): Promise<Use[]> {
  const all = scriptsAround(path, project).all()
  if (!all.some(({ text }) => text.includes(basename(path)))) return []
  const uses = new Map<string, Use>()
  for (const script of all) {
    if (!mayHave.has(script))
      mayHave.set(script, mayHaveShaders(script.text) && !script.path.endsWith('.html'))
    for (const site of mayHave.get(script) ? await sitesIn(script, all, project) : []) {
      for (const stage of STAGES) {
        const text = site[stage]
        if (!text?.parts.some((part) => part.kind === 'built' && part.path === path && !part.inline)) continue
        const use = useAt(site, stage, !!soleBuiltPart(text))
        uses.set(JSON.stringify(use), use)
      }
    }
  }
  // An object that goes to unknown code is most often on its way to one of the calls that are known.
  const known = [...uses.values()].filter(({ host }) => host)
  return known.length ? known : [...uses.values()]
}
