// Makes one access to a whole quad of four accesses to neighbouring words. That is what a private array comes to
// where all of a quad's lanes have the same index, which only the shapes can tell.
import { PER_LANE, walk, type Inst } from '../ir/ir.ts'
import * as Op from '../ir/opcodes.ts'

/** Says whether it has changed anything. */
export function widenAccesses(body: Inst[]): boolean {
  let changed = false
  walk(body, (inst) => {
    const { op, args } = inst
    const start = (op === Op.Reload || op === Op.Store) && startOfRun(args.at(-1)!)
    if (!start) return
    inst.op = op === Op.Reload ? Op.ReloadQuad : Op.StoreQuad
    args[args.length - 1] = start
    changed = true
  })
  return changed
}

/** If an address is `start + 4 * lane`, with the same start across a quad, gives that. */
function startOfRun({ op, args }: Inst): Inst | undefined {
  if (op !== Op.IAdd || !args.some(isLaneOffset)) return undefined
  return args.find(({ shape }) => !(shape & PER_LANE))
}

const isLaneOffset = ({ op, args }: Inst): boolean =>
  op === Op.Shl && args[0].op === Op.LaneIndex && args[1].op === Op.Const && args[1].imm === 2
