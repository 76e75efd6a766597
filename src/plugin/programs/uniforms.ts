// The uniforms that a script gives, against those that its shaders declare. No library refuses to draw for a
// difference, so each is a warning: the uniform stays zero.
import type { Diagnostic } from '../../compiler/index.ts'
import { distance, nearest } from '../../compiler/spelling.ts'
import { faultAt } from './link.ts'
import type { Scripts } from './scripts.ts'
import type { Site } from './sites.ts'
import type { Summary } from './summary.ts'

export const CAMERA = 'modelMatrix modelViewMatrix projectionMatrix viewMatrix normalMatrix cameraPosition'
const THREE = `${CAMERA} isOrthographic logDepthBufFC toneMappingExposure receiveShadow center clippingPlanes bindMatrix bindMatrixInverse boneTexture boneTextureSize boneMatrices batchingTexture batchingIdTexture batchingColorTexture morphTexture morphTargetInfluences morphTargetBaseInfluence morphTargetsTexture morphTargetsTextureSize`

/** What each library sets by itself, though a shader declares it. */
const AUTOMATIC: Record<NonNullable<Site['library']>, string> = {
  three: THREE,
  'three-csm': THREE,
  'three-gpgpu': THREE,
  postprocessing: THREE,
  pixi: 'uTexture uSampler uBackTexture uInputSize uInputPixel uInputClamp uOutputFrame uGlobalFrame uOutputTexture uProjectionMatrix uWorldTransformMatrix uWorldColorAlpha uResolution uTransformMatrix uColor uRound projectionMatrix translationMatrix filterMatrix inputSize inputPixel inputClamp outputFrame resolution filterArea filterClamp tint',
  ogl: `${CAMERA} boneTexture boneTextureSize`,
  regl: '',
}

/** `lights[0].color` gives `lights`. */
const rootOf = (key: string): string => key.split(/[.[]/)[0]

function isSetLater(name: string, scripts: Scripts): boolean {
  const ways = [
    `[uU]niforms(?:\\.${name}|\\[['"]${name}['"]\\])\\s*(?:\\?\\?|\\|\\|)?=[^=]`,
    `assign\\([^,]*[uU]niforms\\s*,[^;]{0,2000}?\\b${name}\\b`,
    `uniforms-${name}\\b`,
  ]
  return scripts.contain(new RegExp(ways.join('|')))
}

/** regl takes uniforms from the commands around a command too, which may be a package's, such as regl-camera's. */
function mayBeInherited(name: string, scripts: Scripts): boolean {
  return scripts.contain(new RegExp(`[{,]\\s*['"]?${name}(?:['"]?\\s*[:,}(]|[.[][^'"\\s]*['"])|['"]regl-\\w`))
}

/** A key that is all but the name, such as `uTiem`, `utime` or `time` for `uTime`. */
function slipFor(name: string, keys: string[]): string | undefined {
  const bare = (word: string): string => word.replace(/^u_?(?=[A-Z])|^u_/, '').toLowerCase()
  return keys.find((key) => bare(key) === bare(name)) ?? nearest(name, keys)
}

/** `isWhole` says whether the stages are all of the program, so that a key that none of them has is spare. */
export function checkUniforms(
  { library, uniforms }: Site,
  stages: Summary[],
  isWhole: boolean,
  scripts: Scripts,
): Diagnostic[] {
  if (!uniforms) return []
  const { given, isOpen, place } = uniforms
  const automatic = AUTOMATIC[library ?? 'three'].split(' ')
  const roots = new Set([...given.keys()].map(rootOf))
  const spare = isWhole
    ? [...given.keys()].filter((key) => !stages.some(({ words }) => words.has(rootOf(key))))
    : []
  const declarations = stages.flatMap((stage) => stage.uniforms).filter(({ file }) => !file.generated)
  const unset = new Map(
    declarations.filter(({ name, isUsed }) => isUsed && !roots.has(name)).map((one) => [one.name, one]),
  )

  return [...unset.values()].flatMap((uniform) => {
    const { name } = uniform
    const slip = slipFor(name, spare)
    const isClose =
      !!slip &&
      distance(name.toLowerCase(), slip.toLowerCase()) <= 1 &&
      name.replace(/\d/g, '') !== slip.replace(/\d/g, '')
    const mayBeGiven =
      isOpen || !library || automatic.includes(name) || (library === 'regl' && mayBeInherited(name, scripts))
    if ((mayBeGiven && !isClose) || isSetLater(name, scripts)) return []
    if (slip) {
      spare.splice(spare.indexOf(slip), 1)
      const message = `no shader of this program has a uniform \`${slip}\`; did you mean \`${name}\`?`
      return faultAt({ ...given.get(slip)!.key, name: slip }, false, 'uniform-unknown', message, uniform)
    }
    const message = `the shader reads the uniform \`${name}\`, which is not given here, so it stays zero; add it as a \`${uniform.type ?? 'value'}\``
    return faultAt(
      { ...place, name: /^\w*/.exec(place.file.text.slice(place.start, place.start + 64))![0] },
      false,
      'uniform-unset',
      message,
      uniform,
    )
  })
}
