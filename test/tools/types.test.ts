// Generated declarations, against the libraries' own types.
import ts from 'typescript'
import { expect, test } from 'vitest'
import { succeed } from './install.ts'
import { projectWith } from './project.ts'

const TOOLS = {
  three: '0.188.0',
  '@types/three': '0.188.0',
  '@react-three/fiber': '9.8.2',
  react: '19.2.0',
  '@types/react': '19.2.0',
  ogl: '1.0.11',
}

const SHADERS = {
  'a.vert': `uniform float uTime; uniform mat4 uWarp; uniform mat3 uTurn;
varying vec2 vUv;
void main() { vUv = uv; gl_Position = projectionMatrix * modelViewMatrix * uWarp * vec4(uTurn * position, uTime); }`,
  'a.frag': `#include <common>
#include <fog_pars_fragment>
struct Lamp { vec3 tint; float power; };
uniform float uTime, uUnused; uniform vec3 uColor; uniform vec2 uAt; uniform sampler2D uMap;
uniform vec3 uPath[2]; uniform Lamp uLamps[1];
#ifdef GLOW
uniform vec4 uGlow;
#endif
varying vec2 vUv;
void main() {
  gl_FragColor = texture2D(uMap, vUv + uAt) * vec4(uColor + uPath[1] + uLamps[0].tint + cameraPosition, uTime * PI);
}`,
  'raw.vert': `attribute vec3 position; uniform mat4 modelViewMatrix, projectionMatrix, uWarp; uniform mat3 uTurn;
void main() { gl_Position = projectionMatrix * modelViewMatrix * uWarp * vec4(uTurn * position, 1); }`,
  'raw.frag': `precision highp float; uniform vec3 uColor; uniform vec2 uAt; uniform sampler2D uMap;
void main() { gl_FragColor = texture2D(uMap, uAt) * vec4(uColor, 1); }`,
  'none.frag': 'precision highp float;\nvoid main() { gl_FragColor = vec4(1); }',
}

const refused = (members, statement) =>
  members.map((one) => `// @ts-expect-error\n${statement(one)}`).join('\n')

const THREE = `import type { ThreeElements } from '@react-three/fiber'
import * as THREE from 'three'
import type { UniformsOf, ValuesOf } from 'unplugin-softshade'
import { render } from 'unplugin-softshade/runtime'
import vertexShader from './a.vert'
import fragmentShader, { shader, type MaterialUniforms } from './a.frag'
import none from './none.frag'
type Uniforms = UniformsOf<typeof vertexShader, typeof fragmentShader>
const fragment = {
  uTime: new THREE.Uniform(0),
  uColor: { value: new THREE.Color() },
  uAt: { value: new THREE.Vector2() },
  uMap: { value: new THREE.Texture() },
  uPath: { value: [new THREE.Vector3(), new THREE.Vector3()] as const },
  uLamps: { value: [{ tint: new THREE.Color(), power: 1 }] as const },
} satisfies MaterialUniforms
const uniforms = { ...fragment, uWarp: { value: new THREE.Matrix4() }, uTurn: { value: new THREE.Matrix3() } } satisfies Uniforms
uniforms.uColor.value.set('red')
const annotated: Uniforms = { ...uniforms, ...THREE.UniformsLib.fog, uMap: { value: null }, uAt: { value: [1, 2] }, uGlow: { value: new THREE.Vector4() } }
annotated.uTime.value += 1
new THREE.ShaderMaterial({ vertexShader, fragmentShader, uniforms })
new THREE.ShaderMaterial({ vertexShader, fragmentShader, uniforms: annotated })
export const element = <shaderMaterial vertexShader={vertexShader} fragmentShader={fragmentShader} uniforms={annotated} />
export type Props = ThreeElements['shaderMaterial'] & Partial<ValuesOf<Uniforms>>
export const props: Props = { uTime: 1, uColor: new THREE.Color() }
render(shader, { width: 1, height: 1, uniforms: fragment })
let text = fragmentShader
text = text.replace('a', 'b')
${refused(
  [
    'uTiem: { value: 1 }',
    'uTime: 1',
    "uTime: { value: '1' }",
    'uAt: { value: new THREE.Vector3() }',
    'uColor: { value: new THREE.Vector2() }',
    'uColor: { value: new THREE.Vector4() }',
    'uTurn: { value: new THREE.Matrix4() }',
    'uWarp: { value: new THREE.Matrix3() }',
    'uMap: { value: new THREE.Color() }',
    'uGlow: { value: 1 }',
    'uLamps: { value: [{ tnit: new THREE.Color(), power: 1 }] }',
    'modelViewMatrix: { value: new THREE.Matrix4() }',
    'cameraPosition: { value: new THREE.Vector3() }',
  ],
  (one) => `void ({ ...uniforms, ${one} } satisfies Uniforms)`,
)}
// @ts-expect-error
void (fragment satisfies Uniforms)
// @ts-expect-error
void ({ uTime: { value: 1 } } satisfies UniformsOf<typeof none>)
// @ts-expect-error
render(shader, { width: 1, height: 1, uniforms: { uAt: { value: 1 } } })`

const OGL = `import { Color, Mat3, Mat4, Program, Renderer, Texture, Vec2, Vec3 } from 'ogl'
import type { UniformsOf } from 'unplugin-softshade'
import vertex from './raw.vert'
import fragment from './raw.frag'
type Uniforms = UniformsOf<typeof vertex, typeof fragment>
const { gl } = new Renderer()
const uniforms = {
  uWarp: { value: new Mat4() },
  uTurn: { value: new Mat3() },
  uColor: { value: new Color() },
  uAt: { value: new Vec2() },
  uMap: { value: new Texture(gl) },
} satisfies Uniforms
new Program(gl, { vertex, fragment, uniforms: { ...uniforms, uColor: { value: new Vec3() } } satisfies Uniforms })
${refused(
  ['uAt: { value: new Vec3() }', 'uTurn: { value: new Mat4() }', 'projectionMatrix: { value: new Mat4() }'],
  (one) => `void ({ ...uniforms, ${one} } satisfies Uniforms)`,
)}`

test('declarations fit three, react-three-fiber and OGL', async () => {
  const project = await projectWith(TOOLS, {
    ...SHADERS,
    'with-three.tsx': THREE,
    'with-ogl.ts': OGL,
    'softshade.config.js': "export default { defaultExport: 'source' }",
  })
  await succeed(
    process.execPath,
    ['node_modules/unplugin-softshade/dist/cli/index.js', 'types'],
    project.root,
  )
  const program = ts.createProgram(['with-three.tsx', 'with-ogl.ts'].map(project.path), {
    strict: true,
    module: ts.ModuleKind.Preserve,
    jsx: ts.JsxEmit.ReactJSX,
    allowArbitraryExtensions: true,
    types: [],
  })
  const faults = program
    .getSourceFiles()
    .filter(({ fileName }) => fileName.startsWith(project.root) && !fileName.includes('/dist/'))
    .flatMap((file) => program.getSemanticDiagnostics(file))
  const host = {
    getCurrentDirectory: () => project.root,
    getCanonicalFileName: String,
    getNewLine: () => '\n',
  }
  expect(ts.formatDiagnostics(faults, host)).toBe('')
})
