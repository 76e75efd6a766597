// All that the flags give a shader, frame by frame. `render` and `probe` share it.
import colors from 'picocolors'
import type { FrameOptions, InputValue, PlayerOptions } from 'unplugin-softshade/passes'
import {
  createTexture,
  updateTexture,
  type Context,
  type SamplingOptions,
  type Texture,
} from 'unplugin-softshade/runtime'
import type { Shader, Variable } from '../compiler/index.ts'
import { hasPasses, namesOfChannel, type Channel, type Pass } from '../ir/passes.ts'
import type { CompiledBuild } from '../plugin/build.ts'
import type { Picture } from '../plugin/images.ts'
import { isNeeded } from '../plugin/passes/assemble.ts'
import { withTexels } from '../plugin/passes/texels.ts'
import { filesOfTexture, pipedFrames, pipedName, readTextures, type TextureFlags } from './textures.ts'
import { frameUniforms, type UniformFlags, type Uniforms } from './uniforms.ts'
import { describeUnset } from './unset.ts'

const FILTERS = {
  mipmap: { minFilter: 'linear-mipmap-linear', magFilter: 'linear' },
  linear: { minFilter: 'linear', magFilter: 'linear' },
  nearest: { minFilter: 'nearest', magFilter: 'nearest' },
} satisfies Record<string, SamplingOptions>

export interface SceneFlags extends TextureFlags, UniformFlags {
  wrap?: SamplingOptions['wrap']
  filter: keyof typeof FILTERS
  keys?: number[]
  loopBudget?: number
}

/** The channels that a `--texture` of this name fills, and which say themselves how they are sampled. */
function channelsNamed({ shader }: CompiledBuild, name: string): Channel[] {
  const passes = hasPasses(shader) ? shader.passes : []
  return passes.flatMap((pass) =>
    pass.channels.filter((channel) => namesOfChannel(pass, channel).includes(name)),
  )
}

const samplerNamed = ({ reflection }: Shader, name: string): Variable | undefined =>
  reflection.uniforms.find((one) => one.name === name.replace(/\[\d+\]$|^.*\.(?=iChannel\d$)/, ''))

/** A sampler that the text declares for itself is a uniform, even where channels are the player's. */
const isOwnSampler = (shader: Shader, name: string): boolean =>
  !/iChannel\d$/.test(name) && !!samplerNamed(shader, name)

function isCube(build: CompiledBuild, name: string): boolean {
  const [channel] = channelsNamed(build, name)
  return channel ? channel.kind === 'cube' : samplerNamed(build.shader, name)?.type === 'samplerCube'
}

/** Every file that the picture is made from. */
export function filesOf(build: CompiledBuild, { texture = [] }: TextureFlags): string[] {
  return [
    ...build.dependencies.read,
    ...texture.flatMap(([name, path]) => filesOfTexture(path, isCube(build, name))),
  ]
}

const warn = (message: string): void => console.error(`${colors.yellow('warning:')} ${message}`)

/** The player's own, and `iMouse`, whose zeros mean that nobody has clicked. */
const SET_BY_PLAYER =
  /^(?:iCh\d\.(?:size|time|loaded)|iChannel(?:Time|Resolution)|iDate|iSampleRate|iMouse\w*|shadertoyFace)$/

export class Scene {
  shader: Shader
  uniformsAt!: (frame: number) => Uniforms
  private readonly build: CompiledBuild
  private readonly context: Context
  private readonly flags: SceneFlags
  private readonly textures = new Map<string, Texture>()
  /** What the player has yet to be given. */
  private inputs: Record<string, InputValue> = {}
  private readonly piped: string | undefined
  private readonly readFrame: (() => Promise<Picture | undefined>) | undefined
  /** The next frame of standard input, which is read while the one before is drawn. */
  private ahead: Promise<Picture | undefined> | undefined

  static async open(build: CompiledBuild, context: Context, flags: SceneFlags): Promise<Scene> {
    const scene = new Scene(build, context, flags)
    await scene.load()
    return scene
  }

