// Regions that run as if quad after quad. Only pipelines and atomics need them, so they join the interpreter when first used.
import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { registers } from '../../ir/primitives.ts'
import { execute, matter, regionOps } from './interpreter.ts'

/** `build` must not branch. Quads with the same `key` do all of it in turn. */
export function ordered(b: Builder, key: Inst, build: () => void): void {
  // The interpreter takes stretches of quads in which no key comes twice.
  regionOps[Op.Ordered] ??= (steps) => (first, end, keys) => {
    const seen = new Set<number>()
    for (matter.end = first; matter.end < end; execute(steps)) {
      seen.clear()
      for (
        matter.start = matter.end;
        matter.end < end && !seen.has(registers.i[keys | matter.end]);
        matter.end += 4
      ) {
        seen.add(registers.i[keys | matter.end])
      }
    }
    matter.start = first
  }
  b.region(Op.Ordered, build, [key])
}
