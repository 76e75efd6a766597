#version 300 es
precision highp float;
uniform float time;
in vec2 uv;
out vec4 color;

void main() {
  color = vec4(0.5 + 0.5 * cos(30.0 * distance(uv, vec2(0.5)) - time + vec3(0, 2, 4)), 1.0);
}
