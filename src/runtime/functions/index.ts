export type { ShaderFunction } from '../../ir/module.ts'
export { bindFunction, call, type BoundFunction, type CallOptions } from './call.ts'
export { callEach, type EachOptions } from './each.ts'
