// Reads a texture once, ahead of the branches, where many of them make the same read. A sampler is some hundred
// instructions, so copies of it cost more to compile at load than skipping it in a few lanes saves.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'

const MANY = 3

/** The bodies round an instruction, outermost first, each with its instruction that leads there. */
type Path = { body: Inst[]; inst: Inst }[]

export function shareSamples(root: Inst[]): void {
  const sites = new Map<string, Path[]>()
  const results: Inst[] = []
  const visit = (body: Inst[], outer: Path): void => {
    for (const inst of body) {
      if (inst.op === Op.Result) results.push(inst)
      if (inst.op !== Op.Texture && !inst.body) continue
      const path = [...outer, { body, inst }]
      if (inst.body) for (const inner of [inst.body, inst.orElse ?? []]) visit(inner, path)
      else {
        const key = `${inst.imm} ${inst.args.map(({ id }) => id)}`
        if (!sites.get(key)?.push(path)) sites.set(key, [path])
      }
    }
  }
  visit(root, [])

  const replacements = new Map<Inst, Inst>()
  for (const paths of sites.values()) {
    if (paths.length < MANY) continue
    const [first] = paths
    const { body: home, inst: shared } = first.at(-1)!
    // The arguments are visible at every site, so they stand ahead of the first in a body that holds them all.
    const common = first.findLast(({ body }, depth) => paths.every((path) => path[depth]?.body === body))!
    if (common.body !== home) {
      home.splice(home.indexOf(shared), 1)
      common.body.splice(common.body.indexOf(common.inst), 0, shared)
    }
    for (const path of paths) replacements.set(path.at(-1)!.inst, shared)
  }
  for (const { args } of results) args[0] = replacements.get(args[0]) ?? args[0]
}
