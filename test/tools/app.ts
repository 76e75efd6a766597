// A small app for any tool to build or run: an imported shader with an include, and an inline one.
import { frag } from '../plugin/project.ts'

export const SHADERS = {
  'a.frag': frag('#include "./lib/k.glsl"', 'vec4(K, 0, 0, 1)'),
  'lib/k.glsl': 'const float K = .2;',
}

/** Leaves what it has drawn in `drawn`. */
export const DRAW = `import { glsl } from 'unplugin-softshade'
import { render } from 'unplugin-softshade/runtime'
import a from './a.frag'
const inline = glsl\`precision highp float;
#include "./lib/k.glsl"
void main() { gl_FragColor = vec4(0, K, 0, 1); }\`
const drawn = [a, inline].map((shader) => render(shader, { width: 1, height: 1 }).data.join()).join(' ')
`
export const DRAWN = '51,0,0,255 0,51,0,255'

export const APP = { ...SHADERS, 'main.js': `${DRAW}console.log(drawn)` }

/** The same, for `precompile: true`. */
export const DRAW_PRECOMPILED = `import { render } from './a.frag'
const drawn = render({ width: 1, height: 1 }).data.join()
`
export const DRAWN_PRECOMPILED = '51,0,0,255'

export const FAULTY_INCLUDE = 'const float K = oops;'
export const FAULT = /k\.glsl:1:1[67]/

export const VITE_CONFIG = "import glsl from 'unplugin-softshade/vite'\nexport default { plugins: [glsl()] }"
