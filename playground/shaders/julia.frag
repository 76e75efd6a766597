#version 300 es
precision highp float;

uniform float time;
uniform vec2 resolution;
uniform int rounds;  // 10 to 400 = 160
uniform float zoom;  // 0.5 to 4 = 1.15
uniform float hue;   // 0 to 1 = 0.1
out vec4 color;

void main() {
  float pixel = 2. / (resolution.y * zoom);
  vec2 z = (gl_FragCoord.xy - .5 * resolution) * pixel;
  vec2 seed = vec2(-.765, .135) + .022 * vec2(cos(time * .3), sin(time * .23));

  // Along with z goes the square of its derivative, which tells how far the set is.
  float size = dot(z, z), stretch = 1.;
  int i = 0;
  for (; i < rounds && size < 256.; i++) {
    stretch *= 4. * size;
    z = vec2(z.x * z.x - z.y * z.y, 2. * z.x * z.y) + seed;
    size = dot(z, z);
  }

  vec3 c = vec3(1, .9, .7);
  if (i < rounds) {
    float away = .5 * sqrt(size / stretch) * log(size);
    float age = log2(max(float(i) + 4. - log2(log2(size)), 1.));
    vec3 ink = .5 + .5 * cos(age * .95 + 6.283 * hue + vec3(.2, 5.4, 4.3));
    c = mix(c, ink * ink * age * age * .022, pow(min(away / pixel, 1.), .35));
  }
  color = vec4(pow(c, vec3(.6)), 1);
}
