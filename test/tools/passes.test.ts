// The bundlers that test/passes/files.test.ts leaves out, to stay quick.
import { testImportsIn } from '../passes/imports.ts'

testImportsIn('rollup', 'rolldown', 'webpack', 'esbuild')
