// The product of two 256x256 matrices, in tiles of 16x16 that a group shares.
export default ({ ES32, clock, fullscreen, random }) => {
  const next = random(2)
  const [a, b, c] = [0, 1, 2].map(() => new Float32Array(256 * 256).map(() => next(-1, 1)))
  const compute = `${ES32}
layout(local_size_x = 16, local_size_y = 16) in;
layout(std430, binding = 0) readonly buffer A { float a[]; };
layout(std430, binding = 1) readonly buffer B { float b[]; };
layout(std430, binding = 2) writeonly buffer C { float c[]; };
uniform uint n;
uniform float shift;
shared float tileA[16][16], tileB[16][16];

void main() {
  uvec2 at = gl_GlobalInvocationID.xy, own = gl_LocalInvocationID.xy;
  float sum = 0.;
  for (uint start = 0u; start < n; start += 16u) {
    tileA[own.y][own.x] = a[at.y * n + start + own.x] + shift;
    tileB[own.y][own.x] = b[(start + own.y) * n + at.x];
    barrier();
    for (int k = 0; k < 16; k++) sum += tileA[own.y][k] * tileB[k][own.x];
    barrier();
  }
  c[at.y * n + at.x] = sum;
}`
  const show = `${ES32}
layout(std430, binding = 0) readonly buffer C { float c[]; };
out vec4 color;

void main() {
  color = vec4(vec3(.5 + c[int(gl_FragCoord.y) * 256 + int(gl_FragCoord.x)] / 32.), 1);
}`
  const draws = [
    { compute, groups: [16, 16, 1], storage: [a, b, c], uniforms: { n: [256], shift: clock(0) } },
    fullscreen(show, {}, { storage: [c] }),
  ]
  return {
    name: 'compute/matrix-product',
    width: 256,
    height: 256,
    tolerance: { level: 1, share: 0 },
    passes: [{ draws }],
  }
}
