// Every method of the two contexts: the call behind it, and the types of its arguments.
import { blitFramebuffer } from '../calls/blit.ts'
import * as buffers from '../calls/buffers.ts'
import * as drawing from '../calls/drawing.ts'
import * as feedback from '../calls/feedback.ts'
import * as framebuffers from '../calls/framebuffers.ts'
import * as images from '../calls/images.ts'
import { getParameter } from '../calls/parameters.ts'
import * as programs from '../calls/programs.ts'
import * as queries from '../calls/queries.ts'
import { readPixels } from '../calls/reading.ts'
import * as renderbuffers from '../calls/renderbuffers.ts'
import * as settings from '../calls/settings.ts'
import * as textures from '../calls/textures.ts'
import * as uniforms from '../calls/uniforms.ts'
import * as vertices from '../calls/vertices.ts'
import { GL } from '../constants.ts'
import { isObject } from '../objects/object.ts'
import { getExtension, getSupportedExtensions } from './extensions.ts'
import type { Methods } from './methods.ts'

const SIZES = [1, 2, 3, 4]

/** `uniform1f` to `uniform4fv`, or those of another type. `range` is the arguments that pick a part of an array. */
function uniformMethods(suffix: string, type: string, range = ''): Methods {
  const methods: Methods = {}
  for (const size of SIZES) {
    const set = uniforms.uniformSetter(suffix[0], 1, size)
    methods[`uniform${size}${suffix}`] = [
      (gl, location, ...values) => set(gl, location, values),
      `UniformLocation? ${type}*${size}`,
    ]
    methods[`uniform${size}${suffix}v`] = [set, `UniformLocation? ${type}s ${range}`]
  }
  return methods
}

function matrixMethods(shapes: string[], range = ''): Methods {
  const methods: Methods = {}
  for (const shape of shapes) {
    const set = uniforms.uniformSetter('f', Number(shape[0]), Number(shape.at(-1)))
    methods[`uniformMatrix${shape}fv`] = [
      (gl, location, transposes, values, offset, length) =>
        set(gl, location, values, offset, length, transposes),
      `UniformLocation? bool floats ${range}`,
    ]
  }
  return methods
}

function currentValueMethods(
  name: string,
  type: string,
  ...args: Parameters<typeof vertices.currentValueSetter>
): Methods {
  const set = vertices.currentValueSetter(...args)
  return {
    [name]: [(gl, index, ...values) => set(gl, index, values), `uint ${type}*${args[1]}`],
    [`${name}v`]: [set, `uint ${type}s`],
  }
}

