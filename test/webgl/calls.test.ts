import { describe, expect, test } from 'vitest'
import { collectWarnings, compileShader, cover, open, pixelAt, useFragment } from './kit.ts'

const warnings = collectWarnings()

const [RED, GREEN, BLACK] = [
  [255, 0, 0, 255],
  [0, 255, 0, 255],
  [0, 0, 0, 255],
]

const times = (count, textOf) => Array.from({ length: count }, (_, i) => textOf(i)).join('')

function define(gl, level, width, ...texels) {
  gl.texImage2D(
    gl.TEXTURE_2D,
    level,
    gl.RGBA,
    width,
    1,
    0,
    gl.RGBA,
    gl.UNSIGNED_BYTE,
    Uint8Array.from(texels.flat()),
  )
}

test("a call that breaks a rule changes nothing, and gives GL's error and the reason", () => {
  const gl = open()
  gl.depthFunc(gl.RGBA)
  gl.bindBuffer(gl.ARRAY_BUFFER, open().createBuffer())
  expect([gl.getError(), gl.getError(), gl.getError()]).toEqual([gl.INVALID_ENUM, gl.INVALID_OPERATION, 0])
  expect(gl.getParameter(gl.DEPTH_FUNC)).toBe(gl.LESS)
  expect(warnings()[1]).toBe(
    'WebGL: INVALID_OPERATION: bindBuffer: the object does not belong to this context',
  )
  expect(() => gl.bindBuffer(gl.ARRAY_BUFFER, gl.createTexture())).toThrow(TypeError)
  expect(() => gl.clear()).toThrow(TypeError)
})

describe('a shader', () => {
  const logOf = (gl, source) =>
    gl.getShaderInfoLog(compileShader(gl, gl.FRAGMENT_SHADER, `precision highp float;\n${source}`))

  test("has the compiler's diagnostics in its log", () => {
    expect(logOf(open(), 'void main() { gl_FragColor = vec4(smoothstpe(0., 1., .5)); }')).toMatch(
      /^ERROR: 0:2: .*did you mean `smoothstep`\?\n +2 \| void main/,
    )
  })

  test('fails on what only WebGL refuses', () => {
    expect(logOf(open('webgl'), 'void main() { while (true) {} }')).toMatch(/^ERROR: 0:2: WebGL refuses/)
  })

  test.each([
    ['webgl', 256],
    ['webgl2', 1024],
  ])('of %s has macro names of up to %i characters', (name, length) => {
    const logFor = (count) => logOf(open(name), `#define ${'a'.repeat(count)} 1\nvoid main() {}`)
    expect(logFor(length)).not.toContain('ERROR')
    expect(logFor(length + 1)).toContain(`more than ${length} characters`)
  })

  test('has up to four levels of structs, also in a type that no variable has', () => {
    const source = (levels) =>
      `struct S0 { float a; }; ${times(levels - 1, (i) => `struct S${i + 1} { S${i} a; };`)} void main() {}`
    expect(logOf(open(), source(4))).not.toContain('ERROR')
    expect(logOf(open(), source(5))).toContain('more than 4 levels of structs')
  })

  test('fails if its calls alone would keep a draw from ending', () => {
    const source = (levels) =>
      `void f0() {} ${times(levels, (i) => `void f${i + 1}() { f${i}(); f${i}(); }`)} void main() { f${levels}(); }`
    expect(logOf(open(), source(19))).not.toContain('ERROR')
    expect(logOf(open(), source(20))).toContain('`main` leads to more than 1048576 calls')
  })

  test('of GLSL ES 1.00 sees as many draw buffers as its context has', () => {
    const sees = (gl, count) =>
      !logOf(gl, `float a[gl_MaxDrawBuffers == ${count} ? 1 : 0]; void main() {}`).includes('ERROR')
    const gl = open('webgl2')
    expect([sees(open('webgl'), 1), sees(gl, gl.getParameter(gl.MAX_DRAW_BUFFERS))]).toEqual([true, true])
  })

  test('has an extension only once its context has', () => {
    const gl = open('webgl')
    const source = '#extension GL_EXT_frag_depth : require\nvoid main() { gl_FragDepthEXT = 1.; }'
    expect(logOf(gl, source)).toContain('is not enabled in the WebGL context')
    gl.getExtension('EXT_frag_depth')
    expect(logOf(gl, source)).not.toContain('ERROR')
  })
})

