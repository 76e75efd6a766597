// Runs the typed tree one pixel at a time, in plain JavaScript. It shares nothing with the lowering that it checks.
const { fround, imul, min, max, floor, trunc } = Math

const wrap = (value, scalar) =>
  scalar === 'float' ? fround(value) : scalar === 'uint' ? value >>> 0 : scalar === 'int' ? value | 0 : +value
const each = (size, args, apply) =>
  Array.from({ length: size }, (_, i) => apply(...args.map((arg) => arg[i % arg.length])))
const smaller = (a, b) => (b < a || Number.isNaN(a) ? b : a)
const larger = (a, b) => (a < b || Number.isNaN(a) ? b : a)
const dot = (a, b) => a.map((value, i) => fround(value * b[i])).reduce((sum, term) => fround(sum + term))

const OPERATORS = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b, scalar) => (scalar === 'float' ? a * b : imul(a, b)),
  '/': (a, b, scalar) => (scalar === 'float' ? a / b : !b && scalar === 'uint' ? -1 : trunc(a / (b || 1))),
  '%': (a, b, scalar) => (!b && scalar === 'uint' ? -1 : a % (b || 1)),
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  '^^': (a, b) => a ^ b,
  '<<': (a, b) => a << b,
  '>>': (a, b, scalar) => (scalar === 'int' ? a >> b : a >>> b),
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
}

const BUILTINS = {
  abs: Math.abs,
  floor,
  trunc,
  sqrt: Math.sqrt,
  fract: (x) => x - floor(x),
  min: smaller,
  max: larger,
  clamp: (x, low, high) => smaller(larger(low, x), high),
  step: (edge, x) => (x >= edge ? 1 : 0),
  floatBitsToUint: (x) => (Number.isNaN(x) ? 0x7fc00000 : new Uint32Array(Float32Array.of(x).buffer)[0]),
}

function convert(value, from, to) {
  if (to === 'bool') return +(value !== 0)
  if (from !== 'float' || to === 'float') return wrap(value, to)
  return wrap(to === 'int' ? min(max(value, -(2 ** 31)), 2 ** 31 - 1) : min(max(value, 0), 2 ** 32 - 1), to)
}

function operate(operator, type, leftType, left, right) {
  if (operator === '==' || operator === '!=')
    return [+(left.every((value, i) => value === right[i]) === (operator === '=='))]
  if (operator === '*' && leftType.kind === 'matrix')
    return [0, 1].map((row) => dot([left[row], left[row + 2]], right))
  return each(type.size, [left, right], (a, b) =>
    wrap(OPERATORS[operator](a, b, leftType.scalar), type.scalar),
  )
}

/** Gives what the program's `word` does for a pixel. */
export function evaluateWord(program, uniforms, x, y) {
  const stores = new Map()
  const zeros = (type) => Array.from({ length: type.size }, () => 0)
  const read = ({ store, at }) => at.map((i) => store[i])
  const write = ({ store, at }, values) => at.forEach((i, j) => (store[i] = values[j]))

  function place(node) {
    if (!node.base) {
      const store = node.kind === 'variable' ? stores.get(node.variable) : value(node)
      return { store, at: [...store.keys()] }
    }
    const { store, at } = place(node.base)
    if (node.kind === 'swizzle') return { store, at: node.components.map((i) => at[i]) }
    const { members, length } = node.base.type
    const start =
      node.kind === 'member'
        ? members[node.index].offset
        : min(max(value(node.index)[0], 0), length - 1) * node.type.size
    return { store, at: at.slice(start, start + node.type.size) }
  }

  function value(node) {
    const { type, operator } = node
    switch (node.kind) {
      case 'constant':
        return node.values
      case 'unary':
        return value(node.operand).map((a) =>
          wrap(operator === '-' ? -a : operator === '~' ? ~a : !a, type.scalar),
        )
      case 'binary': {
        const left = value(node.left)
        if (operator === '&&' || operator === '||')
          return !!left[0] === (operator === '&&') ? value(node.right) : left
        return operate(operator, type, node.left.type, left, value(node.right))
      }
      case 'assign': {
        const [target, right] = [place(node.target), value(node.value)]
        write(target, operator ? operate(operator, type, type, read(target), right) : right)
        return read(target)
      }
      case 'step': {
        const target = place(node.target)
        const before = read(target)
        write(target, operate('+', type, type, before, [node.delta]))
        return node.postfix ? before : read(target)
      }
      case 'conditional':
        return value(value(node.condition)[0] ? node.whenTrue : node.whenFalse)
      case 'sequence':
        return node.items.map(value).at(-1)
      case 'construct': {
        const parts = node.args.flatMap((arg) =>
          value(arg).map((a) => (type.scalar ? convert(a, arg.type.scalar, type.scalar) : a)),
        )
        return each(type.size, [parts], (a) => a)
      }
      case 'builtin': {
        const args = node.args.map(value)
        return node.name === 'dot'
          ? [dot(...args)]
          : each(type.size, args, (...all) => wrap(BUILTINS[node.name](...all), type.scalar))
      }
      case 'call':
        return call(node)
      default:
        return read(place(node))
    }
  }

  function call({ callee, args }) {
    const targets = []
    const inputs = callee.parameters.map(({ direction, type }, i) => {
      if (direction === 'in') return [...value(args[i])]
      targets[i] = place(args[i])
      return direction === 'out' ? zeros(type) : read(targets[i])
    })
    callee.parameters.forEach((parameter, i) => stores.set(parameter, inputs[i]))
    const jump = run(callee.body)
    targets.forEach((target, i) => write(target, inputs[i]))
    return jump?.result ?? zeros(callee.returns)
  }

  /** Gives the jump that ended the list, if any. */
  function run(list) {
    for (const statement of list) {
      const jump = execute(statement)
      if (jump) return jump
    }
    return undefined
  }

  function execute(node) {
    switch (node.kind) {
      case 'expression':
        return void value(node.expression)
      case 'declare':
        return void stores.set(
          node.variable,
          node.initializer ? [...value(node.initializer)] : zeros(node.variable.type),
        )
      case 'if':
        return run(node.arms.find(({ condition }) => value(condition)[0])?.body ?? node.otherwise)
      case 'switch': {
        const [selector] = value(node.selector)
        const first =
          node.cases.find(({ labels }) => labels.includes(selector)) ??
          node.cases.find(({ isDefault }) => isDefault)
        const jump = first && run(node.cases.slice(node.cases.indexOf(first)).flatMap(({ body }) => body))
        return jump?.kind === 'break' ? undefined : jump
      }
      case 'loop':
        for (
          let isFirst = true;
          (isFirst && !node.testFirst) || !node.condition || value(node.condition)[0];
          isFirst = false
        ) {
          const jump = run(node.body)
          if (jump && jump.kind !== 'continue') return jump.kind === 'break' ? undefined : jump
          if (node.step) value(node.step)
        }
        return undefined
      default:
        return { kind: node.kind, result: node.value && value(node.value) }
    }
  }

  for (const variable of program.globals) {
    const given =
      variable.storage === 'uniform'
        ? [uniforms[variable.name]].flat()
        : variable.initializer && value(variable.initializer)
    stores.set(variable, given ? [...given] : zeros(variable.type))
  }
  const args = [x, y].map((coordinate) => ({ kind: 'constant', values: [coordinate] }))
  return call({ callee: program.functions.find(({ name }) => name === 'word'), args })[0]
}
