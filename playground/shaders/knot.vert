#version 300 es

uniform mat4 model, camera, lamp;
in vec3 position, normal;
in vec2 uv;
out vec3 place, facing, fromLamp;
out vec2 spot;

void main() {
  vec4 world = model * vec4(position, 1);
  place = world.xyz;
  facing = mat3(model) * normal;
  spot = uv;
  // The nudge along the normal keeps a surface out of its own shadow.
  fromLamp = (lamp * vec4(place + facing * .04, 1)).xyz * .5 + .5;
  gl_Position = camera * world;
}
