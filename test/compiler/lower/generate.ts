// Writes random well-typed programs that always end.
import { BUDGETS } from '../../../src/compiler/lower/budgets.ts'
import { DESKTOP, HEAD, seeded, shaderOf } from './run.ts'

const SCALARS = ['int', 'uint', 'float', 'bool']
const VECTORS = { ivec3: ['int', 3], vec2: ['float', 2], vec3: ['float', 3] }
/** On each side of the sizes at which the compiler keeps an array in another way. */
const LENGTHS = [BUDGETS.selectedConstant, BUDGETS.selectedVariable, BUDGETS.clearedAtOnce].flatMap((n) => [
  n,
  n + 1,
])
const ARRAYS = {
  ...Object.fromEntries([...LENGTHS, 10].map((length) => [`int[${length}]`, ['int', length]])),
  'vec2[9]': ['vec2', 9],
  'vec2[2]': ['vec2', 2],
  'Item[3]': ['Item', 3],
}
const STRUCTS = {
  Item: { key: 'int', at: 'vec2', on: 'bool' },
  Bag: { items: 'Item[3]', count: 'uint' },
  Crate: { label: 'Item', cells: 'int[10]', corners: 'vec2[9]' },
}
const ELEMENTS = { ...VECTORS, ...ARRAYS, mat2: ['vec2', 2] }
const TYPES = [
  ...SCALARS,
  ...SCALARS,
  'int',
  'int',
  'int',
  'float',
  ...Object.keys(ELEMENTS),
  ...Object.keys(STRUCTS),
]

export const UNIFORM_DECLARATIONS = 'uniform int knob; uniform int table[10]; uniform vec3 tint;'
const PRELUDE = `struct Item { int key; vec2 at; bool on; };
struct Bag { Item items[3]; uint count; };
struct Crate { Item label; int cells[10]; vec2 corners[9]; };
${UNIFORM_DECLARATIONS}
const int PRIMES[10] = int[](2, 3, 5, 7, 11, 13, 17, 19, 23, 29);
uint hash = 17u;
int scramble(int n) { for (int i = 0; i < 4; i++) n = (n * 1103515245 + i) / 7 ^ n >> 3; return n; }
void note(uint bits) { hash = (hash ^ bits) * 16777619u + (hash >> 13); }
`
export const UNIFORMS = { knob: 3, table: [4, -7, 19, 0, 2, 255, 1, -1, 8, 3], tint: [0.25, -1.5, 3] }

const INTS = [0, 0, 1, 1, 2, 3, 4, 5, 7, 8, 10, 16, 31, 255, 641, 65535, 2147483647]
const FLOATS = ['0.0', '1.0', '2.0', '0.5', '0.1', '3.0', '4.0', '7.25', '1e3', '1e-3', '3e9']

