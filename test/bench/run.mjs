// `npm run bench`: measures the built package beside Mesa's llvmpipe and Chromium's SwiftShader.
import { Option, program } from 'commander'
import { execFileSync } from 'node:child_process'
import { existsSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { globSync } from 'tinyglobby'
import { compile } from './compile.mjs'
import { frames } from './frames.mjs'
import * as kit from './kit.mjs'
import { compare } from './pictures.mjs'
import { PLAYERS } from './players/index.mjs'
import { hasMesa, restartWithMesa } from './players/mesa.mjs'

const SCENES = join(import.meta.dirname, 'scenes')
/** The tiny pictures of `rules` are for checking, not for timing. */
const TIMED = ['effects', 'images', 'meshes', 'compute', 'wild']

/** A place is the name of a folder of scenes/, or the path of a folder or a file. */
async function* scenesIn(places, isWanted) {
  let found = false
  for (const place of places) {
    const path = existsSync(join(SCENES, place)) ? join(SCENES, place) : resolve(place)
    const files = statSync(path).isDirectory()
      ? globSync('**/*.mjs', { cwd: path, absolute: true }).sort()
      : [path]
    for (const file of files) {
      const { default: make } = await import(pathToFileURL(file))
      for (const scene of make ? [await make(kit)].flat().filter(isWanted) : []) {
        found = true
        yield scene
      }
    }
  }
  if (!found) throw new Error(`No scene in ${places.join(', ')} matches.`)
}

const needsEs32 = ({ passes }) =>
  passes.some(({ draws }) => draws.some((draw) => draw.compute ?? draw.geometry))

/** Every player, a browser too, gets the same cores. */
function pinTo(cores) {
  if (process.platform === 'linux') execFileSync('taskset', ['-acp', `0-${cores - 1}`, String(process.pid)])
}

/** Going on without a player would report pictures as right that nothing has checked. */
function requirePlayer(name) {
  const player =
    PLAYERS[name] ??
    program.error(`No player \`${name}\`: expected one of ${Object.keys(PLAYERS).join(', ')}.`)
  const advice = player.missing?.()
  if (advice) program.error(advice)
}

const count = (text) =>
  /^[1-9]\d*$/.test(text) ? Number(text) : program.error(`Expected a count, not ${text}.`)

function addCommand(name, description, measure, { folders = TIMED, timed = true, isDefault } = {}) {
  program
    .command(`${name} [folders...]`, { isDefault })
    .description(description)
    .action(async (places) => {
      const options = program.opts()
      if (hasMesa()) restartWithMesa()
      const peers = options.peers.split(',').filter((peer) => peer !== 'none')
      for (const player of [options.subject, ...peers]) requirePlayer(player)
      if (!timed && !peers.some((peer) => peer !== options.subject))
        program.error(`\`${name}\` needs a peer other than ${options.subject}.`)
      if (timed) pinTo(options.threads)
      // llvmpipe's 8-bit shortcut can read the wrong element of a uniform array, so only timings keep it.
      else process.env.LP_PERF = 'no_rast_linear'

      const onWebgl = [options.subject, ...peers].some((player) => PLAYERS[player].webgl)
      function isWanted(scene) {
        if (!options.only.test(scene.name)) return false
        const isBeyondPlayer = onWebgl && needsEs32(scene)
        if (isBeyondPlayer) console.log(`SKIP ${scene.name}: WebGL has no compute or geometry shaders`)
        return !isBeyondPlayer
      }
      const players = []
      try {
        for (const name of [options.subject, ...peers])
          players.push({ name, ...(await PLAYERS[name].open(options)) })
        await measure(players, scenesIn(places.length ? places : folders, isWanted), options)
      } finally {
        for (const player of players) await player.close()
      }
    })
}

program
  .name('npm run bench --')
  .addOption(
    new Option('--subject <player>', 'what is measured; `chromium` is the wasm engine there')
      .choices(Object.keys(PLAYERS))
      .default('wasm'),
  )
  .option(
    '--peers <players>',
    'what runs beside it, with commas, or `none`; the first checks its pictures',
    'llvmpipe',
  )
  .option('--threads <count>', 'how many cores each player gets', count, 1)
  .addOption(
    new Option('--only <regex>', 'picks scenes or jobs by name')
      .argParser((text) => new RegExp(text))
      .default(/^/, 'all'),
  )
  .option('--rounds <count>', 'how many times each is timed', count, 8)
  .option('--source', 'plays scenes on src/ without a build')
  .option('--out <folder>', 'where `compare` writes the pictures')
  .addHelpText(
    'after',
    `
Examples:
  npm run bench -- meshes --peers llvmpipe,swiftshader
  npm run bench -- effects images meshes --threads 2
  npm run bench -- effects --peers interpreter --rounds 2
  npm run bench -- effects --subject chromium --peers wasm`,
  )

addCommand('frames', 'time steady frames and the first (the default command)', frames, { isDefault: true })
addCommand('compile', 'time compiling and linking', compile, { folders: [SCENES] })
addCommand('compare', 'check pictures against the peers', compare, { folders: [SCENES], timed: false })
program
  .command('wide')
  .description('time render, readback, upload, mipmaps, triangles and draws by size')
  .action(async () => {
    pinTo(1)
    await (await import('./wide.mjs')).wide(program.opts())
  })
await program.parseAsync()
