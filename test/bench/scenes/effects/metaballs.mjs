// A landing page's background: a loop of uniform length over an array of structs, mixed in Oklab, with a dither.
export default ({ clock, effect, rainbow, random, range, ES3 }) => {
  const next = random(31)
  const blobs = range(12).flatMap((i) => [
    [`blobs[${i}].path`, [next(0.3, 1.4), next(0.3, 1.4), next(0, 6), next(0, 6)]],
    [`blobs[${i}].color`, rainbow(next())],
    [`blobs[${i}].radius`, [next(0.1, 0.25)]],
  ])
  return effect({
    name: 'effects/metaballs',
    uniforms: { ...Object.fromEntries(blobs), count: [12], time: clock(2) },
    fragment: `${ES3}
struct Blob {
  vec4 path;
  vec3 color;
  float radius;
};

uniform Blob blobs[16];
uniform int count;
uniform vec2 resolution;
uniform float time;
in vec2 vUv;
out vec4 fragColor;

const mat3 TO_CONES = mat3(0.4122, 0.2119, 0.0883, 0.5363, 0.6807, 0.2817, 0.0514, 0.1074, 0.63);
const int BAYER[16] = int[](0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5);

void main() {
  vec2 p = (2.0 * vUv - 1.0) * vec2(resolution.x / resolution.y, 1.0);
  float field = 0.0;
  vec3 cones = vec3(0.0);
  for (int i = 0; i < count; i++) {
    Blob blob = blobs[i];
    vec2 offset = p - vec2(1.5, 0.8) * sin(blob.path.xy * time + blob.path.zw);
    float pull = blob.radius * blob.radius / (dot(offset, offset) + 1e-3);
    field += pull;
    cones += pull * pow(TO_CONES * blob.color, vec3(1.0 / 3.0));
  }
  cones /= field;
  vec3 color = inverse(TO_CONES) * (cones * cones * cones) * mix(0.15 * field, 1.0, smoothstep(0.9, 1.1, field));
  ivec2 cell = ivec2(gl_FragCoord.xy) % 4;
  fragColor = vec4(pow(max(color, 0.0), vec3(0.4545)) + (float(BAYER[cell.y * 4 + cell.x]) / 16.0 - 0.5) / 255.0, 1.0);
}`,
  })
}
