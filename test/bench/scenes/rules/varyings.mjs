// What reaches the fragment shader.
import {
  at,
  fragmentShader,
  panels,
  rule,
  shape,
  vertexShader,
  BLUE,
  GREEN,
  RED,
  WHITE,
  YELLOW,
} from './common.mjs'

export default ({ floats, range, ES3 }) => {
  const leaning = [at(6.25, 6.125, -0.8, 1), at(122.125, 14.25, 0.1, 3), at(50.0625, 122.25, 0.9, 8)]
  const ribbon = range(6).map((i) => at(8.25 + 22 * i, i % 2 ? 12.125 : 116.25, 0, 1 + (i % 3)))
  const wheel = [
    [64, 10],
    [120, 30],
    [104, 90],
    [66, 120],
    [22, 96],
    [6, 36],
  ].map(([x, y]) => at(x + 0.25, y + 0.375))
  const paints = [RED, GREEN, BLUE, YELLOW, WHITE]
  const flat = {
    vertex: vertexShader(
      'flat out vec3 vFlat;\nflat out ivec2 vId;',
      'vFlat = color.rgb;\n  vId = ivec2(gl_VertexID, 0x7FFFFF01);',
    ),
    fragment: fragmentShader(
      'flat in vec3 vFlat;\nflat in ivec2 vId;',
      'fragColor = vec4(vFlat.rg, vId.y == 0x7FFFFF01 ? float(vId.x) / 5.0 : 0.1, 1.0);',
    ),
  }
  const bothWindings = [
    [8, 8],
    [58, 12],
    [30, 120],
    [70, 8],
    [96, 120],
    [122, 12],
  ].map(([x, y]) => at(x + 0.25, y + 0.375))
  const facing = fragmentShader(
    '',
    'fragColor = gl_FrontFacing ? vec4(0.2, 0.8, 0.2, 1.0) : vec4(1.0, 0.2, 0.2, 1.0);',
  )

  // The varying is linear on the screen, so it does not matter which neighbours a derivative compares.
  const slivers = range(16).flatMap((i) => {
    const [x, y] = [(i % 4) * 31 + 3.25, (i >> 2) * 31 + 3.0625]
    return [at(x, y), at(x + 27, y + i), at(x + 26 - i, y + 2 * i + 1.0625 - (i > 12 ? 4 : 0))]
  })
  const sheared = vertexShader(
    'out vec2 vLinear;',
    'vLinear = mat2(0.9, -0.3, 0.5, 0.2) * position.xy * 64.0;',
  )
  const slopes = 'fragColor = vec4(dFdx(vLinear.x), dFdy(vLinear.x) * 1.2, fwidth(vLinear.y) * 0.8, 1.0);'

  return [
    rule(
      'perspective-varyings',
      [
        shape(leaning, [RED, GREEN, BLUE], {
          fragment: fragmentShader('', 'fragColor = vec4(abs(fract(vColor.rgb * 3.0) * 2.0 - 1.0), 1.0);'),
        }),
      ],
      { tolerance: { level: 2, share: 0 } },
    ),
    rule('frag-coord', [
      shape(leaning, WHITE, {
        fragment: fragmentShader(
          '',
          'fragColor = vec4(gl_FragCoord.zw, fract(gl_FragCoord.x * 0.25) * gl_FragCoord.y / 128.0, 1.0);',
        ),
      }),
    ]),
    // The last vertex of a triangle gives the value, also after clipping.
    rule(
      'flat-varyings',
      panels(2, 2, [
        shape(ribbon, paints, flat),
        shape(ribbon, paints, { ...flat, primitive: 'triangle-strip' }),
        shape(wheel, paints, { ...flat, primitive: 'triangle-fan' }),
        shape([at(8, 16), at(8, 112), at(200, 64, -3)], paints, { ...flat, indices: Uint8Array.of(1, 0, 2) }),
      ]),
      { tolerance: { level: 1, share: 0.0005 } },
    ),
    rule(
      'facing-and-culling',
      panels(2, 2, [
        ...[undefined, 'back', 'front'].map((cull) => shape(bothWindings, WHITE, { fragment: facing, cull })),
        // Points face the front and are never culled.
        shape(
          bothWindings.map(([x, y]) => [x * 0.75, y * 0.75, 0, 1]),
          WHITE,
          {
            vertex: vertexShader('', 'gl_PointSize = 6.0;'),
            fragment: facing,
            cull: 'front',
            primitive: 'points',
          },
        ),
      ]),
      { tolerance: { level: 1, share: 0.0005 } },
    ),

    rule('derivatives-at-edges', [
      shape(slivers, WHITE, { vertex: sheared, fragment: fragmentShader('in vec2 vLinear;', slopes) }),
    ]),
    // The specification leaves this open, but real shaders count on discarded pixels running on for their neighbours' sake.
    rule('derivatives-after-discard', [
      shape([at(-8, -8), at(300, -8), at(-8, 300)], WHITE, {
        vertex: vertexShader('out vec2 vPosition;', 'vPosition = position.xy;'),
        fragment: fragmentShader(
          'in vec2 vPosition;',
          `
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  if ((pixel.x / 3 + pixel.y / 5) % 2 == 0) discard;
  vec2 vLinear = mat2(0.9, -0.3, 0.5, 0.2) * vPosition * 64.0;
  ${slopes}`,
        ),
      }),
    ]),

    // Missing components, normalized and plain integers, a matrix, divisors, and an input without data.
    rule('attributes', [
      {
        vertex: `${ES3}
in vec4 corner;
in mat2 turn;
in vec2 centre;
in vec3 tint;
in ivec2 signs;
in vec4 unset;
out vec4 vColor;

void main() {
  vec2 p = centre + turn * corner.xy * 3.0 + corner.z;
  vColor = vec4(0.5 + 0.5 * tint.rg, float(signs.x + signs.y + gl_InstanceID) / 16.0, unset.w) + vec4(unset.xyz, 0.0);
  gl_Position = vec4(p / 64.0, 0.0, corner.w);
}`,
        fragment: fragmentShader(),
        primitive: 'triangle-strip',
        count: 4,
        instances: 16,
        attributes: {
          corner: { data: Int8Array.of(-4, -2, 4, -2, -4, 3, 4, 3), size: 2 },
          turn: floats(
            4,
            range(16).map(
              (i) =>
                [
                  [1, 0, 0, 1],
                  [0, 1, -1, 0],
                  [1, 0, 0, -1],
                  [0, 1, 1, 0],
                ][(i + (i >> 2)) % 4],
            ),
            1,
          ),
          centre: {
            data: Int16Array.from(range(16).flatMap((i) => [(i % 4) * 32 - 48, (i >> 2) * 32 - 48])),
            size: 2,
            divisor: 1,
          },
          tint: {
            data: Int16Array.of(32767, -32768, 0, -20000, 32767, 0, 0, 0, 0, 12000, 25000, 0),
            size: 3,
            normalized: true,
            divisor: 4,
          },
          signs: { data: Int32Array.of(-1000000, 1000000, 70000, -69999, -5, 5, 3, -2), size: 2 },
        },
      },
    ]),
  ]
}
