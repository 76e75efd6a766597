// Writes random scenes of distances, as raymarchers have them, and shaders that show every bit of what they give.
import { HEAD, seeded } from '../lower/run.ts'

export const LIBRARY = `
uniform vec3 origin, across, up; uniform float knob, odd; uniform int rounds;
float box(vec3 p, vec3 size) { vec3 d = abs(p) - size; return length(max(d, 0.0)) + min(max(d.x, max(d.y, d.z)), 0.0); }
float ring(vec3 p, float r) { return length(vec2(length(p.xz) - r, p.y)) - 0.25; }
float rod(vec3 p, vec3 end) { return length(p - end * clamp(dot(p, end) / dot(end, end), 0.0, 1.0)) - 0.25; }
vec3 turned(vec3 p, float a) { return vec3(cos(a) * p.x - sin(a) * p.z, p.y, sin(a) * p.x + cos(a) * p.z); }
float melt(float a, float b, float k) { float h = clamp(0.5 + 0.5 * (b - a) / k, 0.0, 1.0); return mix(b, a, h) - k * h * (1.0 - h); }
float carve(float a, float b, float k) { float h = clamp(0.5 - 0.5 * (a + b) / k, 0.0, 1.0); return mix(a, -b, h) + k * h * (1.0 - h); }
float weld(float a, float b, float k) { float h = max(k - abs(a - b), 0.0) / k; return min(a, b) - h * h * k * 0.25; }
float bevel(float a, float b, float k) { float h = max(k - abs(a - b), 0.0); return max(a, b) + h * h * 0.25 / k; }
vec3 nearer(vec3 a, vec3 b) { return a.x < b.x ? a : b; }`

/**
 * `scene` is the body of a function of `p` that gives a distance and two things that go with it. The picture is a slice
 * through it, and `round` is what a loop does with each result `r`. The pixel at (20, 20) has `odd` added to its point.
 */
export const shaderOf = (scene, round = 'sum += r; t += 0.125;') => `${HEAD}${LIBRARY}
vec3 scene(vec3 p) { ${scene} }
out vec4 color;
void main() {
  vec3 start = origin + across * gl_FragCoord.x + up * gl_FragCoord.y;
  if (ivec2(gl_FragCoord.xy) == ivec2(20)) start.y += odd;
  vec3 sum = vec3(-0.0); float t = 0.0;
  for (int i = 0; i < rounds; i++) { vec3 p = start + vec3(0.25, -0.5, 1.0) * t; vec3 r = scene(p); ${round} }
  color = vec4(sum, t);
}`

const ROUNDS = [
  undefined,
  'sum = r; t += r.x;',
  'if (r.x < 0.05 || t > 9.0) break; t += r.x; sum = r;',
  'if (r.x < 0.5) { sum = vec3(r.yz, scene(p + vec3(0.0, 0.5, 0.0)).x); break; } t += 0.5 * r.x;',
  'if (r.x < 1.0) { for (int k = 0; k < rounds; k++) sum += r + scene(p + vec3(float(k), 0.0, 0.0)); break; } t += r.x;',
  'sum += vec3(dFdx(r.x), r.y, dFdy(r.z)); t += min(r.x, 1.0); if (t > 2.0) break;',
]

