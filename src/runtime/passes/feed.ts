import type { Channel } from '../../ir/passes.ts'
import type { Texture } from '../texture/texture.ts'

/** What a channel reads: a pass's buffer, or an input. */
export interface Feed {
  /** Changes whenever its texels do. NaN if that cannot be known. */
  readonly version: number
  /** A texture that samples as the channel says. `taken` are those that the same pass reads already. */
  textureFor: (channel: Channel, taken: Texture[]) => Texture
  dispose: () => void
}

export const samplingKeyOf = ({ sampling: { minFilter, magFilter, wrap } }: Channel): string =>
  `${minFilter} ${magFilter} ${wrap}`

let lastVersion = 0

/** No two feeds share one, so a channel that gets another feed is seen to change. */
export const newVersion = (): number => ++lastVersion
