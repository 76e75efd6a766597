// The built-in functions that do not take a sampler or an image.
import type { Stage } from '../../../ir/module.ts'
import type { Feature } from '../../dialect.ts'
import { words } from '../../parse/lexicon.ts'
import type { Builtin, Direction } from '../overloads.ts'
import { builtinType, matrixOf, vectorOf, type Scalar, type Type } from '../types.ts'

/**
 * Names, the feature that brings them, their forms, and the only stage that has them.
 * In a form, `F`, `I`, `U` and `B` are a scalar or a vector, all of one size, and `Fv` and so on only a vector.
 * `M` is any matrix, `T` its transpose, `C` its column and `R` its row, and `S` is a square matrix.
 * `>` marks an `out` parameter and `&` an `inout` one.
 */
// prettier-ignore
const ROWS: [names: string, feature: Feature, forms: string, stage?: Stage][] = [
  ['radians degrees sin cos tan asin acos atan exp log exp2 log2 sqrt inversesqrt', 'always', 'F(F)'],
  ['abs sign floor ceil fract normalize', 'always', 'F(F)'],
  ['atan pow mod min max step reflect', 'always', 'F(F,F)'],
  ['mod min max', 'always', 'Fv(Fv,float)'],
  ['clamp mix smoothstep faceforward', 'always', 'F(F,F,F)'],
  ['clamp', 'always', 'Fv(Fv,float,float)'],
  ['mix', 'always', 'Fv(Fv,Fv,float)'],
  ['step', 'always', 'Fv(float,Fv)'],
  ['smoothstep', 'always', 'Fv(float,float,Fv)'],
  ['length', 'always', 'float(F)'],
  ['distance dot', 'always', 'float(F,F)'],
  ['cross', 'always', 'vec3(vec3,vec3)'],
  ['refract', 'always', 'F(F,F,float)'],
  ['matrixCompMult', 'always', 'M(M,M)'],
  ['lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual', 'always', 'Bv(Fv,Fv) Bv(Iv,Iv) Bv(Uv,Uv)'],
  ['equal notEqual', 'always', 'Bv(Bv,Bv)'],
  ['any all', 'always', 'bool(Bv)'],
  ['not', 'always', 'Bv(Bv)'],

  ['sinh cosh tanh asinh acosh atanh trunc round roundEven', 'modern', 'F(F)'],
  ['abs sign', 'modern', 'I(I)'],
  ['min max', 'modern', 'I(I,I) Iv(Iv,int) U(U,U) Uv(Uv,uint)'],
  ['clamp', 'modern', 'I(I,I,I) Iv(Iv,int,int) U(U,U,U) Uv(Uv,uint,uint)'],
  ['mix', 'modern', 'F(F,F,B)'],
  ['mix', 'integerMix', 'I(I,I,B) U(U,U,B) B(B,B,B)'],
  ['modf', 'modern', 'F(F,>F)'],
  ['isnan isinf', 'modern', 'B(F)'],
  ['outerProduct', 'matrixShapes', 'M(C,R)'],
  ['transpose', 'matrixShapes', 'T(M)'],
  ['determinant', 'determinant', 'float(S)'],
  ['inverse', 'inverse', 'S(S)'],
  ['floatBitsToInt', 'floatBits', 'I(F)'],
  ['floatBitsToUint', 'floatBits', 'U(F)'],
  ['intBitsToFloat', 'floatBits', 'F(I)'],
  ['uintBitsToFloat', 'floatBits', 'F(U)'],
  ['packUnorm2x16', 'packUnorm', 'uint(vec2)'],
  ['unpackUnorm2x16', 'packUnorm', 'vec2(uint)'],
  ['pack{Snorm,Half}2x16', 'packHalf', 'uint(vec2)'],
  ['unpack{Snorm,Half}2x16', 'packHalf', 'vec2(uint)'],
  ['pack{S,U}norm4x8', 'pack4x8', 'uint(vec4)'],
  ['unpack{S,U}norm4x8', 'pack4x8', 'vec4(uint)'],

  ['fma', 'shader5', 'F(F,F,F)'],
  ['frexp', 'bitfields', 'F(F,>I)'],
  ['ldexp', 'bitfields', 'F(F,I)'],
  ['bitfieldExtract', 'bitfields', 'I(I,int,int) U(U,int,int)'],
  ['bitfieldInsert', 'bitfields', 'I(I,I,int,int) U(U,U,int,int)'],
  ['bitfieldReverse', 'bitfields', 'I(I) U(U)'],
  ['bitCount findLSB findMSB', 'bitfields', 'I(I) I(U)'],
  ['uaddCarry usubBorrow', 'bitfields', 'U(U,U,>U)'],
  ['umulExtended', 'bitfields', 'void(U,U,>U,>U)'],
  ['imulExtended', 'bitfields', 'void(I,I,>I,>I)'],
  ['noise1', 'desktop', 'float(F)'],
  ['noise2', 'desktop', 'vec2(F)'],
  ['noise3', 'desktop', 'vec3(F)'],
  ['noise4', 'desktop', 'vec4(F)'],

  ['dFdx dFdy fwidth', 'derivatives', 'F(F)', 'fragment'],
  ['{dFdx,dFdy,fwidth}{Fine,Coarse}', 'derivativeControl', 'F(F)', 'fragment'],
  ['interpolateAtCentroid', 'sampleInterpolation', 'F(F)', 'fragment'],
  ['interpolateAtSample', 'sampleInterpolation', 'F(F,int)', 'fragment'],
  ['interpolateAtOffset', 'sampleInterpolation', 'F(F,vec2)', 'fragment'],
  ['EmitVertex EndPrimitive', 'geometry', 'void()', 'geometry'],
  ['barrier memoryBarrierShared groupMemoryBarrier', 'compute', 'void()', 'compute'],
  ['memoryBarrier', 'images', 'void()'],
  ['memoryBarrier{AtomicCounter,Buffer,Image}', 'compute', 'void()'],
  ['atomic{Add,Min,Max,And,Or,Xor,Exchange}', 'buffers', 'int(&int,int) uint(&uint,uint)'],
  ['atomicCompSwap', 'buffers', 'int(&int,int,int) uint(&uint,uint,uint)'],
  ['atomicCounter{,Increment,Decrement}', 'counters', 'uint(atomic_uint)'],
  ['atomicCounter{Add,Subtract,Min,Max,And,Or,Xor,Exchange}', 'counterOperations', 'uint(atomic_uint,uint)'],
  ['atomicCounterCompSwap', 'counterOperations', 'uint(atomic_uint,uint,uint)'],
]

