#version 300 es
precision highp float;

uniform sampler2D pattern;
uniform highp sampler2DShadow shadow;
uniform vec3 eye, toLamp;
uniform float gloss;    // 0 to 2 = 1
uniform float softness; // 0 to 6 = 1.5
uniform vec3 lampTint;  // = #fff0d8
uniform vec3 skyTint;   // = #6f86c4
in vec3 place, facing, fromLamp;
in vec2 spot;
out vec4 color;

float lit() {
  vec2 step = softness / vec2(textureSize(shadow, 0));
  float sum = 0.;
  for (int i = 0; i < 4; i++) {
    float angle = float(i) * 1.571 + .5;
    sum += texture(shadow, fromLamp + vec3(step * vec2(cos(angle), sin(angle)), -.002));
  }
  return sum / 4.;
}

void main() {
  // Its alpha says how glossy the surface is.
  vec4 surface = texture(pattern, spot);
  vec3 n = normalize(facing), toEye = normalize(eye - place);
  vec3 lamplight = lampTint * lampTint * 1.5 * lit() * max(dot(n, toLamp), 0.);
  vec3 sky = skyTint * skyTint * (.75 + .35 * n.y);

  float shine = 2.5 * pow(max(dot(n, normalize(toLamp + toEye)), 0.), 70.);
  float rim = pow(1. - abs(dot(n, toEye)), 3.);
  vec3 c = surface.rgb * surface.rgb * (lamplight + sky);
  c += gloss * surface.a * (lamplight * shine + sky * rim);
  c = sqrt(1. - exp(-1.3 * c));
  color = vec4(mix(c, vec3(.055, .06, .1), smoothstep(1.8, 6., length(place.xz))), 1);
}
