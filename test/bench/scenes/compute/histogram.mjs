// The brightness of a 1280x720 picture in 256 bins: atomics in shared memory, then in a buffer.
export default ({ ES32, clock, fullscreen, landscape }) => {
  const pixels = new Uint32Array(landscape(1280, 720).data.buffer)
  const bins = new Uint32Array(256)
  const block = 'layout(std430, binding = 0) buffer Bins { uint bins[256]; };'
  const head = `${ES32}layout(local_size_x = 256) in;\n${block}`
  const count = `${head}
layout(std430, binding = 1) readonly buffer Pixels { uint pixels[]; };
uniform uint lift;
shared uint counts[256];

void main() {
  uint i = gl_LocalInvocationIndex;
  counts[i] = 0u;
  barrier();
  uvec3 rgb = (uvec3(pixels[gl_GlobalInvocationID.x]) >> uvec3(0, 8, 16)) & 255u;
  atomicAdd(counts[min((54u * rgb.r + 183u * rgb.g + 19u * rgb.b >> 8) + lift, 255u)], 1u);
  barrier();
  if (counts[i] > 0u) atomicAdd(bins[i], counts[i]);
}`
  const show = `${ES32}${block}
out vec4 color;

void main() {
  uint count = bins[int(gl_FragCoord.x)];
  color = vec4(count > uint(gl_FragCoord.y) * 256u, unpackUnorm4x8(count).xy, 1);
}`
  const draws = [
    {
      compute: `${head}\nvoid main() { bins[gl_LocalInvocationIndex] = 0u; }`,
      groups: [1, 1, 1],
      storage: [bins],
    },
    {
      compute: count,
      groups: [pixels.length / 256, 1, 1],
      storage: [bins, pixels],
      uniforms: { lift: clock(0, 1) },
    },
    fullscreen(show, {}, { storage: [bins] }),
  ]
  return {
    name: 'compute/histogram',
    width: 256,
    height: 64,
    tolerance: { level: 0, share: 0 },
    passes: [{ draws }],
  }
}
