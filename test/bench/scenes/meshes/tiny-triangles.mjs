// 204,800 triangles of a few pixels each: vertex shading and triangle setup dominate.
export default ({ camera, clock, fbm, plane, ES3 }) => {
  const vertex = `${ES3}
in vec3 position;
in vec3 normal;
uniform mat4 viewProjection;
uniform float angle;
out vec3 vColor;

vec3 ground(float height, float slope) {
  vec3 color = mix(vec3(0.8, 0.72, 0.5), vec3(0.2, 0.5, 0.18), smoothstep(0.0, 0.025, height));
  color = mix(color, vec3(0.48, 0.4, 0.35), smoothstep(0.15, 0.4, slope));
  color = mix(color, vec3(1.0), smoothstep(0.17, 0.22, height));
  return mix(vec3(0.08, 0.32, 0.55), color, smoothstep(0.0, 0.004, height));
}

void main() {
  float c = cos(angle), s = sin(angle);
  mat3 spin = mat3(c, 0, -s, 0, 1, 0, s, 0, c);
  float sun = max(dot(spin * normal, normalize(vec3(-0.6, 0.6, 0.3))), 0.0);
  vColor = ground(position.y, 1.0 - normal.y) * (vec3(0.28, 0.32, 0.42) + vec3(1.0, 0.9, 0.75) * sun);
  gl_Position = viewProjection * vec4(spin * position, 1.0);
}`
  const fragment = `${ES3}
in vec3 vColor;
out vec4 fragColor;

void main() {
  fragColor = vec4(vColor, 1.0);
}`
  const island = (u, v) =>
    Math.max(0.6 * fbm(u * 6, v * 6, 4, 6) - 0.13 - 0.75 * ((u - 0.5) ** 2 + (v - 0.5) ** 2), 0)
  const uniforms = {
    viewProjection: camera({ eye: [0, 1.3, 1.65], target: [0, -0.1, 0.1], near: 0.3, far: 6 }),
    angle: clock(0.3, 0.01),
  }
  return {
    name: 'meshes/tiny-triangles',
    width: 1280,
    height: 720,
    passes: [
      {
        clear: { color: [0.07, 0.09, 0.14, 1], depth: 1 },
        draws: [{ vertex, fragment, ...plane(320, island), uniforms, depthTest: 'less', cull: 'back' }],
      },
    ],
  }
}
