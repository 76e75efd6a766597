// The number of each op, and what its operands are. ops.ts has their properties.
// Opcodes below 128 are stored in published modules: never change or reuse one. Those below 32 encode shortest.

// Primitives: pure functions of one lane.
export const FAdd = 1
export const FSub = 2
export const FMul = 3
export const FDiv = 4
export const FMin = 5
export const FMax = 6
export const FSqrt = 7
export const FAbs = 8
export const FNeg = 9
export const FFloor = 10
export const FLt = 11
export const FLe = 12
export const IAdd = 13
export const And = 14
export const Or = 15
export const Xor = 16
export const Select = 17
export const FCeil = 32
export const FTrunc = 33
export const FRound = 34
export const FEq = 35
export const FNe = 36
export const IToF = 37
export const UToF = 38
export const FToI = 39
export const FToU = 40
export const ISub = 41
export const IMul = 42
export const UMulHigh = 43
export const IDiv = 44
export const UDiv = 45
export const IMin = 46
export const IMax = 47
export const UMin = 48
export const UMax = 49
export const IEq = 50
export const ILt = 51
export const ULt = 52
export const Not = 53
export const AndNot = 54
export const Shl = 55
export const IShr = 56
export const UShr = 57

/** The bits in `imm`. */
export const Const = 18
/**
 * `(initial)`: declares a phi. One that is set on every way to its reads needs no argument. In a kernel, an `imm` of 1
 * makes every `Set` reach all lanes.
 */
export const Var = 19
/** `(var, value)`. With an `imm` of 1 it may reach all lanes, because a later `Set` reaches the others. */
export const Set = 20
/** `(var)` */
export const Get = 21
export const Block = 22
/** `imm` is 1 if it is known to end, so that it may be dropped when it has no effect. */
export const Loop = 23
/** `(condition)` */
export const If = 24
/** `(region)` */
export const Break = 25
/** `(a, b)`: lane i of each quad takes the lane named by hex digit i of `imm`, from the left; b's are 4 to 7. */
export const Shuffle = 58
/** `(value)`: puts it in transfer register `imm`, for all lanes. Results travel so, and arguments unless they are `SCALARS`. */
export const Pass = 59
/** Reads transfer register `imm`, which must come before any other `Pass` or `Call`. */
export const Take = 60
/** Runs function `imm`. Only the entry point may use `Input`, `Output`, `Interpolate`, `Emit` or `Barrier`. */
export const Call = 61

// What a shader asks of its stage. These expand when a kernel is made.

/** Slot `imm`. */
export const Input = 26
/** `(value)`: slot `imm`. It stands at the end of the entry point's own body, or just before an `Emit`. */
export const Output = 27
/** `(dynamic, fixed)`: the word at the sum of two byte offsets, the second constant, in read-only space `imm`. */
export const Lookup = 28
/** See `MODES`. */
export const Texture = 29
/** `(texture or image op)`: channel `imm`. */
export const Result = 30
export const Sin = 31
export const Cos = 62
export const Exp2 = 63
export const Log2 = 64
/** Like `Lookup`, in a space that can be written. */
export const Read = 65
/** `(dynamic, fixed, value)` */
export const Write = 66
/** `(dynamic, fixed, constant index in ATOMICS, value, comparand)` in space `imm`; gives the old word. */
export const Atomic = 67
/** The bytes bound to space `imm`: at least the block's `byteLength` and one element of its open array. */
export const SpaceSize = 68
/** Like `Texture`, on an image. */
export const Image = 69
/** Clears the lane's coverage. It runs on for its neighbours' derivatives, but keeps no loop going. */
export const Discard = 70
/** `(x, y)`: input slot `imm` at that offset from the pixel's centre; without arguments, at the centroid. */
export const Interpolate = 71
/** `(sample)`: its offset from the pixel's centre along axis `imm`. */
export const SampleOffset = 72
export const Emit = 73
export const EndPrimitive = 74
/** In a kernel it has no code of its own: all quads finish what comes before it, as at any uniform effect. */
export const Barrier = 75
/**
 * `(block, ...keys)`, first in that block: all the rest of it is pure, and depends only on the keys and on uniforms.
 * So a quad with the same keys as another may skip it. Its `Var`s are read after it, by `Get(var, memo)`.
 * `imm` is 1 if it reads textures, whose results may also depend on which lanes are active.
 */
export const Memo = 76
/** `(...values)`: shows them to the probe, as its site `imm` lists them. No ordinary module has it. */
export const Observe = 77

// Since format 2.

/** `(value)`: its lane `imm`, for the whole quad. */
export const Extract = 78
/**
 * `(start, value)`: combines a constant with the value of each quad that runs, lane by lane, by primitive `imm`. An engine
 * may take in other quads too, and in any order. So it can only guide what work is done, and never shows in a result.
 */
export const Reduce = 79

// Kernels alone have these, so they may change. Addresses are in bytes, and `imm` is added to them.

/** The kernel's argument `imm`. */
export const Param = 128
/** The quad's number in its batch, or its column or row there: `imm` is the shape. */
export const QuadIndex = 129
/** The lane's number in its quad. */
export const LaneIndex = 130
/** `(mask)`: a bit for each lane of the quad. */
export const LaneBits = 132
/**
 * `(mask)`: whether it is set in any lane, active or not, of any quad that runs. With an `imm` of 0 it also notes in
 * which quads, for a `Focus`; 1 saves that work, and takes any bits for a mask.
 */
export const Any = 133
/** `(address)`: a word, at any alignment, that does not change while the kernel runs. */
export const Load = 134
/** `(address)`: four words in a row, one for each lane. The address is the same across a quad. */
export const LoadQuad = 135
/** `(low, high)`: two words from each address, which is the same across a quad. */
export const LoadPairs = 136
/** Like the three above, for memory that may change. */
export const Reload = 137
export const ReloadQuad = 138
export const ReloadPairs = 139
/** `(value, address)`. Stores know no mask: an inactive lane must be given a harmless address or value. */
export const Store = 140
/** `(value, address)` */
export const StoreQuad = 141
/** `(value, low, high)` */
export const StorePairs = 142
/** The mask of the lanes that have come this way. */
export const Active = 143
/** `(address)`: a region without branches, run as if quad after quad wherever two have the same address. */
export const Ordered = 144
/** Ends the kernel with an error. */
export const Trap = 145
/** `(address, value, comparand)`: entry `imm` of `ATOMICS`, one of the first six, lane after lane. */
export const Exchange = 146
/**
 * `(count)`: until the next one, only that many quads run, from 1 up to a whole batch. They are whole rows in code that
 * reads its column.
 */
export const Narrow = 147
/**
 * `(region, test)`, straight after that `Any` or `Memo`: an engine may skip the quads in which the test found nothing,
 * until the region ends. If none is left, it breaks out of the region.
 */
export const Focus = 148
/** A loop that runs its body for one quad after another: all, or one of each column or row, as the shape in `imm` says. */
export const Sweep = 149
/** Code within which an engine keeps uniform values in registers. As with `Sweep`, its values are visible after it. */
export const Part = 150
/** `(a, b)`: lane i of a quad takes 16-bit half i of a's first two lanes, and above it that of b's. */
export const Interleave16 = 151

// Primitives on the two 16-bit halves of a word, for filtering and blending bytes.
export const Mul16 = 152
export const UShr16 = 153
export const Dot16 = 154
export const LowHalves = 155
export const HighHalves = 156
export const AddClamped16 = 157
