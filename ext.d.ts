// As client.d.ts, for `defaultExport: 'source'`.

declare module '*.glsl' {
  export const shader: import('./dist/index.js').Shader
  export const reflection: import('./dist/index.js').Reflection
  export const source: string
  /** Only for a fragment shader that the `precompile` option names. */
  export function render(options: import('./dist/index.js').PictureOptions): import('./dist/index.js').Picture
  export default source
}
declare module '*.vert' {
  export { default, reflection, shader, source } from '*.glsl'
}
declare module '*.frag' {
  export { default, reflection, render, shader, source } from '*.glsl'
}
declare module '*.vs' {
  export { default, reflection, shader, source } from '*.glsl'
}
declare module '*.fs' {
  export { default, reflection, render, shader, source } from '*.glsl'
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
declare module '*?probe' {
  export { shader as default, reflection, shader, source } from '*.glsl'
}
declare module '*?shadertoy' {
  const shader: import('./dist/index.js').ShaderWithPasses
  export default shader
}
declare module '*?shadertoy&probe' {
  export { default } from '*?shadertoy'
}
