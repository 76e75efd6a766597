// Shaders from the @paper-design/shaders package, with its own vertex shader and noise texture.
import { readdirSync, readFileSync } from 'node:fs'
import { PNG } from 'pngjs'

const [WIDTH, HEIGHT] = [640, 360]

/** The package does the same where mediump is short of 23 bits, as it is in llvmpipe. */
const highp = (source) => source.replace(/\b(lowp|mediump)\b/g, 'highp')

/** Values by uniform name without its `u_`. Every uniform left out stays 0. */
const COMMON = {
  resolution: [WIDTH, HEIGHT],
  pixelRatio: 1,
  imageAspectRatio: WIDTH / HEIGHT,
  originX: 0.5,
  originY: 0.5,
  fit: 1,
  scale: 1,
  colors: [0.1, 0.2, 0.85, 1, 0.95, 0.25, 0.55, 1, 1, 0.75, 0.2, 1, 0.15, 0.85, 0.8, 1],
  colorsCount: 4,
  colorBack: [0.03, 0.04, 0.12, 1],
  colorFront: [0.35, 0.8, 1, 1],
  colorHighlight: [1, 0.95, 0.85, 1],
}

/**
 * `select(name, index)` picks from the shaders sorted by name.
 * `settings[name]` holds uniforms as COMMON does, and maybe a `tolerance`.
 */
