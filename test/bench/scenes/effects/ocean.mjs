// A height field of summed waves, traced by bisection under a sky: exp and sin in loops, and half the picture cheap.
export default ({ effect, ES3 }) =>
  effect({
    name: 'effects/ocean',
    fragment: `${ES3}
uniform vec2 resolution;
uniform float time;
out vec4 fragColor;

const vec3 SUN = normalize(vec3(0.3, 0.25, 1.0));

float waves(vec2 p, int octaves) {
  float angle = 0.0, frequency = 0.7, weight = 1.0, sum = 0.0, total = 0.0;
  for (int i = 0; i < octaves; i++) {
    vec2 direction = vec2(sin(angle), cos(angle));
    float phase = dot(direction, p) * frequency + time * sqrt(frequency);
    float crest = exp(sin(phase) - 1.0);
    p -= 0.25 * weight * crest * cos(phase) * direction;
    sum += crest * weight;
    total += weight;
    weight *= 0.7;
    frequency *= 1.35;
    angle += 2.4;
  }
  return sum / total;
}

vec3 sky(vec3 ray) {
  vec3 color = mix(vec3(0.8, 0.85, 0.9), vec3(0.15, 0.35, 0.75), pow(clamp(ray.y, 0.0, 1.0), 0.45));
  return color + vec3(1.0, 0.8, 0.5) * pow(max(dot(ray, SUN), 0.0), 180.0);
}

void main() {
  vec3 eye = vec3(0.0, 3.0, time), ray = normalize(vec3((2.0 * gl_FragCoord.xy - resolution) / resolution.y - vec2(0.0, 0.1), 1.8));
  if (ray.y > -0.02) {
    fragColor = vec4(sqrt(sky(ray)), 1.0);
    return;
  }
  float near = (1.0 - eye.y) / ray.y, far = -eye.y / ray.y;
  for (int i = 0; i < 6; i++) {
    float middle = 0.5 * (near + far);
    vec3 p = eye + middle * ray;
    if (p.y > waves(p.xz, 3)) near = middle;
    else far = middle;
  }
  vec3 p = eye + near * ray;
  vec2 e = vec2(0.05, 0.0);
  float height = waves(p.xz, 7);
  vec3 normal = normalize(vec3(height - waves(p.xz + e.xy, 7), e.x, height - waves(p.xz + e.yx, 7)));
  float fresnel = 0.04 + 0.96 * pow(1.0 - max(dot(normal, -ray), 0.0), 5.0);
  vec3 water = mix(vec3(0.0, 0.06, 0.1) + 0.12 * height * vec3(0.1, 0.9, 0.7), sky(abs(reflect(ray, normal))), fresnel);
  fragColor = vec4(sqrt(mix(sky(ray), water, exp(-0.03 * near))), 1.0);
}`,
  })
