// Which vertices a geometry shader is given: a column for each primitive, and a row for each of its vertices.
const INPUTS = {
  'line-loop': 'lines',
  'triangle-strip': 'triangles',
  'triangle-fan': 'triangles',
  'line-strip-adjacency': 'lines_adjacency',
  'triangle-strip-adjacency': 'triangles_adjacency',
}

export default ({ ES32 }) =>
  Object.entries(INPUTS).map(([primitive, input]) => ({
    name: `rules/geometry-${primitive}`,
    width: 16,
    height: 8,
    tolerance: { level: 0, share: 0 },
    passes: [
      {
        clear: { color: [0, 0, 0, 1] },
        draws: [
          {
            primitive,
            count: 14,
            vertex: `${ES32}flat out int id; void main() { id = gl_VertexID; }`,
            geometry: `${ES32}
layout(${input}) in;
layout(points, max_vertices = 6) out;
flat in int id[];
flat out int shown;

void main() {
  for (int i = 0; i < gl_in.length(); i++) {
    shown = id[i];
    gl_Position = vec4((vec2(gl_PrimitiveIDIn, i) + .5) / vec2(8, 4) - 1., 0, 1);
    EmitVertex();
  }
}`,
            fragment: `${ES32}flat in int shown; out vec4 color; void main() { color = vec4(float(shown + 1) / 15., 0, 0, 1); }`,
          },
        ],
      },
    ],
  }))
