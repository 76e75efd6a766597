// What the specification says of each built-in function, in double precision, with the error that it allows at highp.
const { abs, sqrt, floor, min, max, exp, log, PI } = Math

/** The distance between neighbouring floats at `x`. */
export const ulp = (x) => 2 ** (max(floor(Math.log2(abs(x))), -126) - 23)

const view = new DataView(new ArrayBuffer(4))
export const bitsOf = (x) => (view.setFloat32(0, x), view.getUint32(0))
export const floatOf = (bits) => (view.setUint32(0, bits), view.getFloat32(0))

/** A reference gives an exact number, `near(...)`, or `undefined` where the specification leaves the result open. */
const near = (value, error) => ({ value, error })
const ulps = (value, count) => near(value, count * ulp(value))
/** For a formula whose steps round at the size of its terms. */
const formula = (value, steps, ...terms) =>
  terms.some((term) => !(abs(term) < 1e37))
    ? undefined
    : near(value, steps * ulp(max(abs(value), ...terms.map(abs))))
const when = (isDefined, result) => (isDefined ? result : undefined)
const finite = (...values) => values.flat().every(Number.isFinite)

const logarithm = (x, value) =>
  when(x >= 2 ** -126, x >= 0.5 && x <= 2 ? near(value, 2 ** -21) : ulps(value, 3))
const power = (value, exponent) => ulps(value, 3 + 2 * abs(exponent))
/** The specification bounds the error only from -pi to pi. This bound holds far beyond, and is tighter. */
const wave = (x, value) => when(finite(x), abs(x) < 1e5 ? near(value, 5e-7 + abs(x) * 1e-10) : near(0, 1.001))
const toEven = (x) => (abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x))
const clamp = (x, low, high) => min(max(x, low), high)
const isField = (offset, bits) => offset >= 0 && bits >= 0 && offset + bits <= 32
const binary = (x) => (x >>> 0).toString(2).padStart(32, '0')
const words = (product) => [Number(BigInt.asUintN(32, product >> 32n)), Number(BigInt.asUintN(32, product))]

