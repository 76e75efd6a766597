#version 300 es
precision highp float;

uniform float time;
uniform vec2 resolution;
uniform float sunHeight; // 0 to 0.4 = 0.17
uniform float clouds;    // 0 to 1 = 0.55
uniform float ripples;   // 0 to 2 = 0.8
uniform vec3 glow;       // = #ff8a4c
out vec4 color;

const float SHORE = -0.16;

float hash(vec2 p) {
  uvec2 q = uvec2(ivec2(p)) * uvec2(2654435761u, 2246822519u);
  uint h = (q.x ^ q.y ^ (q.x >> 15)) * 3266489917u;
  return float(int(h >> 8)) / 16777216.;
}

float noise(vec2 p) {
  vec2 i = floor(p), f = p - i;
  f = f * f * (3. - 2. * f);
  return mix(mix(hash(i), hash(i + vec2(1, 0)), f.x),
             mix(hash(i + vec2(0, 1)), hash(i + 1.), f.x), f.y);
}

// Straight slopes between random heights.
float ridge(float x, float seed) {
  float sum = 0., size = .5;
  for (int octave = 0; octave < 6; octave++) {
    float i = floor(x);
    sum += size * mix(hash(vec2(i, seed)), hash(vec2(i + 1., seed)), x - i);
    x = x * 2.13 + 7.3;
    size *= .48;
  }
  return sum;
}

// p.y is the height above the shore.
vec3 land(vec2 p) {
  float pixel = 1.5 / resolution.y;
  vec3 warm = glow * glow;
  float toSun = distance(p, vec2(.12, sunHeight + .05));
  vec3 haze = mix(vec3(.42, .13, .24), warm * 1.5 + .08, exp(-2.2 * toSun));
  vec3 c = mix(haze, vec3(.012, .025, .11), smoothstep(.08, .75, p.y));

  vec2 q = vec2(p.x, 2.2) / (p.y + .22) * 1.5 + vec2(time * .06, 0);
  float cloud = .55 * noise(q) + .28 * noise(q * 2.3 + 5.) + .17 * noise(q * 5.9);
  cloud = smoothstep(.85 - clouds * .6, 1.15 - clouds * .6, cloud);
  c = mix(c, vec3(.09, .04, .13) + warm * 2.4 * exp(-3.4 * toSun), cloud * .7);
  c += (warm + .25) * (6. * smoothstep(pixel, -pixel, toSun - .05) + exp(-13. * toSun));

  for (int i = 0; i < 5; i++) {
    float near = float(i) / 4.;
    float valley = .3 + 1.25 * abs(p.x - .12);
    float x = p.x * (4.2 - near * 1.2) + time * (.015 + near * .05);
    float top = mix(.11, -.025, near) + ridge(x, float(i)) * valley * mix(.3, .17, near);
    vec3 rock = mix(haze * vec3(.5, .42, .75), vec3(.006, .006, .025), pow(near, .55));
    rock = mix(rock, haze, .3 * (1. - near) * smoothstep(0., .16, top - p.y));
    c = mix(c, rock, smoothstep(pixel, -pixel, p.y - top));
  }
  return c + warm * .3 * exp(-7. * toSun);
}

void main() {
  vec2 p = (gl_FragCoord.xy - .5 * resolution) / resolution.y;
  float depth = max(SHORE - p.y, 0.);
  vec2 lake = vec2(p.x * 1.6, 5.) / (depth + .07);
  float wave = noise(lake + vec2(0, time)) + .5 * noise(lake * 2.7 - time) - .75;
  vec2 bend = wave * ripples * depth * vec2(.22, .4);

  vec3 c = land(vec2(p.x, abs(p.y - SHORE)) + bend);
  if (depth > 0.) c = c * (.72 - depth * 1.2) + vec3(.003, .006, .02);
  c *= 1. - .35 * dot(p, p);
  c = pow(1. - exp(-1.5 * c), vec3(1. / 2.2));
  color = vec4(c + (hash(gl_FragCoord.xy) - .5) / 255., 1);
}
