// The lines that VS Code's Shader Toy extension adds to GLSL: `#iChannel0 "self"`, `#iUniform` and their kin.
// As there, they count wherever they stand, even under `#if 0`.
import type { Diagnostic } from '../../compiler/index.ts'
import type { ChannelSampling } from '../../ir/passes.ts'
import { diagnosticAt, type Directive, type Token } from '../text/tokens.ts'
import { numbersIn } from './defaults.ts'
import type { Outline } from './outline.ts'

export interface ChannelLines {
  /** `self`, a file or an address, and the `#` of the line that names it. */
  source?: { path: string; at: Token }
  sampling: ChannelSampling
  isCube: boolean
}

export interface ToyDirectives {
  channels: Map<number, ChannelLines>
  /** By name: the declarations of `#iUniform`, and their values. */
  uniforms: Map<string, string>
  defaults: Map<string, number[]>
  hasKeyboard: boolean
  /** The entry point is `mainImage`, however that comes to be defined. */
  isStrict: boolean
  faults: Diagnostic[]
}

export const isToyDirective = ({ name }: Directive): boolean =>
  /^(?:iChannel\d|iUniform|iKeyboard|iFirstPersonControls|StrictCompatibility)$/.test(name)

const FILTERS = { Nearest: 'nearest', Linear: 'linear' } as const
const SETTINGS: Record<
  string,
  { field: keyof ChannelSampling | 'isCube'; values: Record<string, string | boolean> }
> = {
  MagFilter: { field: 'magFilter', values: FILTERS },
  MinFilter: {
    field: 'minFilter',
    values: {
      ...FILTERS,
      NearestMipMapNearest: 'nearest-mipmap-nearest',
      NearestMipMapLinear: 'nearest-mipmap-linear',
      LinearMipMapNearest: 'linear-mipmap-nearest',
      LinearMipMapLinear: 'linear-mipmap-linear',
    },
  },
  WrapMode: {
    field: 'wrap',
    values: { Repeat: 'repeat', Clamp: 'clamp-to-edge', Mirror: 'mirrored-repeat' },
  },
  Type: { field: 'isCube', values: { Texture2D: false, CubeMap: true } },
}

/** The line as it was typed. Its tokens will not do, as the `//` of `file://` starts a comment. */
function lineAt({ file, start }: Token): string {
  const line = /[^\r\n]*/y
  line.lastIndex = start
  return line.exec(file.text)![0].trimEnd()
}

/** Gives what is wrong with the line, if anything is. */
function readChannel(at: Token, channel: ChannelLines): string | undefined {
  const [, setting, ...spellings] = /^#\s*\w+\s*(?:::\s*(\w+)\s*)?(?:"([^"]+)"|'([^']+)'|([^\s"']+))?/.exec(
    lineAt(at),
  )!
  const value = spellings.find(Boolean)
  if (!setting) {
    if (!value) return 'expected "self", or a path such as "file://noise.png"'
    channel.source = { path: value, at }
    return undefined
  }
  if (!Object.hasOwn(SETTINGS, setting))
    return `expected one of ${Object.keys(SETTINGS).join(', ')} after \`::\``
  const { field, values } = SETTINGS[setting]
  if (!value || !Object.hasOwn(values, value))
    return `${setting} must be one of "${Object.keys(values).join('", "')}"`
  Object.assign(field === 'isCube' ? channel : channel.sampling, { [field]: values[value] })
  return undefined
}

/** Without a value of its own, a uniform starts at the low end of its range. */
function readUniform(at: Token, { uniforms, defaults }: ToyDirectives): string | undefined {
  const form = /^#\s*\w+\s+(float|int|i?vec[234]|color3)\s+(\w+)\s*(?:=(.*)|in\s*\{\s*(\w+\s*\(.*?\)|[^,]*))/
  const [, type, name, value, low] = form.exec(lineAt(at)) ?? []
  const numbers = type && numbersIn(value ?? low)
  if (!numbers) return 'expected a type, a name and a value, as in `#iUniform float speed = 1.0`'
  uniforms.set(name, `uniform ${type.replace('color', 'vec')} ${name};\n`)
  defaults.set(name, numbers)
  return undefined
}

export function readToyDirectives({ tokens, directives }: Outline): ToyDirectives {
  const own = directives.filter(isToyDirective)
  const read: ToyDirectives = {
    channels: new Map(),
    uniforms: new Map(),
    defaults: new Map(),
    hasKeyboard: own.some(({ name }) => name === 'iKeyboard'),
    isStrict: own.some(({ name }) => name === 'StrictCompatibility'),
    faults: [],
  }
  function channelAt(index: number): ChannelLines {
    const sampling: ChannelSampling = { minFilter: 'linear', magFilter: 'linear', wrap: 'repeat' }
    if (!read.channels.has(index)) read.channels.set(index, { sampling, isCube: false })
    return read.channels.get(index)!
  }
  for (const { name, from } of own) {
    const at = tokens[from]
    const message = name.startsWith('iChannel')
      ? readChannel(at, channelAt(Number(name.at(-1))))
      : name === 'iUniform' && readUniform(at, read)
    if (message) read.faults.push(faultOnLine(at, 'error', 'bad-channel', message))
  }
  return read
}

export function faultOnLine(
  at: Token,
  severity: Diagnostic['severity'],
  code: string,
  message: string,
): Diagnostic {
  return diagnosticAt(at, severity, { code, message, length: lineAt(at).length })
}

/** Keys whose codes follow one another, by the first one's code. */
const KEY_RUNS = {
  8: 'Backspace Tab',
  13: 'Enter',
  16: 'Shift Ctrl Alt Pause Caps',
  27: 'Escape',
  33: 'PageUp PageDown End Home LeftArrow UpArrow RightArrow DownArrow',
  45: 'Insert Delete',
  48: '0 1 2 3 4 5 6 7 8 9',
  65: 'A B C D E F G H I J K L M N O P Q R S T U V W X Y Z LeftWindow RightWindows Select',
  96: 'Numpad0 Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9 NumpadMultiply NumpadAdd',
  109: 'NumpadSubtract NumpadPeriod NumpadDivide F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12',
  144: 'NumLock ScrollLock',
  186: 'SemiColon Equal Comma Dash Period ForwardSlash GraveAccent',
  219: 'OpenBracket BackSlash CloseBraket SingleQuote',
}

/** What `#iKeyboard` declares. Each function reads one row of the keyboard's texture. */
export function keyboardPrefix(): string {
  const keys = Object.entries(KEY_RUNS).flatMap(([first, names]) =>
    names.split(' ').map((name, at) => `Key_${name} = ${Number(first) + at}`),
  )
  const tests = ['Down', 'Pressed', 'Toggled', 'Released'].map(
    (state, row) =>
      `bool isKey${state}(int key) { return texelFetch(iKeyboard, ivec2(key, ${row}), 0).r > 0.; }\n`,
  )
  return `uniform highp sampler2D iKeyboard;\nconst int ${keys.join(', ')};\n${tests.join('')}`
}
