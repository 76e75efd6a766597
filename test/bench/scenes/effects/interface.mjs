// A dashboard of 2D distance fields, smoothed with fwidth.
export default ({ effect, ES3 }) =>
  effect({
    name: 'effects/interface',
    tolerance: { share: 0.002 },
    fragment: `${ES3}
#define PI 3.14159265
#define RGB(hex) (vec3((hex) >> 16, ((hex) >> 8) & 255, (hex) & 255) / 255.0)

uniform vec2 resolution;
uniform float time;
out vec4 fragColor;

const vec3 CARD = RGB(0x232A40), TRACK = RGB(0x3A4466), MINT = RGB(0x3DDCB0), CORAL = RGB(0xFF6B81), WHITE = RGB(0xF4F6FF);

float roundRect(vec2 p, vec2 size, float radius) {
  vec2 q = abs(p) - size + radius;
  return length(max(q, 0.0)) + min(max(q.x, q.y), 0.0) - radius;
}

float segment(vec2 p, vec2 a, vec2 b) {
  vec2 along = b - a;
  return distance(p, a + along * clamp(dot(p - a, along) / dot(along, along), 0.0, 1.0));
}

// Centred on the top, reaching halfAngle to each side.
float arc(vec2 p, float radius, float halfAngle) {
  p.x = abs(p.x);
  return atan(p.x, p.y) < halfAngle ? abs(length(p) - radius) : distance(p, radius * vec2(sin(halfAngle), cos(halfAngle)));
}

void fill(inout vec3 canvas, float d, vec3 color) {
  canvas = mix(canvas, color, clamp(0.5 - d / clamp(fwidth(d), 1e-4, 0.01), 0.0, 1.0));
}

void card(inout vec3 canvas, vec2 p, vec2 size) {
  canvas *= 1.0 - 0.5 * (1.0 - smoothstep(-0.03, 0.07, roundRect(p + vec2(0.0, 0.025), size, 0.06)));
  fill(canvas, roundRect(p, size, 0.06), CARD);
}

void slider(inout vec3 canvas, vec2 p, float value) {
  vec2 start = vec2(-0.55, 0.0), knob = mix(start, -start, value);
  fill(canvas, segment(p, start, -start) - 0.016, TRACK);
  fill(canvas, segment(p, start, knob) - 0.016, mix(MINT, CORAL, value));
  fill(canvas, distance(p, knob) - 0.045, WHITE);
}

void gauge(inout vec3 canvas, vec2 p, float value) {
  float angle = 0.75 * PI * (2.0 * value - 1.0);
  fill(canvas, arc(p, 0.28, 0.75 * PI) - 0.03, mix(MINT, CORAL, 0.5 + 1.7 * p.x));
  fill(canvas, segment(p, vec2(0.0), 0.2 * vec2(sin(angle), cos(angle))) - 0.014, WHITE);
}

void chart(inout vec3 canvas, vec2 p) {
  float column = clamp(floor(p.x / 0.15), -4.0, 4.0);
  float height = 0.36 + 0.25 * sin(0.8 * column + 2.0 * time);
  fill(canvas, roundRect(p - vec2(0.15 * column + 0.075, height - 0.7), vec2(0.045, height), 0.03), mix(MINT, CORAL, p.y + 0.6));
  float curve = p.y - 0.66 - 0.06 * sin(9.0 * p.x + 3.0 * time);
  fill(canvas, max(abs(curve) - 0.009, abs(p.x - 0.075) - 0.66), WHITE);
}

void main() {
  vec2 p = (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
  vec3 canvas = mix(RGB(0x141828), RGB(0x3B3470), 0.5 + 0.2 * (p.x + p.y));
  card(canvas, p - vec2(-0.8, 0.0), vec2(0.82, 0.86));
  card(canvas, p - vec2(0.87, 0.44), vec2(0.75, 0.42));
  card(canvas, p - vec2(0.87, -0.49), vec2(0.75, 0.37));
  chart(canvas, p - vec2(-0.875, 0.0));
  gauge(canvas, p - vec2(0.52, 0.41), 0.5 + 0.4 * sin(time));
  gauge(canvas, p - vec2(1.22, 0.41), 0.5 + 0.4 * cos(1.7 * time));
  for (int i = 0; i < 3; i++) {
    slider(canvas, p - vec2(0.87, -0.29 - 0.2 * float(i)), 0.5 + 0.4 * sin(1.3 * time + 2.0 * float(i)));
  }
  fragColor = vec4(canvas, 1.0);
}`,
  })
