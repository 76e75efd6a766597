// Nested loops with integer hashing and data-dependent branches.
export default ({ effect, ES3 }) =>
  effect({
    name: 'effects/voronoi',
    fragment: `${ES3}
uniform vec2 resolution;
uniform float time;
out vec4 fragColor;

struct Cell {
  float nearest;
  float second;
  float shade;
  vec2 toSite;
};

vec2 hash(ivec2 cell) {
  uint h = uint(cell.x) * 0x9E3779B1u ^ uint(cell.y) * 0x85EBCA77u;
  h = (h ^ (h >> 15)) * 0x2C1B3C6Du;
  h ^= h >> 13;
  return vec2(h & 0xFFFFu, h >> 16) / 65535.0;
}

Cell voronoi(vec2 p) {
  ivec2 home = ivec2(floor(p));
  Cell cell = Cell(8.0, 8.0, 0.0, vec2(0.0));
  for (int y = -1; y <= 1; y++) {
    for (int x = -1; x <= 1; x++) {
      vec2 seed = hash(home + ivec2(x, y));
      vec2 toSite = vec2(x, y) + 0.5 + 0.36 * sin(time + 6.2832 * seed) - fract(p);
      float d = length(toSite);
      if (d < cell.nearest) {
        cell = Cell(d, cell.nearest, seed.x, toSite);
      } else if (d < cell.second) {
        cell.second = d;
      }
    }
  }
  return cell;
}

void main() {
  Cell cell = voronoi(7.0 * gl_FragCoord.xy / resolution.y + 20.0);
  vec3 glass = 0.55 + 0.42 * cos(4.0 * cell.shade + vec3(0.2, 1.7, 3.1));
  vec3 normal = normalize(vec3(-cell.toSite, 0.8));
  float light = max(dot(normal, vec3(-0.4, 0.5, 0.768)), 0.0);
  vec3 color = glass * (0.3 + 0.8 * light) + 0.35 * pow(light, 40.0);
  fragColor = vec4(mix(vec3(0.04), color, smoothstep(0.02, 0.08, cell.second - cell.nearest)), 1.0);
}`,
  })