test('one draw can sample a texture with two wraps', () => {
  const gl = open()
  const program = useFragment(
    gl,
    'uniform sampler2D a, b; void main() { vec2 p = vec2(0, .5); o = vec4(texture(a, p).rg, texture(b, p).rg); }',
  )
  const texture = gl.createTexture()
  for (const [unit, wrap] of [gl.REPEAT, gl.CLAMP_TO_EDGE].entries()) {
    const sampler = gl.createSampler()
    gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, gl.LINEAR)
    gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_S, wrap)
    gl.bindSampler(unit, sampler)
    gl.activeTexture(gl.TEXTURE0 + unit)
    gl.bindTexture(gl.TEXTURE_2D, texture)
  }
  define(gl, 0, 2, [200, 0, 0, 0], [0, 100, 0, 0])
  gl.uniform1i(gl.getUniformLocation(program, 'b'), 1)
  cover(gl)
  expect(pixelAt(gl)).toEqual([100, 50, 200, 0])
})

test('a texture is black until its levels fit together, in whatever order they come', () => {
  const gl = open()
  useFragment(gl, 'uniform sampler2D t; void main() { o = textureLod(t, vec2(.5), floor(gl_FragCoord.x)); }')
  const drawn = () => (cover(gl), [pixelAt(gl, 0), pixelAt(gl, 1)])
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture())
  define(gl, 1, 1, GREEN)
  define(gl, 0, 4, RED, RED, RED, RED)
  expect(drawn()).toEqual([BLACK, BLACK])
  define(gl, 0, 2, RED, RED)
  expect(drawn()).toEqual([RED, GREEN])
  gl.generateMipmap(gl.TEXTURE_2D)
  expect(drawn()).toEqual([RED, RED])
})

test('each draw sees the uniform buffer as it was then', () => {
  const gl = open()
  useFragment(gl, 'uniform Tint { vec4 tint; }; void main() { o = tint; }')
  gl.bindBufferBase(gl.UNIFORM_BUFFER, 0, gl.createBuffer())
  for (const x of [0, 1]) {
    gl.bufferData(gl.UNIFORM_BUFFER, Float32Array.of(1 - x, x, 0, 1), gl.DYNAMIC_DRAW)
    gl.viewport(x, 0, 1, 1)
    cover(gl)
  }
  expect([pixelAt(gl, 0), pixelAt(gl, 1)]).toEqual([RED, GREEN])
})

test('a clear minds the masks of colour and stencil', () => {
  const gl = open('webgl2', { stencil: true })
  gl.colorMask(false, true, false, true)
  gl.stencilMask(0x0f)
  gl.clearColor(1, 1, 1, 1)
  gl.clearStencil(0xff)
  gl.clear(gl.COLOR_BUFFER_BIT | gl.STENCIL_BUFFER_BIT)
  expect(pixelAt(gl)).toEqual(GREEN)
  gl.colorMask(true, true, true, true)
  gl.enable(gl.STENCIL_TEST)
  gl.stencilFunc(gl.EQUAL, 0x0f, 0xff)
  useFragment(gl, 'void main() { o = vec4(1, 0, 0, 1); }')
  cover(gl)
  expect(pixelAt(gl)).toEqual(RED)
})

