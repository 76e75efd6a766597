// The state of one run of the checker.
import type { Block, Stage } from '../../ir/module.ts'
import type { Remark, Reporter } from '../diagnostic.ts'
import { requirementOf, type Dialect, type Feature } from '../dialect.ts'
import type { AnalyzeOptions } from '../options.ts'
import type * as Syntax from '../parse/syntax.ts'
import type { Preprocessed } from '../preprocess/index.ts'
import type { Position } from '../source.ts'
import { faulty } from './nodes.ts'
import type { Signature } from './overloads.ts'
import { Scopes, type Entry } from './scope.ts'
import type { Expression, Func, Program, Variable } from './tree.ts'
import type { Member, Type } from './types.ts'
import { warnWebGL } from './webgl.ts'

/** Lets an editor look into the checker's scopes while they are open. */
export interface Observer {
  /** Called before the expression is checked. */
  expression?(c: Context, node: Syntax.Expression): void
  /** The entry's type and variable are filled in afterwards. */
  declaration?(entry: Entry): void
  member?(member: Member, at: Position): void
}

export interface Settings extends Pick<
  AnalyzeOptions,
  'missingPrecision' | 'runtimeDefines' | 'deferNames' | 'webgl'
> {
  stage: Stage
  isChunk: boolean
  observer?: Observer
}

/** The function whose body is being checked. */
export interface Body {
  func: Func
  loops: number
  switches: number
  hasReturn: boolean
}

export class Context {
  readonly input: Preprocessed
  readonly settings: Settings
  readonly reporter: Reporter
  readonly dialect: Dialect
  readonly has: Dialect['has']
  readonly program: Program
  readonly scopes = new Scopes()
  readonly signatures: Signature[] = []
  /** The built-in variables that the text has named. */
  readonly builtins = new Map<string, Variable>()
  /** Undeclared names that need no error, or no second one. */
  readonly excused = new Set<string>()
  readonly blockNames = new Set<string>()
  readonly blockDefaults: Record<'uniform' | 'buffer', { packing: Block['layout']; rowMajor: boolean }> = {
    uniform: { packing: 'shared', rowMajor: false },
    buffer: { packing: 'shared', rowMajor: false },
  }
  /** The next free offset in each binding of atomic counters. */
  readonly counterOffsets = new Map<number, number>()
  /** Desktop arrays without a size, which grow to hold each constant index. */
  readonly growing = new Set<Type>()
  /** What `layout(...) in;` and `layout(...) out;` have said. */
  readonly stageLayout = new Map<string, string | number>()
  /** In GLSL ES 1.00, the counters of the loops so far. */
  readonly loopCounters = new Set<Variable>()
  /** How many vertices a geometry shader takes. */
  inputVertices = 0
  /** The whole text, for advice on a name that is used above its declaration. */
  items: Syntax.Statement[] = []
  body: Body | undefined
  /** The first name that the current declaration needs from an includer or a host. */
  missing: string | undefined
  /** Set once some text did not parse, so that what seems absent may not be. */
  sawBroken = false
  hasWriteonly = false
  constantScalars = 0

  constructor(input: Preprocessed, settings: Settings, reporter: Reporter) {
    this.input = input
    this.settings = settings
    this.reporter = reporter
    this.dialect = input.dialect
    this.has = input.dialect.has
    // WebGL has no other packing.
    if (reporter.isStrict) this.blockDefaults.uniform.packing = 'std140'
    this.program = {
      stage: settings.stage,
      version: input.dialect.version,
      es: input.dialect.es,
      extensions: input.dialect.enabled,
      globals: [],
      functions: [],
      main: undefined,
      earlyFragmentTests: false,
      invariantAll: input.invariantAll,
      workGroupSize: undefined,
      geometry: undefined,
      sources: reporter.sources,
    }
  }

  /** Returns a stand-in for the expression that had the fault. */
  error(code: string, message: string, at: Position, remarks?: Remark[]): Expression {
    this.reporter.error(code, message, at, remarks)
    return faulty(at)
  }

  /** Reports that `what` is not in this version, unless it is. */
  require(feature: Feature, what: string, at: Position): boolean {
    if (!this.has[feature])
      this.error('wrong-version', `${what} needs ${requirementOf(feature, this.dialect)}`, at)
    return this.has[feature]
  }

  /** A chunk could end up in any stage. */
  mayBe(stage: Stage): boolean {
    return this.settings.stage === stage || this.settings.isChunk
  }

  /** Finds a name for use, which makes the user need whatever its declaration needs. */
  use(name: string): Entry | undefined {
    const entry = this.scopes.find(name)
    if (entry !== undefined && entry.missing !== undefined) this.missing ??= entry.missing
    return entry
  }

  checkName(name: string, at: Position): void {
    if (name.startsWith('gl_'))
      this.error(
        'reserved-name',
        `names that start with \`gl_\` are reserved, so \`${name}\` cannot be declared`,
        at,
      )
    else if (/__|^_?webgl_|^image[12]D(Array)?Shadow$/.test(name)) warnWebGL(this, `the name \`${name}\``, at)
  }

  declare(kind: Entry['kind'], name: string, at: Position): Entry {
    this.checkName(name, at)
    const entry = this.scopes.add(kind, name, at)
    const { hidden } = entry
    if (hidden?.level === entry.level) {
      this.error('redeclared', `\`${name}\` is already declared in this scope`, at, [
        { message: 'first declared at', at: hidden.at },
      ])
    }
    entry.missing = this.missing
    this.settings.observer?.declaration?.(entry)
    return entry
  }
}
