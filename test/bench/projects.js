// The projects that build.js times: each one's files, and how many shaders it has.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'

const require = createRequire(import.meta.url)
const TRANSITIONS = require('gl-transitions')
const NOISE = readFileSync(require.resolve('glsl-noise/simplex/2d.glsl'), 'utf8').replace(/#pragma.*/, '')

const effect = (seed) => `#version 300 es
precision highp float;
#include "noise.glsl"
uniform float time;
uniform vec2 resolution;
uniform vec3 tint;
out vec4 color;

float fbm(vec2 p) {
  float sum = 0., amplitude = .5;
  for (int i = 0; i < ${3 + (seed % 3)}; i++) {
    sum += amplitude * snoise(p);
    p = mat2(1.6, 1.2, -1.2, 1.6) * p + ${seed}.;
    amplitude *= .5;
  }
  return sum;
}

void main() {
  vec2 p = (2. * gl_FragCoord.xy - resolution) / resolution.y;
  float height = fbm(p + .1 * time);
  vec3 shade = .5 + .5 * cos(6.2832 * (height + tint));
  if (length(p) > 1.) shade *= smoothstep(2., 1., length(p));
  color = vec4(pow(shade, vec3(1. / 2.2)), 1.);
}`

const vertexStage = (seed, noise) => `${noise}
uniform float uTime;
uniform float uHeight;
varying vec2 vUv;
varying vec3 vNormal;
varying float vElevation;

void main() {
  vec4 world = modelMatrix * vec4(position, 1.);
  vElevation = uHeight * snoise(world.xz * ${seed + 1}. + uTime);
  world.y += vElevation;
  vUv = uv;
  vNormal = normalize(normalMatrix * normal);
  gl_Position = projectionMatrix * viewMatrix * world;
}`

const OUTPUT_CHUNKS = '#include <tonemapping_fragment>\n#include <colorspace_fragment>'

const fragmentStage = (seed, ending = OUTPUT_CHUNKS) => `uniform float uTime;
uniform vec3 uColor;
uniform sampler2D uMap;
varying vec2 vUv;
varying vec3 vNormal;
varying float vElevation;

void main() {
  float light = max(dot(normalize(vNormal), vec3(0., .6, .8)), 0.);
  vec3 color = mix(uColor, texture2D(uMap, vUv * ${seed + 1}.).rgb, smoothstep(-.2, .2, vElevation));
  gl_FragColor = vec4(color * (light + .1 * sin(uTime)), 1.);
  ${ending}
}`

const materialScript = (head) => `import * as THREE from 'three'
${head}

export default new THREE.ShaderMaterial({
  vertexShader,
  fragmentShader,
  uniforms: {
    uTime: { value: 0 },
    uHeight: { value: 0.2 },
    uColor: { value: new THREE.Color('teal') },
    uMap: { value: new THREE.Texture() },
  },
})`

const inFiles = (seed) => ({
  [`${seed}.vert`]: vertexStage(seed, '#include "noise.glsl"'),
  [`${seed}.frag`]: fragmentStage(seed),
  [`${seed}.js`]: materialScript(
    `import vertexShader from './${seed}.vert'\nimport fragmentShader from './${seed}.frag'`,
  ),
})

const withoutChunks = (seed) => ({ ...inFiles(seed), [`${seed}.frag`]: fragmentStage(seed, '') })

const inTemplates = (seed) => ({
  'noise.js': `export default /* glsl */ \`${NOISE}\``,
  [`${seed}.js`]: materialScript(`import noise from './noise.js'
const vertexShader = /* glsl */ \`${vertexStage(seed, '${noise}')}\`
const fragmentShader = /* glsl */ \`${fragmentStage(seed)}\``),
})

const seedsTo = (count) => Array.from({ length: count }, (_, seed) => seed)

function shadersAlone(textOf) {
  const seeds = seedsTo(200)
  const imports = seeds.map((seed) => `import s${seed} from './${seed}.frag'\nconsole.log(s${seed})\n`)
  const files = Object.fromEntries(seeds.map((seed) => [`${seed}.frag`, textOf(seed)]))
  return { shaders: seeds.length, files: { ...files, 'noise.glsl': NOISE, 'main.js': imports.join('') } }
}

function threeApp(materials, filesOf) {
  const seeds = seedsTo(materials)
  const main = `import * as THREE from 'three'
${seeds.map((seed) => `import material${seed} from './${seed}.js'`).join('\n')}
const scene = new THREE.Scene()
${seeds.map((seed) => `scene.add(new THREE.Mesh(new THREE.PlaneGeometry(), material${seed}))`).join('\n')}
new THREE.WebGLRenderer().render(scene, new THREE.PerspectiveCamera())`
  const files = Object.assign({}, ...seeds.map(filesOf))
  return {
    shaders: 2 * materials,
    files: { ...files, 'package.json': '{}', 'noise.glsl': NOISE, 'main.js': main },
  }
}

export const PROJECTS = {
  'gl-transitions': shadersAlone((seed) => TRANSITIONS[seed % TRANSITIONS.length].glsl),
  'noise effects with an include': shadersAlone(effect),
  'three, 10 materials in files': threeApp(10, inFiles),
  'three, 10 materials in files without chunks': threeApp(10, withoutChunks),
  'three, 100 materials in files': threeApp(100, inFiles),
  'three, 10 materials in templates': threeApp(10, inTemplates),
  'three, 100 materials in templates': threeApp(100, inTemplates),
}
