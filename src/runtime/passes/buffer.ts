// What a pass draws into, and other passes read.
import type { Channel } from '../../ir/passes.ts'
import { dispose } from '../core/dispose.ts'
import { resolve } from '../texture/read.ts'
import {
  createTexture,
  setSampling,
  type Texture,
  type TextureImage,
  type TextureOptions,
} from '../texture/texture.ts'
import { newVersion, samplingKeyOf, type Feed } from './feed.ts'

export class PassBuffer implements Feed {
  version = newVersion()
  private readonly shape: TextureImage & TextureOptions
  /** The latest texels. Like all of its textures, it is made when first needed, as zeros. */
  private front: Texture | undefined
  /** What a pass that reads itself draws into. */
  private back: Texture | undefined
  /** By sampling, for a pass that reads it in two ways at once: a texture has only one. */
  private readonly copies = new Map<string, Texture>()
  private readonly samplings = new WeakMap<Texture, string>()

  constructor(shape: TextureImage & TextureOptions) {
    this.shape = shape
  }

  get texture(): Texture {
    return (this.front ??= createTexture(this.shape))
  }

  textureFor(channel: Channel, taken: Texture[]): Texture {
    const key = samplingKeyOf(channel)
    const clashes = taken.includes(this.texture) && this.samplings.get(this.texture) !== key
    const texture = clashes ? this.copyFor(key) : this.texture
    if (this.samplings.get(texture) !== key) setSampling(texture, channel.sampling)
    this.samplings.set(texture, key)
    return texture
  }

  /** Gives the texture to draw into, which from now on holds the latest texels. `taken` are those that the pass reads. */
  advance(taken: Texture[]): Texture {
    if (taken.includes(this.texture)) [this.front, this.back] = [this.back, this.front]
    this.version = newVersion()
    return this.texture
  }

  /** It starts again as zeros if it is used after this. */
  dispose(): void {
    dispose(...[this.front, this.back, ...this.copies.values()].filter((texture) => !!texture))
    this.front = this.back = undefined
    this.copies.clear()
    this.version = newVersion()
  }

  private copyFor(key: string): Texture {
    const copy = this.copies.get(key) ?? createTexture(this.shape)
    this.copies.set(key, copy)
    for (let layer = 0; layer < (copy.kind === 'cube' ? 6 : 1); layer++)
      resolve(this.texture, copy, { layer, fromLayer: layer })
    return copy
  }
}
