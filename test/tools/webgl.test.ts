// `installWebGL` in the DOMs that test runners simulate.
import { expect, test } from 'vitest'
import { projectWith } from './project.ts'

const FILES = {
  'setup.js': "import { installWebGL } from 'unplugin-softshade/webgl'\ninstallWebGL()",
  'a.test.js': `import * as THREE from 'three'
import { readPicture } from 'unplugin-softshade/webgl'
test('three.js draws on a canvas of its own', async () => {
  const renderer = new THREE.WebGLRenderer()
  const canvas = document.body.appendChild(renderer.domElement)
  renderer.setSize(2, 1)
  const map = Object.assign(new THREE.DataTexture(new Uint8Array([0, 255, 0, 255])), { needsUpdate: true })
  const wall = new THREE.Mesh(new THREE.PlaneGeometry(9, 9), new THREE.MeshBasicMaterial({ map }))
  renderer.render(wall, new THREE.PerspectiveCamera().translateZ(1))
  expect(renderer.getContext()).toBeInstanceOf(WebGL2RenderingContext)
  expect([...readPicture(canvas).data]).toEqual([0, 255, 0, 255, 0, 255, 0, 255])
  expect(canvas.toDataURL()).toMatch(/^data:image\\/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAIAAAAB/)
  renderer.forceContextLoss()
  await new Promise((resolve) => canvas.addEventListener('webglcontextlost', resolve))
})`,
}

const PACKAGES = {
  three: '0.188.0',
  vitest: '4.1.12',
  jsdom: '26.1.0',
  'happy-dom': '20.0.11',
  jest: '30.5.2',
  'jest-environment-jsdom': '30.5.2',
  '@happy-dom/jest-environment': '20.0.11',
}

test.each(['jsdom', '@happy-dom/jest-environment'])('WebGL in Jest, with %s', async (testEnvironment) => {
  const project = await projectWith(PACKAGES, FILES)
  const config = JSON.stringify({ testEnvironment, transform: {}, setupFiles: ['./setup.js'] })
  const jest = [project.installed('jest/bin/jest.js'), '--runInBand', '--no-watchman', '--config', config]
  const { stderr } = await project.node('--experimental-vm-modules', ...jest)
  expect(stderr).toMatch(/Tests: +1 passed, 1 total/)
})

test.each(['jsdom', 'happy-dom'])('WebGL in Vitest, with %s', async (environment) => {
  const config = { test: { environment, globals: true, setupFiles: ['./setup.js'] } }
  const project = await projectWith(PACKAGES, {
    ...FILES,
    'vitest.config.js': `export default ${JSON.stringify(config)}`,
  })
  const { stdout, stderr } = await project.node(project.installed('vitest/vitest.mjs'), 'run')
  expect(stdout + stderr).toMatch(/Tests +1 passed \(1\)/)
})
