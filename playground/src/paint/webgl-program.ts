// Makes WebGL programs of the demos' shaders, with the stage that a demo leaves out.
import type { Reflection } from 'unplugin-softshade/runtime'
import type { ShaderFile } from '../gallery/demo.ts'

/** The attribute of the hidden vertex shader, and the triangle that it takes. */
export const CORNER = 'playgroundCorner'
export const COVER = new Float32Array([-1, -1, 3, -1, -1, 3])

/** As in `render`, a `vec2` input gets the position from 0 to 1, and any other is zero. */
function coverFor({ version, inputs }: Reflection): string {
  const [input, output] = version === '100' ? ['attribute', 'varying'] : ['in', 'out']
  const outputs = inputs.map(({ name, type, interpolation = '', array, size }) => {
    return `${interpolation} ${output} ${type} ${name}${array ? `[${size}]` : ''};`
  })
  const assignments = inputs
    .filter(({ array }) => !array)
    .map(({ name, type }) => `${name} = ${type === 'vec2' ? `${CORNER} * .5 + .5` : `${type}(0)`};`)
  return `#version ${version}
${input} vec2 ${CORNER};
${outputs.join('\n')}
void main() { ${assignments.join(' ')} gl_Position = vec4(${CORNER}, 0, 1); }`
}

/** WebGL wants `#version` on the very first line, where the editor lets comments come first. */
function sourceOf({ shader, text, source = text }: ShaderFile): string {
  return `#version ${shader.reflection.version}\n#line 1\n${source.replace(/^[ \t]*#[ \t]*version\b.*/m, '')}`
}

/** Without a vertex shader it covers the picture, and without a fragment shader it gives no colour. */
export function link(gl: WebGL2RenderingContext, vertex?: ShaderFile, fragment?: ShaderFile): WebGLProgram {
  const program = gl.createProgram()
  const texts = [
    vertex ? sourceOf(vertex) : coverFor(fragment!.shader.reflection),
    fragment ? sourceOf(fragment) : `#version ${vertex!.shader.reflection.version}\nvoid main() {}`,
  ]
  texts.forEach((text, i) => {
    const shader = gl.createShader(i ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER)!
    gl.shaderSource(shader, text)
    gl.compileShader(shader)
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS))
      throw new Error(`WebGL: ${gl.getShaderInfoLog(shader)}`)
    gl.attachShader(program, shader)
  })
  gl.linkProgram(program)
  if (!gl.getProgramParameter(program, gl.LINK_STATUS))
    throw new Error(`WebGL: ${gl.getProgramInfoLog(program)}`)
  return program
}
