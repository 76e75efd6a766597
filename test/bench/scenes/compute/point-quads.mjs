// 20,000 points, which a geometry shader expands into turning, blended quads.
export default ({ ES32, clock, floats, random, range }) => {
  const next = random(3)
  const count = 20_000
  const draw = {
    primitive: 'points',
    count,
    attributes: {
      star: floats(
        3,
        range(count).flatMap(() => [next(0.05, 1), next(0, 6.283), next(2, 6)]),
      ),
    },
    uniforms: { time: clock(), pixel: [2 / 1280, 2 / 720] },
    blend: { src: 'one', dst: 'one-minus-src-alpha' },
    vertex: `${ES32}
in vec3 star;
uniform float time;
out vec2 axis;
out vec3 tint;

void main() {
  float angle = star.y + .2 * time / star.x;
  vec2 direction = vec2(cos(angle), sin(angle));
  axis = star.z * direction;
  tint = .6 + .4 * cos(5. * star.x + vec3(0, 2, 4));
  gl_Position = vec4(star.x * direction, 0, 1);
}`,
    geometry: `${ES32}
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
uniform vec2 pixel;
in vec2 axis[];
in vec3 tint[];
out vec2 corner;
out vec3 glow;

void main() {
  for (int i = 0; i < 4; i++) {
    corner = vec2(i & 1, i >> 1) * 2. - 1.;
    glow = tint[0];
    gl_Position = gl_in[0].gl_Position + vec4(mat2(axis[0], -axis[0].y, axis[0].x) * corner * pixel, 0, 0);
    EmitVertex();
  }
}`,
    fragment: `${ES32}
in vec2 corner;
in vec3 glow;
out vec4 color;

void main() {
  color = vec4(glow, 1) * max(1. - dot(corner, corner), 0.);
}`,
  }
  return {
    name: 'compute/point-quads',
    width: 1280,
    height: 720,
    passes: [{ clear: { color: [0, 0, 0.05, 1] }, draws: [draw] }],
  }
}
