// Programs for each library. `make` is the expression by which an app would hand `vertex` and `fragment` over.
const VERTEX = `uniform float uTime;
attribute float aPhase;
varying vec2 vUv;
varying float vHeight;
void main() {
  vUv = uv;
  vec3 moved = position + normal * sin(uTime + aPhase) * 0.1;
  vHeight = moved.y;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(moved, 1.0);
}`

const FRAGMENT = `#include <common>
uniform float uTime;
uniform vec3 uColor;
uniform sampler2D uMap;
varying vec2 vUv;
varying float vHeight;
float wave(float x) {
  return 0.5 + 0.5 * sin(x * PI + uTime);
}
void main() {
  vec3 color = texture2D(uMap, vUv).rgb * uColor;
  for (int i = 0; i < STEPS; i++) color *= wave(vHeight + float(i));
#ifdef USE_GLOW
  color += smoothstep(0.0, 1.0, length(cameraPosition)) * fwidth(vHeight);
#endif
  gl_FragColor = vec4(color, 1.0);
  #include <tonemapping_fragment>
}`

const LIT = `#include <common>
#include <lights_pars_begin>
in vec2 vUv;
out vec4 result;
void main() {
  vec3 sum = vec3(0.0);
  #pragma unroll_loop_start
  for (int i = 0; i < NUM_DIR_LIGHTS; i++) {
    sum += directionalLights[ i ].color * vUv.x;
  }
  #pragma unroll_loop_end
  result = vec4(sum, 1.0);
}`

const RAW_VERTEX = `uniform mat4 projectionMatrix;
uniform mat4 modelViewMatrix;
uniform float uTime;
attribute vec3 position;
varying vec3 vPosition;
void main() {
  vPosition = position * uTime;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
}`

const RAW_FRAGMENT = `precision highp float;
uniform float uTime;
varying vec3 vPosition;
void main() {
  float sum = 0.0;
  for (int i = 0; i < 4; i++) sum += sin(vPosition.x * float(i) + uTime);
  gl_FragColor = vec4(vPosition, sum);
}`

const FILTER_VERTEX = `in vec2 aPosition;
out vec2 vTextureCoord;
uniform vec4 uInputSize;
uniform vec4 uOutputFrame;
void main() {
  vTextureCoord = aPosition * uOutputFrame.zw * uInputSize.zw;
  gl_Position = vec4(aPosition * 2.0 - 1.0, 0.0, 1.0);
}`

const FILTER = `in vec2 vTextureCoord;
out vec4 finalColor;
uniform sampler2D uTexture;
uniform highp vec4 uInputSize;
void main() {
  vec4 sum = vec4(0.0);
  for (int i = 0; i < 3; i++) sum += texture(uTexture, vTextureCoord + uInputSize.zw * float(i));
  finalColor = sum / 3.0;
}`

const EFFECT = `uniform float strength;
varying vec2 vOffset;
float rand(vec2 p) {
  return fract(sin(dot(p, vec2(12.9, 78.2))) * 43758.5);
}
void mainUv(inout vec2 uv) {
  uv += vOffset * sin(time * PI);
}
void mainImage(const in vec4 inputColor, const in vec2 uv, out vec4 outputColor) {
  vec3 other = texture2D(inputBuffer, uv + texelSize * float(REACH)).rgb;
  outputColor = vec4(mix(inputColor.rgb, other, strength * rand(uv * resolution)), inputColor.a);
}`

const SUPPORT = `varying vec2 vOffset;
void mainSupport(const in vec2 uv) {
  vOffset = uv * texelSize * aspect;
}`

const CUSTOM_VERTEX = `varying vec2 vSpot;
void main() {
  vSpot = uv * 2.0;
  csm_Position += normal * sin(position.x * PI);
}`

const CUSTOM_FRAGMENT = `uniform vec3 uTint;
varying vec2 vSpot;
void main() {
  csm_DiffuseColor.rgb = diffuse * uTint * saturate(rand(vSpot));
  csm_Roughness = dot(normalize(vViewPosition), vNormal);
}`

const STAGES = 'vertexShader: vertex, fragmentShader: fragment'
const FILTER_MAKE = 'new PIXI.Filter({ glProgram: new PIXI.GlProgram({ vertex, fragment }) })'
const modern = (text) => text.replaceAll('attribute', 'in')

