// Finds the outputs that transform feedback is to capture.
import type { Port, Reflection } from '../../ir/module.ts'
import { scalarsOf } from '../../kernels/draw/varyings.ts'
import { GL } from '../constants.ts'
import { LIMITS } from '../limits.ts'
import { LinkError, splitSubscript } from './variables.ts'

const BUILT_IN: Record<string, string> = { gl_Position: 'vec4', gl_PointSize: 'float' }

/** A port for each name, which may be that of one element of an array. */
export function findCaptured({ outputs, builtins }: Reflection, names: string[], mode: number): Port[] {
  const ports = names.map((name): Port => {
    if (Object.hasOwn(BUILT_IN, name))
      return { name, type: BUILT_IN[name], size: 1, used: true, location: 0, slot: builtins[name] }
    const [stem, element] = splitSubscript(name)
    const port = outputs.find((output) => output.name === stem)
    if (!port || (element !== undefined && !(port.array && element < port.size)))
      throw new LinkError(`the vertex shader has no output \`${name}\` to capture`)
    if (names.filter((other) => other === name || other === stem).length > 1)
      throw new LinkError(`\`${name}\` is captured twice`)
    return element === undefined
      ? port
      : { ...port, name, size: 1, slot: port.slot + (element * scalarsOf(port)) / port.size }
  })
  const scalars = ports.map(scalarsOf)
  const fits =
    mode === GL.SEPARATE_ATTRIBS
      ? scalars.every((count) => count <= 4)
      : scalars.reduce((sum, count) => sum + count, 0) <= LIMITS.interleavedComponents
  if (!fits) throw new LinkError('the captured outputs have too many components')
  return ports
}

/** For each buffer, the bytes that a vertex takes in it. */
export function captureStrides(ports: Port[], mode: number): number[] {
  const bytes = ports.map((port) => 4 * scalarsOf(port))
  return mode === GL.SEPARATE_ATTRIBS || !ports.length ? bytes : [bytes.reduce((sum, more) => sum + more)]
}
