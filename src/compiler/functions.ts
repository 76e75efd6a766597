// Compiles each function of a chunk into a module of its own, for JavaScript to call.
import { walk, type Program as Ir } from '../ir/ir.ts'
import type { Overload, ShaderFunction, Signature } from '../ir/module.ts'
import * as Op from '../ir/opcodes.ts'
import { analyze } from './analyze.ts'
import type { Func, Program } from './check/tree.ts'
import { CompileError, type Diagnostic } from './diagnostic.ts'
import { lower } from './lower/index.ts'
import type { CompileOptions } from './options.ts'
import { reflect } from './reflect/index.ts'
import { layOut, type FullLayout } from './reflect/place.ts'
import { valueTypeOf } from './reflect/value-type.ts'
import type { Piece } from './source.ts'

export interface FunctionOptions extends Omit<CompileOptions, 'chunk'> {
  /** Picks functions by their name and the file that defines them. By default, all but `main`. */
  only?: (name: string, file: string) => boolean
}

export interface FunctionsResult {
  /** In order of definition. Empty when any diagnostic is an error. */
  functions: ShaderFunction[]
  diagnostics: Diagnostic[]
}

export function compileFunctions(input: string | Piece[], options: FunctionOptions = {}): FunctionsResult {
  const { program, reporter } = analyze(input, { ...options, chunk: true })
  const layout = program && reporter.attempt(() => layOut(program))
  const functions = new Map<string, ShaderFunction>()
  for (const func of layout ? program.functions : []) {
    const { name, at } = func
    const { file } = program!.sources.locate(program!.sources.useOf(at))
    if (name === 'main' || options.only?.(name, file.name) === false) continue
    if (!functions.has(name)) functions.set(name, { name, overloads: [] })
    const outcome = compileOverload(program!, layout!, func, options)
    if (typeof outcome === 'string') functions.get(name)!.unrunnable ??= outcome
    else functions.get(name)!.overloads.push(outcome)
  }
  return { functions: [...functions.values()], diagnostics: reporter.sorted() }
}

/** Gives the reason if the function cannot run on its own. */
function compileOverload(
  program: Program,
  layout: FullLayout,
  func: Func,
  { optimize }: FunctionOptions,
): Overload | string {
  if (func.incomplete) return func.incomplete
  const opaque = func.parameters.find(({ type }) => type.opaques)
  if (opaque)
    return `its parameter \`${opaque.name}\` is a \`${opaque.type.name}\`, which is not a plain value`
  try {
    const { code, format, used, ir } = lower(program, layout, { optimize, entry: func })
    const { version, uniforms, uniformBytes, blocks } = reflect({ ...program, main: undefined }, layout, used)
    return (
      needOfStage(ir) ?? {
        format,
        name: func.name,
        code,
        reflection: {
          stage: 'compute',
          version,
          uniforms,
          uniformBytes,
          blocks,
          inputs: [],
          outputs: [],
          builtins: {},
        },
        signature: signatureOf(func),
      }
    )
  } catch (error) {
    if (error instanceof CompileError) return error.message
    throw error
  }
}

const STAGE_OPS: Record<number, string> = {
  [Op.Shuffle]: 'takes derivatives, which only fragments have',
  [Op.Discard]: 'uses `discard`, which only fragments can',
  [Op.Barrier]: 'waits at a barrier, which only a work group can',
  [Op.Emit]: 'emits vertices, which only a geometry shader can',
  [Op.EndPrimitive]: 'ends primitives, which only a geometry shader can',
}

function needOfStage({ functions }: Ir): string | undefined {
  let need: string | undefined
  for (const body of functions) walk(body, ({ op }) => (need ??= STAGE_OPS[op]))
  return need && `it ${need}`
}

function signatureOf({ parameters, returns }: Func): Signature {
  return {
    parameters: parameters.map(({ name, direction = 'in', type }) => ({
      name,
      direction,
      type: valueTypeOf(type),
    })),
    returns: valueTypeOf(returns),
  }
}
