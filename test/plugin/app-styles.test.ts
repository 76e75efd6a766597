// The ways in which apps write their materials: each that works builds in silence, and a slip in each is found.
import { describe, expect, test } from 'vitest'
import { createProject, like, told } from './project.ts'

const THREE = "import * as THREE from 'three'\n"
const VERTEX = 'varying vec2 vUv; void main() { vUv = uv; gl_Position = vec4(position, 1.); }'
const paint = (color, head = '') => `${head}\nvoid main() { gl_FragColor = vec4(${color}); }`
const TIMED = `\`${paint('uTime', 'uniform float uTime;')}\``
const material = (text, more = '') => `new THREE.ShaderMaterial({ fragmentShader: \`${text}\`, ${more} })`

const check = async (files, options?) =>
  told(await createProject(files, ['three']).check(Object.keys(files), options))

describe('a misspelt uniform is found', () => {
  const SLIP = '{ uTiem: { value: 0 } }'
  const element = (uniforms) => `<shaderMaterial fragmentShader={${TIMED}} uniforms={${uniforms}} />`
  const call = (uniforms) => `new THREE.ShaderMaterial({ fragmentShader: ${TIMED}, uniforms: ${uniforms} })`
  test.each([
    ['useRef', `const ref = useRef(${SLIP}); ${element('ref.current')}`],
    ['useState', `const [all] = useState(() => (${SLIP})); ${element('all')}`],
    ['args', `<shaderMaterial args={[{ fragmentShader: ${TIMED}, uniforms: ${SLIP} }]} />`],
    ['merge', call(`THREE.UniformsUtils.merge([THREE.UniformsLib.fog, ${SLIP}])`)],
    ['Object.assign', call(`Object.assign({}, shared, ${SLIP})`)],
    ['a later assignment', `let all; function init() { all = ${SLIP}; ${call('all')} }`],
    ["drei's helper", `shaderMaterial({ uTiem: 0 }, \`${VERTEX}\`, ${TIMED})`],
    [
      'a renamed class',
      `import { ShaderMaterial as SM } from 'three'; new SM({ fragmentShader: ${TIMED}, uniforms: ${SLIP} })`,
    ],
  ])('through %s', async (_, script) => {
    expect(await check({ 'main.jsx': `${THREE};${script}` })).toEqual(
      like(/warning: .*`uTiem`; did you mean `uTime`/),
    )
  })

  test('but not in a value that may be replaced', async () => {
    const script = `const [all, setAll] = useState(${SLIP}); ${element('all')}
      let other; other = ${SLIP}; other = make(); ${call('other')}`
    expect(await check({ 'main.jsx': THREE + script })).toEqual([])
  })
})

test('a misspelt define is found, and a spare one is not', async () => {
  const text = paint('1.', '#ifdef USE_GLOW\n#endif')
  expect(await check({ 'main.js': THREE + material(text, 'defines: { USE_GLWO: 1, USE_UV: 1 }') })).toEqual(
    like(/main.js:4 warning: .*`USE_GLWO`; did you mean `USE_GLOW`/),
  )
})