export const WEBGL1_METHODS: Methods = {
  getExtension: [getExtension, 'string'],
  getSupportedExtensions: [getSupportedExtensions, ''],
  getParameter: [getParameter, 'uint'],

  blendColor: [settings.blendColor, 'float*4'],
  blendEquation: [settings.blendEquationSeparate, 'uint'],
  blendEquationSeparate: [settings.blendEquationSeparate, 'uint*2'],
  blendFunc: [settings.blendFuncSeparate, 'uint*2'],
  blendFuncSeparate: [settings.blendFuncSeparate, 'uint*4'],
  clearColor: [settings.clearColor, 'float*4'],
  clearDepth: [settings.clearDepth, 'float'],
  clearStencil: [settings.clearStencil, 'int'],
  colorMask: [settings.colorMask, 'bool*4'],
  cullFace: [settings.cullFace, 'uint'],
  depthFunc: [settings.depthFunc, 'uint'],
  depthMask: [settings.depthMask, 'bool'],
  depthRange: [settings.depthRange, 'float*2'],
  disable: [settings.disable, 'uint'],
  enable: [settings.enable, 'uint'],
  frontFace: [settings.frontFace, 'uint'],
  hint: [settings.hint, 'uint*2'],
  isEnabled: [settings.isEnabled, 'uint'],
  lineWidth: [settings.lineWidth, 'float'],
  pixelStorei: [settings.pixelStorei, 'uint int'],
  polygonOffset: [settings.polygonOffset, 'float*2'],
  sampleCoverage: [settings.sampleCoverage, 'float bool'],
  scissor: [settings.scissor, 'int*4'],
  stencilFunc: [settings.stencilFunc, 'uint int uint'],
  stencilFuncSeparate: [settings.stencilFuncSeparate, 'uint*2 int uint'],
  stencilMask: [settings.stencilMask, 'uint'],
  stencilMaskSeparate: [settings.stencilMaskSeparate, 'uint*2'],
  stencilOp: [settings.stencilOp, 'uint*3'],
  stencilOpSeparate: [settings.stencilOpSeparate, 'uint*4'],
  viewport: [settings.viewport, 'int*4'],

  bindBuffer: [buffers.bindBuffer, 'uint Buffer?'],
  bufferData: [buffers.bufferData, 'uint bytesOrSize? uint'],
  bufferSubData: [buffers.bufferSubData, 'uint long bytes'],
  createBuffer: [buffers.createBuffer, ''],
  deleteBuffer: [buffers.deleteBuffer, 'Buffer?'],
  getBufferParameter: [buffers.getBufferParameter, 'uint*2'],
  isBuffer: [isObject, 'Buffer?'],

  disableVertexAttribArray: [vertices.disableVertexAttribArray, 'uint'],
  enableVertexAttribArray: [vertices.enableVertexAttribArray, 'uint'],
  getVertexAttrib: [vertices.getVertexAttrib, 'uint*2'],
  getVertexAttribOffset: [vertices.getVertexAttribOffset, 'uint*2', 0],
  vertexAttribPointer: [vertices.vertexAttribPointer, 'uint int uint bool int long'],
  ...Object.assign(
    {},
    ...SIZES.map((size) => currentValueMethods(`vertexAttrib${size}f`, 'float', Float32Array, size)),
  ),

  clear: [drawing.clear, 'uint'],
  drawArrays: [drawing.drawArrays, 'uint int*2'],
  drawElements: [drawing.drawElements, 'uint int uint long'],
  finish: [drawing.flush, ''],
  flush: [drawing.flush, ''],
  readPixels: [readPixels, 'int*4 uint*2 view?'],

  activeTexture: [textures.activeTexture, 'uint'],
  bindTexture: [textures.bindTexture, 'uint Texture?'],
  createTexture: [textures.createTexture, ''],
  deleteTexture: [textures.deleteTexture, 'Texture?'],
  getTexParameter: [textures.getTexParameter, 'uint*2'],
  isTexture: [isObject, 'Texture?'],
  texParameterf: [textures.texParameter, 'uint*2 float'],
  texParameteri: [textures.texParameter, 'uint*2 int'],

  compressedTexImage2D: [images.compressedTexImage, 'int*6 view'],
  compressedTexSubImage2D: [images.compressedTexImage, 'int*7 view'],
  copyTexImage2D: [images.copyTexImage2D, 'uint int uint int*5'],
  copyTexSubImage2D: [images.copyTexSubImage2D, 'uint int*7'],
  generateMipmap: [images.generateMipmap, 'uint'],
  texImage2D: [images.texImage2D, 'uint int*2 uint*2 source | uint int*5 uint*2 view?'],
  texSubImage2D: [images.texSubImage2D, 'uint int*3 uint*2 source | uint int*5 uint*2 view?'],

  bindRenderbuffer: [renderbuffers.bindRenderbuffer, 'uint Renderbuffer?'],
  createRenderbuffer: [renderbuffers.createRenderbuffer, ''],
  deleteRenderbuffer: [renderbuffers.deleteRenderbuffer, 'Renderbuffer?'],
  getRenderbufferParameter: [renderbuffers.getRenderbufferParameter, 'uint*2'],
  isRenderbuffer: [isObject, 'Renderbuffer?'],
  renderbufferStorage: [renderbuffers.renderbufferStorage, 'uint*2 int*2'],

  bindFramebuffer: [framebuffers.bindFramebuffer, 'uint Framebuffer?'],
  checkFramebufferStatus: [framebuffers.checkFramebufferStatus, 'uint', 0, GL.FRAMEBUFFER_UNSUPPORTED],
  createFramebuffer: [framebuffers.createFramebuffer, ''],
  deleteFramebuffer: [framebuffers.deleteFramebuffer, 'Framebuffer?'],
  framebufferRenderbuffer: [framebuffers.framebufferRenderbuffer, 'uint*3 Renderbuffer?'],
  framebufferTexture2D: [framebuffers.framebufferTexture2D, 'uint*3 Texture? int'],
  getFramebufferAttachmentParameter: [framebuffers.getFramebufferAttachmentParameter, 'uint*3'],
  isFramebuffer: [isObject, 'Framebuffer?'],

  attachShader: [programs.attachShader, 'Program Shader'],
  bindAttribLocation: [programs.bindAttribLocation, 'Program uint string'],
  compileShader: [programs.compileShader, 'Shader'],
  createProgram: [programs.createProgram, ''],
  createShader: [programs.createShader, 'uint'],
  deleteProgram: [programs.deleteShaderOrProgram, 'Program?'],
  deleteShader: [programs.deleteShaderOrProgram, 'Shader?'],
  detachShader: [programs.detachShader, 'Program Shader'],
  getActiveAttrib: [programs.getActiveAttrib, 'Program uint'],
  getAttachedShaders: [programs.getAttachedShaders, 'Program'],
  getAttribLocation: [programs.getAttribLocation, 'Program string', -1],
  getProgramInfoLog: [programs.getProgramInfoLog, 'Program'],
  getProgramParameter: [programs.getProgramParameter, 'Program uint'],
  getShaderInfoLog: [programs.getShaderInfoLog, 'Shader'],
  getShaderParameter: [programs.getShaderParameter, 'Shader uint'],
  getShaderPrecisionFormat: [programs.getShaderPrecisionFormat, 'uint*2'],
  getShaderSource: [programs.getShaderSource, 'Shader'],
  isProgram: [programs.isShaderOrProgram, 'Program?'],
  isShader: [programs.isShaderOrProgram, 'Shader?'],
  linkProgram: [programs.linkProgram, 'Program'],
  shaderSource: [programs.shaderSource, 'Shader string'],
  useProgram: [programs.useProgram, 'Program?'],
  validateProgram: [programs.validateProgram, 'Program'],

  getActiveUniform: [uniforms.getActiveUniform, 'Program uint'],
  getUniform: [uniforms.getUniform, 'Program UniformLocation'],
  getUniformLocation: [uniforms.getUniformLocation, 'Program string'],
  ...uniformMethods('f', 'float'),
  ...uniformMethods('i', 'int'),
  ...matrixMethods(['2', '3', '4']),
}

