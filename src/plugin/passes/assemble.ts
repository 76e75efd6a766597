// Puts compiled passes together as one module.
import type { Shader } from '../../compiler/index.ts'
import type { Uniform } from '../../ir/module.ts'
import { FACE_UNIFORM, isSampled, type Input, type Pass, type ShaderWithPasses } from '../../ir/passes.ts'

/** The last part of a path or an address. */
export const fileNameOf = (origin: string): string =>
  origin
    .replace(/(?<=^https?:.*)[?#].*/, '')
    .split(/[\\/]/)
    .at(-1)!

/** The inputs of one shader. Each is named as its file is, unless another has that name. */
export class Inputs {
  private readonly byKey = new Map<string, Input>()

  /** `key` is the same for all that mean one input. */
  add(input: Omit<Input, 'name'>, key = `${input.kind} ${input.origin}`): string {
    if (!this.byKey.has(key)) {
      const taken = new Set(this.list().map(({ name }) => name))
      const plain = fileNameOf(input.origin) || input.kind
      let name = plain
      for (let count = 2; taken.has(name); count++) name = `${plain}-${count}`
      this.byKey.set(key, { name, ...input })
    }
    return this.byKey.get(key)!.name
  }

  list(): Input[] {
    return [...this.byKey.values()]
  }
}

/** Whether any pass samples the input. */
export function isNeeded({ passes }: ShaderWithPasses, input: Input): boolean {
  return passes.some(({ shader, channels }) =>
    channels.some((channel) => channel.input === input.name && isSampled(shader, channel.uniform)),
  )
}

function uniformsOfAll(shaders: Shader[]): Uniform[] {
  const byName = new Map<string, Uniform>()
  for (const uniform of shaders.flatMap(({ reflection }) => reflection.uniforms))
    if (uniform.name !== FACE_UNIFORM && !byName.get(uniform.name)?.used) byName.set(uniform.name, uniform)
  return [...byName.values()]
}

/** Only the picture is opaque, so the probe of a buffer shows the alpha that it stores. */
function asBuffer(pass: Pass): Pass {
  const { opaque: _, ...reflection } = pass.shader.reflection
  return { ...pass, shader: { ...pass.shader, reflection } }
}

export function assemble(name: string, passes: Pass[], inputs: Inputs): ShaderWithPasses {
  const shaders = passes.map(({ shader }) => shader)
  return {
    format: Math.max(...shaders.map(({ format }) => format)),
    name,
    code: '',
    reflection: { ...shaders.at(-1)!.reflection, uniforms: uniformsOfAll(shaders) },
    unrunnable: 'it has passes or channels, so draw it with `createPlayer` from unplugin-softshade/passes',
    passes: [...passes.slice(0, -1).map(asBuffer), passes.at(-1)!],
    inputs: inputs.list(),
  }
}