async function paperShaders(kit, select, settings) {
  const dist = new URL('../../../../node_modules/@paper-design/shaders/dist/', import.meta.url)
  const load = (file) => import(new URL(file, dist))
  const { vertexShaderSource: vertex } = await load('vertex-shader.js')
  const noise = PNG.sync.read(
    Buffer.from(
      readFileSync(new URL('get-shader-noise-texture.js', dist), 'utf8').match(/base64,([^"]+)/)[1],
      'base64',
    ),
  )
  // It serves as a hash. Filtered, it would give each renderer slightly different random numbers.
  const noiseTexture = {
    width: noise.width,
    height: noise.height,
    data: Uint8Array.from(noise.data),
    ...kit.NEAREST,
  }
  // Turned round, because the package uploads images top row first.
  const { data } = kit.landscape(WIDTH, HEIGHT, 0)
  const image = {
    width: WIDTH,
    height: HEIGHT,
    data: new Uint8Array(new Uint32Array(data.buffer).reverse().buffer),
  }
  const attributes = { a_position: kit.floats(2, [-1, -1, 1, -1, -1, 1, -1, 1, 1, -1, 1, 1]) }

  const names = readdirSync(new URL('shaders', dist))
    .filter((file) => file.endsWith('.js'))
    .map((file) => file.slice(0, -3))
    .sort()
  return Promise.all(
    names.filter(select).map(async (name) => {
      const [, fragment] = Object.entries(await load(`shaders/${name}.js`)).find(([key]) =>
        key.endsWith('FragmentShader'),
      )
      const { tolerance = { share: 0.01 }, ...values } = settings[name]
      const textures = Object.fromEntries(
        Object.entries({ u_noiseTexture: noiseTexture, u_image: image }).filter(([key]) =>
          fragment.includes(`sampler2D ${key};`),
        ),
      )
      const uniforms = {
        u_time: kit.clock(2.3),
        // Some of the shaders ignore the time.
        u_offsetX: kit.clock(0.003, 0.0013),
        ...Object.fromEntries(
          Object.entries({ ...COMMON, ...values }).map(([key, value]) => [
            `u_${key}`,
            value.perFrame ? value : [value].flat(),
          ]),
        ),
        ...Object.fromEntries(Object.keys(textures).map((texture) => [texture, { texture }])),
      }
      return {
        name: `wild/paper-${name}`,
        width: WIDTH,
        height: HEIGHT,
        textures,
        tolerance,
        passes: [
          { draws: [{ vertex: highp(vertex), fragment: highp(fragment), attributes, count: 6, uniforms }] },
        ],
      }
    }),
  )
}

// The wider tolerances allow for fwidth across sharp edges, which may be coarse or fine, and for hashes made of floats.
const SETTINGS = {
  'color-panels': {
    scale: 0.8,
    density: 3,
    length: 1.1,
    angle1: 0.2,
    angle2: -0.1,
    edges: 1,
    blur: 0.1,
    fadeIn: 0.8,
    fadeOut: 0.3,
    gradient: 0.4,
  },
  'dot-grid': {
    fit: 0,
    colorFill: [1, 0.7, 0.2, 1],
    colorStroke: [0.9, 0.2, 0.5, 1],
    dotSize: 11,
    gapX: 32,
    gapY: 32,
    strokeWidth: 2,
    sizeRange: 0.6,
    opacityRange: 0.5,
  },
  'fluted-glass': {
    fit: 2,
    colorShadow: [0, 0, 0, 1],
    size: 0.85,
    shadows: 0.3,
    highlights: 0.15,
    shape: 3,
    angle: 20,
    distortionShape: 2,
    distortion: 0.5,
    blur: 0.1,
    edges: 0.3,
    tolerance: { share: 0.025 },
  },
  'god-rays': {
    colorBloom: [0.2, 0.1, 0.9, 1],
    offsetY: -0.3,
    density: 0.3,
    spotty: 0.3,
    midSize: 0.25,
    midIntensity: 0.4,
    intensity: 0.7,
    bloom: 0.4,
  },
  'halftone-cmyk': {
    fit: 2,
    colorBack: [0.98, 0.97, 0.94, 1],
    colorC: [0, 0.7, 1, 1],
    colorM: [1, 0.3, 0.6, 1],
    colorY: [1, 0.85, 0, 1],
    colorK: [0.13, 0.12, 0.12, 1],
    size: 0.95,
    contrast: 1,
    softness: 1,
    grainSize: 0.5,
    gridNoise: 0.2,
    gainC: 0.2,
    type: 0,
  },
  'lens-distortion': {
    fit: 2,
    spread: 0.4,
    angle: 30,
    perspective: 0.4,
    count: 8,
    dispersion: 0.8,
    focusCenter: 0.4,
    swirl: 0.2,
    lensBulge: 0.3,
  },
  'mesh-gradient': { distortion: 0.8, swirl: 0.3 },
  'neuro-noise': {
    fit: 0,
    colorFront: [1, 1, 1, 1],
    colorMid: [0.25, 0.6, 1, 1],
    brightness: 0.1,
    contrast: 0.3,
  },
  'perlin-noise': {
    fit: 0,
    proportion: 0.4,
    softness: 0.4,
    octaveCount: 3,
    persistence: 0.6,
    lacunarity: 2,
    tolerance: { level: 6, share: 0.035 },
  },
  'simplex-noise': { fit: 0, scale: 0.5, stepsPerColor: 2, softness: 0.2 },
  spiral: {
    fit: 0,
    density: 0.9,
    distortion: 0.1,
    strokeWidth: 0.5,
    strokeTaper: 0.1,
    noise: 0.3,
    noiseFrequency: 0.3,
    softness: 0.1,
  },
  'static-radial-gradient': {
    radius: 1.1,
    focalDistance: 0.6,
    focalAngle: 40,
    falloff: 0.2,
    mixing: 0.6,
    distortion: 0.2,
    distortionFreq: 8,
  },
  voronoi: {
    fit: 0,
    scale: 0.6,
    stepsPerColor: 2,
    colorGlow: [1, 1, 1, 1],
    colorGap: [0.1, 0.02, 0.1, 1],
    distortion: 0.4,
    gap: 0.04,
    glow: 0.4,
    tolerance: { level: 6, share: 0.01 },
  },
  water: { fit: 2, size: 1, highlights: 0.15, layering: 0.5, edges: 0.6, caustic: 0.15, waves: 0.3 },
}

// heatmap is left out: the two peers draw different pictures of it.
export default (kit) => paperShaders(kit, (name, index) => index % 2 === 0 && name !== 'heatmap', SETTINGS)
