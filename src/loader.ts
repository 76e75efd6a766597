// A plain webpack loader, for Turbopack. It takes shader files, and scripts with inline shaders.
import { runInLoader, type LoaderContext } from './plugin/bundlers/webpack.ts'
import { SCRIPT_ID, transformScript } from './plugin/inline.ts'
import { toSettings, type Options } from './plugin/options.ts'
import { transformShader } from './plugin/transform.ts'

interface Context extends LoaderContext {
  getOptions(): Options
  async(): (error: Error | null, code?: string, map?: object) => void
}

export default function loader(this: Context, code: string): void {
  const done = this.async()
  const transform = SCRIPT_ID.test(this.resourcePath) ? transformScript : transformShader
  runInLoader(this, transform, code, toSettings(this.getOptions())).then(
    (result) => done(null, result?.code ?? code, result?.map),
    done,
  )
}
