// The recipe for a long sequence, on a real Redis. It needs `redis-server`, as from Debian's package.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { PNG } from 'pngjs'
import { expect, onTestFinished, test } from 'vitest'
import { distanceFromRings, filesOf } from '../docs/examples.ts'
import { MANIFEST, succeed } from './install.ts'
import { projectWith } from './project.ts'

const TOTAL = 130

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return String(port)
}

function start(program, args, options) {
  const child = spawn(program, args, options)
  const ended = once(child, 'exit')
  onTestFinished(async () => void (child.kill('SIGKILL'), await ended))
  return Object.assign(child, { ended })
}

test('of two workers one is killed, and no frame is lost or torn', async () => {
  const packages = { bullmq: '6.9.0', ioredis: '6.2.0', sharp: MANIFEST.optionalDependencies.sharp }
  const project = await projectWith(packages, filesOf('docs/recipes.md'))
  const [port, cwd] = [await freePort(), project.root]
  const redis = start('redis-server', ['--port', port, '--bind', '127.0.0.1', '--save', ''], { cwd })
  let log = ''
  redis.stdout.on('data', (text) => (log += text))
  await expect.poll(() => log, { timeout: 20_000 }).toContain('Ready to accept')

  const env = { ...process.env, REDIS_URL: `redis://127.0.0.1:${port}` }
  const startWorker = () =>
    start(process.execPath, ['--import', 'unplugin-softshade/register', 'frame-worker.js'], {
      cwd,
      env,
      stdio: 'inherit',
    })
  const frames = () =>
    existsSync(project.path('frames'))
      ? readdirSync(project.path('frames')).filter((name) => name !== 'drafts')
      : []
  const finished = succeed(process.execPath, ['enqueue.js', String(TOTAL)], cwd, env)
  const [doomed, survivor] = [startWorker(), startWorker()]
  // Each has taken a job by the time that the first two have frames.
  await expect
    .poll(frames, { timeout: 60_000, interval: 5 })
    .toEqual(expect.arrayContaining(['00001.png', '00031.png']))
  doomed.kill('SIGKILL')
  await finished

  const events = await succeed('redis-cli', ['-p', port, 'xrange', 'bull:frames:events', '-', '+'], cwd)
  expect(events).toContain('stalled')
  expect(frames()).toEqual(
    Array.from({ length: TOTAL }, (_, frame) => `${String(frame).padStart(5, '0')}.png`),
  )
  frames().forEach((name, frame) => {
    const picture = PNG.sync.read(readFileSync(project.path(`frames/${name}`)))
    expect(distanceFromRings(picture, frame / 60), name).toBeLessThan(0.51)
  })
  survivor.kill('SIGTERM')
  expect(await survivor.ended).toEqual([0, null])
})
