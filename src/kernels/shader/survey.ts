import { Builder } from '../../ir/builder.ts'
import { Decoder } from '../../ir/decode.ts'
import { BLOCKS, FETCH, MODES, PRIVATE, SIZE } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import type { Layout } from './layout.ts'

/** What a shader's code does. */
export interface Survey {
  /** The input slots that it uses. */
  read: Set<number>
  discards: boolean
  writesMemory: boolean
  /** The indices of the blocks, and the texture slots of the images, that it writes. */
  writtenBlocks: Set<number>
  writtenImages: Set<number>
  hasBarriers: boolean
  sharedBytes: number
}

export function surveyOf(layout: Layout): Survey {
  if (layout.survey) return layout.survey
  const decoder = new Decoder(layout.shader.code)
  const survey = {
    read: new Set<number>(),
    discards: false,
    writesMemory: false,
    writtenBlocks: new Set<number>(),
    writtenImages: new Set<number>(),
    hasBarriers: false,
    sharedBytes: decoder.sharedBytes,
  }
  for (let i = 0; i < decoder.functionCount; i++) {
    // With constants for every answer, nearly all of the code folds away as it is read.
    decoder.replay(new Builder(), (b, op, _args, imm) => {
      if (op === Op.Input || op === Op.Interpolate) survey.read.add(imm)
      survey.discards ||= op === Op.Discard
      survey.hasBarriers ||= op === Op.Barrier
      const writes =
        op === Op.Image
          ? imm % MODES !== FETCH && imm % MODES !== SIZE
          : (op === Op.Write || op === Op.Atomic) && imm > PRIVATE
      survey.writesMemory ||= writes
      if (writes && op === Op.Image) survey.writtenImages.add(Math.floor(imm / MODES))
      else if (writes && imm >= BLOCKS) survey.writtenBlocks.add(imm - BLOCKS)
      return b.int(0)
    })
  }
  return (layout.survey = survey)
}
