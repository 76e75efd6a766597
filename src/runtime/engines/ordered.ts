// Regions that run as if quad after quad. Only pipelines and atomics need them, so they join the interpreter when first used.
import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import { registers } from '../../ir/lanes.ts'
import * as Op from '../../ir/opcodes.ts'
import { matter, select } from './interpreter-quads.ts'
import { execute, regionOps } from './interpreter.ts'

/** `build` must not branch. Quads with the same `key` do all of it in turn. */
export function ordered(b: Builder, key: Inst, build: () => void): void {
  // The interpreter takes stretches of quads in which no key comes twice.
  regionOps[Op.Ordered] ??= (steps, keys) => () => {
    const { start, end } = matter
    const seen = new Set<number>()
    for (let at = start; at < end; execute(steps)) {
      const first = at
      seen.clear()
      while (at < end && seen.size < seen.add(registers.ints[keys + registers.ints[at]]).size) at++
      select(first, at)
    }
    select(start, end)
  }
  b.region(Op.Ordered, build, [key])
}
