#version 300 es
precision highp float;

uniform float time;
uniform vec2 resolution;
uniform float melt;   // 0.05 to 1 = 0.7
uniform float film;   // 0 to 1 = 0.6
uniform int drops;    // 1 to 8 = 5
uniform bool shadows; // = true
out vec4 color;

const float FLOOR = -1.25;

float field(vec3 p) {
  float d = 9.;
  for (int i = 0; i < drops; i++) {
    float n = float(i);
    vec3 centre = sin(time * vec3(.5, .7, .4) + n * vec3(2.4, 4.1, 1.3));
    float drop = distance(p, centre * vec3(1.05, .5, .6)) - .62 + n * .04;
    float overlap = max(melt - abs(d - drop), 0.);
    d = min(d, drop) - overlap * overlap / (4. * melt);
  }
  return d;
}

// A dark studio with three lamps.
vec3 studio(vec3 ray) {
  vec3 c = mix(vec3(.03, .035, .07), vec3(.16, .2, .36), smoothstep(-.1, .9, ray.y));
  c += vec3(4, 3.7, 3.3) * smoothstep(.88, .93, dot(ray, normalize(vec3(-.5, .9, .45))));
  c += vec3(2.2, .35, .8) * smoothstep(.6, 1., ray.x);
  return c + vec3(.1, 1.1, 1.8) * smoothstep(.65, 1., -ray.x);
}

vec3 ground(vec3 from, vec3 ray, bool shaded) {
  if (ray.y > -.01) return studio(ray);
  vec3 p = from + ray * (FLOOR - from.y) / ray.y;
  float pool = exp(-.11 * dot(p.xz, p.xz)), light = 1.;
  if (shaded && pool > .2) {
    float t = .1;
    for (int i = 0; i < 10; i++) {
      float d = field(p + t * normalize(vec3(-.3, 1, .2)));
      light = min(light, .45 + 1.6 * d / t);
      t += clamp(d, .1, .4);
    }
  }
  return studio(ray) + vec3(.36, .38, .56) * pool * smoothstep(-.15, 1., light);
}

void main() {
  vec2 p = (gl_FragCoord.xy - .5 * resolution) / resolution.y;
  vec3 eye = vec3(0, .9, 5.4), ray = normalize(vec3(p.x, p.y - .34, -1.6));
  float pixel = 1. / resolution.y;

  // The nearest miss gives the outline its soft edge.
  float t = 3.4, nearest = 1., at = t;
  for (int i = 0; i < 48 && t < 7.; i++) {
    float d = field(eye + ray * t);
    if (d / t < nearest) { nearest = d / t; at = t; }
    if (d < .001) break;
    t += d;
  }

  vec3 c = ground(eye, ray, shadows);
  if (nearest < pixel) {
    vec3 hit = eye + ray * at;
    vec2 e = vec2(.004, 0);
    vec3 normal = normalize(vec3(field(hit + e.xyy), field(hit + e.yxy), field(hit + e.yyx)) - field(hit));
    float grazing = 1. + dot(normal, ray);
    vec3 tint = mix(vec3(.9), .6 + .5 * cos(grazing * 9. + vec3(0, 2.1, 4.2)), film);
    vec3 mirror = (ground(hit, reflect(ray, normal), false) + .05) * (tint + grazing * grazing);
    c = mix(c, mirror, smoothstep(pixel, pixel * .3, nearest));
  }
  color = vec4(pow(1. - exp(-1.4 * c), vec3(1. / 1.9)), 1);
}
