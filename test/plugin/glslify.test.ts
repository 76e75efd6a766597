import { expect, test } from 'vitest'
import { compile } from '../../src/compiler/index.ts'
import { build, createProject, errors, frag, pixel, places } from './project.ts'

const exporting = (name, text) => `${text}\n#pragma glslify: export(${name})\n`

test('a module keeps its own structs and helpers, and built-ins their names', async () => {
  const built = await createProject().withFixture('glslify').build('main.frag')
  expect(pixel(built)).toEqual([51, 102, 0, 255])
  expect(pixel(compile(built.source))).toEqual([51, 102, 0, 255])
})

test('every module of glsl-noise in one shader gives what it gives alone', async () => {
  const modules = ['simplex', 'classic', 'periodic'].flatMap((kind) =>
    [2, 3, 4].map((size) => ({ kind, size })),
  )
  const calls = modules.map(
    ({ kind, size }, i) =>
      `n${i}(vec${size}(.3, .7${', .1'.repeat(size - 2)})${kind === 'periodic' ? `, vec${size}(4.)` : ''})`,
  )
  const requires = modules.map(
    ({ kind, size }, i) => `#pragma glslify: n${i} = require(glsl-noise/${kind}/${size}d)`,
  )
  const project = createProject(
    {
      'all.frag': frag(
        `uniform int pick;\n${requires.join('\n')}`,
        `vec4(.5 + .5 * float[](${calls})[pick])`,
      ),
    },
    ['glsl-noise'],
  )
  const all = await project.build('all.frag')
  const values = []
  for (const [pick, { kind, size }] of modules.entries()) {
    const text = project.read(`node_modules/glsl-noise/${kind}/${size}d.glsl`)
    const alone = frag(text, `vec4(.5 + .5 * ${calls[pick].replace(/^\w+/, `${kind[0]}noise`)})`)
    values.push(pixel(all, { pick })[0])
    expect(values.at(-1)).toBe(pixel(compile(alone))[0])
  }
  expect(new Set(values).size).toBeGreaterThan(4)
})

test('bindings make a copy of the module for each set', async () => {
  const lines = `float low(float x) { return x * .1; }
float high(float x) { return x * .2; }
#pragma glslify: a = require('./twice', map=low, at = max(1., 0.))
#pragma glslify: b = require("./twice.glsl", map=high, at=1.);`
  const twice = exporting(
    'twice',
    'float twice() { float low = 2.; return low * map(at); }\nfloat other(float at) { return at; }',
  )
  expect(pixel(await build({ 'a.frag': frag(lines, 'vec4(a(), b(), 0, 1)'), 'twice.glsl': twice }))).toEqual([
    51, 102, 0, 255,
  ])
})

test('renaming follows scopes', async () => {
  const module = `struct S { float k; float x; };
const float k = .2, x = .0;
#define TWICE(x) (x + k)
float get() {
  for (float k = 0.; k < 1.; k++) { if (k > 5.) return k; }
  S s = S(k, x);
  float k = TWICE(s.k);
  return vec2(k).x;
}`
  const lines = `const float k = 1., x = 1.;\nstruct S { int i; };\n#pragma glslify: noise = require(./m)
float f() { float noise = noise(); float get = noise; return get; }
float g() { float get = .2; return noise() + get; }`
  const built = await build({
    'a.frag': frag(lines, 'vec4(f(), g(), 0, k * x)'),
    'm.glsl': exporting('get', module),
  })
  expect(pixel(built)).toEqual([102, 153, 0, 255])
})

test("a shared module comes once, a struct can be exported, and a module's uniform keeps its name", async () => {
  const built = await build({
    'a.frag': frag(
      '#pragma glslify: Ray = require(rays)\n#pragma glslify: reach = require(./reach)',
      'vec4(reach(Ray(.2)))',
    ),
    'reach.glsl': exporting(
      'f',
      '#pragma glslify: R = require(rays)\nuniform float gain;\nfloat f(const in R r) { return r.t * gain; }',
    ),
    'node_modules/rays/package.json': '{"main":"index.js","glslify":"ray.glsl"}',
    'node_modules/rays/ray.glsl': exporting('Line', 'struct Line { float t; };'),
  })
  expect(pixel(built, { gain: 2 })).toEqual([102, 102, 102, 102])
})

