/** How far code may grow. Sizes are estimated instructions, and docs/compiler.md gives the reasons. */
export const BUDGETS = {
  /** What inlining may add to a module. Past it, the largest functions with several callers stay functions. */
  inlining: 6000,
  /** The sizes tried in turn as that of the largest function to inline. */
  inlineSizes: [Infinity, 1000, 300, 100, 30],
  /** What inlining may add beyond that for functions that gain by it, and the gains that are tried in turn as the least. */
  inliningForGain: 24_000,
  inlineGains: [0.05, 0.15, 0.4],
  /** A function that nests deeper, with what it inlines, stays a function. */
  inlineDepth: 150,
  /**
   * The size of an unrolled loop: any loop; one whose body reads its counter, or does little for each scalar that it
   * carries; and one that indexes registers with its counter.
   */
  unrollAny: 100,
  unrollWithGain: 800,
  unrollIndexed: 2500,
  /** The most work in a round, for each carried scalar, that counts as little. */
  workPerCarried: 16,
  /** Once a module is this large, only loops that index registers are unrolled. */
  unrolling: 20_000,
  /** The most rounds of a loop that are counted ahead. */
  rounds: 256,
  /** The longest array that a changing index reaches through selects: a variable, and a constant. */
  selectedVariable: 8,
  selectedConstant: 4,
  /** Scalars in the largest variable that is kept in registers. */
  registerVariable: 1024,
  /** The most words of a variable in memory that are cleared without a loop. */
  clearedAtOnce: 32,
  /** The most global variables that a real call passes. More of them are kept in memory. */
  passedGlobals: 64,
  /** Past this many open regions, or arms of one `if`, branches follow one another and do not nest. */
  nestedRegions: 48,
  nestedArms: 16,
  /** Past this many `else`s, so do those of a divergent chain, once all else is optimized. */
  nestedLinks: 1,
  /** The most work in an `if` that becomes selects. A divergent branch tests masks, and a uniform one is nearly free. */
  flattenDivergent: 40,
  flattenUniform: 1,
  /** The least work that selects must be able to skip to become a branch. */
  skipDivergent: 50,
  skipUniform: 10,
  /** The least work in a chain of selects between constants that becomes a table. */
  tabulate: 44,
  /** The least work in a term of a `min` or a `max` that is skipped where it cannot win, and in all those of a chain. */
  pruneTerm: 18,
  pruneChain: 70,
  /** How much of a module may get a second form that skips terms. With its bounds, that code grows fourfold. */
  pruning: 1100,

  // Past these, the shader is refused.
  instructions: 1_000_000,
  privateBytes: 1 << 18,
  /** The nesting of functions that have to be inlined. */
  forcedDepth: 600,
} as const
