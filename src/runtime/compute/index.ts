// The stages that WebGL 2 lacks.
export { createLayeredTarget } from '../geometry/layers.ts'
export { geometryStage } from '../geometry/stage.ts'
export type { GeometryStage } from '../pipeline/pipeline.ts'
export { dispatch, type DispatchOptions } from './dispatch.ts'
