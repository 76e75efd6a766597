export type { ShaderWithPasses } from '../../ir/passes.ts'
export type { InputImage, InputValue } from './inputs.ts'
export {
  createPlayer,
  type FrameOptions,
  type PassOptions,
  type Player,
  type PlayerOptions,
  type PoolPlayer,
} from './player.ts'
