// What the words of a shader give away before it is parsed.
import type { Stage } from '../ir/module.ts'
import type { Token } from './preprocess/lexer.ts'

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
