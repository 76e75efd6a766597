// Value noise, in GLSL and as a careful programmer would write it in JavaScript. It comes with the sine hash that most
// shaders use, and with a hash of integers, which suits JavaScript far better.
const glslWith = (hash) => `#version 300 es
precision highp float;
precision highp int;
uniform int seed;

float hash(ivec2 cell) {${hash}
}

float noise(vec2 p) {
  ivec2 cell = ivec2(floor(p));
  vec2 f = p - floor(p), w = f * f * (3. - 2. * f);
  float low = mix(hash(cell), hash(cell + ivec2(1, 0)), w.x);
  float high = mix(hash(cell + ivec2(0, 1)), hash(cell + 1), w.x);
  return mix(low, high, w.y);
}`

const mix = (a, b, t) => a + (b - a) * t
const ease = (t) => t * t * (3 - 2 * t)

function sineHash(x, y) {
  const wide = Math.sin(x * 12.9898 + y * 78.233) * 43758.5453
  return wide - Math.floor(wide)
}

function integerHash(x, y) {
  let h = (Math.imul(x, 374761393) + Math.imul(y, 668265263)) | 0
  h = Math.imul(h ^ (h >>> 13), 1274126177)
  return ((h ^ (h >>> 16)) & 0xffffff) / 16777216
}

// The loop is written twice, since V8 would not inline a hash that is passed in.
export const NOISES = {
  sine: {
    glsl: glslWith(`
  return fract(sin(dot(vec2(cell), vec2(12.9898, 78.233)) + float(seed)) * 43758.5453);`),
    fill(points, heights) {
      for (let i = 0; i < heights.length; i++) {
        const x = Math.floor(points[2 * i])
        const y = Math.floor(points[2 * i + 1])
        const across = ease(points[2 * i] - x)
        const low = mix(sineHash(x, y), sineHash(x + 1, y), across)
        const high = mix(sineHash(x, y + 1), sineHash(x + 1, y + 1), across)
        heights[i] = mix(low, high, ease(points[2 * i + 1] - y))
      }
    },
  },
  integer: {
    glsl: glslWith(`
  uint h = uint(cell.x * 374761393 + cell.y * 668265263 + seed);
  h = (h ^ (h >> 13)) * 1274126177u;
  return float(int((h ^ (h >> 16)) & 0xffffffu)) / 16777216.;`),
    fill(points, heights) {
      for (let i = 0; i < heights.length; i++) {
        const x = Math.floor(points[2 * i])
        const y = Math.floor(points[2 * i + 1])
        const across = ease(points[2 * i] - x)
        const low = mix(integerHash(x, y), integerHash(x + 1, y), across)
        const high = mix(integerHash(x, y + 1), integerHash(x + 1, y + 1), across)
        heights[i] = mix(low, high, ease(points[2 * i + 1] - y))
      }
    },
  },
}
