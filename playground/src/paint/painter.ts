import { Remote } from '../remote.ts'
import type { Frame } from './player.ts'
import type { PaintRequest } from './worker.ts'

/** The page's side of a worker that draws. */
export const createPainter = (): Remote<PaintRequest, Frame> =>
  new Remote(() => new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' }))
