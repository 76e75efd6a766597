// The engines that tests run on. Those that generate code also validate each kernel, before and after they schedule it.
import { validateKernel } from '../src/ir/validate.ts'
import { wasm } from '../src/kernels/engines/wasm/index.ts'
import { native, nativeAvx2 } from '../src/runtime/native/index.ts'

const validating = (engine) =>
  Object.assign(Object.create(engine), {
    toString: () => engine.name,
    compile(code) {
      code.functions.forEach(validateKernel)
      const binary = engine.compile(code)
      if (code.quads > 1) code.functions.forEach(validateKernel)
      return binary
    },
  })

/** One for each instruction set that this machine has. native.test.ts fails if there should be more. */
export const NATIVE_ENGINES = { avx512: [native, nativeAvx2], avx2: [native] }[native.instructions] ?? []

export const ENGINES = [validating(wasm), 'interpreter', ...NATIVE_ENGINES.map(validating)]
