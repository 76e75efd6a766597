// A 2D canvas library's frame: 150 concave paths filled by stencil and cover, then 3,000 distance-field glyphs.
export default ({ clock, floats, paint, rainbow, random, range, ES3, TAU }) => {
  const next = random(8)
  const vertex = `${ES3}
in vec2 position, uv;
uniform float pan;
out vec2 vUv;

void main() {
  vUv = uv;
  gl_Position = vec4((position + vec2(pan, 0.0)) / vec2(640.0, 360.0) - 1.0, 0.0, 1.0);
}`
  const fill = `${ES3}
in vec2 vUv;
uniform vec4 from, to;
out vec4 fragColor;

void main() {
  vec4 color = mix(from, to, vUv.y);
  fragColor = vec4(color.rgb * color.a, color.a);
}`
  const text = `${ES3}
in vec2 vUv;
uniform sampler2D glyphs;
out vec4 fragColor;

void main() {
  float field = texture(glyphs, vUv).r;
  float ink = smoothstep(0.42, 0.58, field), halo = smoothstep(0.2, 0.4, field);
  fragColor = halo * vec4(vec3(1.0 - 0.9 * ink), 1.0);
}`
  const pan = clock(0.3, 0.7)
  const blend = { src: 'one', dst: 'one-minus-src-alpha' }
  const CORNERS = [
    [0, 0],
    [1, 0],
    [1, 1],
    [0, 0],
    [1, 1],
    [0, 1],
  ]
  const rectangle = (x, y, width, height) => CORNERS.map(([u, v]) => [x + u * width, y + v * height])
  const draw = (fragment, points, uvs, uniforms, state) => ({
    vertex,
    fragment,
    attributes: { position: floats(2, points), uv: floats(2, uvs) },
    count: points.length,
    uniforms: { pan, ...uniforms },
    ...state,
  })

  function path() {
    const [x, y, radius, lobes, hue] = [
      next(0, 1280),
      next(0, 720),
      next(25, 110),
      Math.floor(next(3, 9)),
      next(),
    ]
    const outline = range(64).map((i) => {
      const reach = radius * (0.7 + 0.3 * Math.sin((lobes * TAU * i) / 64))
      return [x + reach * Math.cos((TAU * i) / 64), y + reach * Math.sin((TAU * i) / 64)]
    })
    return [
      draw(
        fill,
        outline,
        outline,
        {},
        {
          primitive: 'triangle-fan',
          colorMask: [false, false, false, false],
          stencil: { test: 'always', ref: 0, pass: 'invert' },
        },
      ),
      draw(
        fill,
        rectangle(x - radius, y - radius, 2 * radius, 2 * radius),
        CORNERS,
        { from: [...rainbow(hue), 0.9], to: [...rainbow(hue + 0.1), 0.5] },
        { blend, stencil: { test: 'notequal', ref: 0, pass: 'zero' } },
      ),
    ]
  }

  const letters = range(300).flatMap(() => {
    const [x, y, size] = [next(0, 1200), next(0, 700), next(11, 20)]
    return range(10).map((i) => ({
      quad: rectangle(x + 0.7 * size * i, y, size, size),
      cell: [Math.floor(next(0, 8)), Math.floor(next(0, 8))],
    }))
  })
  const glyphs = paint(
    256,
    256,
    (u, v) => {
      const [x, y] = [((u * 8) % 1) - 0.5, ((v * 8) % 1) - 0.5]
      const bowl = Math.abs(Math.hypot(x, y * (1 + Math.floor(v * 8) / 12)) - 0.2)
      const stem = Math.hypot(x - 0.05 * (Math.floor(u * 8) - 4), Math.max(Math.abs(y) - 0.3, 0))
      return [0.7 - 4 * Math.min(bowl, stem)]
    },
    { format: 'r8' },
  )
  const uvs = letters.flatMap(({ cell }) => rectangle(cell[0] / 8, cell[1] / 8, 1 / 8, 1 / 8))
  return {
    name: 'meshes/vector-map',
    width: 1280,
    height: 720,
    // The steep ramp from distance to ink magnifies the rounding of 8-bit filter weights.
    tolerance: { level: 10 },
    textures: { glyphs },
    passes: [
      {
        clear: { color: [0.93, 0.92, 0.88, 1], stencil: 0 },
        draws: [
          ...range(150).flatMap(path),
          draw(
            text,
            letters.flatMap(({ quad }) => quad),
            uvs,
            { glyphs: { texture: 'glyphs' } },
            { blend },
          ),
        ],
      },
    ],
  }
}
