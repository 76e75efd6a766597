// Writes Shadertoy exports as the site does.
import { PNG } from 'pngjs'
import { compilePasses, formatDiagnostic } from 'unplugin-softshade/compiler'
import { createPlayer } from 'unplugin-softshade/passes'

const IDS = { A: '4dXGR8', B: 'XsXGR8', C: '4sXGR8', D: 'XdfGR8' }

export const input = (type, filepath, sampler = {}, id = 'abcdef') => ({
  id,
  filepath,
  type,
  sampler: { filter: 'linear', wrap: 'clamp', vflip: 'true', srgb: 'false', internal: 'byte', ...sampler },
})
export const from = (letter, sampler) =>
  input('buffer', `/media/previz/buffer0${'ABCD'.indexOf(letter)}.png`, sampler, IDS[letter])
export const fromCube = (sampler) => input('cubemap', '/media/previz/cubemap00.png', sampler, '4dX3Rr')

export const tab = (type, name, id, code, inputs = []) => ({
  outputs: id ? [{ channel: 0, id }] : [],
  inputs: inputs.flatMap((one, channel) => (one ? [{ channel, ...one }] : [])),
  code,
  name,
  description: '',
  type,
})
/** A `mainImage` whose colour at `p` is the expression. */
export const paints = (color) => `void mainImage(out vec4 o, in vec2 p) {\n  o = ${color};\n}`
export const image = (color, ...inputs) => tab('image', 'Image', '4dfGRr', paints(color), inputs)
export const buffer = (letter, color, ...inputs) =>
  tab('buffer', `Buffer ${letter}`, IDS[letter], paints(color), inputs)
export const common = (code) => tab('common', 'Common', undefined, code)
export const texel = (channel) => `texelFetch(iChannel${channel}, ivec2(p), 0)`

export const exportOf = (...renderpass) => ({ ver: '0.1', info: { id: 'XXXXXX', name: 'Toy' }, renderpass })

/** Its picture's red is the count of frames so far, over 255. */
export const COUNTER = exportOf(
  image(`${texel(0)} / 255.`, from('A')),
  buffer('A', `${texel(0)} + 1.`, from('A')),
)

export function compiled(json) {
  const { shader, diagnostics } = compilePasses(json, { filename: 'toy.json' })
  if (!shader) throw new Error(diagnostics.map(formatDiagnostic).join('\n'))
  // What a module holds is plain JSON.
  return JSON.parse(JSON.stringify(shader))
}

export const play = (tabs, options) =>
  createPlayer(compiled(exportOf(...tabs)), { width: 1, height: 1, ...options })
export const floats = (player, options) => [...player.render({ type: 'floats', ...options }).data]

/** An opaque picture with these reds, top row first. */
export const reds = (rows) => ({
  width: rows[0].length,
  height: rows.length,
  data: Buffer.from(rows.flat().flatMap((red) => [red, 0, 0, 255])),
})
export const pngOf = (rows) => PNG.sync.write(reds(rows))
export const redsOf = (data) => [...data].filter((_, at) => at % 4 === 0)
