// One value noise, in GLSL and as a careful programmer would write it in JavaScript. Its hash is of integers,
// which suits JavaScript far better than the usual sine.
export const NOISE = `#version 300 es
precision highp float;
precision highp int;
uniform int seed;

float hash(ivec2 cell) {
  uint h = uint(cell.x * 374761393 + cell.y * 668265263 + seed);
  h = (h ^ (h >> 13)) * 1274126177u;
  return float(int((h ^ (h >> 16)) & 0xffffffu)) / 16777216.;
}

float noise(vec2 p) {
  ivec2 cell = ivec2(floor(p));
  vec2 f = p - floor(p), w = f * f * (3. - 2. * f);
  float low = mix(hash(cell), hash(cell + ivec2(1, 0)), w.x);
  float high = mix(hash(cell + ivec2(0, 1)), hash(cell + ivec2(1, 1)), w.x);
  return mix(low, high, w.y);
}`

function hash(x, y) {
  let h = (Math.imul(x, 374761393) + Math.imul(y, 668265263)) | 0
  h = Math.imul(h ^ (h >>> 13), 1274126177)
  return ((h ^ (h >>> 16)) & 0xffffff) / 16777216
}

const mix = (a, b, t) => a + (b - a) * t

export function noise(x, y) {
  const left = Math.floor(x)
  const bottom = Math.floor(y)
  const fx = x - left
  const fy = y - bottom
  const wx = fx * fx * (3 - 2 * fx)
  const low = mix(hash(left, bottom), hash(left + 1, bottom), wx)
  const high = mix(hash(left, bottom + 1), hash(left + 1, bottom + 1), wx)
  return mix(low, high, fy * fy * (3 - 2 * fy))
}
