// A 5x5 bilateral filter by texelFetch, then an ink outline from a Sobel filter by textureOffset.
export default ({ clock, filter, landscape, ES3 }) => {
  const [width, height] = [1280, 720]
  const bilateral = `${ES3}
uniform sampler2D image;
uniform float sharpness;
out vec4 fragColor;

void main() {
  ivec2 here = ivec2(gl_FragCoord.xy), last = textureSize(image, 0) - 1;
  vec3 centre = texelFetch(image, here, 0).rgb;
  vec4 sum = vec4(0.0);
  for (int y = -2; y <= 2; y++) {
    for (int x = -2; x <= 2; x++) {
      vec3 other = texelFetch(image, clamp(here + ivec2(x, y), ivec2(0), last), 0).rgb;
      vec3 difference = other - centre;
      sum += vec4(other, 1.0) * exp(-float(x * x + y * y) / 6.0 - sharpness * dot(difference, difference));
    }
  }
  fragColor = sum / sum.a;
}`
  const outline = `${ES3}
#define luma(x, y) dot(textureOffset(image, vUv, ivec2(x, y)).rgb, vec3(0.299, 0.587, 0.114))

in vec2 vUv;
uniform sampler2D image;
out vec4 fragColor;

void main() {
  float a = luma(-1, -1), b = luma(0, -1), c = luma(1, -1), d = luma(-1, 0), e = luma(1, 0), f = luma(-1, 1), g = luma(0, 1), h = luma(1, 1);
  float edge = length(vec2(c + 2.0 * e + h - a - 2.0 * d - f, f + 2.0 * g + h - a - 2.0 * b - c));
  fragColor = vec4(texture(image, vUv).rgb * (1.0 - smoothstep(0.0, 0.8, edge)), 1.0);
}`
  return {
    name: 'images/denoise',
    width,
    height,
    textures: { photo: landscape(width, height, 0), smoothed: { width, height } },
    passes: [
      filter(bilateral, { image: { texture: 'photo' }, sharpness: clock(20, 3) }, 'smoothed'),
      filter(outline, { image: { texture: 'smoothed' } }),
    ],
  }
}
