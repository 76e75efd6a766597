// The state that shapes a draw's kernels, as GL sets it, and the runtime's record of it.
import type {
  BlendState,
  Primitive,
  State as PipelineState,
  StateValues,
  StencilState,
} from '../../kernels/draw/state.ts'
import { GL } from '../constants.ts'
import { BLEND_EQUATION, BLEND_FACTOR, COMPARE, FACE, STENCIL_OPERATION, WINDING } from '../enums.ts'
import { invalidOperation } from '../errors.ts'
import { LIMITS } from '../limits.ts'
import type { Planes } from '../objects/planes.ts'

export class StencilSide {
  func = GL.ALWAYS
  ref = 0
  valueMask = 0xffffffff
  writeMask = 0xffffffff
  fail = GL.KEEP
  depthFail = GL.KEEP
  pass = GL.KEEP
}

/** Past this many distinct states, it starts to collect them anew. */
const MAX_STATES = 1024

export class FixedFunction {
  readonly enabled = new Set([GL.DITHER])
  cullFace = GL.BACK
  frontFace = GL.CCW
  depthFunc = GL.LESS
  depthMask = true
  colorMask: [boolean, boolean, boolean, boolean] = [true, true, true, true]
  /** Source and destination for colour, and then for alpha. */
  blendFactors = [GL.ONE, GL.ZERO, GL.ONE, GL.ZERO]
  blendEquations = [GL.FUNC_ADD, GL.FUNC_ADD]
  blendColor = [0, 0, 0, 0]
  /** Front, then back. */
  readonly stencil = [new StencilSide(), new StencilSide()]
  polygonOffset = [0, 0]
  coverage = 1
  invertsCoverage = false

  /** Equal states are one object, so that each can key a program's pipelines. */
  readonly #states = new Map<string, PipelineState>()
  #last:
    | { primitive: Primitive; planes: Planes | undefined; state: PipelineState; values: StateValues }
    | undefined

  isEnabled(capability: number): boolean {
    return this.enabled.has(capability)
  }

  /** Every call that sets a field goes through this. */
  change(): this {
    this.#last = undefined
    return this
  }

  /** `primitive` is points, lines or triangles. Refuses a state that WebGL does not draw with. */
  resolve(primitive: Primitive, planes: Planes | undefined): { state: PipelineState; values: StateValues } {
    if (this.#last?.primitive === primitive && this.#last.planes === planes) return this.#last
    const fresh = this.#stateFor(primitive, planes)
    const key = JSON.stringify(fresh)
    if (this.#states.size > MAX_STATES) this.#states.clear()
    const state = this.#states.get(key) ?? fresh
    this.#states.set(key, state)
    const values = {
      polygonOffset: state.polygonOffset ? this.polygonOffset : undefined,
      stencilRefs: state.stencil && this.stencil.map(refOf),
      blendColor: state.blend && this.blendColor,
    }
    this.#last = { primitive, planes, state, values }
    return this.#last
  }

  #stateFor(primitive: Primitive, planes: Planes | undefined): PipelineState {
    const testsDepth = !!planes?.depth && this.isEnabled(GL.DEPTH_TEST)
    const isMultisampled = !!planes?.samples
    const state: PipelineState = {
      primitive,
      cull: this.isEnabled(GL.CULL_FACE) ? FACE.get(this.cullFace)! : 'none',
      frontFace: WINDING.get(this.frontFace)!,
      depthTest: testsDepth ? COMPARE.get(this.depthFunc) : undefined,
      depthWrite: testsDepth && this.depthMask,
      polygonOffset: this.isEnabled(GL.POLYGON_OFFSET_FILL),
      stencil: planes?.stencil && this.isEnabled(GL.STENCIL_TEST) ? this.#stencilState() : undefined,
      blend: this.isEnabled(GL.BLEND) ? this.#blendState() : undefined,
      colorMask: this.colorMask,
      alphaToCoverage: isMultisampled && this.isEnabled(GL.SAMPLE_ALPHA_TO_COVERAGE),
    }
    if (isMultisampled && this.isEnabled(GL.SAMPLE_COVERAGE)) {
      const mask = 2 ** Math.round(this.coverage * LIMITS.samples) - 1
      state.sampleMask = this.invertsCoverage ? ~mask : mask
    }
    return state
  }

  #stencilState(): StencilState[] {
    const [front, back] = this.stencil
    if (
      refOf(front) !== refOf(back) ||
      ((front.valueMask ^ back.valueMask) | (front.writeMask ^ back.writeMask)) & 255
    )
      invalidOperation('front and back faces must have the same stencil reference and masks')
    return this.stencil.map((side) => ({
      test: COMPARE.get(side.func)!,
      readMask: side.valueMask & 255,
      writeMask: side.writeMask & 255,
      fail: STENCIL_OPERATION.get(side.fail)!,
      depthFail: STENCIL_OPERATION.get(side.depthFail)!,
      pass: STENCIL_OPERATION.get(side.pass)!,
    }))
  }

  #blendState(): BlendState {
    const [src, dst, srcAlpha, dstAlpha] = this.blendFactors.map((factor) => BLEND_FACTOR.get(factor)!)
    const [equation, equationAlpha] = this.blendEquations.map((each) => BLEND_EQUATION.get(each)!)
    return { src, dst, srcAlpha, dstAlpha, equation, equationAlpha }
  }
}

const refOf = ({ ref }: StencilSide): number => Math.min(Math.max(ref, 0), 255)
