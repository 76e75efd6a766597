import * as THREE from 'three'
import { createTexture, render } from 'unplugin-softshade/runtime'
import { expect, test } from 'vitest'
import { fragmentOf, onEvery } from './harness.ts'

const pixel = (declarations, color, uniforms) =>
  onEvery((context) => [
    ...render(fragmentOf(declarations, `o = ${color};`), { width: 1, height: 1, context, uniforms }).data,
  ])
const { Color, Matrix3, Matrix4, Quaternion, Uniform, Vector2, Vector3, Vector4 } = THREE

test.each([
  ['float v', 'vec4(v, .4, .6, .8)', 0.2],
  ['vec2 v', 'vec4(v, .6, .8)', new Vector2(0.2, 0.4)],
  ['vec3 v', 'vec4(v, .8)', new Vector3(0.2, 0.4, 0.6)],
  ['vec3 v', 'vec4(v, .8)', new Color(0.2, 0.4, 0.6)],
  ['vec3 v', 'vec4(v, .8)', [0.2, 0.4, 0.6]],
  ['vec4 v', 'v', new Vector4(0.2, 0.4, 0.6, 0.8)],
  ['vec4 v', 'v', new Quaternion(0.2, 0.4, 0.6, 0.8)],
  ['mat3 v', 'vec4(v[1], .8)', new Matrix3().set(0, 0.2, 0, 0, 0.4, 0, 0, 0.6, 0)],
  ['mat4 v', 'v * vec4(0, 0, 0, 1) * vec4(1, 1, 1, .8)', new Matrix4().makeTranslation(0.2, 0.4, 0.6)],
  ['vec2 v[2]', 'vec4(v[0], v[1])', [new Vector2(0.2, 0.4), new Vector2(0.6, 0.8)]],
  ['struct S { vec3 c; float a; } v[1]', 'vec4(v[0].c, v[0].a)', [{ c: new Color(0.2, 0.4, 0.6), a: 0.8 }]],
  ['struct S { vec3 value; float a; } v', 'vec4(v.value, v.a)', { value: new Color(0.2, 0.4, 0.6), a: 0.8 }],
  ['struct S { float x; float y; } v', 'vec4(v.x, v.y, .6, .8)', { x: 0.2, y: 0.4 }],
])("`%s` takes three's value, bare or in `{ value }`", (declaration, color, value) => {
  for (const v of [value, { value }, new Uniform(value)])
    expect(pixel(`uniform ${declaration};`, color, { v })).toEqual([51, 102, 153, 204])
})

test('a value of the wrong size is refused, and `null` is not set', () => {
  for (const value of [new Vector3(), new Color(), new Matrix3(), {}])
    expect(() => pixel('uniform vec2 v;', 'vec4(v, 0, 0)', { v: { value } })).toThrow('is a vec2')
  expect(pixel('uniform sampler2D v;', 'texture(v, vec2(0))', { v: { value: null } })).toEqual([0, 0, 0, 255])
})

const IMAGE = { width: 3, height: 2, data: Uint8Array.from({ length: 24 }, (_, at) => at * 10) }
const threeTexture = (settings) =>
  Object.assign(new THREE.DataTexture(IMAGE.data, IMAGE.width, IMAGE.height), settings)
const LINEAR = { minFilter: THREE.LinearFilter, magFilter: THREE.LinearFilter }
const NEAREST = { minFilter: 'nearest', magFilter: 'nearest', rows: 'bottom-first' }

test.each([
  [{}, NEAREST],
  [{ flipY: true }, { ...NEAREST, rows: 'top-first' }],
  [
    { wrapS: THREE.RepeatWrapping, wrapT: THREE.MirroredRepeatWrapping },
    { ...NEAREST, wrap: ['repeat', 'mirrored-repeat'] },
  ],
  [LINEAR, { rows: 'bottom-first' }],
])('a DataTexture with %j reads as the texture with those options', (settings, options) => {
  const shader = fragmentOf(
    'uniform sampler2D map; in vec2 uv;',
    'o = vec4(texture(map, uv * 5. - 2.).rg, textureOffset(map, uv, ivec2(1, -1)).b, texelFetch(map, ivec2(2, 0), 0).a);',
  )
  onEvery((context) => {
    const drawn = (map) => render(shader, { width: 16, height: 16, context, uniforms: { map } }).data
    const picture = drawn({ value: threeTexture(settings) })
    expect(picture).toEqual(drawn(createTexture(IMAGE, { ...options, context })))
    return picture
  })
})

test.each([
  { colorSpace: THREE.SRGBColorSpace },
  { minFilter: THREE.LinearMipmapLinearFilter },
  { ...LINEAR, wrapS: THREE.RepeatWrapping },
  { image: { width: 3, height: 2 } },
])('a texture with %j is refused, not misread', (settings) => {
  expect(() => pixel('uniform sampler2D v;', 'texture(v, vec2(0))', { v: threeTexture(settings) })).toThrow(
    'use `createTexture`',
  )
})
