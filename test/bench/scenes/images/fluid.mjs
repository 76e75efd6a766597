// A step of a fluid simulation: ping-pong between small float textures, then a picture carried along by the result.
export default ({ clock, filter, landscape, range, ES1, NEAREST }) => {
  const grid = { width: 320, height: 180 }
  const header = `${ES1}
varying vec2 vUv;
const vec2 X = vec2(1.0 / 320.0, 0.0), Y = vec2(0.0, 1.0 / 180.0);
uniform sampler2D velocity, pressure, image;
uniform float time;
`
  const stir = `${header}
void main() {
  vec2 p = vUv - 0.5 - 0.2 * vec2(cos(time), sin(time));
  gl_FragColor = vec4(exp(-20.0 * dot(p, p)) * vec2(-sin(time), cos(time)), 0.0, 0.0);
}`
  const diverge = `${header}
void main() {
  float outflow = texture2D(velocity, vUv + X).x - texture2D(velocity, vUv - X).x + texture2D(velocity, vUv + Y).y - texture2D(velocity, vUv - Y).y;
  gl_FragColor = vec4(0.0, 0.5 * outflow, 0.0, 0.0);
}`
  const relax = `${header}
void main() {
  float around = texture2D(pressure, vUv - X).x + texture2D(pressure, vUv + X).x + texture2D(pressure, vUv - Y).x + texture2D(pressure, vUv + Y).x;
  float divergence = texture2D(pressure, vUv).y;
  gl_FragColor = vec4(0.25 * (around - divergence), divergence, 0.0, 0.0);
}`
  const advect = `${header}
void main() {
  vec2 gradient = vec2(texture2D(pressure, vUv + X).x - texture2D(pressure, vUv - X).x, texture2D(pressure, vUv + Y).x - texture2D(pressure, vUv - Y).x);
  gl_FragColor = texture2D(image, vUv - 0.1 * (texture2D(velocity, vUv).xy - 0.5 * gradient));
}`
  const velocity = { texture: 'velocity' }
  const field = { ...grid, format: 'rgba32f', ...NEAREST }
  return {
    name: 'images/fluid',
    width: 1280,
    height: 720,
    textures: {
      image: landscape(1280, 720, 2),
      velocity: { ...grid, format: 'rgba16f' },
      pressure0: field,
      pressure1: field,
    },
    passes: [
      filter(stir, { time: clock() }, 'velocity'),
      filter(diverge, { velocity }, 'pressure0'),
      ...range(20).map((i) =>
        filter(relax, { pressure: { texture: `pressure${i % 2}` } }, `pressure${1 - (i % 2)}`),
      ),
      filter(advect, { velocity, pressure: { texture: 'pressure0' }, image: { texture: 'image' } }),
    ],
  }
}
