// All drawing happens here, so that no shader can hold up the page.
import type { Inputs } from '../gallery/demo.ts'
import { answer } from '../remote.ts'
import { openPlayer, type Frame, type Player, type Setup } from './player.ts'

export interface PaintRequest {
  /** Left out while it stays the same. */
  setup?: Setup
  inputs: Inputs
}

let player: Player | undefined

answer(async ({ setup, inputs }: PaintRequest): Promise<Frame> => {
  if (setup) {
    player?.dispose()
    player = undefined
    player = await openPlayer(setup)
  }
  return player!.frame(inputs)
})
