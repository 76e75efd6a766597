// Draws a demo into a PNG, with no browser: `node picture.js [demo] [file]`.
import { writeFileSync } from 'node:fs'
import { PNG } from 'pngjs'
import { FILES } from './src/gallery/files.ts'
import { DEMOS, posterInputs } from './src/gallery/index.ts'
import { openPlayer } from './src/paint/player.ts'

const [demo = 'dusk', path = 'picture.png'] = process.argv.slice(2)
if (!Object.hasOwn(DEMOS, demo)) {
  console.error(`No demo called ${demo}: expected one of ${Object.keys(DEMOS).join(', ')}.`)
  process.exit(1)
}

const size = { width: 1280, height: 720 }
const player = await openPlayer({ demo, files: FILES, engine: 'threads', size })
const { data, milliseconds, label } = await player.frame(posterInputs(demo))
writeFileSync(path, PNG.sync.write(Object.assign(new PNG(size), { data: Buffer.from(data) })))
console.log(
  `Wrote ${path}: ${size.width}x${size.height}, drawn in ${Math.round(milliseconds)} ms on ${label}.`,
)
