#version 300 es
precision highp float;

uniform float time;
uniform vec2 resolution;
uniform sampler2D photo;
uniform float dots;  // 20 to 120 = 64
uniform float split; // 0 to 1 = 0.3
uniform vec3 warm;   // = #ff7058
uniform vec3 dark;   // = #232a66
out vec4 color;

const vec3 PAPER = vec3(1, .94, .8);

// One ink's dots, on a grid at its own angle. They grow as the
// photo's brightness falls from `none` to `full`.
float screen(float degrees, float none, float full) {
  float angle = radians(degrees + 3. * sin(time * .15));
  mat2 turn = mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
  float cell = resolution.y / dots;
  vec2 p = turn * (gl_FragCoord.xy - .5 * resolution) / cell;
  vec2 centre = floor(p) + .5;

  vec3 seen = textureLod(photo, centre * turn * cell / resolution + .5, 0.).rgb;
  float need = (dot(seen, vec3(.3, .6, .1)) - none) / (full - none);
  float radius = .72 * sqrt(clamp(need, 0., 1.)) * cell;
  return clamp(radius - distance(p, centre) * cell + .5, 0., min(radius, 1.));
}

void main() {
  vec3 c = mix(PAPER, warm, screen(15., .9, .5));
  c = mix(c, dark, screen(45., .52, .14));

  vec2 uv = gl_FragCoord.xy / resolution;
  float past = (uv.x - split) * resolution.x;
  if (past < 0.) c = textureLod(photo, uv, 0.).rgb;
  color = vec4(abs(past) < 1. ? PAPER : c, 1);
}