const RANGE = 'size= uint='

export const WEBGL2_METHODS: Methods = {
  ...WEBGL1_METHODS,

  bindBufferBase: [buffers.bindBufferBase, 'uint*2 Buffer?'],
  bindBufferRange: [buffers.bindBufferRange, 'uint*2 Buffer? long*2'],
  bufferData: [buffers.bufferData, 'uint bytesOrSize? uint | uint view uint size uint='],
  bufferSubData: [buffers.bufferSubData, 'uint long bytes | uint long view size uint='],
  copyBufferSubData: [buffers.copyBufferSubData, 'uint*2 long*3'],
  getBufferSubData: [buffers.getBufferSubData, `uint long view ${RANGE}`, undefined],
  getIndexedParameter: [buffers.getIndexedParameter, 'uint*2'],

  bindVertexArray: [vertices.bindVertexArray, 'VertexArrayObject?'],
  createVertexArray: [vertices.createVertexArray, ''],
  deleteVertexArray: [vertices.deleteVertexArray, 'VertexArrayObject?'],
  isVertexArray: [isObject, 'VertexArrayObject?'],
  vertexAttribDivisor: [vertices.vertexAttribDivisor, 'uint*2'],
  vertexAttribIPointer: [vertices.vertexAttribIPointer, 'uint int uint int long'],
  ...currentValueMethods('vertexAttribI4i', 'int', Int32Array, 4),
  ...currentValueMethods('vertexAttribI4ui', 'uint', Uint32Array, 4),

  blitFramebuffer: [blitFramebuffer, 'int*8 uint*2'],
  clearBufferfi: [drawing.clearBufferfi, 'uint int float int'],
  clearBufferfv: [drawing.clearBufferfv, 'uint int floats size='],
  clearBufferiv: [drawing.clearBufferiv, 'uint int ints size='],
  clearBufferuiv: [drawing.clearBufferuiv, 'uint int uints size='],
  drawArraysInstanced: [drawing.drawArrays, 'uint int*3'],
  drawElementsInstanced: [drawing.drawElements, 'uint int uint long int'],
  drawRangeElements: [drawing.drawRangeElements, 'uint*3 int uint long'],
  readPixels: [readPixels, 'int*4 uint*2 viewOrOffset? | int*4 uint*2 view size'],

  bindSampler: [textures.bindSampler, 'uint Sampler?'],
  createSampler: [textures.createSampler, ''],
  deleteSampler: [textures.deleteSampler, 'Sampler?'],
  getSamplerParameter: [textures.getSamplerParameter, 'Sampler uint'],
  isSampler: [isObject, 'Sampler?'],
  samplerParameterf: [textures.samplerParameter, 'Sampler uint float'],
  samplerParameteri: [textures.samplerParameter, 'Sampler uint int'],

  compressedTexImage2D: [images.compressedTexImage, `int*6 viewOrOffset ${RANGE}`],
  compressedTexImage3D: [images.compressedTexImage, `int*7 viewOrOffset ${RANGE}`],
  compressedTexSubImage2D: [images.compressedTexImage, `int*7 viewOrOffset ${RANGE}`],
  compressedTexSubImage3D: [images.compressedTexImage, `int*9 viewOrOffset ${RANGE}`],
  copyTexSubImage3D: [images.copyTexSubImage3D, 'uint int*8'],
  texImage2D: [
    images.texImage2D,
    'uint int*2 uint*2 source | uint int*5 uint*2 pixels? | uint int*5 uint*2 view size',
  ],
  texImage3D: [images.texImage3D, 'uint int*6 uint*2 pixels? | uint int*6 uint*2 view size'],
  texStorage2D: [images.texStorage, 'uint int uint int*2'],
  texStorage3D: [images.texStorage, 'uint int uint int*3'],
  texSubImage2D: [
    images.texSubImage2D,
    'uint int*3 uint*2 source | uint int*5 uint*2 pixels? | uint int*5 uint*2 view size',
  ],
  texSubImage3D: [images.texSubImage3D, 'uint int*7 uint*2 pixels? | uint int*7 uint*2 view? size'],

  getInternalformatParameter: [renderbuffers.getInternalformatParameter, 'uint*3'],
  renderbufferStorageMultisample: [renderbuffers.renderbufferStorageMultisample, 'uint int uint int*2'],

  drawBuffers: [framebuffers.drawBuffers, 'uints'],
  framebufferTextureLayer: [framebuffers.framebufferTextureLayer, 'uint*2 Texture? int*2'],
  invalidateFramebuffer: [framebuffers.invalidateFramebuffer, 'uint uints'],
  invalidateSubFramebuffer: [framebuffers.invalidateFramebuffer, 'uint uints int*4'],
  readBuffer: [framebuffers.readBuffer, 'uint'],

  getFragDataLocation: [programs.getFragDataLocation, 'Program string', -1],
  getTransformFeedbackVarying: [programs.getTransformFeedbackVarying, 'Program uint'],
  transformFeedbackVaryings: [programs.transformFeedbackVaryings, 'Program strings uint'],

  getActiveUniformBlockName: [uniforms.getActiveUniformBlockName, 'Program uint'],
  getActiveUniformBlockParameter: [uniforms.getActiveUniformBlockParameter, 'Program uint*2'],
  getActiveUniforms: [uniforms.getActiveUniforms, 'Program uints uint'],
  getUniformBlockIndex: [uniforms.getUniformBlockIndex, 'Program string', GL.INVALID_INDEX, 0],
  getUniformIndices: [uniforms.getUniformIndices, 'Program strings'],
  uniformBlockBinding: [uniforms.uniformBlockBinding, 'Program uint*2'],
  ...uniformMethods('f', 'float', RANGE),
  ...uniformMethods('i', 'int', RANGE),
  ...uniformMethods('ui', 'uint', RANGE),
  ...matrixMethods(['2', '3', '4', '2x3', '2x4', '3x2', '3x4', '4x2', '4x3'], RANGE),

  beginTransformFeedback: [feedback.beginTransformFeedback, 'uint'],
  bindTransformFeedback: [feedback.bindTransformFeedback, 'uint TransformFeedback?'],
  createTransformFeedback: [feedback.createTransformFeedback, ''],
  deleteTransformFeedback: [feedback.deleteTransformFeedback, 'TransformFeedback?'],
  endTransformFeedback: [feedback.endTransformFeedback, ''],
  isTransformFeedback: [isObject, 'TransformFeedback?'],
  pauseTransformFeedback: [feedback.pauseTransformFeedback, ''],
  resumeTransformFeedback: [feedback.resumeTransformFeedback, ''],

  beginQuery: [queries.beginQuery, 'uint Query'],
  createQuery: [queries.createQuery, ''],
  deleteQuery: [queries.deleteQuery, 'Query?'],
  endQuery: [queries.endQuery, 'uint'],
  getQuery: [queries.getQuery, 'uint*2'],
  getQueryParameter: [queries.getQueryParameter, 'Query uint'],
  isQuery: [isObject, 'Query?'],
  clientWaitSync: [queries.clientWaitSync, 'Sync uint size', GL.WAIT_FAILED],
  deleteSync: [queries.deleteSync, 'Sync?'],
  fenceSync: [queries.fenceSync, 'uint*2'],
  getSyncParameter: [queries.getSyncParameter, 'Sync uint'],
  isSync: [isObject, 'Sync?'],
  waitSync: [queries.waitSync, 'Sync uint long'],
}
