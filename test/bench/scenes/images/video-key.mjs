// A video frame in luma and chroma planes, keyed over an sRGB backdrop that is blurred by its mipmaps.
export default ({ effect, fbm, landscape, paint, smoothstep, ES3 }) => {
  const figure = (u, v) =>
    smoothstep(0.36, 0.33, Math.hypot((u - 0.5) * 1.6, v - 0.4) + 0.15 * fbm(u * 9, v * 9, 3) - 0.1)
  return effect({
    name: 'images/video-key',
    uniforms: { key: [0.3, 0.25] },
    textures: {
      luma: paint(1280, 720, (u, v) => [0.35 + 0.4 * fbm(u * 30, v * 17, 5, 2)], { format: 'r8' }),
      chroma: paint(640, 360, (u, v) => [0.3 + 0.13 * figure(u, v), 0.25 + 0.35 * figure(u, v)], {
        format: 'rg8',
      }),
      backdrop: landscape(1024, 512, 1, {
        format: 'srgb8-alpha8',
        minFilter: 'linear-mipmap-linear',
        wrap: 'mirrored-repeat',
      }),
    },
    fragment: `${ES3}
in vec2 vUv;
uniform sampler2D luma, chroma, backdrop;
uniform vec2 key;
uniform float time;
out vec4 fragColor;

const mat3 BT709 = mat3(1.164, 1.164, 1.164, 0.0, -0.213, 2.112, 1.793, -0.533, 0.0);

vec3 encode(vec3 linear) {
  return mix(12.92 * linear, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}

void main() {
  vec3 yuv = vec3(texture(luma, vUv).r, texture(chroma, vUv).rg);
  vec3 front = clamp(BT709 * (yuv - vec3(0.0625, 0.5, 0.5)), 0.0, 1.0);
  front.g = min(front.g, max(front.r, front.b));
  vec3 back = encode(textureLod(backdrop, vUv + vec2(0.05 * time, 0.0), 1.0 + 2.0 * vUv.y).rgb);
  fragColor = vec4(mix(back, front, smoothstep(0.05, 0.3, distance(yuv.yz, key))), 1.0);
}`,
  })
}
