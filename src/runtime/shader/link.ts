// Checks that the stages of a pipeline fit together. It needs only their reflection.
import type { Declared, Shader } from '../../ir/module.ts'

function fail(message: string): never {
  throw new Error(`cannot link: ${message}`)
}

/** A trait counts only if both declarations state it. */
function compare(a: Declared, inA: Shader, b: Declared, inB: Shader): void {
  for (const trait in a) {
    if (trait !== 'name' && trait in b && a[trait] !== b[trait]) {
      fail(
        `\`${b.name}\` differs in \`${trait}\`: ${a[trait]} in ${inA.name}, but ${b[trait]} in ${inB.name}`,
      )
    }
  }
}

/** Throws an error that names the first mismatch. `stages` are in the order of the pipeline. */
export function checkLink(stages: Shader[]): void {
  const uniforms = new Map<string, [Declared, Shader]>()
  const owners: string[] = []
  stages.forEach((shader, i) => {
    const { linkage } = shader.reflection
    const before = stages[i - 1]
    const outputs = before?.reflection.linkage?.outputs
    for (const input of linkage?.inputs ?? []) {
      const output =
        outputs?.find(({ location }) => location !== undefined && location === input.location) ??
        outputs?.find(({ name }) => name === input.name)
      if (output) compare(output, before, input, shader)
      else if (outputs && input.required)
        fail(`${shader.name} needs \`${input.name}\`, which ${before.name} does not declare as an output`)
    }
    for (const uniform of linkage?.uniforms ?? []) {
      const { name, location = 0, locations = 0 } = uniform
      const earlier = uniforms.get(name)
      if (earlier) compare(...earlier, uniform, shader)
      uniforms.set(name, [uniform, shader])
      for (let at = location; at < location + locations; at++) {
        if ((owners[at] ??= name) !== name) fail(`\`${name}\` and \`${owners[at]}\` both have location ${at}`)
      }
    }
  })
}
