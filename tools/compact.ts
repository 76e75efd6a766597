import { transform } from 'esbuild'
import { posix } from 'node:path'
import type { Plugin } from 'rollup'

/**
 * Properties that only the runtime sees, the commonest first. None may be public, built in, stored in a module or looked
 * up with `[]`. The `built` tests run on the result.
 */
const INTERNAL = `
  ints args op quads end start high low place link wide shape imm body home floats mark emit if orElse scope
  id int float fmul shader shl fadd scratchBytes fsub record uints functions ilt isub live scopes ended
  samplers focus kernel memory position queue records run scratch take textures types destinations fmax free
  itof kernelsById key mask open owned scalar simd allocate argument base bias block build busy fdiv field
  fmin laneIndex privateBytes replay runs scale select slots ushr bindBlock break columns commutative
  constants deferred discards fle follow forWasm functionCount give ieq immediates isCheap ishr otherwise
  preset quadIndex recent reset sampler variable whole work active andNot blockWord expand fabs fceil feq
  ffloor flt fne fneg fsqrt ftoi ftou ftrunc idiv module narrow not reserve sharedBytes single udiv ult
  umulHigh undo useWasm utof shuffle access
`

const LETTERS = [...'etnorslpuhmgvjkqfiEIOTASCLRNPUBDFGHJKMQVWXYZ_$']

/** Gives each a short name that the code does not use for another property. */
function shortNames(names: string[], code: string): Record<string, string> {
  const used = new Set(code.match(/(?<=[\w)\]?]\.)\w\w?\b/g))
  const free = ['', ...LETTERS]
    .flatMap((second) => LETTERS.map((first) => first + second))
    .filter((name) => !used.has(name))
  return Object.fromEntries(names.map((name, i) => [name, free[i]]))
}

const CONSTANT = /^const ([A-Z]\w*) = (-?[\d.e]+|true);$/gm

const constantsOf = (code: string): Map<string, string> =>
  new Map([...code.matchAll(CONSTANT)].map(([, name, value]) => [name, value]))

/** Does for the runtime's size what an app's minifier may not: shortens its own properties, and inlines its numbers. */
export function compact(): Plugin {
  const names = INTERNAL.trim().split(/\s+/)
  const mangleProps = new RegExp(`^(${names.join('|')})$`)
  return {
    name: 'compact',
    async generateBundle(_, bundle) {
      const chunks = Object.values(bundle).filter((chunk) => chunk.type === 'chunk')
      const mangleCache = shortNames(names, chunks.map(({ code }) => code).join())
      const constants = new Map(chunks.map(({ fileName, code }) => [fileName, constantsOf(code)]))
      for (const chunk of chunks) {
        const define: Record<string, string> = {}
        const code = chunk.code
          .replace(CONSTANT, (line, name, value) =>
            chunk.exports.includes(name) ? line : ((define[name] = value), ''),
          )
          .replace(/^import \{ (.*) \} from '(.*)';$/gm, (_line, names: string, path) => {
            const known = constants.get(posix.join(chunk.fileName, '..', path))!
            const kept = names
              .split(', ')
              .filter((name) => !(known.has(name) && (define[name] = known.get(name)!)))
            return kept.length ? `import { ${kept} } from '${path}';` : ''
          })
        chunk.code = (await transform(code, { define, mangleCache, mangleProps, charset: 'utf8' })).code
      }
    },
  }
}
