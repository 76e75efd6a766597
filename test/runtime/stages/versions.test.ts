// What GLSL ES 3.10, 3.20 and desktop GLSL add to a draw.
import { createPipeline, createTarget, createTexture, draw, readPixels } from 'unplugin-softshade/runtime'
import { describe, expect, test } from 'vitest'
import { canvas, channel, cover, expectClose, onEvery, rendered } from '../harness.ts'
import { shaderOf } from './shaders.ts'

/** The standard pattern of four samples, as OpenGL ES and Vulkan give it. */
const SAMPLES = [
  [0.375, 0.125],
  [0.875, 0.375],
  [0.125, 0.625],
  [0.625, 0.875],
]

describe('with four samples', () => {
  /** Draws on one pixel, where `v` is the position in it, and gives each sample's colour. */
  const samplesOf = (declaration, body, corners = cover()) =>
    onEvery((context) => {
      const page = canvas(context, 1, 1, { samples: 4 })
      const vertex = shaderOf(
        'vertex',
        'in vec4 position; out vec2 v; void main() { gl_Position = position; v = position.xy * .5 + .5; }',
      )
      page.draw(corners, {
        vertex,
        fragment: shaderOf('fragment', `${declaration} vec2 v; out vec4 o; void main() { ${body} }`),
      })
      const strip = canvas(context, 4, 1)
      const fetch =
        'uniform highp sampler2DMS t; out vec4 o; void main() { o = texelFetch(t, ivec2(0), int(gl_FragCoord.x)); }'
      strip.draw(cover(), { vertex, fragment: shaderOf('fragment', fetch) }, { uniforms: { t: page.color } })
      return strip.floats()
    })

  test('a shader runs once for the pixel, unless it asks about samples', () => {
    expectClose(
      samplesOf('in', 'o = vec4(v, gl_SampleMaskIn[0], gl_NumSamples);'),
      SAMPLES.flatMap(() => [0.5, 0.5, 15, 4]),
    )
    expectClose(
      samplesOf('in', 'o = vec4(gl_SamplePosition, gl_SampleID, gl_SampleMaskIn[0]);'),
      SAMPLES.flatMap((at, i) => [...at, i, 1 << i]),
    )
    expectClose(
      samplesOf('sample in', 'o = vec4(v, gl_FragCoord.xy);'),
      SAMPLES.flatMap((at) => [...at, ...at]),
    )
  })

  test('gl_SampleMask takes samples away', () => {
    expect([...channel(samplesOf('in', 'o = vec4(1); gl_SampleMask[0] = 5;'))]).toEqual([1, 0, 1, 0])
  })

  test('interpolateAtSample and interpolateAtOffset move from the centre', () => {
    expectClose(
      samplesOf(
        'in',
        'o = vec4(interpolateAtSample(v, 3 - gl_SampleID), interpolateAtOffset(v, vec2(.25, -.5)));',
      ),
      SAMPLES.toReversed().flatMap((at) => [...at, 0.75, 0]),
    )
  })

  test('interpolateAtCentroid stays inside the triangle', () => {
    const rightEdge = [
      [0.5, -3, 0, 1],
      [5, 0, 0, 1],
      [0.5, 3, 0, 1],
    ]
    const colors = samplesOf('in', 'o = vec4(interpolateAtCentroid(v), v);', rightEdge)
    expectClose(colors, [0, 0, 0, 0, ...SAMPLES[1], 0.5, 0.5, 0, 0, 0, 0, 0, 0, 0, 0])
  })
})

test.each([
  ['in front of the eye', 0],
  ['cut by the far plane', 1.5],
])('noperspective is linear on the screen, and smooth is not, %s', (_, z) => {
  const pixels = onEvery((context) => {
    const page = canvas(context, 4, 1)
    const ports = (way) => `#version 330 core\nnoperspective ${way} float linear; smooth ${way} float curved;`
    page.draw([page.at(0, -4), page.at(8, 0, z, 3), page.at(0, 4)], {
      vertex: shaderOf(
        'vertex',
        `${ports('out')} in vec4 position; void main() { gl_Position = position; linear = curved = gl_VertexID == 1 ? 1 : 0; }`,
      ),
      fragment: shaderOf(
        'fragment',
        `${ports('in')} out vec4 o; void main() { o = vec4(linear, curved, 0, 1); }`,
      ),
    })
    return page.floats()
  })
  const shares = [0.5, 1.5, 2.5, 3.5].map((x) => x / 8)
  expectClose(channel(pixels), shares, 1e-3)
  expectClose(
    channel(pixels, 1),
    shares.map((t) => t / 3 / (1 - t + t / 3)),
    1e-3,
  )
})

