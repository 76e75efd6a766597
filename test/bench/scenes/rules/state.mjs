// What happens to a fragment after its shader.
import {
  at,
  cover,
  fragmentShader,
  panels,
  rectangle,
  rule,
  shape,
  ADD,
  BLUE,
  GREEN,
  RED,
  WHITE,
  YELLOW,
} from './common.mjs'

const COMPARES = ['never', 'less', 'equal', 'lequal', 'greater', 'notequal', 'gequal', 'always']
const FACTORS = [
  'zero',
  'one',
  'src-color',
  'one-minus-src-color',
  'dst-color',
  'one-minus-dst-color',
  'src-alpha',
  'one-minus-src-alpha',
  'dst-alpha',
  'one-minus-dst-alpha',
]
const HIDDEN = [false, false, false, false]

export default ({ rainbow, range, NEAREST }) => {
  const paint = (i) => [...rainbow(i * 0.19), 1]
  const under = cover('', 'fragColor = vec4(vUv, 0.6, 0.9 - 0.5 * vUv.x);')
  const over = (blend) =>
    cover(
      '',
      'fragColor = vec4(0.8 - 0.6 * vUv.y, 0.4, 1.4 * vUv.x - 0.2, 0.2 + 0.7 * vUv.y);',
      {},
      { blend },
    )
  const BLENDED = { tolerance: { level: 2, share: 0 } }
  const show = (texture, expression = 'texel') =>
    cover(
      'uniform highp sampler2D image;',
      `vec4 texel = texelFetch(image, pixel, 0);\n  fragColor = ${expression};`,
      { image: { texture } },
    )
  const set = (ref) => ({ stencil: { test: 'always', ref, pass: 'replace' }, colorMask: HIDDEN })
  const reveal = (values) =>
    values.map((ref, i) => rectangle(0, 0, 128, 128, paint(i), { stencil: { test: 'equal', ref } }))

  return [
    rule(
      'depth-functions',
      COMPARES.flatMap((depthTest, row) => [
        rectangle(4, row * 16 + 1, 120, 14, BLUE, { depthTest: 'always' }),
        ...[-0.5, 0, 0.5].map((z, i) =>
          rectangle(10 + 38 * i, row * 16 + 4, 32, 8, YELLOW, { z, depthTest }),
        ),
      ]),
    ),
    // Neither a masked draw nor one without a test may write depth.
    rule('depth-writes', [
      rectangle(8, 8, 32, 112, RED, { z: -0.5, depthTest: 'less' }),
      rectangle(48, 8, 32, 112, GREEN, { z: -0.5, depthTest: 'less', depthWrite: false }),
      rectangle(88, 8, 32, 112, BLUE, { z: -0.5 }),
      rectangle(0, 20, 128, 36, YELLOW, { depthTest: 'less' }),
      rectangle(0, 72, 128, 36, WHITE, { z: [-0.875, 0.875], depthTest: 'less' }),
    ]),
    // The test must wait for the shader, whose depth is clamped to [0, 1].
    rule(
      'frag-depth',
      [
        rectangle(0, 0, 128, 96, BLUE, { z: [-0.6, 0.6], depthTest: 'less' }),
        rectangle(8, 8, 112, 112, WHITE, {
          z: 0.9,
          depthTest: 'lequal',
          fragment: fragmentShader(
            '',
            `
  float bowl = distance(gl_FragCoord.xy, vec2(64.0, 56.0)) / 40.0 - 0.2;
  gl_FragDepth = bowl;
  fragColor = vec4(1.0, bowl, 0.2, 1.0);`,
          ),
        }),
        rectangle(0, 48, 128, 16, GREEN, { z: -0.5, depthTest: 'less' }),
      ],
      { tolerance: { level: 1, share: 0.0003 } },
    ),
    rule('discard-writes-nothing', [
      rectangle(8, 8, 112, 112, RED, {
        z: -0.5,
        depthTest: 'less',
        stencil: set(1).stencil,
        fragment: fragmentShader(
          '',
          `
  if ((int(gl_FragCoord.x) / 7 + int(gl_FragCoord.y) / 9) % 2 == 0) discard;
  fragColor = vColor;`,
        ),
      }),
      rectangle(0, 20, 128, 32, GREEN, { depthTest: 'less' }),
      rectangle(0, 76, 128, 32, BLUE, { stencil: { test: 'equal', ref: 0 } }),
    ]),
    // Each green slope lies in the plane of a red one, a little behind it or in front.
    rule(
      'polygon-offset',
      [
        [0, 0, 1],
        [-4, 0, 1],
        [-0.25, 0, 1],
        [0, 0, -1],
        [4, 0, -1],
        [0.25, 0, -1],
        [0, -200000, 1],
        [0, 200000, -1],
      ].flatMap(([factor, units, side], row) => [
        rectangle(0, row * 16 + 1, 128, 14, RED, { z: [-0.5, 0.5], depthTest: 'less' }),
        rectangle(16, row * 16 + 4, 96, 8, GREEN, {
          z: [-0.375, 0.375].map((z) => z + side / 128),
          depthTest: 'less',
          polygonOffset: [factor, units],
        }),
      ]),
    ),

    rule('stencil-tests', [
      ...[4, 5, 6].map((ref, i) => rectangle(4 + 40 * i, 0, 40, 128, WHITE, set(ref))),
      ...COMPARES.map((test, row) =>
        rectangle(0, row * 16 + 2, 128, 12, paint(row), { stencil: { test, ref: 5 } }),
      ),
    ]),
    // A row per operation, applied to 0, 7 and 255.
    rule('stencil-operations', [
      ...[0, 7, 255].map((ref, i) => rectangle(4 + 40 * i, 0, 40, 128, WHITE, set(ref))),
      ...['keep', 'zero', 'replace', 'incr', 'incr-wrap', 'decr', 'decr-wrap', 'invert'].map((pass, row) =>
        rectangle(4, row * 16 + 2, 120, 12, WHITE, {
          stencil: { test: 'always', ref: 42, pass },
          colorMask: HIDDEN,
        }),
      ),
      ...reveal([0, 1, 6, 7, 8, 42, 248, 254, 255]),
    ]),
    rule('stencil-and-depth-failures', [
      rectangle(0, 0, 60, 128, WHITE, set(3)),
      rectangle(0, 0, 128, 70, WHITE, { z: -0.5, depthTest: 'less', colorMask: HIDDEN }),
      rectangle(16, 16, 96, 96, WHITE, {
        depthTest: 'less',
        stencil: { test: 'equal', ref: 3, fail: 'invert', depthFail: 'decr', pass: 'incr' },
      }),
      ...reveal([2, 3, 4, 255]),
    ]),

    rule(
      'scissor',
      [
        [5, 7, 33, 21],
        [-10, 101, 41, 60],
        [63, 63, 1, 1],
        [70, 9, 0, 40],
        [97, 31, 100, 67],
        [41, 85, 47, 3],
      ].map((scissor) => ({ ...under, scissor })),
    ),
    rule(
      'viewport',
      [
        [3, 5, 51, 37],
        [-21, 70, 64, 90],
        [77, -13, 81, 60],
        [61, 63, 45, 47],
      ].map((viewport) => ({ ...under, viewport })),
    ),
    rule(
      'colour-mask',
      panels(
        4,
        4,
        range(16).map((mask) => [
          under,
          { ...over(), colorMask: range(4).map((bit) => Boolean((mask >> bit) & 1)) },
        ]),
      ),
    ),

    rule(
      'blend-factors',
      panels(
        4,
        8,
        [
          ...[...FACTORS, 'src-alpha-saturate'].map((src) => ({ src, dst: 'zero' })),
          ...FACTORS.map((dst) => ({ src: 'zero', dst })),
          ...FACTORS.map((dst, i) => ({
            src: FACTORS[(i + 3) % 10],
            dst,
            srcAlpha: FACTORS[(i + 5) % 10],
            dstAlpha: FACTORS[(i + 8) % 10],
          })),
          ADD,
        ].map((blend) => [under, over(blend)]),
      ),
      BLENDED,
    ),
    // min and max ignore the factors.
    rule(
      'blend-equations',
      panels(
        4,
        2,
        [
          ...['func-add', 'func-subtract', 'func-reverse-subtract', 'min', 'max'].map((equation) => ({
            src: 'src-alpha',
            dst: 'one-minus-src-alpha',
            equation,
          })),
          ...['func-add', 'func-subtract', 'func-reverse-subtract'].map((equation) => ({ ...ADD, equation })),
        ].map((blend) => [under, over(blend)]),
      ),
      BLENDED,
    ),
    // The triangles of one draw blend in their order.
    rule(
      'blend-order',
      [
        shape(
          range(40).flatMap((i) => [
            at(2 * i + 0.25, 4 + i),
            at(2 * i + 48.25, 4 + i),
            at(2 * i + 0.25, 52 + i),
          ]),
          range(120).map((i) => [...rainbow(Math.floor(i / 3) * 0.37), 0.6]),
          { blend: { src: 'src-alpha', dst: 'one-minus-src-alpha', srcAlpha: 'one' } },
        ),
      ],
      { tolerance: { level: 3, share: 0 } },
    ),
    rule('srgb-blend', [show('target')], {
      textures: { target: { width: 128, height: 128, format: 'srgb8-alpha8' } },
      before: [
        {
          color: ['target'],
          draws: [under, over({ src: 'src-alpha', dst: 'one-minus-src-alpha', srcAlpha: 'one' })],
        },
      ],
      tolerance: { level: 4, share: 0 },
    }),
    // Values outside [0, 1] survive in a float target, through blending too.
    rule(
      'float-targets',
      panels(1, 2, [
        show('half', 'vec4(texel.rgb / 16.0 + 0.5, 1.0)'),
        show('full', 'vec4(fract(texel.r * 1024.0), texel.gba)'),
      ]),
      {
        textures: {
          half: { width: 128, height: 128, format: 'rgba16f', ...NEAREST },
          full: { width: 128, height: 128, format: 'r32f', ...NEAREST },
        },
        before: [
          {
            color: ['half'],
            clear: { color: [-6, 3, 0, 0] },
            draws: range(2).map(() =>
              cover('', 'fragColor = vec4(6.0 * vUv.x, -9.0 * vUv.y, 2.0, 1.0);', {}, { blend: ADD }),
            ),
          },
          { color: ['full'], draws: [cover('', 'fragColor = vec4(5.0 + float(pixel.x) / 131072.0);')] },
        ],
      },
    ),
  ]
}
