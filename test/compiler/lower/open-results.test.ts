// Results that the language leaves open and on which GPUs agree. Mesa's llvmpipe gives each of these values.
import { expect, test } from 'vitest'
import { floatOf } from './references.ts'
import { runEveryWay, shaderOf } from './run.ts'

/** `z` is 0, and `nan` and `one` come from it. */
const CASES = {
  'max(nan, 0.25)': 0.25,
  'min(0.25, nan)': 0.25,
  'clamp(nan, 0.25, 0.75)': 0.25,
  'clamp(0.5, nan, one)': 0.5,
  'clamp(0.5, z, nan)': 0.5,
  'smoothstep(z, one, nan)': 0,
  'step(one, nan)': 0,
  'step(nan, one)': 0,
  'log(-one)': NaN,
  'log2(z - 2.0)': NaN,
  'log(-z)': -Infinity,
  'exp(nan)': NaN,
  'exp2(one / z)': Infinity,
  'exp2(-one / z)': 0,
  'pow(-one, 0.5)': NaN,
  'pow(-one, 2.2)': NaN,
  'pow(-one, one * 0.3)': NaN,
  'pow(z - 2.0, 2.0)': 4,
  'pow(nan, 2.2)': NaN,
  'pow(2.0, nan)': NaN,
  'pow(z, 2.2)': 0,
  'asin(one * 1.0001)': NaN,
  'acos(one * -1.0001)': NaN,
  'atan(nan, one)': NaN,
  'atan(one, nan)': NaN,
  'atanh(one + one)': NaN,
  'float(abs(tan(one * 1.57) - 1255.848) < 0.002)': 1,
}

test.each(['uniform', 'const'])('with a %s argument', (storage) => {
  const values = Object.keys(CASES)
  const source = shaderOf(`${storage} float z${storage === 'const' ? ' = 0.0' : ''};
    uint word(int x, int y) {
      float nan = sqrt(z - 1.0), one = z + 1.0;
      return floatBitsToUint(float[](${values})[x]);
    }`)
  for (const { way, words } of runEveryWay(source, values.length, 1)) {
    expect(Object.fromEntries(values.map((value, i) => [value, floatOf(words[i])])), way).toEqual(CASES)
  }
})

test('calls of min that are nested differently may share a result, in and out of a branch', () => {
  const source = shaderOf(`uniform float z, w;
    uint word(int x, int y) {
      float a = z + float(x), b = w + 4.0 - float(x);
      float least = min(min(a, b), a), sum = 0.0;
      if (x > 1) for (int i = 0; i < int(z) + 2; i++) sum += min(a, min(b, a));
      return floatBitsToUint(min(least, 100.0) + sum);
    }`)
  for (const { way, words } of runEveryWay(source, 4, 1))
    expect(words.map(floatOf), way).toEqual([0, 1, 6, 3])
})

const numbersOnly = (pick) => (x, y) => (Number.isNaN(x) ? y : Number.isNaN(y) ? x : pick(x, y))
const [min, max] = [Math.min, Math.max].map(numbersOnly)

test.each([
  ['min(a, b)', (a, b) => min(a, b)],
  ['max(a, b)', (a, b) => max(a, b)],
  ['min(min(a, b), c)', (a, b, c) => min(min(a, b), c)],
  ['max(a, max(b, c))', (a, b, c) => max(a, max(b, c))],
  ['min(min(a, b), min(c, -a))', (a, b, c) => min(min(a, b), min(c, -a))],
  ['min(max(a, b), c)', (a, b, c) => min(max(a, b), c)],
  ['max(max(a, b), 1.0)', (a, b) => max(max(a, b), 1)],
  ['min(1.0, min(a, b))', (a, b) => min(1, min(a, b))],
  ['min(max(a, b), 1.0)', (a, b) => min(max(a, b), 1)],
  ['max(a - 1.0, 4.0 - a)', (a) => max(a - 1, 4 - a)],
  ['max(a * 0.0 + 1.0, a)', (a) => max(a - a + 1, a)],
  ['min(a + b, a - 1.0)', (a, b) => min(a + b, a - 1)],
  ['max(max(a, b), a * c)', (a, b, c) => max(max(a, b), a * c)],
  ['max(a * b * c, max(a, b))', (a, b, c) => max(a * b * c, max(a, b))],
  ['min(min(a + b, c), min(a + b + c, b))', (a, b, c) => min(min(a + b, c), min(a + b + c, b))],
  ['min(min(a * b, a * c), a)', (a, b, c) => min(min(a * b, a * c), a)],
  ['max(min(a, b) + 1.0, a * b)', (a, b) => max(min(a, b) + 1, a * b)],
  [
    'min(min(max(abs(a) - 4.0, abs(b) - 1.0), 0.0) + max(a, 0.0), c)',
    (a, b, c) => min(min(max(Math.abs(a) - 4, Math.abs(b) - 1), 0) + max(a, 0), c),
  ],
  ['clamp(a, b, c)', (a, b, c) => min(max(a, b), c)],
])('%s passes over NaN, unless there is nothing else', (value, reference) => {
  const values = [NaN, NaN, -Infinity, -3, 2.5, 7, Infinity]
  const count = values.length
  const source = shaderOf(`uniform float z;
    uint word(int x, int y) {
      float values[] = float[](sqrt(z - 1.0), -sqrt(z - 1.0), -1.0 / z, -3.0, 2.5, 7.0, 1.0 / z);
      float a = values[x % ${count}], b = values[x / ${count}], c = values[y];
      return floatBitsToUint(${value});
    }`)
  const expected = values.flatMap((c) => values.flatMap((b) => values.map((a) => reference(a, b, c))))
  for (const { way, words } of runEveryWay(source, count * count, count)) {
    expect(words.map(floatOf), way).toEqual(expected)
  }
})