const SCALARS: Record<string, Scalar> = { F: 'float', I: 'int', U: 'uint', B: 'bool' }

function instantiate(word: string, rows: number, columns: number): Type {
  if (word[0] in SCALARS) return vectorOf(SCALARS[word[0]], rows)
  if (word === 'C' || word === 'R') return vectorOf('float', word === 'C' ? rows : columns)
  return builtinType(word) ?? matrixOf(word === 'M' ? columns : rows, word === 'T' ? columns : rows)
}

export function builtinOf(
  name: string,
  returns: Type,
  parameters: Type[],
  feature: Feature,
  stage?: Stage,
): Builtin {
  const directions = parameters.map((): Direction => 'in')
  return {
    name,
    parameters,
    directions,
    returns,
    func: undefined,
    feature,
    stage,
    folds: false,
    special: undefined,
    isLegacy: false,
  }
}

function expandForm(name: string, form: string, feature: Feature, stage: Stage | undefined): Builtin[] {
  const parts = form.match(/[>&]?\w+/g)!
  const sizes = /[FIUB]v|[MS]/.test(form) ? [2, 3, 4] : /[FIUB]/.test(form) ? [1, 2, 3, 4] : [1]
  return sizes.flatMap((rows) =>
    (form.includes('M') ? sizes : [1]).map((columns) => {
      const [returns, ...parameters] = parts.map((part) =>
        instantiate(part.replace(/[>&]/, ''), rows, columns),
      )
      const builtin = builtinOf(name, returns, parameters, feature, stage)
      builtin.directions = parts
        .slice(1)
        .map((part) => (part[0] === '>' ? 'out' : part[0] === '&' ? 'inout' : 'in'))
      builtin.folds = !stage && !/[>&]|void|atomic/.test(form) && !name.startsWith('noise')
      return builtin
    }),
  )
}

/** For each name, what makes its overloads. A shader calls few of them, so none is made before it is needed. */
export function plainFunctions(): Map<string, () => Builtin[]> {
  const makers = new Map<string, () => Builtin[]>()
  for (const [names, feature, forms, stage] of ROWS) {
    for (const name of words(names)) {
      const earlier = makers.get(name)
      makers.set(name, () => [
        ...(earlier?.() ?? []),
        ...forms.split(' ').flatMap((form) => expandForm(name, form, feature, stage)),
      ])
    }
  }
  return makers
}
