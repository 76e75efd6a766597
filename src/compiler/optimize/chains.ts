// Turns an `else if` chain that lanes disagree on into arms that follow one another and leave a block. Nested, each
// link asks all quads twice whether they have a lane in it: for its arm, and for the rest of the chain. In a row, the second
// question goes only to the quads that took the arm.
import { emptyList, NO_ARGS, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { BUDGETS } from '../lower/budgets.ts'
import { createLike } from './like.ts'

export function unnestChains(body: Inst[]): void {
  for (let i = 0; i < body.length; i++) {
    const links = linksFrom(body[i])
    const inst = links.length > BUDGETS.nestedLinks ? (body[i] = unnest(links)) : body[i]
    if (inst.body) unnestChains(inst.body)
    if (inst.orElse) unnestChains(inst.orElse)
  }
}

/** The divergent `If`s with two sides, of which each ends the second side of the one before. */
function linksFrom(first: Inst): Inst[] {
  const links = emptyList()
  for (let link = first; link.orElse?.length && link.args[0].shape; link = link.orElse.at(-1)!)
    links.push(link)
  return links
}

function unnest(links: Inst[]): Inst {
  const block = createLike(links[0], Op.Block, NO_ARGS)
  const list = (block.body = emptyList())
  list.push(links[0])
  for (const link of links) {
    if (link.body!.at(-1)?.op !== Op.Break) link.body!.push(createLike(link, Op.Break, [block]))
    for (const inst of link.orElse!) list.push(inst)
    link.orElse = undefined
  }
  return block
}
