// The tables of an instrumented shader: its sites, and the lines that they are on.
import type { Site, SiteKind, SiteValue, SourceLine } from '../../ir/probe.ts'
import type { Reference } from '../check/tree.ts'
import type { Place, Position, SourceMap } from '../source.ts'

/** A minified shader is one line. */
const MAX_TEXT = 200

export class Sites {
  readonly list: Site[] = []
  readonly lines: SourceLine[] = []
  private readonly siteNumbers = new Map<string, number>()
  private readonly lineNumbers = new Map<string, number>()
  private readonly sources: SourceMap

  constructor(sources: SourceMap) {
    this.sources = sources
  }

  /** Whether the user wrote it, and not a host. */
  isOwn(at: Position): boolean {
    return !this.placeOf(at).file.generated
  }

  /** An output goes by the text's name for it: three makes `gl_FragColor` a macro for a name of its own. */
  spellingOf({ at, variable }: Reference): string {
    const macro = this.sources.expansionOf(at)
    return variable.storage === 'out' && macro?.body.length === 1 ? macro.name : variable.name
  }

  noteCode(at: Position): void {
    if (this.isOwn(at)) this.lines[this.lineOf(this.placeOf(at))].isCode = true
  }

  /** The copies that inlining and unrolling make of a site share its number. */
  numberOf(kind: SiteKind, at: Position, name: string, values: SiteValue[]): number {
    const place = this.placeOf(at)
    const site = { kind, line: this.lineOf(place), column: place.column, name, values }
    return intern(this.list, this.siteNumbers, JSON.stringify(site), () => site)
  }

  /** What a macro does is put down to the line that uses it. */
  private placeOf(at: Position): Place {
    return this.sources.locate(this.sources.useOf(at))
  }

  private lineOf(place: Place): number {
    const { file, line } = place
    return intern(this.lines, this.lineNumbers, `${file.name}:${line}`, () => ({
      file: file.name,
      line,
      text: this.sources.lineText(place).trim().slice(0, MAX_TEXT),
      isCode: false,
    }))
  }
}

function intern<Item>(items: Item[], numbers: Map<string, number>, key: string, make: () => Item): number {
  if (!numbers.has(key)) numbers.set(key, items.push(make()) - 1)
  return numbers.get(key)!
}
