import * as THREE from 'three'
import { createCanvas, readPicture } from 'unplugin-softshade/webgl'
import { expect, test } from 'vitest'

const SIDE = 64

/** A red box that floats over a white floor, seen from above and lit from the left at 45 degrees. */
function shadowedScene() {
  const box = new THREE.Mesh(
    new THREE.BoxGeometry(1, 0.1, 1),
    new THREE.MeshLambertMaterial({ color: 'red' }),
  )
  box.position.set(-1, 2, -1)
  box.castShadow = true
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(3.5, 3.5), new THREE.MeshLambertMaterial())
  floor.rotation.x = -Math.PI / 2
  floor.receiveShadow = true
  const sun = new THREE.DirectionalLight('white', Math.PI / 2)
  sun.position.set(-5, 5, 0)
  sun.castShadow = true
  const camera = new THREE.OrthographicCamera(-2, 2, 2, -2, 1, 20)
  camera.position.y = 10
  camera.rotation.x = -Math.PI / 2
  return {
    scene: new THREE.Scene().add(box, floor, sun, new THREE.AmbientLight('white', Math.PI / 10)),
    camera,
  }
}

test('three.js draws a lit, shadowed scene with no DOM', () => {
  const canvas = createCanvas(SIDE, SIDE)
  const renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true })
  renderer.shadowMap.enabled = true
  const { scene, camera } = shadowedScene()
  renderer.render(scene, camera)

  const { data } = readPicture(canvas)
  const at = (x, y) => [...data.subarray((y * SIDE + x) * 4, (y * SIDE + x + 1) * 4)]
  const srgb = (linear) => Math.round(255 * (1.055 * linear ** (1 / 2.4) - 0.055))
  const [shaded, lit] = [srgb(0.1), srgb(0.1 + 0.5 * Math.SQRT1_2)]
  expect(at(16, 16)).toEqual([lit, 0, 0, 255])
  expect(at(48, 16)).toEqual([shaded, shaded, shaded, 255])
  expect(at(48, 48)).toEqual([lit, lit, lit, 255])
  expect(at(1, 1)).toEqual([0, 0, 0, 0])
  expect(renderer.getContext().getError()).toBe(0)
})
