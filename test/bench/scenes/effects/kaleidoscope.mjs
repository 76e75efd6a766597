// A music visualiser: polar folding with atan and mod, a uniform array indexed per pixel, HSV and a tanh tone map.
export default ({ effect, random, range, ES3 }) => {
  const next = random(77)
  return effect({
    name: 'effects/kaleidoscope',
    uniforms: { spectrum: range(32).map((i) => next(0.2, 1) / (1 + i / 16)), sides: [7] },
    fragment: `${ES3}
#define PI 3.14159265
#define rotate(a) mat2(cos(a), sin(a), -sin(a), cos(a))

uniform vec2 resolution;
uniform float time, sides, spectrum[32];
out vec4 fragColor;

vec3 hsv(float hue, float saturation, float value) {
  return value * mix(vec3(1.0), clamp(abs(mod(hue * 6.0 + vec3(0.0, 4.0, 2.0), 6.0) - 3.0) - 1.0, 0.0, 1.0), saturation);
}

void main() {
  vec2 uv = (gl_FragCoord.xy - 0.5 * resolution) / resolution.y;
  float radius = length(uv), wedge = 2.0 * PI / sides;
  float angle = abs(mod(atan(uv.y, uv.x) + 0.1 * time, wedge) - 0.5 * wedge);
  float band = min(radius * 30.0, 30.0);
  float level = mix(spectrum[int(band)], spectrum[int(band) + 1], fract(band));
  vec2 p = radius * vec2(cos(angle), sin(angle));
  vec3 color = vec3(0.0);
  for (float layer = 0.0; layer < 5.0; layer++) {
    p = abs(p * rotate(0.4 + 0.05 * time + 0.1 * layer)) * 1.4 - 0.35;
    float ring = abs(sin(9.0 * length(p) * exp(-radius) - time)) + 0.08;
    color += hsv(0.13 * layer + radius, 0.8, level) * pow(0.11 / ring, 1.3);
  }
  fragColor = vec4(tanh(color), 1.0);
}`,
  })
}
