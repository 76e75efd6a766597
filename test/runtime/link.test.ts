import { expect, test } from 'vitest'
import { checkLink } from '../../src/runtime/shader/link.ts'
import { compiled } from '../compiler/front-end.ts'

const link = (version, vertex, fragment) => () =>
  checkLink([compiled(version, vertex, 'vertex'), compiled(version, fragment)])

// prettier-ignore
test.each([
  [300, 'out vec2 v; |', 'in vec3 v; |', '`v` differs in `type`: vec2 in vertex, but vec3 in fragment'],
  [300, '', 'in vec3 v; | v;', 'fragment needs `v`'],
  [300, 'flat out float v; |', 'in float v; |', '`v` differs in `interpolation`'],
  [100, 'invariant varying float v; |', 'varying float v; |', '`v` differs in `invariant`'],
  [100, '', 'invariant gl_FragCoord; |', '`invariant gl_Position`'],
  [300, 'uniform int n; |', 'uniform int n; |', '`n` differs in `precision`: highp in vertex, but mediump in fragment'],
  [300, 'struct S { float a; }; uniform S s; |', 'struct S { float b; }; uniform S s; |', 'S { float a; } in vertex'],
  [300, 'uniform B { mat2 m; }; |', 'layout(row_major) uniform B { mat2 m; }; |', '`uniform B` differs'],
  [300, 'uniform B { float x; }; |', 'uniform float x; |', 'a member of B'],
  [310, 'layout(location = 1) uniform float a[2]; |', 'layout(location = 2) uniform float b; |', '`b` and `a` both have location 2'],
  [310, 'layout(location = 1) out vec2 a; |', 'layout(location = 1) in vec3 b; |', 'differs in `type`'],
])('%s: %s against %s', (version, vertex, fragment, message) => {
  expect(link(version, vertex, fragment)).toThrow(message)
})

test.each([
  [300, '', 'in vec3 unused; |'],
  [300, 'out lowp float v; |', 'centroid in highp float v; | v;'],
  [100, 'uniform int n; | n;', 'uniform int n; |'],
  [310, 'layout(location = 1) out vec2 a; |', 'layout(location = 1) in vec2 b; | b;'],
  [330, 'out V { vec2 uv; } a; |', 'in V { vec2 uv; }; | uv;'],
])('%s: %s fits %s', (version, vertex, fragment) => {
  expect(link(version, vertex, fragment)).not.toThrow()
})

test('desktop versions mix, and ES versions do not', () => {
  expect(() => checkLink([compiled(330, '', 'vertex'), compiled(450, '')])).not.toThrow()
  expect(() => checkLink([compiled(100, '', 'vertex'), compiled(300, '')])).toThrow(
    '`#version` differs in `value`: 100 in vertex, but 300 es in fragment',
  )
})
