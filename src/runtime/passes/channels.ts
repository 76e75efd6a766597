// Which feed each channel of each pass reads.
import {
  describeMissing,
  isSampled,
  namesOfChannel,
  samplerNames,
  type Channel,
  type Input,
  type Pass,
} from '../../ir/passes.ts'
import type { Context } from '../core/context.ts'
import { checkChoice } from '../core/errors.ts'
import { PassBuffer } from './buffer.ts'
import type { Feed } from './feed.ts'
import { InputFeed, type InputValue } from './inputs.ts'
import { Keyboard } from './keyboard.ts'

/** The site's. */
const CUBE_SIDE = 1024
const AS_NEW: Channel['sampling'] = { minFilter: 'linear-mipmap-linear', magFilter: 'linear', wrap: 'repeat' }

/** The channels that a pass samples, with nothing plugged in. What the app gives one is sampled as a new image is on the site. */
function openChannelsOf({ shader, channels }: Pass): Channel[] {
  return Array.from({ length: 10 }, (_, index) => `iChannel${index}`).flatMap((uniform): Channel[] => {
    const sampler = shader.reflection.uniforms.find(({ name }) => samplerNames(uniform).includes(name))
    if (!sampler || channels.some((channel) => channel.uniform === uniform)) return []
    const kind = sampler.type.replace('sampler', '').toLowerCase() as Channel['kind']
    return [{ uniform, kind, sampling: AS_NEW, flip: kind === '2d' }]
  })
}

export class Channels {
  readonly passes: Pass[]
  readonly inputs: Input[]
  private readonly buffers = new Map<string, PassBuffer>()
  /** By any of `namesOfChannel`. */
  private readonly feeds = new Map<string, InputFeed>()
  private keyboard = new Keyboard()
  /** By the count of rows. */
  private readonly keyboards = new Map<3 | 4, InputFeed>()
  private readonly size: { width: number; height: number }
  private readonly context: Context

  constructor(passes: Pass[], inputs: Input[], size: { width: number; height: number }, context: Context) {
    this.passes = passes.map((pass) => ({ ...pass, channels: [...pass.channels, ...openChannelsOf(pass)] }))
    this.inputs = inputs
    this.size = size
    this.context = context
  }

  supply(inputs: Record<string, InputValue> = {}): void {
    for (const [name, value] of Object.entries(inputs)) {
      const feed = this.feeds.get(name) ?? new InputFeed(this.context)
      const names = this.passes.flatMap((pass) =>
        pass.channels.flatMap((channel) => namesOfChannel(pass, channel)),
      )
      feed.set(checkChoice('input', name, [...new Set(names)]), value)
      this.feeds.set(name, feed)
    }
  }

  /** Throws if a pass samples an input that there is nothing for. */
  checkSupplied(): void {
    const faults = this.passes.flatMap((pass) =>
      pass.channels
        .filter(
          (channel) =>
            channel.input && isSampled(pass.shader, channel.uniform) && !this.feedOf(pass, channel),
        )
        .map(
          (channel) => `${pass.shader.name}, ${channel.uniform}: ${describeMissing(this.inputOf(channel)!)}`,
        ),
    )
    if (faults.length) throw new Error(faults.join('\n'))
  }

  inputOf({ input }: Channel): Input | undefined {
    return this.inputs.find(({ name }) => name === input)
  }

  feedOf(pass: Pass, channel: Channel): Feed | undefined {
    const given = namesOfChannel(pass, channel).find((name) => this.feeds.has(name))
    if (given) return this.feeds.get(given)
    if (channel.pass !== undefined) return this.bufferOf(channel.pass, channel.kind === 'cube')
    const input = this.inputOf(channel)
    if (input?.kind === 'keyboard') return this.keyboardFeed(channel.uniform === 'iKeyboard' ? 4 : 3)
    const feed = input && InputFeed.builtIn(input, this.context)
    if (feed) this.feeds.set(input.name, feed)
    return feed
  }

  /** As on the site, a buffer holds 32-bit floats, and a cube 16-bit ones. */
  bufferOf(name: string, isCube = false): PassBuffer {
    if (!this.buffers.has(name)) {
      const { width, height } = isCube ? { width: CUBE_SIDE, height: CUBE_SIDE } : this.size
      const readers = this.passes.flatMap(({ channels }) => channels).filter(({ pass }) => pass === name)
      const hasMipmaps = readers.some(({ sampling }) => sampling.minFilter.includes('mipmap'))
      const levels = hasMipmaps ? 32 - Math.clz32(Math.max(width, height)) : 1
      const shape = isCube ? ({ kind: 'cube', format: 'rgba16f' } as const) : ({ format: 'rgba32f' } as const)
      this.buffers.set(name, new PassBuffer({ ...shape, width, height, levels, context: this.context }))
    }
    return this.buffers.get(name)!
  }

  /** Starts a frame with these keys down. */
  press(keys: Iterable<number> | undefined): void {
    if (this.keyboard.advance(keys)) this.showKeys()
  }

  /** Goes back to before the first frame. What the app supplied stays. */
  rewind(): void {
    for (const buffer of this.buffers.values()) buffer.dispose()
    this.keyboard = new Keyboard()
    this.showKeys()
  }

  dispose(): void {
    for (const feeds of [this.buffers, this.feeds, this.keyboards])
      for (const feed of feeds.values()) feed.dispose()
  }

  private keyboardFeed(rows: 3 | 4): Feed {
    if (!this.keyboards.has(rows)) {
      this.keyboards.set(rows, new InputFeed(this.context))
      this.showKeys()
    }
    return this.keyboards.get(rows)!
  }

  private showKeys(): void {
    for (const [rows, feed] of this.keyboards) feed.set('keyboard', this.keyboard.imageOf(rows))
  }
}
