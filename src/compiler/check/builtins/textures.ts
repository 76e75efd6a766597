// The built-in functions that take a sampler or an image, worked out from the kind of texture.
import type { Feature } from '../../dialect.ts'
import { words } from '../../parse/lexicon.ts'
import type { Builtin } from '../overloads.ts'
import { arrayOf, builtinType, FLOAT, INT, vectorOf, VOID, type TextureKind, type Type } from '../types.ts'
import { builtinOf } from './signatures.ts'

const SHAPES = '{1D,2D,3D,Cube,2DRect,Buffer,1DArray,2DArray,CubeArray,2DMS,2DMSArray}'
const SAMPLERS = `{,i,u}sampler${SHAPES} sampler{1D,2D,Cube,2DRect,1DArray,2DArray,CubeArray}Shadow samplerExternalOES`
const IMAGES = `{,i,u}image${SHAPES}`

const vec = (size: number): Type => vectorOf('float', size)
const ivec = (size: number): Type => vectorOf('int', size)
const texelOf = (type: Type): Type => vectorOf(type.scalar!, 4)

/** How many numbers name a point in one layer. */
function axesOf({ dimension }: TextureKind): number {
  return dimension === '1D' || dimension === 'Buffer' ? 1 : dimension === '3D' || dimension === 'Cube' ? 3 : 2
}

const sizeOf = (kind: TextureKind): Type =>
  ivec((kind.dimension === 'Cube' ? 2 : axesOf(kind)) + Number(kind.arrayed))
const hasLevels = (kind: TextureKind): boolean =>
  !kind.multisample && kind.dimension !== '2DRect' && kind.dimension !== 'Buffer'

function withSpecial(builtin: Builtin, index: number, rule: NonNullable<Builtin['special']>[1]): Builtin {
  builtin.special = [index, rule]
  return builtin
}

/** `texture`, with any of `Proj`, `Lod` or `Grad`, and `Offset`. */
function sampling(name: string, sampler: Type): Builtin[] {
  const kind = sampler.texture!
  const { dimension, arrayed, shadow } = kind
  const [proj, lod, grad, offset] = ['Proj', 'Lod', 'Grad', 'Offset'].map((part) => name.includes(part))
  const axes = axesOf(kind)
  const coordinates = shadow ? Math.max(axes + Number(arrayed) + 1, 3) : axes + Number(arrayed)
  const isFull = shadow && coordinates >= 4
  if (
    kind.multisample ||
    dimension === 'Buffer' ||
    (dimension === 'Cube' && (proj || offset)) ||
    (proj && arrayed)
  )
    return []
  if ((lod && (isFull || !hasLevels(kind))) || (grad && coordinates > 4)) return []
  if (sampler.name === 'samplerExternalOES' && (lod || grad || offset)) return []

  const points = !proj ? [coordinates] : shadow || axes === 3 ? [4] : [axes + 1, 4]
  return points.flatMap((size) => {
    const parameters = [sampler, vec(Math.min(size, 4))]
    if (size > 4 || lod) parameters.push(FLOAT)
    if (grad) parameters.push(vec(axes), vec(axes))
    if (offset) parameters.push(ivec(axes))
    const returns = shadow ? FLOAT : texelOf(sampler)
    const forms = [
      builtinOf(name, returns, parameters, isFull && offset && !grad ? 'modernDesktop' : 'modern'),
    ]
    if (!lod && !grad && hasLevels(kind) && !(isFull && arrayed)) {
      forms.push(builtinOf(name, returns, [...parameters, FLOAT], 'modern', 'fragment'))
    }
    return offset ? forms.map((form) => withSpecial(form, parameters.length - 1, 'offset')) : forms
  })
}

function fetching(name: string, sampler: Type): Builtin[] {
  const kind = sampler.texture!
  const offset = name.endsWith('Offset')
  if (
    kind.shadow ||
    kind.dimension === 'Cube' ||
    (offset && (kind.multisample || kind.dimension === 'Buffer'))
  )
    return []
  const parameters = [sampler, sizeOf(kind)]
  if (hasLevels(kind) || kind.multisample) parameters.push(INT)
  if (offset) parameters.push(ivec(axesOf(kind)))
  const form = builtinOf(name, texelOf(sampler), parameters, 'modern')
  return [offset ? withSpecial(form, parameters.length - 1, 'offset') : form]
}

function gathering(name: string, sampler: Type): Builtin[] {
  const kind = sampler.texture!
  const [offset, offsets] = [name.endsWith('Offset'), name.endsWith('Offsets')]
  const isFlat = axesOf(kind) === 2 && !kind.multisample && sampler.name !== 'samplerExternalOES'
  if (!isFlat && (kind.dimension !== 'Cube' || offset || offsets)) return []
  const parameters = [sampler, vec(axesOf(kind) + Number(kind.arrayed))]
  if (kind.shadow) parameters.push(FLOAT)
  if (offset || offsets) parameters.push(offset ? ivec(2) : arrayOf(ivec(2), 4))
  const lists = kind.shadow ? [parameters] : [parameters, [...parameters, INT]]
  return lists.map((list) => {
    const form = builtinOf(name, texelOf(sampler), list, offsets ? 'shader5' : 'gather')
    return offset || offsets
      ? withSpecial(form, parameters.length - 1, offset ? 'gatherOffset' : 'gatherOffsets')
      : form
  })
}

