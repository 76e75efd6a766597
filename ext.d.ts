// As client.d.ts, for `defaultExport: 'source'`.

declare module '*.glsl' {
  export const shader: import('./dist/index.js').Shader
  export const reflection: import('./dist/index.js').Reflection
  export const source: string
  export default source
}
declare module '*.vert' {
  export { default, reflection, shader, source } from '*.glsl'
}
declare module '*.frag' {
  export { default, reflection, shader, source } from '*.glsl'
}
declare module '*.vs' {
  export { default, reflection, shader, source } from '*.glsl'
}
declare module '*.fs' {
  export { default, reflection, shader, source } from '*.glsl'
}
declare module '*.geom' {
  export { default, reflection, shader, source } from '*.glsl'
}
declare module '*.comp' {
  export { default, reflection, shader, source } from '*.glsl'
}
declare module '*.wgsl' {
  export const source: string
  export default source
}
