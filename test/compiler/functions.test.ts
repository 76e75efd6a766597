import { expect, test } from 'vitest'
import { compileFunctions } from '../../src/compiler/index.ts'
import { Builder } from '../../src/ir/builder.ts'
import { Decoder } from '../../src/ir/decode.ts'
import * as Op from '../../src/ir/opcodes.ts'

const named = (source, options) =>
  Object.fromEntries(compileFunctions(source, options).functions.map((one) => [one.name, one]))

/** Folds straight-line code on integer inputs. */
function outputsOf({ code }, inputs) {
  const outputs = []
  new Decoder(code).replay(new Builder(), (b, op, args, imm) => {
    if (op === Op.Output) outputs[imm] = args[0].imm
    return op === Op.Input ? b.int(inputs[imm]) : args[0]
  })
  return outputs
}

test('parameters are inputs, and the result and then the out parameters are outputs', () => {
  const { f } = named(
    'struct P { int a; ivec2 b[2]; }; int f(out int o, P p, inout bool on) { o = p.b[1].x; on = !on; return p.a * 2; }',
  )
  const members = [
    { name: 'a', type: 'int' },
    { name: 'b', type: { element: 'ivec2', length: 2 } },
  ]
  expect(f.overloads[0].signature).toEqual({
    parameters: [
      { name: 'o', direction: 'out', type: 'int' },
      { name: 'p', direction: 'in', type: { struct: 'P', members } },
      { name: 'on', direction: 'inout', type: 'bool' },
    ],
    returns: 'int',
  })
  expect(outputsOf(f.overloads[0], [1, 2, 3, 4, 5, 0])).toEqual([2, 4, -1])
})

test('each overload is a module, with only the globals and uniforms that it needs', () => {
  const { f } = named(`uniform int gain; int a = 3; int b = a + 1; int elsewhere = SUPPLIED;
    int f(int x) { return x + b++ + b; }
    float f(float x) { return x * float(gain); }`)
  expect(outputsOf(f.overloads[0], [10])).toEqual([19])
  expect(f.overloads.map(({ reflection }) => reflection.uniforms[0].used)).toEqual([false, true])
})

test.each([
  ['float f(float x) { return x * SCALE; }', /SCALE/],
  ['float g() { return helper(); } float f() { return g(); }', /helper/],
  ['float k = SCALE; float f() { return k; }', /SCALE|`k`/],
  ['float f() { return gl_FragCoord.x; }', /gl_FragCoord/],
  ['float f(float x) { return fwidth(x); }', /derivatives/],
  ['void f(float x) { if (x < 0.0) discard; }', /discard/],
  ['vec4 f(sampler2D image) { return texture(image, vec2(0)); }', /`image` is a `sampler2D`/],
])('%s is left out, with the reason', (source, reason) => {
  expect(named(source).f).toEqual({ name: 'f', overloads: [], unrunnable: expect.stringMatching(reason) })
})

test('`only` picks functions, and an error leaves none', () => {
  const source = 'void a() {} void b() {} void main() {}'
  expect(Object.keys(named(source))).toEqual(['a', 'b'])
  expect(
    Object.keys(
      named(source, { filename: 'x.glsl', only: (name, file) => name === 'b' && file === 'x.glsl' }),
    ),
  ).toEqual(['b'])
  expect(compileFunctions('int f() { return vec2(1); }')).toMatchObject({
    functions: [],
    diagnostics: [{ severity: 'error' }],
  })
})
