import { readdirSync, readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { compile, formatDiagnostic, tokenize } from '../../src/compiler/index.ts'
import { codesOf, diagnose, shaderOf } from './front-end.ts'

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8')
const placesOf = ({ diagnostics }) => diagnostics.map(({ line, column, code }) => `${line}:${column} ${code}`)

describe('reports', () => {
  const faulty = readdirSync(new URL('../fixtures/reports', import.meta.url))
    .filter((name) => name.endsWith('.frag'))
    .map((name) => [name, read(`../fixtures/reports/${name}`)])
    .filter(([, text]) => text.includes('EXPECT error'))

  test.each(faulty)('%s fails at the line that it names', (filename, text) => {
    const { shader, diagnostics } = compile(text, { filename })
    expect(shader).toBeUndefined()
    expect(diagnostics).toMatchObject([
      { severity: 'error', file: filename, line: Number(/at line (\d+)/.exec(text)[1]) },
    ])
  })

  test('a global from a uniform is only a warning in GLSL ES 1.00', () => {
    const { shader, diagnostics } = compile(read('../fixtures/reports/global-nonconst-init.frag'))
    expect(shader).toBeDefined()
    expect(diagnostics).toMatchObject([{ severity: 'warning', line: 5 }])
  })
})

describe('messages', () => {
  // prettier-ignore
  test.each([
    [300, 'float x = 1;', 'write `1.0`'],
    [300, 'float x; x = x * -2;', 'write `-2.0`'],
    [300, 'int i; float x = 2. * float(i) / i;', 'convert the `int` with `float(...)`'],
    [300, 'float x; clamp(x, 0, 1.);', 'for argument 2, write `0.0`'],
    [300, 'vec3 v = vec4(1);', 'pick components, as with `.xyz`'],
    [300, 'float x; x % 2.;', 'use `mod(a, b)`'],
    [300, 'float x; if (x = 1.) {}', 'did you mean `==`?'],
    [300, 'float color; colr;', 'did you mean `color`?'],
    [300, 'gl_fragCoord;', 'did you mean `gl_FragCoord`?'],
    [300, 'vce3 v;', 'did you mean `vec3`?'],
    [300, 'lerp(1., 2., .5);', 'did you mean `mix`?'],
    [300, 'struct S { int count; } s; s.cuont;', 'did you mean `count`?'],
    [300, 'float f(float x)\n x += 1.; return x; } | f(1.);', 'expected `{`'],
[300, 'uniform a, b; | a + b;', 'expected a type before `a`'],
[300, 'float f(float x) { retur y; } |', 'did you mean `return`?'],
[300, 'HIGHP float x; x;', 'neither a qualifier nor a macro'],
[300, '(float) 1;', 'write `float(value)`'],
    [300, 'saturate(1.);', 'did you mean `clamp(x, 0.0, 1.0)`?'],
    [300, '2. ** 3.;', 'write `pow(x, y)`'],
    [300, '2. !== 3.;', 'write `!=`'],
    [300, '\n#define PI = 3.14\nfloat x = PI;', 'a `#define` has no `=`'],
    [300, '\n#define PI 3.14;\nfloat x = PI * 2.;', 'a `#define` needs no `;`'],
    [300, '\n#define PI 3.14;\nsin(PI);', 'a `#define` needs no `;`'],
    [300, 'gl_FragColor = vec4(1);', 'declare an output'],
    [300, 'varying vec2 uv; | uv;', '`in` in a fragment shader'],
    [300, 'uniform sampler2D s; | texture2D(s, vec2(0));', 'write `texture`'],
    [300, 'float sample;', '`sample` is a reserved word'],
    [300, 'void f() { g(); } void g() {} |', 'declared further down'],
    [100, 'uniform sampler2D s; | texture(s, vec2(0));', 'write `texture2D`'],
    [100, 'in vec2 uv; | uv;', 'write `varying`'],
    [100, 'out vec4 color; | color = vec4(1);', 'write to `gl_FragColor`'],
    [100, 'layout(location = 0) out vec4 color; | color;', '`layout` needs `#version 300 es`'],
    [100, 'uint u;', '`uint` needs `#version 300 es`'],
    [100, 'switch (1) { case 1: break; }', '`switch` needs `#version 300 es`'],
    [100, 'max(1, 2);', 'needs `#version 300 es`'],
    [100, 'fwidth(1.);', '`#extension GL_OES_standard_derivatives : enable`'],
    [100, 'gl_Position;', 'only for vertex shaders'],
  ])('%s: %s', (version, text, advice) => {
    expect(diagnose(version, text).map(({ message }) => message)).toEqual([expect.stringContaining(advice)])
  })

  test('an extension of WebGL 1 is said to be built into 3.00', () => {
    const { diagnostics } = compile('#version 300 es\n#extension GL_EXT_frag_depth : enable\nvoid main() {}')
    expect(diagnostics).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('is built in') },
    ])
  })

  test('a call lists its candidates, the nearest first', () => {
    const [{ notes }] = diagnose(300, 'step(vec2(1), 1.);')
    expect(notes.map(({ message }) => message)).toContain('candidate: vec2 step(vec2, vec2)')
  })

  test('independent faults are all reported, in order, without cascades', () => {
    const text = [
      'precision highp float;',
      'float half2(float x) { return x / 2; }',
      'void main() {',
      '  float a = 1.0',
      '  vec3 b = vec3(a, (;',
      '  Light c;',
      '  float d = missing * missing + b.x + c.y;',
      '  gl_FragColor = vec4(half2(d), a, missing, 1.0);',
      '}',
    ].join('\n')
    expect(placesOf(compile(text))).toEqual([
      '2:33 bad-operands',
      '4:16 missing-semicolon',
      '5:21 syntax',
      '6:3 unknown-type',
      '7:13 unknown-variable',
    ])
  })

  test('a missing brace is one error', () => {
    expect(placesOf(compile('void main() {\n  if (true) {\n}'))).toEqual(['1:13 syntax'])
    expect(codesOf(compile('void f() {\nvoid g() {}\nvoid main() { g(); }').diagnostics)).toBe('syntax')
  })

  test('the frame shows the macro and the chain of includes', () => {
    const sky = { name: 'sky.frag', text: 'precision highp float;\n#include "tone.glsl"\nvoid main() {}' }
    const tone = {
      name: 'tone.glsl',
      text: '#define EASE(x)\tsmoothstpe(0., 1., x)\nfloat k = EASE(.5);',
      includedFrom: { file: sky, offset: 23 },
    }
    const { diagnostics } = compile([{ file: sky, end: 23 }, { file: tone }, { file: sky, start: 43 }])
    expect(diagnostics.map(formatDiagnostic)).toEqual([
      [
        'tone.glsl:1:17: error: no function named `smoothstpe`; did you mean `smoothstep`?',
        '  1 | #define EASE(x)\tsmoothstpe(0., 1., x)',
        '    |                \t^^^^^^^^^^',
        '  in `EASE`, expanded at tone.glsl:2',
        '  included from sky.frag:2',
      ].join('\n'),
    ])
  })

  test('the manual lists exactly the codes that the front end has', () => {
    const listed = [...read('../../docs/diagnostics.md').matchAll(/^(?:\| |### )`([a-z-]+)`/gm)].map(
      (match) => match[1],
    )
    const source = readdirSync(new URL('../../src/compiler', import.meta.url), { recursive: true })
      .filter((name) => name.endsWith('.ts'))
      .map((name) => read(`../../src/compiler/${name}`))
      .join('')
    const used = [...source.matchAll(/(?:[eE]rror\(|warn\(|abandon\(|code: )\s*'([a-z-]+)',/g)].map(
      (match) => match[1],
    )
    expect(listed).toEqual(expect.arrayContaining([...new Set(used)]))
  })
})

describe('files as people save them', () => {
  const lines = [
    '#version 300 es',
    '// 日本語 🎨',
    '#define K \\',
    '  .5',
    'precision highp float;',
    'out vec4 o;',
    '/* é */\tvoid main() { o = vec4(K); }',
  ]
  const clean = lines.join('\n') + '\n'

  test.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['a byte order mark', `\ufeff${clean}`],
    ['no last newline', clean.trimEnd()],
  ])('%s', (_, text) => {
    expect(compile(text)).toEqual(compile(clean))
    expect(placesOf(compile(text.replace('(K)', '(Q)')))).toEqual(['7:32 unknown-variable'])
    expect(
      tokenize(text)
        .map((token) => token.text)
        .join(''),
    ).toBe(text)
  })

  test('a byte order mark is no column', () => {
    expect(placesOf(compile('\ufeffvod main() {}'))).toEqual(['1:1 unknown-type'])
  })

  test.each([
    ['non-breaking space', clean.replace('out ', 'out\xa0')],
    ['non-breaking space', clean.replace('300 es', '300\xa0es')],
    ['non-breaking space', clean.replace('define K', 'define\xa0K')],
    ['curly quote', clean.replace('(K)', '(“K”)')],
    ['typographic dash', clean.replace('(K)', '(−K)')],
    ['invisible character', clean.replace('out ', 'out \u200b')],
    ['type `;`', clean.replace('o;', 'o；')],
    ['UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le').toString()],
    ['UTF-16', Buffer.from(clean, 'utf16le').swap16().toString()],
    ['first line', `\n${clean}`],
  ])('names the cause: %s', (cause, text) => {
    expect(compile(text).diagnostics.map(({ message }) => message)).toEqual([expect.stringContaining(cause)])
  })
})

