import { realpathSync } from 'node:fs'
import colors from 'picocolors'
import { inspect, type Block, type Reflection, type Shader, type Variable } from '../compiler/index.ts'
import { print } from '../ir/print.ts'
import type { KernelCode } from '../kernels/engine.ts'
import { portableWasm } from '../kernels/engines/wasm/index.ts'
import type { Sampling } from '../kernels/texture/sampling.ts'
import { makeKernels } from '../plugin/precompile/kernels.ts'
import { samplingFor } from '../plugin/precompile/options.ts'
import { compileOrReport, openProject, passOf, type BuildFlags } from './project.ts'

/** A heading over aligned columns, or nothing if there are no rows. */
function table(heading: string, rows: string[][]): string {
  if (!rows.length) return ''
  const widths = rows[0].map((_, column) => rows.reduce((most, row) => Math.max(most, row[column].length), 0))
  const lines = rows.map((row) =>
    `  ${row.map((cell, column) => cell.padEnd(widths[column])).join('  ')}`.trimEnd(),
  )
  return `${colors.bold(heading)}\n${lines.join('\n')}\n`
}

function rowOf({ type, name, size, array, precision, used }: Variable, place: string): string[] {
  return [precision ?? '', type, array ? `${name}[${size || ''}]` : name, place, used ? '' : 'unused']
}

function blockTable({ name, kind, layout, byteLength, members }: Block): string {
  const rows = members.map((member) => rowOf(member, `offset ${member.offset}`))
  return table(`Block ${name} (${kind}, ${layout}, ${byteLength} bytes)`, rows)
}

function interfaceTables({ uniforms, blocks, inputs, outputs }: Reflection): string[] {
  const located = (variables: (Variable & { location: number })[]): string[][] =>
    variables.map((one) => rowOf(one, `location ${one.location}`))
  return [
    table('Uniforms', located(uniforms)),
    ...blocks.map(blockTable),
    table('Inputs', located(inputs)),
    table('Outputs', located(outputs)),
  ]
}

interface KernelReport {
  listing: string
  wasmBytes: number
  scratchBytes: number
}

/** The kernel that a precompiled `render` runs, as the wasm engine leaves it: cut into parts and sweeps. */
async function inspectKernel(shader: Shader, file: string, flags: BuildFlags): Promise<KernelReport> {
  const project = await openProject(flags)
  let listing = ''
  function compile(code: KernelCode): Uint8Array {
    const binary = portableWasm.compile(code)
    listing = print(code)
    return binary
  }
  const sampling = (uniform: string): Sampling => samplingFor(uniform, realpathSync(file), project)
  const { binary, scratchBytes } = makeKernels(shader, sampling, { ...portableWasm, compile }).render
  return { listing, wasmBytes: binary.length, scratchBytes }
}

function kernelSection({ listing, wasmBytes, scratchBytes }: KernelReport): string {
  return `${colors.bold(`Kernel (${wasmBytes} bytes of wasm, ${scratchBytes} of scratch memory)`)}\n${listing}`
}

export async function inspectFile(
  file: string,
  flags: BuildFlags & { json?: true; kernel?: true; pass?: string },
): Promise<void> {
  const build = await compileOrReport(file, flags)
  if (!build) return
  const { shader, compiled } = passOf(build, flags.pass)
  const { host, input, options } = compiled
  const { name, reflection, unrunnable } = shader
  const { listing, counts } = inspect(input, options)
  const functions = build.functions!.map((one) => ({ name: one.name, unrunnable: one.unrunnable }))
  const kernel = flags.kernel && (await inspectKernel(shader, file, flags))
  if (flags.json) {
    const report = { name, host: host.name, unrunnable, reflection, functions, listing, counts, kernel }
    return console.log(JSON.stringify(report, undefined, 2))
  }

  const total = Object.values(counts).reduce((sum, count) => sum + count, 0)
  const sections = [
    `${colors.bold(name)}: ${reflection.stage} shader, GLSL ${reflection.version}, host ${host.name}\n`,
    ...interfaceTables(reflection),
    table(
      'Functions',
      functions.map((one) => [one.name, one.unrunnable ?? '']),
    ),
    unrunnable ? `No IR: ${unrunnable}\n` : `${colors.bold('IR')}\n${listing.trimEnd()}\n`,
    table(
      `Instructions (${total})`,
      Object.entries(counts).map(([op, count]) => [String(count).padStart(5), op]),
    ),
    kernel && kernelSection(kernel),
  ]
  console.log(sections.filter(Boolean).join('\n').trimEnd())
}
