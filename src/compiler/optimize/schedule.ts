// Shortens the lives of values. A kernel holds several vectors for each, so only a handful fit in registers, and
// working on x, y and z in turn spills them all. Source order stays, except that an instruction moves up as soon
// as it is ready and is the last to need one of its arguments. Nothing moves across a region.
import { walk, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'

/** While this pass runs, an instruction's `mark` is the index of its node. Uniform arguments count for nothing. */
interface Node {
  inst: Inst
  /** Its uses that have not been placed. */
  uses: number
  /** Its users in the stretch that is being ordered. */
  users: Node[]
  /** Its arguments that have not been placed, or -1 once it has been itself. */
  waiting: number
}

export function schedule(root: Inst[]): void {
  const nodes: Node[] = []
  const countUse = (arg: Inst): unknown => arg.shape && nodes[arg.mark].uses++
  walk(root, (inst) => {
    inst.mark = nodes.push({ inst, uses: 0, users: [], waiting: 0 }) - 1
    inst.args.forEach(countUse)
  })

  const candidates: Node[] = []

  function place(node: Node, into: Inst[]): void {
    node.waiting = -1
    into.push(node.inst)
    const { inst, users } = node
    for (let i = 0; i < inst.args.length; i++) {
      const source = inst.args[i].shape ? nodes[inst.args[i].mark] : undefined
      // A square has two uses left, in one user.
      if (!source || --source.uses > 2 || !source.uses) continue
      for (let j = 0; j < source.users.length; j++) candidates.push(source.users[j])
    }
    for (let i = users.length - 1; i >= 0; i--) if (--users[i].waiting === 0) candidates.push(users[i])
  }

  function endsALife({ op, args }: Inst): boolean {
    const ownUses = args[0] === args[1] ? 2 : 1
    return op === Op.Result || args.some((arg) => arg.shape && nodes[arg.mark].uses === ownUses)
  }

  function orderStretch(stretch: Node[], into: Inst[]): void {
    for (const node of stretch) {
      for (const arg of node.inst.args) {
        if (!arg.shape) continue
        nodes[arg.mark].users.push(node)
        if (nodes[arg.mark].waiting >= 0) node.waiting++
      }
    }
    for (const node of stretch) if (isUniform(node.inst)) place(node, into)
    for (const node of stretch) {
      if (node.waiting >= 0) place(node, into)
      for (let next; (next = candidates.pop());) {
        if (next.waiting === 0 && Op.isPure(next.inst.op) && endsALife(next.inst)) place(next, into)
      }
    }
  }

  function orderBody(body: Inst[]): void {
    let stretch: Node[] = []
    for (const inst of body.splice(0)) {
      if (!inst.body) {
        stretch.push(nodes[inst.mark])
        continue
      }
      orderStretch(stretch, body)
      stretch = []
      place(nodes[inst.mark], body)
      orderBody(inst.body)
      if (inst.orElse) orderBody(inst.orElse)
    }
    orderStretch(stretch, body)
  }

  orderBody(root)
}

const isUniform = ({ op, shape }: Inst): boolean => !shape && Op.isPure(op)
