// The running sums of 262,144 numbers: a scan of each group of 512, a scan of the groups' totals, and their addition.
export default ({ ES32, clock, fullscreen, random }) => {
  const next = random(1)
  const values = new Uint32Array(512 * 512).map(() => next(0, 100))
  const [sums, totals, offsets] = [values.length, 512, 512].map((length) => new Uint32Array(length))
  const head = `${ES32}
layout(local_size_x = 512) in;
layout(std430, binding = 0) readonly buffer Values { uint values[]; };
layout(std430, binding = 1) buffer Sums { uint sums[]; };`
  const scan = `${head}
layout(std430, binding = 2) writeonly buffer Totals { uint totals[]; };
uniform uint bias;
shared uint partial[512];

void main() {
  uint i = gl_LocalInvocationID.x;
  partial[i] = values[gl_GlobalInvocationID.x] + bias;
  barrier();
  for (uint reach = 1u; reach < 512u; reach *= 2u) {
    uint before = i >= reach ? partial[i - reach] : 0u;
    barrier();
    partial[i] += before;
    barrier();
  }
  sums[gl_GlobalInvocationID.x] = partial[i];
  if (i == 511u) totals[gl_WorkGroupID.x] = partial[i];
}`
  const add = `${head}
void main() {
  if (gl_WorkGroupID.x > 0u) sums[gl_GlobalInvocationID.x] += values[gl_WorkGroupID.x - 1u];
}`
  const show = `${ES32}
layout(std430, binding = 0) readonly buffer Sums { uint sums[]; };
out vec4 color;

void main() {
  uint at = uint(gl_FragCoord.y) * 2048u + uint(gl_FragCoord.x) * 16u + uint(gl_FragCoord.y) % 16u;
  color = vec4(unpackUnorm4x8(sums[at]).bgr, 1);
}`
  const draws = [
    { compute: scan, groups: [512, 1, 1], storage: [values, sums, totals], uniforms: { bias: clock(0, 1) } },
    {
      compute: scan,
      groups: [1, 1, 1],
      storage: [totals, offsets, new Uint32Array(1)],
      uniforms: { bias: [0] },
    },
    { compute: add, groups: [512, 1, 1], storage: [offsets, sums] },
    fullscreen(show, {}, { storage: [sums] }),
  ]
  return {
    name: 'compute/prefix-sum',
    width: 128,
    height: 128,
    tolerance: { level: 0, share: 0 },
    passes: [{ draws }],
  }
}
