import { FILES } from '../gallery/files.ts'
import { DEMOS, posterInputs } from '../gallery/index.ts'
import { createPainter } from '../paint/painter.ts'
import { byId, create } from './dom.ts'

const THUMBNAIL = { width: 192, height: 108 }

/** Lists the demos at once, and then draws their thumbnails one by one. */
export async function showGallery(): Promise<void> {
  const cards = Object.entries(DEMOS).map(([demo, { title, kind }]) => {
    const canvas = create('canvas', THUMBNAIL)
    const caption = create('span', {}, create('b', {}, title), create('small', {}, kind))
    byId('gallery').append(create('a', { href: `#${demo}` }, canvas, caption))
    return { demo, canvas }
  })
  const painter = createPainter()
  for (const { demo, canvas } of cards) {
    const setup = { demo, files: FILES, engine: 'wasm', size: THUMBNAIL } as const
    const frame = await painter.ask({ setup, inputs: posterInputs(demo) })
    canvas.getContext('2d')!.putImageData(new ImageData(frame!.data, canvas.width), 0, 0)
    canvas.className = 'drawn'
  }
  painter.stop()
}

export function markGallery(demo: string): void {
  for (const link of byId('gallery').querySelectorAll('a')) {
    link.ariaCurrent = link.hash === `#${demo}` ? 'page' : null
    if (link.ariaCurrent) link.scrollIntoView({ block: 'nearest', inline: 'nearest' })
  }
}
