// Compiles shaders by WebGL's rules. Contexts share the results, so a renderer for each request compiles only once.
import { compile, formatFrame, type CompileResult, type Diagnostic } from 'unplugin-softshade/compiler'
import { GL } from '../constants.ts'
import type { State } from '../state.ts'

export interface Compiled extends Pick<CompileResult, 'shader' | 'mentioned'> {
  log: string
}

/** The extension of GLSL that each one of WebGL 1 brings. */
const GLSL_EXTENSIONS = {
  OES_standard_derivatives: 'GL_OES_standard_derivatives',
  EXT_frag_depth: 'GL_EXT_frag_depth',
  EXT_shader_texture_lod: 'GL_EXT_shader_texture_lod',
  WEBGL_draw_buffers: 'GL_EXT_draw_buffers',
}

/** How many characters of source the cache may stand for. */
const CACHE_CHARACTERS = 2 ** 22
/** What any entry counts for, which bounds how many there are. */
const LEAST_CHARACTERS = 2 ** 13

/** The least recently used first. */
const cache = new Map<string, Compiled>()
let cachedCharacters = 0
let lastNumber = 0

const weightOf = (key: string): number => Math.max(key.length, LEAST_CHARACTERS)

export function compileSource(gl: State, type: number, source: string): Compiled {
  const stage = type === GL.VERTEX_SHADER ? 'vertex' : 'fragment'
  const { version } = gl.drawable
  const extensions = Object.entries(GLSL_EXTENSIONS).flatMap(([name, glsl]) =>
    gl.hasExtension(name) ? glsl : [],
  )
  const key = `${stage} ${version} ${extensions}\n${source}`
  let compiled = cache.get(key)
  if (!compiled) {
    const filename = `${stage} shader ${++lastNumber}`
    const { shader, mentioned, diagnostics } = compile(source, {
      stage,
      filename,
      webgl: { version, extensions },
    })
    compiled = { shader, mentioned, log: diagnostics.map(describe).join('') }
    cachedCharacters += weightOf(key)
  }
  cache.delete(key)
  cache.set(key, compiled)
  for (const old of cache.keys()) {
    if (cachedCharacters <= CACHE_CHARACTERS) break
    cache.delete(old)
    cachedCharacters -= weightOf(old)
  }
  return compiled
}

/** The first line is in the form that browsers have, since libraries read the line number from it. */
const describe = (diagnostic: Diagnostic): string =>
  `${diagnostic.severity.toUpperCase()}: 0:${diagnostic.line}: ${diagnostic.message}\n${formatFrame(diagnostic)}\n`