/** `bulk` is one of `BULK`, whose code is added to the program. */
export function generate(seed, bulk = () => ({})) {
  const below = seeded(seed)
  const pick = (list) => list[below(list.length)]
  const oneOf = (...choices) => pick(choices)()
  const some = (count, make) => Array.from({ length: count }, (_, i) => make(i))
  const functions = []
  let variables = [
    { name: 'knob', type: 'int' },
    { name: 'table', type: 'int[10]' },
    { name: 'tint', type: 'vec3' },
    { name: 'PRIMES', type: 'int[10]' },
  ]
  let names = 0
  let calls = 0

  const holds = (outer, type) =>
    outer === type ||
    (outer in ELEMENTS && holds(ELEMENTS[outer][0], type)) ||
    (outer in STRUCTS && Object.values(STRUCTS[outer]).some((member) => holds(member, type))) ||
    (outer === 'vec3' && type === 'vec2')

  /** A part of a variable that has this type, if there is one. */
  function path(type, depth, writable = false) {
    const roots = variables.filter((one) => holds(one.type, type) && (one.writable || !writable))
    if (!roots.length) return undefined
    let { name: text, type: outer } = below(2) ? pick(roots) : pick(roots.slice(-3))
    while (outer !== type || (outer in VECTORS && !below(3))) {
      if (outer in STRUCTS) {
        const [name, member] = pick(Object.entries(STRUCTS[outer]).filter(([, one]) => holds(one, type)))
        ;[text, outer] = [`${text}.${name}`, member]
      } else if (outer in VECTORS && (type in VECTORS || !below(3))) {
        const letters = ['x', 'y', 'z'].slice(0, VECTORS[outer][1])
        if (type in VECTORS) outer = type
        text += `.${some(VECTORS[outer][1], () => letters.splice(below(letters.length), 1)).join('')}`
      } else {
        const [element, length] = ELEMENTS[outer]
        ;[text, outer] = [`${text}[${index(length, depth)}]`, element]
      }
    }
    return text
  }

  /** Often out of range, but never so as a constant expression. */
  function index(length, depth) {
    if (depth <= 0 || !below(3)) return below(length)
    const { name } = pick(variables.filter(({ type }) => type === 'int').slice(-4))
    return oneOf(
      () => name,
      () => `(${name} + ${expression('int', depth - 1)}) % ${length + 1}`,
      () => `uint(${name} - 1)`,
    )
  }

  function literal(type) {
    if (type === 'bool') return pick(['true', 'false'])
    if (type === 'uint') return below(6) ? `${pick(INTS)}u` : '0xdeadbeefu'
    const text = type === 'int' ? pick(INTS) : pick(FLOATS)
    return below(5) ? `${text}` : `(-${text})`
  }

  const partsOf = (type) =>
    type in STRUCTS ? Object.values(STRUCTS[type]) : some(ELEMENTS[type][1], () => ELEMENTS[type][0])

  const constant = (type) =>
    SCALARS.includes(type) ? literal(type) : `${type}(${partsOf(type).map(constant).join(', ')})`

  function constructor(type, depth) {
    if (SCALARS.includes(type))
      return depth > 0 ? `${type}(${expression(pick(SCALARS), depth - 1)})` : literal(type)
    // Only a few parts of a long array are more than constants, which keeps programs short.
    const parts = partsOf(type).map((part, _, { length }) =>
      below(length) < 3 ? expression(part, Math.min(depth - 1, 1)) : constant(part),
    )
    return `${type}(${parts.join(', ')})`
  }

  function call(type, depth) {
    const callee = pick(functions.filter(({ returns }) => !type || returns === type))
    if (!callee || calls >= 4) return undefined
    const args = callee.parameters.map((one) =>
      one.direction === 'in' ? expression(one.type, depth - 1) : path(one.type, depth - 1, true),
    )
    calls++
    return args.includes(undefined) ? undefined : `${callee.name}(${args.join(', ')})`
  }

  function assignment(type, depth) {
    const target = path(type, depth, true)
    const isNumber = ['int', 'uint', 'float', 'ivec3', 'vec2', 'vec3'].includes(type)
    if (!target) return undefined
    if (isNumber && !below(6)) return pick([`${target}++`, `--${target}`])
    return `${target} ${isNumber ? pick(['=', '+=', '-=', '*=']) : '='} ${expression(type, depth - 1)}`
  }

  function operation(type, depth) {
    const of = (other = type) => expression(other, depth - 1)
    // Products leave out terms that are known to be zero, which shows only for infinities and the sign of 0.
    const finite = (other) => `clamp(${of(other)}, -9.0, 9.0)`
    if (type === 'bool') {
      const [number, any] = [pick(['int', 'int', 'uint', 'float']), pick(TYPES)]
      return oneOf(
        () => `${of(number)} ${pick(['<', '<=', '>', '>='])} ${of(number)}`,
        () => `((${pick(['x', 'y', 'x + y'])} + ${of('int')}) & ${pick([1, 2, 3])}) == 0`,
        () => `${of(any)} ${pick(['==', '!='])} ${of(any)}`,
        () => `${of()} ${pick(['&&', '||', '^^'])} ${of()}`,
        () => `!${of()}`,
      )
    }
    if (['int', 'uint', 'ivec3'].includes(type)) {
      const scalar = type === 'uint' ? type : 'int'
      return oneOf(
        () =>
          `${of()} ${pick(['+', '-', '*', '&', '|', '^', '/', '%', '<<', '>>'])} ${of(pick([type, scalar]))}`,
        () => `${of()} ${pick(['+', '-', '*', '&', '/', '%', '<<', '>>'])} ${literal(scalar)}`,
        () => `${pick(['-', '~'])}${of()}`,
        // Costly work on a value that neighbouring quads share.
        () =>
          `${type}(scramble(int(float(${pick(['x', 'y', 'x + y'])}) * 0.11) + ${below(2) ? 'knob' : of('int')}))`,
        () => `${pick(['min', 'max'])}(${of()}, ${of()})`,
      )
    }
    if (!['float', 'vec2', 'vec3'].includes(type)) return undefined
    return oneOf(
      () => `${of()} ${pick(['+', '-', '*', '/'])} ${of(pick([type, 'float']))}`,
      () => `${of()} ${pick(['+', '-', '*', '/'])} ${literal('float')}`,
      () => `-${of()}`,
      () => `${pick(['abs', 'floor', 'trunc', 'fract', 'sqrt'])}(${of()})`,
      // Which of two zeros is the smaller is left open.
      () => `${pick(['min', 'max', 'step'])}(${of()}, ${of()}) + 0.0`,
      () =>
        type === 'vec2'
          ? `mat2(${finite(type)}, ${finite(type)}) * ${finite(type)} + 0.0`
          : `${type}(dot(${finite('vec3')}, ${finite('vec3')}) + 0.0)`,
    )
  }

  function expression(type, depth) {
    if (depth <= 0) return (below(4) && path(type, 0)) || constructor(type, 0)
    const text = oneOf(
      ...some(5, () => () => operation(type, depth)),
      ...some(2, () => () => path(type, depth)),
      () => constructor(type, depth),
      () => call(type, depth),
      () => assignment(type, depth),
      () =>
        `${expression('bool', depth - 1)} ? ${expression(type, depth - 1)} : ${expression(type, depth - 1)}`,
      () => !below(3) && `${assignment('int', depth - 1) ?? 'knob'}, ${expression(type, depth - 1)}`,
    )
    return text ? `(${text})` : expression(type, depth - 1)
  }

  function notes(text, type) {
    if (type in STRUCTS)
      return Object.entries(STRUCTS[type])
        .map(([name, one]) => notes(`${text}.${name}`, one))
        .join('')
    if (ELEMENTS[type]?.[1] > 4) {
      const i = `i${names++}`
      return `for (int ${i} = 0; ${i} < ${ELEMENTS[type][1]}; ${i}++) { ${notes(`${text}[${i}]`, ELEMENTS[type][0])} }`
    }
    if (type in ELEMENTS)
      return some(ELEMENTS[type][1], (i) => notes(`${text}[${i}]`, ELEMENTS[type][0])).join('')
    return `note(${type === 'float' ? 'floatBitsToUint' : 'uint'}(${text}));`
  }

  /** One in three is never assigned, which lets the compiler treat it as a constant. */
  function declare(type, { isConstant = !below(4), writable = below(3) > 0 } = {}) {
    const name = `v${names++}`
    const text = `${type} ${name}${below(6) ? ` = ${isConstant ? constant(type) : expression(type, 2)}` : ''};`
    variables.push({ name, type, writable })
    return text
  }

  /** Reads every variable from this one on, and an element that changes from pixel to pixel of those that have any. */
  const noteFrom = (start) =>
    variables
      .slice(start)
      .map(
        ({ name, type }) => (type in ARRAYS ? notes(`${name}[x]`, ARRAYS[type][0]) : '') + notes(name, type),
      )

  /** `jumps` lists the statements that may leave it. */
  function block(depth, jumps, count = 1 + below(3)) {
    const outer = [...variables]
    const lines = some(count, () => statement(depth, jumps))
    for (const { name, type } of variables.slice(outer.length)) if (below(2)) lines.push(notes(name, type))
    if (!below(3)) lines.push(pick(jumps)())
    variables = outer
    return `{\n${lines.join('\n')}\n}`
  }

  function loop(depth, outerJumps) {
    const i = `i${names++}`
    const bound = below(2) ? below(5) : `(${pick(['x', 'y', 'knob'])} & 3)`
    variables.push({ name: i, type: 'int' })
    const jumps = [...outerJumps, () => 'break;', () => 'continue;']
    const body = block(depth - 1, jumps)
    const text = oneOf(
      () => `for (int ${i} = 0; ${i} < ${bound}; ${i}++) ${body}`,
      () => `for (int ${i} = ${bound}; ${i} >= 0 && ${expression('bool', 2)}; ${i} -= 2) ${body}`,
      () => `{ int ${i} = 0; while (${i}++ < ${bound}) ${body} }`,
      () => `{ int ${i} = 0; do ${body} while (++${i} < ${bound}); }`,
      () => `for (int ${i} = 0; ; ${i}++) { if (${i} > ${bound}) { ${jumps[0]()} break; } ${body} }`,
    )
    variables.pop()
    return text
  }

  function statement(depth, jumps) {
    const simple = [
      () => declare(pick(TYPES)),
      () => `${assignment(pick(TYPES), 3) ?? ''};`,
      () => `${assignment(pick(variables).type, 2) ?? ''};`,
      () => `${call(undefined, 2) ?? ''};`,
    ]
    if (depth <= 0) return oneOf(...simple)
    const branch = () => `if (${expression('bool', 2)}) ${block(depth - 1, jumps)}`
    return oneOf(
      ...simple,
      () => `if (${expression('bool', 2)}) ${pick(jumps)()}`,
      () => some(1 + below(3), branch).join(' else ') + (below(2) ? ` else ${block(depth - 1, jumps)}` : ''),
      () =>
        below(8) ? branch() : some(18, (i) => `if (x + y == ${i}) ${block(0, jumps, 1)}`).join(' else '),
      () => loop(depth, jumps),
      () => loop(depth, jumps),
      () => {
        const selector = `(x + ${expression('int', 1)}) % 5`
        const labels = ['case 0', 'case 1', 'case 2', 'case 4', 'default']
        const inner = [...jumps, () => 'break;']
        const cases = some(
          1 + below(5),
          () =>
            `${labels.splice(below(labels.length), 1)}: ${block(depth - 1, inner, 1)} ${below(2) ? 'break;' : ''}`,
        )
        return `switch (${selector}) {\n${cases.join('\n')}\n}`
      },
    )
  }

  function define(name) {
    const outer = [...variables]
    const returns = below(4) ? pick(TYPES) : 'void'
    const parameters = some(below(4), () => ({
      name: `p${names++}`,
      type: pick(TYPES),
      direction: pick(['in', 'in', 'out', 'inout']),
      writable: below(3) > 0,
    }))
    variables.push(...parameters)
    const leave = () => (returns === 'void' ? 'return;' : `return ${expression(returns, 2)};`)
    calls = 2
    const body = `${some(1 + below(3), () => statement(2, [leave])).join('\n')}\n${leave()}`
    variables = outer
    functions.push({ name, returns, parameters })
    return `${returns} ${name}(${parameters.map((one) => `${one.direction} ${one.type} ${one.name}`).join(', ')}) {\n${body}\n}`
  }

  // Only desktop GLSL lets a global variable start with more than a constant.
  const isDesktop = seed % 2 === 0
  const declareGlobal = (types) => declare(pick(types), { isConstant: !isDesktop || below(3) > 0 })
  variables.push({ name: 'x', type: 'int' }, { name: 'y', type: 'int' })
  const firstDeclared = variables.length
  const globals = [TYPES, TYPES, Object.keys({ ...ARRAYS, ...STRUCTS })].map(declareGlobal)
  const definitions = some(1 + below(4), (i) => define(`f${i}`))
  const lateGlobal = declareGlobal(TYPES)
  calls = -4
  variables.push({ name: 'a', type: 'int', writable: true }, { name: 'b', type: 'vec3', writable: true })
  const locals = ['uint', pick(TYPES), pick(TYPES)].map((type) => declare(type))
  const finish = noteFrom(firstDeclared)
  const { declarations = '', statements = '' } = bulk(() => expression('int', 1))
  const body = some(3 + below(4), () => statement(3, [() => (below(3) ? 'hash++;' : 'return hash;')]))
  const text = `${PRELUDE}int x, y;
${[...globals, ...definitions, lateGlobal, declarations].join('\n')}
uint word(int column, int row) {
x = column; y = row;
int a = 3 * x - 4 * y;
vec3 b = vec3(x, y, a) * 0.3;
${[...locals, statements, notes('a', 'int'), ...body, ...finish].join('\n')}
return hash;
}`
  return shaderOf(text, isDesktop ? DESKTOP : HEAD)
}
