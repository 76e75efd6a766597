// Times compiling and linking each distinct program of the scenes, without drawing.
import { geomean, median, millisecondsOf, printRow } from './measure.mjs'
import { sourcesOf } from './players/gl.mjs'

const SLOWEST_SHOWN = 10

export async function compile(players, scenes, { rounds }) {
  const programs = new Map()
  for await (const { name, passes } of scenes) {
    for (const sources of passes.flatMap((pass) => pass.draws.map(sourcesOf))) {
      programs.set(Object.values(sources).join(), { name, sources, times: players.map(() => []) })
    }
  }
  for (let round = 0; round < rounds; round++) {
    // A source that no cache has seen.
    const fresh = ([stage, source]) => [stage, `${source}\nconst highp int benchRound = ${round};\n`]
    for (const { name, sources, times } of programs.values()) {
      for (const [i, player] of players.entries()) {
        times[i].push(
          await millisecondsOf(async () => {
            const { ok, log } = await player.check(
              Object.fromEntries(Object.entries(sources).map(fresh)),
              true,
            )
            if (!ok) throw new Error(`${name}: ${log}`)
          }),
        )
      }
    }
  }

  const rows = [...programs.values()].map(({ name, times }) => ({ name, times: times.map(median) }))
  const print = (name, times) =>
    printRow(
      name,
      times.map((time) => time.toFixed(2)),
    )
  printRow(
    'Compile and link; ms',
    players.map(({ name }) => name),
  )
  for (const { name, times } of rows.toSorted((a, b) => b.times[0] - a.times[0]).slice(0, SLOWEST_SHOWN))
    print(name, times)
  print(
    `median of ${rows.length} programs`,
    players.map((_, i) => median(rows.map(({ times }) => times[i]))),
  )
  for (let i = 1; i < players.length; i++) {
    console.log(
      `${geomean(rows.map(({ times }) => times[i] / times[0])).toFixed(2)}x the speed of ${players[i].name}`,
    )
  }
}
