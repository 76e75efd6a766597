// One bilinear fetch per pixel, along rows that cut across the texture's.
export default ({ effect, landscape, ES1 }) =>
  effect({
    name: 'images/rotate',
    tolerance: { level: 2, share: 0.001 },
    textures: { image: landscape(1280, 720, 0, { wrap: 'mirrored-repeat' }) },
    fragment: `${ES1}
varying vec2 vUv;
uniform sampler2D image;
uniform vec2 resolution;
uniform float time;

void main() {
  float c = cos(0.35 * time), s = sin(0.35 * time);
  vec2 p = mat2(c, s, -s, c) * ((vUv - 0.5) * resolution);
  gl_FragColor = texture2D(image, 1.1 * p / resolution + 0.5);
}`,
  })
