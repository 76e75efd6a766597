// A fetch from a 3D look-up table that depends on a fetch from the image.
export default ({ effect, landscape, mix, paint, smoothstep, ES3 }) => {
  const size = 32
  const tealAndOrange = (u, v, layer) => {
    const rgb = [(u * size - 0.5) / (size - 1), (v * size - 0.5) / (size - 1), layer / (size - 1)]
    const luma = 0.3 * rgb[0] + 0.59 * rgb[1] + 0.11 * rgb[2]
    return rgb.map(
      (x, c) => mix(x, smoothstep(0, 1, x), 0.6) + mix([-0.08, 0.04, 0.1][c], [0.18, 0.02, -0.2][c], luma),
    )
  }
  return effect({
    name: 'images/colour-grade',
    tolerance: { level: 3, share: 0.001 },
    textures: {
      image: landscape(1280, 720, 1),
      table: paint(size, size, tealAndOrange, { kind: '3d', depth: size }),
    },
    fragment: `${ES3}
precision highp sampler3D;

in vec2 vUv;
uniform sampler2D image;
uniform sampler3D table;
uniform float time;
out vec4 fragColor;

vec3 lookUp(vec3 color) {
  vec3 size = vec3(textureSize(table, 0));
  return texture(table, (clamp(color, 0.0, 1.0) * (size - 1.0) + 0.5) / size).rgb;
}

float vignette(vec2 uv) {
  vec2 p = uv - 0.5;
  return 1.0 - 0.9 * dot(p, p);
}

void main() {
  float exposure = exp2(0.3 * sin(2.5 * time));
  fragColor = vec4(lookUp(exposure * texture(image, vUv).rgb) * vignette(vUv), 1.0);
}`,
  })
}
