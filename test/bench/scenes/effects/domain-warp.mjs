// Noise fed through itself twice: short constant loops and many small function calls.
export default ({ effect, ES1 }) =>
  effect({
    name: 'effects/domain-warp',
    fragment: `${ES1}
#define OCTAVES 4

varying vec2 vUv;
uniform vec2 resolution;
uniform float time;

const mat2 TWIST = mat2(1.62, 1.18, -1.18, 1.62);

// Every step stays a whole number below 2^24, so that all renderers get the same bits.
vec4 shuffle(vec4 x) {
  x = (x * 30.0 + 7.0) * x;
  return x - 256.0 * floor(x / 256.0);
}

float noise(vec2 p) {
  vec2 cell = mod(floor(p), 256.0);
  vec2 f = fract(p);
  vec2 w = f * f * (3.0 - 2.0 * f);
  vec4 corners = shuffle(shuffle(cell.x + vec4(0.0, 1.0, 0.0, 1.0)) + cell.y + vec4(0.0, 0.0, 1.0, 1.0)) / 255.0;
  vec2 edges = mix(corners.xz, corners.yw, w.x);
  return mix(edges.x, edges.y, w.y);
}

float fbm(vec2 p) {
  float sum = 0.0, weight = 0.53;
  for (int i = 0; i < OCTAVES; i++) {
    sum += weight * noise(p);
    p = TWIST * p + 11.3;
    weight *= 0.5;
  }
  return sum;
}

float marble(in vec2 p, out vec2 drift, out vec2 curl) {
  drift = vec2(fbm(p + 0.15 * time), fbm(p + vec2(4.1, -2.7)));
  curl = vec2(fbm(p + 3.0 * drift + vec2(7.3, 0.2 * time)), fbm(p + 3.0 * drift - vec2(0.12 * time, 5.9)));
  return fbm(p + 3.2 * curl);
}

void main() {
  vec2 drift, curl;
  float f = marble(2.6 * vUv * resolution / resolution.y, drift, curl);
  vec3 color = mix(vec3(0.02, 0.1, 0.25), vec3(0.1, 0.65, 0.7), smoothstep(0.2, 0.7, f));
  color = mix(color, vec3(0.95, 0.45, 0.2), smoothstep(0.45, 0.8, curl.x));
  color = mix(color, vec3(1.0, 0.93, 0.8), 0.7 * smoothstep(0.5, 1.1, dot(drift, drift)));
  gl_FragColor = vec4(color * (0.4 + 1.2 * f), 1.0);
}`,
  })
