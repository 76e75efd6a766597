// A tight loop with a long dependency chain, which neighbouring pixels leave at different times.
export default ({ effect, ES1 }) =>
  effect({
    name: 'effects/mandelbrot',
    fragment: `${ES1}
varying vec2 vUv;
uniform vec2 resolution;
uniform float time;

const int ITERATIONS = 128;
const float ESCAPE = 256.0;

vec2 square(vec2 z) {
  return vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y);
}

// The fractional iteration at which the orbit escapes, or -1.
float escapeTime(vec2 c) {
  vec2 z = vec2(0.0);
  for (int i = 0; i < ITERATIONS; i++) {
    z = square(z) + c;
    if (dot(z, z) > ESCAPE) return float(i) + 4.0 - log2(log2(dot(z, z)));
  }
  return -1.0;
}

void main() {
  vec2 uv = (2.0 * vUv - 1.0) * resolution / resolution.y;
  float n = escapeTime(vec2(-0.72, 0.28) + uv * 0.7 / (1.0 + 0.3 * time));
  vec3 color = vec3(0.02, 0.01, 0.05);
  if (n >= 0.0) color = mix(0.5 + 0.5 * cos(0.85 * sqrt(n) + vec3(1.2, 1.9, 2.7)), color, smoothstep(60.0, 128.0, n));
  gl_FragColor = vec4(color, 1.0);
}`,
  })
