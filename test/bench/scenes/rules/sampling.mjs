// Texture look-ups. Coordinates miss texel boundaries, and levels of detail that come from derivatives are whole
// numbers before the bias, because OpenGL lets a renderer approximate them.
import { at, cover, panels, rule, shape, vertexShader, EXACT, FILTERED, WHITE } from './common.mjs'

export default ({ paint, paintCube, rainbow, random, range, speckle, NEAREST, TRILINEAR }) => {
  const look = (expression, texture = 'image', sampler = 'sampler2D') =>
    cover(`uniform highp ${sampler} image;`, `fragColor = ${expression};`, { image: { texture } })
  const opaque = (width, height, seed, settings) => {
    const next = random(seed)
    return paint(width, height, () => [next(0.1, 0.9), next(0.1, 0.9), next(0.1, 0.9)], settings)
  }
  /** One panel per expression, all on one texture. */
  const lookUps = (name, image, expressions, { sampler, tolerance = FILTERED } = {}) =>
    rule(
      name,
      panels(
        expressions.length > 4 ? 4 : 2,
        expressions.length > 8 ? 4 : 2,
        expressions.map((expression) => look(expression, 'image', sampler)),
      ),
      { textures: { image }, tolerance },
    )
  /** One panel per texture, all with one expression. */
  const variants = (name, images, expression, { sampler, tolerance = FILTERED } = {}) =>
    rule(
      name,
      panels(
        images.length > 4 ? 4 : 2,
        2,
        images.map((_, i) => look(expression, `image${i}`, sampler)),
      ),
      { textures: Object.fromEntries(images.map((image, i) => [`image${i}`, image])), tolerance },
    )

  // Checkers of 1, 2, 4 and 8 texels, so that each level loses one and looks unlike the others.
  const checker = (u, v, size) => (Math.floor((u * 32) / size) + Math.floor((v * 32) / size)) % 2
  const levels = (settings) =>
    paint(
      32,
      32,
      (u, v) => [0.8 * checker(u, v, 1), 0.8 * checker(u, v, 2), 0.4 * (checker(u, v, 4) + checker(u, v, 8))],
      { ...TRILINEAR, ...settings },
    )
  const fine = '(vUv + 0.0047)'
  const direction =
    'vec3(cos(vUv.y * 3.1 - 1.55) * vec2(sin(vUv.x * 6.28), cos(vUv.x * 6.28)), sin(vUv.y * 3.1 - 1.55)).xzy'
  const words = random(9)

  return [
    ...['repeat', 'clamp-to-edge', 'mirrored-repeat'].map((wrap) =>
      variants(
        `wrap-${wrap}`,
        [
          [4, 4],
          [5, 3],
        ].flatMap(([width, height]) =>
          [NEAREST, {}].map((filter) => opaque(width, height, 2, { wrap, ...filter })),
        ),
        'texture(image, vUv * 4.0 - 1.49)',
      ),
    ),
    rule(
      'minify-or-magnify',
      panels(
        2,
        2,
        ['a', 'b'].flatMap((texture) =>
          ['0.25', '4.0'].map((scale) => look(`texture(image, ${fine} * ${scale})`, texture)),
        ),
      ),
      {
        textures: {
          a: opaque(32, 32, 3, { minFilter: 'nearest', wrap: 'repeat' }),
          b: opaque(32, 32, 3, { magFilter: 'nearest', wrap: 'repeat' }),
        },
        tolerance: FILTERED,
      },
    ),
    variants(
      'mipmap-filters',
      [
        'nearest-mipmap-nearest',
        'linear-mipmap-nearest',
        'nearest-mipmap-linear',
        'linear-mipmap-linear',
      ].map((minFilter) => levels({ minFilter })),
      `textureLod(image, ${fine} * 0.5, 0.3 + 0.5 * floor(vUv.x * 8.0))`,
    ),
    // The faster of the two axes picks the level.
    lookUps(
      'implicit-level',
      levels(),
      ['0.5, 0.5', '1, 1', '2, 2', '4, 4', '8, 8', '4, 0.25', '0.25, 2', '64, 64'].map(
        (scale) => `texture(image, ${fine} * vec2(${scale}) * vec2(1, 2))`,
      ),
    ),
    lookUps(
      'level-bias',
      levels(),
      ['-3.0', '-0.5', '0.0', '0.25', '1.0', '1.5', '2.0', '9.0'].map(
        (bias) => `texture(image, ${fine} * vec2(2, 4), ${bias})`,
      ),
    ),
    lookUps(
      'texture-lod',
      levels(),
      ['vUv.x * 7.0 - 1.0', '1.0', '2.5', 'float((pixel.x + 2 * pixel.y) % 4)'].map(
        (lod) => `textureLod(image, ${fine} * 0.5, ${lod})`,
      ),
    ),
    lookUps(
      'texture-grad',
      levels(),
      [
        'vec2(0.0), vec2(0.0)',
        'vec2(0.0625, 0.0), vec2(0.0, 0.01)',
        'vec2(0.01, 0.0), vec2(-0.125, 0.0)',
        'vec2(0.0, exp2(floor(vUv.x * 4.0)) / 32.0), vec2(0.0)',
      ].map((gradients) => `textureGrad(image, ${fine} * 0.5, ${gradients})`),
    ),
    lookUps('texture-proj', opaque(8, 8, 4, { wrap: 'repeat' }), [
      'textureProj(image, vec3(vUv - 0.5, 1.3 - vUv.y))',
      'textureProj(image, vec4(vUv, 7.0, -0.5 - vUv.x))',
      'textureProjLod(image, vec3(vUv, 2.0), 0.0)',
      'textureProjOffset(image, vec3(vUv, 2.0), ivec2(1, -2))',
    ]),
    // Offsets count texels of the level that is read.
    lookUps('texture-offsets', levels({ wrap: 'mirrored-repeat' }), [
      `textureOffset(image, ${fine} * 0.25, ivec2(-3, 2))`,
      `textureOffset(image, ${fine} * 0.25, ivec2(7, -8))`,
      `textureLodOffset(image, ${fine} * 0.5, 1.0, ivec2(1, -2))`,
      `textureGradOffset(image, ${fine}, vec2(0.125, 0.0), vec2(0.0), ivec2(-1, 2))`,
    ]),
    lookUps(
      'texel-fetch',
      levels(),
      [
        'texelFetch(image, pixel / 4, 0)',
        'texelFetch(image, pixel % 64 / 8, pixel.x / 16 % 3)',
        'texelFetchOffset(image, pixel % 64 / 8, 1, ivec2(3, 1))',
        'vec4(vec2(textureSize(image, pixel.y / 11 % 6)) / 32.0, 0.4, 1.0)',
      ],
      { tolerance: EXACT },
    ),

    rule('cube-faces', [look(`texture(image, ${direction})`, 'image', 'samplerCube')], {
      textures: { image: paintCube(32, (d) => d.map((x) => 0.5 + 0.5 * x)) },
      tolerance: FILTERED,
    }),
    // Filtering reaches across edges. What it does in the corners is only recommended.
    rule('cube-seams', [look(`texture(image, ${direction})`, 'image', 'samplerCube')], {
      textures: {
        image: paint(4, 4, (u, v, face) => rainbow(face / 6).map((c) => c * (0.6 + 0.3 * u + 0.1 * v)), {
          kind: 'cube',
        }),
      },
      tolerance: FILTERED,
    }),
    variants(
      'texture-3d',
      [NEAREST, {}, { wrap: 'repeat' }, { wrap: 'mirrored-repeat' }].map((settings) =>
        opaque(4, 3, 5, { kind: '3d', depth: 5, ...settings }),
      ),
      'texture(image, vec3(vUv * 1.5 - 0.24, vUv.x + vUv.y - 0.49))',
      { sampler: 'sampler3D' },
    ),
    // Layers are rounded and clamped, never blended.
    lookUps(
      'texture-array',
      opaque(4, 4, 6, { kind: '2d-array', depth: 3, ...TRILINEAR }),
      [
        'texture(image, vec3(vUv, vUv.x * 5.0 - 1.5))',
        'texture(image, vec3(vUv, (pixel.x + pixel.y) % 3))',
        'textureLod(image, vec3(vUv * 2.0, 2.0), 1.0)',
        'texelFetch(image, ivec3(pixel % 64 / 16, pixel.x / 8 % 3), 0)',
      ],
      { sampler: 'sampler2DArray' },
    ),
    // Comparisons are filtered, not depths.
    variants(
      'shadow-compare',
      [
        ['less', NEAREST],
        ['gequal', NEAREST],
        ['lequal'],
        ['greater'],
        ['equal', NEAREST],
        ['notequal'],
        ['always'],
        ['never'],
      ].map(([compare, filter]) =>
        paint(4, 4, (u, v) => [(Math.floor(u * 4 + v * 12) % 3) / 4 + 0.25], {
          format: 'depth32f',
          compare,
          ...filter,
        }),
      ),
      'vec4(texture(image, vec3(vUv, 0.5)), texture(image, vec3(vUv, vUv.y)), textureProj(image, vec4(vUv, 0.6, 1.0) * 2.0), 1.0)',
      { sampler: 'sampler2DShadow' },
    ),

    // Decoding comes before filtering and leaves alpha alone.
    variants(
      'srgb-sample',
      [
        ...[NEAREST, {}].map((filter) => speckle(4, 4, 7, { format: 'srgb8-alpha8', ...filter })),
        ...[2, 64].map((width) =>
          paint(width, 1, (u) => range(3).map(() => Math.floor(u * width) / (width - 1)), {
            format: 'srgb8-alpha8',
          }),
        ),
      ],
      'texture(image, vUv)',
    ),
    variants(
      'formats',
      ['r8', 'rg8', 'rgba8', 'r32f', 'rgba16f', 'rgba32f'].map((format) => speckle(3, 5, 8, { format })),
      'texture(image, vUv)',
    ),
    rule(
      'integer-textures',
      panels(2, 2, [
        look('vec4(texture(image, vUv).rgb & 255u, 255) / 255.0', 'unsigned', 'usampler2D'),
        look('vec4(texelFetch(image, pixel % 64 / 8, 0).gba >> 24, 255) / 255.0', 'unsigned', 'usampler2D'),
        look('vec4(texture(image, vUv).rgb >> 24, 128) / 256.0 + 0.5', 'signed', 'isampler2D'),
        look('vec4((texture(image, vUv).rgb - 0xF0000000u) & 255u, 255) / 255.0', 'drawn', 'usampler2D'),
      ]),
      {
        textures: {
          unsigned: {
            width: 8,
            height: 8,
            format: 'rgba32ui',
            ...NEAREST,
            data: Uint32Array.from(range(256), () => words(0, 2 ** 32)),
          },
          signed: {
            width: 8,
            height: 8,
            format: 'rgba32i',
            ...NEAREST,
            data: Int32Array.from(range(256), () => words(-(2 ** 31), 2 ** 31)),
          },
          drawn: { width: 16, height: 16, format: 'rgba32ui', ...NEAREST },
        },
        before: [
          {
            color: ['drawn'],
            draws: [cover('', 'fragColor = 0xF0000000u + uvec4(pixel * 17, pixel.x * pixel.y, 0);')].map(
              (draw) => ({ ...draw, fragment: draw.fragment.replace('out vec4', 'out uvec4') }),
            ),
          },
        ],
      },
    ),
    rule(
      'vertex-texture',
      [
        shape(
          range(64).map((i) => at(8 + (i % 8) * 16, 8 + (i >> 3) * 16)),
          WHITE,
          {
            primitive: 'points',
            vertex: vertexShader(
              'uniform highp sampler2D image;',
              'vColor = textureLod(image, position.xy * 0.37, float(gl_VertexID % 3));\n  gl_PointSize = 14.0;',
            ),
            uniforms: { image: { texture: 'image' } },
          },
        ),
      ],
      { textures: { image: levels() }, tolerance: FILTERED },
    ),
  ]
}
