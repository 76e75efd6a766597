// Next to no shading, so it measures what a frame and a pixel cost by themselves.
export default ({ effect, ES1 }) =>
  effect({
    name: 'effects/gradient',
    tolerance: { level: 1, share: 0.001 },
    fragment: `${ES1}
varying vec2 vUv;
uniform float time;

void main() {
  gl_FragColor = vec4(vUv, fract(time * 0.4), 1.0);
}`,
  })