test('GLSLIFY is defined', async () => {
  const files = {
    'a.frag': frag('#pragma glslify: f = require(./m)', 'vec4(f(), 0, 0, GLSLIFY)'),
    'm.glsl': exporting('f', 'float f() { return 0.; }'),
  }
  expect(pixel(compile((await build(files)).source))).toEqual([0, 0, 0, 255])
})

test('faults are located, also after a renamed word', async () => {
  const main = frag('float f() { return 1.; }\n#pragma glslify: g = require(./m)', 'vec4(g())')
  const typo = exporting('g', 'float f() { return 1.; }\nfloat g() { return f() + oops; }')
  expect(places(await build({ 'a.frag': main, 'm.glsl': typo }))).toEqual(['m.glsl:2:26 error'])
  expect(errors(await build({ 'a.frag': main }))).toEqual([
    expect.stringMatching(/^a.frag:5: cannot find ".\/m"; tried m.glsl/),
  ])
  expect(errors(await build({ 'a.frag': main, 'm.glsl': '' }))).toEqual([
    expect.stringMatching(/^a.frag:5: m.glsl has no .*export/),
  ])
  const loop = '#pragma glslify: g = require(./m)\n#pragma glslify: export(g)'
  expect(errors(await build({ 'a.frag': main, 'm.glsl': loop }))).toEqual([
    'm.glsl:1: m.glsl ends up requiring itself',
  ])
})

test.each(['glslify-bind-declared', 'glslify-import', 'glslify-require-in-branch'])('%s', async (folder) => {
  const built = await createProject().withFixture(folder).build('main.frag')
  expect(built.diagnostics).toEqual([])
  expect(pixel(built)).toEqual([51, 102, 0, 255])
  expect(pixel(compile(built.source))).toEqual([51, 102, 0, 255])
})

test.each([
  ['a prototype', 'float map(float x);', 'scene'],
  ['a function', 'float map(float x) { return 0.; }', 'early'],
  ['a macro', '#define map(x) 0.', 'early'],
])('a binding wins over %s in the module', async (_, declaration, bound) => {
  const lines = `float early(float x) { return x * .2; }
#pragma glslify: march = require(./m, map = ${bound})
float scene(float x) { return x * .2; }`
  const module = exporting('march', `${declaration}\nfloat march() { return map(1.); }`)
  expect(pixel(await build({ 'a.frag': frag(lines, 'vec4(march())'), 'm.glsl': module }))[0]).toBe(51)
})

test('modules that are required in branches are there once, whichever branches are taken', async () => {
  const lines = `#ifdef A
#pragma glslify: base = require(./base)
#pragma glslify: pick = require(./twice)
#else
#pragma glslify: pick = require(./thrice)
#endif
#ifdef B
#pragma glslify: twice = require(./twice)
#else
float none;
#endif
#pragma glslify: last = require(./twice)`
  const times = (count) =>
    exporting('f', `#pragma glslify: b = require(./base)\nfloat f() { return ${count}. * b(); }`)
  const { source } = await build({
    'a.frag': frag(lines, 'vec4(pick(), last(), 0, 1)'),
    'base.glsl': exporting('f', 'float f() { return .2; }'),
    'twice.glsl': times(2),
    'thrice.glsl': times(3),
  })
  const under = (defines) => pixel(compile(source, { defines })).slice(0, 2).join()
  expect([{}, { A: 1 }, { B: 1 }, { A: 1, B: 1 }].map(under)).toEqual([
    '153,102',
    '102,102',
    '153,102',
    '102,102',
  ])
})
