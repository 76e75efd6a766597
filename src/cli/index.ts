#!/usr/bin/env node
import { createRequire } from 'node:module'
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander'
import colors from 'picocolors'
import { WRAPS } from '../kernels/texture/sampling.ts'
import { BUILT_IN_NAMES } from '../plugin/hosts/index.ts'

const FAULTY_USE = 2

/** Collects a repeated `name=value` flag. */
function pair(text: string, pairs: [string, string][] = []): [string, string][] {
  const [name, value] = text.split(/=(.*)/s)
  if (!name || !value) throw new InvalidArgumentError('Expected name=value.')
  return [...pairs, [name, value]]
}

function numberThat(expected: string, isValid: (value: number) => boolean): (text: string) => number {
  return (text) => {
    if (!text.trim() || !isValid(Number(text))) throw new InvalidArgumentError(`Expected ${expected}.`)
    return Number(text)
  }
}

const count = numberThat('a whole number above 0', (value) => Number.isInteger(value) && value > 0)
const index = numberThat('a whole number', (value) => Number.isInteger(value) && value >= 0)
const positive = numberThat('a number above 0', (value) => Number.isFinite(value) && value > 0)
const percent = numberThat('1 to 100', (value) => Number.isInteger(value) && value >= 1 && value <= 100)

function size(text: string): [number, number] {
  const match = /^([1-9]\d*)(?:[x×]([1-9]\d*))?$/i.exec(text)
  if (!match) throw new InvalidArgumentError('Expected WIDTHxHEIGHT, such as 1280x720.')
  return [Number(match[1]), Number(match[2] ?? match[1])]
}

/** Collects a repeated `--fit`, whose name may be left out. */
function fit(text: string, fits: [string, string][] = []): [string, string][] {
  const [, name = '', mode] = /^(?:(.+)=)?(cover|contain|fill)$/.exec(text) ?? []
  if (!mode) throw new InvalidArgumentError('Expected cover, contain or fill.')
  return [...fits, [name, mode]]
}

const keyCodes = (text: string): number[] => text.split(',').map(index)

function pixel(text: string): [number, number] {
  const match = /^(\d+), *(\d+)$/.exec(text)
  if (!match) throw new InvalidArgumentError('Expected X,Y, such as 10,20.')
  return [Number(match[1]), Number(match[2])]
}

const program = new Command('softshade')
  .description('Checks GLSL shaders, and renders them without a GPU.')
  .version(createRequire(import.meta.url)('../../package.json').version)
  .showHelpAfterError('(add --help for the options)')
  .exitOverride()

/** A command that builds shaders as the plugin does. */
function command(usage: string, description: string): Command {
  return program
    .command(usage)
    .description(description)
    .optionsGroup('Building:')
    .option(
      '-c, --config <file>',
      "a module that exports the plugin's options (default: softshade.config.js)",
    )
    .option('--host <name>', `one of ${BUILT_IN_NAMES.join(', ')} (default: detected)`)
    .option('-D, --define <name[=value]>', 'a macro', (text: string, pairs?: [string, string][]) =>
      pair(text.includes('=') ? text : `${text}=1`, pairs),
    )
    .option('--alias <prefix=folder>', 'where includes that start with the prefix are', pair)
    .optionsGroup('Options:')
}

// Each command loads only its own libraries.
command('check [files...]', 'report faults in files, folders or globs')
  .option('--json', 'print the diagnostics as JSON')
  .option('--strict', 'fail on warnings too')
  .action(async (files, flags) => (await import('./check.ts')).check(files, flags))

