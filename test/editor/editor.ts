// One server for a test file, with a fresh project in its folder for each test.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { createProject } from '../plugin/project.ts'
import { startClient } from './client.mjs'

/** Marks the cursor in a text. */
const CURSOR = '‸'

export function useEditor() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'softshade-')))
  let client
  beforeAll(async () => void (client = await startClient(folder)))
  afterAll(async () => {
    expect(await client.stop()).toBe(0)
    rmSync(folder, { recursive: true })
  })

  return function openProject(files = {}, packages = []) {
    const project = createProject(files, packages, folder)
    const named = (name) => (name.startsWith('untitled:') ? name : `${basename(project.root)}/${name}`)
    const opened = new Set()
    let cursor
    onTestFinished(async () => {
      for (const name of opened) await client.close(named(name))
    })
    return {
      ...project,
      /** Opens the document or replaces its text, without saving. */
      async type(name, marked, languageId) {
        const lines = marked.split(CURSOR)[0].split(/\r\n?|\n/)
        if (marked.includes(CURSOR))
          cursor = [named(name), { line: lines.length - 1, character: lines.at(-1).length }]
        const text = marked.replace(CURSOR, '')
        await (opened.has(name)
          ? client.change(named(name), text)
          : client.open(named(name), text, languageId))
        opened.add(name)
      },
      ask: (method) => client.ask(method, ...cursor),
      save: (name) => client.save(named(name)),
      close: (name) => opened.delete(name) && client.close(named(name)),
      diagnostics: (name) => client.diagnostics(named(name)),
      shown: (name) => client.shown(named(name)),
    }
  }
}
