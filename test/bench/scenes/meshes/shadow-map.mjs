// A depth-only pass from the sun, then 3x3 filtered comparisons against it.
export default ({
  box,
  camera,
  knot,
  lookAt,
  mat4,
  moving,
  multiply,
  place,
  plane,
  rainbow,
  range,
  sphere,
  TAU,
  ES3,
}) => {
  const sun = [4, 6, 3]
  const sunMatrix = multiply(mat4.ortho([], -6, 6, -6, 6, 1, 15), lookAt(sun))
  const [pillar, ball] = [box(), sphere(32, 16)]
  const casters = [
    {
      mesh: knot(128, 12),
      color: [0.9, 0.55, 0.15],
      model: moving((frame) => place({ at: [0, 1.6, 0], turn: [-35, 20 + frame, 0], scale: 0.9 })),
    },
    ...range(7).flatMap((i) => {
      const [x, z] = [3.3 * Math.sin((TAU * (i + 0.5)) / 7), 3.3 * Math.cos((TAU * (i + 0.5)) / 7)]
      return [
        {
          mesh: pillar,
          color: [0.75, 0.75, 0.78],
          model: place({ at: [x, 0.5, z], turn: [0, i * 51, 0], scale: [0.3, 0.5, 0.3] }),
        },
        {
          mesh: ball,
          color: rainbow(i / 7),
          model: moving((frame) => place({ at: [x, 1.45 + 0.015 * frame, z], scale: 0.4 })),
        },
      ]
    }),
  ]
  const floor = { mesh: plane(), color: [0.55, 0.58, 0.55], model: place({ scale: 20 }) }

  const depthOnly = {
    vertex: `${ES3}
in vec3 position;
uniform mat4 model, sunMatrix;

void main() {
  gl_Position = sunMatrix * (model * vec4(position, 1.0));
}`,
    fragment: `${ES3}void main() {}`,
  }
  const lit = {
    vertex: `${ES3}
in vec3 position;
in vec3 normal;
uniform mat4 model, viewProjection, sunMatrix;
out vec3 vNormal;
out vec3 vShadow;

void main() {
  vec4 world = model * vec4(position, 1.0);
  vNormal = normalize(transpose(inverse(mat3(model))) * normal);
  vShadow = (sunMatrix * (world + vec4(0.04 * vNormal, 0.0))).xyz * 0.5 + 0.5;
  gl_Position = viewProjection * world;
}`,
    fragment: `${ES3}
in vec3 vNormal;
in vec3 vShadow;
uniform highp sampler2DShadow shadowMap;
uniform vec3 color, sun;
out vec4 fragColor;

float sunlight(vec3 p) {
  if (any(greaterThan(abs(p - 0.5), vec3(0.49)))) return 1.0;
  vec2 texel = 1.0 / vec2(textureSize(shadowMap, 0));
  float sum = 0.0;
  for (int y = -1; y <= 1; y++) {
    for (int x = -1; x <= 1; x++) sum += textureLod(shadowMap, p + vec3(vec2(x, y) * texel, -0.001), 0.0);
  }
  return sum / 9.0;
}

void main() {
  vec3 n = normalize(vNormal);
  vec3 ambient = mix(vec3(0.1, 0.08, 0.06), vec3(0.14, 0.19, 0.3), 0.5 + 0.5 * n.y);
  vec3 direct = vec3(1.05, 0.95, 0.8) * max(dot(n, normalize(sun)), 0.0) * sunlight(vShadow);
  fragColor = vec4(sqrt(color * color * (ambient + direct) * 1.2), 1.0);
}`,
  }
  const viewProjection = camera({ eye: [0, 4.6, 7.4], target: [0, 0.5, 0] })
  const draw =
    (program, extra) =>
    ({ mesh, ...own }) => ({
      ...program,
      ...mesh,
      uniforms: { ...own, sunMatrix, ...extra },
      depthTest: 'less',
      cull: 'back',
    })
  return {
    name: 'meshes/shadow-map',
    width: 1280,
    height: 720,
    textures: { shadow: { width: 1024, height: 1024, format: 'depth32f', compare: 'lequal' } },
    passes: [
      { depth: 'shadow', clear: { depth: 1 }, draws: casters.map(draw(depthOnly)) },
      {
        clear: { color: [0.5, 0.62, 0.8, 1], depth: 1 },
        draws: [...casters, floor].map(draw(lit, { viewProjection, sun, shadowMap: { texture: 'shadow' } })),
      },
    ],
  }
}
