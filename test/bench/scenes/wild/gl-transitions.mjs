// Transitions from the gl-transitions package, wrapped as its specification says.
import all from 'gl-transitions'

const [WIDTH, HEIGHT] = [320, 180]

const wrap = (glsl) => `precision highp float;
precision highp sampler2D;
varying vec2 vUv;
uniform sampler2D from, to;
uniform float progress, ratio;
vec4 getFromColor(vec2 uv) { return texture2D(from, uv); }
vec4 getToColor(vec2 uv) { return texture2D(to, uv); }
${glsl}
void main() { gl_FragColor = transition(vUv); }
`

/**
 * `select(name, index)` picks from the transitions sorted by name.
 * `settings[name]` may give a `tolerance`, the first frame's `progress` and other `uniforms`.
 */
function transitions(kit, select, settings = {}) {
  const images = { from: kit.landscape(WIDTH, HEIGHT, 0), to: kit.landscape(WIDTH, HEIGHT, 1) }
  const clouds = kit.paint(128, 128, (u, v) => [0, 1, 2].map((c) => kit.fbm(u * 5, v * 5, c * 8)))
  return all
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .filter(({ name }, index) => select(name, index))
    .map(({ name, glsl, defaultParams }) => {
      const { progress = 0.37, uniforms, ...rest } = settings[name] ?? {}
      const maps = [...glsl.matchAll(/uniform\s+sampler2D\s+(\w+)/g)].map((match) => [match[1], clouds])
      const defaults = Object.entries(defaultParams)
        .filter(([, value]) => value !== null)
        .map(([key, value]) => [key, [value].flat().map(Number)])
      return kit.effect({
        name: `wild/transition-${name}`,
        width: WIDTH,
        height: HEIGHT,
        fragment: wrap(glsl),
        textures: { ...images, ...Object.fromEntries(maps) },
        uniforms: {
          ...Object.fromEntries(defaults),
          progress: kit.clock(progress, 0.0047),
          ratio: [WIDTH / HEIGHT],
          ...uniforms,
        },
        // Room for a straight edge that falls on the other side of a row and a column.
        tolerance: { share: 0.01 },
        ...rest,
      })
    })
}

const LEFT_OUT = [
  // They hash with fract(sin(x) * large), on which no two renderers agree.
  'DoomScreenTransition',
  'Mosaic',
  'burn0',
  'dissolve',
  'fragment',
  'randomNoisex',
  'static_wipe',
  'tangentMotionBlur',
  'wind',
  // They initialize globals from uniforms, which WebGL lets pass but GLSL ES and Mesa do not.
  'SimpleZoomOut',
  'ZoomLeftWipe',
]

const SETTINGS = {
  DreamyZoom: { progress: 0.2 },
  RectangleCrop: { progress: 0.17 },
  StereoViewer: { progress: 0.21 },
  VerticalClose: { progress: 0.57 },
}

export default (kit) =>
  transitions(kit, (name, index) => index % 2 === 0 && !LEFT_OUT.includes(name), SETTINGS)
