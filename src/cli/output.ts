// Where rendered frames go: files, which may be numbered, or standard output.
import { statSync } from 'node:fs'
import { basename, extname } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import type { Picture } from '../plugin/images.ts'
import { writeWhole } from '../plugin/output/write.ts'
import { isFile } from '../plugin/text/files.ts'
import { FORMATS, type FormatName } from './images.ts'

export interface OutputFlags {
  output?: string
  raw?: true
  floats?: true
  format?: FormatName
  quality?: number
  frames: number
  start: number
  total?: number
}

export interface Output {
  /** Missing for bare pixels. */
  format?: FormatName
  /** A frame's file. Missing for standard output. */
  pathOf?: (frame: number) => string
}

/** `%04d` or `%d`, and with `%%` its escape. The `%` of `100%done` and of `my%20docs` is plain text. */
const FRAME_NUMBER = /%(%?)(?:(0\d{1,2})d|d(?![a-zA-Z\d]))/g
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

const padded = (frame: number, digits: number): string => String(frame).padStart(digits, '0')

function fillIn(pattern: string, frame: number): string {
  return pattern.replace(FRAME_NUMBER, (text, escape, digits = 0) =>
    escape ? text.slice(1) : padded(frame, Number(digits)),
  )
}

function formatOf({ output = '-', format }: OutputFlags): FormatName {
  if (output === '-') return format ?? 'png'
  const named = (Object.keys(FORMATS) as FormatName[]).find((name) => FORMATS[name].extension.test(output))
  if (!named)
    throw new Error('--output must end in .png, .jpg or .webp, or be -; for video, pipe --raw to ffmpeg')
  if (format && format !== named) throw new Error(`--format is ${format}, but ${output} is named as ${named}`)
  return named
}

export function outputOf(shaderFile: string, flags: OutputFlags): Output {
  const { raw, output = raw && '-', frames, total = frames } = flags
  if (raw && (output !== '-' || flags.format))
    throw new Error('--raw writes bare pixels to standard output, so it takes no --output or --format')
  if (flags.floats && !raw) throw new Error('--floats is for --raw, as no image format here holds them')
  const format = raw ? undefined : formatOf(flags)
  if (flags.quality && (!format || format === 'png')) throw new Error('--quality is for JPEG and WebP')
  if (output === '-') {
    if (process.stdout.isTTY)
      throw new Error('standard output is a terminal; pipe it to a program, such as ffmpeg')
    return { format }
  }

  const defaultName = basename(shaderFile).replace(/(?:\.\w+)?(?:\.glsl)?$/, `.${format}`)
  const nameOf = (frame: number): string => (output ? fillIn(output, frame) : defaultName)
  if (total === 1 || nameOf(0) !== nameOf(1)) return { format, pathOf: nameOf }
  const extension = extname(`x${nameOf(0)}`)
  const stem = nameOf(0).slice(0, -extension.length)
  return { format, pathOf: (frame) => `${stem}-${padded(frame, 4)}${extension}` }
}

/** The same for every name of a file: through links, or in another case where the system ignores that. */
function identityOf(path: string): string {
  const { dev, ino } = statSync(path, { bigint: true })
  return `${dev}:${ino}`
}

/** Throws if any frame would replace one of the inputs. */
export function protectInputs(inputs: string[], { pathOf }: Output, { start, frames }: OutputFlags): void {
  const names = new Map(inputs.filter(isFile).map((path) => [identityOf(path), path]))
  for (let frame = start; pathOf && frame < start + frames; frame++) {
    const input = isFile(pathOf(frame)) && names.get(identityOf(pathOf(frame)))
    if (input) {
      const advice = 'name another file with --output, or pass --overwrite-input'
      throw new Error(`the picture would replace the input ${input}; ${advice}`)
    }
  }
}

/** Holds a signal back until the file is in place, so that not even a temporary one is left. */
async function save(path: string, bytes: Picture['data']): Promise<void> {
  let caught: NodeJS.Signals | undefined
  const hold = (signal: NodeJS.Signals): void => void (caught = signal)
  for (const signal of SIGNALS) process.on(signal, hold)
  try {
    writeWhole(path, bytes)
  } finally {
    // Signals are delivered between two turns of the event loop.
    await setImmediate()
    await setImmediate()
    for (const signal of SIGNALS) process.off(signal, hold)
    if (caught) process.kill(process.pid, caught)
  }
}

/** Resolves once the bytes have gone, and their array may be used again. A failure is the stream's to report. */
function pipe({ buffer, byteOffset, byteLength }: Picture['data']): Promise<void> {
  return new Promise((done) =>
    process.stdout.write(new Uint8Array(buffer, byteOffset, byteLength), () => done()),
  )
}

export function writeFrame({ pathOf }: Output, frame: number, bytes: Picture['data']): Promise<void> {
  return pathOf ? save(pathOf(frame), bytes) : pipe(bytes)
}
