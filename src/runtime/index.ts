export type { Reflection, Shader } from '../ir/module.ts'
export { createContext, type Context, type ContextOptions, type EngineName } from './context.ts'
export { render, type Picture, type Region, type RenderOptions } from './render.ts'
