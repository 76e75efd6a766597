import type { Shader } from 'unplugin-softshade'
import type { ShaderFiles } from './demo.ts'

const shaders = import.meta.glob<Shader>('../../shaders/*', { eager: true, import: 'default' })
// The `source` export would do for WebGL, but the editor wants the comments too.
const texts = import.meta.glob<string>('../../shaders/*', { eager: true, import: 'default', query: '?raw' })

export const FILES: ShaderFiles = Object.fromEntries(
  Object.entries(shaders).map(([path, shader]) => [path.split('/').at(-1), { shader, text: texts[path] }]),
)
