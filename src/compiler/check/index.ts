// A syntax tree to a typed one, with every rule of the language checked on the way.
import type { Reporter } from '../diagnostic.ts'
import type * as Syntax from '../parse/syntax.ts'
import type { Preprocessed } from '../preprocess/index.ts'
import { nearest } from '../spelling.ts'
import { declareBlock } from './blocks.ts'
import { Context, type Settings } from './context.ts'
import { checkCallGraph, declareFunction } from './functions.ts'
import { requalify } from './ports.ts'
import { readQualifiers } from './qualifiers.ts'
import { setDefaultPrecision } from './specifiers.ts'
import { countInputVertices, finishStage, setStageLayout } from './stage.ts'
import { checkStatements, excuse } from './statements.ts'
import type { Func, Program } from './tree.ts'
import { UNKNOWN } from './types.ts'
import { declareVariables } from './variables.ts'

function checkGlobal(c: Context, node: Syntax.Statement): unknown {
  c.missing = undefined
  switch (node.kind) {
    case 'function':
      return declareFunction(c, node)
    case 'variables':
      return declareVariables(c, node, undefined)
    case 'precision':
      return setDefaultPrecision(c, node)
    case 'interface':
      return declareBlock(c, node)
    case 'broken':
      return excuse(c, node)
    case 'qualifiers': {
      const q = readQualifiers(c, node.qualifiers)
      return node.names.length > 0 ? requalify(c, node, q) : setStageLayout(c, q, node.at)
    }
  }
}

/** Checks a chunk that is meant for the inside of a function, and so may be inside a loop too. */
function checkSnippet(c: Context, items: Syntax.Statement[]): void {
  const func: Func = {
    name: 'main',
    at: 0,
    parameters: [],
    returns: UNKNOWN,
    body: [],
    callSites: [],
    callees: [],
    callCount: 0,
    incomplete: undefined,
  }
  c.body = { func, loops: 1, switches: 0, hasReturn: false }
  checkStatements(c, items, [], true)
}

function checkEntryPoint(c: Context, start: number): void {
  const { main, functions } = c.program
  if (main) return finishStage(c, main.at)
  const near = nearest(
    'main',
    functions.map(({ name }) => name),
  )
  const message = `the shader has no \`void main()\`${near ? `; should \`${near}\` be it?` : ''}`
  if (!c.input.doubts.length || !c.input.skippedNames.has('main'))
    c.error('bad-main', message, functions.find(({ name }) => name === near)?.at ?? start)
}

/** The program is only sound if the reporter has no errors, and can only be lowered if it is not `unrunnable`. */
export function check(
  items: Syntax.Statement[],
  input: Preprocessed,
  settings: Settings,
  reporter: Reporter,
  isSnippet = false,
): Program {
  const c = new Context(input, settings, reporter)
  const { stage, isChunk } = settings
  const start = input.tokens[0].at
  c.items = items
  if (stage === 'geometry' || isChunk) c.inputVertices = countInputVertices(items)
  if (
    (stage === 'geometry' || stage === 'compute') &&
    !isChunk &&
    !c.require(stage, `a ${stage} shader`, start)
  )
    return c.program
  if (isSnippet) checkSnippet(c, items)
  else for (const item of items) checkGlobal(c, item)
  checkCallGraph(c)
  if (!isChunk && !c.sawBroken && !input.hasGap) checkEntryPoint(c, start)
  return c.program
}
