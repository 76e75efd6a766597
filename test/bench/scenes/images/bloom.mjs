// Nine passes through half-float targets: light the image, shrink it four times, grow it back, and tone-map.
export default ({ clock, filter, landscape, range, ES3 }) => {
  const [width, height] = [1280, 720]
  const HEAD = `${ES3}
in vec2 vUv;
uniform sampler2D source;
out vec4 fragColor;
`
  const light = `${HEAD}
uniform float time;

void main() {
  vec3 color = 0.5 * pow(texture(source, vUv).rgb, vec3(2.2));
  for (int i = 0; i < 4; i++) {
    float k = float(i);
    vec2 lantern = vec2(0.2 + 0.2 * k, 0.35) + vec2(0.06, 0.2) * sin(time * vec2(1.3, 0.9) + 1.9 * k);
    float d = length((vUv - lantern) * vec2(16.0 / 9.0, 1.0));
    color += vec3(14.0 - 4.0 * k, 5.0, 1.0 + 4.0 * k) * (1.0 - smoothstep(0.008, 0.022, d));
  }
  fragColor = vec4(color, 1.0);
}`
  const shrink = `${HEAD}
uniform float threshold;

void main() {
  vec4 o = vec4(-1.0, -1.0, 1.0, 1.0) / vec2(textureSize(source, 0)).xyxy;
  vec3 sum = texture(source, vUv + o.xy).rgb + texture(source, vUv + o.zy).rgb + texture(source, vUv + o.xw).rgb + texture(source, vUv + o.zw).rgb;
  fragColor = vec4(max(0.25 * sum - threshold, 0.0), 1.0);
}`
  const grow = `${HEAD}
uniform sampler2D detail;

void main() {
  vec2 texel = 1.0 / vec2(textureSize(source, 0));
  vec3 sum = vec3(0.0);
  for (int y = -1; y <= 1; y++) {
    for (int x = -1; x <= 1; x++) {
      sum += float((2 - abs(x)) * (2 - abs(y))) * texture(source, vUv + vec2(x, y) * texel).rgb;
    }
  }
  fragColor = vec4(sum / 16.0 + 0.5 * texture(detail, vUv).rgb, 1.0);
}`
  const toneMap = `${HEAD}
uniform sampler2D glow;

void main() {
  vec3 color = texture(source, vUv).rgb + 0.6 * texture(glow, vUv).rgb;
  fragColor = vec4(pow(1.0 - exp(-1.4 * color), vec3(1.0 / 2.2)), 1.0);
}`
  const target = (level) => ({ width: width >> level, height: height >> level, format: 'rgba16f' })
  const use = (texture) => ({ texture })
  return {
    name: 'images/bloom',
    width,
    height,
    tolerance: { level: 2, share: 0.001 },
    textures: {
      image: landscape(width, height, 2),
      ...Object.fromEntries(range(5).map((level) => [`down${level}`, target(level)])),
      ...Object.fromEntries([1, 2, 3].map((level) => [`up${level}`, target(level)])),
    },
    passes: [
      filter(light, { source: use('image'), time: clock() }, 'down0'),
      ...range(4).map((level) =>
        filter(shrink, { source: use(`down${level}`), threshold: [level ? 0 : 0.25] }, `down${level + 1}`),
      ),
      ...[3, 2, 1].map((level) =>
        filter(
          grow,
          { source: use(level === 3 ? 'down4' : `up${level + 1}`), detail: use(`down${level}`) },
          `up${level}`,
        ),
      ),
      filter(toneMap, { source: use('down0'), glow: use('up1') }),
    ],
  }
}
