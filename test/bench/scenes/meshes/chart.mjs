// A data plot: 60,000 round, blended points of several sizes, twelve line strips of 2,000 samples, and a grid.
export default ({ clock, fbm, floats, rainbow, random, range, ES1 }) => {
  const next = random(12)
  const bell = () => next(-1, 1) + next(-1, 1) + next(-1, 1)
  const samples = range(60_000).map((i) => [
    0.22 * bell() + 0.5 * ((i % 3) - 1),
    0.2 * bell() + 0.25 * (i % 2),
    next(2, 7),
    (i % 3) / 3 + next(0, 0.1),
  ])
  const scatter = {
    vertex: `${ES1}
attribute vec4 datum; // x, y, size, hue
uniform float zoom;
varying vec3 vColor;

void main() {
  vColor = 0.5 + 0.45 * cos(6.2832 * (datum.w - vec3(0.0, 0.33, 0.67)));
  gl_PointSize = datum.z;
  gl_Position = vec4(datum.xy * zoom, 0.0, 1.0);
}`,
    fragment: `${ES1}
varying vec3 vColor;

void main() {
  float radius = 2.0 * length(gl_PointCoord - 0.5);
  if (radius > 1.0) discard;
  gl_FragColor = vec4(vColor, 1.0) * 0.5 * (1.0 - smoothstep(0.5, 1.0, radius));
}`,
    primitive: 'points',
    attributes: { datum: floats(4, samples) },
    count: samples.length,
    uniforms: { zoom: clock(0.7, 0.002) },
    blend: { src: 'one', dst: 'one-minus-src-alpha' },
  }
  const vertex = `${ES1}
attribute vec2 position;
uniform float scroll;

void main() {
  gl_Position = vec4(position.x - scroll, position.y, 0.0, 1.0);
}`
  const fragment = `${ES1}
uniform vec3 ink;

void main() {
  gl_FragColor = vec4(ink, 1.0);
}`
  const stroke = (primitive, points, ink, scroll) => ({
    vertex,
    fragment,
    primitive,
    attributes: { position: floats(2, points) },
    count: points.length,
    uniforms: { ink, scroll },
    scissor: [40, 30, 1200, 660],
  })
  const grid = range(41).flatMap((i) => [
    [i / 20.1 - 1, -1],
    [i / 20.1 - 1, 1],
    [-1, i / 20.1 - 0.999],
    [1, i / 20.1 - 0.999],
  ])
  const series = (seed) =>
    range(2000).map((i) => [i / 900 - 1, 0.8 * fbm(i / 150, 0, seed * 9, 7) - 1.1 + 0.03 * seed])
  return {
    name: 'meshes/chart',
    width: 1280,
    height: 720,
    // OpenGL lets lines and their joints differ by a pixel.
    tolerance: { share: 0.01 },
    passes: [
      {
        clear: { color: [1, 1, 1, 1] },
        draws: [
          stroke('lines', grid, [0.85, 0.85, 0.88], [0.0003]),
          scatter,
          ...range(12).map((i) => stroke('line-strip', series(i), rainbow(i / 12), clock(0, 0.002))),
        ],
      },
    ],
  }
}
