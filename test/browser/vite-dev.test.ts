import { createServer } from 'vite'
import { createProject } from '../plugin/project.ts'
import { testDevServer } from './dev-server.ts'

testDevServer(async (files) => ({ project: createProject(files, ['three']), createServer }))
