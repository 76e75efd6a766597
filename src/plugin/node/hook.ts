// Hooks into `import` and `require`, in the way that this version of Node has for it.
import Module, { type LoadFnOutput } from 'node:module'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { idOf, type Modules } from './modules.ts'

type Hook<Result, Context> = (
  request: string,
  context: Context,
  next: (request: string, context: Context) => Result,
) => Result

/** What Node 20's types leave out. */
interface Internals {
  registerHooks(hooks: {
    resolve: Hook<{ url: string }, { conditions: Iterable<string> }>
    load: Hook<LoadFnOutput, object>
  }): void
  _resolveFilename(request: string, ...rest: unknown[]): string
  _extensions: Record<
    string,
    (module: { _compile(code: string, filename: string, format: string): void }, filename: string) => void
  >
}

const internals = Module as unknown as Internals

function hookBoth(modules: Modules): void {
  internals.registerHooks({
    resolve(request, context, next) {
      const asset =
        [...context.conditions].includes('require') &&
        modules.resolveAsset(request, (bare) => fileURLToPath(next(bare, context).url))
      return asset ? { url: pathToFileURL(asset).href } : next(request, context)
    },
    load(url, context, next) {
      const id = idOf(url)
      if (id && modules.isShader(id))
        return { format: 'module', source: modules.shader(id), shortCircuit: true }
      const loaded = next(url, context)
      return id ? modules.withInlineShaders(id, loaded) : loaded
    },
  })
}

function hookRequire(modules: Modules): void {
  const { _resolveFilename: resolveFilename, _extensions: extensions } = internals
  internals._resolveFilename = (request, ...rest) => {
    const resolve = (bare: string): string => resolveFilename.call(Module, bare, ...rest)
    return modules.resolveAsset(request, resolve) ?? resolve(request)
  }
  // The handler of scripts gets every extension that has none of its own.
  const loadScript = extensions['.js']
  extensions['.js'] = (module, id) =>
    modules.isShader(id) ? module._compile(modules.shader(id), id, 'module') : loadScript(module, id)
}

/** `asyncHooks` is the file for `module.register`. */
export function hookNode(modules: Modules, asyncHooks: URL): void {
  // Node 26 deprecates `register`. Some releases before it have `registerHooks` too, but break CommonJS packages under it.
  if (parseInt(process.versions.node) >= 26) return hookBoth(modules)
  Module.register(asyncHooks)
  hookRequire(modules)
}
