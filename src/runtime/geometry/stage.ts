import type { Shader } from '../../ir/module.ts'
import { PRIMITIVE_MODES, type Primitive } from '../../kernels/draw/state.ts'
import { layoutOf } from '../../kernels/shader/layout.ts'
import { surveyOf } from '../../kernels/shader/survey.ts'
import { layOutInputs } from '../../kernels/stages/geometry-inputs.ts'
import { checkChoice } from '../core/errors.ts'
import { asHandle } from '../core/handle.ts'
import type { GeometryStage, GeometryStageState } from '../pipeline/pipeline.ts'
import { queueGeometry } from './draw.ts'

/** Makes a geometry shader fit for `createPipeline`. It brings the stage's code, which other apps then do not ship. */
export function geometryStage<Uniforms>(shader: Shader<Uniforms>): GeometryStage<Uniforms> {
  const layout = layoutOf(shader, 'geometry')
  const { input, output } = shader.reflection.geometry!
  const plain = input.replace('_', '-') as Primitive
  const [size] = PRIMITIVE_MODES[plain]
  const modes = (Object.keys(PRIMITIVE_MODES) as Primitive[]).filter(
    (mode) => PRIMITIVE_MODES[mode][0] === size,
  )
  return asHandle<GeometryStageState<Uniforms>>({
    internal: {
      layout,
      output: output.replace('_strip', 's') as Primitive,
      checkMode: (mode = plain) => checkChoice(`primitive for ${shader.name}`, mode, modes),
      link(producer) {
        const inputs = layOutInputs(producer, shader.reflection, surveyOf(layout).read, size)
        return { inputs, queue: (draw, bindings) => queueGeometry(inputs, draw, bindings) }
      },
    },
  })
}
