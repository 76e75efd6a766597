// Sorts tasks into blocks, each of which runs only if one of some gates is open.
import type { Inst } from '../../../ir/ir.ts'
import type { Gate } from './gates.ts'
import type { Task, Tasks } from './tasks.ts'

/** Work is needed if one of these gates is open. Without a list, it always is. */
export type Need = Gate[] | undefined

export interface Block {
  need: Need
  tasks: Task[]
  work: number
  /** The blocks that have to come before it. */
  inputs: Set<Block>
  /** It is so little work that each block which needs one of its values had better work that out again. */
  isRepeated: boolean
}

export interface Blocks {
  /** In an order in which they can run. The first needs no gate, and waits for none. */
  list: Block[]
  blockOf: Map<Task, Block>
  /** By gate, when its chain is needed. */
  within: Map<Gate, Need>
}

/** Work that more gates share is taken as always needed. */
const MOST_GATES = 12
/** The most work that shares the sweep which measures. It is wasted if the bounds then save too little. */
const MOST_FIRST = 16
const MOST_REPEATED = 8

interface Node {
  task: Task
  inputs: Node[]
  /** How many of its users are yet to pass their need on. */
  users: number
  need: Need
  /** The most chains on a way from it to the end. Work of one need and level can be done in one go. */
  level: number
}

/** The first block has all that the `measured` values need. */
export function formBlocks(results: Inst[], measured: Inst[], tasks: Tasks, gates: Gate[]): Blocks {
  const { last, all } = findNodes([...results, ...measured], tasks)
  const early = new Set(findNodes(measured, tasks).all.map(({ task }) => task))
  const within = spreadNeeds(last)

  const first = createBlock(undefined)
  const blocks = new Map<string, Block>()
  const blockOf = new Map<Task, Block>()
  // The order of the source keeps few values alive at a time.
  all.sort((a, b) => a.task.origin.index - b.task.origin.index)
  for (const { task, inputs, need, level } of inOrder(all)) {
    // One more store costs less than a sweep for a strand's start alone.
    const fitsFirst = (task.strands && !task.gate) || (!need && first.work + task.work <= MOST_FIRST)
    const isFirst =
      early.has(task) || (fitsFirst && inputs.every((input) => blockOf.get(input.task) === first))
    const name = `${level} ${need?.map((gate) => gates.indexOf(gate)).sort()}`
    if (!isFirst && !blocks.has(name)) blocks.set(name, createBlock(need))
    const block = isFirst ? first : blocks.get(name)!
    blockOf.set(task, block)
    block.tasks.push(task)
    block.work += task.work
    for (const input of inputs) block.inputs.add(blockOf.get(input.task)!)
  }

  const others = [...blocks.values()]
  for (const block of others) {
    const isShared = !!block.need && block.need.length > 1
    block.isRepeated = isShared && block.work <= MOST_REPEATED && block.tasks.every(({ strands }) => !strands)
  }
  others.sort((a, b) => a.tasks.at(-1)!.origin.index - b.tasks.at(-1)!.origin.index)
  return { list: inOrder([first, ...others]), blockOf, within }
}

/** Gives each node its need and its level, going back from those that are always needed. */
function spreadNeeds(last: Node[]): Blocks['within'] {
  const within = new Map<Gate, Need>()
  const either = (a: Need, b: Need): Need => {
    if (!a || !b || a === b) return a && b
    const both = [...new Set([...a, ...b])]
    const known = new Map<Gate, boolean>()
    /** Whether a gate is only open where one of these, further out, is too. */
    const isImplied = (gate: Gate): boolean => {
      if (!known.has(gate))
        known.set(gate, !!within.get(gate)?.every((outer) => both.includes(outer) || isImplied(outer)))
      return known.get(gate)!
    }
    const need = both.filter((gate) => !isImplied(gate))
    return need.length > MOST_GATES ? undefined : need
  }

  for (const node of last) node.need = undefined
  for (let ready = last.filter(({ users }) => !users), node; (node = ready.pop());) {
    const { gate, after } = node.task
    const outer = node.need
    if (gate) {
      within.set(gate, outer)
      node.need = [gate]
    }
    for (const input of node.inputs) {
      const isCarried = !!after?.includes(input.task)
      input.need = either(input.need, isCarried ? outer : node.need)
      input.level = Math.max(input.level, node.level + +(!!input.task.gate && !isCarried))
      if (!--input.users) ready.push(input)
    }
  }
  return within
}

const createBlock = (need: Need): Block => ({
  need,
  tasks: [],
  work: 0,
  inputs: new Set(),
  isRepeated: false,
})

function findNodes(results: Inst[], tasks: Tasks): { last: Node[]; all: Node[] } {
  const nodes = new Map<Task, Node>()
  const nodesOf = (list: (Task | undefined)[]): Node[] =>
    [...new Set(list)].flatMap((task) => {
      if (task && !nodes.has(task)) nodes.set(task, { task, inputs: [], users: 0, need: [], level: 0 })
      return nodes.get(task!) ?? []
    })
  const last = nodesOf(results.map((result) => tasks.of(result)))
  for (const node of nodes.values()) {
    const { reads, after = [] } = node.task
    node.inputs = nodesOf([...after, ...reads.map((value) => tasks.of(value))])
    for (const input of node.inputs) input.users++
  }
  return { last, all: [...nodes.values()] }
}

/** Moves each one's inputs ahead of it. */
function inOrder<T extends { inputs: Iterable<T> }>(list: T[]): T[] {
  const entered = new Set<T>()
  const done = new Set<T>()
  for (let stack = list.toReversed(), item; (item = stack.at(-1));) {
    if (entered.has(item)) done.add(stack.pop()!)
    else {
      entered.add(item)
      for (const input of [...item.inputs].reverse()) if (!entered.has(input)) stack.push(input)
    }
  }
  return [...done]
}
