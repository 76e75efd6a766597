// What goes wrong between a vertex shader and a fragment shader.
import type { Diagnostic } from '../../compiler/index.ts'
import { nearest } from '../../compiler/spelling.ts'
import { withEnding } from '../hosts/advice.ts'
import { diagnosticAt } from '../text/tokens.ts'
import type { Declaration, Summary } from './summary.ts'

/** How much is known of a pair. What rests on anything else is a warning, or is not reported. */
export interface Pairing {
  /** How messages call the vertex shader. */
  vertexName: string
  /** A script pairs the two, and nothing edits their texts. */
  isCertain: boolean
  /** The library is known, and so are the defaults that it gives. */
  knowsHost: boolean
  /** No define can be given that the check has not seen. */
  knowsDefines: boolean
  /** The end of every message. */
  ending?: string
}

export function faultAt(
  { file, start, name }: Pick<Declaration, 'file' | 'start' | 'name'>,
  isError: boolean,
  code: string,
  message: string,
  other?: Declaration,
): Diagnostic {
  const diagnostic = diagnosticAt({ file, start }, isError ? 'error' : 'warning', {
    code,
    message,
    length: name.length,
  })
  if (!other || other.file.generated) return diagnostic
  const { file: otherFile, line, column } = faultAt(other, false, code, '')
  return {
    ...diagnostic,
    notes: [
      { message: `\`${other.name}\` is declared at`, file: otherFile, line, column },
      ...diagnostic.notes,
    ],
  }
}

const isOwn = ({ file }: Declaration): boolean => !file.generated

function isNeverWritten(output: Declaration, vertex: Summary): boolean {
  return isOwn(output) && !output.isWritten && vertex.isComplete && !vertex.isHidden(output.name)
}

/** For a vertex shader whose fragment shader is not known. Its includes may declare varyings for other shaders too. */
export function unwrittenOutputs(vertex: Summary): Diagnostic[] {
  return vertex.outputs
    .filter((output) => isNeverWritten(output, vertex) && !output.file.includedFrom)
    .map((output) =>
      faultAt(output, false, 'varying-unwritten', `\`${output.name}\` is declared and never written`),
    )
}

/** Whether the two declarations of the name that were checked are those that will be linked. */
function isSureOf(
  name: string,
  vertex: Summary,
  fragment: Summary,
  { isCertain, knowsDefines }: Pairing,
): boolean {
  return isCertain && (knowsDefines || !(vertex.isHidden(name) || fragment.isHidden(name)))
}

function checkVarying(
  input: Declaration,
  vertex: Summary,
  fragment: Summary,
  pairing: Pairing,
): Diagnostic | undefined {
  const { name, type } = input
  const { vertexName, isCertain, knowsHost, knowsDefines } = pairing
  const output = vertex.outputs.find((one) => one.name === name)
  if (!output) {
    if (!input.isUsed || !isOwn(input) || !vertex.isComplete) return undefined
    if (vertex.isHidden(name)) {
      const message = `${vertexName} only declares \`${name}\` in a branch that the material's defines do not turn on`
      return knowsDefines ? faultAt(input, false, 'varying-missing', message) : undefined
    }
    const spare = vertex.outputs.filter(
      (one) => isOwn(one) && !fragment.inputs.some((other) => other.name === one.name),
    )
    const near =
      nearest(
        name,
        spare.map((one) => one.name),
      ) ?? spare.find((one) => one.name.toLowerCase() === name.toLowerCase())?.name
    // A base material has varyings of its own, and unknown code may add some.
    const isWhole =
      (knowsHost && vertex.host !== 'three-csm') ||
      !!near ||
      (vertex.host === 'three' && fragment.host !== 'three-csm')
    const isSure = isCertain && isWhole && (knowsDefines || fragment.isAlwaysUsed(name))
    const message = `\`${name}\` is read here, but ${vertexName} does not declare it${near ? `; did you mean \`${near}\`?` : ''}`
    return faultAt(
      input,
      isSure,
      'varying-missing',
      message,
      spare.find((one) => one.name === near),
    )
  }

  const [here, there] = isOwn(input) ? [input, output] : [output, input]
  const differs = (inFragment: string, inVertex: string): Diagnostic =>
    faultAt(
      here,
      isSureOf(name, vertex, fragment, pairing),
      'varying-mismatch',
      `\`${name}\` is ${inFragment} in the fragment shader, but ${inVertex} in ${vertexName}`,
      there,
    )
  if (type && output.type && type !== output.type) return differs(`\`${type}\``, `\`${output.type}\``)
  if (input.isFlat !== output.isFlat)
    return input.isFlat ? differs('`flat`', 'not') : differs('not `flat`', 'is')
  if (!input.isUsed || !isNeverWritten(output, vertex)) return undefined
  return faultAt(
    output,
    false,
    'varying-unwritten',
    `\`${name}\` is never written, but the fragment shader reads it`,
    input,
  )
}

function checkUniform(
  uniform: Declaration,
  vertex: Summary,
  fragment: Summary,
  pairing: Pairing,
): Diagnostic | undefined {
  const { name, type, precision } = uniform
  const { vertexName, knowsHost } = pairing
  const other = vertex.uniforms.find((one) => one.name === name)
  if (!other || (!isOwn(uniform) && !isOwn(other))) return undefined
  const [here, there] = isOwn(uniform) ? [uniform, other] : [other, uniform]
  if (type && other.type && type !== other.type) {
    const message = `the uniform \`${name}\` is \`${type}\` in the fragment shader, but \`${other.type}\` in ${vertexName}`
    return faultAt(here, isSureOf(name, vertex, fragment, pairing), 'uniform-mismatch', message, there)
  }
  // Hosts differ in the precisions that they give to integers and samplers.
  const counts = uniform.isUsed && other.isUsed && (knowsHost || uniform.isFloat)
  if (!counts || !precision || !other.precision || precision === other.precision) return undefined
  const message = `the uniform \`${name}\` is \`${precision}\` in the fragment shader, but \`${other.precision}\` in ${vertexName}; declare it \`highp\` in both`
  return faultAt(
    here,
    knowsHost && isSureOf(name, vertex, fragment, pairing),
    'uniform-mismatch',
    message,
    there,
  )
}

export function checkLink(vertex: Summary, fragment: Summary, pairing: Pairing): Diagnostic[] {
  return [
    ...fragment.inputs.map((input) => checkVarying(input, vertex, fragment, pairing)),
    ...fragment.uniforms.map((uniform) => checkUniform(uniform, vertex, fragment, pairing)),
  ].flatMap((fault) => (fault ? withEnding(fault, pairing.ending) : []))
}
