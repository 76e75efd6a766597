// How long the language server takes to answer after a keystroke in a 2,000-line shader. Run `npm run build` first.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { startClient } from '../editor/client.mjs'
import { median, printRow } from './measure.mjs'

const LINES = 2000
const TYPED = 'color += mix(lamps[1].tint.rgb, shade7(uv.yx, lamps[0]), fbm3(uv));'

const fbm = (n) => `float fbm${n}(vec2 p) {
  float sum = 0., amplitude = .5;
  for (int i = 0; i < 4; i++) {
    sum += amplitude * fract(sin(dot(floor(p), vec2(12.9898, 78.233))) * 43758.5453);
    p = mat2(1.6, 1.2, -1.2, 1.6) * p + ${n}.;
    amplitude *= .5;
  }
  return sum;
}
`
const shade = (n) => `// Layer ${n} of the picture.
vec3 shade${n}(vec2 p, Lamp lamp) {
  vec3 normal = normalize(vec3(fbm${n % 20}(p + time), fbm${(n + 7) % 20}(p.yx), 1.));
  float light = max(dot(normal, normalize(lamp.position - vec3(p, 0.))), 0.);
  vec3 base = .5 + .5 * cos(TAU * (light + vec3(0., .33, .67)));
  if (light > .5) {
    base = mix(base, lamp.tint.rgb, smoothstep(.5, 1., light));
  }
  return pow(base, vec3(1. / 2.2)) * ${n ? `shade${n - 1}(p * .99, lamp)` : 'light'};
}
`
const repeat = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join('\n')
const INCLUDES = {
  'noise.glsl': repeat(20, fbm),
  'lamps.glsl': '#define TAU 6.2831853\nstruct Lamp { vec3 position; vec4 tint; };\nuniform Lamp lamps[2];\n',
}

/** The keystrokes go on the line above the last two. */
function shaderOf(head, output) {
  const layers = Math.ceil(LINES / shade(0).split('\n').length)
  return `${head}\n#include "lamps.glsl"\n#include "noise.glsl"\nuniform float time;\nin vec2 uv;\n${repeat(layers, shade)}
void main() {\n  vec3 color = shade${layers - 1}(uv, lamps[0]);\n\n  ${output} = vec4(color, 1.);\n}`
}

const SHADERS = {
  plain: shaderOf('#version 300 es\nprecision highp float;\nout vec4 o;', 'o'),
  three: shaderOf('#include <common>\n#include <packing>', 'gl_FragColor'),
}

/** The processor time of the server's main thread, which other load on the machine changes far less. */
const busyTime = (pid) =>
  process.platform === 'linux' ? parseInt(readFileSync(`/proc/${pid}/schedstat`, 'utf8')) / 1e6 : NaN

async function measure(root, name, text, request) {
  const client = await startClient(root)
  const file = `${name}.frag`
  await client.open(file, text)
  const faults = await client.diagnostics(file)
  if (faults.length) throw new Error(`${name}: ${faults[0].message}`)

  const line = text.split('\n').length - 3
  const times = { elapsed: [], busy: [] }
  let answers = 0
  for (const [character, key] of [...TYPED].entries()) {
    // A half-typed name has no hover, so that asks about the call on the line above.
    const position =
      request === 'hover' ? { line: line - 1, character: 17 } : { line, character: character + 1 }
    const [start, busy] = [performance.now(), busyTime(client.pid)]
    const sent = client.change(file, key, { start: { line, character }, end: { line, character } })
    // A save has every function checked, as does a pause or an edit to a directive.
    await Promise.all([sent, request === 'whole check' && client.save(file)])
    const answer = await (/diagnostics|check/.test(request)
      ? client.diagnostics(file)
      : client.ask(request, file, position))
    times.elapsed.push(performance.now() - start)
    times.busy.push(busyTime(client.pid) - busy)
    if (answer && (answer.items ?? answer).length !== 0) answers++
    await client.diagnostics(file)
  }
  if (answers < TYPED.length / 2 || client.shown(file).length)
    throw new Error(`${name}: wrong answers for ${request}`)
  await client.stop()
  const figures = (values) => [
    median(values),
    values.toSorted((a, b) => a - b)[Math.floor(values.length * 0.95)],
  ]
  printRow(
    `${name}, ${request}`,
    [...figures(times.elapsed), times.elapsed[0], ...figures(times.busy)].map((time) => time.toFixed(1)),
  )
}

const root = mkdtempSync(join(tmpdir(), 'softshade-bench-'))
try {
  for (const [name, text] of Object.entries(INCLUDES)) writeFileSync(join(root, name), text)
  mkdirSync(join(root, 'node_modules'))
  symlinkSync(
    join(import.meta.dirname, '../../node_modules/three'),
    join(root, 'node_modules/three'),
    'junction',
  )
  printRow(`ms after each of ${TYPED.length} keystrokes`, [
    'median',
    '95th percentile',
    'first key',
    'CPU median',
    'CPU 95th',
  ])
  for (const [name, text] of Object.entries(SHADERS)) {
    for (const request of ['diagnostics', 'completion', 'signatureHelp', 'hover', 'whole check'])
      if (`${name}, ${request}`.includes(process.argv[2] ?? '')) await measure(root, name, text, request)
  }
} finally {
  rmSync(root, { recursive: true })
}