describe('options', () => {
  test.each([
    ['vertex', 'attribute vec4 p; void main() { gl_Position = p; }'],
    ['fragment', 'void main() { gl_FragColor = vec4(1); }'],
    ['compute', shaderOf(310, 'layout(local_size_x = 1) in; |')],
    [
      'geometry',
      shaderOf(
        320,
        'layout(points) in; layout(points, max_vertices = 1) out; | gl_Position = vec4(0); EmitVertex();',
      ),
    ],
  ])('infers the %s stage', (stage, text) => {
    expect(compile(text).shader.reflection.stage).toBe(stage)
  })

  test('defines and a default version', () => {
    const { shader } = compile('#ifndef OFF\nuniform uint u[N + ON];\n#endif\nvoid main() {}', {
      defines: { N: 2, ON: true, OFF: false },
      defaultVersion: '300 es',
    })
    expect(shader.reflection).toMatchObject({ version: '300 es', uniforms: [{ size: 3 }] })
  })

  test('missing precision can be a warning', () => {
    const text = 'void main() { float a, b; vec2 c; }'
    expect(compile(text).diagnostics).toMatchObject([{ severity: 'error', code: 'missing-precision' }])
    expect(compile(text, { missingPrecision: 'warning' })).toMatchObject({
      shader: {},
      diagnostics: [{ severity: 'warning' }],
    })
  })

  test('what a run-time define could supply makes the shader unrunnable', () => {
    const text = shaderOf(
      300,
      'uniform vec3 lights[COUNT];\n#if MODE == 1\nfloat gain;\n#endif\n | for (int i = 0; i < COUNT; i++) lights[i] * gain;',
    )
    const { shader, diagnostics } = compile(text, { runtimeDefines: true })
    expect(codesOf(diagnostics)).toBe('runtime-define runtime-define runtime-define')
    expect(shader).toMatchObject({
      code: '',
      unrunnable: expect.stringContaining('MODE'),
      reflection: { uniforms: [{ name: 'lights' }] },
    })
  })

  test.each([
    ['float x = K; smoothstpe(0., 1., x);', 'unknown-function'],
    ['float x = K; x = 1;', 'type-mismatch'],
  ])('run-time defines do not excuse %s', (text, code) => {
    expect(codesOf(compile(shaderOf(300, text), { runtimeDefines: true }).diagnostics)).toBe(
      `runtime-define ${code}`,
    )
  })

  test.each([
    'float f(Light l) { return l.gain * scale + helper(N); }',
    'varying vec2 uv; vec4 f(sampler2D s) { return texture2D(s, uv); }',
    'float f(HIGHP in vec2 st) { HIGHP float x = st.x; return x; }',
    'vec3 centroid(vec3 a) { return a; }',
    'uint hash(uint x) { return x >> 3; }',
    'vec4 texel = texture2D(map, vUv);\nif (texel.a < .5) discard;',
    '',
  ])('takes the chunk %s', (text) => {
    expect(compile(text, { chunk: 'auto' })).toMatchObject({
      chunk: true,
      diagnostics: [],
      shader: { code: '' },
    })
  })

  test.each(['float half2(float x) { return x / 2; }', 'float y = x;\nif (y > 0.) y /= 2;'])(
    'warns of a chunk that only a desktop takes: %j',
    (text) => {
      const { shader, diagnostics } = compile(text, { chunk: true })
      expect(shader).toBeDefined()
      expect(diagnostics).toMatchObject([
        { severity: 'warning', code: 'not-webgl', message: expect.stringContaining('write `2.0`') },
      ])
      expect(compile(text, { chunk: true, defaultVersion: '460' }).diagnostics).toEqual([])
    },
  )

  test('a chunk can still be wrong', () => {
    expect(codesOf(compile('float f() { return vec2(1.); }', { chunk: 'auto' }).diagnostics)).toBe(
      'type-mismatch',
    )
  })

  test('a fault in a piece counts only in a live branch', () => {
    const withGuard = (value) => {
      const file = { name: 'a.frag', text: `#if ${value}\n#include "x"\n#endif\nvoid main() {}` }
      return compile([
        { file, end: 6 },
        { file, start: 6, end: 18, fault: { code: 'gone', message: 'no x' } },
        { file, start: 18 },
      ])
    }
    expect(placesOf(withGuard(0))).toEqual([])
    expect(placesOf(withGuard(1))).toEqual(['2:1 gone'])
  })
})
