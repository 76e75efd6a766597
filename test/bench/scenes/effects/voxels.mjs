// A walk through a grid of voxels, then towards the sun: integer and boolean vectors, and loops with early returns.
export default ({ effect, ES3 }) =>
  effect({
    name: 'effects/voxels',
    fragment: `${ES3}
uniform vec2 resolution;
uniform float time;
out vec4 fragColor;

uint scramble(ivec2 cell) {
  uint h = uint(cell.x) * 73856093u ^ uint(cell.y) * 19349663u;
  h = (h ^ h >> 13) * 0x5bd1e995u;
  return h ^ h >> 15;
}

bool isSolid(ivec3 cell) {
  if (cell.y < 0) return true;
  if ((cell.x & 7) < 3 || (cell.z & 7) < 2) return false;
  return cell.y < int(scramble(cell.xz >> 1) % 7u);
}

bool trace(vec3 from, vec3 ray, int steps, out ivec3 cell, out bvec3 side, out float travelled) {
  cell = ivec3(floor(from));
  vec3 stride = abs(1.0 / ray), next = (sign(ray) * (vec3(cell) - from + 0.5) + 0.5) * stride;
  for (int i = 0; i < steps; i++) {
    side = lessThanEqual(next, min(next.yzx, next.zxy));
    travelled = min(next.x, min(next.y, next.z));
    next += vec3(side) * stride;
    cell += ivec3(side) * ivec3(sign(ray));
    if (isSolid(cell)) return true;
    if (cell.y > 7 && ray.y > 0.0) break;
  }
  return false;
}

void main() {
  vec3 eye = vec3(1.37, 8.21, 3.0 * time + 0.13);
  vec3 ray = normalize(vec3((2.0 * gl_FragCoord.xy - resolution) / resolution.y, 1.5));
  ray.yz *= mat2(0.8, -0.6, 0.6, 0.8);
  ray.xz *= mat2(0.96, 0.28, -0.28, 0.96);
  vec3 haze = vec3(0.75, 0.8, 0.9), color = haze, sun = normalize(vec3(-0.51, 0.73, 0.32));
  ivec3 cell;
  bvec3 side;
  float travelled;
  if (trace(eye, ray, 40, cell, side, travelled)) {
    vec3 normal = -vec3(side) * sign(ray), p = eye + travelled * ray;
    vec3 paint = 0.6 + 0.3 * cos(float(cell.y) * 0.7 + vec3(0.0, 1.0, 2.0));
    float fog = smoothstep(12.0, 24.0, travelled), light = max(dot(normal, sun), 0.0);
    if (light > 0.0 && trace(p + 0.01 * normal, sun, 12, cell, side, travelled)) light = 0.0;
    color = mix(paint * (0.3 + 0.1 * normal.y + 0.8 * light), haze, fog);
  }
  fragColor = vec4(color, 1.0);
}`,
  })
