// A small, nearest-filtered game screen blown up onto a curved tube, with colour fringes, scanlines and a mask.
export default ({ effect, landscape, ES1, NEAREST }) =>
  effect({
    name: 'images/crt',
    textures: { screen: landscape(320, 180, 2, NEAREST) },
    fragment: `${ES1}
varying vec2 vUv;
uniform sampler2D screen;
uniform float time;

vec3 beam(vec2 uv) {
  vec2 fringe = 0.004 * (uv - 0.5);
  vec3 color = vec3(texture2D(screen, uv + fringe).r, texture2D(screen, uv).g, texture2D(screen, uv - fringe).b);
  return color * color;
}

void main() {
  vec2 p = 2.0 * vUv - 1.0;
  p *= 1.0 + p.yx * p.yx / vec2(14.0, 9.0);
  vec2 uv = 0.5 * p + 0.5;
  uv.x += 0.001 * sin(40.0 * uv.y + 6.0 * time);
  if (uv.x < 0.0 || uv.x > 1.0 || uv.y < 0.0 || uv.y > 1.0) {
    gl_FragColor = vec4(0.0, 0.0, 0.0, 1.0);
    return;
  }
  vec3 color = 0.75 * beam(uv) + 0.25 * beam(uv - vec2(1.0 / 320.0, 0.0));
  color *= 0.8 + 0.3 * sin(uv.y * 180.0 * 6.2832);
  float column = mod(vUv.x * 1280.0, 3.0);
  color *= column < 1.0 ? vec3(1.2, 0.8, 0.8) : column < 2.0 ? vec3(0.8, 1.2, 0.8) : vec3(0.8, 0.8, 1.2);
  color *= pow(16.0 * uv.x * uv.y * (1.0 - uv.x) * (1.0 - uv.y), 0.25);
  gl_FragColor = vec4(sqrt(color), 1.0);
}`,
  })
