// Twelve tentacles of 4,096 triangles, each vertex blending four of 24 matrices picked by an attribute.
export default ({ camera, floats, lathe, moving, multiply, place, rainbow, range, ES3 }) => {
  const [BONES, LENGTH] = [24, 4]
  const mesh = lathe(16, 128, (v) => [0.3 * (1 - v) ** 0.6 * (1 + 0.08 * Math.sin(v * 100)), v * LENGTH])
  const along = range(mesh.attributes.uv.data.length / 2).map(
    (i) => mesh.attributes.uv.data[2 * i + 1] * (BONES - 1),
  )
  const spline = (t) =>
    [(1 - t) ** 3, 3 * t ** 3 - 6 * t * t + 4, -3 * t ** 3 + 3 * t * t + 3 * t + 1, t ** 3].map(
      (weight) => weight / 6,
    )
  const attributes = {
    ...mesh.attributes,
    joints: {
      data: Uint8Array.from(
        along.flatMap((at) => range(4).map((i) => Math.min(Math.max(Math.floor(at) + i - 1, 0), BONES - 1))),
      ),
      size: 4,
    },
    weights: floats(
      4,
      along.map((at) => spline(at % 1)),
    ),
  }

  function pose(arm, time) {
    const step = LENGTH / (BONES - 1)
    let joint = multiply(
      place({ turn: [0, arm * 30, 0] }),
      place({ at: [0, 0, 0.6], turn: [arm % 2 ? 70 : 35, 0, 0] }),
    )
    return range(BONES).flatMap((bone) => {
      const matrix = multiply(joint, place({ at: [0, -bone * step, 0] }))
      joint = multiply(
        joint,
        place({
          at: [0, step, 0],
          turn: [
            (3 + 0.7 * bone) * Math.sin(time + arm * 2.1 + bone * 0.33),
            0,
            7 * Math.cos(time + arm + bone * 0.25),
          ],
        }),
      )
      return matrix
    })
  }

  const vertex = `${ES3}
in vec3 position;
in vec3 normal;
in vec2 uv;
in uvec4 joints;
in vec4 weights;
uniform mat4 bones[${BONES}];
uniform mat4 viewProjection;
out vec3 vPosition, vNormal;
out float vAlong;

void main() {
  mat4 skin = weights.x * bones[joints.x] + weights.y * bones[joints.y] + weights.z * bones[joints.z] + weights.w * bones[joints.w];
  vec4 world = skin * vec4(position, 1.0);
  vPosition = world.xyz;
  vNormal = mat3(skin) * normal;
  vAlong = uv.y;
  gl_Position = viewProjection * world;
}`
  const fragment = `${ES3}
in vec3 vPosition, vNormal;
in float vAlong;
uniform vec3 eye, tint;
out vec4 fragColor;

void main() {
  vec3 n = normalize(vNormal);
  float wrapped = 0.5 + 0.5 * dot(n, vec3(0.36, 0.8, 0.48));
  float rim = 1.0 - abs(dot(n, normalize(eye - vPosition)));
  vec3 skin = mix(vec3(0.35, 0.1, 0.4), tint, smoothstep(0.0, 0.6, vAlong));
  fragColor = vec4(skin * (0.15 + wrapped * wrapped) + vec3(0.2, 0.45, 0.55) * rim * rim * rim, 1.0);
}`
  const eye = [0, 3.6, 4.8]
  const viewProjection = camera({ eye, target: [0, 1.4, 0] })
  const draws = range(12).map((arm) => ({
    vertex,
    fragment,
    ...mesh,
    attributes,
    depthTest: 'less',
    cull: 'back',
    uniforms: {
      viewProjection,
      eye,
      tint: rainbow(0.95 + (arm % 4) * 0.05),
      bones: moving((frame) => pose(arm, frame * 0.012)),
    },
  }))
  return {
    name: 'meshes/skinning',
    width: 1280,
    height: 720,
    passes: [{ clear: { color: [0.02, 0.08, 0.14, 1], depth: 1 }, draws }],
  }
}
