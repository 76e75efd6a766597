// A separable 13-tap blur through an 8-bit texture. The taps spread with every frame.
export default ({ filter, landscape, range, ES1 }) => {
  const [width, height, radius] = [1280, 720, 6]
  const bell = range(radius + 1).map((i) => Math.exp((-i * i) / 18))
  const weights = bell.map((weight) => weight / (2 * bell.reduce((a, b) => a + b) - 1))
  const fragment = `${ES1}
#define RADIUS ${radius}

varying vec2 vUv;
uniform sampler2D image;
uniform vec2 stride;
uniform float weights[RADIUS + 1];

void main() {
  vec4 sum = weights[0] * texture2D(image, vUv);
  for (int i = 1; i <= RADIUS; i++) {
    vec2 offset = float(i) * stride;
    sum += weights[i] * (texture2D(image, vUv - offset) + texture2D(image, vUv + offset));
  }
  gl_FragColor = sum;
}`
  const blur = (texture, value, target) =>
    filter(
      fragment,
      { image: { texture }, weights, stride: { value, perFrame: value.map((x) => x * 0.08) } },
      target,
    )
  return {
    name: 'images/gaussian-blur',
    width,
    height,
    tolerance: { level: 2, share: 0.001 },
    textures: { image: landscape(width, height, 1), across: { width, height } },
    passes: [blur('image', [1 / width, 0], 'across'), blur('across', [0, 1 / height])],
  }
}
