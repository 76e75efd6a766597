// Sphere tracing with a soft shadow and occlusion: one big function called from divergent loops.
export default ({ effect, ES3 }) =>
  effect({
    name: 'effects/raymarch',
    fragment: `${ES3}
#define MAX_STEPS 80
#define FAR 20.0

uniform vec2 resolution;
uniform float time;
out vec4 fragColor;

const vec3 SUN = vec3(0.6, 0.64, 0.48);
const vec3 PAINTS[4] = vec3[](vec3(0.5, 0.47, 0.42), vec3(0.85, 0.2, 0.1), vec3(0.08, 0.4, 0.75), vec3(0.9, 0.6, 0.1));

mat2 rotation(float angle) {
  float c = cos(angle), s = sin(angle);
  return mat2(c, s, -s, c);
}

float roundBox(vec3 p, vec3 size, float radius) {
  vec3 q = abs(p) - size;
  return length(max(q, 0.0)) + min(max(q.x, max(q.y, q.z)), 0.0) - radius;
}

float ring(vec3 p, float radius, float tube) {
  return length(vec2(length(p.xy) - radius, p.z)) - tube;
}

float melt(float a, float b, float k) {
  float h = max(k - abs(a - b), 0.0);
  return min(a, b) - h * h / (4.0 * k);
}

vec2 closer(vec2 a, vec2 b) {
  return a.x < b.x ? a : b;
}

// Distance and paint.
vec2 map(vec3 p) {
  float blob = melt(length(p - vec3(0.0, 0.6, 0.0)) - 0.6, length(p - vec3(0.2, 1.4 + 0.2 * sin(2.0 * time), 0.0)) - 0.32, 0.45);
  vec3 q = p - vec3(1.7, 0.5, 0.0);
  q.xz *= rotation(0.6 * time);
  float die = max(roundBox(q, vec3(0.42), 0.08), 0.6 - length(q));
  vec2 hit = closer(vec2(p.y, 0.0), vec2(blob, 1.0));
  hit = closer(hit, vec2(die, 2.0));
  return closer(hit, vec2(ring(p - vec3(-1.7, 0.72, 0.0), 0.54, 0.18), 3.0));
}

bool march(vec3 origin, vec3 direction, out float t, out int paint) {
  t = 1.0;
  paint = 0;
  for (int i = 0; i < MAX_STEPS; i++) {
    vec2 hit = map(origin + t * direction);
    paint = int(hit.y);
    if (hit.x < 0.0005 * t) break;
    t += hit.x;
    if (t > FAR) return false;
  }
  return true;
}

vec3 normalAt(vec3 p) {
  const vec2 e = vec2(0.002, 0.0);
  return normalize(vec3(map(p + e.xyy).x, map(p + e.yxy).x, map(p + e.yyx).x) - map(p).x);
}

float softShadow(vec3 p) {
  float light = 1.0, t = 0.04;
  for (int i = 0; i < 28 && t < 4.0; i++) {
    float d = map(p + t * SUN).x;
    light = min(light, 9.0 * d / t);
    if (light < 0.002) return 0.0;
    t += clamp(d, 0.03, 0.4);
  }
  return smoothstep(0.0, 1.0, light);
}

float occlusion(vec3 p, vec3 n) {
  float blocked = 0.0;
  for (int i = 1; i <= 3; i++) {
    float reach = 0.1 * float(i);
    blocked += (reach - map(p + reach * n).x) / float(i);
  }
  return clamp(1.0 - 2.4 * blocked, 0.0, 1.0);
}

void main() {
  vec2 uv = (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
  vec3 eye = vec3(4.4 * sin(0.25 * time), 1.9, 4.4 * cos(0.25 * time));
  vec3 forward = normalize(vec3(0.0, 0.7, 0.0) - eye);
  vec3 right = normalize(cross(forward, vec3(0.0, 1.0, 0.0)));
  vec3 direction = mat3(right, cross(right, forward), forward) * normalize(vec3(uv, 2.3));

  vec3 sky = vec3(0.6, 0.72, 0.9) - 1.2 * max(direction.y, 0.0);
  vec3 color = sky;
  float t;
  int paint;
  if (march(eye, direction, t, paint)) {
    vec3 p = eye + t * direction;
    vec3 n = normalAt(p);
    vec3 albedo = PAINTS[paint];
    if (paint == 0) albedo *= 0.75 + 0.25 * smoothstep(-0.08, 0.08, sin(3.0 * p.x) * sin(3.0 * p.z));
    float sun = max(dot(n, SUN), 0.0) * softShadow(p + 0.01 * n);
    color = albedo * (vec3(1.3, 1.1, 0.85) * sun + vec3(0.2, 0.27, 0.4) * (0.7 + 0.3 * n.y) * occlusion(p, n));
    color += 0.7 * sun * pow(max(dot(n, normalize(SUN - direction)), 0.0), 48.0);
    color = mix(color, sky, smoothstep(5.0, FAR, t));
  }
  fragColor = vec4(pow(max(color, 0.0), vec3(1.0 / 2.2)), 1.0);
}`,
  })
