#version 310 es
precision highp float;

uniform vec2 resolution;
uniform float exposure; // 0.2 to 4 = 1
uniform vec3 slow;      // = #ff7a2e
uniform vec3 middling;  // = #e83f9c
uniform vec3 fast;      // = #35b6ff
layout(std430, binding = 0) buffer Tally { uint hits[]; };
out vec4 color;

void main() {
  int at = (int(gl_FragCoord.y) * int(resolution.x) + int(gl_FragCoord.x)) * 3;
  vec3 counts = vec3(hits[at], hits[at + 1], hits[at + 2]);
  // Leaves the tally empty for the next frame.
  hits[at] = hits[at + 1] = hits[at + 2] = 0u;

  vec3 light = mat3(slow, middling, fast) * counts * exposure * .045;
  color = vec4(vec3(.02, .02, .05) + 1. - exp(-light), 1);
}
