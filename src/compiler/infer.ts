// What the words of a shader give away before it is parsed.
import type { Stage } from '../ir/module.ts'
import type { Token } from './preprocess/lexer.ts'

/** The stage in the words after `#pragma`, as glslc and glslang's users write it: `shader_stage(vertex)`. */
export function stageInPragma(words: { text: string }[]): Stage | undefined {
  const line = words.map(({ text }) => text).join('')
  return /^shader_stage\((vertex|fragment|geometry|compute)\)$/.exec(line)?.[1] as Stage | undefined
}

export function inferStage(tokens: { text: string }[]): Stage {
  let stage: Stage = 'fragment'
  for (const { text } of tokens) {
    // prettier-ignore
    switch (text) {
      case 'local_size_x': case 'local_size_y': case 'local_size_z': case 'gl_GlobalInvocationID':
        return 'compute'
      case 'EmitVertex': case 'gl_in':
        return 'geometry'
      case 'attribute': case 'gl_Position': case 'gl_PointSize': case 'gl_VertexID': case 'gl_InstanceID':
        stage = 'vertex'
    }
  }
  return stage
}

export function declaresMain(tokens: Token[]): boolean {
  return tokens.some(({ text }, i) => text === 'main' && tokens[i + 1].kind === '(')
}
