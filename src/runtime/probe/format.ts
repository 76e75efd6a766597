// The probes' findings as text.
import type { LineCount, PictureProbe } from './picture.ts'
import type { PixelProbe } from './pixel.ts'
import type { Fault, Frame, Step } from './steps.ts'
import type { Data, Value } from './values.ts'

const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`
const placeOf = ({ file, line }: { file: string; line: number }): string => `${file}:${line}`

/** With the fewest digits that tell a float from its neighbours. An integer keeps all of its own. */
function formatNumber(value: number): string {
  if (Object.is(value, -0)) return '-0'
  const mayBeInteger = Number.isInteger(value) && Math.abs(value) < 2 ** 32
  for (let digits = 1; digits <= 9 && !mayBeInteger; digits++) {
    const short = Number(value.toPrecision(digits))
    if (Math.fround(short) === value) return String(short)
  }
  return String(value)
}

function formatData(data: Data): string {
  if (typeof data !== 'object') return typeof data === 'number' ? formatNumber(data) : String(data)
  if (Array.isArray(data)) return `(${data.map(formatData).join(', ')})`
  const members = Object.entries(data).map(([name, member]) => `${name}: ${formatData(member)}`)
  return `(${members.join(', ')})`
}

function formatValue({ type, value }: Value): string {
  if (value === undefined) return `<${type}>`
  return (typeof value === 'object' ? type : '') + formatData(value)
}

const formatNamed = (value: Value): string => `${value.name} = ${formatValue(value)}`

function formatOperation({
  operation,
  operands,
  result,
}: Pick<Fault, 'operation' | 'operands' | 'result'>): string {
  const args = operands?.map(formatValue)
  if (!args) return `${operation} = ${formatValue(result)}`
  const expression = /^\w/.test(operation) ? `${operation}(${args.join(', ')})` : args.join(` ${operation} `)
  return `${expression} = ${formatValue(result)}`
}

/** One line, without its place and without the steps inside it. */
export function formatStep(step: Step): string {
  switch (step.kind) {
    case 'set':
      return formatNamed(step)
    case 'if':
    case 'switch':
      return `${step.kind} (${formatValue(step)})`
    case 'call':
      return `${step.name}(${step.arguments.map(formatNamed).join(', ')})`
    case 'loop':
      return `loop of ${counted(step.count, 'round')}`
    case 'fault':
      return `makes ${step.made}: ${formatOperation(step)}`
    default:
      return step.result ? `${step.kind} ${formatValue(step.result)}` : step.kind
  }
}

type Row = [place: string, text: string]

function addRows(rows: Row[], steps: Step[], indent: string, depth: number): Row[] {
  for (const step of steps) {
    const place = placeOf(step)
    const result = step.kind === 'call' && step.result ? ` -> ${formatValue(step.result)}` : ''
    rows.push([place, indent + formatStep(step) + result])
    if (step.kind === 'call' && depth) addRows(rows, step.steps, `${indent}  `, depth - 1)
    if (step.kind !== 'loop') continue
    step.rounds.forEach(({ round, steps: inner }, i) => {
      const skipped = round - (step.rounds[i - 1]?.round ?? 0) - 1
      if (skipped) rows.push([place, `${indent}  ... ${counted(skipped, 'round')} left out`])
      rows.push([place, `${indent}  round ${round}`])
      addRows(rows, inner, `${indent}    `, depth)
    })
  }
  return rows
}

/** A heading over two columns, or nothing if there are no rows. */
function section(heading: string, rows: Row[]): string[] {
  const width = rows.reduce((most, [place]) => Math.max(most, place.length), 0)
  const lines = rows.map(([place, text]) => `  ${place.padEnd(width)}  ${text}`)
  return rows.length ? [`${heading}\n${lines.join('\n')}`] : []
}

function formatFrame(frame: Frame): string {
  return 'round' in frame
    ? `in round ${frame.round} of the loop at ${placeOf(frame)}`
    : `in ${frame.function}, from ${placeOf(frame)}`
}

function formatFault(fault: Fault): string {
  const { made, line, column, text, within } = fault
  const head = `First ${made}: ${placeOf(fault)}:${column}: ${formatOperation(fault)}`
  return [head, `${line} | ${text}`, ...within.map(formatFrame)].join('\n  ')
}

function formatOutcome({ outcome, color, bytes }: PixelProbe): string {
  if (outcome === 'endless') return 'a loop did not end, here or in another pixel of the 2x2 quad'
  return outcome === 'discarded' ? outcome : `vec4${formatData(color!)}, drawn as ${bytes!.join(' ')}`
}

const formatUnset = (names: string[]): string[] =>
  names.length ? [`Not given, so read as zero: ${names.join(', ')}`] : []

/** What became of the pixel, and its first faults. */
export function formatVerdict(probed: PixelProbe): string {
  const { pixel, fragCoord, firstNaN, firstInfinity, unset, isCut, outcome, endsWithin } = probed
  const faults = [firstInfinity, firstNaN].flatMap((fault) => (fault ? formatFault(fault) : []))
  return [
    `Pixel ${pixel.join(',')} (gl_FragCoord ${fragCoord.join(', ')}): ${formatOutcome(probed)}`,
    ...(outcome === 'drawn' ? [] : endsWithin.map((frame) => `  ${formatFrame(frame)}`)),
    ...(isCut ? ['The pixel took too many steps to keep: only the first of them were looked at.'] : []),
    ...formatUnset(unset),
    ...(faults.length ? faults : ['No NaN or infinity was made.']),
  ].join('\n')
}

/** `depth` is how many levels of calls are opened. The verdict comes last, where a terminal leaves it in view. */
export function formatProbe(probed: PixelProbe, { depth = Infinity }: { depth?: number } = {}): string {
  const reads = probed.reads.map((read): Row => [placeOf(read), formatNamed(read)])
  const steps = addRows([], probed.steps, '', depth)
  return [...section('Reads', reads), ...section('Steps', steps), formatVerdict(probed)].join('\n\n')
}

export function formatPicture({
  width,
  height,
  nans,
  infinities,
  ran,
  neverRan,
  unset,
}: PictureProbe): string {
  const rowOf = (one: LineCount): Row => [
    `${placeOf(one)}  ${counted(one.pixels, 'pixel')}, such as ${one.example.join(',')}`,
    one.text,
  ]
  const idle = neverRan.map((one): Row => [placeOf(one), one.text])
  const summary =
    `Of ${counted(ran.length + neverRan.length, 'line')} at ${width}x${height}, ` +
    `${nans.length} made NaNs, ${infinities.length} made infinities and ${neverRan.length} never ran.`
  return [
    ...section('Never ran', idle),
    ...section('Made infinities', infinities.map(rowOf)),
    ...section('Made NaNs', nans.map(rowOf)),
    [...formatUnset(unset), summary].join('\n'),
  ].join('\n\n')
}
