// Times frames. A frame is every pass plus reading the picture back; the first also compiles the GLSL and uploads.
import { geomean, lowerQuartile, millisecondsOf, printRow, warmUp } from './measure.mjs'
import { checkPicture, forEachScene } from './pictures.mjs'

const timeFrame = (loaded, index) => loaded.timeFrame?.(index) ?? millisecondsOf(() => loaded.frame(index))

/** Times one scene on every player, taking turns so that a noisy machine slows all alike. */
async function race(players, scene, rounds) {
  const runs = []
  try {
    for (const player of players) {
      const run = { times: [] }
      const loadTime = await millisecondsOf(async () => (run.loaded = await player.load(scene)))
      runs.push(run)
      run.first = (run.loaded.loadTime ?? loadTime) + (await timeFrame(run.loaded, 0))
    }
    for (const { loaded } of runs) await warmUp((round) => timeFrame(loaded, round % 8))
    for (let round = 1; round <= rounds; round++) {
      for (const { loaded, times } of round % 2 ? runs : runs.toReversed())
        times.push(await timeFrame(loaded, 8 + round))
    }
    // A frame well past the last one drawn, so that a kept picture cannot pass.
    const last = 25 + rounds
    if (runs[1])
      checkPicture(scene, Uint8Array.from(await runs[0].loaded.frame(last)), await runs[1].loaded.frame(last))
    return runs.map(({ first, times }) => ({ first, steady: lowerQuartile(times) }))
  } finally {
    for (const { loaded } of runs) await loaded.dispose()
  }
}

export async function frames(players, scenes, { rounds, threads }) {
  const names = players.map(({ name }) => name)
  const peers = names.slice(1)
  const results = []
  printRow(`${threads} core(s); ms (first frame)`, [...names, ...peers.map((peer) => `x ${peer}`)])
  await forEachScene(players, scenes, async (scene) => {
    const times = await race(players, scene, rounds)
    const [own, ...others] = times
    const speedups = others.map((other) => ({
      steady: other.steady / own.steady,
      first: other.first / own.first,
    }))
    printRow(scene.name, [
      ...times.map(({ steady, first }) => `${steady.toFixed(2)} (${first.toFixed(0)})`),
      ...speedups.map(({ steady, first }) => `${steady.toFixed(2)} (${first.toFixed(2)})`),
    ])
    results.push({ folder: scene.name.split('/')[0], speedups })
  })

  for (const [index, peer] of peers.entries()) {
    console.log()
    printRow(`Speed of ${names[0]} over ${peer}`, ['geometric mean', 'worst', 'best', 'first frame'])
    for (const folder of new Set(results.map((result) => result.folder))) {
      const speedups = results
        .filter((result) => result.folder === folder)
        .map((result) => result.speedups[index])
      const steady = speedups.map((speedup) => speedup.steady)
      const figures = [
        geomean(steady),
        Math.min(...steady),
        Math.max(...steady),
        geomean(speedups.map(({ first }) => first)),
      ]
      printRow(
        folder,
        figures.map((figure) => `${figure.toFixed(2)}x`),
      )
    }
  }
}
