import { runInNewContext } from 'node:vm'
import { build } from 'esbuild'
import { compile, hostedSource, inspect } from 'unplugin-softshade/compiler'
import { render } from 'unplugin-softshade/runtime'
import { expect, test } from 'vitest'

const TOY = `// A ramp.
void mainImage(out vec4 color, in vec2 at) {
  color = vec4(at / iResolution.xy, iTime, 0);
}`
const FADE = `uniform float bias; // = 0.2
vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress) + bias; }`

const pixel = (text, options, uniforms = {}) => [
  ...render(compile(text, options).shader, { width: 1, height: 1, uniforms }).data,
]

test.each(['shadertoy', 'auto'])('a Shadertoy text draws with host %s', (host) => {
  expect(pixel(TOY, { host }, { iTime: 1 })).toEqual([128, 128, 255, 255])
  expect(pixel(`\uFEFF${TOY.replaceAll('\n', '\r\n')}`, { host })).toEqual([128, 128, 0, 255])
})

test.each(['gl-transitions', 'auto'])('a transition gets its defaults with host %s', (host) => {
  expect(pixel(FADE, { host }).slice(0, 3)).toEqual([51, 51, 51])
})

test('a pixi text gets its precision and its macros', () => {
  const text = 'out vec4 finalColor; void main() { finalColor = vec4(1., 0., 0., 1.); }'
  expect(pixel(text, { host: 'pixi' })).toEqual([255, 0, 0, 255])
})

test('a text without signs has no host under auto', () => {
  const text = 'precision highp float; void main() { gl_FragColor = vec4(1.); }'
  expect(compile(text, { host: 'auto' })).toEqual(compile(text))
})

test('a channel gets the shape that its use demands', () => {
  const text = 'void mainImage(out vec4 c, vec2 p) { c = texture(iChannel1, vec3(p, 1)); }'
  const { uniforms } = compile(text, { host: 'shadertoy' }).shader.reflection
  expect(uniforms.find(({ name }) => name === 'iChannel1').type).toBe('samplerCube')
})

test('faults are located in the text, and not in what the host adds', () => {
  const options = { host: 'shadertoy', filename: 'toy' }
  const faulty = TOY.replace('iTime', 'iTmie')
  const { shader, diagnostics } = compile(faulty, options)
  expect(shader).toBeUndefined()
  expect(diagnostics).toMatchObject([{ file: 'toy', line: 3, column: 37, severity: 'error' }])
  expect(inspect(faulty, options).diagnostics).toEqual(diagnostics)
  expect(inspect(TOY, options).listing).toContain('toy:3:')
})

test('an unknown host or option is refused', () => {
  expect(() => compile(TOY, { host: 'shadertoi' })).toThrow(/must be one of shadertoy, .*not "shadertoi"/)
  expect(() => compile(TOY, { hots: 'shadertoy' })).toThrow(/Unknown option `hots`/)
})

test('the built entry runs with nothing of Node', async () => {
  const { outputFiles } = await build({
    entryPoints: ['dist/compiler.js'],
    bundle: true,
    platform: 'browser',
    globalName: 'api',
    write: false,
  })
  const script = `${outputFiles[0].text}; JSON.stringify(api.compile(text, { host: 'shadertoy' }))`
  expect(JSON.parse(runInNewContext(script, { text: TOY }))).toEqual(compile(TOY, { host: 'shadertoy' }))
})

test("hostedSource gives a text that needs no host, with the host's version and macros", () => {
  const text = '// Old spelling.\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(iGlobalTime, K, 0, 1); }'
  const source = hostedSource(text, { host: 'shadertoy', defines: { K: 0.2 } })
  expect(source).toMatch(/^#version 300 es\n/)
  const { data } = render(compile(source).shader, { width: 1, height: 1, uniforms: { iTime: 0.4 } })
  expect([...data]).toEqual([102, 51, 0, 255])
  expect(hostedSource('void main() {}', { host: 'auto' })).toBe('void main() {}')
})
