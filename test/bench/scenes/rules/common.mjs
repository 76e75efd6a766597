// Shared by the rule scenes. Their vertices lie on sixteenths of a pixel, which every rasterizer can hold, and
// their edges miss pixel centres unless that is the point, because OpenGL leaves open which side owns a tie.
import { floats, fullscreen, ES3 } from '../../kit.mjs'

export const SIZE = 128
export const [RED, GREEN, BLUE, YELLOW, WHITE] = [
  [1, 0.2, 0.2, 1],
  [0.2, 0.8, 0.2, 1],
  [0.2, 0.4, 1, 1],
  [1, 0.8, 0.2, 1],
  [1, 1, 1, 1],
]
export const CLEAR = { color: [0.08, 0.08, 0.12, 1], depth: 1, stencil: 0 }
export const ADD = { src: 'one', dst: 'one' }

/** Every pixel must be right, but for rounding. */
export const EXACT = { level: 1, share: 0 }
/** Leaves room for 8-bit filter weights. */
export const FILTERED = { level: 3, share: 0 }

/** `before` holds passes that draw into textures. */
export function rule(name, draws, { before = [], ...settings } = {}) {
  return {
    name: `rules/${name}`,
    width: SIZE,
    height: SIZE,
    tolerance: EXACT,
    ...settings,
    passes: [...before, { clear: CLEAR, draws }],
  }
}

/** The clip position of a point given in pixels of the picture. */
export const at = (x, y, z = 0, w = 1) => [((2 * x) / SIZE - 1) * w, ((2 * y) / SIZE - 1) * w, z * w, w]

export const vertexShader = (declarations = '', body = '') => `${ES3}
in vec4 position;
in vec4 color;
out vec4 vColor;
${declarations}
void main() {
  vColor = color;
  gl_Position = position;
  ${body}
}`

export const fragmentShader = (declarations = '', body = 'fragColor = vColor;') => `${ES3}
in vec4 vColor;
out vec4 fragColor;
${declarations}
void main() {
  ${body}
}`

/** A draw of clip positions with one colour, or with a list of colours that the vertices take in turn. */
export function shape(positions, color, state) {
  const colors = Array.isArray(color[0]) ? color : [color]
  return {
    vertex: vertexShader(),
    fragment: fragmentShader(),
    attributes: {
      position: floats(4, positions),
      color: floats(
        4,
        positions.map((_, i) => colors[i % colors.length]),
      ),
    },
    count: state?.indices?.length ?? positions.length,
    ...state,
  }
}

/** `z` is one depth, or those of the left and the right side. */
export function rectangle(x, y, width, height, color, { z = 0, ...state } = {}) {
  const [left, right = left] = [z].flat()
  return shape(
    [at(x, y, left), at(x + width, y, right), at(x, y + height, left), at(x + width, y + height, right)],
    color,
    { primitive: 'triangle-strip', ...state },
  )
}

/** A full-screen draw whose `body` sees `vUv` and `ivec2 pixel`. */
export const cover = (declarations, body, uniforms, state) =>
  fullscreen(
    `${ES3}
in vec2 vUv;
out vec4 fragColor;
${declarations}
void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  ${body}
}`,
    uniforms,
    state,
  )

/** Gives each draw, or list of draws, a viewport of its own, row by row from the bottom left. */
export function panels(columns, rows, draws) {
  const [width, height] = [SIZE / columns, SIZE / rows]
  return draws.flatMap((panel, i) =>
    [panel].flat().map((draw) => ({
      ...draw,
      viewport: [(i % columns) * width, Math.floor(i / columns) * height, width, height],
    })),
  )
}
