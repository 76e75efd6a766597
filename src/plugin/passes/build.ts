// Builds a shader of several passes, from Shadertoy's export or from files that name each other in `#iChannel` lines.
import { readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import type { Diagnostic } from '../../compiler/index.ts'
import {
  describeMissing,
  type Channel,
  type Input,
  type Pass,
  type ShaderWithPasses,
} from '../../ir/passes.ts'
import type { Build } from '../build.ts'
import { isError, type CompilerInput } from '../compile-hosted.ts'
import { compile } from '../compile-text.ts'
import { faultOnLine, type ChannelLines } from '../hosts/shadertoy-directives.ts'
import { nameOf, type Dependencies, type Project } from '../text/files.ts'
import { diagnosticAt, withoutRepeats, type Token } from '../text/tokens.ts'
import { assemble, Inputs, isNeeded } from './assemble.ts'
import { compileExport } from './compile-export.ts'
import { findFiles, isStill, placesOfCopy, placesOfPath } from './media.ts'

/** What a build knows about the passes, beyond their module. */
export interface PassesBuild {
  /** By input: its file, or a cube's six. */
  files: Map<string, string[]>
  /** By pass. */
  compiled: Map<string, CompilerInput>
}

/** The app may still supply these, so the error is the player's to throw. */
function warnOfMissing(
  shader: ShaderWithPasses,
  { files }: PassesBuild,
  warn: (input: Input, message: string) => Diagnostic,
): Diagnostic[] {
  return shader.inputs
    .filter((input) => isStill(input) && !files.has(input.name) && isNeeded(shader, input))
    .map((input) => warn(input, describeMissing(input)))
}

export function buildExport(text: string, path: string, name: string, project: Project): Build {
  const { shader, diagnostics, compiled } = compileExport(text, {
    filename: name,
    defines: project.settings.defines,
  })
  const dependencies: Dependencies = { read: new Set(), missing: new Set() }
  if (!shader) return { source: '', diagnostics, failed: true, dependencies }
  const passes: PassesBuild = { files: new Map(), compiled }
  for (const input of shader.inputs.filter(isStill)) {
    const found = findFiles(placesOfCopy(input.origin, path), input.kind, { project, dependencies })
    if (found) passes.files.set(input.name, found)
  }
  const warn = (input: Input, message: string): Diagnostic =>
    diagnosticAt({ file: { name, text }, start: Math.max(text.indexOf(input.name), 0) }, 'warning', {
      code: 'missing-input',
      message,
    })
  diagnostics.push(...warnOfMissing(shader, passes, warn))
  return { source: text, shader, passes, functions: [], diagnostics, failed: false, dependencies }
}

const MOST_PASSES = 64
const COPY = 'void mainImage(out vec4 color, vec2 at) { color = texelFetch(iChannel0, ivec2(at), 0); }'
const UNFILTERED: Channel['sampling'] = { minFilter: 'nearest', magFilter: 'nearest', wrap: 'clamp-to-edge' }

/** The extension goes by a file's extension. What is none of these is a shader. */
function kindOf(path: string, isCube: boolean): Input['kind'] | undefined {
  if (isCube) return 'cube'
  if (/\.(?:mp3|wav|ogg|oga|flac|m4a|aac|opus)(?:\?|$)/i.test(path)) return 'sound'
  if (/\.(?:mp4|webm|ogv|mov|mkv)(?:\?|$)/i.test(path)) return 'video'
  return /^https?:|\.(?:png|jpe?g|webp|avif|gif|bmp|tiff?|svg|dds|tga|hdr|exr)$/i.test(path)
    ? 'image'
    : undefined
}

/** Builds one file as a pass, and does not follow its channels. */
type BuildPass = (text: string, path: string) => Promise<Build>

/** Follows `#iChannel` lines from one file. Each file is one pass, which runs after those that it names. */
class Linker {
  private readonly passes: Pass[] = []
  private readonly inputs = new Inputs()
  private readonly found: PassesBuild = { files: new Map(), compiled: new Map() }
  /** By input, the line that first names it. */
  private readonly lines = new Map<string, Token>()
  private readonly visited = new Set<string>()
  private readonly first: Build
  private readonly firstPath: string
  private readonly project: Project
  private readonly buildPass: BuildPass

  constructor(first: Build, path: string, project: Project, buildPass: BuildPass) {
    this.first = first
    this.firstPath = path
    this.project = project
    this.buildPass = buildPass
  }

  async link(): Promise<Build> {
    const { first, passes, found } = this
    await this.addPass(first, this.firstPath)
    const diagnostics = withoutRepeats(first.diagnostics)
    if (diagnostics.some(isError))
      return { source: '', diagnostics, failed: true, dependencies: first.dependencies }

    // A picture that is read again must be drawn into a buffer first.
    const { name } = passes.at(-1)!
    if (passes.some(({ channels }) => channels.some(({ pass }) => pass === name))) {
      const copy = compile(COPY, { host: 'shadertoy', filename: first.shader!.name }).shader!
      passes.push({
        name: 'Image',
        shader: copy,
        channels: [{ uniform: 'iChannel0', pass: name, sampling: UNFILTERED }],
      })
    }
    const shader = assemble(first.shader!.name, passes, this.inputs)
    const warn = (input: Input, message: string): Diagnostic =>
      faultOnLine(this.lines.get(input.name)!, 'warning', 'missing-input', message)
    return {
      ...first,
      shader,
      passes: found,
      diagnostics: [...diagnostics, ...warnOfMissing(shader, found, warn)],
    }
  }

  private nameOfPass(path: string): string {
    return nameOf(path, dirname(this.firstPath))
  }

  private async addPass({ shader, compiled }: Build, path: string): Promise<void> {
    this.visited.add(path)
    const { channels: lines, hasKeyboard } = compiled!.toyDirectives
    const channels: Channel[] = []
    for (const [index, line] of lines) {
      if (line.source)
        channels.push({
          uniform: `iChannel${index}`,
          sampling: line.sampling,
          ...(await this.sourceOf(line, path)),
        })
    }
    if (hasKeyboard) {
      const input = this.inputs.add({ kind: 'keyboard', origin: 'keyboard' })
      channels.push({ uniform: 'iKeyboard', input, sampling: UNFILTERED })
    }
    this.passes.push({ name: this.nameOfPass(path), shader: shader!, channels })
    this.found.compiled.set(this.nameOfPass(path), compiled!)
  }

  private async sourceOf(
    { source, isCube }: ChannelLines,
    self: string,
  ): Promise<Pick<Channel, 'pass' | 'input' | 'kind' | 'flip'>> {
    const { project, first } = this
    const { at } = source!
    const origin = source!.path.replace(/^(?:file|buf|glsl):\/\//, '')
    if (origin === 'self' && !isCube) return { pass: this.nameOfPass(self) }
    const kind = kindOf(origin, isCube)
    const importer = at.file.path ?? self
    const places = /^https?:/.test(origin)
      ? placesOfCopy(origin, importer)
      : placesOfPath(origin, importer, project)
    const files =
      !kind || isStill({ kind })
        ? findFiles(places, kind ?? 'shader', { project, dependencies: first.dependencies })
        : undefined
    if (!kind) return { pass: await this.followTo(files?.[0], origin, at) }

    const input = this.inputs.add({ kind, origin }, files?.[0])
    if (files) this.found.files.set(input, files)
    if (!this.lines.has(input)) this.lines.set(input, at)
    return isCube ? { input, kind: 'cube' } : { input, flip: kind !== 'sound' }
  }

  /** Adds the file's pass, unless it has been met before, and gives its name. */
  private async followTo(path: string | undefined, origin: string, at: Token): Promise<string | undefined> {
    const { diagnostics, dependencies } = this.first
    const refuse = (code: string, message: string): undefined =>
      void diagnostics.push(faultOnLine(at, 'error', code, message))
    if (!path) return refuse('include-not-found', `cannot find the shader "${origin}"`)
    if (this.visited.has(path)) return this.nameOfPass(path)
    if (this.visited.size >= MOST_PASSES)
      return refuse('limit', `the shader has more than ${MOST_PASSES} passes`)

    const build = await this.buildPass(readFileSync(path, 'utf8'), path)
    diagnostics.push(...build.diagnostics)
    for (const kind of ['read', 'missing'] as const)
      for (const file of build.dependencies[kind]) dependencies[kind].add(file)
    if (build.failed) return undefined
    if (build.shader?.reflection.stage !== 'fragment' || build.compiled!.chunk)
      return refuse(
        'bad-channel',
        `"${origin}" is no pass: it needs a \`mainImage\`, or a fragment shader's \`main\``,
      )
    await this.addPass(build, path)
    return this.nameOfPass(path)
  }
}

/** Gives the build as it is, unless its text plugs something into a channel. */
export async function linkPasses(
  build: Build,
  path: string,
  project: Project,
  buildPass: BuildPass,
): Promise<Build> {
  const { compiled } = build
  // An editor checks each file by itself.
  if (!compiled || compiled.chunk || project.editor) return build
  const { channels, hasKeyboard } = compiled.toyDirectives
  const isWired = hasKeyboard || [...channels.values()].some(({ source }) => source)
  return isWired ? new Linker(build, path, project, buildPass).link() : build
}
