// How the project's scripts use a shader file.
import { basename } from 'node:path'
import type { Use } from '../hosts/host.ts'
import type { Project } from '../text/files.ts'
import { Evaluator } from './evaluate.ts'
import { readText, scriptsAround, setsDefine, type Scripts, type ScriptText } from './scripts.ts'
import { mayHaveShaders, sitesOf, type Site } from './sites.ts'
import { parseScript } from './syntax.ts'
import { MAY_BE_REPLACED, type Part, type Text } from './values.ts'

export const STAGES = ['vertex', 'fragment'] as const
export type SiteStage = (typeof STAGES)[number]

/** The one part that the text is, but for white space around it. */
function solePart({ parts }: Text): Part | undefined {
  const isBlank = (part: Part): boolean =>
    part.kind === 'typed' && !part.file.text.slice(part.start, part.end).trim()
  const [only, other] = parts.filter((part) => !isBlank(part))
  return other ? undefined : only
}

/** The one file or inline shader that the text is. */
export function soleBuiltPart(text: Text): (Part & { kind: 'built' }) | undefined {
  const part = solePart(text)
  return part?.kind === 'built' ? part : undefined
}

/** Whether the part is that file, as the plugin builds it or as `?raw` gives it. */
function isFileAt(part: Part, path: string): boolean {
  return part.kind === 'built' ? part.path === path && !part.inline : part.file.path === path
}

function hasVersion300({ parts, isEdited, doubt }: Text): boolean | undefined {
  if (doubt) return undefined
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

/** The site with its texts marked as edited or as doubtful, if some script may change or replace them. */
export function allowForLaterEdits(site: Site, scripts: Scripts): Site {
  const [isEdited, isReplaced] = [site.editedBy, site.replacedBy].map(
    (pattern) => !!pattern && (pattern.test(site.place.file.text) || scripts.contain(pattern)),
  )
  if (!isEdited && !isReplaced) return site
  const marks = isEdited ? { isEdited } : { doubt: MAY_BE_REPLACED }
  const [vertex, fragment] = STAGES.map((stage) => site[stage] && { ...site[stage], ...marks })
  return { ...site, vertex, fragment, uniforms: site.uniforms && { ...site.uniforms, isOpen: true } }
}

/** A material's settings can be changed once it is made, from any script or as a component's props. */
export function allowForLaterSettings(use: Use, scripts: Scripts): Use {
  const isSet = (property: string): boolean => scripts.contain(new RegExp(`\\b${property}\\b(?!['"]?\\s*:)`))
  const changes: Partial<Use> = {}
  if (use.vertexColors === false && isSet('vertexColors')) changes.vertexColors = undefined
  if (use.material && use.isModern === false && isSet('glslVersion')) changes.isModern = undefined
  const replaced = Object.keys(use.defines).filter((name) => setsDefine(name, scripts))
  if (replaced.length) {
    changes.defines = Object.fromEntries(
      Object.entries(use.defines).filter(([name]) => !replaced.includes(name)),
    )
    changes.openDefines = [...use.openDefines, ...replaced]
    if (use.shows === 'all') changes.shows = 'text'
  }
  return Object.keys(changes).length ? { ...use, ...changes } : use
}

/** For as long as no script changes. */
const found = new WeakMap<ScriptText, { among: ScriptText[]; sites: Promise<Site[]> }>()

function sitesIn(one: ScriptText, all: ScriptText[], project: Project): Promise<Site[]> {
  const known = found.get(one)
  if (known && known.among.length === all.length && known.among.every((script, at) => script === all[at]))
    return known.sites
  const script = parseScript(one.path, one.text, project.root)
  const sites = script ? sitesOf(script, new Evaluator(project)) : Promise.resolve([])
  found.set(one, { among: all, sites })
  return sites
}

const mayHave = new WeakMap<ScriptText, boolean>()

export async function usesOf(path: string, project: Project): Promise<Use[]> {
  const scripts = scriptsAround(path, project)
  const all = scripts.all()
  if (!all.some(({ text }) => text.includes(basename(path)))) return []
  const uses = new Map<string, Use>()
  for (const script of all) {
    if (!mayHave.has(script))
      mayHave.set(script, mayHaveShaders(script.text) && !script.path.endsWith('.html'))
    for (const site of mayHave.get(script) ? await sitesIn(script, all, project) : []) {
      for (const stage of STAGES) {
        const text = site[stage]
        if (!text?.parts.some((part) => isFileAt(part, path))) continue
        const written = useAt(allowForLaterEdits(site, scripts), stage, !!solePart(text))
        const use = allowForLaterSettings(written, scripts)
        uses.set(JSON.stringify(use), use)
      }
    }
  }
  // An object that goes to unknown code is most often on its way to one of the calls that are known.
  const known = [...uses.values()].filter(({ host }) => host)
  return known.length ? known : [...uses.values()]
}
