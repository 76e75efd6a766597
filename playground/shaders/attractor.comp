#version 310 es
layout(local_size_x = 64) in;

uniform float time;
uniform vec2 resolution;
uniform vec4 shape; // -3 to 3 = 1.4 -2.3 2.4 -2.1
uniform float drift; // 0 to 0.5 = 0.12

// For each pixel, how many slow, middling and fast points fell on it.
layout(std430, binding = 0) buffer Tally { uint hits[]; };

void main() {
  vec4 k = shape + drift * sin(time * vec4(.31, .23, .37, .19));
  vec2 p = fract(float(gl_GlobalInvocationID.x) * vec2(.7548777, .5698403)) * 2. - 1.;

  for (int i = 0; i < 80; i++) {
    // Peter de Jong's map. A few rounds bring any point to the attractor.
    vec2 next = sin(k.xz * p.yx) - cos(k.yw * p);
    int speed = clamp(int(distance(next, p) * .9 - .4 + fract(float(i) * .618)), 0, 2);
    p = next;
    ivec2 pixel = ivec2((p * vec2(.21, .23) + .5) * resolution);
    if (i >= 12 && pixel == clamp(pixel, ivec2(0), ivec2(resolution) - 1))
      atomicAdd(hits[(pixel.y * int(resolution.x) + pixel.x) * 3 + speed], 1u);
  }
}
