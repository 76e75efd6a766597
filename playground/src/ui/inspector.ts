// Probes the pixel that the user picks, and shows what it did: under the picture, beside the code and in place of the IR.
import { formatProbe, formatVerdict, type PixelProbe } from 'unplugin-softshade/probe'
import type { Size } from '../gallery/demo.ts'
import type { FrameRequest } from '../paint/player.ts'
import type { ProbeRequest } from '../paint/probe-worker.ts'
import { Remote } from '../remote.ts'
import { glsl } from './code.ts'
import { byId } from './dom.ts'
import { Listing } from './listing.ts'
import { spotOf, type Spot } from './pointer.ts'
import type { Viewer } from './viewer.ts'
import type { Workbench } from './workbench.ts'

/** A pointer that moves further between going down and up, in CSS pixels, drags and does not click. */
const CLICK_SLACK = 4
const ARROWS: Record<string, Spot> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
}

const pixelAt = (spot: Spot, { width, height }: Size): [number, number] =>
  [width, height].map((side, axis) => Math.max(0, Math.min(Math.floor(spot[axis] * side), side - 1))) as Spot

export class Inspector {
  private readonly prober = new Remote<ProbeRequest, PixelProbe>(
    () => new Worker(new URL('../paint/probe-worker.ts', import.meta.url), { type: 'module' }),
  )
  private readonly listing = new Listing('steps', 'Steps of the pixel', glsl, /^ {2}(\d+) |^(?! )/)
  private readonly viewer: Viewer
  private readonly workbench: Workbench
  private spot: Spot | undefined
  private wasPaused = false
  private line = 0

  constructor(viewer: Viewer, workbench: Workbench) {
    this.viewer = viewer
    this.workbench = workbench
    const screen = byId('screen')
    let down: PointerEvent | undefined
    screen.addEventListener('pointerdown', (event) => (down = event))
    screen.addEventListener('pointerup', (up) => {
      const moved = down && Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY)
      if (!up.button && moved! <= CLICK_SLACK) this.pick(spotOf(up))
    })
    screen.onkeydown = (event) => this.press(event)
    byId('unprobe').onclick = () => {
      this.leave()
      screen.focus()
    }
  }

  /** For each frame of a picture that stands still. */
  async probe(request: FrameRequest): Promise<void> {
    const { spot } = this
    if (!spot) return
    const { files, size } = request.setup
    try {
      const probed = await this.prober.ask({ ...request, pixel: pixelAt(spot, size) })
      if (!probed || spot !== this.spot) return
      // The file's name is on the tab already.
      const steps = formatProbe(probed).replace(/^ {2}[^<\s]+?:(\d+) /gm, '  $1 ')
      this.show(formatVerdict(probed), steps)
      this.workbench.showProbe({ files, steps: probed.steps })
    } catch (error) {
      this.show((error as Error).message, '')
    }
  }

  follow(line: number): void {
    this.line = line
    if (this.spot) this.listing.follow(line)
  }

  close(): void {
    if (!this.spot) return
    this.spot = undefined
    document.body.classList.remove('probing')
    this.workbench.showProbe()
  }

  /** Closes it, and lets the picture go on as before. */
  leave(): void {
    if (this.spot && !this.wasPaused) this.viewer.pause(false)
    this.close()
  }

  /** The picture stops, so that the values are those of the frame in view. */
  private pick(spot: Spot): void {
    if (!this.spot) {
      this.wasPaused = this.viewer.isPaused
      this.show('Probing…', '')
    }
    this.spot = spot
    Object.assign(byId('marker').style, { left: `${spot[0] * 100}%`, top: `${spot[1] * 100}%` })
    document.body.classList.add('probing')
    this.viewer.pause(true)
  }

  private press(event: KeyboardEvent): void {
    const { spot } = this
    const arrow = ARROWS[event.key]
    const { width, height } = byId<HTMLCanvasElement>('picture')
    if (event.key === 'Escape') this.leave()
    else if (event.key === 'Enter') this.pick(spot ?? [0.5, 0.5])
    else if (spot && arrow) {
      const [x, y] = pixelAt([spot[0] + arrow[0] / width, spot[1] + arrow[1] / height], { width, height })
      this.pick([(x + 0.5) / width, (y + 0.5) / height])
      event.preventDefault()
    }
  }

  private show(verdict: string, steps: string): void {
    byId('finding').textContent = verdict
    this.listing.show(steps)
    this.follow(this.line)
  }
}
