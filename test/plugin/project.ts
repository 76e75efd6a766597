// Throwaway projects outside the checkout, which see the built package as a user's would.
import { execFile } from 'node:child_process'
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { buildShader } from '../../src/plugin/build.ts'
import { isScriptPath } from '../../src/plugin/inline.ts'
import { toSettings } from '../../src/plugin/options.ts'
import { buildInProgram, transformAndCheckScript } from '../../src/plugin/programs/index.ts'
import { render } from '../../src/runtime/index.ts'

export const CHECKOUT = join(import.meta.dirname, '../..')
export const HEAD = '#version 300 es\nprecision highp float;\nout vec4 o;\n'

/** A fragment shader with the given lines from line 4, which then paints `color`. */
export const frag = (lines, color = 'vec4(1.)') => `${HEAD}${lines}\nvoid main() { o = ${color}; }\n`

export function createProject(files = {}, packages = [], parent = tmpdir()) {
  const root = realpathSync(mkdtempSync(join(parent, 'softshade-')))
  onTestFinished(() => rmSync(root, { recursive: true, force: true }))
  const path = (name) => join(root, name)
  const read = (name) => readFileSync(path(name), 'utf8')
  function write(name, content) {
    mkdirSync(dirname(path(name)), { recursive: true })
    writeFileSync(path(name), content)
  }
  for (const [name, content] of Object.entries({ 'package.json': '{"type":"module"}', ...files }))
    write(name, content)
  mkdirSync(path('node_modules'), { recursive: true })
  symlinkSync(CHECKOUT, path('node_modules/unplugin-softshade'), 'junction')
  for (const name of packages) {
    // An old version, such as `three-r125`, is installed under the library's own name.
    symlinkSync(
      resolve(CHECKOUT, 'node_modules', name),
      path(`node_modules/${name.replace(/.*three-r\d+$/, 'three')}`),
      'junction',
    )
  }

  return {
    root,
    path,
    read,
    write,
    withFixture(folder) {
      cpSync(join(CHECKOUT, 'test/fixtures/reports', folder), root, { recursive: true })
      return this
    },
    build: (name, options) => buildShader(read(name), path(name), { settings: toSettings(options), root }),
    /** What a bundler reports for these modules, in this order. */
    async check(names, options) {
      const project = { settings: toSettings({ defaultExport: 'source', ...options }), root }
      const diagnostics = []
      for (const name of names) {
        const run = isScriptPath(name) ? transformAndCheckScript : buildInProgram
        diagnostics.push(...((await run(read(name), path(name), project))?.diagnostics ?? []))
      }
      return { diagnostics }
    },
    node: (...args) => run(process.execPath, args, root),
  }
}

/** Builds the first of the files. */
export const build = (files, options, packages) =>
  createProject(files, packages).build(Object.keys(files)[0], options)

export function run(program, args, cwd, variables = {}) {
  const env = { ...process.env, NO_COLOR: '1', NODE_ENV: undefined, ...variables }
  return new Promise((done) =>
    execFile(program, args, { cwd, env, encoding: 'buffer' }, (error, bytes, stderr) =>
      done({ status: error?.code ?? 0, bytes, stdout: String(bytes), stderr: String(stderr) }),
    ),
  )
}

/** Each diagnostic as `file:line:column severity`. */
export const places = ({ diagnostics }) =>
  diagnostics.map((one) => `${one.file}:${one.line}:${one.column} ${one.severity}`)
export const errors = ({ diagnostics }) =>
  diagnostics
    .filter((one) => one.severity === 'error')
    .map((one) => `${one.file}:${one.line}: ${one.message}`)

export const told = ({ diagnostics }) =>
  diagnostics.map(({ file, line, severity, message }) => `${file}:${line} ${severity}: ${message}`)
export const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern))

export function pixel(built, uniforms) {
  if (built.failed) throw new Error(errors(built).join('\n'))
  return [...render(built.shader, { width: 1, height: 1, uniforms }).data]
}