/** For one component. A function with `out` parameters gives a list: its result, if any, and then those. */
export const COMPONENTWISE = {
  radians: (x) => ulps((x * PI) / 180, 2),
  degrees: (x) => ulps((x * 180) / PI, 2),
  sin: (x) => wave(x, Math.sin(x)),
  cos: (x) => wave(x, Math.cos(x)),
  tan: (x) => when(abs(x) <= 100, ulps(Math.tan(x), 8)),
  asin: (x) => when(abs(x) <= 1, ulps(Math.asin(x), 64)),
  acos: (x) => when(abs(x) <= 1, ulps(Math.acos(x), 64)),
  atan: (y, x = 1) => when((x !== 0 || y !== 0) && (finite(x) || finite(y)), ulps(Math.atan2(y, x), 32)),
  sinh: (x) => formula(Math.sinh(x), 6 + 4 * abs(x), Math.cosh(x)),
  cosh: (x) => formula(Math.cosh(x), 6 + 4 * abs(x), Math.cosh(x)),
  tanh: (x) => near(Math.tanh(x), abs(x) > 20 ? 0 : 3e-7),
  asinh: (x) => when(abs(x) < 1e37, formula(Math.asinh(x), 5, 1)),
  acosh: (x) =>
    when(
      x >= 1 && x < 1e37,
      near(Math.acosh(x), 5 * ulp(max(1, Math.acosh(x))) + (x > 1 ? 1e-7 / sqrt(x - 1) : 0)),
    ),
  atanh: (x) => when(abs(x) < 1, formula(Math.atanh(x), 4, 1)),
  pow: (x, y) => {
    if (!finite(x, y) || x < 0 || (x === 0 && y <= 0) || (x > 0 && x < 2 ** -126)) return undefined
    const exponent = y * Math.log2(x)
    if (x === 0) return 0
    const logError = x >= 0.5 && x <= 2 ? 2 ** -21 : 3 * ulp(Math.log2(x))
    const error = abs(y) * logError + (3 + 2 * abs(exponent)) * 2 ** -23
    return when(error < 0.1 && abs(exponent) < 126, near(x ** y, x ** y * error))
  },
  exp: (x) => power(exp(x), x),
  exp2: (x) => power(2 ** x, x),
  log: (x) => logarithm(x, log(x)),
  log2: (x) => logarithm(x, Math.log2(x)),
  sqrt: (x) => when(x >= 0, ulps(sqrt(x), 0.5)),
  inversesqrt: (x) => when(x > 0, ulps(1 / sqrt(x), 2)),
  abs,
  sign: Math.sign,
  floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  round: toEven,
  roundEven: toEven,
  fract: (x) => when(finite(x), ulps(x - floor(x), 0.5)),
  mod: (x, y) => {
    const areWhole = [x, y].every((one) => Number.isInteger(one) && abs(one) < 2 ** 20)
    const value = x - y * floor(Math.fround(x / y))
    return when(y !== 0, areWhole ? value : formula(value, 2, x, y, x / y))
  },
  modf: (x) => [finite(x) ? x - Math.trunc(x) : 0, Math.trunc(x)],
  min,
  max,
  clamp: (x, low, high) => when(low <= high, clamp(x, low, high)),
  mix: (x, y, a) => {
    if (typeof a === 'boolean') return a ? y : x
    return when(
      finite(x, y),
      a === 0 ? x : a === 1 ? y : formula(x * (1 - a) + y * a, 4, x, y, x * a, y * a, a),
    )
  },
  step: (edge, x) => (x < edge ? 0 : 1),
  smoothstep: (low, high, x) => {
    const t = clamp((x - low) / (high - low), 0, 1)
    return when(
      high - low > 1e-37 && high - low < 1e37,
      near(t * t * (3 - 2 * t), t === 0 || t === 1 ? 0 : 6e-7),
    )
  },
  isnan: Number.isNaN,
  isinf: (x) => abs(x) === Infinity,
  floatBitsToInt: bitsOf,
  floatBitsToUint: bitsOf,
  intBitsToFloat: (x) => when(!Number.isNaN(floatOf(x)), floatOf(x)),
  uintBitsToFloat: (x) => when(!Number.isNaN(floatOf(x)), floatOf(x)),
  fma: (x, y, z) => formula(x * y + z, 2, x * y, z),
  frexp: (x) => {
    const exponent = x && floor(Math.log2(abs(x))) + 1
    return finite(x) ? [x / 2 ** exponent, exponent] : []
  },
  ldexp: (x, exponent) => when(exponent <= 128 && exponent >= -126, ulps(x * 2 ** exponent, 0)),
  matrixCompMult: (x, y) => when(finite(x, y), ulps(x * y, 0.5)),
  lessThan: (x, y) => x < y,
  lessThanEqual: (x, y) => x <= y,
  greaterThan: (x, y) => x > y,
  greaterThanEqual: (x, y) => x >= y,
  equal: (x, y) => x === y,
  notEqual: (x, y) => x !== y,
  not: (x) => !x,
  bitfieldReverse: (x) => parseInt([...binary(x)].reverse().join(''), 2),
  bitCount: (x) => binary(x).replaceAll('0', '').length,
  findLSB: (x) => (x ? 31 - binary(x).lastIndexOf('1') : -1),
  findMSB: (x) => 31 - Math.clz32(x < 0 ? ~x : x),
  bitfieldExtract(x, offset, bits) {
    const cut = this === 'int' ? BigInt.asIntN : BigInt.asUintN
    return isField(offset, bits) ? Number(cut(bits, BigInt(x) >> BigInt(offset))) : undefined
  },
  bitfieldInsert: (base, insert, offset, bits) =>
    when(
      isField(offset, bits),
      parseInt(
        binary(base).slice(0, 32 - offset - bits) +
          binary(insert).slice(32 - bits) +
          binary(base).slice(32 - offset),
        2,
      ),
    ),
  uaddCarry: (x, y) => [x + y, +(x + y >= 2 ** 32)],
  usubBorrow: (x, y) => [x - y, +(x < y)],
  umulExtended: (x, y) => words(BigInt(x) * BigInt(y)),
  imulExtended: (x, y) => words(BigInt(x) * BigInt(y)),
}

const dot = (x, y) => x.reduce((sum, value, i) => sum + value * y[i], 0)
const length = (x) => sqrt(dot(x, x))
const minus = (x, y) => x.map((value, i) => value - y[i])

function determinant(m) {
  const size = sqrt(m.length)
  return size === 1
    ? m[0]
    : m.slice(0, size).reduce((sum, value, row) => sum + value * cofactor(m, 0, row), 0)
}

function cofactor(m, column, row) {
  const size = sqrt(m.length)
  return (
    (-1) ** (column + row) * determinant(m.filter((_, i) => floor(i / size) !== column && i % size !== row))
  )
}

