// Terrain lifted by a vertex texture and clipped at the camera, under 3,000 cut-out trees from an array texture.
export default ({ camera, fbm, floats, moving, paint, plane, random, range, ES3, TRILINEAR }) => {
  const next = random(44)
  const common = `${ES3}
uniform sampler2D heights;
uniform mat4 viewProjection;
out vec3 vCoord;
out float vFog;

vec3 ground(vec2 p) {
  return vec3(40.0 * p.x, 7.0 * textureLod(heights, 0.5 * p + 0.5, 0.0).r, 40.0 * p.y);
}

void project(vec3 world) {
  gl_Position = viewProjection * vec4(world, 1.0);
  vFog = 1.0 - exp(-0.0005 * gl_Position.w * gl_Position.w);
}
`
  const header = `${ES3}
precision highp sampler2DArray;
in vec3 vCoord;
in float vFog;
uniform sampler2DArray atlas;
out vec4 fragColor;
const vec3 HAZE = vec3(0.7, 0.78, 0.85);
`
  const uniforms = {
    viewProjection: moving((frame) => camera({ eye: [1, 9, 30 - 0.05 * frame], target: [0, 2, 0], far: 90 })),
    heights: { texture: 'heights' },
    atlas: { texture: 'atlas' },
  }
  const terrain = {
    vertex: `${common}
in vec3 position;

void main() {
  vec3 world = ground(position.xz);
  vCoord = vec3(0.2 * world.xz, smoothstep(3.0, 4.5, world.y));
  project(world);
}`,
    fragment: `${header}
void main() {
  vec3 color = mix(texture(atlas, vec3(vCoord.xy, 0.0)).rgb, texture(atlas, vec3(0.6 * vCoord.xy, 1.0)).rgb, vCoord.z);
  fragColor = vec4(mix(color, HAZE, vFog), 1.0);
}`,
    ...plane(128),
    uniforms,
    depthTest: 'less',
    cull: 'back',
  }
  const trees = {
    vertex: `${common}
in vec2 corner;
in vec3 tree; // x, z, size

void main() {
  vCoord = vec3(corner, 2 + gl_InstanceID % 2);
  project(ground(tree.xy) + tree.z * vec3(0.6 * (corner.x - 0.5), corner.y, 0.0));
}`,
    fragment: `${header}
void main() {
  vec4 texel = texture(atlas, vCoord);
  if (texel.a < 0.5) discard;
  fragColor = vec4(mix(texel.rgb, HAZE, vFog), 1.0);
}`,
    primitive: 'triangle-strip',
    attributes: {
      corner: floats(2, [0, 0, 1, 0, 0, 1, 1, 1]),
      tree: floats(
        3,
        range(3000).map(() => [next(-1, 1), next(-1, 0.6), next(1, 2.4)]),
        1,
      ),
    },
    count: 4,
    instances: 3000,
    uniforms,
    depthTest: 'less',
  }
  const COLORS = [
    [0.35, 0.5, 0.2],
    [0.55, 0.5, 0.45],
    [0.1, 0.35, 0.15],
    [0.3, 0.4, 0.1],
  ]
  const atlas = paint(
    256,
    256,
    (u, v, layer) => [
      ...COLORS[layer].map((c) => c * (0.7 + 0.6 * fbm(u * 16, v * 16, layer, 3))),
      0.5 + 20 * (0.42 * (0.95 - v) * (1.1 - 0.4 * ((v * 6) % 1)) - Math.abs(u - 0.5)),
    ],
    { kind: '2d-array', depth: 4, ...TRILINEAR },
  )
  return {
    name: 'meshes/forest',
    width: 1280,
    height: 720,
    textures: { atlas, heights: paint(128, 128, (u, v) => [fbm(u * 5, v * 5, 2)], { format: 'r32f' }) },
    passes: [{ clear: { color: [0.7, 0.78, 0.85, 1], depth: 1 }, draws: [terrain, trees] }],
  }
}
