// 1,000 draws of one cube, each with its own uniforms: the cost of a draw dominates.
export default ({ box, camera, moving, multiply, place, rainbow, random, range, ES1 }) => {
  const vertex = `${ES1}
attribute vec3 position;
attribute vec3 normal;
uniform mat4 modelViewProjection;
uniform mat3 normalMatrix;
varying float vLight;

void main() {
  vLight = 0.62 + 0.38 * dot(normalMatrix * normal, vec3(0.36, 0.8, 0.48));
  gl_Position = modelViewProjection * vec4(position, 1.0);
}`
  const fragment = `${ES1}
uniform vec3 color;
varying float vLight;

void main() {
  gl_FragColor = vec4(color * vLight, 1.0);
}`
  const next = random(3)
  const cube = box()
  const viewProjection = camera({ eye: [0, 5, 9.5], target: [0, -0.8, 0] })
  const draws = range(1000).map((i) => {
    const [angle, radius] = [i * 2.39996, 0.19 * Math.sqrt(i + 6)]
    const at = [
      radius * Math.cos(angle),
      0.7 * Math.cos(radius * 1.5) + next(-0.3, 0.3),
      radius * Math.sin(angle),
    ]
    const turn = [next(0, 360), next(0, 360), 0]
    const scale = next(0.08, 0.15)
    return {
      vertex,
      fragment,
      ...cube,
      depthTest: 'less',
      cull: 'back',
      uniforms: {
        modelViewProjection: moving((frame) =>
          multiply(viewProjection, place({ turn: [0, frame * 0.4, 0] }), place({ at, turn, scale })),
        ),
        normalMatrix: place({ turn }).filter((_, index) => index < 12 && index % 4 < 3),
        color: rainbow(radius * 0.14),
      },
    }
  })
  return {
    name: 'meshes/draw-calls',
    width: 1280,
    height: 720,
    passes: [{ clear: { color: [0.08, 0.08, 0.11, 1], depth: 1 }, draws }],
  }
}