test('a blit stretches, mirrors and filters', () => {
  const gl = open('webgl2', { side: 4 })
  const texture = gl.createTexture()
  gl.bindTexture(gl.TEXTURE_2D, texture)
  define(gl, 0, 2, [200, 0, 0, 255], BLACK)
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, gl.createFramebuffer())
  gl.framebufferTexture2D(gl.READ_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0)
  gl.blitFramebuffer(0, 0, 2, 1, 4, 0, 0, 4, gl.COLOR_BUFFER_BIT, gl.LINEAR)
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null)
  expect([0, 1, 2, 3].map((x) => pixelAt(gl, x, 3)[0])).toEqual([0, 50, 150, 200])
})

test.each([
  ['RGBA16F', 'RGBA', 'HALF_FLOAT', Uint16Array.of(0x3c00, 0x8001, 0x7c00, 0x3555)],
  ['RG32F', 'RG', 'FLOAT', Float32Array.of(-0.1, 3)],
  ['R8', 'RED', 'UNSIGNED_BYTE', Uint8Array.of(77)],
  ['RG16I', 'RG_INTEGER', 'SHORT', Int16Array.of(-2, 300)],
  ['RGB565', 'RGB', 'UNSIGNED_SHORT_5_6_5', Uint16Array.of(0xabcd)],
  ['RGB10_A2', 'RGBA', 'UNSIGNED_INT_2_10_10_10_REV', Uint32Array.of(0xdeadbeef)],
])('%s can be read as it is stored', (internalFormat, format, type, texel) => {
  const gl = open()
  const [texture, read] = [gl.createTexture(), texel.map(() => 0)]
  gl.getExtension('EXT_color_buffer_float')
  gl.bindTexture(gl.TEXTURE_2D, texture)
  gl.texImage2D(gl.TEXTURE_2D, 0, gl[internalFormat], 1, 1, 0, gl[format], gl[type], texel)
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer())
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0)
  gl.readPixels(0, 0, 1, 1, gl[format], gl[type], read)
  expect([gl.getParameter(gl.IMPLEMENTATION_COLOR_READ_TYPE), read]).toEqual([gl[type], texel])
})

test('a format that no read buffer has is no valid format to read in', () => {
  const gl = open()
  const errorOf = (format) => {
    gl.readPixels(0, 0, 1, 1, format, gl.UNSIGNED_BYTE, new Uint8Array(4))
    return gl.getError()
  }
  expect([gl.LUMINANCE, gl.LUMINANCE_ALPHA, gl.RG].map(errorOf)).toEqual([
    gl.INVALID_ENUM,
    gl.INVALID_ENUM,
    gl.INVALID_OPERATION,
  ])
})

test('in WebGL 1, an image that is copied from fewer bits takes bytes', () => {
  const gl = open('webgl')
  const [renderbuffer, texture] = [gl.createRenderbuffer(), gl.createTexture()]
  gl.bindRenderbuffer(gl.RENDERBUFFER, renderbuffer)
  gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGBA4, 1, 1)
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer())
  gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, renderbuffer)
  gl.bindTexture(gl.TEXTURE_2D, texture)
  gl.copyTexImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 0, 0, 1, 1, 0)
  gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, Uint8Array.of(1, 2, 3, 4))
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0)
  expect(pixelAt(gl)).toEqual([1, 2, 3, 4])
})

test('a deleted program draws on while it is in use, and cannot be put to use again', () => {
  const gl = open()
  const program = useFragment(gl, 'void main() { o = vec4(1, 0, 0, 1); }')
  gl.deleteProgram(program)
  gl.useProgram(program)
  expect(gl.getError()).toBe(gl.INVALID_OPERATION)
  cover(gl)
  expect(pixelAt(gl)).toEqual(RED)
})

test('a lost context gives a fence that can be waited for', () => {
  const gl = open()
  gl.getExtension('WEBGL_lose_context').loseContext()
  expect(gl.clientWaitSync(gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0), 0, 0)).toBe(gl.WAIT_FAILED)
})

test('the name of a block is checked even if the program has no blocks', () => {
  const gl = open()
  gl.getUniformBlockIndex(useFragment(gl, 'void main() { o = vec4(1); }'), 'a$')
  expect(gl.getError()).toBe(gl.INVALID_VALUE)
})
