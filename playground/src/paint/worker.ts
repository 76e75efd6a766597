// All drawing happens here, so that no shader can hold up the page.
import type { Values } from '../gallery/demo.ts'
import { answer } from '../remote.ts'
import { openPlayer, type Frame, type Player, type Setup } from './player.ts'

export interface PaintRequest {
  /** Left out while it stays the same. */
  setup?: Setup
  values: Values
}

let player: Player | undefined

answer(async ({ setup, values }: PaintRequest): Promise<Frame> => {
  if (setup) {
    player?.dispose()
    player = await openPlayer(setup, values)
  }
  return player!.frame(values)
})
