// Faults between files: a program's stages, and the script that hands them to a library.
import { cpSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { createServer } from 'vite'
import { describe, expect, onTestFinished, test } from 'vitest'
import { bundlers, viteConfig } from './bundle.ts'
import { CHECKOUT, createProject, like, told } from './project.ts'

const VERTEX =
  'varying vec2 vUv;\nvoid main() { vUv = uv; gl_Position = projectionMatrix * vec4(position, 1.); }'
const fragment = (head = '', color = 'vUv.xyxy') =>
  `varying vec2 vUv;\n${head}\nvoid main() { gl_FragColor = ${color}; }`
const IMPORTS =
  "import * as THREE from 'three'\nimport vertexShader from './mesh.vert'\nimport fragmentShader from './a.frag'\n"
const material = (more = '', kind = 'ShaderMaterial') =>
  `const material = new THREE.${kind}({ vertexShader, fragmentShader, ${more} })`

/** Checks the files in their order, as a bundler would come to them. */
const check = async (files, options, packages = ['three']) =>
  told(await createProject(files, packages).check(Object.keys(files), options))
const checkApp = (script, frag, vert = VERTEX) =>
  check({ 'main.js': IMPORTS + script, 'mesh.vert': vert, 'a.frag': frag })

describe('files that pair by name', () => {
  const checkFixtures = async (...names) =>
    told(await createProject({}, ['three']).withFixture('host').check(names))

  test.each([[['wave.vert']], [['wave.frag']], [['wave.vert', 'wave.frag']]])(
    'are linked once, from %j',
    async (names) => {
      expect(await checkFixtures(...names.map((name) => `varying-mismatch/${name}`))).toEqual(
        like(
          /wave.frag:1 warning: `vUv` is `vec3`.*`vec2`.*paired by their names/,
          /wave.frag:2 warning: `vHeigth`.*did you mean `vHeight`/,
        ),
      )
    },
  )

  test.each([
    ['sea/vertex.glsl', 'sea/fragment.glsl'],
    ['seaVert.glsl', 'seaFrag.glsl'],
    ['sea.vs', 'sea.fs'],
    ['sea.vert.glsl', 'sea.frag.glsl'],
    ['vertex/sea.glsl', 'fragment/sea.glsl'],
  ])('%s goes with %s', async (vert, frag) => {
    expect(
      await check({ [frag]: fragment('varying float vDepth;', 'vec4(vDepth)'), [vert]: VERTEX }),
    ).toEqual(like(/warning: `vDepth` is read here/))
  })

  test('are left alone where a script pairs them otherwise', async () => {
    const files = {
      'a.frag': fragment(),
      'a.vert': 'void main() { gl_Position = viewMatrix[0]; }',
      'mesh.vert': VERTEX,
    }
    expect(await check({ ...files, 'main.js': IMPORTS + material() })).toEqual([])
  })

  test('a varying that is never written warns, unless nothing reads it or a skipped branch writes it', async () => {
    expect(await checkFixtures('varying-unwritten/wave.vert')).toEqual(
      like(/wave.vert:2 warning: `vUv` is declared and never written/),
    )
    const unwritten = VERTEX.replace('vUv = uv;', '')
    expect(await check({ 'a.vert': unwritten, 'a.frag': fragment() })).toEqual(
      like(/a.vert:1 warning: `vUv` is never written/),
    )
    expect(await check({ 'a.vert': unwritten, 'a.frag': fragment('', 'vec4(1)') })).toEqual([])
    expect(await check({ 'a.vert': VERTEX.replace('vUv = uv;', '\n#ifdef A\nvUv = uv;\n#endif\n') })).toEqual(
      [],
    )
  })
})

describe('a script', () => {
  const MISMATCH = fragment().replace('vec2', 'vec3')
  const FILES = { 'mesh.vert': VERTEX, 'a.frag': MISMATCH }

  test.each([
    ['main.js', IMPORTS + material()],
    ['main.js', `${IMPORTS}export default { vertexShader, fragmentShader }`],
    [
      'main.js',
      `${IMPORTS}class Sea extends THREE.ShaderMaterial { constructor(more) { super({ ...more, vertexShader, fragmentShader }) } }`,
    ],
    [
      'main.ts',
      `${IMPORTS}const stages = { vertexShader, fragmentShader } as const\nnew THREE.ShaderMaterial({ ...stages } satisfies object)`,
    ],
    [
      'main.tsx',
      `${IMPORTS}export const Sea = () => <mesh><shaderMaterial vertexShader={vertexShader} fragmentShader={fragmentShader} /></mesh>`,
    ],
    [
      'main.js',
      `${IMPORTS}import { shaderMaterial } from '@react-three/drei'\nshaderMaterial({}, vertexShader, fragmentShader)`,
    ],
    [
      'Sea.vue',
      `<template><p>a < b</p></template>\n<script setup lang="ts">\n${IMPORTS}${material()}\n</script>`,
    ],
    [
      'main.js',
      "import { source } from './mesh.vert'\nimport * as frag from './a.frag'\nnew THREE.ShaderMaterial({ vertexShader: source, fragmentShader: frag.source })",
    ],
    [
      'main.js',
      "new THREE.ShaderMaterial({ vertexShader: require('./mesh.vert').default, fragmentShader: require('./a.frag').source })",
    ],
    ['main.js', `${IMPORTS}const look = { transparent: true }\n${material('...look')}`],
    ['main.js', IMPORTS.replace(/(vert|frag)'/g, "$1?raw'") + material()],
  ])('pairs its shaders, and fails on a mismatch: %s %j', async (name, script) => {
    expect(await check({ [name]: script, ...FILES })).toEqual(
      like(/^a.frag:1 error: `vUv` is `vec3`.*`vec2` in mesh.vert$/),
    )
  })

  const DEFAULTS = 'const defaults = { vertexShader, fragmentShader }'
  test.each([
    ['main.js', material('...options')],
    ['main.js', material('[key]: value')],
    ['main.js', 'export const all = { vertexShader, fragmentShader, ...options }'],
    ['main.js', `${DEFAULTS}\nnew THREE.ShaderMaterial({ ...defaults, ...options })`],
    ['main.js', `${DEFAULTS}\nnew THREE.ShaderMaterial(Object.assign({}, defaults, options))`],
    ['main.ts', `${DEFAULTS} as const\nmake({ ...defaults, fragmentShader: other })`],
    ['main.js', `${material()}\nmaterial.setValues(options)`],
    ['main.js', `${material()}\nObject.assign(material, options)`],
    ['main.jsx', '<shaderMaterial vertexShader={vertexShader} fragmentShader={fragmentShader} {...props} />'],
    ['main.jsx', '<shaderMaterial args={[{ vertexShader, fragmentShader }]} {...props} />'],
  ])('only warns of a pair that options may replace: %s %j', async (name, script) => {
    expect(await check({ [name]: IMPORTS + script, ...FILES })).toEqual(
      like(/^a.frag:1 warning: `vUv` is `vec3`.*other options may replace this shader$/),
    )
  })

  test('only warns of defaults that another script merges', async () => {
    const user = "import { defaults } from './main.js'\nmake({ ...defaults, ...options })"
    expect(await check({ 'main.js': `${IMPORTS}export ${DEFAULTS}`, 'user.js': user, ...FILES })).toEqual(
      like(/^a.frag:1 warning/),
    )
  })

  test('does not rely on settings that options may replace', async () => {
    const script = (settings) => `new THREE.ShaderMaterial({ ${settings}, vertexShader, fragmentShader })`
    const sized = fragment('uniform vec4 uAll[COUNT];', 'uAll[0]')
    expect(await checkApp(script('defines: { COUNT: 0 }'), sized)).toContainEqual(
      expect.stringMatching(/error/),
    )
    expect(await checkApp(script('defines: { COUNT: 0 }, ...options'), sized)).toEqual([])
    expect(await checkApp(script('defines: { COUNT: 0, ...more }'), sized)).toEqual([])
  })

  test.each([
    ['vertexShader, fragmentShader: wide ? fragmentShader : flat', /a.frag:1 warning.*`wide` is true$/],
    ['vertexShader, fragmentShader: wide ? flat : fragmentShader', /a.frag:1 warning.*`wide` is false$/],
    ['vertexShader: wide ? deep : vertexShader, fragmentShader: wide ? fragmentShader : flat'],
    ['vertexShader: wide ? deep : vertexShader, fragmentShader: !wide ? flat : fragmentShader'],
  ])('checks both sides of `%s`', async (stages, ...expected) => {
    const script = `${IMPORTS}import flat from './b.frag'\nimport deep from './c.vert'\nnew THREE.ShaderMaterial({ ${stages} })`
    const deep = VERTEX.replace('vec2', 'vec3').replace('= uv', '= position')
    expect(await check({ 'main.js': script, ...FILES, 'b.frag': fragment(), 'c.vert': deep })).toEqual(
      like(...expected),
    )
  })

  test('is followed through other scripts and aliases', async () => {
    const files = {
      'main.js': `import { vertexShader, fragmentShader } from '@/all'\n${material()}`,
      'all.ts': "export { default as vertexShader } from './mesh.vert'\nexport * from './more.js'",
      'more.js': "import text from './a.frag'\nexport const fragmentShader = text",
    }
    expect(await check({ ...files, ...FILES }, { alias: { '@': '.' } })).toEqual(like(/^a.frag:1 error/))
  })

  test.each([
    `function make(fragmentShader) { ${material()} }`,
    `${material()}\nmaterial.onBeforeCompile = patch`,
    `${material()}\nmaterial.vertexShader = other`,
    'new THREE.ShaderMaterial({ vertexShader: withDepth(vertexShader), fragmentShader })',
    'new THREE.ShaderMaterial({ vertexShader: head + vertexShader, fragmentShader })',
  ])('that may add a varying is not told that one is missing: %j', async (script) => {
    expect(await checkApp(script, fragment('varying float vDepth;', 'vec4(vDepth)'))).toEqual([])
  })

  test("that gives no vertex shader gets three's", async () => {
    expect(await checkApp('new THREE.ShaderMaterial({ fragmentShader })', fragment())).toEqual(
      like(/error: `vUv` is read here, but three's default/),
    )
  })

  test('decides between ShaderMaterial and RawShaderMaterial', async () => {
    const raw = `uniform mat4 projectionMatrix;\nattribute vec3 position;\nattribute vec2 uv;\n${VERTEX}`
    const precise = `precision highp float;\n${fragment()}`
    expect(await checkApp(material('', 'RawShaderMaterial'), precise, raw)).toEqual([])
    expect(await checkApp(material(), precise, raw)).toEqual(
      like(...[1, 2, 3].map((line) => new RegExp(`^mesh.vert:${line} error: .*already declared`))),
    )
    expect(await checkApp(material('', 'RawShaderMaterial'), fragment(), raw)).toEqual(
      like(/^a.frag:1 error: .*precision/),
    )
  })

  test.each([
    ['defines: { STEPS: 3 }', 'vec4(STEPS)'],
    ['defines: { STEPS: quality * 2 }', 'vec4(STEPS)'],
    ['defines: { gain: "1.5" }', 'vec4(gain)'],
    ["defines: { 'keep(a, b)': '(a * b)' }", 'keep(vUv.xyxy, 2.)'],
    ['defines: { GAIN: 2.0 }', 'vUv.xyxy * GAIN', /^a.frag:3 error: .*`int`/],
    ['defines: { STEPS: 3 }', 'vec4(STPES)', /^a.frag:3 error: .*did you mean `STEPS`/, /^a.frag:3 warning/],
    ['', 'vec4(snoise(vUv))', /^a.frag:3 error: no function named `snoise`/, /^a.frag:3 warning/],
  ])('with `%s` settles %s', async (settings, color, ...expected) => {
    expect(await checkApp(material(settings), fragment('', color))).toEqual(like(...expected))
  })

  test('turns branches on and off', async () => {
    const tinted = fragment('#ifdef TINTED\nuniform vec4 tint;\n#endif', 'tint')
    expect(await checkApp(material('defines: { TINTED: true }'), tinted)).toEqual([])
    expect(await checkApp(material(), tinted)).toEqual(like(/error: .*`defines` do not turn on/, /warning/))
    const faulty = fragment('#ifdef GLOW\nconst float glow = 1;\n#endif')
    expect(await checkApp(material("defines: { GLOW: '' }"), faulty)).toEqual(
      like(/^a.frag:3 error/, /^a.frag:3 warning/),
    )
    expect(await checkApp(material('defines: { GLOW: false }'), faulty)).toEqual(like(/^a.frag:3 warning/))
  })

  test('that puts code before a file has the whole checked, in any order', async () => {
    const script = `${IMPORTS}const noise = 'float myNoise(vec2 p) { return p.x; }\\nuniform float scale;\\n'\nnew THREE.ShaderMaterial({ vertexShader, fragmentShader: noise + fragmentShader })`
    const files = {
      'a.frag': fragment('', 'vec4(myNoise(vUv) * scale)'),
      'mesh.vert': VERTEX,
      'main.js': script,
    }
    expect(await check(files)).toEqual([])
    expect(await check({ ...files, 'a.frag': fragment('', 'vec4(myNoise(1.))') })).toEqual(
      like(/^a.frag:3 error: .*`myNoise`/),
    )
  })

  test.each([
    ['', 'mesh.material.vertexColors = true', 'vUv = color.xy;'],
    ['defines: { N: 0 }', 'material.defines.N = "1.0"', 'vUv = uv * N;'],
  ])('with `%s` may be changed by another: %s', async (settings, change, line) => {
    const files = {
      'main.js': IMPORTS + material(settings),
      'mesh.vert': VERTEX.replace('vUv = uv;', line),
      'a.frag': fragment(),
    }
    expect((await check(files))[0]).toMatch(/^mesh.vert:2 error/)
    expect(await check({ ...files, 'other.js': change })).toEqual([])
  })

  test('that puts before a file what a described host has is not told of a clash', async () => {
    const prefix = 'uniform float scale;'
    const script = `${IMPORTS}new THREE.ShaderMaterial({ vertexShader, fragmentShader: '${prefix}' + fragmentShader })`
    const files = { 'main.js': script, 'mesh.vert': VERTEX, 'a.frag': fragment('', 'vec4(scale)') }
    expect(await check(files, { host: 'app', hosts: { app: { extends: 'three', prefix } } })).toEqual([])
  })

  test('overrules a wrong guess at the host', async () => {
    const files = { 'main.js': IMPORTS + material(), 'mesh.vert': VERTEX.replaceAll('vUv', 'vTextureCoord') }
    const frag = 'in vec2 vTextureCoord;\nvoid main() { gl_FragColor = vec4(fwidth(vTextureCoord), 0, 1); }'
    expect(await check({ ...files, 'a.frag': frag }, {}, ['three', 'pixi.js'])).toEqual([])
  })

  test('is left alone if it is `unchecked`, or no valid script', async () => {
    expect(await check({ 'main.js': IMPORTS + material(), ...FILES }, { unchecked: 'main.js' })).toEqual([])
    expect(await check({ 'main.js': `${IMPORTS + material()} @ #`, ...FILES })).toEqual([])
  })
})

describe('uniforms', () => {
  const FRAGMENT = fragment(
    'uniform float uTime;\nuniform vec3 uColor;\nuniform float uUnused;',
    'vec4(uColor, uTime)',
  )

  test.each([
    ['uniforms: { uTiem: {}, uColor: {} }', /^main.js:4 warning: .*`uTiem`; did you mean `uTime`\?/],
    ['uniforms: { time: {}, uColor: {} }', /^main.js:4 warning: .*`time`; did you mean `uTime`\?/],
    ['uniforms: { ...shared, uTiem: {} }', /`uTiem`; did you mean `uTime`/],
    ['uniforms: { uTime: {} }', /^main.js:4 warning: .*`uColor`, which is not given/],
    ['uniforms: { uTime: {}, uColor: {}, uSpare: {} }'],
    ['uniforms: { ...shared }'],
    ['uniforms: THREE.UniformsUtils.merge([shared, {}])'],
    [''],
  ])('`%s`', async (settings, ...expected) => {
    expect(await checkApp(material(settings), FRAGMENT)).toEqual(like(...expected))
  })

  test('may be added later, in any script', async () => {
    const files = {
      'main.js': IMPORTS + material('uniforms: { uTime: {} }'),
      'mesh.vert': VERTEX,
      'a.frag': FRAGMENT,
    }
    expect(await check({ ...files, 'gui.js': 'mesh.material.uniforms.uColor = { value }' })).toEqual([])
    expect(await check({ ...files, 'gui.js': 'mesh.material.uniforms.uColor.value = 1' })).toHaveLength(1)
  })

  const PLAIN = {
    'a.vert':
      'attribute vec4 position; uniform mat4 modelViewMatrix; void main() { gl_Position = modelViewMatrix * position; }',
    'a.frag': 'precision highp float; uniform float uTime; void main() { gl_FragColor = vec4(uTime); }',
  }
  const STAGES = "import vertex from './a.vert'\nimport fragment from './a.frag'\n"
  test.each([
    "import { Program } from 'ogl'\nnew Program(gl, { vertex, fragment, uniforms: { uTiem: {} } })",
    'regl({ vert: vertex, frag: fragment, uniforms: { modelViewMatrix: view, uTiem: () => 1 } })',
    "import { Shader } from 'pixi.js'\nShader.from({ gl: { vertex, fragment }, resources: { group: { modelViewMatrix: {}, uTiem: {} } } })",
    "import * as PIXI from 'pixi.js'\nconst glProgram = PIXI.GlProgram.from({ vertex, fragment })\nnew PIXI.Filter({ glProgram, resources: { group: new PIXI.UniformGroup({ modelViewMatrix: {}, uTiem: {} }) } })",
  ])('are found in %j', async (script) => {
    expect(await check({ 'main.js': STAGES + script, ...PLAIN }, {}, [])).toEqual(
      like(/^main.js:\d warning: .*`uTiem`; did you mean `uTime`/),
    )
  })

  test("of an effect are found in its Map, and pixi's own vertex shader is linked", async () => {
    const effect =
      "import { Effect } from 'postprocessing'\nimport text from './a.frag'\nnew Effect('a', text, { uniforms: new Map([['gian', one]]) })"
    const image =
      'uniform float gain; void mainImage(const in vec4 a, const in vec2 uv, out vec4 b) { b = a * gain * time; }'
    expect(await check({ 'main.js': effect, 'a.frag': image })).toEqual(like(/`gian`; did you mean `gain`/))
    const filter =
      "import { Filter, defaultFilterVert } from 'pixi.js'\nimport fragment from './a.frag'\nFilter.from({ gl: { vertex: defaultFilterVert, fragment } })"
    const frag = 'in vec2 vTextureCoord; uniform vec4 uInputSize; void main() { gl_FragColor = uInputSize; }'
    expect(await check({ 'main.js': filter, 'a.frag': frag }, {}, ['pixi.js'])).toEqual(
      like(/error: .*`uInputSize` is `mediump`.*`highp`/),
    )
  })
})

describe('templates', () => {
  const template = (text) => `/* glsl */ \`${text}\``
  const app = (frag, head = '') =>
    check({
      'main.js': `${head}\nnew THREE.ShaderMaterial({ vertexShader: ${JSON.stringify(VERTEX)}, fragmentShader: ${frag} })`,
    })
  const alone = (text) => check({ 'parts.js': `export const fragmentShader = ${template(text)}` })

  test('that a material takes fail the build, at their place in the script', async () => {
    expect(await app(template(fragment()))).toEqual([])
    expect(await app(template(fragment('', 'vUV.xyxy')))).toEqual(
      like(/^main.js:4 error: .*did you mean `vUv`/),
    )
  })

  test('pass with what only a GPU has, or with what a tag may add', async () => {
    expect(await app(template(fragment('', 'vec4(gl_ClipDistance[0])')))).toEqual([])
    const tagged = `glsl\`${fragment('', 'vec4(scale)')}\``
    expect(await app(tagged, "const glsl = (strings) => 'uniform float scale;' + strings[0]")).toEqual([])
    expect(await app(tagged, 'const glsl = (strings) => strings[0]')).toEqual(like(/error: .*`scale`/))
  })

  test('have their constants filled in', async () => {
    const head = `const gain = 2; const noise = ${template('float noise(vec2 p) { return p.x; }')}`
    expect(await app(template(fragment('${noise}', 'vec4(noise(vUv) * ${gain}.0)')), head)).toEqual([])
    expect(await app(template(fragment('${noise}', 'vec4(noise(vUv) * ${gain})')), head)).toEqual(
      like(/^main.js:4 error: .*`int`/),
    )
  })

  test('with values that are only known at run time are checked around those', async () => {
    const open = (color) => app(template(fragment('${library()}\n#define N ${count()}', color)))
    expect(await open('vec4(noise(vUv) * ${gain.toFixed(1)} + ${bias()}.0, N, 0, 1)')).toEqual([])
    expect(await open('vec4(smoothstpe(0., 1., vUv.x))')).toEqual(like(/^main.js:5 warning: .*`smoothstep`/))
  })

  test.each([
    [fragment('', 'vUV.xyxy'), /^parts.js:3 warning: .*`vUv`/],
    ['float twice(float x) { return x * 2; }', /^parts.js:1 warning: .*`int`/],
    [fragment('', 'vec4(noise(vUv), fromElsewhere)')],
    ['#include <begin_vertex>\ntransformed.y += wave(position);'],
    ['void main() {\n  vec3 extra;'],
    ['vec4(diffuse, 1.0)'],
    ['#include "lygia/math.glsl"\nvoid main() { gl_FragColor = vec4(saturate(1.)); }'],
  ])('whose use is not known only warn, of sure faults: %j', async (text, ...expected) => {
    expect(await alone(text)).toEqual(like(...expected))
  })

  test('keep their first line break, which WebGL minds', async () => {
    const stage = (body, start) => `\`${start}#version 300 es\nprecision highp float;\n${body}\``
    const program = (start, end = '') =>
      `import { Program } from 'ogl'\nnew Program(gl, { vertex: ${stage('void main() {}', '')}, fragment: ${stage('void main() {}', start)}${end} })`
    expect(await check({ 'a.js': program(''), 'b.js': program('\n', '.trim()') })).toEqual([])
    expect(await check({ 'a.js': program('\n') })).toEqual(
      like(/error: `#version` must be on the first line/),
    )
  })

  test("of three's post-processing passes raise nothing", async () => {
    const project = createProject({}, ['three'])
    const names = ['shaders', 'postprocessing'].flatMap((folder) => {
      const from = join(CHECKOUT, 'node_modules/three/examples/jsm', folder)
      cpSync(from, project.path(folder), { recursive: true })
      return readdirSync(from).map((name) => `${folder}/${name}`)
    })
    expect(told(await project.check(names.filter((name) => name.startsWith('post'))))).toEqual([])
  })
})

describe('from end to end', () => {
  const FILES = {
    'main.js': `import vert from './quad.vert'\nimport frag from './a.frag'\nconst regl = console.log\nregl({ vert, frag, uniforms: { uTiem: 1 } })`,
    'quad.vert': 'varying vec2 vUv; void main() { gl_Position = vec4(vUv = vec2(1), 0, 1); }',
    'a.frag': `precision highp float;\n${fragment('uniform float uTime;', 'vUv.xyxy * uTime')}`,
  }
  const MISMATCH = FILES['a.frag'].replace('vec2', 'vec3')

  test.each(['vite', 'webpack', 'esbuild'])('%s warns, and fails', async (name) => {
    const project = createProject(FILES)
    expect(await bundlers[name](project, { defaultExport: 'source' })).toEqual(like(/did you mean `uTime`/))
    expect((await project.node('out/main.js')).stdout).toContain('gl_FragColor')
    project.write('a.frag', MISMATCH)
    await expect(bundlers[name](project, { defaultExport: 'source' })).rejects.toThrow(
      /`vUv` is `vec3`[^]*a.frag:2|a.frag:2[^]*`vUv` is `vec3`/,
    )
  })

  test('`softshade check` fails', async () => {
    const { status, stdout } = await createProject({ ...FILES, 'a.frag': MISMATCH }).node(
      join(CHECKOUT, 'dist/cli/index.js'),
      'check',
    )
    expect([status, stdout]).toEqual([1, expect.stringContaining('1 error and 1 warning in 3 files')])
  })

  test('the dev server links an edited shader without running its script again', async () => {
    const project = createProject({ ...FILES, 'main.js': FILES['main.js'].replace('uTiem', 'uTime') })
    const options = { middlewareMode: true, ws: false, watch: null, preTransformRequests: false }
    const server = await createServer(await viteConfig(project, {}, { server: options }))
    onTestFinished(() => server.close())
    const { client } = server.environments
    for (const url of ['/main.js', '/quad.vert', '/a.frag']) await client.transformRequest(url)
    project.write('a.frag', MISMATCH)
    client.moduleGraph.invalidateAll()
    await expect(client.transformRequest('/a.frag')).rejects.toThrow(/`vUv` is `vec3`/)
  })
})
