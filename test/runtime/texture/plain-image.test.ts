import { createTexture, render } from 'unplugin-softshade/runtime'
import { expect, test } from 'vitest'
import { fragmentOf, onEvery, seeded, shaderOf } from '../harness.ts'

const next = seeded(7)
const image = {
  width: 13,
  height: 6,
  data: Uint8ClampedArray.from({ length: 13 * 6 * 4 }, () => next(0, 256)),
}

test.each([
  'texture(map, uv)',
  'texture(map, mat2(1.3, .4, -.5, 1.2) * uv - .1)',
  'textureLodOffset(map, uv, 2., ivec2(3, -1))',
  'textureGrad(map, uv * 3. - 1., vec2(1), vec2(1))',
  'texture(map, uv * 1e30 / (uv.x - uv.x))',
  'texelFetch(map, ivec2(gl_FragCoord.xy) - 2, 0)',
  'texelFetchOffset(map, ivec2(gl_FragCoord.xy), int(uv.x * 5.), ivec2(-1, 1))',
  'vec4(textureSize(map, 0), textureSize(map, 1)) / 255.',
  'textureGather(map, uv * 1.21 - .1, 2)',
])('%s reads a plain image as it reads a texture', (expression) => {
  const shader = shaderOf(
    'fragment',
    `#version 310 es\nprecision highp float; uniform sampler2D map; in vec2 uv; out vec4 o; void main() { o = ${expression}; }`,
  )
  for (const size of [
    { width: 13, height: 6 },
    { width: 67, height: 41 },
  ]) {
    const picture = (map) =>
      onEvery((context) => render(shader, { ...size, uniforms: { map: map(context) }, context }).data)
    expect(picture(() => image)).toEqual(picture((context) => createTexture(image, { context })))
  }
})

test('anything but RGBA bytes for a sampler2D is refused', () => {
  const attempt = (type, map) => () =>
    render(fragmentOf(`uniform highp ${type} map;`, 'o = vec4(textureSize(map, 0).x);'), {
      width: 1,
      height: 1,
      uniforms: { map },
    })
  for (const wrong of [
    { data: image.data.subarray(4) },
    { data: Float32Array.from(image.data) },
    { data: [...image.data] },
    { width: '13' },
  ])
    expect(attempt('sampler2D', { ...image, ...wrong })).toThrow('RGBA bytes of an image')
  for (const type of ['samplerCube', 'usampler2D'])
    expect(attempt(type, image)).toThrow('a texture from `createTexture`.')
})
