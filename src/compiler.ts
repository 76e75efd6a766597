// The compiler as users call it: with hosts. All that this file imports runs in a browser.
export * from './compiler/index.ts'
export { compilePasses, type PassesOptions, type PassesResult } from './plugin/passes/compile-export.ts'
export { compile, hostedSource, inspect, type CompileOptions, type TextHost } from './plugin/compile-text.ts'
