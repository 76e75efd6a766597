// A model viewer: physically based shading with a texture and a cube map, a sky drawn last, and 4x multisampling.
export default ({
  camera,
  clock,
  fullscreen,
  lathe,
  paintCube,
  place,
  rainbow,
  smoothstep,
  sphere,
  tiles,
  torus,
  ES3,
}) => {
  const eye = [0, 1.2, 6]
  const vertex = `${ES3}
in vec3 position, normal;
in vec2 uv;
uniform mat4 model, viewProjection;
out vec3 vPosition, vNormal;
out vec2 vUv;

void main() {
  vPosition = vec3(model * vec4(position, 1.0));
  vNormal = transpose(inverse(mat3(model))) * normal;
  vUv = uv;
  gl_Position = viewProjection * vec4(vPosition, 1.0);
}`
  const fragment = `${ES3}
in vec3 vPosition, vNormal;
in vec2 vUv;
uniform sampler2D glaze;
uniform samplerCube studio;
uniform vec3 eye, tint;
uniform float roughness, metalness, time;
out vec4 fragColor;

vec3 aces(vec3 x) {
  return clamp(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 0.0, 1.0);
}

void main() {
  vec4 texel = texture(glaze, vUv);
  vec3 albedo = tint * texel.rgb, f0 = mix(vec3(0.04), albedo, metalness);
  vec3 n = normalize(vNormal + 0.15 * (texel.rgb - 0.5)), v = normalize(eye - vPosition);
  vec3 l = normalize(vec3(cos(time), 1.0, sin(time))), h = normalize(l + v);
  float nl = max(dot(n, l), 0.0), nv = max(dot(n, v), 1e-3), nh = max(dot(n, h), 0.0), a2 = pow(roughness, 4.0);
  float distribution = a2 / (3.14159 * pow(nh * nh * (a2 - 1.0) + 1.0, 2.0));
  float visibility = 0.5 / (nl * sqrt(a2 + (1.0 - a2) * nv * nv) + nv * sqrt(a2 + (1.0 - a2) * nl * nl));
  vec3 fresnel = f0 + (1.0 - f0) * pow(1.0 - min(dot(v, h), 1.0), 5.0), diffuse = albedo * (1.0 - metalness);
  vec3 color = 2.0 * nl * (diffuse / 3.14159 + fresnel * distribution * visibility);
  color += diffuse * textureLod(studio, n, 5.0).rgb + f0 * textureLod(studio, reflect(-v, n), 6.0 * roughness).rgb;
  fragColor = vec4(pow(aces(color), vec3(1.0 / 2.2)), 1.0);
}`
  const backdrop = fullscreen(
    `${ES3}
in vec2 vUv;
uniform samplerCube studio;
out vec4 fragColor;

void main() {
  fragColor = texture(studio, vec3((vUv - 0.5) * vec2(1.6, 0.9), -1.0));
}`,
    { studio: { texture: 'studio' } },
    { depthTest: 'lequal' },
  )
  const shared = {
    viewProjection: camera({ eye }),
    eye,
    time: clock(),
    glaze: { texture: 'glaze' },
    studio: { texture: 'studio' },
  }
  const draw = (mesh, at, hue, roughness, metalness) => ({
    vertex,
    fragment,
    ...mesh,
    depthTest: 'less',
    cull: 'back',
    uniforms: {
      ...shared,
      model: place({ at, turn: [25, 0, 10], scale: 1.1 }),
      tint: rainbow(hue),
      roughness: [roughness],
      metalness: [metalness],
    },
  })
  const vase = lathe(64, 48, (v) => [
    Math.sin(Math.PI * v) ** 0.5 * (0.7 + 0.25 * Math.sin(7 * v)),
    3 * v - 1.5,
  ])
  const light = ([x, y]) => [0.5, 0.55, 0.65].map((c) => c * (0.6 + 0.5 * y) + 0.4 * smoothstep(0.6, 0.8, x))
  return {
    name: 'meshes/product-shot',
    width: 1280,
    height: 720,
    samples: 4,
    textures: { glaze: tiles(512, 3), studio: paintCube(128, light, { minFilter: 'linear-mipmap-linear' }) },
    passes: [
      {
        clear: { color: [0, 0, 0, 1], depth: 1 },
        draws: [
          draw(vase, [0, 0, 0.5], 0.1, 0.4, 0),
          draw(sphere(48, 24), [-2.6, 0, 0], 0.4, 0.3, 1),
          draw(torus(64, 24), [2.6, 0, 0], 0.7, 0.55, 0.6),
          { ...backdrop, vertex: backdrop.vertex.replace('0.0, 1.0', '1.0, 1.0') },
        ],
      },
    ],
  }
}
