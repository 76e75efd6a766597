import type { Stage } from '../ir/module.ts'

export interface CompileOptions {
  /** Inferred from the content when left out. */
  stage?: Stage
  /** Names the shader, and the file of an input that is a string. Default 'shader'. */
  filename?: string
  /** Macros defined before the first line. `true` is 1, and `false` leaves the name undefined. */
  defines?: Record<string, string | number | boolean>
  /** The language of a shader without `#version`, written as in that directive. Default '100'. */
  defaultVersion?: string
  /** What a `float` without any precision in a GLSL ES fragment shader gets. Default 'error'. */
  missingPrecision?: 'error' | 'warning'
  /**
   * The input is meant to be included. It needs no entry point and no precision, and without `#version` it may be in
   * any version. A name that the includer could supply is no fault, and marks the functions that need it as incomplete.
   * 'auto' makes it a chunk if no `main` is left after preprocessing.
   */
  chunk?: boolean | 'auto'
  /**
   * The host may define macros at run time. An undeclared name that could be one gets a warning in place of an error,
   * and the shader is `unrunnable`.
   */
  runtimeDefines?: boolean
  /** Stops before any code is made, which is quicker. The shader has its reflection, and is `unrunnable`. */
  checkOnly?: boolean
  /** False skips the optimizer's passes. Default true. */
  optimize?: boolean
  /** Gives a fragment shader the second copy of its code that `probe` and `probePicture` run. */
  probe?: boolean
  /** Takes only what a WebGL context would: what is otherwise a `not-webgl` warning is an error. */
  webgl?: WebGLRules
}

export interface WebGLRules {
  version: 1 | 2
  /** The extensions of GLSL that the context has enabled, such as `GL_EXT_frag_depth`. */
  extensions?: string[]
}

export interface AnalyzeOptions extends CompileOptions {
  /** Undeclared names do not stop the compile. The reporter lists them, and the caller settles what each is. */
  deferNames?: boolean
}
