import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT, createProject } from '../plugin/project.ts'

export const readPage = (page) => readFileSync(join(CHECKOUT, page), 'utf8')

/** The README's and the page's code, by name: each block whose first line is a file's name. */
export function filesOf(page) {
  const blocks = (readPage('README.md') + readPage(page)).matchAll(/^```\w+\n(\/\/ ([\w.-]+)\n[^]*?)^```/gm)
  return Object.fromEntries([...blocks].map(([, code, name]) => [name, code]))
}

export const projectOf = (page = 'README.md', packages = []) =>
  createProject(filesOf(page), ['pngjs', ...packages])

/** How far a picture is, in levels of 255, from what the README's shader says. */
export function distanceFromRings({ width, height, data }, time) {
  let worst = 0
  for (let pixel = 0; pixel < width * height; pixel += 7) {
    const radius = Math.hypot(
      ((pixel % width) + 0.5) / width - 0.5,
      (Math.floor(pixel / width) + 0.5) / height - 0.5,
    )
    const wanted = [...[0, 2, 4].map((shift) => 0.5 + 0.5 * Math.cos(30 * radius - time + shift)), 1]
    wanted.forEach((value, i) => (worst = Math.max(worst, Math.abs(data[pixel * 4 + i] - 255 * value))))
  }
  return worst
}