test.each([
  [
    "an effect's template",
    "import { Effect } from 'postprocessing'\nnew Effect('a', `void mainImage(const in vec4 c, const in vec2 uv, out vec4 o) { o = c * 2; }`)",
    /main.jsx:2 error: `\*` cannot take/,
  ],
  [
    "an effect with Shadertoy's entry point",
    "import { Effect } from 'postprocessing'\nnew Effect('a', `\nvoid mainImage(out vec4 o, vec2 at) { o = at.xyxy; }`)",
    /main.jsx:3 error: no `mainImage` takes/,
  ],
  [
    'a material without `main`',
    THREE + material('float f() { return 1.; }'),
    /main.jsx:2 error: .*no `void main/,
  ],
  [
    'a regl command with one stage',
    'regl({ frag: `void main() { gl_FragColor = vec3(1); }` })',
    /error: .*`vec3`/,
  ],
  [
    'a custom material with one stage',
    `${THREE}new CSM({ baseMaterial: THREE.MeshStandardMaterial, vertexShader: 'varying vec3 vNormal; void main() {}' })`,
    /error: `vNormal` is already declared/,
  ],
  [
    'an element with a base material',
    `${THREE};<CSM baseMaterial={THREE.MeshBasicMaterial} fragmentShader="void main() { csm_Fragcolor = vec4(1.); }" />`,
    /error: .*did you mean `csm_FragColor`/,
  ],
  [
    'an output beside that of three',
    THREE + material('out vec4 color; void main() { color = vec4(1.); }'),
    /error: .*`glslVersion: THREE.GLSL3`/,
  ],
])('%s fails', async (_, script, pattern) => {
  expect(await check({ 'main.jsx': script })).toEqual(like(pattern))
})

describe('what another script supplies', () => {
  test.each([
    ['a chunk', material(paint('rot(1.)', '#include <turns>')), 'THREE.ShaderChunk.turns = text'],
    [
      "an addition to three's chunk",
      material(paint('uWind', '#include <common>')),
      'ShaderChunk.common += text',
    ],
    [
      'code from a helper',
      `const sky = ${material(paint('uWind'))}; addWind(sky)`,
      'export const addWind = (one) => { one.onBeforeCompile = patch }',
    ],
    [
      'a vertex shader',
      `export const sky = ${material(paint('vUv.x', 'varying vec2 vUv;'))}`,
      'sky.vertexShader = text',
    ],
    ['a define', material(paint('STEPS')), 'sky.defines = { STEPS: 4 }'],
    [
      'a uniform',
      material(paint('uTime', 'uniform float uTime;'), 'uniforms: {}'),
      'Object.assign(sky.uniforms, { uTime: { value: 0 } })',
    ],
    [
      "a camera's uniform in regl",
      "regl({ vert: 'uniform mat4 view; void main() { gl_Position = view[0]; }', frag: 'void main() {}', uniforms: {} })",
      "import camera from 'regl-camera'",
    ],
    ['fog', material(paint('fogNear', '#include <fog_pars_fragment>')), 'sky.fog = true'],
    [
      'shadows',
      material(paint('vDirectionalShadowCoord[0]', '#include <shadowmap_pars_fragment>')),
      'sky.lights = true',
    ],
  ])('is only missed without it: %s', async (_, script, other) => {
    expect(await check({ 'main.js': THREE + script, 'other.js': other })).toEqual([])
    expect(await check({ 'main.js': THREE + script })).not.toEqual([])
  })

  test("does not count if it is another material's patch", async () => {
    const other = 'material.onBeforeCompile = (shader) => { shader.vertexShader = `uniform float uWind;` }'
    const script = `const material = ${material(paint('uWind'))}; new THREE.Mesh(box, material)`
    expect(await check({ 'main.js': THREE + script, 'other.js': other })).toEqual(like(/error: .*`uWind`/))
  })
})

test('a file that is imported with `?raw` is checked as its material has it', async () => {
  const script = `${THREE}import fragmentShader from './a.frag?raw'
    new THREE.ShaderMaterial({ fragmentShader, defines: { STEPS: 3 } })`
  expect(await check({ 'a.frag': paint('STEPS'), 'main.js': script })).toEqual([])
})

test('WGSL under the keys of a program is left alone', async () => {
  const script = 'draw({ vertex: `@vertex fn main() {}`, fragment: `@fragment fn main() {}` })'
  expect(await check({ 'main.js': script })).toEqual([])
})

test("a clash with three's prefix fails, unless a script may run the compiled shader", async () => {
  const files = { 'a.frag': paint('luminance', 'uniform float luminance;') }
  const options = { defaultExport: 'shader' }
  expect(await check(files, options)).toEqual(like(/error: `luminance` is already declared/))
  const found = await check({ ...files, 'main.js': "import 'unplugin-softshade/runtime'" }, options)
  expect(found).toEqual(like(/warning: .*no default precision/, /warning: `luminance` is already declared/))
})
