// Runs the modules of `test/fixtures/format-1`. `api` has the exports of `/runtime`, `/compute` and `/functions`.

export function resultsOf(api, modules, engine) {
  const context = api.createContext({ engine })
  return {
    pictures: { fragment: picture(api, modules, context), pipeline: squares(api, modules, context) },
    values: { compute: words(api, modules, context), functions: calls(api, modules, context) },
  }
}

function picture(api, modules, context) {
  const data = Uint8Array.from({ length: 64 }, (_, i) => i * 37)
  const uniforms = { image: api.createTexture({ width: 4, height: 4, data, context }), rounds: 5, gain: 0.9 }
  return [...api.render(modules['picture.frag'], { width: 8, height: 8, uniforms, context }).data]
}

function squares(api, modules, context) {
  const color = api.createTexture({ width: 8, height: 8, context })
  const pipeline = api.createPipeline({
    vertex: modules['points.vert'],
    geometry: api.geometryStage(modules['squares.geom']),
    fragment: modules['tint.frag'],
  })
  api.draw(api.createTarget({ color }), pipeline, {
    count: 3,
    attributes: { position: Float32Array.of(-0.5, -0.5, 0.5, 0.5, 0.5, -0.5) },
    uniforms: { View: api.createBuffer(Float32Array.of(0, 1, 0, 0, -1, 0, 0, 0), { context }) },
  })
  return [...api.readPixels(color).data]
}

function words(api, modules, context) {
  const data = Uint32Array.from({ length: 17 }, (_, i) => i * 0x9e3779b1)
  const Words = api.createBuffer(data, { context })
  const counts = api.createTexture({ width: 2, height: 2, format: 'r32ui', context })
  api.dispatch(modules['words.comp'], { groups: 2, uniforms: { Words, counts }, context })
  return [...api.readBuffer(Words, data), ...api.readPixels(counts).data]
}

function calls(api, modules, context) {
  const [trace, collatz] = modules['functions.glsl']
  return [
    api.bindFunction(trace, { uniforms: { scale: 2 }, context })([1, 4, 2], [1, -2, -3], 7),
    api.bindFunction(collatz, { context })(27),
  ]
}
