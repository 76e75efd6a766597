// 5,000 instanced, textured, alpha-blended quads that cover the picture about five times over.
export default ({ clock, floats, paint, rainbow, random, range, smoothstep, ES3 }) => {
  const count = 5000
  const next = random(5)
  const orbits = range(count).map((i) => {
    const radius = next(0.02, 1) ** 0.7 * 1.9
    return [radius, (i % 3) * 2.094 + radius * 2.4 + next(-0.6, 0.6), next(0.02, 0.065), next(-3, 3)]
  })
  const tints = orbits.flatMap(([radius]) =>
    [...rainbow(0.1 - radius * 0.35 + next(0, 0.15)), next(0.5, 0.95)].map((x) => x * 255),
  )
  const blossom = paint(64, 64, (u, v) => {
    const radius = 2 * Math.hypot(u - 0.5, v - 0.5)
    const rim = 0.76 + 0.18 * Math.cos(5 * Math.atan2(v - 0.5, u - 0.5))
    const shade = 1 - 0.35 * radius
    return [shade, shade, shade, smoothstep(rim, rim - 0.3, radius)]
  })
  const vertex = `${ES3}
in vec2 corner;
in vec4 orbit; // radius, phase, size, spin
in vec4 tint;
uniform float time;
out vec2 vUv;
out vec4 vTint;

vec2 polar(float angle) {
  return vec2(cos(angle), sin(angle));
}

void main() {
  vec2 axis = polar(orbit.w * time);
  vec2 p = orbit.x * polar(orbit.y + 0.3 * time / (0.5 + orbit.x)) * vec2(1.0, 0.6);
  p += orbit.z * (mat2(axis, -axis.y, axis.x) * corner);
  vUv = corner * 0.5 + 0.5;
  vTint = tint;
  gl_Position = vec4(p * vec2(9.0 / 16.0, 1.0), 0.0, 1.0);
}`
  const fragment = `${ES3}
in vec2 vUv;
in vec4 vTint;
uniform sampler2D sprite;
out vec4 fragColor;

void main() {
  fragColor = vTint * texture(sprite, vUv);
}`
  return {
    name: 'meshes/sprites',
    width: 1280,
    height: 720,
    // Rounding to 8 bits adds up over the layers.
    tolerance: { level: 6 },
    textures: { blossom },
    passes: [
      {
        clear: { color: [0.04, 0.03, 0.1, 1] },
        draws: [
          {
            vertex,
            fragment,
            primitive: 'triangle-strip',
            attributes: {
              corner: floats(2, [-1, -1, 1, -1, -1, 1, 1, 1]),
              orbit: floats(4, orbits, 1),
              tint: { data: Uint8Array.from(tints), size: 4, normalized: true, divisor: 1 },
            },
            count: 4,
            instances: count,
            uniforms: { time: clock(), sprite: { texture: 'blossom' } },
            blend: { src: 'src-alpha', dst: 'one-minus-src-alpha', srcAlpha: 'one' },
          },
        ],
      },
    ],
  }
}
