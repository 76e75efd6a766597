// Structs, a local array indexed per pixel, a global random state, and paths that diverge at once.
export default ({ effect, ES3 }) =>
  effect({
    name: 'effects/path-tracer',
    fragment: `${ES3}
#define SAMPLES 3
#define BOUNCES 4
#define SPHERES 5

#define MATTE 0
#define METAL 1
#define GLASS 2

uniform vec2 resolution;
uniform float time;
out vec4 fragColor;

struct Ray { vec3 origin, direction; };
struct Sphere { vec3 centre; float radius; vec3 albedo; int kind; };

uint state;

float random() {
  state = state * 1664525u + 1013904223u;
  uint h = (state ^ (state >> 16)) * 0x7FEB352Du;
  return float((h ^ (h >> 15)) >> 8) / 16777216.0;
}

vec3 randomDirection() {
  float z = 2.0 * random() - 1.0;
  float angle = 6.2831853 * random();
  return vec3(sqrt(1.0 - z * z) * vec2(cos(angle), sin(angle)), z);
}

bool intersect(Ray ray, Sphere sphere, inout float nearest) {
  vec3 offset = ray.origin - sphere.centre;
  float b = dot(offset, ray.direction);
  float h = b * b - dot(offset, offset) + sphere.radius * sphere.radius;
  if (h < 0.0) return false;
  h = sqrt(h);
  float t = -b - h > 0.01 ? -b - h : -b + h;
  if (t <= 0.01 || t >= nearest) return false;
  nearest = t;
  return true;
}

vec3 scatter(vec3 direction, vec3 normal, int kind) {
  switch (kind) {
    case METAL:
      return reflect(direction, normal) + 0.06 * randomDirection();
    case GLASS: {
      bool entering = dot(direction, normal) < 0.0;
      vec3 n = entering ? normal : -normal;
      vec3 bent = refract(direction, n, entering ? 1.0 / 1.5 : 1.5);
      float fresnel = 0.04 + 0.96 * pow(max(1.0 + dot(direction, n), 0.0), 5.0);
      return random() < fresnel || bent == vec3(0.0) ? reflect(direction, n) : bent;
    }
    default:
      return normal + 0.99 * randomDirection();
  }
}

vec3 trace(Ray ray, Sphere spheres[SPHERES]) {
  vec3 carried = vec3(1.0);
  for (int bounce = 0; bounce < BOUNCES; bounce++) {
    float t = 1e4;
    int found = -1;
    for (int i = 0; i < spheres.length(); i++) {
      if (intersect(ray, spheres[i], t)) found = i;
    }
    if (found < 0) return carried * mix(vec3(1.0, 0.88, 0.75), vec3(0.35, 0.55, 1.0), sqrt(abs(ray.direction.y)));
    Sphere sphere = spheres[found];
    ray.origin += t * ray.direction;
    ray.direction = normalize(scatter(ray.direction, normalize(ray.origin - sphere.centre), sphere.kind));
    carried *= sphere.albedo;
  }
  return vec3(0.0);
}

void main() {
  Sphere spheres[SPHERES];
  spheres[0] = Sphere(vec3(0.0, -20.0, 0.0), 20.0, vec3(0.55, 0.55, 0.5), MATTE);
  spheres[1] = Sphere(vec3(-1.5, 0.6, -0.3), 0.66, vec3(0.8, 0.18, 0.12), MATTE);
  spheres[2] = Sphere(vec3(0.0, 0.8, -0.7), 0.8, vec3(0.92, 0.75, 0.4), METAL);
  spheres[3] = Sphere(vec3(1.35, 0.55, 0.3), 0.6, vec3(0.93, 0.98, 1.0), GLASS);
  spheres[4] = Sphere(vec3(-0.4, 0.55 + 0.25 * sin(3.0 * time), 0.9), 0.3, vec3(0.1, 0.35, 0.8), MATTE);

  uvec2 pixel = uvec2(gl_FragCoord.xy);
  state = (pixel.x * 0x9E3779B1u) ^ (pixel.y * 0x85EBCA77u) ^ floatBitsToUint(time);

  vec3 sum = vec3(0.0);
  for (int i = 0; i < SAMPLES; i++) {
    vec2 jittered = vec2(pixel);
    jittered.x += random();
    jittered.y += random();
    vec2 uv = (2.0 * jittered - resolution) / resolution.y;
    sum += trace(Ray(vec3(0.0, 1.1, 4.2), normalize(vec3(uv.x, uv.y - 0.35, -2.6))), spheres);
  }
  fragColor = vec4(sqrt(sum / float(SAMPLES)), 1.0);
}`,
  })
