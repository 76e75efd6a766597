import { compile } from 'unplugin-softshade/compiler'
import { expect, test } from 'vitest'
import { settingsOf } from '../../playground/src/gallery/settings.ts'
import { frag } from '../plugin/project.ts'

function read(declarations) {
  const text = frag(declarations)
  return settingsOf({ text, shader: compile(text).shader })
}

test.each([
  ['uniform float a;', 'a float 0..1 = 0.5'],
  ['uniform float a; // = 5', 'a float 0..10 = 5'],
  ['uniform float a; // = -2 metres', 'a float -4..1 = -2'],
  ['uniform float a; // = 1e-3', 'a float 0..0.002 = 0.001'],
  ['uniform float a; // = 0', 'a float 0..1 = 0'],
  ['uniform float a; // zoom level, 2 to 8 = 3', 'a float 2..8 = 3'],
  ['uniform float a; /* 8 to -.5 */', 'a float -0.5..8 = 3.75'],
  ['uniform float a; // 0 to 1 = 3', 'a float 0..3 = 3'],
  ['uniform float a, b; // 2 to 4 = 3', 'a float 2..4 = 3; b float 2..4 = 3'],
  ['uniform float a, // = 2\r\n  b; // = 3', 'a float 0..4 = 2; b float 0..6 = 3'],
  ['// uniform float a; // = 9\nuniform float a;\n// = 7', 'a float 0..1 = 0.5'],
  ['uniform highp int a; // = 50', 'a int 0..100 = 50'],
  ['uniform vec2 a; // -1 to 1 = 0, 0.25', 'a float -1..1 = 0,0.25'],
  ['uniform vec3 a; // = vec3(.25)', 'a float 0..1 = 0.25,0.25,0.25'],
  ['uniform vec3 a; // #f00', 'a color 0..1 = 1,0,0'],
  ['uniform vec4 a; // = #00FF33', 'a color 0..1 = 0,1,0.2,1'],
  ['uniform bvec2 a; // = true false', 'a bool 0..2 = 1,0'],
  ['uniform float time; uniform vec2 u_mouse; uniform int resolution;', 'resolution int 0..10 = 5'],
])('%j gives %s', (declarations, expected) => {
  const settings = read(declarations)
  const shown = settings.map(
    ({ name, kind, min, max, initial }) => `${name} ${kind} ${min}..${max} = ${initial}`,
  )
  expect(shown.join('; ')).toBe(expected)
  expect(settings.flatMap(({ fault }) => fault ?? [])).toEqual([])
})

test.each([
  ['float a; // = five', 'expected a number'],
  ['float a; // = 1/3', 'expected a number'],
  ['float a; // = 0,5', 'expected a number'],
  ['float a; // = 2.5/3', 'expected a number'],
  ['float a; // = #f00', 'expected a number'],
  ['vec3 a; // = #ff000', 'or a colour'],
  ['vec3 a; // = 1 2', 'expected 1 or 3 numbers'],
  ['float a; // 2 to 2', 'the range is empty'],
  ['int a; // = 2.5', 'whole numbers'],
  ['uint a; // -1 to 1', 'cannot be negative'],
])('%j gets a warning', (declaration, message) => {
  expect(read(`uniform ${declaration}`)[0].fault.message).toContain(message)
})
