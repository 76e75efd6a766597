// Straight-line code dominated by sin, cos and sqrt.
export default ({ effect, ES1 }) =>
  effect({
    name: 'effects/plasma',
    fragment: `${ES1}
#define TAU 6.28318530718

varying vec2 vUv;
uniform vec2 resolution;
uniform float time;

vec3 palette(float t) {
  return vec3(0.55, 0.42, 0.55) + vec3(0.45, 0.4, 0.35) * cos(TAU * (t + vec3(0.0, 0.18, 0.42)));
}

void main() {
  vec2 p = 4.0 * (2.0 * vUv - 1.0) * resolution / resolution.y;
  vec2 centre = 3.0 * vec2(sin(time * 0.7), cos(time * 0.45));
  float v = sin(p.x + time);
  v += sin(0.8 * p.y - 0.6 * time + sin(0.5 * p.x));
  v += sin(0.6 * (p.x + p.y) + 1.3 * time);
  v += sin(1.4 * sqrt(dot(p - centre, p - centre) + 1.0) - time);
  gl_FragColor = vec4(palette(0.22 * v + 0.05 * time) * (0.92 + 0.08 * cos(v * 9.0)), 1.0);
}`,
  })
