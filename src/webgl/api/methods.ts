// Makes the methods that users call. Each converts its arguments, runs a call, and turns what that throws into a GL error.
import { GL } from '../constants.ts'
import { GLError } from '../errors.ts'
import { Wrapped } from '../objects/object.ts'
import type { State } from '../state.ts'
import { converterFor, type Converter } from './arguments.ts'

export type Call = (gl: State, ...args: any[]) => unknown

/**
 * The call, its signature, and what it gives after an error or once the context is lost, where that is not implied.
 * A signature has a word for each argument, such as `int` or `Buffer?`, or `int*4` for four. `|` divides overloads.
 */
export type Method = [call: Call, signature: string, failed?: unknown, lost?: unknown]

export type Methods = Record<string, Method>

/** For each count of arguments, the converters. A count that is missing has no overload. */
function overloadsOf(signature: string): Converter[][] {
  const overloads: Converter[][] = []
  for (const overload of signature.split('|')) {
    const words = overload.match(/\S+/g) ?? []
    const types = words.flatMap((word) =>
      Array<string>(Number(word.split('*')[1] ?? 1)).fill(word.split('*')[0]),
    )
    const converters = types.map((type) => converterFor(type.replace('=', '')))
    // An argument that ends in `=` may be left out, with all after it.
    types.forEach((type, i) => type.endsWith('=') && (overloads[i] = converters.slice(0, i)))
    overloads[types.length] = converters
  }
  return overloads
}

const impliedResult = (name: string): unknown =>
  /^(get|create|fence)/.test(name) ? null : name.startsWith('is') ? false : undefined

export function defineMethods(target: object, methods: Methods, stateOf: (owner: any) => State): void {
  for (const [name, method] of Object.entries(methods)) {
    const [call, signature] = method
    const failed = method.length > 2 ? method[2] : impliedResult(name)
    const lost = method.length > 3 ? method[3] : failed
    // A lost context still makes objects, which are of no use, so that programs need not test for null.
    const creates = /^(create|fence)/.test(name)
    let overloads: Converter[][] | undefined
    const { [name]: value } = {
      [name](this: unknown, ...args: unknown[]): unknown {
        const gl = stateOf(this)
        overloads ??= overloadsOf(signature)
        const converters = overloads[Math.min(args.length, overloads.length - 1)]
        if (!converters) throw new TypeError(`\`${name}\` cannot be called with ${args.length} argument(s).`)
        if (args.length > converters.length) args.length = converters.length
        for (let i = 0; i < converters.length; i++) args[i] = converters[i](args[i])
        if (gl.isLost && !creates) return lost
        try {
          const result = call(gl, ...args)
          return result instanceof Wrapped ? result.handle : result
        } catch (error) {
          handleFailure(gl, name, error)
          return failed
        }
      },
    }
    Object.defineProperty(target, name, { value, writable: true, enumerable: true, configurable: true })
  }
}

export function handleFailure(gl: State, name: string, error: unknown): void {
  if (error instanceof GLError) return gl.report(error.code, `${name}: ${error.reason}`)
  // These are for the caller, such as the refusal to read an image from another origin.
  if (error instanceof TypeError || Object.prototype.toString.call(error) === '[object DOMException]')
    throw error
  const isAllocation = /^(buffer|tex|renderbufferStorage)/.test(name)
  if (error instanceof RangeError && isAllocation) gl.report(GL.OUT_OF_MEMORY, `${name}: ${error.message}`)
  else gl.drawable.fail(error)
}
