export { createPool, type Pool, type PoolOptions, type PoolRenderOptions, type WorkOptions } from './pool.ts'
