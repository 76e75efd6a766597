import {
  compile,
  inspect,
  type CompileOptions,
  type CompileResult,
  type Inspection,
} from 'unplugin-softshade/compiler'
import { answer } from './remote.ts'

export type CompileRequest = CompileOptions & { text: string }
export type Compiled = CompileResult & Inspection & { milliseconds: number }

answer(({ text, ...options }: CompileRequest): Compiled => {
  const start = performance.now()
  const result = compile(text, options)
  const milliseconds = performance.now() - start
  return { ...inspect(text, options), ...result, milliseconds }
})
