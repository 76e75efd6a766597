// Draws scenes, and checks one player's pictures against another's.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { PNG } from 'pngjs'

/** Throws if two pictures are further apart than the scene allows. */
export function checkPicture(scene, got, wanted) {
  const { level = 4, share = 0.005 } = scene.tolerance ?? {}
  const bytes = scene.width * scene.height * 4
  if (got.length !== bytes || wanted.length !== bytes)
    throw new Error(`${got.length} and ${wanted.length} bytes in place of ${bytes}`)
  let off = 0
  for (let i = 0; i < got.length; i += 4) {
    if ([0, 1, 2, 3].some((c) => Math.abs(got[i + c] - wanted[i + c]) > level)) off++
  }
  const measured = off / (got.length / 4)
  const percent = (value) => `${(value * 100).toFixed(2)}%`
  if (measured > share)
    throw new Error(
      `${percent(measured)} of pixels are off by more than ${level} (allowed: ${percent(share)})`,
    )
}

/** Runs `visit` on each scene. A failure is printed and sets the exit status, and the rest go on. */
export async function forEachScene(players, scenes, visit) {
  const tally = { right: 0, wrong: 0 }
  for await (const scene of scenes) {
    try {
      await visit(scene)
      tally.right++
    } catch (error) {
      console.log(`FAIL ${scene.name}: ${error.message}`)
      tally.wrong++
    }
  }
  const verdicts =
    players.length > 1 ? ['right', 'wrong'] : ['drawn but NOT CHECKED, for want of a peer', 'failed']
  console.log(`${tally.right} scenes ${verdicts[0]}, ${tally.wrong} ${verdicts[1]}`)
  if (tally.wrong || !tally.right) process.exitCode = 1
}

function writePng(folder, name, { width, height }, pixels) {
  const png = new PNG({ width, height })
  const row = width * 4
  for (let y = 0; y < height; y++)
    png.data.set(pixels.subarray(y * row, (y + 1) * row), (height - 1 - y) * row)
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, `${name.replaceAll('/', '-')}.png`), PNG.sync.write(png))
}

export function compare(players, scenes, { out }) {
  return forEachScene(players, scenes, async (scene) => {
    const pictures = []
    for (const player of players) {
      const loaded = await player.load(scene)
      pictures.push(Uint8Array.from(await loaded.frame(0)))
      await loaded.dispose()
      if (out) writePng(out, `${scene.name}.${player.name}`, scene, pictures.at(-1))
    }
    for (const wanted of pictures.slice(1)) checkPicture(scene, pictures[0], wanted)
  })
}
