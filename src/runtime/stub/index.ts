// The stub: all that runs a precompiled shader. Generated modules import it, and each names only the parts that it needs.
// It is built as one file with no imports. plugin/precompile writes its callers, so the two change together.
export { assignPart, assignPresets } from '../shader/names.ts'
export { imageLoader, writeImages } from './images.ts'
export { compileHex } from './kernel.ts'
export { createRender } from './render.ts'
export { refuseTexture, writeBlock, writeMember, writeValue } from './uniforms.ts'
