/** Bounds on what the front end takes, each far above real use. docs/language.md lists them. */
export const LIMITS = {
  /** Characters of input, includes counted each time. */
  sourceLength: 8_000_000,
  /** Characters in a name or a number, as GLSL ES 3.00 has it. */
  tokenLength: 1024,
  /** Tokens after preprocessing. */
  tokens: 1_000_000,
  /** Tokens that macros make or take as arguments, those that are expanded again included. */
  macroTokens: 2_000_000,
  /** Levels of brackets, operators, statements or macro arguments inside one another. */
  nesting: 400,
  /** Levels of structs and arrays inside one another. */
  typeDepth: 64,
  /** Scalars in one value. */
  typeSize: 1 << 20,
  /** Scalars in constant arrays and structs, counted at each use of one as a whole. */
  constants: 1 << 22,
  /** Scalars in all the uniforms outside blocks and the shared variables. */
  storage: 1 << 22,
  /** Functions of one name. */
  overloads: 1000,
  /** Entries of the reflection: uniforms, blocks and their members, with arrays of structs spelt out. */
  interfaceEntries: 1 << 16,
  /** Scalars in all the inputs, and in all the outputs. */
  portSize: 1 << 12,
  /** Errors, and also warnings, that one compile reports. */
  diagnostics: 100,
} as const