function querying(name: string, type: Type): Builtin[] {
  const kind = type.texture!
  if (name === 'imageSize') return [builtinOf(name, sizeOf(kind), [type], 'images')]
  if (name === 'textureSize')
    return [builtinOf(name, sizeOf(kind), hasLevels(kind) ? [type, INT] : [type], 'modern')]
  if (name.endsWith('Samples')) return kind.multisample ? [builtinOf(name, INT, [type], 'querySamples')] : []
  if (!hasLevels(kind)) return []
  if (name === 'textureQueryLevels') return [builtinOf(name, INT, [type], 'queryLevels')]
  return [builtinOf('textureQueryLod', vec(2), [type, vec(axesOf(kind))], 'queryLod', 'fragment')]
}

function accessing(name: string, image: Type): Builtin[] {
  const kind = image.texture!
  const place = [
    image,
    kind.dimension === 'Cube' ? ivec(3) : sizeOf(kind),
    ...(kind.multisample ? [INT] : []),
  ]
  if (name === 'imageLoad') return [builtinOf(name, texelOf(image), place, 'images')]
  if (name === 'imageStore') return [builtinOf(name, VOID, [...place, texelOf(image)], 'images')]
  const scalar = vectorOf(image.scalar!, 1)
  if (scalar === FLOAT && name !== 'imageAtomicExchange') return []
  return [
    builtinOf(
      name,
      scalar,
      [...place, scalar, ...(name.endsWith('CompSwap') ? [scalar] : [])],
      'imageAtomics',
    ),
  ]
}

/** The name that GLSL ES 3.00 has for one such as `texture2DLodEXT`. */
export function modernName(name: string): string | undefined {
  const parts = /^(?:texture|shadow)(?:[123]D(?:Rect)?|Cube)((?:Proj)?(?:Lod|Grad)?)(?:EXT|ARB)?$/.exec(name)
  return parts ? `texture${parts[1]}` : undefined
}

/** The old names, which spell out the kind of sampler. */
function legacy(name: string): Builtin[] {
  const isShadow = name.startsWith('shadow')
  const dimension = /[123]D(Rect)?|Cube/.exec(name)![0]
  const samplers = [`sampler${dimension}${isShadow ? 'Shadow' : ''}`]
  if (samplers[0] === 'sampler2D') samplers.push('samplerExternalOES')
  let feature: Feature =
    isShadow || dimension === '1D'
      ? 'desktop'
      : dimension === '2DRect'
        ? 'rectangles'
        : dimension === '3D'
          ? 'texture3D'
          : 'always'
  if (/(EXT|ARB)$/.test(name))
    feature = name.endsWith('ARB') ? 'textureLodArb' : isShadow ? 'shadowExt' : 'textureLodExt'
  const forms = samplers.flatMap((sampler) => sampling(modernName(name)!, builtinType(sampler)!))
  for (const form of forms) {
    form.feature = feature
    form.isLegacy = true
    if (isShadow && feature !== 'shadowExt') form.returns = vec(4)
    if (/Lod(EXT)?$/.test(name)) form.stage = name.endsWith('EXT') ? 'fragment' : 'vertex'
  }
  return forms
}

export function textureFunctions(): Map<string, () => Builtin[]> {
  const families: [names: string, types: string, forms: typeof sampling][] = [
    ['texture{,Proj}{,Lod,Grad}{,Offset}', SAMPLERS, sampling],
    ['texelFetch{,Offset}', SAMPLERS, fetching],
    ['textureGather{,Offset,Offsets}', SAMPLERS, gathering],
    ['texture{Size,Samples,QueryLod,QueryLOD,QueryLevels}', SAMPLERS, querying],
    ['image{Size,Samples}', IMAGES, querying],
    ['image{Load,Store} imageAtomic{Add,Min,Max,And,Or,Xor,Exchange,CompSwap}', IMAGES, accessing],
  ]
  const makers = new Map<string, () => Builtin[]>()
  for (const [names, types, forms] of families) {
    for (const name of words(names))
      makers.set(name, () => words(types).flatMap((type) => forms(name, builtinType(type)!)))
  }
  const old = [
    '{texture1D,texture2D,texture3D,shadow1D,shadow2D}{,Proj}{,Lod,GradARB} textureCube{,Lod,GradARB}',
    '{texture,shadow}2DRect{,Proj} texture{2D,2DProj,Cube}{Lod,Grad}EXT shadow2D{,Proj}EXT',
  ]
  for (const name of old.flatMap(words)) makers.set(name, () => legacy(name))
  return makers
}
