// Slips that a change to the compiler could make. `run.mjs` shows that the tests catch each one.
// None may make a shader run for ever, since nothing can stop a test in the middle of a kernel.
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('../../../', import.meta.url))

const RANDOM = 'lower/differential.test'
const FLOW = 'lower/differential-flow.test'
const JOINS = 'lower/differential-joins.test'
const RULES = 'optimize/rules.test'
const PASSES = 'optimize/passes.test'
const CORNERS = 'optimize/corners.test'
const MEMOS = 'optimize/memoize.test'
const TABLES = 'optimize/tabulate.test'
const PRUNING = 'optimize/prune.test'
const BOUNDS = 'optimize/bounds.test'
const LANGUAGE = 'lower/language.test'
const OPEN = 'lower/open-results.test'
const CALLS = 'lower/call-sites.test'
const SCHEDULE = 'kernels/schedule.test'
const SHORTCUTS = 'runtime/shortcuts.test'

/** By file in `src`: what goes wrong, the right text, the wrong text, and the tests that catch it. */
// prettier-ignore
const TABLE = {
  'compiler/optimize/branch.ts': [
    ['swaps the sides of an AndNot', ': [zero, args[0]]', ': [args[0], zero]', FLOW],
    ['groups a select whose values come later', 'arg.index < first.index', 'true', CORNERS],
    ['starts a phi with the costly side', 'sides[i][isCostly.indexOf(false)] ?? zero', 'zero', FLOW],
    ['lets a lone Set reach all lanes', 'if (!isCostly.includes(false)) arms[0]', 'if (isCostly[0]) arms[0]', FLOW],
  ],
  'compiler/optimize/carry.ts': [
    ['sets ahead of an exit', 'isReadElsewhere ? lastExit : 0', '0', FLOW],
    ['sets while the old value is needed', 'Math.max(latest.get(phi) ?? 0, ', 'Math.max(', CORNERS],
  ],
  'compiler/optimize/chains.ts': [
    ['lets an arm run into the next', 'link.body!.at(-1)?.op !== Op.Break', 'link === links[0]', CORNERS],
  ],
  'compiler/optimize/choices.ts': [
    ['takes a test of bits for one of the float', 'key?.isFloat === (inst.op !== Op.IEq)', 'key', TABLES],
    ['joins the tests of two keys', '(key ??= choice.key) !== choice.key', '!(key ??= choice.key)', TABLES],
    ['takes a fraction for a label', 'Number.isInteger(label) && ', '', TABLES],
  ],
  'compiler/optimize/coalesce.ts': [
    ['hands outward across an exit', '!leavesBetween(phis.breaks, inner, set)', 'true', CORNERS],
    ['hands outward with another first value', 'first.imm === second.imm', 'true', CORNERS],
    ['hands outward into a phi that another arm overwrote', '!past.isOverwritten && ', '', CORNERS],
    ['hands outward into what the last round left', ' && inner.parent?.op !== Op.Loop', '', CORNERS],
    ['keeps what the last round left, in random joins', ' && inner.parent?.op !== Op.Loop', '', JOINS],
    ['takes every phi for one that is always set', 'own.some(reachesAll)', 'true', FLOW],
    ['lets a merged Set reach all lanes', 'access.imm = 0', 'access.imm += 0', CORNERS],
    ['hands back across an exit', 'isReadElsewhere && leavesBetween(breaks, phi, handBack)', 'false', CORNERS],
    ['takes over a phi that is read later', ' && accesses.get(earlier)!.at(-1) === phi.args[0]', '', CORNERS],
  ],
  'compiler/optimize/cost.ts': [
    ['takes a texture read for free', '? 20 : 60', '? 0 : 0', PASSES],
    ['charges for uniform work', 'if (!shape) return 0', '', PASSES],
  ],
  'compiler/optimize/division.ts': [
    ['rounds a negative quotient down', 'b.iadd(x, b.and(b.ishr(x, 31), size - 1))', 'x', RULES],
    ['takes too short a factor', '>= power) continue', '>= 2n * power) continue', RULES],
  ],
  'compiler/optimize/flatten.ts': [
    ['runs effects in every lane', 'return false\n      if ((allowance', 'continue\n      if ((allowance', RANDOM],
    ['ignores the second arm', '[body!, orElse!]', '[body!]', FLOW],
  ],
  'compiler/optimize/floats.ts': [
    ['takes infinity times 0 for a number', '(mayBeZero(x) && mayBeInfinite(y)) || (mayBeInfinite(x) && mayBeZero(y))', 'false', RULES],
    ['looks at one side of a select for NaN', 'union(x, y), causesOfEither(inst, x, y)', 'union(x, y), x.nanCauses', RULES],
  ],
  'compiler/optimize/memoize.ts': [
    ['drops a key', '[block, ...keys]', '[block, ...keys.slice(1)]', MEMOS],
    ['keeps in its block a result that is also used there', 'usersOf(member).some(', 'usersOf(member).every(', MEMOS],
    ['shares a texture read whatever the active lanes', '+members.some(({ op }) => op === Op.Texture)', '0', MEMOS],
  ],
  'compiler/optimize/positions.ts': [
    ['sees no exit', 'breaks[at].args[0].index < from.index', 'false', CORNERS],
  ],
  'compiler/optimize/ranges.ts': [
    ['lets a sum wrap round', '? range : ANY_INT', '? range : range', RULES],
    ['shifts a negative number as if signed', 'op === Op.UShr && low < 0', 'false', RULES],
    ['takes any product for a square', 'return args[0] === args[1]', 'return true', RULES],
  ],
  'compiler/optimize/rewrite.ts': [
    ['lets a letter match two values', 'return matched[node.slot] === inst', 'return true', RULES],
    ['commutes every op', '(commutative && match', '(args.length === 2 && match', RULES],
  ],
  'compiler/optimize/rules.ts': [
    ['drops the addition of 0 to -0', 'isNeverNegativeZero(a) && a', 'a', RULES],
    ['swaps the arguments of a minimum', "[FMin, 'b', 'a']", "[FMin, 'a', 'b']", RULES],
    ['drops a clamp that is needed by one', 'intRange(a).high <= k.imm', 'intRange(a).high <= k.imm + 1', RULES],
  ],
  'compiler/optimize/sink.ts': [
    ['sinks past the first use', 'a.rank > b.rank ? a : b', 'a.rank > b.rank ? b : a', FLOW],
    ['sinks into a loop', 'if (used.op === Op.Loop) best = undefined', 'if (used.op === Op.Loop) best ??= used', PASSES],
    ['moves a read past a write', ' ? placeFor(', ' || inst.op === Op.Read ? placeFor(', CORNERS],
  ],
  'compiler/optimize/steps.ts': [
    ['takes fine steps for coarse ones', 'rounds(op) && !isFine(args[0])', 'rounds(op)', MEMOS],
    ['takes a phi for steady', 'inst.op === Op.Set ? inst.args[0] : inst', 'inst', MEMOS],
  ],
  'compiler/optimize/prune/blends.ts': [
    ['keeps a negated value', '!own.isNegated && ', '', PRUNING],
    ['makes 0 of -0 in every blend', 'result.op === Op.FAdd || !!clampedOf(weight)', 'true', PRUNING],
  ],
  'compiler/optimize/prune/blocks.ts': [
    ['takes one gate for all that share some work', 'either(input.need, isCarried ? outer : node.need)', '(isCarried ? outer : node.need)', PRUNING],
  ],
  'compiler/optimize/prune/bounds.ts': [
    ['misses a NaN among what it measures', 'b.fmul(this.#sum!, 0)', 'b.float(0)', PRUNING],
    ['takes the sum of what it measures for uniform', '{ shape: PER_LANE }', '{}', PRUNING],
    ['divides by what may be 0', 'this.#checked.push(b.fdiv(1, this.#size(y)))', '', BOUNDS],
    ['takes a sine to be straight', '0.126', '0.12', BOUNDS],
    ['takes a sine to be exact far from 0', 'b.fadd(error, MARGIN)', 'MARGIN', BOUNDS],
    ['takes a mix to be exact', 'b.float(2 ** -20)', 'b.float(0)', BOUNDS],
    ['skips a term that ties', 'b.fle(this.#swap(this.#of(upper))', 'b.flt(this.#swap(this.#of(upper))', PRUNING],
  ],
  'compiler/optimize/prune/surroundings.ts': [
    ['takes a rider into a branch that it is not in', 'index <= reach', 'index', PRUNING],
  ],
  'compiler/optimize/prune/tasks.ts': [
    ['blends with what was left out', 'bounds.confine(old, kept)', 'old', PRUNING],
    ['keeps -0 through skipped blends', 'b.fadd(value, 0)', 'value', PRUNING],
  ],
  'compiler/optimize/tabulate.ts': [
    ['rounds a key to the nearest label', 'add(Op.FNe, add(Op.FSub, rounded, rounder), value)', 'int(0)', TABLES],
    ['takes conditions to come in one order', 'row >> conditions.indexOf(condition)', 'row >> choice.conditions.indexOf(condition)', TABLES],
    ['takes a test for inequality for its opposite', '(test.op !== Op.FNe)', 'true', TABLES],
  ],
  'ir/dead-code.ts': [
    ['drops a loop that may not end', ' || (op === Op.Loop && !inst.imm)', '', PASSES],
    ['drops a region whose contents are needed', 'pending.push(parent)', '{}', FLOW],
  ],
  'compiler/lower/index.ts': [
    ['makes no memos', "unit.stage === 'fragment'", 'false', MEMOS],
    ['passes all by lane in the probe', 'if (optimize) unit.calls', 'if (optimize && !observer) unit.calls', CALLS],
  ],
  'compiler/lower/survey.ts': [
    ['puts a constant in memory', ' && !constants.has(variable)) inMemory', ') inMemory', RANDOM],
    ['forgets what an inner loop assigns', 'for (const variable of loop.assigned) this.loops.at(-1)?.assigned.add(variable)', '', FLOW],
    ['forgets what a call assigns', 'for (const variable of other.writes) this.assign(variable)', '', RANDOM],
    ['takes a moving bound for steady', '!assigned.has(variable) && ', '', PASSES],
  ],
  'compiler/lower/plan.ts': [
    ['takes an assigned variable for a constant', 'variable.written || !value?.constant', '!value?.constant', RANDOM],
    ['loses the globals that a call cannot pass', 'inMemory.add(variable)', '', RANDOM],
  ],
  'compiler/lower/entry.ts': [
    ['skips the initialisers that are constant', "!== 'global' || !value) continue", "!== 'global' || !value || value.constant) continue", RANDOM],
    ['leaves a global in memory uncleared', "...[...unit.plan.inMemory].filter(({ storage }) => storage === 'global'),", '', LANGUAGE],
  ],
  'compiler/lower/variables.ts': [
    ['takes an assigned local for a constant', ' && !variable.written && ', ' && ', LANGUAGE],
    ['leaves a local in memory uncleared', 'else memory.clear()', '', RANDOM],
  ],
  'compiler/lower/memory.ts': [
    ['clears a word too few', 'b.repeat(0, size * WORD', 'b.repeat(WORD, size * WORD', RANDOM],
    ['reads a table from the start of its struct', 'this.intern() + this.offset * WORD', 'this.intern()', LANGUAGE],
  ],
  'compiler/lower/references.ts': [
    ['writes by the inner index alone', 'mask ? b.and(mask, chosen) : chosen', 'chosen', LANGUAGE],
    ['lets an index go below 0', 'b.imax(index, 0)', 'index', RANDOM],
  ],
  'compiler/lower/calls.ts': [
    ['lets a function change its caller’s array', 'isApart && (!isChanged || isOutput(parameter))', 'isApart', LANGUAGE],
    ['shares one array between two parameters', '!mayOverlap(other) && ', '', LANGUAGE],
    ['shares a global array that the function may write', "variable.storage !== 'local' || ", '', LANGUAGE],
    ['takes back no global', 'used.filter((variable) => writes.has(variable))', '[]', RANDOM],
  ],
  'compiler/lower/flow.ts': [
    ['shares a carried phi that one exit has changed', 'exits.every(', 'exits.some(', FLOW],
    ['lets any first Set reach all lanes', 'i === 0 && !exit && inputs[1] !== initial', 'i === 0 && !exit', FLOW],
    ['shares a phi by its last input alone', 'twin?.inputs.every((input, j) => input === inputs[j])', 'twin', CORNERS],
  ],
  'compiler/lower/statements.ts': [
    ['makes an else of what follows any if', '(armJumps(statement) & tail) !== 0', 'true', RANDOM],
    ['runs on through a long chain', 'if (!b.unreachable) flow.jump(end)', '', RANDOM],
    ['enters a default whatever the labels', 'b.not(hasLabel(cases))', 'b.int(-1)', LANGUAGE],
  ],
  'compiler/lower/call-sites.ts': [
    ['asks only the first call what is uniform', 'passes.every((pass) => this.#uniform.has(pass))', 'this.#uniform.has(passes[0])', CALLS],
    ['passes all uniform values in one word', 'offset += WORD', '', CALLS],
  ],
  'compiler/lower/loops.ts': [['takes every loop for finite', 'rounds !== undefined || (!!counter && isBounded(counter))', 'true', PASSES]],
  'compiler/lower/counters.ts': [['takes a counter that can miss its bound for bounded', ' && !amount && ', ' && ', PASSES]],
  'compiler/lower/handles.ts': [['drops the last sampler', 'candidate <= high', 'candidate < high', LANGUAGE]],
  'compiler/lower/values.ts': [['shows the bits of a computed NaN', 'isLoaded || floatRange(value) ?', 'true ?', LANGUAGE]],
  'compiler/lower/builtins/extremes.ts': [
    ['puts the number second', 'better(y, left ? bestOf(left) : x)', 'better(left ? bestOf(left) : x, y)', OPEN],
    ['chains a minimum to a maximum', 'chain?.direction === direction', 'chain', OPEN],
  ],
  'kernels/schedule/interleave.ts': [
    ['lets a store be passed', ' && !keepsItsPlace(inst)', '', SCHEDULE],
    ['takes an op ahead of its arguments', 'this.#readyAt[run[at].index] = Infinity', 'this.#readyAt[run[at].index] = 0', SCHEDULE],
    ['opens ever more chains', 'this.#now += OP_CYCLES', '', SCHEDULE],
    ['lets a Set be passed', 'inst.op !== Op.Set && ', '', CORNERS],
  ],
  'kernels/shader/expand.ts': [['runs a memo for every quad', 'if (kernel.quads === 1) return b.int(0)', 'return b.int(0)', SHORTCUTS]],
  'runtime/pipeline/kernels.ts': [['has no kernel for a whole tile', 'whole: isPlain', 'whole: false', SHORTCUTS]],
  'runtime/raster/bin.ts': [['finds no whole tile', 'kernels.whole ? -1 : 0', '0', SHORTCUTS]],
}

export const FAULTS = Object.entries(TABLE).flatMap(([path, rows]) =>
  rows.map(([what, right, wrong, tests]) => ({
    name: `${path} ${what}`,
    file: `${ROOT}src/${path}`,
    right,
    wrong,
    tests,
  })),
)

/** Those that cannot be planted, because their file does not have the right text exactly once. */
export const findStale = () =>
  FAULTS.filter(({ file, right }) => readFileSync(file, 'utf8').split(right).length !== 2)