  private constructor(build: CompiledBuild, context: Context, flags: SceneFlags) {
    this.shader = build.shader
    this.build = build
    this.context = context
    this.flags = flags
    this.piped = pipedName(flags)
    this.readFrame = this.piped ? pipedFrames(this.piped, flags) : undefined
  }

  /** Takes the next frame of standard input, if a texture comes from there. Gives false at its end. */
  async advance(): Promise<boolean> {
    if (!this.readFrame) return true
    const picture = await (this.ahead ?? this.readFrame())
    if (!picture) return false
    this.ahead = this.readFrame()
    // Its failure only counts once the frame is wanted.
    this.ahead.catch(() => {})
    this.supply(this.piped!, picture)
    return true
  }

  get playerOptions(): PlayerOptions {
    const { size, fps, time, loopBudget } = this.flags
    return { width: size[0], height: size[1], fps, time, loopBudget }
  }

  frameOptions(frame: number): FrameOptions {
    const { inputs } = this
    this.inputs = {}
    return { frame, inputs, uniforms: this.uniformsAt, keys: this.flags.keys }
  }

  private async load(): Promise<void> {
    const { build, flags } = this
    for (const [name, picture] of await readTextures(flags, (one) => isCube(build, one)))
      this.supply(name, picture)
    if (!(await this.advance())) throw new Error('standard input has no frame')
    if (hasPasses(build.shader)) this.shader = await withTexels(build.shader, build.passes!)
    else if (flags.keys)
      throw new Error(`--keys is for a shader with a keyboard, and ${build.shader.name} has none`)
    const asUniforms = new Map([...this.textures].filter(([name]) => !(name in this.inputs)))
    this.uniformsAt = frameUniforms(this.shader, asUniforms, flags)
    for (const message of new Set(this.describeUnset())) warn(message)
  }

  private supply(name: string, picture: Picture | Picture[]): void {
    const { build, context, flags } = this
    if (channelsNamed(build, name).length) return void (this.inputs[name] = picture)
    const faces = [picture].flat()
    const data =
      faces.length > 1 ? Buffer.concat(faces.map((face) => face.data as Uint8Array)) : faces[0].data
    const known = this.textures.get(name)
    if (known) return updateTexture(known, { data })
    const isToy = hasPasses(build.shader) || build.compiled?.host.name === 'shadertoy'
    const { wrap = isToy ? 'repeat' : undefined, filter } = flags
    const texture = createTexture({
      ...faces[0],
      data,
      kind: faces.length > 1 ? 'cube' : '2d',
      ...FILTERS[filter],
      wrap,
      context,
    })
    this.textures.set(name, texture)
    if (hasPasses(build.shader) && !isOwnSampler(build.shader, name)) this.inputs[name] = texture
  }

  private describeUnset(): string[] {
    const { shader } = this
    const given = this.uniformsAt(this.flags.start)
    if (!hasPasses(shader)) return describeUnset(shader.reflection, given)
    const isFilled = (pass: Pass, uniform: string): boolean =>
      pass.channels.some((channel) => channel.uniform === uniform) ||
      namesOfChannel(pass, { uniform }).some((name) => name in this.inputs)
    const ofPass = (pass: Pass): string[] => {
      const uniforms = pass.shader.reflection.uniforms.filter(
        ({ name }) =>
          !SET_BY_PLAYER.test(name) && !isFilled(pass, name.replace(/^iCh(\d)\.sampler$/, 'iChannel$1')),
      )
      return describeUnset({ ...pass.shader.reflection, uniforms }, given).map(
        (message) => `${pass.shader.name}: ${message}`,
      )
    }
    const silent = shader.inputs.filter(
      (input) => input.kind === 'sound' && isNeeded(shader, input) && !(input.name in this.inputs),
    )
    return [
      ...shader.passes.flatMap(ofPass),
      ...silent.map(({ name }) => `no sound is played, so ${name} reads as silence`),
    ]
  }
}
