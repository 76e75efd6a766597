// The everyday case: 5,000 lit triangles with trilinear mipmaps, over a floor that runs to the horizon.
export default ({ camera, clock, knot, place, plane, tiles, ES1 }) => {
  const eye = [0, 1, 5]
  const vertex = `${ES1}
attribute vec3 position;
attribute vec3 normal;
attribute vec2 uv;
uniform mat4 model, viewProjection;
uniform vec2 repeat;
uniform float angle;
varying vec3 vPosition, vNormal;
varying vec2 vUv;

void main() {
  float c = cos(angle), s = sin(angle);
  mat4 world = model * mat4(c, 0.0, -s, 0.0, 0.0, 1.0, 0.0, 0.0, s, 0.0, c, 0.0, 0.0, 0.0, 0.0, 1.0);
  vPosition = (world * vec4(position, 1.0)).xyz;
  vNormal = (world * vec4(normal, 0.0)).xyz;
  vUv = uv * repeat;
  gl_Position = viewProjection * vec4(vPosition, 1.0);
}`
  const fragment = `${ES1}
struct Light {
  vec3 position;
  vec3 color;
};

uniform Light lights[2];
uniform sampler2D albedoMap;
uniform vec3 eye, haze;
varying vec3 vPosition, vNormal;
varying vec2 vUv;

vec3 blinnPhong(Light light, vec3 n, vec3 v, vec4 surface) {
  vec3 l = normalize(light.position - vPosition);
  float specular = pow(max(dot(n, normalize(l + v)), 0.0), 60.0);
  return light.color * max(dot(n, l), 0.0) * (surface.rgb + surface.a * specular);
}

void main() {
  vec4 surface = texture2D(albedoMap, vUv);
  vec3 n = normalize(vNormal), v = normalize(eye - vPosition);
  vec3 color = 0.2 * surface.rgb;
  for (int i = 0; i < 2; i++) color += blinnPhong(lights[i], n, v, surface);
  gl_FragColor = vec4(mix(color, haze, smoothstep(5.0, 20.0, distance(eye, vPosition))), 1.0);
}`
  const haze = [0.1, 0.12, 0.2]
  const shared = {
    viewProjection: camera({ eye }),
    eye,
    haze,
    'lights[0].position': [4, 6, 5],
    'lights[0].color': [0.95, 0.88, 0.75],
    'lights[1].position': [-6, 1, 2],
    'lights[1].color': [0.2, 0.3, 0.5],
  }
  const draw = (mesh, uniforms) => ({
    vertex,
    fragment,
    ...mesh,
    uniforms: { ...shared, ...uniforms },
    depthTest: 'less',
    cull: 'back',
  })
  return {
    name: 'meshes/textured-knot',
    width: 1280,
    height: 720,
    textures: { glaze: tiles(512, 1), floor: tiles(512, 6) },
    passes: [
      {
        clear: { color: [...haze, 1], depth: 1 },
        draws: [
          draw(knot(160, 16), {
            model: place(),
            angle: clock(0.3, 0.02),
            repeat: [8, 1],
            albedoMap: { texture: 'glaze' },
          }),
          draw(plane(4), {
            model: place({ at: [0, -1.9, 0], scale: 24 }),
            angle: clock(0.5, 0.003),
            repeat: [5, 5],
            albedoMap: { texture: 'floor' },
          }),
        ],
      },
    ],
  }
}
