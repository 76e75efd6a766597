// The oldest release of each Vite that is supported, but the checkout's own.
import { pathToFileURL } from 'node:url'
import { describe } from 'vitest'
import { testDevServer } from '../browser/dev-server.ts'
import { projectWith } from './project.ts'

describe.each(['5.0.0', '6.0.0', '7.0.0'])('Vite %s', (vite) =>
  testDevServer(async (files) => {
    const project = await projectWith({ vite, three: '0.188.0' }, files)
    const { createServer } = await import(pathToFileURL(project.installed('vite/dist/node/index.js')).href)
    return { project, createServer }
  }),
)