export const PROGRAMS = {
  three: [
    {
      make: `new THREE.ShaderMaterial({ ${STAGES}, defines: { STEPS: 3, USE_GLOW: '' } })`,
      vertex: VERTEX,
      fragment: FRAGMENT,
    },
    {
      make: `new THREE.ShaderMaterial({ ${STAGES}, glslVersion: THREE.GLSL3, lights: true, uniforms: THREE.UniformsUtils.clone(THREE.UniformsLib.lights) })`,
      vertex: VERTEX,
      fragment: LIT,
    },
    { make: `new THREE.RawShaderMaterial({ ${STAGES} })`, vertex: RAW_VERTEX, fragment: RAW_FRAGMENT },
    {
      make: `new THREE.RawShaderMaterial({ ${STAGES}, glslVersion: THREE.GLSL3 })`,
      vertex: modern(RAW_VERTEX).replace('varying', 'out'),
      fragment: RAW_FRAGMENT.replace('varying', 'out vec4 color;\nin').replace('gl_FragColor', 'color'),
    },
  ],
  pixi: [
    { make: FILTER_MAKE, vertex: FILTER_VERTEX, fragment: FILTER },
    { make: FILTER_MAKE, vertex: FILTER_VERTEX, fragment: `#version 300 es\n${FILTER}` },
  ],
  postprocessing: [
    {
      make: `new PP.Effect('e', fragment, { vertexShader: vertex, uniforms: new Map([['strength', new THREE.Uniform(1)]]), defines: new Map([['REACH', '2']]) })`,
      vertex: SUPPORT,
      fragment: EFFECT,
    },
  ],
  csm: [
    {
      make: `new CSM({ baseMaterial: THREE.MeshStandardMaterial, ${STAGES} })`,
      vertex: CUSTOM_VERTEX,
      fragment: CUSTOM_FRAGMENT,
    },
  ],
}

/** Lines that are right in some hosts and versions and wrong in others, to go above `main` or inside it. */
export const DECLARATIONS = [
  'uniform float luminance;',
  'float luminance(vec3 c) { return c.g; }',
  'float round(float x) { return floor(x + 0.5); }',
  'mat3 transpose(mat3 m) { return m; }',
  'float saturate(float x) { return x; }',
  'vec4 LinearTosRGB(vec4 c) { return c; }',
  'vec4 sRGBTransferOETF(vec4 c) { return c; }',
  'uniform vec3 cameraPosition;',
  'uniform mat4 modelMatrix;',
  'uniform float time;',
  'uniform float roughness;',
  'uniform sampler3D uVolume;',
  'uniform sampler2D texture;',
  'attribute vec2 uv;',
  'attribute vec3 color;',
  'varying vec2 vUv;',
  'varying vec3 vNormal;',
  'out vec4 another;',
  'const float PI = 3.14;',
  '#define PI 3.14',
  '#define GAMMA_FACTOR 1',
  '#define SHADER_NAME mine',
  '#extension GL_OES_standard_derivatives : enable',
  '#include <packing>',
  '#include<packing>',
  '#version 300 es',
  'precision mediump float;',
  'float start = gl_DepthRange.near;',
]
export const STATEMENTS = [
  'float sample = 1.0;',
  'float extra = PI;',
  'float extra = saturate(2.0);',
  'float extra = luminance(vec3(1.0));',
  'float extra = GAMMA_FACTOR > 0 ? 1.0 : 0.0;',
  'float extra = fwidth(1.0);',
  'float extra = cameraPosition.x;',
  'float extra = modelMatrix[0].x;',
  'float extra = uv.x;',
  'float extra = color.r;',
  'float extra = toneMappingExposure;',
  'float extra = noise(1.0);',
  'float extra = float(COUNT);',
  'int extra = 3 % 2;',
  'vec4 extra = linearToOutputTexel(vec4(1.0));',
  'vec4 extra = LinearTosRGB(vec4(1.0));',
  'for (int k = 0; k < int(gl_DepthRange.far); k++) {}',
  '#include <encodings_fragment>',
  '#include <colorspace_fragment>',
  '#if QUALITY > 1\n#endif',
]