export function generateScene(seed) {
  const below = seeded(seed)
  const pick = (...choices) => choices[below(choices.length)]
  const number = (size) => `(${((below(33) - 16) * size) / 16}e0)`
  const positive = () => pick('0.25', '0.5', '1.0', '1.5', 'knob')
  const lines = []
  const name = (type, value) => `v${lines.push(`${type} v${lines.length + 1} = ${value};`)}`
  const points = ['p']
  const distances = []

  function point() {
    const from = pick('p', pick(...points))
    const moved = `(${from} - vec3(${number(6)}, ${number(2)}, ${number(6)}))`
    if (below(3)) return moved
    const bent = pick(
      `turned(${moved}, knob)`,
      `turned(${moved}, ${from}.y * ${number(1)})`,
      `vec3(abs(${moved}.x), ${from}.yz)`,
      `vec3(mod(${from}.x, 4.0) - 2.0, ${moved}.yz)`,
      `${moved} / ${pick('-0.75', 'knob', '(knob - 2.0)', `(9.0 + ${from}.z)`, `${from}.x`)}`,
      `${moved} * ${pick('-1.5', '(1.0 - knob)', `(${from}.z * 0.25)`)}`,
      `(${from}.z > ${number(2)} ? ${moved} : ${from}.zyx)`,
    )
    return points[points.push(name('vec3', bent)) - 1]
  }

  function shape() {
    const p = point()
    const plain = pick(
      `length(${p}) - ${positive()}`,
      `box(${p}, vec3(${positive()}))`,
      `ring(${p}, ${positive()})`,
      `rod(${p}, vec3(1.0, ${number(2)}, knob))`,
      `${p}.y + 2.0`,
    )
    if (below(4)) return plain
    return pick(
      `${plain} + 0.25 * sin(${p}.x * ${pick('3.0', '0.5', '4000.0')})`,
      `${plain} + exp(-abs(${p}.z))`,
      `${plain} + 0.125 * log(${pick('20.0', '1.0')} + ${p}.x)`,
      `${plain} + 0.125 * sqrt(${pick('20.0', '1.0')} + ${p}.z)`,
      `${plain} + 0.25 * floor(${p}.x) * step(0.0, ${p}.z)`,
      `${plain} + 0.25 * float(int(p.x) & 1)`,
      `-(${plain}) * 0.0`,
      pick(...distances, '3.0'),
    )
  }

  function distance(depth) {
    if (!depth || !below(3)) return distances[distances.push(name('float', shape())) - 1]
    const joins = ['min(A, B)', 'min(B, A)', 'max(A, -B)', '(A < B ? A : B)', '(A < B ? B : A)']
    joins.push(
      'melt(A, B, K)',
      'melt(B, A, K)',
      '-melt(-A, B, K)',
      'carve(A, B, K)',
      'weld(A, B, K)',
      'bevel(A, -B, K)',
    )
    const usual = pick(...joins)
    let all = distance(depth - 1)
    for (let more = 1 + below(3); more--;) {
      const parts = { A: all, B: distance(depth - 1), K: positive() }
      all = name(
        'float',
        pick(usual, usual, pick(...joins)).replace(/[ABK]/g, (part) => parts[part]),
      )
    }
    return distances[distances.push(all) - 1]
  }

  const object = () =>
    name('vec3', `vec3(${distance(below(3))}, ${below(4)}.0, ${pick('0.0', '1.0', `${pick(...points)}.x`)})`)
  lines.push(`vec3 best = ${pick('vec3(50.0, -1.0, 0.0)', object())};`)
  const updates = [
    'best = nearer(best, X);',
    'best = nearer(X, best);',
    'if (X.x < best.x) best = X;',
    'if (X.x <= best.x) best.yz = X.yz; best.x = min(best.x, X.x);',
    'if (X.x > best.x) best.xy = X.xy;',
    'best.x = min(best.x, X.x);',
  ]
  const usual = pick(...updates)
  for (let more = 2 + below(4); more--;)
    lines.push(pick(usual, usual, pick(...updates)).replaceAll('X', object()))
  return shaderOf(`${lines.join('\n')}\nreturn best;`, pick(...ROUNDS))
}

/** Slices from a hair's breadth to wider than the scene, some with a point that is no number. */
export function generateViews(seed, count) {
  const below = seeded(seed + 1e6)
  return Array.from({ length: count }, (_, view) => {
    const step = [2 ** -16, 2 ** -8, 2 ** -6, 2 ** -5, 2 ** -3][below(5)]
    return {
      origin: [8, 4, 8].map((size) => ((below(33) - 16) * size) / 16 - step / 2),
      across: [step, 0, below(2) * step],
      up: [0, step, 0],
      knob: [0.5, 1.25, 2, 3][below(4)],
      odd: view % 4 === 3 ? [NaN, Infinity, -Infinity, 1e25, 5][below(5)] : 0,
      rounds: 1 + below(6),
    }
  })
}
