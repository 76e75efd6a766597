// Instanced geometry into two colour targets and a depth texture, then twelve lights from a uniform block.
export default ({
  camera,
  filter,
  floats,
  mat4,
  plane,
  rainbow,
  random,
  range,
  sphere,
  torus,
  NEAREST,
  ES3,
}) => {
  const [width, height, LIGHTS] = [1280, 720, 12]
  const next = random(8)
  const eye = [0, 4.5, 7.5]
  const viewProjection = camera({ eye, near: 2, far: 30 })

  const geometry = {
    vertex: `${ES3}
in vec3 position;
in vec3 normal;
in vec4 placement; // centre, scale
in vec4 material; // albedo, gloss
uniform mat4 viewProjection;
out vec3 vNormal;
flat out vec4 vMaterial;

void main() {
  vNormal = normal;
  vMaterial = material;
  gl_Position = viewProjection * vec4(placement.xyz + placement.w * position, 1.0);
}`,
    fragment: `${ES3}
in vec3 vNormal;
flat in vec4 vMaterial;
layout(location = 0) out vec4 outMaterial;
layout(location = 1) out vec4 outNormal;

void main() {
  outMaterial = vMaterial;
  outNormal = vec4(normalize(vNormal), 0.0);
}`,
  }
  const lighting = `${ES3}
precision highp sampler2D;
#define LIGHTS ${LIGHTS}

struct Light {
  vec3 position;
  float reach;
  vec3 color;
};

layout(std140) uniform Frame {
  mat4 inverseViewProjection;
  vec3 eye;
  Light lights[LIGHTS];
};

in vec2 vUv;
uniform sampler2D materials, normals, depths;
uniform vec3 drift;
out vec4 fragColor;

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  vec4 material = texelFetch(materials, pixel, 0);
  vec3 n = texelFetch(normals, pixel, 0).xyz;
  vec4 unprojected = inverseViewProjection * vec4(2.0 * vec3(vUv, texelFetch(depths, pixel, 0).r) - 1.0, 1.0);
  vec3 p = unprojected.xyz / unprojected.w;
  vec3 v = normalize(eye - p);

  vec3 color = material.rgb * 0.02 * (1.2 + n.y);
  for (int i = 0; i < LIGHTS; i++) {
    vec3 toLight = lights[i].position + drift - p;
    float d = length(toLight);
    if (d > lights[i].reach) continue;
    vec3 l = toLight / d;
    float falloff = 1.0 - d / lights[i].reach;
    float specular = material.a * pow(max(dot(n, normalize(l + v)), 0.0), 40.0);
    color += lights[i].color * falloff * falloff * max(dot(n, l), 0.0) * (material.rgb + 2.0 * specular);
  }
  fragColor = vec4(sqrt(color / (1.0 + 0.5 * color)), 1.0);
}`

  const instances = (mesh, placements) => ({
    ...geometry,
    ...mesh,
    instances: placements.length,
    uniforms: { viewProjection },
    depthTest: 'less',
    cull: 'back',
    attributes: {
      ...mesh.attributes,
      placement: floats(4, placements, 1),
      material: floats(
        4,
        placements.map(() => [next(0.5, 0.8), 0.6, next(0.5, 0.8), next(0.3, 1)]),
        1,
      ),
    },
  })
  const grid = (parity, y, scale) =>
    range(45)
      .filter((i) => i % 2 === parity)
      .map((i) => [((i % 9) - 4) * 1.6, y, (Math.floor(i / 9) - 2.3) * 1.6, scale])
  const lights = range(LIGHTS).flatMap((i) => [
    ((i % 4) - 1.5) * 3.4,
    next(1.1, 1.7),
    (Math.floor(i / 4) - 1.2) * 3,
    4.2,
    ...rainbow(i * 0.29).map((c) => 2.6 * c * c),
    0,
  ])
  const shade = filter(lighting, {
    materials: { texture: 'materials' },
    normals: { texture: 'normals' },
    depths: { texture: 'depths' },
    drift: { value: [-0.3, 0, 0], perFrame: [0.04, 0, 0.02] },
  })
  shade.draws[0].uniformBlocks = {
    Frame: Float32Array.from([...mat4.invert([], viewProjection), ...eye, 0, ...lights]),
  }
  const target = (format) => ({ width, height, format, ...NEAREST })
  return {
    name: 'meshes/deferred',
    width,
    height,
    textures: { materials: target('rgba8'), normals: target('rgba16f'), depths: target('depth32f') },
    passes: [
      {
        color: ['materials', 'normals'],
        depth: 'depths',
        clear: { color: [0, 0, 0, 0], depth: 1 },
        draws: [
          instances(sphere(24, 12), grid(0, 0.5, 0.5)),
          instances(torus(24, 12), grid(1, 0.17, 0.45)),
          instances(plane(), [[0, 0, 0, 18]]),
        ],
      },
      shade,
    ],
  }
}