/** Every half that is not negative, up to infinity in the place of 65536. */
const halfOf = (bits) =>
  bits >> 10 ? 2 ** ((bits >> 10) - 15) * (1 + (bits & 1023) / 1024) : bits * 2 ** -24

function toHalf(x) {
  let below = 0
  for (let step = 0x4000; step; step >>= 1)
    if (below + step <= 0x7c00 && halfOf(below + step) <= abs(x)) below += step
  const excess = 2 * abs(x) - halfOf(below) - halfOf(below + 1)
  return (
    (bitsOf(x) >>> 31) * 0x8000 +
    below +
    (below < 0x7c00 && (excess > 0 || (excess === 0 && below % 2)) ? 1 : 0)
  )
}

const fromHalf = (bits) =>
  when(
    (bits & 0x7fff) <= 0x7c00,
    (bits >> 15 ? -1 : 1) * ((bits & 0x7fff) === 0x7c00 ? Infinity : halfOf(bits & 0x7fff)),
  )
const pack = (encode) => (x) => [
  x.reduce(
    (word, value, i) => word | ((encode(value) & (2 ** (32 / x.length) - 1)) << ((32 / x.length) * i)),
    0,
  ),
]
const unpack =
  (bits, decode) =>
  ([word]) =>
    Array.from({ length: 32 / bits }, (_, i) => decode((word >>> (bits * i)) & (2 ** bits - 1)))
const normalized = (low, scale) => pack((x) => toEven(Math.fround(clamp(x, low, 1) * scale)))
const unsigned = (bits) => unpack(bits, (x) => ulps(x / (2 ** bits - 1), 0.5))
const signed = (bits) =>
  unpack(bits, (x) => ulps(max(((x << (32 - bits)) >> (32 - bits)) / (2 ** (bits - 1) - 1), -1), 0.5))

/** Whole values in, and the flat result out. */
export const PACKING = {
  packUnorm2x16: normalized(0, 65535),
  packSnorm2x16: normalized(-1, 32767),
  packUnorm4x8: normalized(0, 255),
  packSnorm4x8: normalized(-1, 127),
  packHalf2x16: pack(toHalf),
  unpackUnorm2x16: unsigned(16),
  unpackSnorm2x16: signed(16),
  unpackUnorm4x8: unsigned(8),
  unpackSnorm4x8: signed(8),
  unpackHalf2x16: unpack(16, fromHalf),
}

const roughly = (values, scale = 1) => values.map((value) => near(value, 2e-6 * max(scale, abs(value))))

/** Like `PACKING`, for numbers between -2 and 2. `this` is the type of the first argument. */
export const GEOMETRIC = {
  length: (x) => roughly([length(x)]),
  distance: (x, y) => roughly([length(minus(x, y))]),
  dot: (x, y) => roughly([dot(x, y)]),
  cross: ([a, b, c], [x, y, z]) => roughly([b * z - c * y, c * x - a * z, a * y - b * x]),
  normalize: (x) => (length(x) ? roughly(x.map((value) => value / length(x))) : []),
  faceforward: (n, i, reference) =>
    abs(dot(reference, i)) > 1e-5 ? n.map((value) => (dot(reference, i) < 0 ? value : -value)) : [],
  reflect: (i, n) =>
    roughly(
      i.map((value, k) => value - 2 * dot(n, i) * n[k]),
      8,
    ),
  refract: (i, n, [eta]) => {
    const k = 1 - eta * eta * (1 - dot(n, i) ** 2)
    return abs(k) < 0.05
      ? []
      : roughly(
          i.map((value, j) => (k < 0 ? 0 : eta * value - (eta * dot(n, i) + sqrt(k)) * n[j])),
          16,
        )
  },
  any: (x) => [x.some(Boolean)],
  all: (x) => [x.every(Boolean)],
  outerProduct: (column, row) => roughly(row.flatMap((y) => column.map((x) => x * y))),
  transpose(m) {
    return Array.from({ length: this.rows }, (_, row) => m.filter((_, i) => i % this.rows === row)).flat()
  },
  determinant: (m) => roughly([determinant(m)], 8),
  inverse(m) {
    const inverse = m.map((_, i) => cofactor(m, i % this.rows, floor(i / this.rows)) / determinant(m))
    return abs(determinant(m)) > 0.5 ? roughly(inverse, 8 * max(...inverse.map(abs))) : []
  },
}
