export type { Picture } from './canvas/drawable.ts'
export type { WebGLOptions } from './canvas/runtime.ts'
export {
  createCanvas,
  createGL,
  readPicture,
  type GLOptions,
  type StackGLExtensions,
} from './canvas/headless.ts'
export { installWebGL, type InstallOptions } from './canvas/install.ts'
