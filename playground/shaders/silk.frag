#version 300 es
precision highp float;

uniform float time;
uniform vec2 resolution;
uniform float folds;  // 0.2 to 1 = 0.7
uniform float sheen;  // 0 to 2 = 1
uniform vec3 warp;    // = #3d5afe
uniform vec3 weft;    // = #ff4f81
out vec4 color;

// Each wave bends the plane that the next one runs over.
float cloth(vec2 p) {
  for (float i = 1.; i < 5.; i++)
    p += folds / i * sin(p.yx * (i * 1.15) + time * .35 + i * vec2(1.7, 4.1));
  return sin(p.x * 1.6 + p.y * 2.1);
}

void main() {
  vec2 p = (gl_FragCoord.xy - .5 * resolution) / resolution.y * 4.2;
  float height = cloth(p);
  vec2 slope = vec2(cloth(p + vec2(.004, 0)), cloth(p + vec2(0, .004))) - height;
  vec3 normal = normalize(vec3(-slope, .012));

  vec3 dye = mix(warp * warp, weft * weft, smoothstep(-.7, .7, normal.x - .4 * normal.y));
  float light = dot(normal, normalize(vec3(-.3, .6, .7))) * .5 + .5;
  float shine = pow(max(dot(normal, normalize(vec3(-.2, .45, 1))), 0.), 36.);
  vec3 c = dye * (light * light * 1.3 + .03) + (dye + .45) * shine * sheen;
  c *= smoothstep(-1.5, .9, height);
  color = vec4(sqrt(c), 1);
}
