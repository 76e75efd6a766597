// Neighbouring pixels that take different paths. All in integers, so the pictures are exact.
import { cover, rule } from './common.mjs'

const computed = (name, declarations, body, uniforms) =>
  rule(
    name,
    [
      cover(
        declarations,
        `int x = pixel.x, y = pixel.y;
  ivec3 result = ivec3(0);${body}
  fragColor = vec4(vec3(result & 255) / 255.0, 1.0);`,
        uniforms,
      ),
    ],
    { width: 64, height: 64, tolerance: { level: 0, share: 0 } },
  )

export default ({ range }) => [
  computed(
    'loop-break-continue',
    '',
    `
  for (int i = 0; i < x % 13; i++) {
    if ((i + y) % 3 == 0) continue;
    int j = 0;
    while (true) {
      if (++j > (y + i) % 5) break;
      if (j == 2) continue;
      result.r += 7 * j;
    }
    if (result.r > 2 * y + 40) break;
    result.g += 23;
  }
  int n = x ^ y;
  do {
    n /= 2;
    if (n % 2 == 1) continue;
    result.b += 50;
  } while (n > 0);`,
  ),

  computed(
    'early-return',
    `
int calls = 0;

int search(int x, int y, out int steps) {
  steps = 0;
  if (x % 7 == 3) return 200;
  for (int i = 1; i < 6; i++) {
    for (int j = 0; j < i; j++) {
      steps++;
      if ((x * i + y * j) % 11 == 0) return 30 * i + j;
    }
    calls++;
  }
  return 255;
}`,
    `
  int steps = 0;
  if (y % 3 != 0) result.r = search(x, y, steps);
  if ((x + y) % 9 == 0) {
    fragColor = vec4(1.0, 0.2, 0.6, 1.0);
    return;
  }
  result.g = 16 * steps;
  result.g += search(y, x, steps) / 8;
  result.b = 25 * calls;`,
  ),

  computed(
    'switch',
    '',
    `
  for (int i = 0; i < 3; i++) {
    switch ((x / 2 + y * i) % 7) {
      case 0: result.r += 60;
      case 1: result.g += 40; break;
      case 2: continue;
      default: result.b += 30;
      case 5:
        if (y % 2 == 0) break;
        result.r += 25;
    }
    result += 9;
  }`,
  ),

  // Only the operands that a pixel needs may have an effect on it.
  computed(
    'short-circuit',
    `
bool bump(inout int counter, int amount, bool answer) {
  counter += amount;
  return answer;
}`,
    `
  int a = 0, b = 0, c = 0;
  bool both = x % 3 == 0 && bump(a, 90, y % 2 == 0);
  bool either = y % 5 < 2 || bump(b, 70, x % 4 == 0) || bump(b, 110, both);
  c += both != either ? (a += 40, 60) : b++ > 80 ? 130 : 220;
  result = ivec3(a, b, c);`,
  ),

  computed(
    'array-indexing',
    `
struct Entry { int weight; ivec2 pair[2]; };
uniform int table[16];
const int PRIMES[5] = int[](2, 3, 5, 7, 11);

void swap(inout int a, inout int b) {
  int first = a;
  a = b;
  b = first;
}`,
    `
  int values[8];
  for (int i = 0; i < 8; i++) values[i] = table[(x + i * y) % 16];
  values[x % 8] += 100;
  if (y % 2 == 0) swap(values[y % 4], values[4 + x % 4]);

  Entry entries[3];
  for (int i = 0; i < 3; i++) entries[i] = Entry(i, ivec2[](ivec2(10 * i, x), ivec2(y, 50)));
  entries[(x + y) % 3].pair[x % 2][y % 2] = 177;
  Entry picked = entries[x / 3 % 3];

  result.r = values[(x + y) % 8] + values[values[0] % 8];
  result.g = picked.pair[y / 2 % 2].x + picked.pair[1].y + picked.weight;
  result.b = 20 * PRIMES[(x * y) % 5];`,
    { table: range(16).map((i) => (i * 37) % 101) },
  ),

  computed(
    'component-indexing',
    '',
    `
  ivec4 v = ivec4(10, 70, 130, 190);
  v[x % 4] += 45;
  if (y % 3 == 0) v.wzx = v.xyw;
  mat3 m = mat3(1, 2, 3, 4, 5, 6, 7, 8, 9);
  m[x % 3][y % 3] = 20.0;
  if (x % 5 == 0) m[y / 2 % 3].zx = vec2(11.0, 13.0);
  result = ivec3(v[y % 4], 12.0 * m[y / 3 % 3][x / 2 % 3], (m * vec3(1, 2, 3))[(x + y) % 3] * 3.0);`,
  ),
]