test('fine derivatives differ between the rows of a quad, and coarse ones do not', () => {
  const shader = shaderOf(
    'fragment',
    `#version 450
    out vec4 o;
    void main() {
      float f = 4 * gl_FragCoord.x * gl_FragCoord.y;
      o = vec4(dFdxFine(f), dFdyFine(f), dFdxCoarse(f), fwidthCoarse(f)) / 255;
    }`,
  )
  expect(rendered(shader, { width: 2, height: 2 })).toEqual([6, 2, 2, 4, 6, 6, 2, 4, 2, 2, 2, 4, 2, 6, 2, 4])
})

test('GLSL 1.20 converts implicitly, starts uniforms at their initialisers and has noise', () => {
  const shader = shaderOf(
    'fragment',
    `#version 120
    uniform vec2 gain = vec2(3, 4); uniform int count = 5;
    void main() { gl_FragColor = vec4(gain * count, 7 / 2 + .5f * 2, abs(noise1(gl_FragCoord.xy)) <= 1) / 255; }`,
  )
  expect(rendered(shader)).toEqual([15, 20, 4, 1])
  expect(rendered(shader, { uniforms: { count: 1 } })).toEqual([3, 4, 4, 1])
})

test('stages meet by location and by block, and arrays of arrays pass through', () => {
  const pixels = onEvery((context) => {
    const page = canvas(context, 1, 1)
    const vertex = shaderOf(
      'vertex',
      `layout(location = 3) in vec4 position; layout(location = 2) uniform float grid[2][3]; layout(location = 0) uniform int row;
      layout(location = 5) out float first; out Pair { flat int whole; vec2 parts; } pair;
      void main() { gl_Position = position; first = grid[row][2]; pair.whole = grid[0].length(); precise vec2 p = fma(vec2(2), vec2(3, 4), vec2(1)); pair.parts = p; }`,
    )
    const fragment = shaderOf(
      'fragment',
      `layout(location = 5) in float renamed; in Pair { flat int whole; vec2 parts; } given; out vec4 o;
      void main() { o = vec4(renamed, given.whole, given.parts); }`,
    )
    page.draw(
      cover(),
      { vertex, fragment },
      {
        uniforms: {
          row: 1,
          grid: [
            [1, 2, 3],
            [4, 5, 6],
          ],
        },
      },
    )
    return page.floats()
  })
  expectClose(pixels, [6, 3, 7, 9])
})

test('a lit, textured surface in the style of OpenGL tutorials runs as it is', () => {
  const pipeline = createPipeline({
    vertex: shaderOf(
      'vertex',
      `#version 330 core
      layout (location = 0) in vec3 aPos;
      layout (location = 1) in vec3 aNormal;
      out VS_OUT { vec3 FragPos; vec3 Normal; vec2 TexCoords; } vs_out;
      uniform mat4 model;
      void main() {
        vs_out.FragPos = vec3(model * vec4(aPos, 1.0f));
        vs_out.Normal = mat3(transpose(inverse(model))) * aNormal;
        vs_out.TexCoords = aPos.xy / 2 + 0.5;
        gl_Position = vec4(vs_out.FragPos, 1);
      }`,
    ),
    fragment: shaderOf(
      'fragment',
      `#version 330 core
      struct Material { sampler2D diffuse; float shininess; };
      in VS_OUT { vec3 FragPos; vec3 Normal; vec2 TexCoords; } fs_in;
      out vec4 FragColor;
      uniform Material material;
      uniform vec3 lightPos;
      void main() {
        vec3 normal = normalize(fs_in.Normal), toLight = normalize(lightPos - fs_in.FragPos);
        float specular = pow(max(reflect(-toLight, normal).z, 0), material.shininess);
        FragColor = vec4(max(dot(normal, toLight), 0) * texture(material.diffuse, fs_in.TexCoords).rgb + specular / 4, 1);
      }`,
    ),
  })
  const pixel = onEvery((context) => {
    const color = createTexture({ width: 1, height: 1, context })
    const diffuse = createTexture({ width: 1, height: 1, data: Uint8Array.of(200, 100, 0, 255), context })
    draw(createTarget({ color }), pipeline, {
      count: 3,
      attributes: {
        aPos: Float32Array.of(-1, -1, 0, 3, -1, 0, -1, 3, 0),
        aNormal: Float32Array.of(0, 0, 1, 0, 0, 1, 0, 0, 1),
      },
      uniforms: {
        model: [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1],
        material: { diffuse, shininess: 2 },
        lightPos: [3, 0, 4],
      },
    })
    return readPixels(color).data
  })
  // The cosine is 0.8, so the highlight is 0.64 / 4 of 255.
  expect([...pixel]).toEqual([201, 121, 41, 255])
})