command(
  'render <shader>',
  'draw a fragment shader or a Shadertoy export to an image, a sequence of them, or a pipe',
)
  .option(
    '-o, --output <file>',
    "a .png, .jpg or .webp, with %04d for a frame's number; or - for standard output",
  )
  .addOption(
    new Option('--format <name>', 'where no name says it; by default png').choices(['png', 'jpeg', 'webp']),
  )
  .option('--quality <1-100>', 'for JPEG and WebP, where 100 is lossless (default: 90)', percent)
  .option('--overwrite-input', 'let the output replace a texture')
  .option('--raw', 'write bare RGBA frames to standard output, for ffmpeg')
  .option('--floats', 'with --raw: 32-bit floats, neither clamped nor rounded')
  .addOption(new Option('-s, --size <WxH>', 'in pixels').argParser(size).default([640, 360], '640x360'))
  .option('-t, --time <seconds>', 'the time of frame 0', numberThat('a number', Number.isFinite))
  .option('--time-uniform <name>', 'the uniform that takes the time, if not iTime, time, uTime or u_time')
  .option('-n, --frames <count>', 'how many frames (default: 1, or all of standard input)', count)
  .option('--start <number>', "the first frame's number; feedback runs the earlier ones first", index, 0)
  .option('--total <count>', 'the length of the whole sequence, when this is a part of it', count)
  .option('--fps <rate>', 'frames a second', positive, 30)
  .option('-u, --uniform <name=value>', 'numbers with commas, true, false or JSON', pair)
  .option(
    '--texture <name=file>',
    'a PNG, JPEG, WebP or AVIF for a sampler, or - for raw RGBA frames from standard input',
    pair,
  )
  .option('--input-size <WxH>', 'of the frames from standard input (default: --size)', size)
  .option('--fit <[name=]mode>', 'give textures the size of the picture: cover, contain or fill', fit)
  .option(
    '--keys <codes>',
    "the keys that are down on a Shadertoy shader's keyboard, such as 37,65",
    keyCodes,
  )
  .addOption(
    new Option('--filter <mode>', 'for textures').choices(['mipmap', 'linear', 'nearest']).default('mipmap'),
  )
  .addOption(
    new Option('--wrap <mode>', 'for textures; by default clamp-to-edge, but repeat for Shadertoy').choices([
      'clamp-to-edge',
      'repeat',
      'mirrored-repeat',
    ]),
  )
  .option('--loop-budget <rounds>', 'raises the bound that stops endless loops', count)
  .option('--threads <count>', 'default: every core', count)
  .addOption(
    new Option('--engine <name>', 'by default native if koffi is installed, and else wasm').choices([
      'native',
      'wasm',
      'interpreter',
    ]),
  )
  .action(async (file, flags) => (await import('./render.ts')).renderFile(file, flags))

const probe = command(
  'probe <shader>',
  'show what one pixel does, or which lines make NaNs and which never run',
)
  .option('-p, --pixel <X,Y>', 'counted from the top left (default: the whole picture)', pixel)
  .option('--pass <name>', 'of a shader with several (default: the one that draws the picture)')
  .option('--rounds <count>', 'abridge loops of more rounds (default: 8)', count)
  .option('--depth <levels>', 'open only this many levels of calls', index)
  .option('--json', 'print the findings as JSON')
  .action(async (file, flags) => (await import('./probe.ts')).probeFile(file, flags))
// A command line for `render` can be probed as it stands.
for (const option of program.commands.find((one) => one.name() === 'render')!.options)
  if (!probe.options.some(({ long }) => long === option.long)) probe.addOption(option)

command('inspect <shader>', "show a shader's interface, its IR and its instruction counts")
  .option('--json', 'print them as JSON')
  .option('--pass <name>', 'of a shader with several (default: the one that draws the picture)')
  .option('--kernel', 'also show the kernel that `render` runs, with its sweeps')
  .action(async (file, flags) => (await import('./inspect.ts')).inspectFile(file, flags))

command('build <files...>', 'precompile shaders into modules with declarations, for use without a bundler')
  .requiredOption('-o, --out <folder>', 'where they go')
  .addOption(
    new Option('--wasm <place>', 'Cloudflare Workers want a file (default: inline)').choices([
      'inline',
      'file',
    ]),
  )
  .addOption(
    new Option('--filter <mode>', 'for every sampler (default: linear)').choices([
      'mipmap',
      'linear',
      'nearest',
    ]),
  )
  .addOption(new Option('--wrap <mode>', 'for every sampler (default: clamp-to-edge)').choices(WRAPS))
  .action(async (files, flags) => (await import('./build.ts')).buildFiles(files, flags))

command('types [files...]', 'write the declarations that the `dts` option would')
  .option('--out <folder>', 'under this folder, and not beside each shader')
  .action(async (files, flags) => (await import('./types.ts')).writeTypes(files, flags))

program
  .command('lsp')
  .description('serve an editor, over the Language Server Protocol')
  .requiredOption('--stdio', 'talk on standard input and output')
  .option('-c, --config <file>', "the options for every file (default: each project's softshade.config.js)")
  .addOption(new Option('--clientProcessId <id>', 'passed by VS Code').hideHelp())
  .action(async (flags) => (await import('./lsp.ts')).startServer(flags))

// The reader has had enough, as `head` does.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
  process.exit()
})

try {
  await program.parseAsync()
} catch (error) {
  // The runtime's advice names its own options.
  const message = (error as Error).message
    .replace('`loopBudget`', '--loop-budget')
    .replace(/`inputs\["(.*?)"\]`/g, '--texture $1=FILE')
    .replace(
      /frame by frame, give it as (.*)=FILE/g,
      'pipe its frames in with $1=-, or give a still as $1=FILE',
    )
  if (!(error instanceof CommanderError)) console.error(`${colors.red('error:')} ${message}`)
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : FAULTY_USE
}
