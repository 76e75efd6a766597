import { BLOCKS, MODES, UNIFORMS, walk, type Inst, type Program } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { accessesSpace } from '../../ir/traits.ts'
import type { Usage } from '../reflect/layout.ts'
import { countLeading } from '../search.ts'

/** Ranges of numbers, which answer whether they meet another in logarithmic time. */
class Ranges {
  private readonly list: [start: number, end: number][] = []
  private merged = true

  add(start: number, end = start + 1): void {
    this.list.push([start, end])
    this.merged = false
  }

  meets = (start: number, end: number): boolean => {
    const { list } = this
    if (!this.merged) {
      list.sort((a, b) => a[0] - b[0])
      // Each end becomes the furthest of those up to it.
      for (let i = 1; i < list.length; i++) list[i][1] = Math.max(list[i][1], list[i - 1][1])
      this.merged = true
    }
    const before = countLeading(list.length, (i) => list[i][0] < end)
    return before > 0 && list[before - 1][1] > start
  }
}

/** `reaches` says how far past its fixed offset each memory op with a changing index may go. */
export function findUsage({ functions }: Program, reaches: Map<Inst, number>): Usage {
  const [textures, inputs, outputs] = [new Ranges(), new Ranges(), new Ranges()]
  const spaces: Ranges[] = []
  const space = (index: number): Ranges => (spaces[index] ??= new Ranges())
  const visit = (inst: Inst): void => {
    const { op, imm, args } = inst
    if (op === Op.Input || op === Op.Interpolate) inputs.add(imm)
    else if (op === Op.Output) outputs.add(imm)
    else if (op === Op.Texture || op === Op.Image) textures.add(Math.floor(imm / MODES))
    else if (op === Op.SpaceSize) space(imm).add(0, Infinity)
    else if (accessesSpace(op)) {
      space(imm).add(args[1].imm, args[1].imm + 4 + (reaches.get(inst) ?? 0))
    }
  }
  for (const body of functions) walk(body, visit)
  return {
    uniformBytes: space(UNIFORMS).meets,
    blockBytes: (block, start, end) => space(BLOCKS + block).meets(start, end),
    textureSlots: textures.meets,
    inputSlots: inputs.meets,
    outputSlots: outputs.meets,
  }
}
