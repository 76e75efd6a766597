export type { Picture, WebGLOptions } from './canvas/drawable.ts'
export {
  createCanvas,
  createGL,
  readPicture,
  type GLOptions,
  type StackGLExtensions,
} from './canvas/headless.ts'
export { installWebGL, type InstallOptions } from './canvas/install.ts'
