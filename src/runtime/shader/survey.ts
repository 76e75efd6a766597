import { Builder } from '../../ir/builder.ts'
import { Decoder } from '../../ir/decode.ts'
import { FETCH, MODES, PRIVATE, SIZE } from '../../ir/ir.ts'
import type { Shader } from '../../ir/module.ts'
import * as Op from '../../ir/opcodes.ts'

/** What a shader's code does. */
export interface Survey {
  /** The input slots that it uses. */
  read: Set<number>
  discards: boolean
  writesMemory: boolean
  hasBarriers: boolean
  sharedBytes: number
}

export function surveyOf(shader: Shader<unknown> | undefined): Survey {
  const decoder = shader && new Decoder(shader.code)
  const survey = {
    read: new Set<number>(),
    discards: false,
    writesMemory: false,
    hasBarriers: false,
    sharedBytes: decoder?.sharedBytes ?? 0,
  }
  for (let i = 0; i < (decoder?.functionCount ?? 0); i++) {
    // With constants for every answer, nearly all of the code folds away as it is read.
    decoder!.replay(new Builder(), (b, op, _args, imm) => {
      if (op === Op.Input || op === Op.Interpolate) survey.read.add(imm)
      survey.discards ||= op === Op.Discard
      survey.hasBarriers ||= op === Op.Barrier
      survey.writesMemory ||=
        op === Op.Image
          ? imm % MODES !== FETCH && imm % MODES !== SIZE
          : (op === Op.Write || op === Op.Atomic) && imm !== PRIVATE
      return b.int(0)
    })
  }
  return survey
}
